"""An inertial sensor's readings, and the feedback that a hand-held remote can give."""

from dataclasses import dataclass
from enum import IntEnum

from hand_puppet_nodes.geometry.vectors import Vec


@dataclass(frozen=True)
class Imu:
    """One reading of a gyroscope and an accelerometer, in the sensor's own axes."""

    stamp: int
    spin: Vec  # radians a second
    acceleration: Vec  # 1 g upward at rest; zero if it is not measured


class Output(IntEnum):
    """The kinds of feedback, numbered as in sensor_msgs/JoyFeedback."""

    LED = 0
    RUMBLE = 1
    BUZZER = 2


@dataclass(frozen=True)
class Feedback:
    output: Output
    number: int  # which of its kind, from 0
    intensity: float  # 0 to 1
