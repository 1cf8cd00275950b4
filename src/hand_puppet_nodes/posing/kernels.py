"""Forward kinematics of a local pose.

A local pose is (n + 1, 4). Each joint has a row with its local rotation from rest, in the world's
axes at rest, and the last row is the position of the hips. So no rig's bone axes matter, and left
and right are plain mirror images.
"""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    inverse,
    multiply,
    normalised,
    put_quat,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import add, put, sub, vec


@kernel
def placed(parents: Indices, rest: Floats, hips: int, local_pose: Floats) -> Floats:
    """(n, 7): each joint's world position, and its world rotation from rest."""
    world = np.empty((len(parents), 7))
    for joint in range(len(parents)):
        parent, position, rotation = parents[joint], vec(rest[joint]), quat(local_pose[joint])
        if parent >= 0:
            above = quat(world[parent, 3:])
            position = add(vec(world[parent]), rotate(above, sub(position, vec(rest[parent]))))
            rotation = multiply(above, rotation)
        put(world[joint], vec(local_pose[-1]) if joint == hips else position)
        put_quat(world[joint, 3:], normalised(rotation))
    return world


@kernel
def as_pose(
    parents: Indices, rest: Floats, rotations: Floats, hips: int, local_pose: Floats, pose: Floats
) -> None:
    """Fills (n, 7) `pose` as `placed` does, but with each rotation in its parent's own axes."""
    world = placed(parents, rest, hips, local_pose)
    for joint in range(len(parents)):
        parent, above = parents[joint], IDENTITY
        if parent >= 0:
            above = multiply(quat(world[parent, 3:]), quat(rotations[parent]))
        own = multiply(quat(world[joint, 3:]), quat(rotations[joint]))
        put(pose[joint], vec(world[joint]))
        put_quat(pose[joint, 3:], multiply(inverse(above), own))


@kernel
def lowest(
    rest: Floats, world: Floats, points: Floats, carriers: Indices, weights: Floats, owners: Indices
) -> Floats:
    """(n,): the height of each joint's lowest point."""
    heights = np.full(len(world), np.inf)
    for index in range(len(points)):
        height = 0.0
        for slot in range(carriers.shape[1]):
            if weights[index, slot] > 0.0:
                joint = carriers[index, slot]
                offset = rotate(quat(world[joint, 3:]), sub(vec(points[index]), vec(rest[joint])))
                height += weights[index, slot] * (world[joint, 2] + offset[2])
        heights[owners[index]] = min(heights[owners[index]], height)
    return heights
