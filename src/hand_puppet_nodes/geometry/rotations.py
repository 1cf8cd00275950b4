"""Arrays of rotations and vectors, such as one for each frame of a clip."""

import math
import warnings
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hand_puppet_nodes.geometry import rotation_kernels as kernels
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY

# Each axis in the middle once. In FBX, Maya and Blender cannot be made to agree on yzx and zxy.
_ORDERS = ("xyz", "xzy", "yxz")
_CLEAR_OF_LOCK = np.radians(60)


class Rotation:
    """One rotation or an array of them, with the methods and meanings of scipy's `Rotation`.

    scipy's takes thirty times as long over a product, and most of a second to import. It is still
    used for the conversions that are seldom needed.
    """

    def __init__(self, unit_quaternions: Floats) -> None:
        self._quaternions = unit_quaternions

    @classmethod
    def identity(cls, count: int | None = None) -> "Rotation":
        return cls(np.tile(IDENTITY, 1 if count is None else (count, 1)))

    @classmethod
    def from_quat(cls, quaternions: ArrayLike) -> "Rotation":
        return cls(_by_row(kernels.normalise, 4, (quaternions, 4)))

    @classmethod
    def from_rotvec(cls, vectors: ArrayLike) -> "Rotation":
        return cls(_by_row(kernels.from_rotation_vectors, 4, (vectors, 3)))

    @classmethod
    def from_matrix(cls, matrices: ArrayLike) -> "Rotation":
        return cls(_scipy().from_matrix(matrices).as_quat())

    @classmethod
    def from_euler(cls, order: str, angles: ArrayLike, degrees: bool = False) -> "Rotation":
        """An `order` in lower case is about fixed axes, and one in capitals about moving ones."""
        halves = np.atleast_1d(np.asarray(angles, float))
        halves = (np.radians(halves) if degrees else halves) / 2
        steps = np.zeros((len(order), *halves.shape[:-1], 4))
        for step, axis in enumerate(map("xyz".index, order.lower())):
            steps[step, ..., axis] = np.sin(halves[..., step])
            steps[step, ..., 3] = np.cos(halves[..., step])
        compose = cls.__mul__ if order.isupper() else lambda first, second: second * first
        return reduce(compose, map(cls, steps))

    def as_quat(self, canonical: bool = False) -> Floats:
        """The quaternions, as x, y, z and w. If they are `canonical`, w is never negative."""
        own = self._quaternions
        return np.where(own[..., 3:] < 0, -own, own) if canonical else own.copy()

    def as_rotvec(self) -> Floats:
        return _by_row(kernels.to_rotation_vectors, 3, (self._quaternions, 4))

    def as_matrix(self) -> Floats:
        rows = _by_row(kernels.to_matrices, 9, (self._quaternions, 4))
        return rows.reshape(*rows.shape[:-1], 3, 3)

    def as_euler(self, order: str, degrees: bool = False) -> Floats:
        return cast(Floats, _scipy().from_quat(self._quaternions).as_euler(order, degrees))

    def magnitude(self) -> Floats:
        return np.asarray(np.linalg.norm(self.as_rotvec(), axis=-1))

    def mean(self) -> "Rotation":
        return Rotation(np.linalg.eigh(self._quaternions.T @ self._quaternions)[1][:, -1])

    def inv(self) -> "Rotation":
        return Rotation(inverses(self._quaternions))

    def apply(self, vectors: ArrayLike) -> NDArray[np.float64]:
        return _by_row(kernels.apply, 3, (self._quaternions, 4), (vectors, 3))

    def __mul__(self, first: "Rotation") -> "Rotation":
        return Rotation(products(self._quaternions, first._quaternions))

    def __len__(self) -> int:
        return len(self._quaternions[..., 0])

    def __getitem__(self, index: Any) -> "Rotation":
        return Rotation(self._quaternions[index].copy())

    def __setitem__(self, index: Any, rotations: "Rotation") -> None:
        self._quaternions[index] = rotations._quaternions

    def __iter__(self) -> Iterator["Rotation"]:
        return map(Rotation, self._quaternions)


