"""Taking each foot across a transition, correcting it only while it is in the air."""

from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import Rotation, unroll
from hand_puppet_nodes.motion.joins.body import JoinMotion, about_vertical, as_complex, as_points
from hand_puppet_nodes.motion.joins.spreading import spliced, spread, steps_across

# Seconds: an added step; the shortest usable swing; how far from the transition that may be.
_STEP, _ALOFT, _NEARBY = 0.34, 0.18, 0.7
_BRIEF = 0.1  # seconds; a correction any quicker than this would jolt
# Leg lengths that a planted foot may be out of place: indefinitely, and until a swing nearby.
_SLIGHT, _MODEST = 0.05, 0.2
_LIFTS = (0.04, 0.1)  # of an added step, in leg lengths


@dataclass(frozen=True, eq=False)
class Footwork:
    """One foot's path and contacts through both motions."""

    places: Floats
    rotations: Rotation
    down: Flags  # (frames, 2)
    curling: Flags  # the steps from frame to frame in which its toes are blended


class Crossing:
    """One foot at the transition between two motions that are already aligned."""

    def __init__(self, before: JoinMotion, after: JoinMotion, number: int, cyclic: bool) -> None:
        self._leg, self._rate, self._size = before.legs[number], before.rate, before.size
        self._feet = [self._leg.foot(body.motion) for body in (before, after)]
        self._transition, self._cyclic = before.last, cyclic
        self._yaw = after.heading(0, before, before.last, self._leg.end)
        flags = [body.down[:, number] for body in (before, after)]
        self._down = spliced(*flags)
        self._held = np.concatenate([one[1:] & one[:-1] for one in flags])
        self._since = (np.arange(len(self._held)) + 0.5 - self._transition) / self._rate
        ends, starts = (self._leg.paths(body.motion)[..., :2] for body in (before, after))
        self._steps = as_complex(steps_across(ends, starts))
        self._gap = float(np.linalg.norm(starts[0] - ends[-1], axis=1).max()) / self._size
        self._aloft = ~(self._held[:, 0] | self._held[:, 1])
        self._swings = self._usable_swings()

    @property
    def must_step(self) -> bool:
        return self._swings is None

    @property
    def lateness(self) -> float:
        """When the foot is in the air: -1 before the transition, 1 after it, or 0 for neither."""
        return float(np.sign(self._since[self._touching(self._aloft)].sum()))

    def carried(self, blend: Flags, stepping_at: float) -> Footwork:
        """The foot's corrected path.

        `stepping_at` is the middle of any added step, in half steps from the transition.
        """
        fraction = np.clip((self._since - stepping_at * _STEP / 2) / _STEP + 0.5, 0, 1)
        step = (fraction > 0) & (fraction < 1) & self.must_step
        heel, ball = self._held.T & ~step
        swing = self._touching(~(heel | ball))
        free = swing if self._swings is None else self._swings
        tilting = self._touching(~(heel & ball)) & (blend | swing)
        tilts = tilting.sum() >= _BRIEF * self._rate  # or else it lies as it lay until it lifts
        angles, rotations = self._rotations(free, tilting if tilts else tilting | free)

        # What is planted moves as it did, but turned; and the ankle follows a ball that is alone.
        ankles, balls = self._steps.T * np.where(heel | ball, np.exp(1j * angles), 1)
        balls -= np.diff(as_complex(rotations.apply(self._leg.ball)))
        steps = as_points(np.where(ball & ~heel, balls, ankles))
        (ends, _), (starts, _) = self._feet
        places = spread(ends[:, :2], starts[:, :2], free, self._rate, steps)

        soles = [(at[:, 2] + self._leg.sole(rotation))[:, None] for at, rotation in self._feet]
        own = spliced(*soles)[:, 0]
        rising = (
            swing if swing.sum() >= _ALOFT * self._rate else swing | (abs(self._since) < _BRIEF)
        )
        heights = spread(soles[0], soles[1], rising if swing.any() else blend, self._rate)[:, 0]
        heights = np.maximum(heights, np.minimum(own, own[1:][abs(self._since) < _NEARBY].min()))
        down = self._down.copy()
        if step.any():
            frames = np.flatnonzero(step)[1:]
            arc = np.sin(np.linspace(0, np.pi, len(frames) + 2)[1:-1]) ** 2
            heights[frames] += arc * np.clip(self._gap / 3, *_LIFTS) * self._size
            down[frames] = False
        heights -= self._leg.sole(rotations)
        curling = tilting if tilts else blend
        return Footwork(np.column_stack([places, heights]), rotations, down, curling)

    def _usable_swings(self) -> Flags | None:
        """The frame steps in which the foot may be corrected. None if a step must be added."""
        enough, away = _ALOFT * self._rate, abs(self._since)
        nearby: Flags = self._aloft & (away < _NEARBY)
        if self._gap < _MODEST and nearby.sum() >= enough:
            return nearby
        if (touching := self._touching(self._aloft)).sum() >= enough * max(2 * self._gap, 1):
            return touching
        if self._gap >= _SLIGHT:
            return None
        later: Flags = self._aloft & (self._cyclic | (self._since > -_NEARBY))
        if later.sum() >= enough:
            later &= away <= np.sort(away[later])[: round(2 * enough)][-1]
            return later
        # It never lifts, so it stays where it was; or in a cycle, its creep is undone as it comes.
        creep = abs(self._steps).max(axis=1)
        creeping: Flags = creep >= creep.mean()
        return creeping & self._cyclic

    def _touching(self, flags: Flags) -> Flags:
        """Only the run of true `flags` that touches the transition."""
        earlier, later = flags[: self._transition][::-1], flags[self._transition :]
        run = np.r_[np.logical_and.accumulate(earlier)[::-1], np.logical_and.accumulate(later)]
        nearby: Flags = run & (abs(self._since) < _NEARBY)
        return nearby

    def _rotations(self, free: Flags, tilting: Flags) -> tuple[Floats, Rotation]:
        """Returns the yaw that is added at each step, and the foot's rotation on each frame."""
        (ends, rotations), (starts, later) = self._feet
        jump = np.zeros((len(ends), 1)), np.full((len(starts), 1), self._yaw)
        angles = spread(*jump, free, self._rate)[:, 0]
        rotations = about_vertical(angles[: self._transition + 1]) * rotations
        later = about_vertical(angles[self._transition :] - self._yaw) * later
        unroll(both := np.vstack([rotations.as_quat(), later.as_quat()]))
        whole = spread(both[: len(ends)], both[len(ends) :], tilting, self._rate)
        return angles[1:] - self._yaw * (self._since > 0), Rotation.from_quat(whole)


def crossings(before: JoinMotion, after: JoinMotion, blend: Flags, cyclic: bool) -> list[Footwork]:
    """Every foot's path. Feet that need an added step take turns, either side of the transition."""
    feet = [Crossing(before, after, number, cyclic) for number in range(len(before.legs))]
    moments = [foot.lateness for foot in feet]
    for number, foot in enumerate(feet):
        if foot.must_step and not moments[number]:
            others = sum(moments)
            waiting = any(later.must_step for later in feet[number + 1 :])
            moments[number] = -float(np.sign(others)) if others else -float(waiting)
    return [foot.carried(blend, moment) for foot, moment in zip(feet, moments, strict=True)]
