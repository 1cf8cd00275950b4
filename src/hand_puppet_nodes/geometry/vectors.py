"""Three-vectors as tuples: far quicker than numpy for one at a time, and free in a kernel."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, in_kernels, portable

Vec = tuple[float, float, float]

ZERO: Vec = (0.0, 0.0, 0.0)
FORWARD: Vec = (1.0, 0.0, 0.0)
LEFT: Vec = (0.0, 1.0, 0.0)
UP: Vec = (0.0, 0.0, 1.0)
DOWN: Vec = (0.0, 0.0, -1.0)


@in_kernels(lambda row: (np.float64(row[0]), np.float64(row[1]), np.float64(row[2])))
def vec(row: Floats) -> Vec:
    x, y, z = row.tolist()[:3]
    return (x, y, z)


@portable
def put(row: Floats, value: Vec) -> None:
    row[0], row[1], row[2] = value


@portable
def add(a: Vec, b: Vec) -> Vec:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


@portable
def sub(a: Vec, b: Vec) -> Vec:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


@portable
def scale(a: Vec, factor: float) -> Vec:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


@portable
def moved(a: Vec, direction: Vec, distance: float) -> Vec:
    return (
        a[0] + direction[0] * distance,
        a[1] + direction[1] * distance,
        a[2] + direction[2] * distance,
    )


@portable
def lerp(a: Vec, b: Vec, fraction: float) -> Vec:
    return moved(a, sub(b, a), fraction)


@portable
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@portable
def cross(a: Vec, b: Vec) -> Vec:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@portable
def length(a: Vec) -> float:
    return math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])


@portable
def unit(a: Vec, fallback: Vec) -> Vec:
    norm = length(a)
    return scale(a, 1.0 / norm) if norm > 1e-12 else fallback


@portable
def shortened(a: Vec, longest: float) -> Vec:
    norm = length(a)
    return scale(a, longest / norm) if norm > longest else a


@portable
def perpendicular(direction: Vec, hint: Vec) -> Vec:
    """The unit vector nearest `hint` at right angles to the unit vector `direction`."""
    across = moved(hint, direction, -dot(hint, direction))
    if length(across) < 1e-9:
        across = cross(direction, UP if abs(direction[2]) < 0.9 else FORWARD)
    return scale(across, 1.0 / length(across))


@portable
def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


@portable
def smoothstep(value: float, low: float, high: float) -> float:
    fraction = clamp((value - low) / (high - low), 0.0, 1.0)
    return fraction * fraction * (3.0 - 2.0 * fraction)
