"""Goals: the positions and rotations that the solver is asked to give joints."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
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


class Goal(NamedTuple):
    """A joint's world pose, and the joint of the performer's hand that asks for it, if any."""

    joint: int
    position: Vec | None = None
    rotation: Quat | None = None
    side: int = 0
    hand_joint: int = 0
    bones: int = 0

    def row(self) -> tuple[float, ...]:
        joint, position, rotation, side, hand_joint, bones = self
        weights = (0.0 if position is None else 1.0, 0.0 if rotation is None else 1.0)
        pose = (*(position or ZERO), *(rotation or IDENTITY))
        return (joint, *pose, *weights, side, hand_joint, bones)


@dataclass(frozen=True, eq=False)
class Goals:
    """One frame's goals, as a table with a row for each."""

    stamp: int
    rig: int | None  # None fits any rig
    table: Floats  # (k, WIDTH), float32 as in the message, so that both routes give one result

    @classmethod
    def of(cls, stamp: int, rig: int, goals: Iterable[Goal]) -> Self:
        numbers = np.fromiter(chain.from_iterable(map(Goal.row, goals)), np.float32)
        return cls(stamp, rig, numbers.reshape(-1, WIDTH))

    def fit(self, rig: Rig) -> bool:
        """Whether these goals are for this rig. The last character's may arrive after a swap."""
        return self.rig in (None, rig.id)
