"""Goals that have `bones`, laid over the whole-body solve. They suit any skeleton.

Such a goal is a change and not a pose: a turn about the character's axes, which that many joints
share, or a shift, for which that many bones bend. Paws stay where they were unless shifted.
"""

import math
from typing import Any

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_rotation_vector,
    inverse,
    multiply,
    normalised,
    put_quat,
    quat,
    rotate,
    to_rotation_vector,
)
from hand_puppet_nodes.geometry.vectors import (
    LEFT,
    UP,
    Vec,
    add,
    clamp,
    cross,
    length,
    moved,
    put,
    scale,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.chain import solve_chain
from hand_puppet_nodes.ik.figure import Figure
from hand_puppet_nodes.ik.goals import (
    BONES,
    JOINT,
    POSITION,
    POSITION_WEIGHT,
    ROTATION,
    ROTATION_WEIGHT,
)
from hand_puppet_nodes.ik.kernels import as_pose, place_joints

_STRAIGHTEST = 0.985  # of a leg's length
_LIFTED, _CURL = 0.35, 1.0  # leg lengths up by which a paw hangs, and by how many radians
_FAR = 0.5  # of a joint's reach: nearer points are too near for its turn to raise them


@kernel
def pull(fields: Any, goals: Floats, turns: Floats, world: Floats, pose: Floats) -> None:
    """`turns` and `world` are a solve's, and are changed."""
    figure = Figure(*fields)
    hips, legs, before, unturned = figure.hips, figure.legs, world.copy(), turns.copy()
    shifts, counts = np.zeros((len(turns), 3)), np.zeros(len(turns), np.int64)
    moving = np.zeros(len(turns), np.bool_)
    for row in goals:
        if row[BONES] >= 1 and 0 <= row[JOINT] < len(turns):
            _take(figure, row, turns, shifts, counts, moving)
    pelvis = add(vec(before[hips]), vec(shifts[hips]))
    place_joints(figure.parents, figure.rest, turns, hips, pelvis, world)
    counts[hips] = 0
    for leg in legs:
        counts[leg[0]] = 0
    for joint in range(len(turns)):
        if counts[joint]:
            facing = quat(world[joint, 3:])
            target = add(_tip(figure, world, joint), vec(shifts[joint]))
            _reach(figure, joint, counts[joint], target, turns, world)
            if joint == figure.head and length(vec(figure.tips[joint])) == 0.0:
                _face(figure, joint, facing, turns, world)
    sunk = min(_lowest(figure, before), 0.0)  # as much is not of these goals' doing
    rise, free = -_overreach(figure, before, world, shifts), turns.copy()
    for _ in range(6):
        for joint in range(len(turns)):
            put_quat(turns[joint], quat(free[joint]))
        place_joints(figure.parents, figure.rest, turns, hips, moved(pelvis, UP, rise), world)
        for index in range(len(legs)):
            paw = legs[index, 0]
            extra = multiply(inverse(quat(unturned[paw])), quat(free[paw]))
            _stand(figure, index, before, vec(shifts[paw]), extra, turns, world)
        for joint in range(len(turns)):
            moving[joint] |= figure.parents[joint] >= 0 and moving[figure.parents[joint]]
            if moving[joint] and figure.loose[joint]:
                _drape(figure, joint, turns, world)
        depth = sunk - _lowest(figure, world)
        if depth < 2e-4 * figure.stature:
            break
        rise += depth
    else:
        place_joints(figure.parents, figure.rest, turns, hips, moved(pelvis, UP, rise), world)
    as_pose(figure.parents, figure.rest, turns, world, pose)


@portable
def _take(
    figure: Figure, row: Floats, turns: Floats, shifts: Floats, counts: Indices, moving: Flags
) -> None:
    """Makes a goal's turn, and notes its shift."""
    joint, hips = int(row[JOINT]), figure.hips
    link, depth = joint, 0
    while link != hips and link >= 0:
        link, depth = figure.parents[link], depth + 1
    if link < 0:
        return
    count = max(min(depth, int(row[BONES])), 1)
    weight = clamp(np.float64(row[POSITION_WEIGHT]), 0.0, 1.0)
    if weight > 0.0:
        put(shifts[joint], moved(vec(shifts[joint]), vec(row[POSITION:]), weight))
        counts[joint] = max(counts[joint], count)
        moving[joint if joint == hips else _top(figure, joint, count)] = True
    share = clamp(np.float64(row[ROTATION_WEIGHT]), 0.0, 1.0) / count
    turn = from_rotation_vector(scale(to_rotation_vector(normalised(quat(row[ROTATION:]))), share))
    link = joint
    for _ in range(count):
        put_quat(turns[link], multiply(turn, quat(turns[link])))
        moving[link] = True
        link = figure.parents[link]


@portable
def _overreach(figure: Figure, before: Floats, world: Floats, shifts: Floats) -> float:
    """How far the body must come down for its planted paws to stay."""
    most = 0.0
    for index in range(len(figure.legs)):
        paw, size = figure.legs[index, 0], figure.leg_lengths[index]
        top, was = _top(figure, paw, figure.legs[index, 1]), _tip(figure, before, paw)
        reach = max(_STRAIGHTEST * size, length(sub(vec(before[top]), was)))
        x, y, z = sub(vec(world[top]), add(was, vec(shifts[paw])))
        excess = z - math.sqrt(max(reach**2 - x * x - y * y, 0.2 * reach**2))
        lift = shifts[paw, 2] + was[2] - figure.rest[paw, 2] - figure.tips[paw, 2]
        most = max(most, excess * (1.0 - smoothstep(lift, 0.1 * size, _LIFTED * size)))
    return most


@portable
def _stand(
    figure: Figure,
    index: int,
    before: Floats,
    shift: Vec,
    extra: Quat,
    turns: Floats,
    world: Floats,
) -> None:
    paw, count = figure.legs[index, 0], figure.legs[index, 1]
    target = add(_tip(figure, before, paw), (shift[0], shift[1], max(shift[2], 0.0)))
    curl = _CURL * smoothstep(shift[2], 0.0, _LIFTED * figure.leg_lengths[index])
    facing = multiply(quat(before[paw, 3:]), from_rotation_vector(scale(LEFT, curl)))
    facing = multiply(facing, extra)
    _reach(figure, paw, count, target, turns, world)
    if length(vec(figure.tips[paw])) == 0.0:
        _face(figure, paw, facing, turns, world)


@portable
def _drape(figure: Figure, joint: int, turns: Floats, world: Floats) -> None:
    """Turns it up until its far end clears the floor."""
    points = figure.hull[figure.starts[joint] : figure.starts[joint + 1]]
    reach, height = 0.0, max(world[joint, 2], 0.0)
    for point in points:
        reach = max(reach, length(vec(point)))
    for _ in range(3):
        facing, most, axis = quat(world[joint, 3:]), 0.0, LEFT
        for point in points:
            arm, size = rotate(facing, vec(point)), length(vec(point))
            if size > _FAR * reach and height + arm[2] < 0.0:
                angle = math.asin(min(-arm[2] / size, 1.0)) - math.asin(height / size)
                if angle > most:
                    most, axis = angle, unit(cross(arm, UP), LEFT)
        if most < 1e-5:
            return
        _face(
            figure, joint, multiply(from_rotation_vector(scale(axis, most)), facing), turns, world
        )


@portable
def _reach(
    figure: Figure, joint: int, count: int, target: Vec, turns: Floats, world: Floats
) -> None:
    bones, points = np.empty(count, np.int64), np.empty((count + 1, 3))
    put(points[count], _tip(figure, world, joint))
    for index in range(count):
        bones[index] = _top(figure, joint, count - index)
        put(points[index], vec(world[bones[index]]))
    hinge = rotate(quat(world[bones[0], 3:]), vec(figure.hinges[bones[0]]))
    swings, parent = solve_chain(points, target, hinge), figure.parents[bones[0]]
    above = quat(world[parent, 3:]) if parent >= 0 else IDENTITY
    for index in range(count):
        facing = multiply(quat(swings[index]), quat(world[bones[index], 3:]))
        put_quat(turns[bones[index]], normalised(multiply(inverse(above), facing)))
        above = facing
    place_joints(figure.parents, figure.rest, turns, figure.hips, vec(world[figure.hips]), world)


@portable
def _face(figure: Figure, joint: int, facing: Quat, turns: Floats, world: Floats) -> None:
    own = multiply(inverse(quat(world[figure.parents[joint], 3:])), facing)
    put_quat(turns[joint], normalised(own))
    place_joints(figure.parents, figure.rest, turns, figure.hips, vec(world[figure.hips]), world)


@portable
def _top(figure: Figure, joint: int, count: int) -> int:
    """The first of so many bones that carry a joint's tip."""
    for _ in range(count - (length(vec(figure.tips[joint])) > 0.0)):
        joint = figure.parents[joint]
    return joint


@portable
def _tip(figure: Figure, world: Floats, joint: int) -> Vec:
    return add(vec(world[joint]), rotate(quat(world[joint, 3:]), vec(figure.tips[joint])))


@portable
def _lowest(figure: Figure, world: Floats) -> float:
    least = np.inf
    for joint in range(len(world)):
        for point in figure.hull[figure.starts[joint] : figure.starts[joint + 1]]:
            least = min(least, world[joint, 2] + rotate(quat(world[joint, 3:]), vec(point))[2])
    return least
