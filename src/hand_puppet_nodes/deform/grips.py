"""Handles' transforms, and their interpolation between keys, all in the file's own axes."""

import math
from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_rotation_vector,
    inverse,
    multiply,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    UP,
    ZERO,
    Vec,
    add,
    cross,
    dot,
    length,
    lerp,
    perpendicular,
    scale,
    sub,
    unit,
    vec,
)

_Unit = Annotated[float, msgspec.Meta(ge=-1.001, le=1.001)]
_Length = Annotated[float, msgspec.Meta(ge=-1e18, le=1e18)]


class Grip(msgspec.Struct, frozen=True):
    """A handle's rigid move from rest: a rotation about the origin, and then a translation.

    The sign of the quaternion `turn` tells three quarters of a turn from a quarter turn back.
    """

    turn: tuple[_Unit, _Unit, _Unit, _Unit] = IDENTITY
    shift: tuple[_Length, _Length, _Length] = ZERO

    @classmethod
    def taking(cls, point: Vec, to: Vec, rotation: Quat) -> "Grip":
        """The move with this rotation that takes `point` to `to`."""
        return cls(rotation, sub(to, rotate(rotation, point)))

    def carry(self, point: Vec) -> Vec:
        return add(rotate(self.turn, point), self.shift)

    @property
    def matrix(self) -> Floats:
        matrix = np.eye(4)
        matrix[:3] = np.transpose([*(rotate(self.turn, vec(a)) for a in np.eye(3)), self.shift])
        return matrix


REST = Grip()
Grips = dict[int, Grip]  # by the handle's number


@dataclass(frozen=True)
class Pivots:
    """At rest: each handle's centre, and the fixed place from which it swings, if any is fixed."""

    centres: dict[int, Vec]
    roots: dict[int, Vec]

    def whole(self, grips: Grips) -> Grips:
        """The grips of every handle, with any missing one at rest."""
        return {handle: grips.get(handle, REST) for handle in self.centres}

    def between(self, start: Grips, end: Grips, fraction: float) -> Grips:
        """Interpolates grips.

        Handles swing about their roots, as a straight path would squash the mesh.
        """
        start, end = self.whole(start), self.whole(end)
        if not 0 < fraction < 1 or start == end:
            return end if fraction >= 1 else start
        places = [{n: one[n].carry(at) for n, at in self.centres.items()} for one in (start, end)]
        middles = [vec(np.mean([*one.values()], axis=0)) for one in places]
        grips = {}
        for handle, centre in self.centres.items():
            roots = [self.roots.get(handle, middle) for middle in middles]
            before, after = (sub(at[handle], root) for at, root in zip(places, roots, strict=True))
            axis, angle = turning(start[handle], end[handle])
            place = add(lerp(roots[0], roots[1], fraction), _swung(before, after, axis, fraction))
            rotation = multiply(
                from_rotation_vector(scale(axis, fraction * angle)), start[handle].turn
            )
            still = start[handle] == end[handle]
            grips[handle] = start[handle] if still else Grip.taking(centre, place, rotation)
        return grips

    def widest_angle(self, start: Grips, end: Grips) -> float:
        pairs = zip(self.whole(start).values(), self.whole(end).values(), strict=True)
        return max((turning(*pair)[1] for pair in pairs), default=0.0)


def turning(start: Grip, end: Grip) -> tuple[Vec, float]:
    """The axis and the angle, of up to a whole turn, from one grip's rotation to another's."""
    x, y, z, w = multiply(end.turn, inverse(start.turn))
    return unit((x, y, z), UP), 2 * math.atan2(length((x, y, z)), w)


def _swung(before: Vec, after: Vec, hint: Vec, fraction: float) -> Vec:
    """Interpolates two vectors along an arc. `hint` is the axis to use if they are opposite."""
    near, far = length(before), length(after)
    if min(near, far) <= 1e-6 * max(near, far):
        return lerp(before, after, fraction)
    start, end = scale(before, 1 / near), scale(after, 1 / far)
    normal = cross(start, end)
    axis = unit(normal, UP) if length(normal) > 1e-5 else perpendicular(start, hint)
    angle = math.atan2(length(normal), dot(start, end))
    way = rotate(from_rotation_vector(scale(axis, fraction * angle)), start)
    return scale(way, near + fraction * (far - near))
