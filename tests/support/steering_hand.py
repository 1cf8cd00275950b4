"""A synthetic hand that steers the `walk` scheme."""

import math

from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.geometry.vectors import smoothstep
from hand_puppet_nodes.performance.hands.frame import Hand, HandFrame, Side
from hand_puppet_nodes.performance.hands.model import synthetic_hand
from hand_puppet_nodes.performance.marionette.stance import measure_stance
from hand_puppet_nodes.performance.marionette.steering import DEAD_ZONE, FULL_TRAVEL, RUN_TRAVEL
from hand_puppet_nodes.performance.marionette.walking.gait import RUNS, measure_build
from hand_puppet_nodes.rig.rig import Rig

FRAME_ID = "steering"

_SETTLING, _EASE, _STOPPING = 1.5, 1.2, 3.5  # seconds


def steering_hand(
    pace: float, turn: float, height: float = 0.0, index: float = -0.2, middle: float = -0.2
) -> Hand:
    """The right hand that steers a walk.

    It is taken to have settled at a pace and turn of 0. `pace` and `turn` are fractions of the top
    speed and the top rate of turning. `height` is in metres.
    """

    def offset(fraction: float) -> float:
        edge = DEAD_ZONE * math.copysign(min(abs(fraction) / 0.02, 1.0), fraction)
        running = max(fraction - 1.0, 0.0) / (RUNS - 1.0) * (RUN_TRAVEL - FULL_TRAVEL)
        return edge + min(fraction, 1.0) * (FULL_TRAVEL - DEAD_ZONE) + running

    position = (offset(pace), offset(turn) - 0.12, 0.18 + height)
    return synthetic_hand(Side.RIGHT, position, IDENTITY, (0.0, index, middle, -0.3, -0.3))


class FigureOfEight:
    """A hand that walks a character round a figure of eight, `length` metres long, and stops."""

    def __init__(self, rig: Rig, length: float = 10.0) -> None:
        build, radius = measure_build(rig, measure_stance(rig)), length / (2 * math.tau)
        speed = min(0.9 * build.top_speed, 0.95 * build.top_yaw_rate * radius)
        self._pace, self._turn = speed / build.top_speed, speed / radius / build.top_yaw_rate
        self._loop = length / 2 / speed
        self.duration = _SETTLING + 2 * self._loop + _STOPPING

    def frame(self, seconds: float, stamp: int) -> HandFrame:
        start, middle, end = (
            smoothstep(seconds - _SETTLING - loops * self._loop, 0.0, _EASE) for loops in range(3)
        )
        hand = steering_hand(self._pace * (start - end), self._turn * (start - 2 * middle + end))
        return HandFrame(stamp, FRAME_ID, (hand,))
