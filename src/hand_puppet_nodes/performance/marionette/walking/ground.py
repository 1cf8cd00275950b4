"""The ground's triangles, and how a foot lies on them. Where there are none, z is 0."""

import math
from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.vectors import ZERO, Vec
from hand_puppet_nodes.performance.marionette.walking.mark import Place, out_of

Tread = Vec  # a height, and how fast it rises along x and along y

MOST_TRIANGLES = 50_000
HIGHEST_STEP = 0.6  # leg lengths; what is higher is passed under, or through

_CELLS = 48  # each way
_MOST_ENTRIES = 1_000_000  # of a triangle in a cell
_STEEPEST = math.tan(math.radians(50))
_FARTHEST = 1e7
_EDGE = 1e-6  # of a triangle, so that no point falls between two
_EVEN, _OVERHANG, _TOE_ROOM = 0.008, 0.25, 0.12  # of a foot's length

# A uniform grid over the ground. `starts` has each cell's first row in the table of triangles.
GRID = np.dtype(
    [("corner", np.float64, 2), ("cell", np.float64, 2), ("starts", np.int64, _CELLS**2 + 1)]
)


@dataclass(frozen=True, eq=False)
class Ground:
    triangles: Floats  # (n, 3, 3) float32, in the character's own world


def ground_of(triangles: Floats) -> Ground:
    """The ground made of those (n, 3, 3) triangles, wound either way, that can be stood on."""
    corners = np.reshape(triangles, (-1, 3, 3))
    corners = corners[(abs(corners) < _FARTHEST).all(axis=(1, 2))].astype(np.float32)
    normals = np.cross(*np.diff(corners.astype(float), axis=1).transpose(1, 0, 2))
    corners = corners[np.hypot(*normals.T[:2]) < _STEEPEST * abs(normals[:, 2])]
    if len(corners) > MOST_TRIANGLES:
        raise PuppetError(f"the ground has more than {MOST_TRIANGLES:,} triangles to stand on")
    ground = Ground(corners)
    if len(corners) and _spans(ground)[3].prod(axis=1).sum() > _MOST_ENTRIES:
        raise PuppetError("the ground has too many large triangles over one another")
    return ground


FLAT = Ground(np.zeros((0, 3, 3), np.float32))


def _spans(ground: Ground) -> tuple[Floats, Floats, Record, Record]:
    """The grid's corner and cell; and each triangle's first cell, and how many it covers."""
    flat = ground.triangles[..., :2].astype(float)
    corner = flat.min(axis=(0, 1))
    cell = (flat.max(axis=(0, 1)) - corner) * (1 + 1e-9) / _CELLS
    first, last = (((end - corner) // cell).astype(np.int64) for end in (flat.min(1), flat.max(1)))
    return corner, cell, first, last - first + 1


def indexed(ground: Ground, grid: Record) -> Floats:
    """Fills `grid`, and returns the table of triangles, sorted by cell.

    A row has a corner, the 2x2 matrix that gives barycentric coordinates, and the two slopes.
    """
    if not len(ground.triangles):
        return np.zeros((0, 9))
    grid["corner"], grid["cell"], first, spans = _spans(ground)
    corners, counts = ground.triangles.astype(float), spans.prod(axis=1)
    edges = corners[:, 1:] - corners[:, :1]
    inverses = np.linalg.inv(edges[..., :2])
    rows = np.hstack([corners[:, 0], inverses.reshape(-1, 4), (inverses @ edges[..., 2:])[..., 0]])
    owners = np.repeat(np.arange(len(rows)), counts)
    nth = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    cells = (first[owners] + np.column_stack(np.divmod(nth, spans[owners, 1]))) @ (_CELLS, 1)
    order = np.argsort(cells, kind="stable")
    grid["starts"] = np.searchsorted(cells[order], np.arange(_CELLS**2 + 1))
    return np.ascontiguousarray(rows[owners[order]])


@portable
def tread_at(grid: Record, rows: Floats, place: Place, ceiling: float) -> Tread:
    """The highest surface at `place` that is under `ceiling`."""
    if len(rows) == 0:
        return ZERO
    across = (place[0] - grid["corner"][0]) / grid["cell"][0]
    along = (place[1] - grid["corner"][1]) / grid["cell"][1]
    if not (0.0 <= across < _CELLS and 0.0 <= along < _CELLS):
        return ZERO
    cell, found = math.floor(across) * _CELLS + math.floor(along), (-math.inf, 0.0, 0.0)
    for index in range(grid["starts"][cell], grid["starts"][cell + 1]):
        row = rows[index]
        x, y = place[0] - row[0], place[1] - row[1]
        u, v = x * row[3] + y * row[5], x * row[4] + y * row[6]
        height = row[2] + x * row[7] + y * row[8]
        if min(u, v, 1.0 - u - v) > -_EDGE and found[0] < height < ceiling:
            found = (height, row[7], row[8])
    return found if found[0] > -math.inf else ZERO


@portable
def foothold(
    grid: Record, rows: Floats, place: Place, heel: float, tip: float, ceiling: float
) -> tuple[Place, Tread]:
    """The nearest place, ahead or behind, at which a foot lies on one surface; and that surface.

    The foot must fit from ankle to ball, and preferably from heel to tip. Failing that, it stays at
    `place`, on the highest thing there.
    """
    foot_length, least = heel + tip, math.inf
    best = place, resting(grid, rows, place, heel, tip, ceiling)
    for attempt in range(15):
        nudge = (attempt + 1) // 2 * (-0.09 if attempt % 2 else 0.09)
        if abs(nudge) >= least:
            break
        at = out_of(place, (nudge * foot_length, 0.0, 0.0))
        tread, cost = tread_at(grid, rows, at, ceiling), abs(nudge)
        for ahead in (-heel - 0.03 * foot_length, 0.55 * tip, tip + _TOE_ROOM * foot_length):
            above = _above(grid, rows, at, tread, ahead, ceiling)
            if abs(above) > _EVEN * foot_length:
                cost += math.inf if above > 0.0 or 0.0 < ahead < tip else _OVERHANG
        if cost < least:
            best, least = (at, tread), cost
    return best


@portable
def resting(
    grid: Record, rows: Floats, place: Place, heel: float, tip: float, ceiling: float
) -> Tread:
    """The surface under a foot's ankle, raised to the highest thing under its sole."""
    tread, highest = tread_at(grid, rows, place, ceiling), 0.0
    for ahead in (-0.9 * heel, 0.5 * tip, 0.92 * tip):
        highest = max(highest, _above(grid, rows, place, tread, ahead, ceiling))
    return (tread[0] + highest, tread[1], tread[2])


@portable
def _above(
    grid: Record, rows: Floats, place: Place, tread: Tread, ahead: float, ceiling: float
) -> float:
    """How far the ground `ahead` of `place` is above the plane of `tread`."""
    end = out_of(place, (ahead, 0.0, 0.0))
    plane = tread[0] + tread[1] * (end[0] - place[0]) + tread[2] * (end[1] - place[1])
    return tread_at(grid, rows, end, ceiling)[0] - plane
