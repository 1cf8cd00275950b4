"""What each hand and device has done since it took hold."""

import math
from collections import deque

import numpy as np

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.quaternions import to_euler
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, length, scale, sub, vec
from hand_puppet_nodes.performance.hands.frame import (
    FINGERS,
    GRACE,
    MIDDLE,
    PALM,
    THUMB,
    TIPS,
    Hand,
    HandFrame,
)
from hand_puppet_nodes.performance.marionette.grip import HandGrip
from hand_puppet_nodes.performance.strings.scheme import MOVES, TURNS, WIIMOTE, Tie

_UNIT = 0.1  # metres of movement that count as a radian of turning does
_NEIGHBOURS = (THUMB, 2, 1, 4, 3)
_MOST_WAITING = 256


class TiedHand:
    """A hand or a device that is in control, as a source for ties."""

    def __init__(self, hand: Hand, mirror: bool) -> None:
        self.grip, self._mirror = HandGrip(hand, mirror), mirror
        self._tips: dict[int, Vec] = {}  # each tip relative to the palm, when first seen
        self._offsets = [ZERO] * 5  # how far each has moved since
        self._gaps, self._least_gaps = [0.0] * 5, [math.inf] * 5
        self._take_tips(hand)

    def follow(self, hand: Hand, mirror: bool) -> None:
        if not hand.withdrawing:
            self._take_tips(hand)
        self.grip.follow(hand, mirror)
        self._mirror = mirror

    def read(self, tie: Tie) -> Vec | float:
        """The value of a tie's input: a vector for `move` or `turn`, and otherwise a number."""
        part = tie.source.partition(" ")[2]
        finger = FINGERS.index(part) if part in FINGERS else None
        if finger is not None and tie.input not in MOVES:
            return self._of_finger(tie.input, finger)
        if tie.input in TURNS:
            whole, names = to_euler(self.grip.rotation), TURNS
        else:
            x, y, z = ZERO if finger is None else self._offsets[finger]
            ahead, across, up = self.grip.translation
            offset = (ahead + x, across + (-y if self._mirror else y), up + z)
            whole, names = scale(offset, 1 / _UNIT), MOVES
        return whole if tie.input == names[0] else whole[names.index(tie.input) - 1]

    def _of_finger(self, measure: str, finger: int) -> float:
        flexion, resting = self.grip.flexion, self.grip.resting_lift
        if measure == "flexion":
            return flexion[finger]
        if measure == "gap":
            return self._gaps[finger] / _UNIT
        floor = resting if finger == THUMB else max(resting, flexion[_NEIGHBOURS[finger]])
        return max(flexion[finger] - floor, 0.0) / (1 - resting)

    def _take_tips(self, hand: Hand) -> None:
        palm, tips = vec(hand.joints[PALM]), [vec(hand.joints[tip]) for tip in TIPS]
        for finger in range(len(FINGERS)):
            if not math.isnan((tip := sub(tips[finger], palm))[0]):
                self._offsets[finger] = sub(tip, self._tips.setdefault(finger, tip))
            gap = length(sub(tips[finger or MIDDLE], tips[THUMB]))
            if not math.isnan(gap):  # shut is as near as they have been
                self._least_gaps[finger] = min(self._least_gaps[finger], gap)
                self._gaps[finger] = gap - self._least_gaps[finger]


class Holds:
    """The hands and devices that are in control, by a hand's side or a device's name."""

    def __init__(self) -> None:
        self.held: dict[str, TiedHand] = {}
        self._waiting: deque[HandFrame] = deque(maxlen=_MOST_WAITING)

    def hear(self, frame: HandFrame) -> None:
        """Queues a device's frame for the next later stamp, so that arrival order cannot matter."""
        self._waiting.append(frame)

    def step(self, frame: HandFrame, mirror: bool, dt: float) -> None:
        for hold in self.held.values():
            hold.grip.unseen += dt
        seen = [(hand.side.name.lower(), hand) for hand in frame.hands]
        while self._waiting and self._waiting[0].stamp < frame.stamp:
            device = self._waiting.popleft()
            if frame.stamp - device.stamp < GRACE * SECOND or device.frame_id == WIIMOTE:
                seen += [(device.frame_id, hand) for hand in device.hands]
        for name, hand in seen:
            if hand.settled < 1.0 or not np.isfinite(hand.rotation).all():
                self.held.pop(name, None)
            elif name in self.held:
                self.held[name].follow(hand, mirror)
            else:
                self.held[name] = TiedHand(hand, mirror)
        # The Wiimote's handle stays where it was left between strokes.
        self.held = {n: h for n, h in self.held.items() if h.grip.unseen <= GRACE or n == WIIMOTE}
