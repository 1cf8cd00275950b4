"""Bending a spine, a neck or a tail towards a target, by damped least squares.

Every joint takes a part, so it curves. A closed form would buckle such a nearly straight chain to
shorten it, and flip as it straightened; this falls short instead.
"""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, portable
from hand_puppet_nodes.geometry.linear import solve_3x3
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    from_rotation_vector,
    multiply,
    put_quat,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    Vec,
    add,
    cross,
    dot,
    length,
    moved,
    put,
    shortened,
    sub,
    vec,
)

_ROUNDS = 8
_DAMPING, _STRIDE = 0.2, 0.25  # of the chain's length


@portable
def bend_chain(points: Floats, target: Vec) -> Floats:
    """Moves `points`, root to tip, in place. Returns each bone's world rotation, (bones, 4)."""
    count, reach = len(points) - 1, 1e-9
    rotations = np.empty((count, 4))
    for index in range(count):
        put_quat(rotations[index], IDENTITY)
        reach += length(sub(vec(points[index + 1]), vec(points[index])))
    target = add(vec(points[0]), shortened(sub(target, vec(points[0])), reach))
    for _ in range(_ROUNDS):
        tip = vec(points[count])
        force = _force(
            points, shortened(sub(target, tip), _STRIDE * reach), (_DAMPING * reach) ** 2
        )
        rotation, was = IDENTITY, vec(points[0])
        for index in range(count):
            rotation = multiply(rotation, from_rotation_vector(cross(sub(tip, was), force)))
            put_quat(rotations[index], multiply(rotation, quat(rotations[index])))
            bone, was = sub(vec(points[index + 1]), was), vec(points[index + 1])
            put(points[index + 1], add(vec(points[index]), rotate(rotation, bone)))
    return rotations


@portable
def _force(points: Floats, miss: Vec, damping: float) -> Vec:
    """Solves (J J' + damping) force = miss, where J is the Jacobian of the chain's tip."""
    x, y, z = (damping, 0.0, 0.0), (0.0, damping, 0.0), (0.0, 0.0, damping)
    for point in points:
        arm = sub(vec(points[-1]), vec(point))
        square = dot(arm, arm)
        x = moved(add(x, (square, 0.0, 0.0)), arm, -arm[0])
        y = moved(add(y, (0.0, square, 0.0)), arm, -arm[1])
        z = moved(add(z, (0.0, 0.0, square)), arm, -arm[2])
    return solve_3x3(x, y, z, miss)
