"""Recovering the hips' path for a capture that has only joint angles, as from an inertial suit."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.linalg import solveh_banded

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.geometry.rotations import dots
from hand_puppet_nodes.geometry.signals import runs, slopes, smoothed, tidied
from hand_puppet_nodes.geometry.vectors import FORWARD, LEFT, UP
from hand_puppet_nodes.motion.actor import PARTS, MocapActor
from hand_puppet_nodes.motion.contacts import Contacts
from hand_puppet_nodes.rig.roles import SIDES

_GRAVITY = 9.81
_SWING = np.radians(12)  # the least that a thigh swings in a step
_STEP_SECONDS = (0.2, 1.5)
_SHORTEST_FLIGHT, _BOTH_DOWN = 0.06, 0.1  # seconds
_LONGEST_FLIGHT = 1.2
_RUNNING = 2.2  # leg lengths a second
_CUTOFF = 3.0  # hertz, above which a body does not change its speed
_SHARED = 0.025  # leg lengths: parts this near the lowest bear some of the weight
_LEAST_BOB, _ON_THE_SPOT, _ALOFT = 0.01, 0.5, 0.08  # leg lengths
_HEAVY_PARTS = (
    "hips",
    "hips",
    "hips",
    "head",
    "leftLowerLeg",
    "rightLowerLeg",
    "leftLowerArm",
    "rightLowerArm",
)


def lacks_position(actor: MocapActor) -> bool:
    """Whether a capture has no root motion: its hips never move, and it is near the floor."""
    is_fixed = np.ptp(actor.at("hips"), axis=0).max() < 1e-4 * actor.leg
    return bool(is_fixed and actor.lowest.min() < _ALOFT * actor.leg and len(actor.pelvis) > 2)


def walk_steps(actor: MocapActor) -> list[tuple[str, slice]]:
    """Each step's side and frames, from the end of one thigh's forward swing to the other's."""
    rate, peaks = actor.motion.rate, []
    forward = np.cross(actor.rotation(actor.roles["hips"]).apply(LEFT), UP)
    for side in SIDES:
        thigh = actor.at(side + "LowerLeg") - actor.at(side + "UpperLeg")
        swing = smoothed(np.arctan2(dots(thigh, forward)[:, 0], -thigh[:, 2]), 0.03 * rate)
        peaks += [(int(frame), side) for frame in _peaks(swing, prominence=_SWING)]
    return [
        (side, slice(start, end))
        for (start, side), (end, other) in pairwise(sorted(peaks))
        if side != other and _STEP_SECONDS[0] < (end - start) / rate < _STEP_SECONDS[1]
    ]


def recovered(actor: MocapActor, given: Contacts) -> MocapActor:
    """The actor with a path in which the supporting part is still, and flights are ballistic.

    The supporting part is one in `given`, or else a walk's stance leg, or else the lowest part. A
    cycle on the spot that already rises and falls keeps its own heights.
    """
    from scipy.integrate import cumulative_trapezoid  # slow to import, and seldom needed

    if len(actor.motion.times) < 3:
        return actor
    times, rate = actor.motion.times, actor.motion.rate
    *sways, bob = np.ptp(actor.at("hips"), axis=0) / actor.leg
    bobs = bob > _LEAST_BOB and max(sways) < _ON_THE_SPOT
    actor = actor.moved((actor.at("hips")[0] - actor.at("hips")) * (1, 1, not bobs))
    centre = np.mean([actor.at(part) for part in _HEAVY_PARTS], axis=0)
    grounded = smoothed(centre[:, 2] - actor.lowest * (not bobs), 0.012 * rate)
    held = np.any([np.zeros(len(times), bool), *given.values()], axis=0)
    aloft = actor.lowest > actor.lowest.min().clip(0) + _ALOFT * actor.leg
    airborne = (aloft if bobs else _leaps(grounded, times)) & ~held

    clearances = np.array([actor.clearance(part) for part in PARTS]) / actor.leg
    for side, swing in () if bobs else _swings(actor):
        for part in ("Foot", "Toes") * (not airborne[swing].any()):
            clearances[PARTS.index(side + part), swing] += 1
    for part, flags in given.items():
        clearances[PARTS.index(part)] += np.where(flags, -2, 2)
    priors = np.exp((clearances.min(axis=0) - clearances) / _SHARED) * ~airborne
    load = np.clip(
        1 + slopes(slopes(smoothed(grounded, 0.04 * rate), times), times) / _GRAVITY, 0.1, 3
    )
    pushes = (
        np.array([actor.velocity(centre - actor.at(part))[:, :2] for part in PARTS]) / actor.leg
    )
    velocity, trust = _steadiest(pushes, priors, load**4, airborne, rate)

    # A runner's flights are too low to tell by their fall, but no foot is still during them.
    running = (np.linalg.norm(velocity, axis=1) > _RUNNING) & (trust < 0.2) & ~held
    flying = airborne | tidied(running, 0, _SHORTEST_FLIGHT * rate)
    heights = centre[:, 2] if bobs else _thrown(grounded, flying, times)
    travel = actor.leg * cumulative_trapezoid(velocity, times, axis=0, initial=0)
    return actor.moved(
        np.column_stack([travel - (centre - centre[0])[:, :2], heights - centre[:, 2]])
    )


