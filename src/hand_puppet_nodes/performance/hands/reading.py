"""Reading one source's hands: the side of each, its fingers' names and their flexion."""

import math
from dataclasses import dataclass, field

import msgspec
import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel
from hand_puppet_nodes.geometry.quaternions import IDENTITY, from_axes
from hand_puppet_nodes.geometry.vectors import cross, put, scale, sub, vec
from hand_puppet_nodes.performance.hands.flexion import flexions
from hand_puppet_nodes.performance.hands.frame import GRACE, KNUCKLES, PALM, TIPS, WRIST, Hand, Side
from hand_puppet_nodes.performance.hands.labelling import Labeller, label_greedily
from hand_puppet_nodes.performance.hands.palm import from_palm

_CENTRE_BAND = 0.02  # metres; a lone hand this near the middle is taken for the right
_DOUBTFUL_BAND = 0.1  # metres; within it, a first guess may turn out wrong

Ranges = dict[Side, Floats]  # (5, 4): each finger's four points


class HandReading(msgspec.Struct, frozen=True):
    hand: Hand  # with its side, rotation and every fingertip labelled
    tips: Floats  # (5, 3), in a right hand's palm frame; NaN if unseen
    flexion: Floats


@dataclass
class _Track:
    side: Side
    doubtful: bool = False
    age: float = 0.0
    unseen: float = 0.0
    labeller: Labeller = field(default_factory=Labeller)


class HandReader:
    """Completes and measures the hands of one sensor, remembering each by its track id."""

    def __init__(self) -> None:
        self._tracks: dict[int, _Track] = {}

    def read(
        self, hands: tuple[Hand, ...], dt: float, greedy: bool, by_angle: bool, ranges: Ranges
    ) -> list[HandReading]:
        self._follow(hands, dt)
        readings = []
        for raw in hands:
            track = self._tracks[raw.id]
            hand = raw
            if not raw.side or raw.loose_ids or math.isnan(raw.rotation[0]):
                hand = _completed(raw, raw.side or track.side, None if greedy else track.labeller)
            side, tips, flexion = hand.side, np.empty((5, 3)), np.empty(5)
            _measure(hand.joints, hand.rotation, int(side), ranges[side], by_angle, tips, flexion)
            readings.append(HandReading(hand, tips, flexion))
        return readings

    def _follow(self, hands: tuple[Hand, ...], dt: float) -> None:
        for track in self._tracks.values():
            track.unseen, track.age = track.unseen + dt, track.age + dt
        for hand in hands:
            if hand.id not in self._tracks:
                self._tracks[hand.id] = _first_sight(hand, hands)
            self._tracks[hand.id].unseen = 0.0
        self._tracks = {key: t for key, t in self._tracks.items() if t.unseen <= GRACE}
        if len(self._tracks) == 2:
            old, new = self._tracks.values()
            # A doubtful guess yields to a second hand, once that has stayed too long for a ghost.
            if old.doubtful and old.side is new.side and new.age > GRACE and not new.unseen:
                old.side, old.doubtful = new.side.other, False


@kernel
def _measure(
    joints: Floats,
    rotation: Floats,
    side: int,
    ranges: Floats,
    by_angle: bool,
    tips: Floats,
    flexion: Floats,
) -> None:
    """Fills in the tips, in the palm's frame, and their flexions. Returning arrays is slower."""
    local = from_palm(joints, rotation, side, joints[TIPS[0] :: 5])
    for finger, value in enumerate(flexions(local, ranges, by_angle)):
        put(tips[finger], vec(local[finger]))
        flexion[finger] = value


def _first_sight(hand: Hand, hands: tuple[Hand, ...]) -> _Track:
    """A new hand's track. An unknown side is guessed from the other hand, or else the sensor."""
    lateral, others = hand.joints[PALM, 1], [other for other in hands if other.id != hand.id]
    if hand.side:
        return _Track(hand.side)
    if len(others) != 1:
        side = Side.LEFT if lateral > _CENTRE_BAND else Side.RIGHT
        return _Track(side, doubtful=abs(lateral) < _DOUBTFUL_BAND)
    if others[0].side:
        return _Track(others[0].side.other)
    return _Track(Side.LEFT if lateral > others[0].joints[PALM, 1] else Side.RIGHT)


def _completed(hand: Hand, side: Side, labeller: Labeller | None) -> Hand:
    rotation = _rotation_from_joints(hand, side) if math.isnan(hand.rotation[0]) else hand.rotation
    joints, ids = hand.joints.copy(), list(hand.finger_ids)
    if hand.loose_ids:
        tips = from_palm(joints, rotation, side.value, hand.loose_tips.copy())
        labels = labeller.label(tips, hand.loose_ids) if labeller else label_greedily(tips)
        for tip, finger in enumerate(labels):
            if finger >= 0 and math.isnan(joints[TIPS[finger], 0]):
                joints[TIPS[finger]], ids[finger] = hand.loose_tips[tip], hand.loose_ids[tip]
    return Hand(hand.id, side, joints, rotation, hand.confidence, hand.pinch, tuple(ids))


def _rotation_from_joints(hand: Hand, side: Side) -> Floats:
    """The palm's rotation from the wrist and knuckles; the identity if those are unknown."""
    wrist, index, middle, little = (
        vec(hand.joints[j]) for j in (WRIST, *KNUCKLES[1:3], KNUCKLES[4])
    )
    along = sub(middle, wrist)
    back = scale(cross(along, sub(index, little)), -1.0 if side is Side.LEFT else 1.0)
    return np.array(IDENTITY if math.isnan(back[0]) else from_axes(along, back), np.float32)
