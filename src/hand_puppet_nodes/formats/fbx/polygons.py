"""Triangulating polygons with any number of corners."""

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.formats.fbx.transforms import Floats

_MOST_CORNERS = 200  # cutting ears is slow, so a larger face is always a fan


def triangulated(points: Floats, faces: NDArray[np.int64]) -> NDArray[np.int64]:
    """(n, 3) indices into `points`. Each row of `faces` is a face's first point and its count."""
    triangles = []
    for size in np.unique(faces[faces[:, 1] > 2, 1]):
        rings = faces[faces[:, 1] == size, :1] + np.arange(size)
        outlines = points[rings] - points[rings[:, :1]]
        areas = np.cross(outlines[:, 1:-1], outlines[:, 2:])  # of a fan from the first corner
        normals = areas.sum(axis=1)
        folded = (np.einsum("fti,fi->ft", areas, normals) < 0).any(axis=1) & (size <= _MOST_CORNERS)
        fan = [(0, corner, corner + 1) for corner in range(1, size - 1)]
        triangles.append(rings[~folded][:, fan].reshape(-1, 3))
        for ring, normal in zip(rings[folded], normals[folded], strict=True):
            triangles.append(ring[_ears(points[ring], normal)])
    return np.vstack(triangles)


def _ears(outline: Floats, normal: Floats) -> NDArray[np.int64]:
    """Triangulates a concave polygon by ear clipping."""
    ring, ears = np.arange(len(outline)), []
    while len(ring) > 2:
        for place in range(len(ring)):
            ear = ring[[place - 2, place - 1, place]]
            corners = outline[ear]
            inwards = np.cross(normal, corners[[1, 2, 0]] - corners)
            depths = np.einsum("pci,ci->pc", outline[ring, None] - corners, inwards)
            others = (outline[ring, None] != corners).any(axis=2).all(axis=1)
            if depths[place, 0] > 0 and not (depths[others] >= 0).all(axis=1).any():
                break
        ears.append(ear)
        ring = ring[ring != ear[1]]
    return np.array(ears)
