"""The path of a body whose suit knows only its joints' angles."""

from itertools import pairwise

import numpy as np
from scipy.signal import find_peaks

from hand_puppet_nodes.animation.actor import PARTS, Actor
from hand_puppet_nodes.animation.contacts import Contacts
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.signals import Flags, runs, smoothed
from hand_puppet_nodes.geometry.turns import dots
from hand_puppet_nodes.geometry.vectors import FORWARD, LEFT, UP
from hand_puppet_nodes.rig.roles import SIDES

_GRAVITY = 9.81
_SWING = np.radians(12)  # the least that a thigh swings in a step
_STEP_SECONDS = (0.2, 1.5)
_SHORTEST_FLIGHT = 0.08
_SHARED = 0.015  # leg lengths: parts this near the lowest bear some of the weight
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


def lacks_position(actor: Actor) -> bool:
    """Its hips never move, not even up and down."""
    return bool(np.ptp(actor.at("hips"), axis=0).max() < 1e-4 * actor.leg)


def walk_steps(actor: Actor) -> list[tuple[str, slice]]:
    """Each leg bears the weight from when its thigh stops swinging forward until the other's does."""
    rate, peaks = actor.motion.rate, []
    forward = np.cross(actor.turn(actor.roles["hips"]).apply(LEFT), UP)
    for side in SIDES:
        thigh = actor.at(side + "LowerLeg") - actor.at(side + "UpperLeg")
        swing = smoothed(np.arctan2(dots(thigh, forward)[:, 0], -thigh[:, 2]), 0.03 * rate)
        peaks += [(int(frame), side) for frame in find_peaks(swing, prominence=_SWING)[0]]
    return [
        (side, slice(start, end))
        for (start, side), (end, other) in pairwise(sorted(peaks))
        if side != other and _STEP_SECONDS[0] < (end - start) / rate < _STEP_SECONDS[1]
    ]


def recovered(actor: Actor, given: Contacts) -> Actor:
    """Whatever bears its weight stands still on the floor; when nothing can, it falls freely.

    That is a part in `given`; or else the leg that a walk is on; or else the lowest part.
    """
    times, rate = actor.motion.times, actor.motion.rate
    actor = actor.moved(actor.at("hips")[0] - actor.at("hips"))
    heights = np.array([actor.clearance(part) for part in PARTS])
    centre = np.mean([actor.at(part) for part in _HEAVY_PARTS], axis=0)
    grounded = smoothed(centre[:, 2] - actor.lowest, 0.012 * rate)
    flown, airborne = _falling_freely(grounded, times)

    forward = actor.turn(actor.roles["hips"]).apply(FORWARD)
    for (side, step), other in ((step, SIDES[step[0] == "left"]) for step in walk_steps(actor)):
        # The shin swings on after the thigh has stopped.
        reach = dots(actor.at(side + "Foot") - actor.pelvis, forward)[step, 0]
        strike = step.start + int(np.argmax(reach[: len(reach) // 2 + 1]))
        if not airborne[step].any():
            for swinging, frames in (
                (side, slice(step.start, strike)),
                (other, slice(strike, step.stop)),
            ):
                for part in ("Foot", "Toes"):
                    heights[PARTS.index(swinging + part), frames] += actor.leg
    for part, flags in given.items():
        heights[PARTS.index(part)] += np.where(flags, -2, 2) * actor.leg
        airborne &= ~flags
    shares = np.exp((heights.min(axis=0) - heights) / (_SHARED * actor.leg))
    pushes = np.array([actor.velocity(centre - actor.at(part))[:, :2] for part in PARTS])
    velocity = (shares[..., None] * pushes).sum(axis=0) / shares.sum(axis=0)[:, None]
    for flight in runs(airborne):
        velocity[flight] = velocity[max(flight.start - round(0.03 * rate) - 1, 0)]
    travel = np.cumsum(smoothed(velocity, 0.02 * rate) * np.diff(times, prepend=0)[:, None], axis=0)
    rise = np.where(airborne, flown, grounded) - centre[:, 2]
    return actor.moved(np.column_stack([travel - (centre - centre[0])[:, :2], rise]))


def _falling_freely(grounded: Floats, times: Floats) -> tuple[Floats, Flags]:
    """A body leaves the ground when staying on it would take more than gravity."""
    heights, steps = grounded.tolist(), np.diff(times).tolist()
    for frame, (before, after) in enumerate(pairwise(steps), 2):
        speed = (heights[frame - 1] - heights[frame - 2]) / before - _GRAVITY * (before + after) / 2
        heights[frame] = max(heights[frame], heights[frame - 1] + speed * after)
    airborne = np.array(heights) > grounded + 1e-9
    for flight in runs(airborne):
        airborne[flight] = times[flight.stop - 1] - times[flight.start - 1] >= _SHORTEST_FLIGHT
    return np.array(heights), airborne
