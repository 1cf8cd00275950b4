"""Flexion: a fingertip's angle or height, mapped to -1 (bent) through 0 to 1 (extended)."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel, portable
from hand_puppet_nodes.geometry.vectors import Vec, sub, vec
from hand_puppet_nodes.performance.hands.frame import THUMB, Side
from hand_puppet_nodes.performance.hands.model import ROOTS


class FourPoints(NamedTuple):
    """The measure when bent (-1), at each edge of the relaxed band (0), and when extended (1)."""

    range_min: float
    neutral_min: float
    neutral_max: float
    range_max: float


MEASURES = ("angle", "height")

HandRanges = tuple[FourPoints, ...]  # thumb first
Calibration = dict[Side, dict[str, HandRanges]]  # by side, then by measure

DEFAULT_RANGES: Mapping[str, HandRanges] = {
    "angle": (FourPoints(0.15, 0.65, 1.0, 1.35), *[FourPoints(-1.3, -0.66, -0.14, 0.35)] * 4),
    "height": (FourPoints(-0.05, -0.04, -0.025, 0.0), *[FourPoints(-0.06, -0.04, -0.01, 0.03)] * 4),
}
# A camera sees no finger rise past the palm's plane, so there a straight one counts as raised.
CAMERA_RANGES: Mapping[str, HandRanges] = {
    "angle": (DEFAULT_RANGES["angle"][THUMB], *[FourPoints(-1.4, -0.9, -0.5, 0.15)] * 4),
    "height": (DEFAULT_RANGES["height"][THUMB], *[FourPoints(-0.06, -0.05, -0.035, 0.015)] * 4),
}


@portable
def measure_of(finger: int, tip: Vec, by_angle: bool) -> float:
    """The height in metres, or the angle in radians, of a tip in a right hand's palm frame.

    Height is the paper's measure, but a fist's tips come back up and read as half relaxed. The
    angle is a finger's rise seen from its knuckle, or the thumb's swing away from the hand.
    """
    if not by_angle:
        return tip[2]
    x, y, z = sub(tip, vec(ROOTS[finger]))
    if finger == THUMB:
        return math.atan2(y, x)
    angle = math.atan2(z, x)
    return angle - 2 * math.pi if angle > 2.0 else angle  # curled right back, not raised


@kernel
def flexions(tips: Floats, ranges: Floats, by_angle: bool) -> Floats:
    """Each finger's flexion, from (5, 3) tips and (5, 4) ranges; NaN for an unseen finger."""
    values = np.empty(len(tips))
    for finger in range(len(tips)):
        measure = measure_of(finger, vec(tips[finger]), by_angle)
        range_min, neutral_min, neutral_max, range_max = ranges[finger]
        if measure < neutral_min:
            values[finger] = max((measure - neutral_min) / (neutral_min - range_min), -1.0)
        elif measure > neutral_max:
            values[finger] = min((measure - neutral_max) / (range_max - neutral_max), 1.0)
        else:
            values[finger] = measure * 0.0
    return values