def _scipy() -> Any:
    from scipy.spatial import transform

    return transform.Rotation


def _by_row(
    kernel: Callable[..., None], width: int, *arguments: tuple[ArrayLike, int]
) -> NDArray[np.float64]:
    """Runs a kernel over broadcast arguments, each given with the width of its rows."""
    arrays = [np.asarray(values, float) for values, _ in arguments]
    shape, tables = arrays[0].shape[:-1], []
    if shape != arrays[-1].shape[:-1]:
        shape = np.broadcast_shapes(shape, arrays[-1].shape[:-1])
    for array, (_, columns) in zip(arrays, arguments, strict=True):
        if array.shape[-1:] != (columns,):
            raise ValueError(f"an array of shape {array.shape} is not of rows of {columns}")
        if array.size not in (columns, columns * math.prod(shape)):
            array = np.broadcast_to(array, (*shape, columns))
        # numba compiles anew for each kind of array, so it is given one kind only.
        tables.append((array if array.flags.carray else array.copy()).reshape(-1, columns))
    out = np.empty((*shape, width))
    kernel(*tables, out.reshape(-1, width))
    return out


def dots(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis, which is kept so that they can scale vectors."""
    products: Floats = np.einsum("...i,...i", a, b)[..., None]
    return products


def units(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.sqrt(dots(vectors, vectors)), 1e-12)
    return scaled


def products(*factors: Floats) -> Floats:
    """The normalised products of arrays of quaternions. The last factor is applied first."""
    return reduce(lambda a, b: _by_row(kernels.compose, 4, (a, 4), (b, 4)), factors)


def inverses(quaternions: Floats) -> Floats:
    result = np.negative(quaternions, dtype=float)
    result[..., 3] = quaternions[..., 3]
    return result


def arcs(starts: Floats, ends: Floats) -> Rotation:
    """The shortest rotations from some directions to others."""
    return Rotation(_by_row(kernels.arcs, 4, (starts, 3), (ends, 3)))


def bases(x_axes: Floats, z_hints: Floats) -> Rotation:
    """The rotations whose x is given, and whose z is as near its hint as it can be."""
    x = units(np.where(x_axes.any(axis=-1, keepdims=True), x_axes, (1.0, 0.0, 0.0)))
    y = units(np.cross(z_hints + 1e-9 * np.array([0.6, 0.1, 0.8]), x))
    matrices = np.stack(np.broadcast_arrays(x, y, np.cross(x, y)), axis=-1)
    return Rotation(_scipy().from_matrix(matrices, assume_valid=True).as_quat())


def blend(starts: Rotation, ends: Rotation, fractions: Floats | float) -> Rotation:
    return starts * Rotation.from_rotvec((starts.inv() * ends).as_rotvec() * fractions)


def twists(rotations: Rotation, axis: Floats) -> Floats:
    """The angle by which each rotation twists about a unit axis, in radians."""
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
        angles = rotations.as_euler(order)
    twins = angles * (1, -1, 1) + np.pi  # the same rotations
    kept, swapped = (1 - np.cos(one[1:] - angles[:-1]) for one in (angles, twins))
    use_twin = np.logical_xor.accumulate(np.r_[False, swapped.sum(axis=1) < kept.sum(axis=1)])
    return cast(Floats, np.unwrap(np.where(use_twin[:, None], twins, angles), axis=0))


def smoothest_euler_angles(rotations: Rotation) -> tuple[str, Floats]:
    """An order of fixed axes and its angles: the first order to avoid gimbal lock, or the best."""
    tried = {}
    for order in _ORDERS:
        tried[order] = euler_angles(rotations, order)
        if abs(tried[order][:, 1]).max() < _CLEAR_OF_LOCK:
            return order, tried[order]
    return min(tried.items(), key=lambda entry: float((np.diff(entry[1], axis=0) ** 2).sum()))
