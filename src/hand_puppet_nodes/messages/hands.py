"""Hand frames as point clouds: a point per known joint."""

import math

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats, Indices, Record, kernel
from hand_puppet_nodes.geometry.vectors import clamp
from hand_puppet_nodes.messages.fields import POSE_FIELDS, Build, Message, Points, cloud, stamp_of
from hand_puppet_nodes.performance.hands.frame import (
    FARTHEST,
    JOINTS,
    KNUCKLES,
    MIDDLE,
    MOST_HANDS,
    MOST_TIPS,
    PALM,
    TIPS,
    UNLABELLED,
    WRIST,
    Hand,
    HandFrame,
    Side,
)

_FIELDS = [
    *((name, "<f4") for name in (*POSE_FIELDS, "confidence", "pinch")),
    *(("hand", "<u4"), ("source_id", "<u4"), ("side", "u1"), ("joint", "u1")),
]
_CENTRE = ("centre_x", "centre_y", "centre_z")
RAW = np.dtype(_FIELDS, align=True)
IDENTIFIED = np.dtype(
    [*_FIELDS, ("withdrawing", "u1"), *((n, "<f4") for n in ("flexion", "settled", *_CENTRE))],
    align=True,
)

# The columns of a point that is read: its pose, and then these.
_MEASURES = ("confidence", "pinch", "settled", "flexion", "source_id", *_CENTRE)
_CONFIDENCE, _FLEXION, _SOURCE_ID, _AT_CENTRE = 7, 10, 11, 12
_NO_POINT = np.full(len(POSE_FIELDS) + len(_MEASURES), np.nan)
_LABELS = ("hand", "side", "joint", "withdrawing")
# A hand's slots are its joints, its unlabelled tips, its first point and its lowest-numbered one.
_FIRST, _LOWEST = JOINTS + MOST_TIPS, JOINTS + MOST_TIPS + 1
_TIPS = slice(TIPS[0], JOINTS, 5)
_FINGER_OF = np.array([-1, -1, *[0] * 4, *np.repeat([1, 2, 3, 4], 5)])


def encode(frame: HandFrame, build: Build, layout: Record) -> Message:
    blocks = [_points(hand, layout) for hand in frame.hands]
    points = np.frombuffer(b"".join(block.tobytes() for block in blocks), layout)
    return cloud(build, frame.stamp, frame.frame_id, points)


def _points(hand: Hand, layout: Record) -> Record:
    known = np.flatnonzero(np.isfinite(hand.joints[:, 0]))
    positions = np.vstack([hand.joints[known], hand.loose_tips])
    points: Record = np.zeros(len(positions), layout)
    points["x"], points["y"], points["z"] = positions.T
    for name, component in zip(POSE_FIELDS[3:], hand.rotation, strict=True):
        points[name] = np.nan
        points[name][0] = component
    points["confidence"], points["pinch"] = hand.confidence, hand.pinch
    points["hand"], points["side"] = hand.id, hand.side
    points["joint"] = [*known, *[UNLABELLED] * len(hand.loose_ids)]
    points["source_id"] = [*np.array([*hand.finger_ids, 0])[_FINGER_OF[known]], *hand.loose_ids]
    if "flexion" in layout.names:
        points["flexion"] = np.append(hand.flexion, np.nan)[_FINGER_OF[known]]
        points["settled"], points["withdrawing"] = hand.settled, hand.withdrawing
        points["centre_x"], points["centre_y"], points["centre_z"] = hand.centre
    return points


def decode(message: Message) -> HandFrame:
    points = Points(message, ("x", "y", "z", "joint"))
    # The last row, of NaN, is for the empty slots.
    values = np.vstack([points.columns((*POSE_FIELDS, *_MEASURES)), _NO_POINT])
    labels, slots = points.columns(_LABELS, 0.0), np.full((MOST_HANDS, _LOWEST + 1), -1)
    if (count := _sort(values, labels, slots)) > MOST_HANDS:
        raise PuppetError(f"more than {MOST_HANDS} hands")
    hands = [_hand(values, labels, own) for own in slots[:count]]
    return HandFrame(stamp_of(message), message.header.frame_id, tuple(filter(None, hands)))


@kernel
def _sort(values: Floats, labels: Floats, slots: Indices) -> int:
    """Puts each usable point's row in its hand's `slots`, and returns the number of hands."""
    count = 0
    for row in range(len(labels)):
        is_usable = True
        for column in range(4):
            is_usable &= 0 <= labels[row, column] < 2.0**32
            is_usable &= column == 3 or abs(values[row, column]) < FARTHEST
            labels[row, column] = np.floor(labels[row, column])
        if not is_usable:
            continue
        hand, (track, side, joint, _) = 0, labels[row]
        while hand < count and not (
            labels[slots[hand, _FIRST], 0] == track and labels[slots[hand, _FIRST], 1] == side
        ):
            hand += 1
        if hand == len(slots):
            return hand + 1
        own = slots[hand]
        if hand == count:
            count, own[_FIRST], own[_LOWEST] = count + 1, row, row
        if joint < labels[own[_LOWEST], 2]:
            own[_LOWEST] = row
        if joint < JOINTS:
            own[int(joint)] = row
        for slot in range(JOINTS, _FIRST if joint == UNLABELLED else JOINTS):
            if own[slot] < 0:
                own[slot] = row
                break
    return count


def _hand(values: Floats, labels: Floats, slots: Indices) -> Hand | None:
    table, rows = values[slots], slots.tolist()
    places = table[:, :3].astype(np.float32)
    if rows[PALM] < 0:  # camera trackers have no palm point
        if min(rows[WRIST], rows[KNUCKLES[MIDDLE]]) < 0:
            return None
        places[PALM] = (places[WRIST] + places[KNUCKLES[MIDDLE]]) / 2
    track, side, _, withdrawing = map(int, labels[rows[_FIRST]].tolist())
    loose = slice(JOINTS, _FIRST - rows[JOINTS:_FIRST].count(-1))
    measures = table[_LOWEST, _CONFIDENCE:_FLEXION].tolist()
    confidence, pinch, settled = (clamp(value, 0.0, 1.0) for value in measures)
    flexion = [clamp(value, -1.0, 1.0) for value in table[_TIPS, _FLEXION].tolist()]
    centre = table[_FIRST, _AT_CENTRE:].tolist()
    return Hand(
        track,
        Side(side if side <= Side.RIGHT else 0),
        places[:JOINTS],
        np.array(_unit(table[PALM, 3:7].tolist()), np.float32),
        1.0 if math.isnan(confidence) else confidence,
        pinch,
        _ids(table[_TIPS, _SOURCE_ID]),
        places[loose],
        _ids(table[loose, _SOURCE_ID]),
        np.array(flexion, np.float32),
        1.0 if math.isnan(settled) else settled,
        bool(withdrawing),
        np.array(centre if all(abs(x) < FARTHEST for x in centre) else [math.nan] * 3, np.float32),
    )


def _ids(values: Floats) -> tuple[int, ...]:
    return tuple(int(value) if 0 <= value < 2**32 else 0 for value in values.tolist())


def _unit(rotation: list[float]) -> list[float]:
    norm = math.hypot(*rotation)
    if not 1e-3 < norm < 1e6:
        return [math.nan] * 4
    # A quaternion that is already of unit length keeps its exact bits.
    return rotation if abs(norm - 1) < 1e-5 else [part / norm for part in rotation]
