"""Which parts of a body rest on the ground, and when."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import Rotation, inverses, products
from hand_puppet_nodes.geometry.signals import runs, tidied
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
_DEPTHS = np.linspace(0, 1, 21)  # fractions of the way from a joint down to the ground


def detect(actor: MocapActor) -> Contacts:
    """A part rests while it is both low and slow. A foot may be on a stair or a platform."""
    rate, leg = actor.motion.rate, actor.leg
    pace = np.linalg.norm(actor.velocity(actor.pelvis)[:, :2], axis=1)
    hastes = {
        part: np.linalg.norm(actor.velocity(actor.at(part)), axis=1) / (_SLOW * leg + _PACE * pace)
        for part in PARTS
    }
    ground: dict[str, Floats] = {}
    for side in SIDES:
        treads = _treads(actor, side, np.minimum(hastes[side + "Foot"], hastes[side + "Toes"]))
        ground |= {side + "Foot": treads, side + "Toes": treads}
    contacts = {}
    for part, haste in hastes.items():
        near = (_NEAR_FOR_FEET if part in FOOT_PARTS else _NEAR) * leg
        low, places = actor.clearance(part) - ground.get(part, 0) < near, actor.at(part)
        flags = tidied(low & (haste < 1), _SHORTEST_GAP * rate, 0)
        contacts[part] = _joined(_steadiest(flags, places / leg, haste, rate), places / leg, rate)
    return contacts


def supports(actor: MocapActor, side: str, resting: Flags) -> Floats:
    """On each frame, the height of what a resting foot stands on; 0 for the floor."""
    sole, heights = actor.sole(side), np.zeros(len(resting))
    for run in runs(resting):
        height = np.percentile(sole[run], 30)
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
            lower = np.flatnonzero(heights < np.percentile(heights, 30) + _LIFTED)
            flags[run][lower[0] : lower[-1] + 1] = True
        else:  # it creeps: only its slower stretches are contacts
            slower = runs(haste[run] < 0.8 * haste[run].max())
            waiting += [slice(run.start + one.start, run.start + one.stop) for one in slower]
    return flags


def _joined(flags: Flags, places: Floats, rate: float) -> Flags:
    """Held on either side of a short gap, a part would have to make up all its creep in that."""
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
    """A part that is given replaces what was detected. A foot stands for its toes too."""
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
    """A joint goes forward as its foot rolls on the heel or the toes, though the sole does not
    slip. A skeleton does not tell how far under the joint that is, so the steadiest depth counts.
    """
    side = part.removesuffix("Foot").removesuffix("Toes")
    path, sole, ground = actor.at(part), actor.sole(side), supports(actor, side, resting)
    rotations = actor.rotation(actor.roles.get(part, actor.roles[side + "Foot"])).as_quat()
    spins = np.zeros((len(rotations) - 1, 3))
    if len(spins):
        spins[:] = Rotation.from_quat(products(rotations[1:], inverses(rotations[:-1]))).as_rotvec()
    for run in runs(resting):
        heights = sole[run] - ground[run]
        down = heights < min(np.percentile(heights, 30) + _TOUCHING * actor.leg, _HOVER * actor.leg)
        if (touching := down[1:] & down[:-1]).any():
            rolls = (
                np.cross(spins[run.start : run.stop - 1], UP)
                * (path[run, 2] - ground[run])[1:, None]
            )
            steps = np.diff(path[run], axis=0) - np.multiply.outer(_DEPTHS, rolls)
            ways = np.linalg.norm(steps[:, touching, :2].cumsum(axis=1), axis=2)
            yield float(ways.max(axis=1).min())
