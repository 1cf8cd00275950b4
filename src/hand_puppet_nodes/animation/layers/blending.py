"""Blending poses by their local rotations, so that a part which is left out stays as it was.

A row is a joint of a pose: world x y z, then its local rotation. Only the root's place is read,
and `place_joints` gives the others theirs.
"""

from typing import Any

import numpy as np

from hand_puppet_nodes.animation.layers.parts import root_of
from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    inverse,
    multiply,
    put_quat,
    quat,
    rotate,
    slerp,
)
from hand_puppet_nodes.geometry.vectors import add, lerp, put, sub, vec
from hand_puppet_nodes.rig.rig import Rig

LIVE = 7  # a backdrop's column for the share of each joint that is the performer's

# Parents; each bone in its parent's axes; the root, and its parent's rotation; room to work in.
Armature = tuple[Indices, Floats, int, Floats, Floats]


def armature_of(rig: Rig) -> Armature:
    skeleton, root = rig.skeleton, root_of(rig)
    bones, above = np.array(skeleton.positions, float), np.array(IDENTITY)
    for joint, parent in enumerate(skeleton.parents):
        if parent >= 0:
            bone = sub(skeleton.position(joint), skeleton.position(parent))
            bones[joint] = rotate(inverse(quat(skeleton.rotations[parent])), bone)
    if (parent := skeleton.parents[root]) >= 0:
        above[:] = skeleton.rotations[parent]
    return skeleton.parents.astype(np.int64), bones, root, above, np.empty((len(bones), 7))


@kernel
def lay(pose: Floats, joints: Indices, rows: Floats, share: float) -> None:
    """Takes these joints so far towards their rows."""
    for index in range(len(joints)):
        _towards(pose[joints[index]], rows[index], share)


@kernel
def place_joints(armature: Any, pose: Floats) -> None:
    parents, bones, root, _, world = armature
    for joint in range(len(parents)):
        parent, position, turn = parents[joint], vec(bones[joint]), quat(pose[joint, 3:])
        if parent >= 0:
            above = quat(world[parent, 3:])
            position, turn = add(vec(world[parent]), rotate(above, position)), multiply(above, turn)
        if joint == root:
            position = vec(pose[joint])
        put(pose[joint], position)
        put(world[joint], position)
        put_quat(world[joint, 3:], turn)


@kernel
def carry(armature: Any, mark: Floats, row: Floats) -> None:
    """Takes the root's row from the puppet's own mark to this one."""
    above, turn = quat(armature[3]), quat(mark[3:])
    put(row, add(vec(mark), rotate(turn, vec(row))))
    put_quat(row[3:], multiply(multiply(inverse(above), multiply(turn, above)), quat(row[3:])))


@kernel
def compose(armature: Any, before: Floats, after: Floats, share: float, pose: Floats) -> None:
    """Puts what lies between two backdrops under a live pose, in place."""
    under = armature[4]
    carry(armature, before[len(pose)], pose[armature[2]])
    for joint in range(len(pose)):
        _towards(under[joint], before[joint], 1.0)
        _towards(under[joint], after[joint], share)
        live = before[joint, LIVE] + share * (after[joint, LIVE] - before[joint, LIVE])
        _towards(under[joint], pose[joint], live)
        _towards(pose[joint], under[joint], 1.0)
    place_joints(armature, pose)


@portable
def _towards(row: Floats, other: Floats, share: float) -> None:
    """To the last bit, at either end."""
    if share >= 1.0:
        put(row, vec(other))
        put_quat(row[3:], quat(other[3:]))
    elif share > 0.0:
        put(row, lerp(vec(row), vec(other), share))
        put_quat(row[3:], slerp(quat(row[3:]), quat(other[3:]), share))
