"""Pulls: relative goals that are applied after the whole-body solve, on any skeleton.

A pull is a goal with `bones` of 1 or more. It is a rotation about the character's axes, which that
many joints share, or an offset, for which that many bones bend. Paws stay where they are unless
they are pulled.
"""

from typing import Any

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    Quat,
    arc,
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
    UP,
    add,
    clamp,
    length,
    moved,
    put,
    scale,
    vec,
)
from hand_puppet_nodes.ik.figure import IkFigure
from hand_puppet_nodes.ik.goals import (
    BONES,
    JOINT,
    POSITION,
    POSITION_WEIGHT,
    ROTATION,
    ROTATION_WEIGHT,
)
from hand_puppet_nodes.ik.joint_moves import face, reach, tip_of, top_bone
from hand_puppet_nodes.ik.kernels import as_pose, place_joints
from hand_puppet_nodes.ik.standing import meet_floor


@kernel
def pull(fields: Any, goals: Floats, rotations: Floats, world: Floats, pose: Floats) -> None:
    """Applies the pulls among `goals` to a solve's `rotations` and `world`, and fills `pose`."""
    figure = IkFigure(*fields)
    hips, legs, before, unturned = figure.hips, figure.legs, world.copy(), rotations.copy()
    offsets, counts = np.zeros((len(rotations), 3)), np.zeros(len(rotations), np.int64)
    moving = np.zeros(len(rotations), np.bool_)
    heading = normalised((0.0, 0.0, before[hips, 5], before[hips, 6]))
    for row in goals:
        if row[BONES] >= 1 and 0 <= row[JOINT] < len(rotations):
            _take(figure, row, heading, rotations, offsets, counts, moving)
    pelvis = add(vec(before[hips]), vec(offsets[hips]))
    place_joints(figure.parents, figure.rest, rotations, hips, pelvis, world)
    counts[hips] = 0
    for leg in legs:
        counts[leg[0]] = 0
    for joint in range(len(rotations)):
        if counts[joint]:
            facing = quat(world[joint, 3:])
            target = add(tip_of(figure, world, joint), vec(offsets[joint]))
            reach(figure, joint, counts[joint], target, rotations, world)
            if joint == figure.head and length(vec(figure.tips[joint])) == 0.0:
                face(figure, joint, facing, rotations, world)
    for arm in figure.arms:  # a free arm hangs as it did, however the chest is tipped
        if not counts[arm[1]]:
            chest = figure.parents[arm[0]]
            tipped = rotate(multiply(quat(world[chest, 3:]), inverse(quat(before[chest, 3:]))), UP)
            face(
                figure, arm[0], multiply(arc(tipped, UP), quat(world[arm[0], 3:])), rotations, world
            )
    meet_floor(figure, before, unturned, offsets, moving, rotations, world)
    as_pose(figure.parents, figure.rest, rotations, world, pose)


@portable
def _take(
    figure: IkFigure,
    row: Floats,
    heading: Quat,
    rotations: Floats,
    offsets: Floats,
    counts: Indices,
    moving: Flags,
) -> None:
    """Applies one pull's rotation, and records its offset for later."""
    joint, hips = int(row[JOINT]), figure.hips
    link, depth = joint, 0
    while link != hips and link >= 0:
        link, depth = figure.parents[link], depth + 1
    if link < 0:
        return
    count = max(min(depth, int(row[BONES])), 1)
    weight = clamp(np.float64(row[POSITION_WEIGHT]), 0.0, 1.0)
    if weight > 0.0:
        put(
            offsets[joint], moved(vec(offsets[joint]), rotate(heading, vec(row[POSITION:])), weight)
        )
        counts[joint] = max(counts[joint], count)
        moving[joint if joint == hips else top_bone(figure, joint, count)] = True
    part = clamp(np.float64(row[ROTATION_WEIGHT]), 0.0, 1.0) / count
    axis = scale(to_rotation_vector(normalised(quat(row[ROTATION:]))), part)
    rotation = from_rotation_vector(rotate(heading, axis) if joint == hips else axis)
    link = joint
    for _ in range(count):
        put_quat(rotations[link], multiply(rotation, quat(rotations[link])))
        moving[link] = True
        link = figure.parents[link]
