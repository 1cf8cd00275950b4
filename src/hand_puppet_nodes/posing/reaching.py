"""Bringing the end of a chain of bones to a target, in a local pose."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    arc,
    inverse,
    multiply,
    normalised,
    put_quat,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    Vec,
    add,
    dot,
    length,
    lerp,
    moved,
    put,
    scale,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.chain import solve_chain
from hand_puppet_nodes.posing.anatomy import Limb

_DEEPEST_BEND = math.radians(160)
_BEHIND = 0.7  # of a folded limb's reach: whence a target that is too near is pushed away


@kernel
def reach(
    parents: Indices,
    world: Floats,
    local_pose: Floats,
    bones: Indices,
    joint: int,
    ways: Floats,
    nearest: float,
) -> Vec:
    """Bends `bones` in `local_pose` to reach a target, and returns the shortfall.

    `world` is that pose's placed joints. The rows of `ways` are the target, the offset from `joint`
    that is to meet it, the top bone's hinge, and its limb's front (zero if it has none). A limb
    folds no shorter than `nearest`.
    """
    target, spot, hinge, front = vec(ways[0]), vec(ways[1]), vec(ways[2]), vec(ways[3])
    root, tip = vec(world[bones[0]]), add(vec(world[joint]), rotate(quat(world[joint, 3:]), spot))
    way, swing = sub(target, root), IDENTITY
    if length(front) > 0.0:
        front = rotate(quat(world[parents[bones[0]], 3:]), front)
        way = _unfolded(way, nearest, front)
        swing = _by_the_front(unit(sub(tip, root), DOWN), unit(way, DOWN), front)
    points = np.empty((len(bones) + 1, 3))
    for place in range(len(points)):
        point = vec(world[bones[place]]) if place < len(bones) else tip
        put(points[place], rotate(swing, sub(point, root)))
    rotations = solve_chain(points, way, rotate(multiply(swing, quat(world[bones[0], 3:])), hinge))
    for place in range(len(bones)):
        rotation, bone = quat(rotations[place]), bones[place]
        facing = multiply(rotation, multiply(swing, quat(world[bone, 3:])))
        face(parents, local_pose, bone, facing)
        root = add(root, rotate(rotation, sub(vec(points[place + 1]), vec(points[place]))))
    return sub(target, root)


@kernel
def face(parents: Indices, local_pose: Floats, joint: int, rotation: Quat) -> None:
    """Gives a joint this world rotation from rest, whatever its parent's."""
    above, parent = IDENTITY, parents[joint]
    while parent >= 0:
        above, parent = multiply(quat(local_pose[parent]), above), parents[parent]
    put_quat(local_pose[joint], normalised(multiply(inverse(above), rotation)))


def folded_reach(world: Floats, limb: Limb) -> float:
    """The shortest span to which a limb can fold, or its present span if that is shorter."""
    top, middle, end = (vec(world[joint]) for joint in (limb.top, limb.middle, limb.end))
    a, b = length(sub(middle, top)), length(sub(end, middle))
    folded = math.sqrt(a * a + b * b + 2 * a * b * math.cos(_DEEPEST_BEND))
    return min(folded, length(sub(end, top)))


def warm_up() -> None:
    parents, local_pose = np.array([-1, 0], np.int64), np.tile(IDENTITY, (3, 1))
    world, bones = np.hstack([np.eye(2, 3), local_pose[:2]]), np.zeros(1, np.int64)
    reach(parents, world, local_pose, bones, 1, np.eye(4, 3), 0.0)


@portable
def _unfolded(way: Vec, nearest: float, front: Vec) -> Vec:
    """Pushes a target out to `nearest` from a limb's top, so that it passes in front of it."""
    if length(way) >= nearest:
        return way
    origin = scale(front, -_BEHIND * nearest)
    push = unit(sub(way, origin), front)
    along = dot(origin, push)
    return moved(origin, push, math.sqrt(along**2 + nearest**2 - dot(origin, origin)) - along)


@portable
def _by_the_front(start: Vec, end: Vec, front: Vec) -> Quat:
    """The first part of a long swing, by way of `front`. The shortest arc would spin the limb."""
    fraction = smoothstep(-dot(start, end), 0.0, 1.0)
    return arc(start, unit(lerp(start, front, fraction), start))
