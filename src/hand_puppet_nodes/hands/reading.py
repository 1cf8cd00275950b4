"""Reading one source's hands: the side of each, its fingers' names and their flexion."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel
from hand_puppet_nodes.geometry.quaternions import IDENTITY, from_axes, inverse, quat, rotate
from hand_puppet_nodes.geometry.vectors import cross, put, scale, sub, vec
from hand_puppet_nodes.hands.flexion import flexions
from hand_puppet_nodes.hands.frame import GRACE, KNUCKLES, PALM, TIPS, WRIST, Hand, Side
from hand_puppet_nodes.hands.labelling import Labeller, label_greedily

_CENTRE_BAND = 0.02  # metres; a lone hand this near the middle is taken for the right

Ranges = dict[Side, Floats]  # (5, 4): each finger's four points


@dataclass(frozen=True, slots=True)
class Reading:
    hand: Hand  # with its side, rotation and every fingertip labelled
    tips: Floats  # (5, 3), in a right hand's palm frame; NaN if unseen
    flexion: Floats


@dataclass
class _Track:
    side: Side
    unseen: float = 0.0
    labeller: Labeller = field(default_factory=Labeller)


class HandReader:
    def __init__(self) -> None:
        self._tracks: dict[int, _Track] = {}

    def read(
        self, hands: tuple[Hand, ...], dt: float, greedy: bool, by_angle: bool, ranges: Ranges
    ) -> list[Reading]:
        self._follow(hands, dt)
        readings = []
        for raw in hands:
            track = self._tracks[raw.id]
            hand = raw
            if hand.side is Side.UNKNOWN:
                hand = replace(hand, side=track.side)
            if math.isnan(hand.rotation[0]):
                hand = replace(hand, rotation=_rotation_from_joints(hand))
            if hand.loose_ids:
                hand = _labelled(hand, None if greedy else track.labeller)
            tips = _in_palm_frame(hand, hand.joints[TIPS[0] :: 5])
            readings.append(Reading(hand, tips, flexions(tips, ranges[hand.side], by_angle)))
        return readings

    def _follow(self, hands: tuple[Hand, ...], dt: float) -> None:
        for track in self._tracks.values():
            track.unseen += dt
        for hand in hands:
            if hand.id not in self._tracks:
                side = hand.side or self._guess_side(hand, hands)
                self._tracks[hand.id] = _Track(side)
            self._tracks[hand.id].unseen = 0.0
        self._tracks = {key: t for key, t in self._tracks.items() if t.unseen <= GRACE}

    def _guess_side(self, hand: Hand, hands: tuple[Hand, ...]) -> Side:
        """By where it first appears: beside the one other hand, or else beside the sensor."""
        lateral = hand.joints[PALM, 1]
        others = [other for other in hands if other.id != hand.id]
        if len(others) != 1:
            return Side.LEFT if lateral > _CENTRE_BAND else Side.RIGHT
        other = others[0]
        if other.side is not Side.UNKNOWN:
            return other.side.other
        side = Side.LEFT if lateral > other.joints[PALM, 1] else Side.RIGHT
        if other.id in self._tracks:
            self._tracks[other.id].side = side.other
        return side


def _in_palm_frame(hand: Hand, points: Floats) -> Floats:
    mirror = -1.0 if hand.side is Side.LEFT else 1.0
    return _seen_from(hand.joints, hand.rotation, mirror, points.copy())


@kernel
def _seen_from(joints: Floats, rotation: Floats, mirror: float, points: Floats) -> Floats:
    local = np.empty(points.shape)
    for index in range(len(points)):
        x, y, z = rotate(inverse(quat(rotation)), sub(vec(points[index]), vec(joints[PALM])))
        put(local[index], (x, mirror * y, z))
    return local


def _labelled(hand: Hand, labeller: Labeller | None) -> Hand:
    tips = _in_palm_frame(hand, hand.loose_tips)
    labels = labeller.label(tips, hand.loose_ids) if labeller else label_greedily(tips)
    joints, ids = hand.joints.copy(), list(hand.finger_ids)
    for finger, tip, source_id in zip(labels, hand.loose_tips, hand.loose_ids, strict=True):
        if finger >= 0 and math.isnan(joints[TIPS[finger], 0]):
            joints[TIPS[finger]], ids[finger] = tip, source_id
    no_tips = hand.loose_tips[:0]
    return replace(hand, joints=joints, finger_ids=tuple(ids), loose_tips=no_tips, loose_ids=())


def _rotation_from_joints(hand: Hand) -> Floats:
    """From the wrist and knuckles; palm down and pointing away if those are unknown too."""
    wrist, index, middle, little = (
        vec(hand.joints[j]) for j in (WRIST, *KNUCKLES[1:3], KNUCKLES[4])
    )
    along = sub(middle, wrist)
    back = scale(cross(along, sub(index, little)), -1.0 if hand.side is Side.LEFT else 1.0)
    return np.array(IDENTITY if math.isnan(back[0]) else from_axes(along, back), np.float32)
