"""Where a creature's paws stand. A lifted paw moves with the body, and stays where it lands."""

import math

from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    add,
    length,
    lerp,
    scale,
    shortened,
    smoothstep,
    sub,
)
from hand_puppet_nodes.rig.rig import Rig

# In leg lengths.
_CLEAR, _FREE = 0.03, 0.1  # how high a paw is when it begins to go, and goes freely
_SPREAD = 0.5  # how far a paw may get from any other, beyond its distance at rest
_TETHER = 0.45  # how far the body may get from any paw
_STEP, _STEP_LIFT = 0.3, 0.14  # of the way back to the mark

_CARRYING, _STEPPING = 0.09, 0.2  # seconds


class Paws:
    def __init__(self, rig: Rig) -> None:
        self._leg, self._places = rig.leg_length, {leg.paw: ZERO for leg in rig.build.legs}
        self._homing = False
        self._step: tuple[int, Vec, float] | None = None  # a paw, its start, and seconds so far

    def go_home(self) -> None:
        self._homing = True

    def step(self, lean: Vec, pulls: dict[int, Vec], dt: float) -> tuple[Vec, dict[int, Vec]]:
        """Turns the offsets that ties ask of the body and the paws into offsets from the mark."""
        places, leg = self._places, self._leg
        if not places:
            return lean, {}
        middle = scale(_sum([*places.values()]), 1 / len(places))
        body = add(middle, (lean[0], lean[1], 0.0))
        for paw in places:
            if weight := smoothstep(pulls.get(paw, ZERO)[2], _CLEAR * leg, _FREE * leg):
                wanted = _near(
                    body, [at for one, at in places.items() if one != paw], _SPREAD * leg
                )
                places[paw] = lerp(places[paw], wanted, -math.expm1(-weight * dt / _CARRYING))
                self._homing = False
        lifts = self._walk_home(dt)
        offsets = {
            p: _sum([at, pulls.get(p, ZERO), lifts.get(p, ZERO)]) for p, at in places.items()
        }
        return add(_near(body, [*places.values()], _TETHER * leg), (0.0, 0.0, lean[2])), offsets

    def _walk_home(self, dt: float) -> dict[int, Vec]:
        """Steps the paws back to the mark, farthest first. Returns the stepping paw's lift."""
        places = self._places
        if self._step is None and self._homing:
            paw = max(places, key=lambda one: length(places[one]))
            self._homing = length(places[paw]) > 0
            self._step = (paw, places[paw], 0.0) if self._homing else None
        if self._step is None:
            return {}
        paw, start, seconds = self._step
        fraction = min((seconds + dt) / _STEPPING, 1.0)
        end = sub(start, shortened(start, _STEP * self._leg))
        places[paw] = end if fraction == 1 else lerp(start, end, smoothstep(fraction, 0.15, 0.85))
        self._step = (paw, start, seconds + dt) if fraction < 1 else None
        return {paw: (0.0, 0.0, _STEP_LIFT * self._leg * math.sin(math.pi * fraction) ** 2)}


def _sum(vectors: list[Vec]) -> Vec:
    x, y, z = map(sum, zip(*vectors, strict=True))
    return (x, y, z)


def _near(place: Vec, others: list[Vec], most: float) -> Vec:
    for other in others:
        place = add(other, shortened(sub(place, other), most))
    return place
