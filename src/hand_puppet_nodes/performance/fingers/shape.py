"""Forward kinematics of a performer's hand: its joints and markers, in the palm's frame."""

import math
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel, portable
from hand_puppet_nodes.geometry.quaternions import Quat, multiply, put_quat, quat, rotate
from hand_puppet_nodes.geometry.vectors import add, put, vec


class HandShape(NamedTuple):
    """The fixed dimensions of one performer's hand, thumb first."""

    roots: Floats  # (5, 3)
    axes: Floats  # (5, 4): each finger's rotation when it is straight
    lengths: Floats  # (5, 3)
    offsets: Floats  # (5, 4, 3): the base marker from the root, and one from each bone's joint


class PosedFingers(NamedTuple):
    joints: Floats  # (frames, 5, 4, 3): the root, two hinges and the tip
    markers: Floats  # (frames, 5, 4, 3)
    rotations: Floats  # (frames, 5, 3, 4): of each bone, whose x is along it and z out of its back


@kernel
def posed(shape: HandShape, angles: Floats) -> PosedFingers:
    """The joints, markers and bone rotations for (frames, 5, 5) angles."""
    count = len(angles)
    joints, markers = np.empty((count, 5, 4, 3)), np.empty((count, 5, 4, 3))
    rotations = np.empty((count, 5, 3, 4))
    for frame in range(count):
        for finger in range(5):
            at = (frame, finger)
            pose_finger(shape, finger, angles[at], joints[at], markers[at], rotations[at])
    return PosedFingers(joints, markers, rotations)


@portable
def pose_finger(
    shape: HandShape,
    finger: int,
    angles: Floats,
    joints: Floats,
    markers: Floats,
    rotations: Floats,
) -> None:
    place, rotation = vec(shape.roots[finger]), quat(shape.axes[finger])
    put(markers[0], add(place, rotate(rotation, vec(shape.offsets[finger, 0]))))
    spread = (0.0, 0.0, math.sin(angles[1] / 2), math.cos(angles[1] / 2))
    twist = (math.sin(angles[2] / 2), 0.0, 0.0, math.cos(angles[2] / 2))
    rotation = multiply(multiply(bent(rotation, angles[0]), spread), twist)
    for bone in range(3):
        if bone:
            rotation = bent(rotation, angles[2 + bone])
        put(joints[bone], place)
        put_quat(rotations[bone], rotation)
        put(markers[bone + 1], add(place, rotate(rotation, vec(shape.offsets[finger, bone + 1]))))
        place = add(place, rotate(rotation, (shape.lengths[finger, bone], 0.0, 0.0)))
    put(joints[3], place)


@portable
def bent(rotation: Quat, angle: float) -> Quat:
    return multiply(rotation, (0.0, math.sin(angle / 2), 0.0, math.cos(angle / 2)))
