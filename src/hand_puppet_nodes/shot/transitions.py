"""From one motion into the next, with no jump, and with no planted foot sliding.

The body fades across. Each foot follows the first motion exactly, changes over in one step, and
then follows the second. That step is one that it takes anyway, if there is one near enough.
"""

import math
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.easing import eased
from hand_puppet_nodes.geometry.quaternions import IDENTITY, inverse, multiply, slerp
from hand_puppet_nodes.geometry.vectors import UP, Vec, clamp, length, moved, smoothstep, sub, vec
from hand_puppet_nodes.posing.floor import touches
from hand_puppet_nodes.shot.kernels import add_change, blend
from hand_puppet_nodes.shot.model import SAME_TIME
from hand_puppet_nodes.shot.rigs import ActorRig
from hand_puppet_nodes.shot.transform import UNMOVED, Transform

Motion = Callable[[float], Floats]  # the local pose at a time

_SETTLE = 0.25  # seconds in which the difference at a cut is made up
_STEP, _FEET, _RATE = 0.3, 0.9, 60  # seconds for a step, and for every foot to take one
_SWINGING = 0.5  # leg lengths a second
_LIFTS = (0.04, 0.1)  # of an added step, in leg lengths
_UNSEEN = (0.0005, 0.005)  # leg lengths: a gap that needs no step, and one that needs a whole one
_LAG_COST = 6.0  # in added steps, of each leg length by which a foot is out of its body's stride
_STRAIGHTEST, _DEEPEST_DROP = 0.995, 0.2
_ANCHOR = 0.25  # leg lengths: the farthest that the hips give way to a foot, and the least travel
# A repeat that turns less keeps its heading: one that travels, and one on the spot.
_STRAIGHT_ON, _FACING = math.radians(20), math.radians(60)


class _Step(NamedTuple):
    """When a foot changes from the first motion to the second."""

    start: float
    end: float
    lift: float  # metres


