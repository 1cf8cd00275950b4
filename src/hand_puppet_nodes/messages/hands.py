"""Hand frames as point clouds: a point per known joint."""

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats, Record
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
    unknown,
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

_TIPS = list(TIPS)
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
    poses = points.columns(POSE_FIELDS)
    labels = points.columns(("hand", "side", "joint", "withdrawing"), 0.0)
    extras = points.columns(("confidence", "pinch", "settled", "flexion", "source_id", *_CENTRE))
    usable = (abs(poses[:, :3]) < FARTHEST).all(axis=1) & (labels >= 0).all(axis=1)
    usable &= (labels < 2**32).all(axis=1)
    poses, labels, extras = poses[usable], labels[usable].astype(int), extras[usable]
    tracks = list(dict.fromkeys(zip(labels[:, 0].tolist(), labels[:, 1].tolist(), strict=True)))
    if len(tracks) > MOST_HANDS:
        raise PuppetError(f"more than {MOST_HANDS} hands")
    own = [(labels[:, 0] == track) & (labels[:, 1] == side) for track, side in tracks]
    hands = [_hand(poses[rows], labels[rows], extras[rows]) for rows in own]
    return HandFrame(stamp_of(message), message.header.frame_id, tuple(filter(None, hands)))


def _hand(poses: Floats, labels: Record, extras: Floats) -> Hand | None:
    joint = labels[:, 2]
    named, loose = joint < JOINTS, np.flatnonzero(joint == UNLABELLED)[:MOST_TIPS]
    table = np.full((JOINTS, poses.shape[1] + extras.shape[1]), np.nan)
    table[joint[named]] = np.hstack([poses, extras])[named]
    joints = table[:, :3].astype(np.float32)
    if np.isnan(joints[PALM, 0]):  # camera trackers have no palm point
        joints[PALM] = (joints[WRIST] + joints[KNUCKLES[MIDDLE]]) / 2
    if np.isnan(joints[PALM, 0]):
        return None
    confidence, pinch, settled = np.clip(extras[joint.argmin(), :3], 0.0, 1.0).tolist()
    centre = extras[0, 5:]
    return Hand(
        int(labels[0, 0]),
        Side(labels[0, 1] if labels[0, 1] <= Side.RIGHT else 0),
        joints,
        _unit(table[PALM, 3:7]),
        1.0 if np.isnan(confidence) else confidence,
        pinch,
        _ids(table[_TIPS, 11]),
        poses[loose, :3].astype(np.float32),
        _ids(extras[loose, 4]),
        np.clip(table[_TIPS, 10], -1.0, 1.0).astype(np.float32),
        1.0 if np.isnan(settled) else settled,
        bool(labels[0, 3]),
        centre.astype(np.float32) if (abs(centre) < FARTHEST).all() else unknown(3),
    )


def _ids(values: Floats) -> tuple[int, ...]:
    return tuple(int(value) if 0 <= value < 2**32 else 0 for value in values.tolist())


def _unit(rotation: Floats) -> Floats:
    norm = np.linalg.norm(np.clip(rotation, -1e6, 1e6))
    if not 1e-3 < norm < 1e6:
        return unknown(4)
    # A quaternion that is already of unit length keeps its exact bits.
    return (rotation if abs(norm - 1) < 1e-5 else rotation / norm).astype(np.float32)
