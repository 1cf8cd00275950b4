"""The arithmetic of `Rotation`. Each kernel fills a row of `out` from a row of each argument.

An argument with one row serves for all of them. Products, norms and matrices are summed in the
order that scipy uses, since a character's id is a checksum of numbers that come from them.
"""

import math

from hand_puppet_nodes.geometry.compiled import Floats, allocates_nothing, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    Quat,
    from_rotation_vector,
    put_quat,
    quat,
    rotate,
    to_rotation_vector,
)
from hand_puppet_nodes.geometry.vectors import Vec, cross, dot, length, put, vec


@kernel
@allocates_nothing
def normalise(quaternions: Floats, out: Floats) -> None:
    for row in range(len(out)):
        put_quat(out[row], _unit_quaternion(quat(quaternions[row])))


@kernel
@allocates_nothing
def compose(seconds: Floats, firsts: Floats, out: Floats) -> None:
    for row in range(len(out)):
        x, y, z, w = quat(seconds[_row(seconds, row)])
        a, b, c, d = quat(firsts[_row(firsts, row)])
        i, j, k = cross((x, y, z), (a, b, c))
        real = w * d - x * a - y * b - z * c
        product = (w * a + d * x + i, w * b + d * y + j, w * c + d * z + k, real)
        put_quat(out[row], _unit_quaternion(product))


@kernel
@allocates_nothing
def apply(quaternions: Floats, vectors: Floats, out: Floats) -> None:
    for row in range(len(out)):
        rotation = quat(quaternions[_row(quaternions, row)])
        put(out[row], rotate(rotation, vec(vectors[_row(vectors, row)])))


@kernel
@allocates_nothing
def from_rotation_vectors(vectors: Floats, out: Floats) -> None:
    for row in range(len(out)):
        put_quat(out[row], from_rotation_vector(vec(vectors[row])))


@kernel
@allocates_nothing
def to_rotation_vectors(quaternions: Floats, out: Floats) -> None:
    for row in range(len(out)):
        put(out[row], to_rotation_vector(quat(quaternions[row])))


@kernel
@allocates_nothing
def to_matrices(quaternions: Floats, out: Floats) -> None:
    for row in range(len(out)):
        x, y, z, w = quat(quaternions[row])
        xx, yy, zz, ww = x * x, y * y, z * z, w * w
        put(out[row], (xx - yy - zz + ww, 2 * (x * y - z * w), 2 * (x * z + y * w)))
        put(out[row, 3:], (2 * (x * y + z * w), -xx + yy - zz + ww, 2 * (y * z - x * w)))
        put(out[row, 6:], (2 * (x * z - y * w), 2 * (y * z + x * w), -xx - yy + zz + ww))


@kernel
@allocates_nothing
def arcs(starts: Floats, ends: Floats, out: Floats) -> None:
    for row in range(len(out)):
        start = _unit_vector(vec(starts[_row(starts, row)]))
        end = _unit_vector(vec(ends[_row(ends, row)]))
        cosine = dot(start, end)
        x, y, z = cross(start, (0.6, 0.1, 0.8) if cosine < 1e-12 - 1 else end)
        put_quat(out[row], _unit_quaternion((x, y, z, 1 + cosine)))


@portable
def _row(rows: Floats, row: int) -> int:
    return min(row, len(rows) - 1)


@portable
def _unit_vector(v: Vec) -> Vec:
    norm = max(length(v), 1e-12)
    return (v[0] / norm, v[1] / norm, v[2] / norm)


@portable
def _unit_quaternion(q: Quat) -> Quat:
    norm = math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    if not norm > 0.0:
        raise ValueError("a rotation's quaternion is zero, or is not a number")
    return (q[0] / norm, q[1] / norm, q[2] / norm, q[3] / norm)
