"""Philip Taylor's non-iterative, closed-form solver for a chain of any length.

Each bone keeps its fraction of the angle that it could make with the line to the target, and so
the chain's shape. Beyond the original: that range has a least angle too, so that a target inside
an uneven chain's reach is met, and a straight chain bends about a hinge that it is given.
"""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    arc,
    multiply,
    normalised,
    put_quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    FORWARD,
    Vec,
    add,
    clamp,
    cross,
    dot,
    length,
    moved,
    perpendicular,
    scale,
    smoothstep,
    sub,
    unit,
    vec,
)

_ARCHED = 0.75  # the fraction with which a straight chain bends into an even arch
_NEARLY_STRAIGHT = 0.15  # the sine of an angle that is too small to tell which way it bends


@kernel
def solve_chain(points: Floats, target: Vec, hinge: Vec) -> Floats:
    """(bones, 4): how each bone turns in the world, for (bones + 1, 3) points from root to tip."""
    count = len(points) - 1
    rotations, lengths = np.empty((count, 4)), np.empty(count)
    for index in range(count):
        lengths[index] = length(sub(vec(points[index + 1]), vec(points[index])))
    root, rotation = vec(points[0]), IDENTITY
    for index in range(count):
        bone = sub(vec(points[index + 1]), vec(points[index]))
        span = rotate(rotation, sub(vec(points[count]), vec(points[index])))
        goal = sub(target, root)
        line = unit(goal, unit(span, FORWARD))
        rotation = multiply(arc(unit(span, line), line), rotation)
        if index < count - 1 and lengths[index] > 0.0:
            rest, longest = 0.0, 0.0
            for later in range(index + 1, count):
                rest, longest = rest + lengths[later], max(longest, lengths[later])
            reaches = (max(2.0 * longest - rest, 0.0), rest)
            now = unit(rotate(rotation, bone), line)
            angle = _kept_angle(now, line, lengths[index], reaches, length(span), length(goal))
            rotation = multiply(
                arc(now, _swung(now, line, angle, rotate(rotation, hinge))), rotation
            )
        rotation = normalised(rotation)
        put_quat(rotations[index], rotation)
        root = add(root, rotate(rotation, bone))
    return rotations


@portable
def _kept_angle(
    bone: Vec,
    line: Vec,
    bone_length: float,
    reaches: tuple[float, float],
    before: float,
    after: float,
) -> float:
    """The angle from the line to the target at which a bone keeps its fraction of its range.

    `reaches` are the shortest and longest spans of the chain beyond the bone. `before` and `after`
    are the distances from the bone's root to the tip and to the target.
    """
    angle = math.atan2(length(cross(bone, line)), dot(bone, line))
    least, most = _corner(bone_length, before, reaches[0]), _corner(bone_length, before, reaches[1])
    fraction = clamp((angle - least + 1e-7 * _ARCHED) / (most - least + 1e-7), 0.0, 1.0)
    least, most = _corner(bone_length, after, reaches[0]), _corner(bone_length, after, reaches[1])
    return least + fraction * (most - least)


@portable
def _corner(a: float, b: float, opposite: float) -> float:
    """A triangle's angle between two sides; 0 or pi if it cannot close."""
    return 2.0 * math.atan2(
        math.sqrt(max(opposite**2 - (a - b) ** 2, 0.0)),
        math.sqrt(max((a + b) ** 2 - opposite**2, 0.0)),
    )


@portable
def _swung(bone: Vec, line: Vec, angle: float, hinge: Vec) -> Vec:
    """The bone's direction at `angle` from `line`. If nearly straight, it bends about `hinge`."""
    side = moved(bone, line, -dot(bone, line))
    doubt = 1.0 - smoothstep(length(side), 0.0, _NEARLY_STRAIGHT)
    further = max(math.sin(min(angle, math.pi / 2)) - length(side), 0.0) * (dot(bone, line) > 0.0)
    side = moved(side, unit(cross(line, hinge), side), (2.0 * further + 1e-8) * doubt)
    return moved(scale(line, math.cos(angle)), perpendicular(line, side), math.sin(angle))
