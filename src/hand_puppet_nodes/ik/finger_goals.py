"""Goals for finger joints. Whoever sends one cannot know how the hand will be turned, so its
rotation is the one that the joint would have in the world if its parent were at rest."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import (
    Flags,
    Floats,
    Indices,
    kernel,
    portable,
)
from hand_puppet_nodes.geometry.quaternions import (
    inverse,
    multiply,
    normalised,
    put_quat,
    quat,
    slerp,
)
from hand_puppet_nodes.geometry.vectors import clamp
from hand_puppet_nodes.ik.goals import BONES, JOINT, ROTATION, ROTATION_WEIGHT, WIDTH
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import FINGER_BONES


def finger_flags(rig: Rig) -> Flags:
    """Whether each joint is a finger's."""
    joints = [joint for role, joint in rig.roles.items() if any(f in role for f in FINGER_BONES)]
    return np.isin(np.arange(len(rig.skeleton.names)), joints)


@kernel
def goals_of_rotations(joints: Indices, rotations: Floats, rests: Floats, weight: float) -> Floats:
    """Goals that give these joints local rotations.

    `rests` are the skeleton's rotations at rest.
    """
    table = np.zeros((len(joints), WIDTH), np.float32)
    for row, joint in enumerate(joints):
        table[row, JOINT], table[row, ROTATION_WEIGHT] = joint, weight
        put_quat(table[row, ROTATION:], multiply(quat(rotations[row]), quat(rests[joint])))
    return table


@kernel
def with_finger_goals(table: Floats, others: Floats, flags: Flags) -> Floats:
    """A copy of `table`, followed by those of `others` that are for fingers or are changes."""
    joined, count = np.empty((len(table) + len(others), WIDTH), np.float32), 0
    for index in range(len(joined)):
        row = table[index] if index < len(table) else others[index - len(table)]
        if index < len(table) or row[BONES] or _is_finger(row, flags):
            for column in range(WIDTH):
                joined[count, column] = row[column]
            count += 1
    return joined[:count]


@portable
def rotate_fingers(
    table: Floats, flags: Indices, rest: Floats, relaxed: Floats, rotations: Floats
) -> bool:
    """Fills `rotations` from the fingers' goals. Returns whether any goal is left for `pull`."""
    changes = False
    for joint in range(len(rotations)):
        put_quat(rotations[joint], quat(relaxed[joint]))
    for row in table:
        if row[BONES]:
            changes = True
        elif _is_finger(row, flags):
            joint, weight = int(row[JOINT]), clamp(np.float64(row[ROTATION_WEIGHT]), 0.0, 1.0)
            rotation = multiply(normalised(quat(row[ROTATION:])), inverse(quat(rest[joint, 3:])))
            put_quat(rotations[joint], slerp(quat(relaxed[joint]), rotation, weight))
    return changes


@portable
def _is_finger(row: Floats, flags: Flags | Indices) -> bool:
    return bool(0 <= row[JOINT] < len(flags) and flags[int(row[JOINT])])
