"""Moving one joint of a figure. Each move keeps `rotations` and `world` in step."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    inverse,
    multiply,
    normalised,
    put_quat,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import Vec, add, length, put, vec
from hand_puppet_nodes.ik.bending import bend_chain
from hand_puppet_nodes.ik.chain import solve_chain
from hand_puppet_nodes.ik.figure import IkFigure
from hand_puppet_nodes.ik.kernels import place_joints


@portable
def reach(
    figure: IkFigure, joint: int, count: int, target: Vec, rotations: Floats, world: Floats
) -> None:
    """Bends the `count` bones that carry a joint's tip, to bring it to `target`."""
    bones, points = np.empty(count, np.int64), np.empty((count + 1, 3))
    put(points[count], tip_of(figure, world, joint))
    for index in range(count):
        bones[index] = top_bone(figure, joint, count - index)
        put(points[index], vec(world[bones[index]]))
    hinge = rotate(quat(world[bones[0], 3:]), vec(figure.hinges[bones[0]]))
    swings = solve_chain(points, target, hinge) if length(hinge) else bend_chain(points, target)
    parent = figure.parents[bones[0]]
    above = quat(world[parent, 3:]) if parent >= 0 else IDENTITY
    for index in range(count):
        facing = multiply(quat(swings[index]), quat(world[bones[index], 3:]))
        put_quat(rotations[bones[index]], normalised(multiply(inverse(above), facing)))
        above = facing
    place_joints(
        figure.parents, figure.rest, rotations, figure.hips, vec(world[figure.hips]), world
    )


@portable
def face(figure: IkFigure, joint: int, facing: Quat, rotations: Floats, world: Floats) -> None:
    """Gives a joint this world rotation from rest."""
    own = multiply(inverse(quat(world[figure.parents[joint], 3:])), facing)
    put_quat(rotations[joint], normalised(own))
    place_joints(
        figure.parents, figure.rest, rotations, figure.hips, vec(world[figure.hips]), world
    )


@portable
def top_bone(figure: IkFigure, joint: int, count: int) -> int:
    """The highest of the `count` bones that carry a joint's tip."""
    for _ in range(count - (length(vec(figure.tips[joint])) > 0.0)):
        joint = figure.parents[joint]
    return joint


@portable
def tip_of(figure: IkFigure, world: Floats, joint: int) -> Vec:
    return add(vec(world[joint]), rotate(quat(world[joint, 3:]), vec(figure.tips[joint])))
