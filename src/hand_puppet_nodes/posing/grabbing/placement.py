"""Where a tracked hand is on the stage."""

import math
from dataclasses import dataclass

from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, inverse, multiply, rotate
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, moved, sub
from hand_puppet_nodes.performance.hands.frame import Hand


def life_size(hand: Hand) -> bool:
    """Whether a hand is tracked in the room, rather than in the small space over a sensor."""
    return math.isnan(hand.centre[0])


@dataclass(frozen=True)
class Similarity:
    """A rotation and a scale that take `origin` to `target`. The default is the identity."""

    origin: Vec = ZERO
    target: Vec = ZERO
    rotation: Quat = IDENTITY
    scale: float = 1.0

    def point(self, point: Vec) -> Vec:
        return moved(self.target, rotate(self.rotation, sub(point, self.origin)), self.scale)

    def orientation(self, rotation: Quat) -> Quat:
        return multiply(self.rotation, multiply(rotation, inverse(self.rotation)))
