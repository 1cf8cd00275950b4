"""Where a tracked hand is on the stage."""

import math
from dataclasses import dataclass

from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, inverse, multiply, rotate
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, moved, sub
from hand_puppet_nodes.performance.hands.frame import Hand


def life_size(hand: Hand) -> bool:
    """Whether it is where it really is, and not over a sensor that sees only a little space."""
    return math.isnan(hand.centre[0])


@dataclass(frozen=True)
class Similarity:
    """Takes `origin` to `target`, turned and enlarged. As it comes, it changes nothing."""

    origin: Vec = ZERO
    target: Vec = ZERO
    rotation: Quat = IDENTITY
    scale: float = 1.0

    def point(self, point: Vec) -> Vec:
        return moved(self.target, rotate(self.rotation, sub(point, self.origin)), self.scale)

    def orientation(self, rotation: Quat) -> Quat:
        return multiply(self.rotation, multiply(rotation, inverse(self.rotation)))
