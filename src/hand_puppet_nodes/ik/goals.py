"""Goals: the positions and rotations that the solver is asked to give joints."""

from collections.abc import Iterable
from dataclasses import dataclass
from struct import Struct
from typing import NamedTuple, Self

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat
from hand_puppet_nodes.geometry.vectors import ZERO, Vec
from hand_puppet_nodes.rig.rig import Rig

# The columns of a table of goals.
JOINT, POSITION, ROTATION = 0, 1, 4
POSITION_WEIGHT, ROTATION_WEIGHT = 8, 9
SIDE, HAND_JOINT = 10, 11
BONES = 12  # if 1 or more, the goal is a relative change shared by that many bones (pulls.py)
WIDTH = 13

_ROW = Struct(f"{WIDTH}f")


class Goal(NamedTuple):
    """A joint's world pose, and the joint of the performer's hand that asks for it, if any."""

    joint: int
    position: Vec | None = None
    rotation: Quat | None = None
    side: int = 0
    hand_joint: int = 0
    bones: int = 0

    def row(self) -> bytes:
        """Its row of a table, as float32."""
        joint, position, rotation, side, hand_joint, bones = self
        (x, y, z), (a, b, c, w) = position or ZERO, rotation or IDENTITY
        placed, turned = position is not None, rotation is not None
        return _ROW.pack(joint, x, y, z, a, b, c, w, placed, turned, side, hand_joint, bones)


@dataclass(frozen=True, eq=False)
class Goals:
    """One frame's goals, as a table with a row for each."""

    stamp: int
    rig: int | None  # None fits any rig
    table: Floats  # (k, WIDTH), float32 as in the message, so that both routes give one result

    @classmethod
    def of(cls, stamp: int, rig: int, goals: Iterable[Goal]) -> Self:
        rows = bytearray().join(map(Goal.row, goals))
        return cls(stamp, rig, np.ndarray((len(rows) // _ROW.size, WIDTH), np.float32, rows))

    def fit(self, rig: Rig) -> bool:
        """Whether these goals are for this rig. The last character's may arrive after a swap."""
        return self.rig in (None, rig.id)
