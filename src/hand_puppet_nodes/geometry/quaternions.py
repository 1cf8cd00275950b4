"""Unit quaternions as (x, y, z, w) tuples."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, in_kernels, portable
from hand_puppet_nodes.geometry.vectors import (
    FORWARD,
    UP,
    Vec,
    clamp,
    cross,
    dot,
    length,
    perpendicular,
    scale,
    unit,
    vec,
)

Quat = tuple[float, float, float, float]

IDENTITY: Quat = (0.0, 0.0, 0.0, 1.0)

_SHORT_ARC = 0.99  # a cosine, above which two terms of a series give the arc to 1e-6 radians


@in_kernels(lambda row: (*vec(row), np.float64(row[3])))
def quat(row: Floats) -> Quat:
    x, y, z, w = row.tolist()[:4]
    return (x, y, z, w)


@portable
def put_quat(row: Floats, value: Quat) -> None:
    row[0], row[1], row[2], row[3] = value


@portable
def normalised(q: Quat) -> Quat:
    norm = math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    return (q[0] / norm, q[1] / norm, q[2] / norm, q[3] / norm) if norm > 1e-12 else IDENTITY


@portable
def inverse(q: Quat) -> Quat:
    return (-q[0], -q[1], -q[2], q[3])


@portable
def multiply(a: Quat, b: Quat) -> Quat:
    """The rotation `b` followed by `a`."""
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    )


@portable
def rotate(q: Quat, v: Vec) -> Vec:
    x, y, z, w = q
    tx, ty, tz = (
        2.0 * (y * v[2] - z * v[1]),
        2.0 * (z * v[0] - x * v[2]),
        2.0 * (x * v[1] - y * v[0]),
    )
    return (
        v[0] + w * tx + y * tz - z * ty,
        v[1] + w * ty + z * tx - x * tz,
        v[2] + w * tz + x * ty - y * tx,
    )


@portable
def from_rotation_vector(v: Vec) -> Quat:
    angle = length(v)
    factor = math.sin(angle / 2.0) / angle if angle > 1e-12 else 0.5
    return (v[0] * factor, v[1] * factor, v[2] * factor, math.cos(angle / 2.0))


@portable
def to_rotation_vector(q: Quat) -> Vec:
    axis = (q[0], q[1], q[2])
    sine = length(axis)
    factor = 2.0 * math.atan2(sine, abs(q[3])) / sine if sine > 1e-12 else 2.0
    return scale(axis, math.copysign(factor, q[3]))


@portable
def slerp(a: Quat, b: Quat, fraction: float) -> Quat:
    if fraction >= 1.0:
        return b
    step = to_rotation_vector(multiply(inverse(a), b))
    return multiply(a, from_rotation_vector(scale(step, fraction)))


@portable
def along_chord(fraction: float, cosine: float) -> float:
    """Where the chord between two quaternions passes under this fraction of their arc."""
    left = 1.0 - fraction
    if cosine > _SHORT_ARC:
        return fraction + fraction * left * (left - fraction) * (1.0 - cosine) / 3.0
    angle = math.acos(cosine)
    return math.sin(fraction * angle) / (math.sin(fraction * angle) + math.sin(left * angle))


@portable
def arc(start: Vec, end: Vec) -> Quat:
    """The shortest rotation from one unit vector to another."""
    w = 1.0 + dot(start, end)
    x, y, z = cross(start, end) if w > 1e-12 else perpendicular(start, UP)
    return normalised((x, y, z, w))


@portable
def from_axes(x_axis: Vec, z_hint: Vec) -> Quat:
    """The rotation whose x is `x_axis` and whose z is as near `z_hint` as it can be."""
    x = unit(x_axis, FORWARD)
    z = perpendicular(x, z_hint)
    y = cross(z, x)
    # Each row below is the quaternion times four times one of its components.
    if x[0] + y[1] + z[2] > 0.0:
        q = (y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2])
    elif x[0] >= y[1] and x[0] >= z[2]:
        q = (1.0 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1])
    elif y[1] >= z[2]:
        q = (x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2])
    else:
        q = (x[2] + z[0], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0])
    return normalised(q)


def from_euler(angles: Vec) -> Quat:
    """Roll about x, then pitch about y, then yaw about z, all fixed axes."""
    roll, pitch, yaw = angles[0] / 2, angles[1] / 2, angles[2] / 2
    sine, cosine = math.sin(pitch), math.cos(pitch)
    x, w = math.sin(roll), math.cos(roll)
    x, y, z, w = cosine * x, sine * w, -sine * x, cosine * w
    sine, cosine = math.sin(yaw), math.cos(yaw)
    return (
        cosine * x - sine * y,
        cosine * y + sine * x,
        cosine * z + sine * w,
        cosine * w - sine * z,
    )


def to_euler(q: Quat) -> Vec:
    x, y, z, w = q
    return (
        math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
        math.asin(clamp(2 * (w * y - z * x), -1.0, 1.0)),
        math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
    )


def mirrored(q: Quat) -> Quat:
    """The same rotation with left and right exchanged."""
    return (-q[0], q[1], -q[2], q[3])
