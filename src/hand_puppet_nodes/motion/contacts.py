"""Which parts of a body rest on the ground, and when."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats, allocates_nothing, kernel
from hand_puppet_nodes.geometry.signals import percentile, runs, tidied
from hand_puppet_nodes.geometry.vectors import UP
from hand_puppet_nodes.motion.actor import FOOT_PARTS, PARTS, MocapActor
from hand_puppet_nodes.rig.roles import SIDES

Contacts = dict[str, Flags]  # for each part, on each frame
Spans = Mapping[str, Sequence[tuple[float, float]]]  # for some parts, in seconds

# In leg lengths, and seconds.
_NEAR_FOR_FEET, _NEAR = 0.1, 0.06
_SLOW = 0.35
_PACE = 0.15  # of the body's own speed, since a runner's foot is never as still as a walker's
_FARTHEST = 0.07  # that a part moves during one contact
_LIFTED = 0.02  # above its usual height in a contact, at which that has not begun or is over
_SHORTEST_GAP, _SHORTEST = 0.06, 0.05
_SHUFFLE = 0.14  # a gap too short to ease over, through which a part that stays down is held
_STAND = 0.2  # for which a foot must be still, to be standing on something above the floor
_TOUCHING = 0.008  # above its usual height, beyond which a sole is landing or leaving, not sliding
_HOVER = 0.04  # above the ground, beyond which a slow foot is still in the air
_DEPTHS = 20  # that are tried, on the way from a joint down to the ground


def detect(actor: MocapActor) -> Contacts:
    """Finds the frames on which each part is low and slow.

    A foot may be on a stair or a platform.
    """
    rate, leg = actor.motion.rate, actor.leg
    pace, paths = actor.speed(actor.pelvis[:, :2]), {part: actor.at(part) for part in PARTS}
    slow = _SLOW * leg + _PACE * pace
    hastes = {part: actor.speed(path) / slow for part, path in paths.items()}
    ground: dict[str, Floats] = {}
    for side in SIDES:
        treads = _treads(actor, side, np.minimum(hastes[side + "Foot"], hastes[side + "Toes"]))
        ground |= {side + "Foot": treads, side + "Toes": treads}
    contacts = {}
    for part, haste in hastes.items():
        near = (_NEAR_FOR_FEET if part in FOOT_PARTS else _NEAR) * leg
        low, places = actor.clearance(part) - ground.get(part, 0) < near, paths[part] / leg
        flags = tidied(low & (haste < 1), _SHORTEST_GAP * rate, 0)
        contacts[part] = _joined(_steadiest(flags, places, haste, rate), places, rate)
    return contacts


def supports(actor: MocapActor, side: str, resting: Flags) -> Floats:
    """On each frame, the height of what a resting foot stands on; 0 for the floor."""
    sole, heights = actor.sole(side), np.zeros(len(resting))
    for run in runs(resting):
        height = percentile(sole[run], 30)
        heights[run] = height * (height > _NEAR_FOR_FEET * actor.leg)
    return heights


def _treads(actor: MocapActor, side: str, haste: Floats) -> Floats:
    """The heights at which a foot keeps still with its sole down, under the body."""
    under = actor.sole(side) < actor.pelvis[:, 2] - 0.4 * actor.leg
    standing = actor.is_level(side) & under & (haste < 1)
    for run in runs(standing):
        standing[run] = (haste[run] < 0.5).sum() > _STAND * actor.motion.rate
    return supports(actor, side, standing)


def _steadiest(slow: Flags, places: Floats, haste: Floats, rate: float) -> Flags:
    flags, waiting = np.zeros_like(slow), runs(slow)
    while waiting:
        run = waiting.pop()
        if run.stop - run.start < max(_SHORTEST * rate, 2):
            continue
        if np.linalg.norm(np.ptp(places[run], axis=0)) < _FARTHEST:
            heights = places[run, 2]
            lower = np.flatnonzero(heights < percentile(heights, 30) + _LIFTED)
            flags[run][lower[0] : lower[-1] + 1] = True
        else:  # it creeps: only its slower stretches are contacts
            slower = runs(haste[run] < 0.8 * haste[run].max())
            waiting += [slice(run.start + one.start, run.start + one.stop) for one in slower]
    return flags


def _joined(flags: Flags, places: Floats, rate: float) -> Flags:
    """Closes short gaps between contacts, in which a part would have to make up all its creep."""
    flags, start = flags.copy(), None
    for before, after in pairwise(runs(flags)):
        start = before.start if start is None else start
        gap = slice(before.stop - 1, after.start + 1)
        is_shuffle = (
            after.start - before.stop < _SHUFFLE * rate and np.ptp(places[gap, 2]) < _LIFTED
        )
        creep = np.linalg.norm(np.ptp(places[start : after.stop], axis=0))
        if is_shuffle and creep < 2 * _FARTHEST:
            flags[gap] = True
        else:
            start = None
    return flags


def overridden(contacts: Contacts, spans: Spans, times: Floats) -> Contacts:
    """The contacts, with `spans` in place of those parts' own. A foot stands for its toes too."""
    toes = {part.replace("Foot", "Toes"): spans[part] for part in spans if part.endswith("Foot")}
    contacts = dict(contacts)
    for part, given in (dict(spans) | toes | dict(spans)).items():
        contacts[part] = np.zeros(len(times), bool)
        for start, end in given:
            if start > times[-1] + 0.5:
                raise PuppetError(
                    f"{part} is to rest from {start:g} s, after the clip's end at "
                    f"{times[-1]:.2f} s; give seconds, not frames"
                )
            contacts[part][slice(*np.searchsorted(times, [start - 6e-4, end + 6e-4]))] = True
    return contacts


