"""Surfaces of revolution."""

from dataclasses import dataclass, replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.vectors import FORWARD, UP, Vec, cross, perpendicular, sub, unit


@dataclass(frozen=True, eq=False)
class LathedMesh:
    grid: Floats  # (rings, sides + 1, 3); the last side repeats the first, for the texture's seam

    def mirrored(self) -> "LathedMesh":
        return replace(self, grid=self.grid[:, ::-1] * (1, -1, 1))

    def planed(self) -> "LathedMesh":
        """The mesh with everything under the floor flattened onto it."""
        return replace(self, grid=np.maximum(self.grid, (-np.inf, -np.inf, 0.0)))

    def normals(self) -> Floats:
        ring = self.grid[:, :-1]
        around = np.roll(ring, -1, axis=1) - np.roll(ring, 1, axis=1)
        normals = np.cross(around, np.gradient(ring, axis=0))
        normals[0], normals[-1] = normals[1].sum(axis=0), normals[-2].sum(axis=0)
        normals = np.concatenate([normals, normals[:, :1]], axis=1).reshape(-1, 3)
        unit_normals: Floats = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        return unit_normals

    def texture_coordinates(self) -> Floats:
        rings, sides, _ = self.grid.shape
        grid = np.meshgrid(np.linspace(0, 1, sides), np.linspace(0, 1, rings))
        return np.dstack(grid).reshape(-1, 2)

    def triangles(self) -> Indices:
        rings, sides, _ = self.grid.shape
        corners = np.arange(rings * sides).reshape(rings, sides)[:-1, :-1].reshape(-1, 1)
        return np.reshape(corners + np.array([0, 1, sides + 1, 0, sides + 1, sides]), (-1, 3))


def turned(
    start: Vec,
    end: Vec,
    radii: tuple[float, ...],
    depth: float = 1.0,
    rounding: float = 0.1,
    sides: int = 28,
) -> LathedMesh:
    """A spindle with the given radii along it, `depth` times as thick from front to back.

    `rounding` is the fraction of its length over which each end closes.
    """
    along = (1 - np.cos(np.linspace(0, np.pi, sides))) / 2
    outline = np.polynomial.Polynomial.fit(np.linspace(0, 1, len(radii)), radii, len(radii) - 1)
    into_end = np.clip(1 - np.minimum(along, 1 - along) / rounding, 0, 1)
    radius = outline(along) * np.sqrt(1 - into_end**2)
    axis = unit(sub(end, start), UP)
    front = perpendicular(axis, FORWARD)
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    ring = np.outer(np.cos(angles) * depth, front) + np.outer(np.sin(angles), cross(axis, front))
    centres = start + np.outer(along, sub(end, start))
    return LathedMesh(centres[:, None] + radius[:, None, None] * ring)


def ball(centre: Vec, radius: float, depth: float = 1.0, sides: int = 18) -> LathedMesh:
    x, y, z = centre
    return turned((x, y, z - radius), (x, y, z + radius), (radius, radius), depth, 0.5, sides)
