"""Sampling and blending postures, as `posing/kernels.py` defines them."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, kernel, portable
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, inverse, multiply, rotate, slerp
from hand_puppet_nodes.geometry.vectors import Vec, add, clamp
from hand_puppet_nodes.posing import curves, reaching


@kernel
def sample(times: Floats, postures: Floats, seconds: float) -> Floats:
    """Between the frames on either side. It holds the first and the last."""
    before, after = 0, len(times) - 1
    while after - before > 1:
        middle = (before + after) // 2
        before, after = (middle, after) if times[middle] <= seconds else (before, middle)
    share = clamp((seconds - times[before]) / max(times[after] - times[before], 1e-12), 0.0, 1.0)
    posture = np.empty((postures.shape[1], 4))
    for row in range(len(posture)):
        is_rotation, cosine, square = row < len(posture) - 1, 0.0, 0.0
        for part in range(4):
            cosine += postures[before, row, part] * postures[after, row, part]
        late = -share if is_rotation and cosine < 0.0 else share
        for part in range(4):
            value = (1.0 - share) * postures[before, row, part] + late * postures[after, row, part]
            posture[row, part], square = value, square + value * value
        for part in range(4 if is_rotation else 0):
            posture[row, part] /= math.sqrt(square)
    return posture


@kernel
def blend(posture: Floats, other: Floats, rows: Flags, share: float) -> None:
    """Takes these rows so far towards the other's, in place."""
    last = len(posture) - 1
    for row in range(last):
        if rows[row]:
            _put(posture, row, slerp(_row(posture, row), _row(other, row), share))
    for axis in range(3 if rows[last] else 0):
        posture[last, axis] += share * (other[last, axis] - posture[last, axis])


@kernel
def add_change(posture: Floats, start: Floats, end: Floats, rows: Flags, share: float) -> None:
    """Gives these rows so much of the change from `start` to `end`, in place."""
    last = len(posture) - 1
    for row in range(last):
        if rows[row]:
            change = slerp(IDENTITY, multiply(inverse(_row(start, row)), _row(end, row)), share)
            _put(posture, row, multiply(_row(posture, row), change))
    for axis in range(3 if rows[last] else 0):
        posture[last, axis] += share * (end[last, axis] - start[last, axis])


@kernel
def carry(posture: Floats, hips: int, position: Vec, rotation: Quat) -> None:
    """Rotates and then moves all of it, in place."""
    place = add(position, rotate(rotation, (posture[-1, 0], posture[-1, 1], posture[-1, 2])))
    posture[-1, 0], posture[-1, 1], posture[-1, 2] = place
    _put(posture, hips, multiply(rotation, _row(posture, hips)))


def warm_up(posture: Floats) -> None:
    """So that the graph's thread does not compile them."""
    rows, copy = np.ones(len(posture), bool), sample(np.zeros(1), posture[None].astype("f"), 0.0)
    blend(copy, posture, rows, 1.0)
    add_change(copy, posture, posture, rows, 1.0)
    carry(copy, 0, (0.0, 0.0, 0.0), IDENTITY)
    curves.warm_up()
    reaching.warm_up()


# By index, since numba counts a reference for each slice, which takes longer than the sums do.
@portable
def _row(posture: Floats, row: int) -> Quat:
    return posture[row, 0], posture[row, 1], posture[row, 2], posture[row, 3]


@portable
def _put(posture: Floats, row: int, value: Quat) -> None:
    posture[row, 0], posture[row, 1], posture[row, 2], posture[row, 3] = value
