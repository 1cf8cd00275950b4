"""Rigid transforms, which place actors and strips."""

import cmath
import math
from typing import NamedTuple

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_euler,
    inverse,
    multiply,
    quat,
    rotate,
    to_euler,
)
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, scale, vec
from hand_puppet_nodes.shot import kernels
from hand_puppet_nodes.shot.model import Placement


class Transform(NamedTuple):
    """A rotation followed by a translation. `a @ b` applies `b` first."""

    position: Vec = ZERO
    rotation: Quat = IDENTITY

    @classmethod
    def of(cls, placement: Placement) -> "Transform":
        rotation = from_euler((placement.roll, placement.pitch, placement.heading))
        return cls((float(placement.x), float(placement.y), float(placement.z)), rotation)

    @classmethod
    def of_row(cls, row: Floats) -> "Transform":
        """From a joint's row in a pose: its position, and then its quaternion."""
        return cls(vec(row), quat(row[3:]))

    @classmethod
    def of_root(cls, local_pose: Floats, hips: int) -> "Transform":
        """The transform of the hips in a local pose."""
        return cls(vec(local_pose[-1]), quat(local_pose[hips]))

    @classmethod
    def on_floor(cls, x: float, y: float, heading: float) -> "Transform":
        return cls((float(x), float(y), 0.0), from_euler((0.0, 0.0, heading)))

    @property
    def heading(self) -> float:
        """The twist about the vertical in radians, which a bow or a lean does not change."""
        return math.remainder(2 * math.atan2(self.rotation[2], self.rotation[3]), math.tau)

    @property
    def placement(self) -> Placement:
        roll, pitch, heading = to_euler(self.rotation)
        return Placement(*self.position, heading, pitch, roll)

    def point(self, point: Vec) -> Vec:
        return add(self.position, rotate(self.rotation, point))

    def __matmul__(self, first: "Transform") -> "Transform":
        return Transform(self.point(first.position), multiply(self.rotation, first.rotation))

    def inverse(self) -> "Transform":
        back = inverse(self.rotation)
        return Transform(scale(rotate(back, self.position), -1.0), back)

    def repeated(self, count: int) -> "Transform":
        """A transform along the floor applied `count` times, summed as a geometric series."""
        (x, y, _), (_, _, sine, cosine) = self
        half = math.atan(sine / cosine) if cosine else math.pi / 2
        steps = math.sin(count * half) / math.sin(half) if half else count
        way, angle = complex(x, y) * cmath.rect(steps, (count - 1) * half), count * half
        return Transform((way.real, way.imag, 0.0), (0.0, 0.0, math.sin(angle), math.cos(angle)))

    def carry(self, local_pose: Floats, hips: int) -> Floats:
        """Moves a whole local pose, in place."""
        if self != UNMOVED:
            kernels.carry(local_pose, hips, self.position, self.rotation)
        return local_pose


UNMOVED = Transform()