def in_seconds(contacts: Contacts, times: Floats) -> dict[str, list[tuple[float, float]]]:
    return {
        part: [
            (round(float(times[r.start]), 3), round(float(times[r.stop - 1]), 3))
            for r in runs(flags)
        ]
        for part, flags in contacts.items()
    }


def foot_slide(actor: MocapActor, contacts: Contacts) -> float:
    """The farthest that a foot slips along the floor, under its ankle or ball, in one contact."""
    slips = (slip for part in FOOT_PARTS for slip in _slips(actor, part, contacts[part]))
    return max(slips, default=0.0)


def _slips(actor: MocapActor, part: str, resting: Flags) -> Iterator[float]:
    """How far the sole slips under a joint, in each contact.

    A joint goes forward as its foot rolls on the heel or the toes, though the sole does not slip. A
    skeleton does not tell how far under the joint the sole is, so the steadiest depth counts.
    """
    side = part.removesuffix("Foot").removesuffix("Toes")
    path, sole, ground = actor.at(part), actor.sole(side), supports(actor, side, resting)
    rotations = actor.rotation(actor.roles.get(part, actor.roles[side + "Foot"]))
    spins, steps = (rotations[1:] * rotations[:-1].inv()).as_rotvec(), np.diff(path, axis=0)
    rolls = np.cross(spins, UP) * (path[:, 2] - ground)[1:, None]
    for run in runs(resting):
        heights, within = sole[run] - ground[run], slice(run.start, run.stop - 1)
        down = heights < min(percentile(heights, 30) + _TOUCHING * actor.leg, _HOVER * actor.leg)
        yield _least_slip(steps[within], rolls[within], down)


@kernel
@allocates_nothing
def _least_slip(steps: Floats, rolls: Floats, down: Flags) -> float:
    """How far a point under a joint gets from where it landed, at the steadiest depth."""
    least = np.inf
    for depth in range(_DEPTHS + 1):
        x = y = farthest = 0.0
        for frame in range(len(steps)):
            if down[frame] and down[frame + 1]:
                x += steps[frame, 0] - depth / _DEPTHS * rolls[frame, 0]
                y += steps[frame, 1] - depth / _DEPTHS * rolls[frame, 1]
                farthest = max(farthest, x * x + y * y)
        least = min(least, farthest)
    return math.sqrt(least)
