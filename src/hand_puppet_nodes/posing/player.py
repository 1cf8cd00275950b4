"""A timeline's local pose at any moment, at a cost that does not grow with its keys."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.quaternions import quat, rotate, slerp
from hand_puppet_nodes.geometry.vectors import add, lerp, sub, vec
from hand_puppet_nodes.posing import curves, floor
from hand_puppet_nodes.posing.anatomy import Limb
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.key import INTERPOLATIONS, Key, signs_of
from hand_puppet_nodes.posing.scalars import ScalarCurve
from hand_puppet_nodes.posing.timeline import Timeline

_SAME_PLACE, _ASTRAY, _LIFTED = 0.008, 0.01, 0.025  # leg lengths
_INSTANT = 1e-4  # frames


@dataclass(frozen=True, eq=False)
class _Plant:
    """A hand or a foot that two keys have in the same place."""

    pivot: int  # the joint that stays: its own, or the toes'
    worlds: tuple[Floats, Floats]
    stands: bool


class Player:
    """Plays a timeline. Each joint is interpolated between the keys that include it."""

    def __init__(self, timeline: Timeline, body: Body, grounded: bool = True) -> None:
        self.timeline, self._body, keys = timeline, body, timeline.keys
        self.frames, self._grounded = [key.frame for key in keys], grounded
        names = dict.fromkeys(name for key in keys for name in key.values)
        self.scalars = {n: ScalarCurve(n, [key for key in keys if n in key.values]) for n in names}
        self._at = np.array(self.frames, float)
        self._local_poses = np.array([key.local_pose for key in keys], float)
        self.kinds = np.array([key.row_kinds for key in keys])  # (keys, rows)
        level = np.zeros((2, *keys[0].local_pose.shape), np.float32)
        self._slopes = np.array(
            [level if key.slopes is None else key.slopes for key in keys], np.float32
        )
        rows = np.array([key.rows for key in keys])
        places = np.arange(len(keys), dtype=np.int64)[:, None]
        self.rows, self._every_row = rows, np.arange(rows.shape[1], dtype=np.int64)
        self._before = np.maximum.accumulate(np.where(rows, places, 0))
        later = np.minimum.accumulate(np.where(rows, places, len(keys))[::-1])[::-1]
        later = np.vstack([later[1:], np.full(rows.shape[1], len(keys))])
        self._after = np.where(later < len(keys), later, self._before)
        # A flat key's span bends to meet the tangent of the next.
        flat, meets = self.kinds == curves.EASED, self.kinds[self._after, self._every_row]
        self._slopes[:, 1][flat] = 0
        is_cubic = (self.kinds >= curves.FITTED) | (flat & (meets > curves.FITTED))
        self._played = np.where(is_cubic, curves.FITTED, self.kinds).astype(np.int64)
        lineage = body.rig.skeleton.lineage
        self._carriers = {limb: [*lineage(limb.end), -1] for limb in body.anatomy.limbs}
        self._plant = lru_cache(64)(self._find_plant)

    def local_pose(self, frame: float) -> Floats:
        """The pose at a frame, with planted limbs held in place and nothing under the floor."""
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
                kind = self._played[first, limb.top]
                fraction = curves.fraction_between(self._at, kind, first, last, frame)
                spans.append((limb, plant, float(fraction)))

        def keep_planted(local_pose: Floats) -> None:
            for span in spans:
                self._keep(local_pose, *span)

        local_pose = self.blended(frame)
        if self.kinds[self._before[place, -1], -1] == curves.FITTED:  # as the hips' key is
            # To lift a foot so little would snap a knee.
            depth = -self._body.lowest(local_pose)
            local_pose[-1, 2] += np.clip(depth, 0, _SAME_PLACE * self._body.rig.leg_length)
        return floor.grounded(self._body, local_pose, keep_planted)

    def values(self, frame: float) -> dict[str, float]:
        """The scalar channels' values at a frame."""
        return {name: curve.at(frame) for name, curve in self.scalars.items()}

    def blended(self, frame: float) -> Floats:
        """The pose that the curves alone give, ignoring the floor and planted limbs."""
        place, rows = max(bisect_right(self.frames, frame) - 1, 0), self._every_row
        keys = self._at, self._played, self._local_poses, self._slopes
        moments = np.empty(len(rows))
        moments.fill(max(frame, 0.0))
        return curves.rows_between(*keys, rows, self._before[place], self._after[place], moments)

    def row(self, row: int, frames: Floats) -> Floats:
        """(frames, 4): one row of `blended`."""
        moments = np.maximum(frames, 0).astype(float)
        places = np.searchsorted(self._at, moments, "right") - 1
        keys = self._at, self._played, self._local_poses, self._slopes
        spans = self._before[places, row], self._after[places, row]
        return curves.rows_between(*keys, np.full(len(places), row, np.int64), *spans, moments)

    def slopes(self, frame: int) -> Floats:
        """(2, n + 1, 4): the curves' slopes into and out of a frame, ignoring any stepped jump."""
        early, now, late = (self.blended(frame + step) for step in (-_INSTANT, 0, _INSTANT))
        into, out_of = now - early * signs_of(early, now), late * signs_of(late, now) - now
        place = max(bisect_right(self.frames, frame - 1) - 1, 0)
        into[self.kinds[self._before[place], self._every_row] == curves.STEPPED] = 0
        return np.array([into, out_of]) / _INSTANT

    def key(self, frame: int, local_pose: Floats, rows: Flags) -> Key:
        """A key of these rows, merged with any already on that frame.

        Rows keep their interpolation.
        """
        place = bisect_right(self.frames, frame) - 1
        kinds, before = self.kinds[self._before[place], self._every_row], self.timeline.keys[place]
        old, slopes = before if before.frame == frame else None, None
        # Slopes go with the signs of their rotations.
        local_pose = local_pose * signs_of(local_pose, self.blended(frame))
        is_cubic = self._played[self._before[place], self._every_row] == curves.FITTED
        if (splits := rows & is_cubic & ~(old.rows if old else np.False_)).any():
            slopes = np.array([self.slopes(frame).mean(axis=0) * splits[:, None]] * 2)
            kinds = np.where(splits & (kinds == curves.EASED), curves.FREE, kinds)
        if old and old.slopes is not None:
            slopes = np.where(old.rows[:, None], old.slopes, 0.0 if slopes is None else slopes)
        key = Key(frame, local_pose, rows, before.interpolation, slopes).with_kinds(kinds)
        return replace(key.over(old), values=old.values, tangents=old.tangents) if old else key

    def kind_at(self, row: int, frame: float) -> str:
        place = max(bisect_right(self.frames, frame) - 1, 0)
        return INTERPOLATIONS[self.kinds[self._before[place, row], row]]

    def neighbours(self, frame: int, later: bool) -> Floats:
        """Each row's value at its next key, or its previous one.

        Past the end, it is the last key's.
        """
        if later:
            keys = self._after[bisect_right(self.frames, frame) - 1]
        else:
            keys = self._before[max(bisect_right(self.frames, frame - 1) - 1, 0)]
        return cast(Floats, self._local_poses[keys, self._every_row])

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
        if self.kinds[first, limb.top] == curves.FITTED:
            # Its curves keep it planted until a key is edited, or hold a step on the spot.
            stray = (body.placed(self.blended(sum(frames) / 2)) - (start + end) / 2)[pivot, :3]
            strays = np.linalg.norm(stray) > _ASTRAY * leg
            if not (limb.is_leg and stands and strays and stray[2] < _LIFTED * leg):
                return None
        return _Plant(pivot, (start, end), stands)

    def _keep(self, local_pose: Floats, limb: Limb, plant: _Plant, fraction: float) -> None:
        (start, end), at = plant.worlds, self._body.rig.skeleton.position
        rotation = slerp(quat(start[limb.end, 3:]), quat(end[limb.end, 3:]), fraction)
        place = lerp(vec(start[plant.pivot]), vec(end[plant.pivot]), fraction)
        to_end = rotate(rotation, sub(at(limb.end), at(plant.pivot)))
        self._body.put(local_pose, limb, add(place, to_end), rotation)
