"""How far a finger is bent: a measure of its tip, scaled through four points to -1..1."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from hand_puppet_nodes.geometry.vectors import Vec
from hand_puppet_nodes.hands.frame import THUMB, Side
from hand_puppet_nodes.hands.model import ROOTS

_ROOTS = ROOTS.tolist()


class FourPoints(NamedTuple):
    """The measure when bent (-1), at each edge of the relaxed band (0), and when extended (1)."""

    range_min: float
    neutral_min: float
    neutral_max: float
    range_max: float

    def flexion(self, measure: float) -> float:
        if measure < self.neutral_min:
            return max((measure - self.neutral_min) / (self.neutral_min - self.range_min), -1.0)
        if measure > self.neutral_max:
            return min((measure - self.neutral_max) / (self.range_max - self.neutral_max), 1.0)
        return measure * 0.0  # NaN stays NaN


def tip_height(finger: int, tip: Vec) -> float:
    """The paper's measure, in metres. A fist's tips come back up, and read as half relaxed."""
    return tip[2]


def tip_angle(finger: int, tip: Vec) -> float:
    """Radians, seen from the knuckle: a finger's rise, or the thumb's swing away from the hand."""
    x, y, z = _ROOTS[finger]
    if finger == THUMB:
        return math.atan2(tip[1] - y, tip[0] - x)
    angle = math.atan2(tip[2] - z, tip[0] - x)
    return angle - math.tau if angle > 2.0 else angle  # curled right back, not raised


MEASURES = {"angle": tip_angle, "height": tip_height}

HandRanges = tuple[FourPoints, ...]  # thumb first
Calibration = Mapping[Side, Mapping[str, HandRanges]]  # by side, then by measure

DEFAULT_RANGES: Mapping[str, HandRanges] = {
    "angle": (FourPoints(0.15, 0.65, 1.0, 1.35), *[FourPoints(-1.3, -0.66, -0.14, 0.35)] * 4),
    "height": (FourPoints(-0.05, -0.04, -0.025, 0.0), *[FourPoints(-0.06, -0.04, -0.01, 0.03)] * 4),
}
