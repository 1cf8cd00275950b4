"""Transforms as 4x4 matrices, and as poses: rows of a translation, a quaternion and a scale."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

# As the rest of the project has them, but without numba, which the reader would wait for.
Floats = NDArray[np.floating[Any]]
SHIFT, TURN, SIZE = slice(0, 3), slice(3, 7), slice(7, 10)
PATHS = {"translation": SHIFT, "rotation": TURN, "scale": SIZE}


def finite(values: Any) -> Floats:
    numbers = np.array(values, float)
    if not np.isfinite(numbers).all():
        raise ValueError("a value is not a number")
    return numbers


def from_columns(columns: Any) -> Floats:
    """One of ufbx's matrices."""
    return np.vstack([finite(columns).T, (0, 0, 0, 1)])


def composed(poses: Floats) -> Floats:
    matrices = np.zeros((*poses.shape[:-1], 4, 4))
    turns = Rotation.from_quat(poses[..., TURN]).as_matrix()
    matrices[..., :3, :3] = turns * poses[..., None, SIZE]
    matrices[..., :3, 3], matrices[..., 3, 3] = poses[..., SHIFT], 1
    return matrices


def decomposed(matrices: Floats, like: Floats) -> Floats:
    """The nearest poses, with any mirror on the same axes as in similar ones."""
    signs = np.where(like[..., SIZE] < 0, -1.0, 1.0)
    left, _, right = np.linalg.svd(matrices[..., :3, :3] * signs[..., None, :])
    turns = left @ right
    turns *= np.sign(np.linalg.det(turns))[..., None, None]
    sizes = (turns * matrices[..., :3, :3]).sum(axis=-2)
    return np.concatenate([matrices[..., :3, 3], Rotation.from_matrix(turns).as_quat(), sizes], -1)


def moved(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def turned_normals(normals: Floats, matrix: Floats) -> Floats:
    turned = normals @ np.linalg.pinv(matrix[:3, :3])
    sizes = np.linalg.norm(turned, axis=1, keepdims=True)
    return np.where(sizes > 0, turned / np.maximum(sizes, 1e-30), (0, 1, 0))


def wound(triangles: NDArray[np.int64], matrix: Floats) -> NDArray[np.int64]:
    """Still facing outwards after their points have gone through a matrix, which may mirror."""
    return triangles[:, ::-1] if np.linalg.det(matrix) < 0 else triangles
