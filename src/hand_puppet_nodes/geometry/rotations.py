"""Rotations by the thousand: one for each frame of a clip."""

import warnings
from typing import cast

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.geometry.compiled import Floats

# Each axis in the middle once. In FBX, Maya and Blender cannot be made to agree on yzx and zxy.
_ORDERS = ("xyz", "xzy", "yxz")
_CLEAR_OF_LOCK = np.radians(60)


def dots(a: Floats, b: Floats) -> Floats:
    """With the last axis kept, so that they scale vectors."""
    products: Floats = (a * b).sum(axis=-1, keepdims=True)
    return products


def units(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.sqrt(dots(vectors, vectors)), 1e-12)
    return scaled


def products(*factors: Floats) -> Floats:
    """Of arrays of quaternions, the last applied first. It is far quicker than scipy's."""
    x, y, z, w = np.moveaxis(factors[0], -1, 0)
    for factor in factors[1:]:
        a, b, c, d = np.moveaxis(factor, -1, 0)
        x, y, z, w = (
            w * a + x * d + y * c - z * b,
            w * b - x * c + y * d + z * a,
            w * c + x * b - y * a + z * d,
            w * d - x * a - y * b - z * c,
        )
    return np.stack([x, y, z, w], axis=-1)


def inverses(quaternions: Floats) -> Floats:
    return np.asarray(quaternions * (-1, -1, -1, 1))


def arcs(starts: Floats, ends: Floats) -> Rotation:
    """The shortest rotations from some directions to others."""
    starts, ends = np.broadcast_arrays(units(starts), units(ends))
    axes, cosines = np.cross(starts, ends), dots(starts, ends)
    axes = np.where(cosines < 1e-12 - 1, np.cross(starts, (0.6, 0.1, 0.8)), axes)
    return Rotation.from_quat(np.concatenate([axes, 1 + cosines], axis=-1))


def bases(x_axes: Floats, z_hints: Floats) -> Rotation:
    """The rotations whose x is given, and whose z is as near its hint as it can be."""
    x = units(np.where(x_axes.any(axis=-1, keepdims=True), x_axes, (1.0, 0.0, 0.0)))
    y = units(np.cross(z_hints + 1e-9 * np.array([0.6, 0.1, 0.8]), x))
    return Rotation.from_matrix(np.stack(np.broadcast_arrays(x, y, np.cross(x, y)), axis=-1))


def blend(starts: Rotation, ends: Rotation, fractions: Floats | float) -> Rotation:
    return starts * Rotation.from_rotvec((starts.inv() * ends).as_rotvec() * fractions)


def twists(rotations: Rotation, axis: Floats) -> Floats:
    """How far each turns about a unit axis, in radians."""
    quaternions = rotations.as_quat(canonical=True)
    angles: Floats = 2 * np.arctan2(quaternions[:, :3] @ axis, quaternions[:, 3])
    return angles


def unroll(quaternions: Floats) -> None:
    """Choose signs along the first axis, in place, so that neighbours take the short way."""
    opposed = np.einsum("...i,...i", quaternions[1:], quaternions[:-1]) < 0
    quaternions[1:][np.logical_xor.accumulate(opposed, axis=0)] *= -1


def euler_angles(rotations: Rotation, order: str) -> Floats:
    """(frames, 3) radians in one of scipy's orders, with no jump that can be avoided."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # exact in gimbal lock too
        angles = rotations.as_euler(order)  # type: ignore[call-overload]
    twins = angles * (1, -1, 1) + np.pi  # the same rotations
    kept, swapped = (1 - np.cos(one[1:] - angles[:-1]) for one in (angles, twins))
    use_twin = np.logical_xor.accumulate(np.r_[False, swapped.sum(axis=1) < kept.sum(axis=1)])
    return cast(Floats, np.unwrap(np.where(use_twin[:, None], twins, angles), axis=0))


def smoothest_euler_angles(rotations: Rotation) -> tuple[str, Floats]:
    """About fixed axes, in the first order that keeps clear of gimbal lock, or else the best."""
    tried = {}
    for order in _ORDERS:
        tried[order] = euler_angles(rotations, order)
        if abs(tried[order][:, 1]).max() < _CLEAR_OF_LOCK:
            return order, tried[order]
    return min(tried.items(), key=lambda entry: float((np.diff(entry[1], axis=0) ** 2).sum()))
