"""The key editor: a playhead, a selection, and every edit that makes a key."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.posing import blending, curves, floor
from hand_puppet_nodes.posing.body import Body, at_rest
from hand_puppet_nodes.posing.dragging import Pull, changed_rows, repeated
from hand_puppet_nodes.posing.gesture import Gesture
from hand_puppet_nodes.posing.grab import CANCEL, Event, Grab
from hand_puppet_nodes.posing.guides import Guide
from hand_puppet_nodes.posing.key import Key
from hand_puppet_nodes.posing.key_edits import without_parts
from hand_puppet_nodes.posing.player import Player
from hand_puppet_nodes.posing.timeline import Timeline

_MOST_HOLDS = 16

Change = Callable[[int, Floats], Floats]  # a new local pose, from a frame and the pose shown there


class KeySpace:
    """Converts between keys as they are stored and as they are shown.

    This base class changes nothing. A strip's keys may be moved, mirrored or added to other motion.
    """

    grounded, mirrors = True, False
    played: Flags | None = None  # the rows that its track plays, if there is one

    def flipped(self, local_pose: Floats) -> Floats:
        """Exchanges left and right in a local pose, if the strip is mirrored."""
        return local_pose

    def rows(self, rows: Flags) -> Flags:
        """Exchanges left and right in a mask of rows, if the strip is mirrored."""
        return rows

    def shown(self, frame: float, stored: Floats) -> Floats:
        return stored

    def stored(self, frame: float, shown: Floats) -> Floats:
        return shown


class KeyEditor:
    """Edits one timeline of keys for one body."""

    def __init__(
        self, body: Body, timeline: Timeline, keep: Callable[[str, Timeline], object]
    ) -> None:
        """`keep` is called with each edit's description and its resulting timeline."""
        self.body, self._keep, self.space = body, keep, KeySpace()
        self.floor_lock, self.key_selected, self.frame = True, False, 0
        self.whole_body = False
        self.selected: list[int] = []
        self.selected_keys: list[int] = []  # their frames, in order
        self.gesture: Gesture | None = None
        self._pulls: dict[str, Pull] = {}  # the gesture's drags, by client
        self.copied: Floats | None = None
        self.show(timeline)

    def show(self, timeline: Timeline, space: KeySpace | None = None) -> None:
        """Switches to a timeline without making an edit. Whatever is held is let go unkeyed."""
        self.timeline, self.space, self.gesture = timeline, space or self.space, None
        self.selected_keys = [frame for frame in self.selected_keys if frame in timeline.by_frame]
        self.player = Player(timeline, self.body, self.space.grounded)
        self.guide = Guide(self.player, self.body, self._shown)

    def local_pose(self) -> Floats:
        return self.gesture.local_pose if self.gesture else self._shown(self.frame)

    def seek(self, frame: int) -> None:
        self.settle()
        self.frame = max(frame, 0)

    def neighbour(self, forward: bool) -> int:
        """The frame of the next key after the playhead, or of the last one before it."""
        frames = self.player.frames
        place = bisect_right(frames, self.frame) if forward else bisect_left(frames, self.frame) - 1
        if not 0 <= place < len(frames):
            raise PuppetError(f"there is no {'later' if forward else 'earlier'} key")
        return frames[place]

    def settle(self) -> None:
        """Keys whatever is being held."""
        gesture, self.gesture = self.gesture, None
        if not (
            gesture
            and (changed := changed_rows(self.body, gesture.began, gesture.local_pose)).any()
        ):
            return
        if not (frames := self._frames)[1:]:
            rows = self._rows(self.selected) | changed if self.key_selected else self._rows([])
            self._key(f"Posed frame {self.frame}", gesture.local_pose, rows)
            return
        own, keys = self.space.rows(changed), []
        theirs = [frame for frame in frames if self.timeline.by_frame[frame].rows[own].any()]
        for frame in theirs if theirs[1:] else frames:
            again = self.new_gesture(before := self._shown(frame))
            after = repeated(self.body, gesture.began, [*self._pulls.values()], again)
            keys.append(self._new_key(frame, after, changed_rows(self.body, before, after)))
        self._commit(f"Posed {len(keys)} keys", self.timeline.with_keys(keys))

    def new_gesture(self, local_pose: Floats, alone: bool = False) -> Gesture:
        """A gesture that starts at this pose. With `alone`, the body does not help a limb reach."""
        whole_body = self.whole_body and not alone
        return Gesture(self.body, local_pose, self.timeline.pins, self.floor_lock, whole_body)

    def hear(self, grab: Grab) -> None:
        """Takes one grab event. Moves wait for `solve`, so a burst of them costs only one solve."""
        holding = self.gesture is not None and grab.client in self.gesture.holds
        if grab.event is Event.DOWN:
            joint = self.body.anatomy.find(grab.part)
            if holding:
                self._let_go(grab.client)
            if self.gesture is None:
                self.settle()
                self.selected = self.selected if joint in self.selected else []
                self.selected_keys, self._pulls = self._frames if self._frames[1:] else [], {}
            gesture = self.gesture or self.new_gesture(self.local_pose())
            if len(gesture.holds) >= _MOST_HOLDS:
                raise PuppetError(f"{_MOST_HOLDS} parts are held already")
            self.solve()
            gesture.press(joint, grab)
            if earlier := self._pulls.pop(grab.client, None):
                self._pulls[f"{grab.client} {len(self._pulls)}"] = earlier
            self._pulls[grab.client] = Pull(joint, grab, grab)
            self.gesture, self.selected = gesture, [*dict.fromkeys([*self.selected, joint])]
        elif self.gesture and holding:
            if grab.event is Event.UP and grab.control == CANCEL:
                self.gesture = None
                return
            self.gesture.move(grab)
            self._pulls[grab.client] = self._pulls[grab.client]._replace(last=grab)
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
        """The timeline with this pose and these values keyed at the playhead.

        It is not committed. A new channel gets its `usual` value on the first key.
        """
        first, key = self.timeline.keys[0], self._new_key(self.frame, local_pose, self._rows([]))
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

    def delete(self, frames: list[int], joints: list[int]) -> str:
        """Deletes these joints' keys on these frames, or whole keys if no joint is given."""
        if not joints:
            return self.edit("Deleted keys", lambda one: one.deleted(frames))
        rows = self.space.rows(self._rows(joints))
        return self.edit("Deleted keys", lambda _: without_parts(self.player, frames, rows))

    def reset(self, joints: list[int]) -> str:
        rest, rows = at_rest(self.body.rig), self._rows(joints or self.selected)
        return self._take(
            f"Reset at frame {self.frame}", lambda _, now: self._here(now, rest), rows
        )

    def mirror(self, joints: list[int]) -> str:
        def image(_: int, now: Floats) -> Floats:
            return self._here(now, self._mirrored(now))

        rows = self._rows(joints)
        rows[:-1] |= rows[self.body.anatomy.twins]
        return self._take(f"Mirrored frame {self.frame}", image, rows)

    def copy(self) -> str:
        self.settle()
        self.copied = self.local_pose()
        return f"Copied the pose at frame {self.frame}"

    def paste(self, joints: list[int], flipped: bool) -> str:
        if self.copied is None:
            raise PuppetError("no pose has been copied")
        other, rows = self._mirrored(self.copied) if flipped else self.copied, self._chosen(joints)
        done = f"Pasted at frame {self.frame}"
        return self.edit(done, lambda _: self._taken(lambda _, now: self._here(now, other), rows))

    def tweened(self, joints: list[int], amount: float) -> Timeline:
        """The timeline with the pose blended towards the previous key (-1) or the next one (1).

        It is not committed.
        """

        def neighbours(frame: int, _: Floats) -> Floats:
            return self.space.shown(frame, self.player.neighbours(frame, later=amount > 0))

        return self._taken(neighbours, self._rows(joints), abs(amount))

    def blended(self, other: Floats, joints: list[int], amount: float, flipped: bool) -> Timeline:
        """The timeline with the pose blended towards `other` by `amount`. It is not committed."""
        other = self._mirrored(other) if flipped else other
        rows = self._rows(joints)
        return self._taken(lambda _, now: blending.in_place_of(self.body, now, other), rows, amount)

    def turned(self, rotations: dict[int, Floats]) -> Floats:
        """The present local pose with these joints' local rotations replaced. Nothing is keyed."""
        local_pose = self.local_pose().copy()
        for joint, rotation in rotations.items():
            local_pose[joint] = rotation
        return local_pose

    def rotate(self, description: str, rotations: dict[int, Floats]) -> str:
        self.settle()
        local_pose = self.turned(rotations)
        rows = np.isin(np.arange(len(local_pose)), [*rotations])
        return self._take(description, lambda *_: local_pose, rows)

    @property
    def _frames(self) -> list[int]:
        """The frames to edit: the selected keys, if the playhead is among them, or else its own."""
        keys = self.selected_keys
        return keys if keys and keys[0] <= self.frame <= keys[-1] else [self.frame]

    def _shown(self, frame: float) -> Floats:
        return self.space.shown(frame, self.player.local_pose(frame))

    def _let_go(self, client: str) -> None:
        if self.gesture:
            self.gesture.solve()
            self.gesture.release(client)
            if not self.gesture.holds:
                self.settle()

    def _rows(self, joints: list[int]) -> Flags:
        """A mask of the rows of these joints' parts, or of all rows if there are no joints."""
        rows = np.full(len(self.body.rig.skeleton.names) + 1, not joints)
        rows[self.body.anatomy.part(joints)] = True
        rows[-1] = rows[self.body.anatomy.hips]
        return rows

    def _chosen(self, joints: list[int]) -> Flags:
        return self._rows(joints or (self.selected if self.key_selected else []))

    def _mirrored(self, local_pose: Floats) -> Floats:
        """A pose's mirror image about its feet, so that it stays where it stands."""
        paws = [leg.paw for leg in self.body.rig.build.legs] or [self.body.anatomy.hips]
        middle = self.body.placed(local_pose)[paws, 1].mean()
        image = np.vstack([local_pose[self.body.anatomy.twins] * (-1, 1, -1, 1), local_pose[-1]])
        image[-1, 1] = 2 * middle - local_pose[-1, 1]
        return image

    def _here(self, now: Floats, other: Floats) -> Floats:
        """`other`, moved to where the character is `now`, unless it is posed and already near."""
        is_posed = self.space.grounded and not (self.player.kinds == curves.FITTED).any()
        if not self.body.anatomy.joints[1:] or (
            is_posed and blending.is_near(self.body, now, other)
        ):
            return other
        return blending.in_place_of(self.body, now, other)

    def _take(self, description: str, other: Change, rows: Flags) -> str:
        return self.edit(description, lambda _: self._taken(other, rows, 1, not self.key_selected))

    def _taken(
        self, other: Change, rows: Flags, weight: float = 1, whole: bool = False
    ) -> Timeline:
        """The timeline with `rows` taken from `other` and keyed, plus any that the floor moves.

        With `whole`, a single frame's whole pose is keyed.
        """
        body, keys, frames = self.body, [], self._frames
        for frame in frames:
            before = self._shown(frame)
            wanted = other(frame, before)
            if weight < 1 or (self.floor_lock and not rows.all()):
                local_pose = blending.blended(body, before, wanted, rows, weight)
            else:
                local_pose = np.where(rows[:, None], wanted, before)
            local_pose = floor.grounded(body, local_pose) if body.anatomy.joints[1:] else local_pose
            keyed = rows | changed_rows(body, before, local_pose) | (whole and not frames[1:])
            keys.append(self._new_key(frame, local_pose, keyed))
        return self.timeline.with_keys(keys)

    def _key(self, description: str, local_pose: Floats, rows: Flags) -> str:
        key = self._new_key(self.frame, local_pose, rows)
        self._commit(description, self.timeline.with_keys([key]))
        return description

    def _new_key(self, frame: int, shown: Floats, rows: Flags) -> Key:
        return self.player.key(frame, self.space.stored(frame, shown), self.space.rows(rows))

    def _commit(self, description: str, timeline: Timeline) -> None:
        self._keep(description, timeline)
        self.show(timeline)
