"""A synthetic performance, for any scheme."""

import math

import numpy as np

from hand_puppet_nodes.devices.demo_acts import ACTS
from hand_puppet_nodes.geometry.easing import through
from hand_puppet_nodes.geometry.quaternions import from_euler
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.performance.hands.model import synthetic_hand

FRAME_ID = "demo"
_CHANNELS = ("x", "y", "z", "roll", "pitch", "yaw", "index", "middle")


class Demo:
    """Two synthetic hands that play a scheme's act in a loop."""

    def __init__(self, scheme: str = "marionette") -> None:
        self.duration, *hands = ACTS[scheme]
        times = np.arange(0.0, self.duration + 0.02, 0.01)
        self._table = np.array(
            [through(hand.get(name, {0: 0, 1: 0}), times) for hand in hands for name in _CHANNELS]
        ).T

    def frame(self, seconds: float, stamp: int, left_handed: bool = False) -> HandFrame:
        row, fraction = divmod(seconds % self.duration * 100, 1.0)
        values = (1 - fraction) * self._table[int(row)] + fraction * self._table[int(row) + 1]
        breath = math.sin(math.tau * round(self.duration / 3.7) * seconds / self.duration)
        hands = []
        sides, way = (Side.RIGHT, Side.LEFT), -1 if left_handed else 1
        for side, channels in zip(sides[::way], values.reshape(2, -1), strict=True):
            x, y, z, roll, pitch, yaw, index, middle = channels.tolist()
            y, roll, yaw = way * y, way * roll, way * yaw
            apart = 0.12 if side is Side.LEFT else -0.12
            position = (x / 100, apart + y / 100, 0.18 + z / 100 + 0.0015 * (breath - 1))
            angles = (math.radians(roll), math.radians(pitch + breath), math.radians(yaw))
            flexion = (0.0, index, middle, min(middle, 0) - 0.1, min(middle, 0) - 0.05)
            hands.append(synthetic_hand(side, position, from_euler(angles), flexion))
        return HandFrame(stamp, FRAME_ID, tuple(hands))
