"""Which parts of a body rest on the ground, and when."""

from collections.abc import Mapping, Sequence

import numpy as np

from hand_puppet_nodes.animation.actor import FOOT_PARTS, PARTS, Actor
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.signals import runs, tidied

Contacts = dict[str, Flags]  # for each part, on each frame
Spans = Mapping[str, Sequence[tuple[float, float]]]  # for some parts, in seconds

# In leg lengths, and seconds.
_NEAR_FOR_FEET, _NEAR = 0.1, 0.06
_SLOW = 0.35
_PACE = 0.15  # of the body's own speed, since a runner's foot is never as still as a walker's
_FARTHEST = 0.07  # that a part moves during one contact
_LIFTED = 0.02  # above its usual height in a contact, at which that has not begun or is over
_SHORTEST_GAP, _SHORTEST = 0.06, 0.05


def detect(actor: Actor) -> Contacts:
    """A part rests while it is both low and slow."""
    rate, leg = actor.motion.rate, actor.leg
    pace = np.linalg.norm(actor.velocity(actor.pelvis)[:, :2], axis=1)
    contacts = {}
    for part in PARTS:
        places = actor.at(part)
        haste = np.linalg.norm(actor.velocity(places), axis=1) / (_SLOW * leg + _PACE * pace)
        low = actor.clearance(part) < (_NEAR_FOR_FEET if part in FOOT_PARTS else _NEAR) * leg
        flags = np.zeros_like(low)
        waiting = runs(tidied(low & (haste < 1), _SHORTEST_GAP * rate, 0))
        while waiting:
            run = waiting.pop()
            if run.stop - run.start < max(_SHORTEST * rate, 2):
                continue
            if np.linalg.norm(np.ptp(places[run], axis=0)) < _FARTHEST * leg:
                heights = places[run, 2]
                lower = np.flatnonzero(heights < np.percentile(heights, 30) + _LIFTED * leg)
                flags[run][lower[0] : lower[-1] + 1] = True
            else:  # it creeps: only its slower stretches are contacts
                slower = runs(haste[run] < 0.8 * haste[run].max())
                waiting += [slice(run.start + one.start, run.start + one.stop) for one in slower]
        contacts[part] = flags
    return contacts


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


def foot_slide(actor: Actor, contacts: Contacts) -> float:
    """The farthest that an ankle or the ball of a foot moves along the floor in one contact."""
    paths = {part: actor.at(part) for part in FOOT_PARTS}
    slides = [
        np.linalg.norm(paths[part][run, :2] - paths[part][run.start, :2], axis=1).max()
        for part in FOOT_PARTS
        for run in runs(contacts[part])
    ]
    return float(max(slides, default=0.0))
