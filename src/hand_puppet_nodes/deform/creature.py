"""Something to bend when no mesh is given: a long-necked beast, with y up and facing z."""

from itertools import pairwise

import numpy as np

from hand_puppet_nodes.deform.marks import Marks
from hand_puppet_nodes.geometry.compiled import Floats, Indices

_CELL, _BLEND = 0.036, 0.026

# Each limb is a row of balls, as x, y, z and radius, that are joined up.
_SPINE = (
    *((0, 0.62, -1.32, 0.04), (0, 0.54, -1.05, 0.06), (0, 0.56, -0.75, 0.11)),
    *((0, 0.64, -0.42, 0.22), (0, 0.68, -0.1, 0.3), (0, 0.72, 0.18, 0.26)),
    *((0, 0.92, 0.46, 0.13), (0, 1.2, 0.6, 0.09), (0, 1.48, 0.64, 0.075)),
    *((0, 1.62, 0.7, 0.115), (0, 1.59, 0.88, 0.075)),
)
_PAIRED = (
    ((0.17, 0.6, 0.2, 0.12), (0.2, 0.32, 0.22, 0.08), (0.2, 0.04, 0.22, 0.09)),
    ((0.17, 0.6, -0.33, 0.15), (0.21, 0.32, -0.3, 0.09), (0.21, 0.04, -0.35, 0.1)),
    ((0.075, 1.68, 0.74, 0.036), (0.076, 1.68, 0.745, 0.036)),
)


def creature() -> tuple[Floats, Indices, Marks]:
    """Returns its vertices, its quads, and paint that fixes its feet and gives it two handles."""
    spans = ((-0.42, 0.42), (-0.09, 1.85), (-1.47, 1.08))
    grid = np.stack(np.meshgrid(*(np.arange(*span, _CELL) for span in spans), indexing="ij"), -1)
    folded = np.concatenate([abs(grid[..., :1]), grid[..., 1:]], axis=-1)
    nearness = sum(np.exp(-_distance(folded, limb) / _BLEND) for limb in (_SPINE, *_PAIRED))
    vertices, quads = _net(grid, np.maximum(-_BLEND * np.log(nearness), -grid[..., 1]))
    _, y, z = vertices.T
    marks = Marks.unpack(b"", len(vertices)).painted(y < 0.16, "fixed", 1)
    return vertices, quads, marks.painted(y > 1.5, "handle", 1).painted(z < -1.16, "handle", 2)


def _distance(points: Floats, limb: tuple[tuple[float, ...], ...]) -> Floats:
    least = np.full(points.shape[:-1], np.inf)
    for start, end in pairwise(np.array(limb)):
        along = (end - start)[:3]
        fraction = np.clip((points - start[:3]) @ along / (along @ along), 0, 1)
        balls = start + fraction[..., None] * (end - start)
        least = np.minimum(least, np.linalg.norm(points - balls[..., :3], axis=-1) - balls[..., 3])
    return least


def _net(grid: Floats, field: Floats) -> tuple[Floats, Indices]:
    """Meshes a distance field by surface nets, with a quad across each grid edge that is cut."""
    steps, cells, cuts = np.eye(3, dtype=int), [], []
    for axis in range(3):
        following = np.roll(field, -1, axis)
        cut = (field < 0) != (following < 0)
        fraction = field[cut] / (field[cut] - following[cut])
        cuts.append(grid[cut] + _CELL * fraction[:, None] * steps[axis])
        one, other = steps[(axis + 1) % 3], steps[(axis + 2) % 3]
        ring = np.argwhere(cut)[:, None] - np.array([0 * one, one, one + other, other])
        cells.append(np.where((field[cut] < 0)[:, None, None], ring, ring[:, ::-1]))
    corners = np.unique(np.vstack(cells).reshape(-1, 3), axis=0, return_inverse=True)[1].ravel()
    quads, middles = corners.reshape(-1, 4), np.vstack(cuts)
    for _ in range(2):  # the second time evens out slivers
        sums = [np.bincount(corners, np.repeat(column, 4)) for column in middles.T]
        vertices = np.column_stack(sums) / np.bincount(corners)[:, None]
        middles = vertices[quads].mean(axis=1)
    return vertices, quads
