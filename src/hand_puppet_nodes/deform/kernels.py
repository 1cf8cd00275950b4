"""One iteration of as-rigid-as-possible deformation, with cells of spokes and rims.

A point or a force is a row of lanes: x, y, z and 0. So is each column of a cell's matrix.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.geometry.compiled import (
    Floats,
    allocates_nothing,
    fast_math,
    inlines_calls,
    kernel,
    portable,
)
from hand_puppet_nodes.geometry.lanes import Lanes, load, load_three, spread, store
from hand_puppet_nodes.geometry.quaternions import Quat, multiply, put_quat, quat
from hand_puppet_nodes.geometry.vectors import Vec, add, cross, dot, put, scale, sub, vec

Places = NDArray[np.uint32]  # unsigned, which spares a test for negative indices
Matrix = tuple[Vec, Vec, Vec]  # its columns

_CLOSE_ENOUGH = 1e-3  # the square of a step in radians, after which the next would be its square


@kernel
@allocates_nothing
@fast_math
@inlines_calls
def fit_cells(
    triangles: Places, pulls: Floats, points: Floats, rotations: Floats, cells: Floats
) -> float:
    """Turns each cell to fit, leaving its matrix in `cells`. Returns the sum of their agreement.

    `pulls` (triangles, 2, 3) are the Laplacian of each triangle at rest, at its last two corners.
    """
    for row in range(len(cells)):
        store(cells, row, 0.0)
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        first, second = load(points, b) - load(points, a), load(points, c) - load(points, a)
        for column in range(3):
            wanted = first * pulls[index, 0, column] + second * pulls[index, 1, column]
            _add_to(cells, 3 * a + column, wanted)
            _add_to(cells, 3 * b + column, wanted)
            _add_to(cells, 3 * c + column, wanted)
    agreement = 0.0
    for index in range(len(points)):
        x, y, z = cells[3 * index], cells[3 * index + 1], cells[3 * index + 2]
        wanted = vec(x), vec(y), vec(z)
        rotation = _nearest_rotation(wanted, quat(rotations[index]))
        put_quat(rotations[index], rotation)
        columns = _matrix(rotation)
        for column in range(3):
            put(cells[3 * index + column], columns[column])
            agreement += dot(columns[column], wanted[column])
    return agreement


@kernel
@allocates_nothing
@fast_math
@inlines_calls
def gather_pulls(triangles: Places, pulls: Floats, cells: Floats, forces: Floats) -> None:
    """Fills `forces` with the Laplacian that each point would have if every cell were rigid."""
    for row in range(len(forces)):
        store(forces, row, 0.0)
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        total = add(
            add(load_three(cells, 3 * a), load_three(cells, 3 * b)), load_three(cells, 3 * c)
        )
        first, second = dot(total, vec(pulls[index, 0])) / 3, dot(total, vec(pulls[index, 1])) / 3
        _add_to(forces, a, -(first + second))
        _add_to(forces, b, first)
        _add_to(forces, c, second)


@kernel
@allocates_nothing
@fast_math
def substitute(starts: Places, rows: Places, lower: Floats, diagonal: Floats, x: Floats) -> None:
    """Solves L D Lᵀ for every lane at once, in place. L is by columns, below its diagonal."""
    for column in range(len(diagonal)):
        known = load(x, column)
        for entry in range(starts[column], starts[column + 1]):
            _add_to(x, rows[entry], -lower[entry] * known)
    for column in range(len(diagonal) - 1, -1, -1):
        start, stop = np.int64(starts[column]), np.int64(starts[column + 1])
        # Two sums, so that each product need not wait for the last. The newest rows come last.
        one, other = load(x, column) / diagonal[column], spread(0.0)
        for entry in range(stop - 1, start, -2):
            one = one - lower[entry] * load(x, rows[entry])
            other = other - lower[entry - 1] * load(x, rows[entry - 1])
        if (stop - start) % 2:
            one = one - lower[start] * load(x, rows[start])
        store(x, column, one + other)


@kernel
@allocates_nothing
def add_normals(triangles: Places, points: Floats, normals: Floats) -> None:
    """Adds each triangle's normal, weighted by its area, to the normals of its corners."""
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        normal = cross(sub(vec(points[b]), vec(points[a])), sub(vec(points[c]), vec(points[a])))
        for corner in (a, b, c):
            put(normals[corner], add(vec(normals[corner]), normal))


@portable
def _add_to(rows: Floats, row: int, values: Lanes) -> None:
    store(rows, row, load(rows, row) + values)


@portable
def _matrix(rotation: Quat) -> Matrix:
    x, y, z, w = rotation
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )


@portable
def _nearest_rotation(wanted: Matrix, rotation: Quat) -> Quat:
    """The rotation nearest to a matrix, by Newton's method from the last one that was found."""
    for _ in range(30):
        x, y, z = _matrix(rotation)
        xx, yy, zz = dot(x, wanted[0]), dot(y, wanted[1]), dot(z, wanted[2])
        xy, yx, xz = dot(x, wanted[1]), dot(y, wanted[0]), dot(x, wanted[2])
        zx, yz, zy = dot(z, wanted[0]), dot(y, wanted[2]), dot(z, wanted[1])
        torque = (zy - yz, xz - zx, yx - xy)
        a, b, c = -(xy + yx) / 2, -(xz + zx) / 2, -(yz + zy) / 2
        first, second, third = (yy + zz, a, b), (a, xx + zz, c), (b, c, xx + yy)
        last = cross(first, second)
        volume = dot(last, third)
        if first[0] > 0.0 and last[2] > 0.0 and volume > 0.0:
            step = add(
                scale(cross(second, third), torque[0]), scale(cross(third, first), torque[1])
            )
            step, real = add(step, scale(last, torque[2])), 2 * volume
        else:  # far from it: go with the torque, or be nudged off a point of balance
            strength = math.sqrt(dot(torque, torque))
            if strength + abs(xx) + abs(yy) + abs(zz) == 0.0:
                break
            step, real = (torque, strength / 0.3) if strength > 0.0 else ((0.2, 0.1, 0.15), 1.0)
        # The step is the quaternion (step, real), so that it takes only one division.
        square = dot(step, step)
        if 4 * square > real * real:  # it is cut down to about a radian
            real = 2 * math.sqrt(square)
        i, j, k, w = multiply(rotation, (step[0], step[1], step[2], real))
        factor = 1 / math.sqrt(square + real * real)
        rotation = (factor * i, factor * j, factor * k, factor * w)
        if 4 * square < _CLOSE_ENOUGH * real * real:
            break
    return rotation


def identities(count: int) -> Floats:
    return np.tile([0.0, 0.0, 0.0, 1.0], (count, 1))
