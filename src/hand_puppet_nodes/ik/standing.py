"""Keeping a pulled figure's paws in place, and its body above the floor."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, portable
from hand_puppet_nodes.geometry.quaternions import (
    Quat,
    from_rotation_vector,
    inverse,
    multiply,
    put_quat,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    LEFT,
    UP,
    ZERO,
    Vec,
    add,
    cross,
    dot,
    length,
    moved,
    scale,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.figure import IkFigure
from hand_puppet_nodes.ik.joint_moves import face, reach, tip_of, top_bone
from hand_puppet_nodes.ik.kernels import place_joints

_STRAIGHTEST = 0.98  # of a leg's length
_LIFTED, _CURL = 0.35, 1.0  # a paw raised by so many leg lengths curls by so many radians
_FAR = 0.5  # of a joint's reach: nearer points are too near for its rotation to raise them
_ROUNDS, _CLEAR = 24, 2e-4  # the most rounds, and the tolerance as a fraction of the stature


@portable
def meet_floor(
    figure: IkFigure,
    before: Floats,
    unturned: Floats,
    offsets: Floats,
    moving: Flags,
    rotations: Floats,
    world: Floats,
) -> None:
    """Plants the paws and lifts the body out of the floor, changing `rotations` and `world`.

    `before` and `unturned` are `world` and `rotations` as they were before any pull.
    """
    parents, hips, legs, free = figure.parents, figure.hips, figure.legs, rotations.copy()
    sunk = figure.is_posed * min(_lowest(figure, before)[2], 0.0)  # not the pulls' doing
    pelvis = moved(vec(world[hips]), UP, -_overreach(figure, before, world, offsets)[0])
    for _ in range(_ROUNDS):
        for joint in range(len(rotations)):
            put_quat(rotations[joint], quat(free[joint]))
        place_joints(parents, figure.rest, rotations, hips, pelvis, world)
        for index in range(len(legs)):
            paw = legs[index, 0]
            extra = multiply(inverse(quat(unturned[paw])), quat(free[paw]))
            _stand(figure, index, before, vec(offsets[paw]), extra, rotations, world)
        for joint in range(len(rotations)):
            moving[joint] |= parents[joint] >= 0 and moving[parents[joint]]
            if moving[joint] and figure.loose[joint]:
                _drape(figure, joint, rotations, world)
        prop = _lowest(figure, world)
        depth = sunk - prop[2]
        if depth < _CLEAR * figure.stature:
            return
        # The body rises on its lowest point, and tips about that to keep its paws down.
        place_joints(parents, figure.rest, rotations, hips, moved(pelvis, UP, depth), world)
        excess, top = _overreach(figure, before, world, offsets)
        arm = (top[0] - prop[0], top[1] - prop[1], 0.0)
        lever = max(length(arm), 0.3 * figure.stature)
        tilt = from_rotation_vector(scale(cross(UP, arm), excess / lever**2))
        put_quat(free[hips], multiply(tilt, quat(free[hips])))
        pelvis = add(moved(prop, UP, depth), rotate(tilt, sub(pelvis, prop)))


@portable
def _overreach(
    figure: IkFigure, before: Floats, world: Floats, offsets: Floats
) -> tuple[float, Vec]:
    """How far a leg's top must come down for its planted paw to stay, and where that top is."""
    most, place = 0.0, ZERO
    for index in range(len(figure.legs)):
        paw, leg_length = figure.legs[index, 0], figure.leg_lengths[index]
        top, was = top_bone(figure, paw, figure.legs[index, 1]), tip_of(figure, before, paw)
        span = max(_STRAIGHTEST * leg_length, figure.is_posed * length(sub(vec(before[top]), was)))
        x, y, z = sub(vec(world[top]), add(was, vec(offsets[paw])))
        lift = offsets[paw, 2] + was[2] - figure.rest[paw, 2] - figure.tips[paw, 2]
        excess = z - math.sqrt(max(span**2 - x * x - y * y, 0.2 * span**2))
        excess *= 1.0 - smoothstep(lift, 0.1 * leg_length, _LIFTED * leg_length)
        if excess > most:
            most, place = excess, vec(world[top])
    return most, place


@portable
def _stand(
    figure: IkFigure,
    index: int,
    before: Floats,
    offset: Vec,
    extra: Quat,
    rotations: Floats,
    world: Floats,
) -> None:
    """Puts one paw back where it was before the pulls, plus its own `offset`."""
    paw, count = figure.legs[index, 0], figure.legs[index, 1]
    was, is_jointed = quat(before[paw, 3:]), length(vec(figure.tips[paw])) == 0.0
    curl = _CURL * smoothstep(offset[2], 0.0, _LIFTED * figure.leg_lengths[index])
    facing = multiply(multiply(was, from_rotation_vector(scale(LEFT, curl))), extra)
    dip = _bottom(figure, paw, was)[2] - _bottom(figure, paw, facing)[2] if is_jointed else 0.0
    target = add(tip_of(figure, before, paw), (offset[0], offset[1], max(offset[2], dip, 0.0)))
    reach(figure, paw, count, target, rotations, world)
    if is_jointed:
        face(figure, paw, facing, rotations, world)


@portable
def _drape(figure: IkFigure, joint: int, rotations: Floats, world: Floats) -> None:
    """Raises a loose bone until it clears the floor, always about one axis, so it cannot flip."""
    facing, height = quat(world[joint, 3:]), max(world[joint, 2], 0.0)
    x, y, _ = rotate(facing, vec(figure.lifts[joint]))
    axis = unit((x, y, 0.0), LEFT)
    outward, span, most = cross(UP, axis), 0.0, 0.0
    for row in range(figure.starts[joint], figure.starts[joint + 1]):
        span = max(span, length(vec(figure.hull[row])))
    for row in range(figure.starts[joint], figure.starts[joint + 1]):
        arm = rotate(facing, vec(figure.hull[row]))
        if length(arm) > _FAR * span and arm[2] < 0.0:
            sine = height / math.hypot(dot(arm, outward), arm[2])
            # Just short of the arcsine, which would snap as a hanging end first touched.
            steepest = sine + sine**3 / 6 + 0.075 * sine**5 + 0.11 * sine**9
            most = max(most, math.atan2(-arm[2], dot(arm, outward)) - steepest)
    if most > 0.0:
        face(
            figure,
            joint,
            multiply(from_rotation_vector(scale(axis, most)), facing),
            rotations,
            world,
        )


@portable
def _lowest(figure: IkFigure, world: Floats) -> Vec:
    """The lowest point of the body, not counting the paws."""
    least = (0.0, 0.0, np.inf)
    for joint in range(len(world)):
        point = add(vec(world[joint]), _bottom(figure, joint, quat(world[joint, 3:])))
        if point[2] < least[2] and not figure.paws[joint]:
            least = point
    return least


@portable
def _bottom(figure: IkFigure, joint: int, facing: Quat) -> Vec:
    least = (0.0, 0.0, np.inf)
    for row in range(figure.starts[joint], figure.starts[joint + 1]):
        point = rotate(facing, vec(figure.hull[row]))
        if point[2] < least[2]:
            least = point
    return least
