"""One iteration of as-rigid-as-possible deformation, with cells of spokes and rims."""

import math

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.geometry.compiled import Floats, allocates_nothing, kernel, portable
from hand_puppet_nodes.geometry.quaternions import Quat, multiply, normalised, put_quat, quat
from hand_puppet_nodes.geometry.vectors import Vec, add, cross, dot, put, scale, sub, vec

Places = NDArray[np.uint32]  # unsigned, which spares a test for negative indices
Matrix = tuple[Vec, Vec, Vec]  # its columns

_CLOSE_ENOUGH = 1e-3  # the square of a step in radians, after which the next would be its square


@kernel
@allocates_nothing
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
        for column in range(3):
            for row in range(3):
                term = first[row] * pulls[index, 0, column] + second[row] * pulls[index, 1, column]
                cells[a, column, row] += term
                cells[b, column, row] += term
                cells[c, column, row] += term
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
def gather_pulls(triangles: Places, pulls: Floats, cells: Floats, forces: Floats) -> None:
    """Fills `forces` with the Laplacian that each point would have if every cell were rigid."""
    forces[:] = 0.0
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        for row in range(3):
            first = second = 0.0
            for column in range(3):
                mean = (cells[a, column, row] + cells[b, column, row] + cells[c, column, row]) / 3
                first += mean * pulls[index, 0, column]
                second += mean * pulls[index, 1, column]
            forces[a, row] -= first + second
            forces[b, row] += first
            forces[c, row] += second


@kernel
@allocates_nothing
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
            put(normals[corner], add(vec(normals[corner]), normal))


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
            step = scale(add(step, scale(last, torque[2])), 0.5 / volume)
            square = 4 * dot(step, step)
            step = scale(step, 1 / math.sqrt(max(square, 1.0)))
        else:  # far from it: go with the torque, or be nudged off a point of balance
            strength = math.sqrt(dot(torque, torque))
            if strength + abs(xx) + abs(yy) + abs(zz) == 0.0:
                break
            step, square = (
                scale(torque, 0.3 / strength) if strength > 0.0 else (0.2, 0.1, 0.15),
                1.0,
            )
        rotation = normalised(multiply(rotation, (step[0], step[1], step[2], 1.0)))
        if square < _CLOSE_ENOUGH:
            break
    return rotation


def identities(count: int) -> Floats:
    return np.tile([0.0, 0.0, 0.0, 1.0], (count, 1))
