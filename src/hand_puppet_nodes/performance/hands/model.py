"""An average adult hand, posed by a flexion per finger. Synthetic hands are made from it."""

import math
from collections.abc import Sequence

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel
from hand_puppet_nodes.geometry.quaternions import Quat, quat, rotate
from hand_puppet_nodes.geometry.vectors import Vec, add, moved, put, vec
from hand_puppet_nodes.performance.hands.frame import JOINTS, KNUCKLES, THUMB, WRIST, Hand, Side

# A right hand in its palm's frame, thumb to little finger. The thumb starts at its base.
ROOTS = np.array(
    [
        (-0.05, 0.022, -0.006),
        (0.022, 0.024, 0.004),
        (0.026, 0.003, 0.006),
        (0.021, -0.016, 0.004),
        (0.012, -0.033, -0.002),
    ]
)
BONES = np.array(
    [
        (0.044, 0.031, 0.022),
        (0.039, 0.022, 0.016),
        (0.044, 0.026, 0.017),
        (0.041, 0.025, 0.017),
        (0.032, 0.018, 0.016),
    ]
)
_SPREAD = np.radians([0.0, 3.0, -7.0, -12.0, -24.0])

# At each of these flexions: the bend at a finger's three joints, then the thumb's swing away
# from the fingers and the bend at each of its joints.
_FLEXIONS = np.array([-1.7, -1.0, 0.0, 1.0])  # below -1 is a clenched fist
_SHAPES = np.radians(
    [(80, 90, 50, 0, 18), (44, 66, 40, 6, 18), (12, 17, 10, 50, 8), (-21, 0, 0, 80, 0)]
)


@kernel
def local_joints(flexion: Floats) -> Floats:
    """(26, 3) joints of a right hand, in its palm's frame."""
    joints = np.zeros((JOINTS, 3))
    put(joints[WRIST], (-0.06, 0.0, -0.004))
    for finger in range(5):
        upper = 1 + int(flexion[finger] > _FLEXIONS[1]) + int(flexion[finger] > _FLEXIONS[2])
        fraction = (flexion[finger] - _FLEXIONS[upper - 1]) / (
            _FLEXIONS[upper] - _FLEXIONS[upper - 1]
        )
        low, high = _SHAPES[upper - 1], _SHAPES[upper]
        heading, first = low[3] + fraction * (high[3] - low[3]), KNUCKLES[finger] - 1
        if finger != THUMB:
            put(joints[first], (-0.045, 0.55 * ROOTS[finger, 1], 0.0))
            heading, first = _SPREAD[finger], first + 1
        place, pitch = vec(ROOTS[finger]), 0.0
        put(joints[first], place)
        for bone in range(3):
            column = 4 if finger == THUMB else bone
            pitch += low[column] + fraction * (high[column] - low[column])
            flat = math.cos(pitch)
            along = (flat * math.cos(heading), flat * math.sin(heading), -math.sin(pitch))
            place = moved(place, along, BONES[finger, bone])
            put(joints[first + bone + 1], place)
    return joints


def synthetic_hand(side: Side, position: Vec, rotation: Quat, flexion: Sequence[float]) -> Hand:
    joints = local_joints(np.array(flexion, float)).astype(np.float32)
    if side is Side.LEFT:
        joints[:, 1] *= -1
    placed = carried(joints, np.array((*position, *rotation), float))
    return Hand(int(side), side, placed, np.array(rotation, np.float32))


@kernel
def carried(points: Floats, pose: Floats) -> Floats:
    """Points given in the frame `pose` (x y z qx qy qz qw), in that frame's parent."""
    placed = np.empty_like(points)
    for index in range(len(points)):
        put(placed[index], add(vec(pose), rotate(quat(pose[3:]), vec(points[index]))))
    return placed
