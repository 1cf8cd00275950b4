"""Sampling and blending local poses, as `posing/kernels.py` defines them."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, allocates_nothing, kernel, portable
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, inverse, multiply, rotate, slerp
from hand_puppet_nodes.geometry.vectors import Vec, add, clamp
from hand_puppet_nodes.posing import curves, reaching


@kernel
@allocates_nothing
def sample(times: Floats, local_poses: Floats, seconds: float, local_pose: Floats) -> None:
    """Fills `local_pose` from `local_poses`, (frames, n + 1, 4), at a time.

    It holds the first and the last.
    """
    before, after = 0, len(times) - 1
    while after - before > 1:
        middle = (before + after) // 2
        before, after = (middle, after) if times[middle] <= seconds else (before, middle)
    fraction = clamp((seconds - times[before]) / max(times[after] - times[before], 1e-12), 0.0, 1.0)
    for row in range(len(local_pose)):
        is_rotation, cosine, square = row < len(local_pose) - 1, 0.0, 0.0
        for part in range(4):
            cosine += local_poses[before, row, part] * local_poses[after, row, part]
        late = -fraction if is_rotation and cosine < 0.0 else fraction
        for part in range(4):
            value = (1.0 - fraction) * local_poses[before, row, part] + late * local_poses[
                after, row, part
            ]
            local_pose[row, part], square = value, square + value * value
        for part in range(4 if is_rotation else 0):
            local_pose[row, part] /= math.sqrt(square)


@kernel
def blend(local_pose: Floats, other: Floats, rows: Flags, weight: float) -> None:
    """Moves these rows of `local_pose` towards `other` by `weight`, in place."""
    last = len(local_pose) - 1
    for row in range(last):
        if rows[row]:
            _put(local_pose, row, slerp(_row(local_pose, row), _row(other, row), weight))
    for axis in range(3 if rows[last] else 0):
        local_pose[last, axis] += weight * (other[last, axis] - local_pose[last, axis])


@kernel
def add_change(local_pose: Floats, start: Floats, end: Floats, rows: Flags, weight: float) -> None:
    """Adds `weight` times the change from `start` to `end` to these rows, in place."""
    last = len(local_pose) - 1
    for row in range(last):
        if rows[row]:
            change = slerp(IDENTITY, multiply(inverse(_row(start, row)), _row(end, row)), weight)
            _put(local_pose, row, multiply(_row(local_pose, row), change))
    for axis in range(3 if rows[last] else 0):
        local_pose[last, axis] += weight * (end[last, axis] - start[last, axis])


@kernel
def carry(local_pose: Floats, hips: int, position: Vec, rotation: Quat) -> None:
    """Rotates a whole local pose about the origin, and then translates it, in place."""
    place = add(
        position, rotate(rotation, (local_pose[-1, 0], local_pose[-1, 1], local_pose[-1, 2]))
    )
    local_pose[-1, 0], local_pose[-1, 1], local_pose[-1, 2] = place
    _put(local_pose, hips, multiply(rotation, _row(local_pose, hips)))


def warm_up(local_pose: Floats) -> None:
    """Runs every kernel once, so that the bus's thread never waits for one to be compiled."""
    rows, copy = np.ones(len(local_pose), bool), np.empty(local_pose.shape)
    sample(np.zeros(1), local_pose[None].astype("f"), 0.0, copy)
    blend(copy, local_pose, rows, 1.0)
    add_change(copy, local_pose, local_pose, rows, 1.0)
    carry(copy, 0, (0.0, 0.0, 0.0), IDENTITY)
    curves.warm_up()
    reaching.warm_up()


# By index, since numba counts a reference for each slice, which takes longer than the sums do.
@portable
def _row(local_pose: Floats, row: int) -> Quat:
    return local_pose[row, 0], local_pose[row, 1], local_pose[row, 2], local_pose[row, 3]


@portable
def _put(local_pose: Floats, row: int, value: Quat) -> None:
    local_pose[row, 0], local_pose[row, 1], local_pose[row, 2], local_pose[row, 3] = value
