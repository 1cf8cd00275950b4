"""Where joints are wanted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat
from hand_puppet_nodes.geometry.vectors import ZERO, Vec
from hand_puppet_nodes.rig.rig import Rig

# The columns of a table of goals.
JOINT, POSITION, ROTATION, POSITION_WEIGHT, ROTATION_WEIGHT, SIDE, HAND_JOINT = (
    0,
    1,
    4,
    8,
    9,
    10,
    11,
)
WIDTH = 12


class Goal(NamedTuple):
    """A joint's world pose, and the joint of the performer's hand that asks for it, if any."""

    joint: int
    position: Vec | None = None
    rotation: Quat | None = None
    side: int = 0
    hand_joint: int = 0

    def row(self) -> tuple[float, ...]:
        weights = (float(self.position is not None), float(self.rotation is not None))
        pose = (*(self.position or ZERO), *(self.rotation or IDENTITY))
        return (self.joint, *pose, *weights, self.side, self.hand_joint)


@dataclass(frozen=True, eq=False)
class Goals:
    stamp: int
    rig: int | None  # None fits any rig
    table: Floats  # (k, WIDTH), float32 as in the message, so that both routes give one result

    @classmethod
    def of(cls, stamp: int, rig: int, goals: Iterable[Goal]) -> Self:
        rows = [goal.row() for goal in goals]
        return cls(stamp, rig, np.array(rows, np.float32).reshape(-1, WIDTH))

    def fit(self, rig: Rig) -> bool:
        """Goals for the previous character may still be on their way after a swap."""
        return self.rig in (None, rig.id)
