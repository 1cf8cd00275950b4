"""A timeline's local pose at any moment, at a cost that does not grow with its keys."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import quat, rotate, slerp
from hand_puppet_nodes.geometry.vectors import add, clamp, lerp, smoothstep, sub, vec
from hand_puppet_nodes.posing import curves, floor
from hand_puppet_nodes.posing.anatomy import Limb
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.timeline import (
    INTERPOLATIONS,
    LINEAR,
    STEPPED,
    Timeline,
)

_SAME_PLACE, _ASTRAY, _LIFTED = 0.008, 0.01, 0.025  # leg lengths


@dataclass(frozen=True, eq=False)
class _Plant:
    """A hand or a foot that two keys have in the same place."""

    pivot: int  # the joint that stays: its own, or the toes'
    worlds: tuple[Floats, Floats]
    stands: bool


class Player:
    """Each joint goes from the last key that has it to the next."""

    def __init__(self, timeline: Timeline, body: Body, grounded: bool = True) -> None:
        self.timeline, self._body, keys = timeline, body, timeline.keys
        self.frames, self._grounded = [key.frame for key in keys], grounded
        names = {name for key in keys for name in key.values}
        self._channels = {name: [key for key in keys if name in key.values] for name in names}
        self._at = np.array(self.frames, float)
        self._local_poses = np.array([key.local_pose for key in keys], float)
        self._kinds = np.array([INTERPOLATIONS.index(key.interpolation) for key in keys], np.int64)
        level = np.zeros((2, *keys[0].local_pose.shape), np.float32)
        self._slopes = np.array(
            [level if key.slopes is None else key.slopes for key in keys], np.float32
        )
        rows, places = (
            np.array([key.rows for key in keys]),
            np.arange(len(keys), dtype=np.int64)[:, None],
        )
        self._before = np.maximum.accumulate(np.where(rows, places, 0))
        later = np.minimum.accumulate(np.where(rows, places, len(keys))[::-1])[::-1]
        later = np.vstack([later[1:], np.full(rows.shape[1], len(keys))])
        self._after = np.where(later < len(keys), later, self._before)
        lineage = body.rig.skeleton.lineage
        self._carriers = {limb: [*lineage(limb.end), -1] for limb in body.anatomy.limbs}
        self._plant = lru_cache(64)(self._find_plant)

    def local_pose(self, frame: float) -> Floats:
        """Between keys, planted limbs stay and the floor holds."""
        if not self._grounded:
            return self.blended(frame)
        place = bisect_right(self.frames, frame) - 1
        if self.frames[place] == frame and (self._before[place] == place).all():
            return cast(Floats, self._local_poses[place].astype(float))
        spans = []
        for limb in self._body.anatomy.limbs:
            first, last = int(self._before[place, limb.top]), int(self._after[place, limb.top])
            plant = self._plant(limb, first, last)
            if plant and (plant.stands or not self._is_carried(limb, first, last)):
                share = curves.share_between(self._at, self._kinds, first, last, frame)
                spans.append((limb, plant, float(share)))

        def keep_planted(local_pose: Floats) -> None:
            for span in spans:
                self._keep(local_pose, *span)

        local_pose = self.blended(frame)
        if self._kinds[self._before[place, -1]] == curves.FITTED:  # as the hips' key is
            # To lift a foot so little would snap a knee.
            depth = -self._body.lowest(local_pose)
            local_pose[-1, 2] += np.clip(depth, 0, _SAME_PLACE * self._body.rig.leg_length)
        return floor.grounded(self._body, local_pose, keep_planted)

    def values(self, frame: float) -> dict[str, float]:
        """Of the channels that are no joint."""
        values = {}
        for name, keys in self._channels.items():
            place = max(bisect_right(keys, frame, key=lambda key: key.frame), 1)
            before, after = keys[place - 1], keys[min(place, len(keys) - 1)]
            share = clamp((frame - before.frame) / max(after.frame - before.frame, 1), 0.0, 1.0)
            share = {STEPPED: 0.0, LINEAR: share}.get(before.interpolation, smoothstep(share, 0, 1))
            values[name] = before.values[name] + share * (after.values[name] - before.values[name])
        return values

    def blended(self, frame: float) -> Floats:
        """By the curves alone."""
        place = bisect_right(self.frames, frame) - 1
        keys = self._at, self._kinds, self._local_poses, self._slopes
        return curves.local_pose_between(
            *keys, self._before[place], self._after[place], float(frame)
        )

    def _is_carried(self, limb: Limb, first: int, last: int) -> bool:
        """Whether a key between these two moves what the limb hangs from."""
        return bool((self._before[last - 1, self._carriers[limb]] > first).any())

    def _find_plant(self, limb: Limb, first: int, last: int) -> _Plant | None:
        body, leg = self._body, self._body.rig.leg_length
        frames = self.frames[first], self.frames[last]
        start, end = (body.placed(self.blended(frame)) for frame in frames)
        stands = floor.touches(body, self.blended(frames[0]), limb)
        if first == last:  # past its last key, it stays only if it stands
            return _Plant(limb.end, (start, end), stands) if stands else None
        moves = np.linalg.norm(end[:, :3] - start[:, :3], axis=1)
        toes = limb.end if limb.toes is None else limb.toes
        pivot = toes if moves[toes] < moves[limb.end] else limb.end
        if moves[pivot] > _SAME_PLACE * leg:
            return None
        if self._kinds[first] == curves.FITTED:
            # Its curves keep it planted until a key is edited, or hold a step on the spot.
            stray = (body.placed(self.blended(sum(frames) / 2)) - (start + end) / 2)[pivot, :3]
            strays = np.linalg.norm(stray) > _ASTRAY * leg
            if not (limb.is_leg and stands and strays and stray[2] < _LIFTED * leg):
                return None
        return _Plant(pivot, (start, end), stands)

    def _keep(self, local_pose: Floats, limb: Limb, plant: _Plant, share: float) -> None:
        (start, end), at = plant.worlds, self._body.rig.skeleton.position
        turn = slerp(quat(start[limb.end, 3:]), quat(end[limb.end, 3:]), share)
        place = lerp(vec(start[plant.pivot]), vec(end[plant.pivot]), share)
        to_end = rotate(turn, sub(at(limb.end), at(plant.pivot)))
        self._body.put(local_pose, limb, add(place, to_end), turn)
