"""Automatic blinks and saccades. They depend only on a seed and the time, so they repeat."""

import math
from functools import lru_cache
from random import Random

from hand_puppet_nodes.face.channels import GAZE_PITCH, GAZE_YAW
from hand_puppet_nodes.geometry.vectors import Vec, smoothstep

HEAD_LAG = 0.2  # seconds by which the head follows the eyes
OUT_OF_SIGHT = math.radians(110), math.radians(160)

_BLINK_PERIOD, _CLOSING, _SHUT, _OPENING = 3.6, 0.06, 0.04, 0.13  # seconds
_FIXATION, _SACCADE = 0.8, 0.04
_WANDER = math.radians(1.5)


def angles_of(direction: Vec) -> tuple[float, float]:
    """A direction's pitch and yaw, in radians."""
    x, y, z = direction
    return math.atan2(-z, math.hypot(x, y)), math.atan2(y, x)


def blink(seed: int, seconds: float) -> float:
    """The blink's weight at this time. Each period has one, so there are about 17 a minute."""
    period, since = divmod(seconds, _BLINK_PERIOD)
    since -= _draws(seed, "blink", period)[0] * (_BLINK_PERIOD - 1.0) + 0.5
    if not 0.0 < since < _CLOSING + _SHUT + _OPENING:
        return 0.0
    return smoothstep(since, 0.0, _CLOSING) - smoothstep(since - _CLOSING - _SHUT, 0.0, _OPENING)


def gaze(direction: Vec, seed: int, seconds: float) -> dict[str, float]:
    """The gaze channels for a direction in the head's frame, with small saccades about it."""
    period, since = divmod(seconds, _FIXATION)
    (when, *now), (_, *before) = (_draws(seed, "saccade", one) for one in (period, period - 1))
    fraction = smoothstep(since - when * (_FIXATION - 0.2), 0.0, _SACCADE)
    pitch, yaw = (
        angle + _WANDER * (2 * (old + fraction * (new - old)) - 1)
        for angle, old, new in zip(angles_of(direction), before, now, strict=True)
    )
    return {GAZE_PITCH: pitch, GAZE_YAW: yaw}


@lru_cache(256)
def _draws(seed: int, purpose: str, period: float) -> tuple[float, float, float]:
    draw = Random(f"{seed} {purpose} {period:.0f}").random
    return draw(), draw(), draw()
