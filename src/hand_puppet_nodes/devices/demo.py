"""A synthetic performance: look about, wave, raise both arms, step, and bow."""

import math

import numpy as np
from scipy.interpolate import PchipInterpolator

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import from_euler
from hand_puppet_nodes.hands.frame import HandFrame, Side
from hand_puppet_nodes.hands.model import synthetic_hand

FRAME_ID = "demo"
DURATION = 26.0  # seconds; it ends as it starts, so it loops

# Each channel's keys, as time: value. Centimetres, degrees and flexions, seen from the front.
_BODY_HAND: dict[str, dict[float, float]] = {
    "x": {14.9: 0, 15.5: 13, 16.6: 14, 17.2: 14, 18.7: 0.5, 19.6: 0, 21.4: 0, 22.3: -2, 24.2: 0},
    "y": {
        **{1.2: 0, 2.0: 1.5, 3.3: -1.5, 4.6: 0, 5.4: -2, 8.2: -2, 9.0: 0},
        **{11.0: 0, 11.6: 3, 12.3: -3, 13.0: 3, 13.7: 0},
    },
    "z": {
        **{9.0: 0, 9.6: -8, 10.3: 0, 11.0: 0, 11.3: -3, 11.65: 0, 12.0: -3, 12.35: 0},
        **{12.7: -3, 13.1: 0, 21.4: 0, 22.3: -2.5, 23.2: -2.5, 24.2: 0},
    },
    "roll": {
        **{3.9: 0, 4.4: 9, 5.0: 0, 5.6: 13, 8.0: 15, 8.8: 0},
        **{11.0: 0, 11.6: -21, 12.3: 21, 13.0: -21, 13.7: 0},
    },
    "pitch": {
        **{1.2: 0, 1.9: -5, 3.2: 6, 4.2: 0, 9.0: 0, 9.6: 20, 10.4: -21, 11.2: -8, 13.7: -4},
        **{14.6: 12, 16.8: 8, 17.6: -3, 18.4: 8, 20.2: 4, 21.2: -12, 22.3: 52, 23.1: 54, 24.3: 0},
    },
    "yaw": {1.2: 0, 1.8: 38, 2.4: 42, 3.1: -40, 3.7: -44, 4.3: 0},
    "index": {
        **{14.6: -0.2, 15.0: 0.8, 15.3: 0.75, 15.8: -0.2},
        **{18.9: -0.2, 19.3: 0.7, 19.55: 0.65, 20.0: -0.2},
    },
    "middle": {
        **{15.8: -0.2, 16.2: 0.8, 16.5: 0.75, 17.0: -0.2},
        **{17.8: -0.2, 18.2: 0.7, 18.45: 0.65, 18.9: -0.2},
    },
}
_ARM_HAND: dict[str, dict[float, float]] = {
    "x": {4.6: 0, 5.6: -2, 8.2: -2, 9.0: 0, 9.6: 4, 10.4: 0},
    "y": {
        **{4.7: 0, 5.3: 6, 5.7: 7, 6.0: 2.6, 6.3: 7, 6.6: 2.6, 6.9: 7, 7.2: 2.6, 7.5: 7},
        **{8.0: 6, 8.8: 0, 9.6: -1.5, 10.05: 8, 10.5: 6, 11.2: 5, 13.2: 5, 13.9: 9, 14.7: 3},
        **{17.2: 3.5, 19.8: 3, 20.4: 1, 21.2: 9, 22.3: 7, 23.2: 7, 24.3: 0},
    },
    "z": {
        **{4.7: 0, 5.6: 15.5, 7.7: 16, 8.8: 0, 9.6: 3, 10.4: 19, 11.0: 18, 11.3: 15.5},
        **{11.65: 19, 12.0: 15.5, 12.35: 19, 12.7: 15.5, 13.1: 19, 14.7: 2, 17.2: 2.5},
        **{20.4: 1, 21.2: 11, 22.3: 4, 23.2: 4, 24.3: 0},
    },
    "middle": {4.3: -0.9, 4.7: 0.3, 24.4: 0.3, 24.9: -0.9},
    "index": {8.8: -0.9, 9.2: 0.3, 24.3: 0.3, 24.8: -0.9},
}
_CHANNELS = ("x", "y", "z", "roll", "pitch", "yaw", "index", "middle")


class Demo:
    def __init__(self) -> None:
        times = np.arange(0.0, DURATION + 0.02, 0.01)
        self._table = np.array(
            [
                _sampled(hand.get(name, {0: 0, 1: 0}), times)
                for hand in (_BODY_HAND, _ARM_HAND)
                for name in _CHANNELS
            ]
        ).T

    def frame(self, seconds: float, stamp: int) -> HandFrame:
        row, share = divmod(seconds % DURATION * 100, 1.0)
        values = (1 - share) * self._table[int(row)] + share * self._table[int(row) + 1]
        breath = math.sin(math.tau * 7 * seconds / DURATION)
        hands = []
        for side, channels in zip((Side.RIGHT, Side.LEFT), values.reshape(2, -1), strict=True):
            x, y, z, roll, pitch, yaw, index, middle = channels.tolist()
            apart = 0.12 if side is Side.LEFT else -0.12
            position = (x / 100, apart + y / 100, 0.18 + z / 100 + 0.0015 * (breath - 1))
            angles = (math.radians(roll), math.radians(pitch + breath), math.radians(yaw))
            flexion = (0.0, index, middle, min(middle, 0) - 0.1, min(middle, 0) - 0.05)
            hands.append(synthetic_hand(side, position, from_euler(angles), flexion))
        return HandFrame(stamp, FRAME_ID, tuple(hands))


def _sampled(keys: dict[float, float], times: Floats) -> Floats:
    values = list(keys.values())
    curve = PchipInterpolator([-1, *keys, DURATION + 1], [values[0], *values, values[-1]])
    return np.asarray(curve(times))
