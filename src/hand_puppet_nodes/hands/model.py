"""An average adult hand, posed by a flexion per finger. Synthetic hands are made from it."""

import math
from collections.abc import Sequence

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel
from hand_puppet_nodes.geometry.quaternions import Quat, quat, rotate
from hand_puppet_nodes.geometry.vectors import Vec, add, vec
from hand_puppet_nodes.hands.frame import JOINTS, KNUCKLES, WRIST, Hand, Side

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
_BONES = np.array(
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


def local_joints(flexion: Sequence[float]) -> Floats:
    """(26, 3) joints of a right hand, in its palm's frame."""
    angles = np.array([np.interp(flexion, _FLEXIONS, column) for column in _SHAPES.T]).T.tolist()
    joints = np.zeros((JOINTS, 3))
    joints[WRIST] = (-0.06, 0.0, -0.004)
    for finger, (*bends, swing, drop) in enumerate(angles):
        heading = _SPREAD[finger]
        if finger == 0:
            heading, bends = swing, [drop] * 3
        else:
            joints[KNUCKLES[finger] - 1] = (-0.045, 0.55 * ROOTS[finger, 1], 0.0)
        first = KNUCKLES[finger] - (finger == 0)
        joints[first], pitch = ROOTS[finger], 0.0
        for bone, (size, bend) in enumerate(zip(_BONES[finger], bends, strict=True)):
            pitch += bend
            flat = size * math.cos(pitch)
            step = (flat * math.cos(heading), flat * math.sin(heading), -size * math.sin(pitch))
            joints[first + bone + 1] = joints[first + bone] + step
    return joints


def synthetic_hand(side: Side, position: Vec, rotation: Quat, flexion: Sequence[float]) -> Hand:
    joints = local_joints(flexion) * (1, -1 if side is Side.LEFT else 1, 1)
    placed = carried(joints.astype(np.float32), np.array((*position, *rotation)))
    return Hand(int(side), side, placed, np.array(rotation, np.float32))


@kernel
def carried(points: Floats, pose: Floats) -> Floats:
    """Points given in the frame `pose` (x y z qx qy qz qw), in that frame's parent."""
    placed = np.empty_like(points)
    for index in range(len(points)):
        point = add(vec(pose), rotate(quat(pose[3:]), vec(points[index])))
        placed[index, 0], placed[index, 1], placed[index, 2] = point
    return placed
