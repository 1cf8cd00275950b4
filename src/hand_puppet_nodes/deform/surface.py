"""A mesh as the solver needs it: its seams closed, and each triangle's cotangent weights."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from hand_puppet_nodes.geometry.compiled import Floats, Indices

_SAME_PLACE = 1e-6  # of the mesh's diagonal
_THINNEST = 1e-5  # of a triangle's perimeter, by which two sides must exceed the third


class Surface:
    def __init__(self, vertices: Floats, triangles: Indices) -> None:
        self.diagonal = float(np.linalg.norm(np.ptp(vertices, axis=0)))
        self.point_of = _welded(vertices, triangles, _SAME_PLACE * self.diagonal)
        self.points = np.empty((self.point_of.max() + 1, 3))
        self.points[self.point_of[::-1]] = vertices[::-1]
        self.vertices, corners = vertices, self.point_of[triangles]
        self.triangles = corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
        self.pieces = _groups(len(self.points), self.triangles, np.roll(self.triangles, 1, axis=1))
        self.weights = _cotangents(self.points[self.triangles])


def _groups(count: int, these: Indices, those: Indices) -> Indices:
    links = sparse.coo_array((np.ones(these.size), (these.ravel(), those.ravel())), (count, count))
    return connected_components(links, directed=False)[1].astype(np.int64)


def _welded(vertices: Floats, triangles: Indices, tolerance: float) -> Indices:
    """Each vertex's point after welding seams. Only open edges join, so touching lips can part."""
    count, following = len(vertices), np.roll(triangles, 1, axis=1)
    edges = np.minimum(triangles, following) * count + np.maximum(triangles, following)
    edges, uses = np.unique(edges, return_counts=True)
    rim = np.unique(np.divmod(edges[uses == 1], count))
    # Exact copies go first, or many at one place would make a great many pairs.
    places, first, copy_of = np.unique(vertices[rim], True, True, axis=0)
    near = KDTree(places).query_pairs(tolerance, output_type="ndarray")
    links = np.vstack([np.column_stack([rim, rim[first][copy_of]]), rim[first][near]])
    return _groups(count, links[:, 0], links[:, 1])


def _cotangents(corners: Floats) -> Floats:
    """(triangles, 3): half the cotangent at each corner. A sliver is given a little width."""
    sides = np.linalg.norm(corners[:, [1, 2, 0]] - corners[:, [2, 0, 1]], axis=2)
    perimeters = sides.sum(axis=1, keepdims=True)
    sides = np.divide(sides, perimeters, out=np.full(sides.shape, 1 / 3), where=perimeters > 0)
    sides += np.maximum(_THINNEST - 1 + 2 * sides.max(axis=1, keepdims=True, initial=0), 0)
    halves, squares = sides.sum(axis=1, keepdims=True) / 2, sides**2
    areas = np.sqrt(halves * (halves - sides).prod(axis=1, keepdims=True))
    return np.asarray((squares.sum(axis=1, keepdims=True) - 2 * squares) / (8 * areas))
