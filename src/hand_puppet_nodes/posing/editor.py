"""Posing: a cursor, a selection, and every edit that makes a key."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.posing import floor
from hand_puppet_nodes.posing.body import Body, at_rest
from hand_puppet_nodes.posing.gesture import Gesture
from hand_puppet_nodes.posing.grab import CANCEL, Event, Grab
from hand_puppet_nodes.posing.guides import Guide
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.timeline import FITTED, Key, Timeline

_MOST_HOLDS = 16
_UNCHANGED = 1e-5


class KeySpace:
    """How keys are seen. These are as stored; a strip's may be moved, or added to others."""

    grounded = True

    def shown(self, frame: float, stored: Floats) -> Floats:
        return stored

    def stored(self, frame: float, shown: Floats) -> Floats:
        return shown


class KeyEditor:
    def __init__(
        self, body: Body, timeline: Timeline, keep: Callable[[str, Timeline], None]
    ) -> None:
        """`keep` is given each edit's description and result."""
        self.body, self._keep, self._space = body, keep, KeySpace()
        self.floor_lock, self.key_selected, self.frame = True, False, 0
        self.whole_body = False
        self.selected: list[int] = []
        self.gesture: Gesture | None = None
        self.copied: Floats | None = None
        self.show(timeline)

    def show(self, timeline: Timeline, space: KeySpace | None = None) -> None:
        """One that is no new edit. What is being held is let go, and not keyed."""
        self.timeline, self._space, self.gesture = timeline, space or self._space, None
        self.player = Player(timeline, self.body, self._space.grounded)
        self.guide = Guide(self.player, self.body, self._shown)

    def local_pose(self) -> Floats:
        return self.gesture.local_pose if self.gesture else self._shown(self.frame)

    def seek(self, frame: int) -> None:
        self.settle()
        self.frame = max(frame, 0)

    def neighbour(self, forward: bool) -> int:
        """The frame of the key after the cursor, or before it."""
        frames = self.player.frames
        place = bisect_right(frames, self.frame) if forward else bisect_left(frames, self.frame) - 1
        if not 0 <= place < len(frames):
            raise PuppetError(f"there is no {'later' if forward else 'earlier'} key")
        return frames[place]

    def settle(self) -> None:
        """Keys whatever is being held."""
        gesture, self.gesture = self.gesture, None
        if gesture and (changed := self._changed(gesture.began, gesture.local_pose)).any():
            rows = self._rows(self.selected) | changed if self.key_selected else self._rows([])
            self._key(f"Posed frame {self.frame}", gesture.local_pose, rows)

    def hear(self, grab: Grab) -> None:
        """What it asks for is solved by `solve`, so that a burst of them costs one solve."""
        holding = self.gesture is not None and grab.client in self.gesture.holds
        if grab.event is Event.DOWN:
            joint = self.body.anatomy.find(grab.part)
            if holding:
                self._let_go(grab.client)
            if self.gesture is None:
                self.settle()
                self.selected = self.selected if joint in self.selected else []
            gesture = self.gesture or Gesture(
                self.body, self.local_pose(), self.timeline.pins, self.floor_lock, self.whole_body
            )
            if len(gesture.holds) >= _MOST_HOLDS:
                raise PuppetError(f"{_MOST_HOLDS} parts are held already")
            self.solve()
            gesture.press(joint, grab)
            self.gesture, self.selected = gesture, [*dict.fromkeys([*self.selected, joint])]
        elif self.gesture and holding:
            if grab.event is Event.UP and grab.control == CANCEL:
                self.gesture = None
                return
            self.gesture.move(grab)
            if grab.event is Event.UP:
                self._let_go(grab.client)

    def solve(self) -> None:
        if self.gesture:
            self.gesture.follow()

    def edit(self, description: str, change: Callable[[Timeline], Timeline]) -> str:
        self.settle()
        self._commit(description, change(self.timeline))
        return description

    def key(self, joints: list[int]) -> str:
        self.settle()
        return self._key(f"Keyed frame {self.frame}", self.local_pose(), self._chosen(joints))

    def keyed(
        self, local_pose: Floats, values: dict[str, float], usual: dict[str, float]
    ) -> Timeline:
        """With these at the cursor, and nothing kept. A new channel starts as is `usual`."""
        first, key = self.timeline.keys[0], self._new_key(local_pose, self._rows([]))
        starts = (
            [replace(first, values=usual | dict(first.values))]
            if usual.keys() - first.values.keys()
            else []
        )
        return self.timeline.with_keys([*starts, replace(key, values={**key.values, **values})])

    def pin(self, joints: list[int], pinned: bool) -> str:
        if not (chosen := frozenset(joints or self.selected)):
            raise PuppetError("select a part first, or name one")
        pins = self.timeline.pins | chosen if pinned else self.timeline.pins - chosen
        return self.edit("Pinned" if pinned else "Unpinned", lambda one: replace(one, pins=pins))

    def reset(self, joints: list[int]) -> str:
        return self._take(
            f"Reset at frame {self.frame}",
            at_rest(self.body.rig),
            self._rows(joints or self.selected),
        )

    def mirror(self, joints: list[int]) -> str:
        self.settle()
        rows = self._rows(joints)
        rows[:-1] |= rows[self.body.anatomy.twins]
        return self._take(f"Mirrored frame {self.frame}", self._mirrored(self.local_pose()), rows)

    def copy(self) -> str:
        self.settle()
        self.copied = self.local_pose()
        return f"Copied the pose at frame {self.frame}"

    def paste(self, joints: list[int], flipped: bool) -> str:
        if self.copied is None:
            raise PuppetError("no pose has been copied")
        local_pose = self._mirrored(self.copied) if flipped else self.copied
        return self._take(f"Pasted at frame {self.frame}", local_pose, self._chosen(joints))

    def turned(self, turns: dict[int, Floats]) -> Floats:
        """The local pose with these joints' own turns, and nothing keyed."""
        local_pose = self.local_pose().copy()
        for joint, turn in turns.items():
            local_pose[joint] = turn
        return local_pose

    def turn(self, description: str, turns: dict[int, Floats]) -> str:
        self.settle()
        local_pose = self.turned(turns)
        return self._take(description, local_pose, np.isin(np.arange(len(local_pose)), [*turns]))

    def _shown(self, frame: float) -> Floats:
        return self._space.shown(frame, self.player.local_pose(frame))

    def _let_go(self, client: str) -> None:
        if self.gesture:
            self.gesture.solve()
            self.gesture.release(client)
            if not self.gesture.holds:
                self.settle()

    def _rows(self, joints: list[int]) -> Flags:
        """Of these joints' parts; or with none, all."""
        rows = np.full(len(self.body.rig.skeleton.names) + 1, not joints)
        rows[self.body.anatomy.part(joints)] = True
        rows[-1] = rows[self.body.anatomy.hips]
        return rows

    def _chosen(self, joints: list[int]) -> Flags:
        return self._rows(joints or (self.selected if self.key_selected else []))

    def _mirrored(self, local_pose: Floats) -> Floats:
        """About its feet, so that it stays where it stands."""
        paws = [leg.paw for leg in self.body.rig.build.legs] or [self.body.anatomy.hips]
        middle = self.body.placed(local_pose)[paws, 1].mean()
        image = np.vstack([local_pose[self.body.anatomy.twins] * (-1, 1, -1, 1), local_pose[-1]])
        image[-1, 1] = 2 * middle - local_pose[-1, 1]
        return image

    def _take(self, description: str, other: Floats, rows: Flags) -> str:
        self.settle()
        before = self.local_pose()
        local_pose = np.where(rows[:, None], other, before)
        local_pose = (
            floor.grounded(self.body, local_pose) if self.body.anatomy.joints[1:] else local_pose
        )
        return self._key(
            description,
            local_pose,
            rows | self._changed(before, local_pose) | (not self.key_selected),
        )

    def _key(self, description: str, local_pose: Floats, rows: Flags) -> str:
        self._commit(description, self.timeline.with_keys([self._new_key(local_pose, rows)]))
        return description

    def _new_key(self, shown: Floats, rows: Flags) -> Key:
        frames, frame = self.player.frames, self.frame
        before = self.timeline.keys[bisect_right(frames, frame) - 1]
        local_pose = self._space.stored(frame, shown)
        if before.frame == frame:
            # A fitted key's slopes go with the signs of its turns.
            alike = local_pose * _signs(local_pose, before.local_pose)
            return replace(before, local_pose=alike, rows=rows | before.rows)
        if before.interpolation == FITTED:
            early, late = (self.player.blended(frame + step) for step in (-0.01, 0.01))
            slopes = (late - early) / 0.02 * _signs(local_pose, late)
            return Key(frame, local_pose, rows, FITTED, np.array([slopes, slopes]))
        return Key(frame, local_pose, rows, before.interpolation)

    def _commit(self, description: str, timeline: Timeline) -> None:
        self._keep(description, timeline)
        self.show(timeline)

    def _changed(self, before: Floats, after: Floats) -> Flags:
        """With any limb that has left its place on the floor, where playing would keep it."""
        same, opposite = (abs(after - sign * before).max(axis=1) for sign in (1, -1))
        changed: Flags = np.minimum(same, opposite) > _UNCHANGED
        changed[-1] = same[-1] > _UNCHANGED
        changed[floor.uprooted(self.body, before, after)] = True
        return changed


def _signs(local_pose: Floats, other: Floats) -> Floats:
    """A column that gives each turn the sign of the other's, and leaves the hips' place alone."""
    signs = np.where((local_pose * other).sum(axis=1, keepdims=True) < 0, -1.0, 1.0)
    signs[-1] = 1.0
    return signs
