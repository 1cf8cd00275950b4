"""Transforms as 4x4 matrices, and as poses: rows of a translation, a quaternion and a scale."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Defined again here so that the reader's process need not import numba, which is slow.
Floats = NDArray[np.floating[Any]]
TRANSLATION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
PATHS = {"translation": TRANSLATION, "rotation": ROTATION, "scale": SCALE}


def finite(values: Any) -> Floats:
    numbers = np.array(values, float)
    if not np.isfinite(numbers).all():
        raise ValueError("a value is not a number")
    return numbers


def from_columns(columns: Any) -> Floats:
    """Converts one of ufbx's matrices to a 4x4 array."""
    return np.vstack([finite(columns).T, (0, 0, 0, 1)])


def composed(poses: Floats) -> Floats:
    """Converts (..., 10) poses to (..., 4, 4) matrices."""
    matrices = np.zeros((*poses.shape[:-1], 4, 4))
    rotations = _matrices(poses[..., ROTATION])
    matrices[..., :3, :3] = rotations * poses[..., None, SCALE]
    matrices[..., :3, 3], matrices[..., 3, 3] = poses[..., TRANSLATION], 1
    return matrices


def decomposed(matrices: Floats, like: Floats) -> Floats:
    """The poses nearest to these matrices. Any mirroring goes on the axes that `like` has it on."""
    signs = np.where(like[..., SCALE] < 0, -1.0, 1.0)
    left, _, right = np.linalg.svd(matrices[..., :3, :3] * signs[..., None, :])
    rotations = left @ right
    rotations *= np.sign(np.linalg.det(rotations))[..., None, None]
    scales = (rotations * matrices[..., :3, :3]).sum(axis=-2)
    return np.concatenate([matrices[..., :3, 3], _quaternions(rotations), scales], -1)


def moved(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def turned_normals(normals: Floats, matrix: Floats) -> Floats:
    turned = normals @ np.linalg.pinv(matrix[:3, :3])
    norms = np.linalg.norm(turned, axis=1, keepdims=True)
    return np.where(norms > 0, turned / np.maximum(norms, 1e-30), (0, 1, 0))


def wound(triangles: NDArray[np.int64], matrix: Floats) -> NDArray[np.int64]:
    """Reverses the triangles if `matrix` mirrors their points, so that they still face outwards."""
    return triangles[:, ::-1] if np.linalg.det(matrix) < 0 else triangles


# These two spare the reader's process scipy, which takes longer to import than most files to read.
def _matrices(quaternions: Floats) -> Floats:
    unit = quaternions / np.linalg.norm(quaternions, axis=-1, keepdims=True)
    crossing = np.cross(np.eye(3), unit[..., None, :3])
    matrices: Floats = np.eye(3) + 2 * (unit[..., 3:, None] * crossing + crossing @ crossing)
    return matrices


def _quaternions(matrices: Floats) -> Floats:
    """The nearest quaternion to each rotation matrix, as the main eigenvector of 4 q q' - 1."""
    trace = np.trace(matrices, axis1=-2, axis2=-1)
    lower = np.zeros((*trace.shape, 4, 4))
    lower[..., :3, :3] = matrices + matrices.swapaxes(-1, -2) - trace[..., None, None] * np.eye(3)
    lower[..., 3, :3] = matrices[..., [2, 0, 1], [1, 2, 0]] - matrices[..., [1, 2, 0], [2, 0, 1]]
    lower[..., 3, 3] = trace
    main: Floats = np.linalg.eigh(lower)[1][..., -1]
    return main * np.where(main[..., 3:] < 0, -1, 1)
