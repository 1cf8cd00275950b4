"""What an inertial sensor measures, and what a hand-held one can be told."""

from dataclasses import dataclass
from enum import IntEnum

from hand_puppet_nodes.geometry.vectors import Vec


@dataclass(frozen=True)
class Imu:
    """In the sensor's own axes."""

    stamp: int
    spin: Vec  # radians a second
    acceleration: Vec  # 1 g upward at rest; zero if it is not measured


class Output(IntEnum):
    """As in JoyFeedback."""

    LED = 0
    RUMBLE = 1
    BUZZER = 2


@dataclass(frozen=True)
class Feedback:
    output: Output
    number: int  # which of its kind, from 0
    intensity: float  # 0 to 1