class Transition:
    def __init__(
        self, rig: ActorRig, rows: Flags, motions: tuple[Motion, Motion], times: Vec, settles: bool
    ) -> None:
        """`times` are when the transition starts, and when the first and second motions end.

        Unless it `settles`, it is a plain cross-fade, or a cut where the motions do not overlap.
        """
        self._rig, self._rows, (self._before, self._after) = rig, rows, motions
        self._start, self._last = times[0], max(times[:2])
        overlap, room = self._last - self._start, times[2] - self._start
        self._faded = self._start + (
            overlap if overlap > SAME_TIME else min(_SETTLE * settles, room)
        )
        limbs = rig.body.anatomy.limbs if settles and rows[rig.hips] else []
        self._legs = [leg for leg in limbs if leg.is_leg and rows[leg.top]]
        self.end = max(self._faded, self._start + min(_FEET, room) * bool(self._legs))

    def local_pose(self, seconds: float) -> Floats:
        local_pose, after = self._outgoing(seconds), self._after(seconds)
        feet = self._feet(seconds, local_pose, after)
        blend(local_pose, after, self._rows, self.weight(seconds))
        if feet:
            self._plant(local_pose, feet, self._rig.body.placed(after))
        return local_pose

    def weight(self, seconds: float) -> float:
        """The second motion's weight in the body's cross-fade."""
        return smoothstep(seconds, self._start, max(self._faded, self._start + SAME_TIME))

    @cached_property
    def _ends(self) -> tuple[Floats, Floats]:
        return self._before(self._last), self._after(self._last)

    def _outgoing(self, seconds: float) -> Floats:
        """The first motion's pose. Past its end, it changes as the second motion does."""
        if seconds <= self._last:
            return self._before(seconds)
        local_pose = self._ends[0].copy()
        add_change(local_pose, self._ends[1], self._after(seconds), self._rows, 1.0)
        return local_pose

    @cached_property
    def _waiting(self) -> list[int]:
        """The joints of each foot that the first motion ends planted, away from the second's."""
        body, (last, first) = self._rig.body, self._ends
        gaps = np.linalg.norm((body.placed(last) - body.placed(first))[:, :3], axis=1)
        apart = (leg for leg in self._legs if gaps[leg.end] > _UNSEEN[1] * body.rig.leg_length)
        return [joint for leg in apart if touches(body, last, leg) for joint in leg.extremity]

    def _offsets(self, seconds: float, before: Floats, after: Floats) -> tuple[Floats, Floats]:
        """The placed joints of the two motions, between which each foot's offset lies."""
        placed = self._rig.body.placed
        if seconds <= self._last:
            return placed(before), placed(after)
        first, second = map(placed, self._ends)
        second[self._waiting] = placed(after)[self._waiting]
        return first, second

    def _feet(self, seconds: float, before: Floats, after: Floats) -> list[Transform]:
        if not self._legs or not any(step.lift >= 0 for step in self._steps):
            return []
        (first, second), now = self._offsets(seconds, before, after), self._rig.body.placed(after)
        feet = []
        for leg, step in zip(self._legs, self._steps, strict=True):
            along = clamp((seconds - step.start) / (step.end - step.start), 0.0, 1.0)
            left = 1 - smoothstep(along, 0.15, 0.85)  # so that it is up before it moves
            a, b, foot = (Transform.of_row(one[leg.end]) for one in (first, second, now))
            place = moved(foot.position, sub(a.position, b.position), left)
            rotation = slerp(IDENTITY, multiply(a.rotation, inverse(b.rotation)), left)
            rise = max(step.lift, 0.0) * math.sin(math.pi * along) ** 1.5 if 0 < along < 1 else 0.0
            feet.append(Transform(moved(place, UP, rise), multiply(rotation, foot.rotation)))
        return feet

    def _plant(self, local_pose: Floats, feet: list[Transform], own: Floats) -> None:
        """Puts the feet at their targets, in place. The hips come down if a leg cannot reach."""
        body, drop = self._rig.body, 0.0
        world, rest = body.placed(local_pose), body.rig.skeleton
        for leg, foot in zip(self._legs, feet, strict=True):
            whole = sum(rest.distance(*pair) for pair in pairwise([*leg.bones, leg.end]))
            spans = (length(vec(one[leg.end] - one[leg.top])) for one in (world, own))
            x, y, z = sub(vec(world[leg.top]), foot.position)
            spare = max(_STRAIGHTEST * whole, *spans) ** 2 - x * x - y * y
            drop = max(drop, z - math.sqrt(max(spare, 0.0)))
        local_pose[-1, 2] -= min(drop, _DEEPEST_DROP * body.rig.leg_length)
        for leg, foot in zip(self._legs, feet, strict=True):
            body.put(local_pose, leg, *foot)

    @cached_property
    def _steps(self) -> list[_Step]:
        """Each foot's step. Its lift is negative if the two motions agree about that foot."""
        count = max(round((self.end - self._start) * _RATE), 2)
        times, leg_length = np.linspace(self._start, self.end, count + 1), self._rig.rig.leg_length
        ends = [[leg.end, leg.end if leg.toes is None else leg.toes] for leg in self._legs]
        paths, gaps = [], []
        for seconds in times.tolist():
            after = self._after(seconds)
            a, b = self._offsets(seconds, self._before(min(seconds, self._last)), after)
            paths.append(self._rig.body.placed(after)[ends, :3] / leg_length)
            gaps.append((a - b)[ends, :3] / leg_length)
        later, gap = np.array(paths), np.array(gaps)  # (frames, legs, 2, 3)
        speeds = np.linalg.norm(np.gradient([later + gap, later], times, axis=1), axis=-1)
        aloft = np.clip(speeds.min(axis=(0, 3)) / _SWINGING, 0, 1)
        apart = np.linalg.norm(gap, axis=-1).max(axis=2)
        faded = np.array([*map(self.weight, times.tolist())])
        width = max(min(round(_STEP * _RATE), count // min(len(ends), 2)), 1)
        starts = np.arange(count - width + 1)
        windows = starts[:, None] + np.arange(width + 1)
        changed = np.clip((np.arange(count + 1) - starts[:, None]) / width, 0, 1)
        far = apart[windows].max(axis=1)  # by start and leg, as are the next two
        added = eased((far - _UNSEEN[0]) / np.ptp(_UNSEEN)) * (1 - aloft[windows].mean(axis=1))
        lags = abs(changed - faded)[..., None] * apart
        costs = added + (_LAG_COST * lags + (_LAG_COST * lags) ** 2).mean(axis=1)
        # Two feet should not both take an added step at once.
        clashes = 2 * np.maximum(1 - abs(starts[:, None] - starts) / width, 0)
        chosen: list[int] = []
        for left in range(0, len(ends), 2):
            pair = costs[:, left, None]
            if left + 1 < len(ends):
                pair = (
                    pair
                    + costs[:, left + 1]
                    + clashes * np.outer(added[:, left], added[:, left + 1])
                )
            chosen += map(int, np.unravel_index(pair.argmin(), pair.shape))
        steps = []
        for leg, first in enumerate(chosen[: len(ends)]):
            lift = clamp(far[first, leg] / 3, *_LIFTS) * leg_length * added[first, leg]
            lift = lift if apart[:, leg].max() > 1e-5 else -1.0
            steps.append(_Step(float(times[first]), float(times[first + width]), float(lift)))
        return steps


def carrying_on(rig: ActorRig, before: Floats, after: Floats) -> Transform:
    """The transform along the floor that best aligns the local pose `after` with `before`.

    It aligns a foot that is planted in both, or else the hips.
    """
    first, second = (Transform.of_root(local_pose, rig.hips) for local_pose in (before, after))
    facing = Transform.on_floor(0.0, 0.0, (first @ second.inverse()).heading)
    hips = sub(first.position, facing.point(second.position))
    worlds, leg_length = (
        [rig.body.placed(local_pose) for local_pose in (before, after)],
        rig.rig.leg_length,
    )
    offsets = [
        sub(vec(worlds[0][leg.end]), facing.point(vec(worlds[1][leg.end])))
        for leg in rig.body.anatomy.limbs
        if leg.is_leg and all(touches(rig.body, one, leg) for one in (before, after))
    ]
    nearest = min(offsets, key=lambda one: length(sub(one, hips)), default=hips)
    x, y, _ = nearest if length(sub(nearest, hips)) < _ANCHOR * leg_length else hips
    return Transform((x, y, 0.0), facing.rotation)


def repeating(rig: ActorRig, first: Floats, last: Floats) -> Transform:
    """The transform along the floor from each repeat to the next. Slight drift is ignored."""
    start, end = (Transform.of_root(local_pose, rig.hips) for local_pose in (first, last))
    heading, way = (end @ start.inverse()).heading, sub(end.position, start.position)
    travels = math.hypot(way[0], way[1]) > _ANCHOR * rig.rig.leg_length
    turns = abs(heading) > (_STRAIGHT_ON if travels else _FACING)
    if not (travels or turns):
        return UNMOVED
    facing = Transform.on_floor(0.0, 0.0, heading * turns)
    x, y, _ = sub(end.position, facing.point(start.position))
    return Transform((x, y, 0.0), facing.rotation)