def _thrown(grounded: Floats, flying: Flags, times: Floats) -> Floats:
    """The heights, with a parabola over each flight."""
    heights = grounded.copy()
    for flight in runs(flying):
        frames = slice(max(flight.start - 1, 0), flight.stop + 1)
        since = times[frames] - times[frames.start]
        line = np.interp(since, since[[0, -1]], grounded[frames][[0, -1]])
        if since[-1] < _LONGEST_FLIGHT:
            heights[frames] = np.maximum(
                line + _GRAVITY / 2 * since * (since[-1] - since), grounded[frames]
            )
    return heights


def _swings(actor: MocapActor) -> Iterator[tuple[str, slice]]:
    """The side and frames of each swing in a walk. A shin swings on after its thigh stops."""
    forward = actor.rotation(actor.roles["hips"]).apply(FORWARD)
    reaches = {side: dots(actor.at(side + "Foot") - actor.pelvis, forward)[:, 0] for side in SIDES}
    for side, step in walk_steps(actor):
        strike = step.start + int(
            np.argmax(reaches[side][step.start : (step.start + step.stop) // 2 + 1])
        )
        yield side, slice(step.start, strike)
        yield (
            SIDES[side == "left"],
            slice(strike + round(_BOTH_DOWN * actor.motion.rate), step.stop),
        )


def _leaps(grounded: Floats, times: Floats) -> Flags:
    """The frames in flight: from when staying down would outdo gravity, until the landing."""
    speeds, airborne = slopes(grounded, times), np.zeros(len(times), bool)
    for start in _peaks(speeds, height=_GRAVITY * _SHORTEST_FLIGHT / 2):
        usual = 2 * speeds[start] / _GRAVITY
        frames = slice(start + 1, np.searchsorted(times, times[start] + 2.5 * usual) + 1)
        since = times[frames] - times[start]
        thrown = grounded[start] + speeds[start] * since - _GRAVITY / 2 * since**2
        if not airborne[start] and (thrown > grounded[frames] + 1e-3).any():
            impacts = -speeds[frames] * np.exp(-((np.log(since / usual) / 0.7) ** 2))
            airborne[start + 1 : start + 1 + np.argmax(impacts)] = (
                impacts.max() > 0.2 * speeds[start]
            )
    return airborne


def _steadiest(
    pushes: Floats, priors: Floats, load: Floats, airborne: Flags, rate: float
) -> tuple[Floats, Floats]:
    """Fits a smooth velocity to those that each low part would imply if it stood still.

    Returns it, and for each frame how well the best of those parts agrees with it.
    """
    links = (rate / (2 * np.pi * _CUTOFF)) ** 2 * np.where(airborne[1:], 30.0, 1.0)
    weights = priors * load / load.max() / 10
    for doubt in (1.0, 0.5, 0.25, 0.25, 0.25, 0.25):  # leg lengths a second
        diagonal = weights.sum(axis=0) + 1e-6 + np.r_[0, links] + np.r_[links, 0]
        bands = np.array([np.r_[0, -links], diagonal])
        velocity = solveh_banded(bands, (weights[..., None] * pushes).sum(axis=0))
        weights = priors / (1 + ((pushes - velocity) ** 2).sum(axis=2) / doubt**2) ** 2
    return velocity, weights.max(axis=0)


def _peaks(values: Floats, height: float | None = None, prominence: float | None = None) -> Indices:
    from scipy.signal import find_peaks  # slow to import, and most clips have a path of their own

    return np.asarray(find_peaks(values, height=height, prominence=prominence)[0])
