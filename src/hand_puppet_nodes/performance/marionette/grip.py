"""A hand's hold on the puppet: its movement since it settled, in the character's terms."""

import math

from hand_puppet_nodes.geometry.quaternions import Quat, inverse, mirrored, multiply, quat
from hand_puppet_nodes.geometry.vectors import Vec, clamp, sub, vec
from hand_puppet_nodes.performance.hands.frame import INDEX, MIDDLE, PALM, Hand, Side

_ALIKE, _MOST_RESTING = 0.25, 0.6  # flexions
_FINGER_GRACE = 0.1  # seconds


class HandGrip:
    """A hand's translation, rotation and flexions since it took control.

    `fingers` are the two that work the character's left and right limbs, and `flexions` are theirs.
    """

    def __init__(self, hand: Hand, mirror: bool) -> None:
        self.side = hand.side
        self.unseen = 0.0  # seconds since the hand was last followed
        self.withdrawing = False
        self._mirror, self.fingers = mirror, limb_fingers(hand.side, mirror)
        self.flexion, self._lost = [-1.0] * 5, [0.0] * 5  # of each finger
        self._take(hand)
        self._origin, self._origin_rotation = self._position, self._rotation
        self._centre, self._level = self._position, _roll(self._rotation)
        # A hand that settled flat must not start with a foot in the air.
        low, high = sorted(self.flexions)
        self.resting_lift = min(high, low + _ALIKE, _MOST_RESTING) if low > 0 else 0.0

    def follow(self, hand: Hand, mirror: bool) -> None:
        if mirror != self._mirror:  # move the origin, so that the puppet stays as it is
            x, y, z = self._origin
            self._origin = (x, 2 * self._position[1] - y, z)
            rotation = multiply(self._rotation, inverse(self._origin_rotation))
            self._origin_rotation = multiply(inverse(mirrored(rotation)), self._rotation)
            self._mirror, self.fingers = mirror, limb_fingers(self.side, mirror)
        self.withdrawing = hand.withdrawing
        if not hand.withdrawing:
            self._take(hand)
        self.unseen = 0.0

    @property
    def flexions(self) -> tuple[float, float]:
        return self.flexion[self.fingers[0]], self.flexion[self.fingers[1]]

    @property
    def translation(self) -> Vec:
        """Metres that the hand has moved since it settled, mirrored if the view is."""
        x, y, z = sub(self._position, self._origin)
        return (x, -y if self._mirror else y, z)

    @property
    def offset(self) -> Vec:
        """Metres from where the hand settled, never mirrored."""
        return sub(self._position, self._centre)

    @property
    def rotation(self) -> Quat:
        rotation = multiply(self._rotation, inverse(self._origin_rotation))
        return mirrored(rotation) if self._mirror else rotation

    @property
    def tilt(self) -> float:
        """The hand's roll since it settled: positive with the performer's left side up."""
        return _roll(self._rotation) - self._level

    def _take(self, hand: Hand) -> None:
        self._position, self._rotation = vec(hand.joints[PALM]), quat(hand.rotation)
        for finger, flexion in enumerate(hand.flexion.tolist()):
            if not math.isnan(flexion):
                self.flexion[finger], self._lost[finger] = flexion, 0.0
                continue
            self._lost[finger] += self.unseen
            if self._lost[finger] > _FINGER_GRACE:  # trackers of tips alone lose a bent finger
                self.flexion[finger] = -1.0


def _roll(rotation: Quat) -> float:
    x, y, z, w = rotation
    return math.asin(clamp(2 * (y * z + w * x), -1.0, 1.0))


def limb_fingers(hand: Side, mirror: bool) -> tuple[int, int]:
    """The fingers for the left and right limbs: each works the limb on its side of the screen."""
    return (INDEX, MIDDLE) if (hand is Side.RIGHT) != mirror else (MIDDLE, INDEX)
