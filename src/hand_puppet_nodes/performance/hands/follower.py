"""Following one hand over time: its settling delay, its filter, and whether it is withdrawing."""

import math
from collections import deque

import numpy as np

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats, allocates_nothing, kernel
from hand_puppet_nodes.geometry.filters import MovingAverage, OneEuro
from hand_puppet_nodes.geometry.quaternions import multiply, normalised, put_quat, quat
from hand_puppet_nodes.geometry.vectors import Vec, length, put, sub, vec
from hand_puppet_nodes.performance.hands.frame import JOINTS, Hand, unknown
from hand_puppet_nodes.performance.hands.model import carried
from hand_puppet_nodes.performance.hands.reading import HandReading
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings

_SAME_HAND = 0.12  # metres within which a new track id is the hand that was just lost
_SPEED_WINDOW = SECOND // 25  # single steps are too noisy where stamps are uneven
_WITHDRAWAL_HOLD = SECOND // 10  # so that a hand slowing at the edge of view stays discarded

# The filtered channels: joints, the palm's quaternion, flexions. A channel's size in metres
# lets one responsiveness serve them all.
_ROTATION, _FLEXION = 3 * JOINTS, 3 * JOINTS + 4  # where each starts
_JOINTS, _QUATERNION, _FINGERS = unknown(JOINTS, 3), unknown(4), unknown(5)  # quick to copy
_GAINS = np.array([1.0] * (3 * JOINTS) + [0.2] * 4 + [0.04] * 5)


class HandFollower:
    """One hand's state. `now` is nanoseconds on the identifier's clock, which never goes back."""

    def __init__(
        self, key: tuple[str, int], now: int, settings: IdentifierSettings, waits: bool
    ) -> None:
        self.key, self.seen, self._waits = key, now, waits
        self._arrived = now
        self._path: deque[tuple[int, Vec]] = deque(maxlen=256)
        self._withdrawn = -math.inf
        self._channels: Floats = np.zeros(len(_GAINS))
        self._settled = 0.0
        self.configure(settings)

    def configure(self, settings: IdentifierSettings) -> None:
        self._settings = settings
        self._filter = (
            OneEuro(settings.cutoff, settings.responsiveness * _GAINS)
            if settings.filter == "one_euro"
            else MovingAverage(settings.average_frames if settings.filter != "none" else 1)
        )

    def could_be(self, palm: Vec) -> bool:
        """Whether a palm is near enough to be this hand under a new track id."""
        return length(sub(palm, self._path[-1][1])) < _SAME_HAND

    def step(self, reading: HandReading, mount: Floats, centre: Floats, now: int) -> Hand:
        hand = reading.hand
        palm = _gather(hand.joints, hand.rotation, reading.flexion, mount, self._channels)
        smooth = self._filter.step(self._channels, (now - self.seen) / SECOND)
        joints, rotation, flexion = _JOINTS.copy(), _QUATERNION.copy(), _FINGERS.copy()
        _scatter(smooth, joints, rotation, flexion)
        self.seen = now

        if self._settled < 1.0:
            waited, delay = (now - self._arrived) / SECOND, self._settings.settle_time * self._waits
            # A new hand shows as unsettled once even with no delay: that is how it is known as new.
            ready = waited >= delay and bool(self._path)
            self._settled = 1.0 if ready else min(waited / (delay or 1.0), 0.99)
        return Hand(
            hand.id,
            hand.side,
            joints,
            rotation,
            hand.confidence,
            hand.pinch,
            hand.finger_ids,
            flexion=flexion,
            settled=self._settled,
            withdrawing=self._withdrawing(palm, now),
            centre=centre,
        )

    def _withdrawing(self, palm: Vec, now: int) -> bool:
        self._path.append((now, palm))
        while len(self._path) > 2 and now - self._path[1][0] >= _SPEED_WINDOW:
            self._path.popleft()
        then, before = self._path[0]
        speed = (before[0] - palm[0]) * SECOND / max(now - then, _SPEED_WINDOW)
        if speed > self._settings.withdrawal_speed:
            self._withdrawn = now
        return now - self._withdrawn < _WITHDRAWAL_HOLD


@kernel
def _gather(
    joints: Floats, rotation: Floats, flexion: Floats, mount: Floats, channels: Floats
) -> Vec:
    """Replaces the last frame's `channels` with this one's, and returns the palm's position."""
    placed = carried(joints, mount).ravel()
    for index in range(_ROTATION):
        channels[index] = placed[index]
    x, y, z, w = multiply(quat(mount[3:]), quat(rotation))
    a, b, c, d = quat(channels[_ROTATION:])
    agrees = a * x + b * y + c * z + d * w >= 0  # or averaging would cancel them
    put_quat(channels[_ROTATION:], (x, y, z, w) if agrees else (-x, -y, -z, -w))
    for finger in range(len(flexion)):
        channels[_FLEXION + finger] = flexion[finger]
    return vec(channels)


@kernel
@allocates_nothing
def _scatter(channels: Floats, joints: Floats, rotation: Floats, flexion: Floats) -> None:
    for joint in range(JOINTS):
        put(joints[joint], vec(channels[3 * joint :]))
    put_quat(rotation, normalised(quat(channels[_ROTATION:])))
    for finger in range(len(flexion)):
        flexion[finger] = channels[_FLEXION + finger]
