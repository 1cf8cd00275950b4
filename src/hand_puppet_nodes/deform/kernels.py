"""One iteration of as-rigid-as-possible deformation, with cells of spokes and rims."""

import math

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.geometry.compiled import (
    Floats,
    allocates_nothing,
    fast_math,
    kernel,
    portable,
)
from hand_puppet_nodes.geometry.quaternions import Quat, multiply, put_quat, quat
from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    add,
    cross,
    dot,
    moved,
    put,
    scale,
    sub,
    vec,
)

Places = NDArray[np.uint32]  # unsigned, which spares a test for negative indices
Matrix = tuple[Vec, Vec, Vec]  # its columns

_CLOSE_ENOUGH = 1e-3  # the square of a step in radians, after which the next would be its square


@kernel
@allocates_nothing
@fast_math
def fit_cells(
    triangles: Places, pulls: Floats, points: Floats, rotations: Floats, cells: Floats
) -> float:
    """Turns each cell to fit, leaving its matrix in `cells`. Returns the sum of their agreement.

    `pulls` (triangles, 2, 3) are the Laplacian of each triangle at rest, at its last two corners.
    """
    cells[:] = 0.0
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        first, second = sub(vec(points[b]), vec(points[a])), sub(vec(points[c]), vec(points[a]))
        one, other = vec(pulls[index, 0]), vec(pulls[index, 1])
        x = moved(scale(first, one[0]), second, other[0])
        y = moved(scale(first, one[1]), second, other[1])
        z = moved(scale(first, one[2]), second, other[2])
        for corner in (a, b, c):
            _add_to(cells[corner, 0], x)
            _add_to(cells[corner, 1], y)
            _add_to(cells[corner, 2], z)
    agreement = 0.0
    for index in range(len(points)):
        wanted = (vec(cells[index, 0]), vec(cells[index, 1]), vec(cells[index, 2]))
        rotation = _nearest_rotation(wanted, quat(rotations[index]))
        put_quat(rotations[index], rotation)
        columns = _matrix(rotation)
        for column in range(3):
            put(cells[index, column], columns[column])
            agreement += dot(columns[column], wanted[column])
    return agreement


@kernel
@allocates_nothing
@fast_math
def gather_pulls(triangles: Places, pulls: Floats, cells: Floats, forces: Floats) -> None:
    """Fills `forces` with the Laplacian that each point would have if every cell were rigid."""
    forces[:] = 0.0
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        first = second = ZERO
        for column in range(3):
            total = add(add(vec(cells[a, column]), vec(cells[b, column])), vec(cells[c, column]))
            first = moved(first, total, pulls[index, 0, column] / 3)
            second = moved(second, total, pulls[index, 1, column] / 3)
        _add_to(forces[a], scale(add(first, second), -1.0))
        _add_to(forces[b], first)
        _add_to(forces[c], second)


@kernel
@allocates_nothing
@fast_math
def substitute(starts: Places, rows: Places, lower: Floats, diagonal: Floats, x: Floats) -> None:
    """Solves L D Lᵀ for three columns at once, in place. L is by columns, below its diagonal."""
    for column in range(len(diagonal)):
        a, b, c = x[column, 0], x[column, 1], x[column, 2]
        for entry in range(starts[column], starts[column + 1]):
            row, value = rows[entry], lower[entry]
            x[row, 0] -= value * a
            x[row, 1] -= value * b
            x[row, 2] -= value * c
    for column in range(len(diagonal) - 1, -1, -1):
        a, b, c = scale(vec(x[column]), 1 / diagonal[column])
        for entry in range(starts[column], starts[column + 1]):
            row, value = rows[entry], lower[entry]
            a, b, c = a - value * x[row, 0], b - value * x[row, 1], c - value * x[row, 2]
        put(x[column], (a, b, c))


@kernel
@allocates_nothing
def add_normals(triangles: Places, points: Floats, normals: Floats) -> None:
    """Adds each triangle's normal, weighted by its area, to the normals of its corners."""
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        normal = cross(sub(vec(points[b]), vec(points[a])), sub(vec(points[c]), vec(points[a])))
        for corner in (a, b, c):
            _add_to(normals[corner], normal)


@portable
def _add_to(row: Floats, vector: Vec) -> None:
    put(row, add(vec(row), vector))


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
