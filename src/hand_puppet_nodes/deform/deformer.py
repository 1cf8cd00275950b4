"""Deforming a mesh as rigidly as possible to follow its handles. Vertices are in file order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from hand_puppet_nodes.deform.arap import Arap
from hand_puppet_nodes.deform.surface import Surface
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.rotations import Rotation

_FREE, _FIXED = -2, -1  # a point's owner, if not a handle
_BESIDE = 0.02  # of the mesh's diagonal


@dataclass(frozen=True, eq=False)
class VertexSelection:
    fixed: Indices
    handles: tuple[Indices, ...]
    region: Indices | None = None  # of interest; all else is fixed
    stiffness: Floats | None = None  # of each vertex, where 1 is the usual


class Deformer:
    """The solver for one selection of fixed vertices and handles."""

    def __init__(self, surface: Surface, selection: VertexSelection) -> None:
        self._surface = surface
        self._owners = owners = _owners(surface, selection)
        anchored = np.isin(surface.pieces, surface.pieces[owners != _FREE])
        weights = surface.weights
        if selection.stiffness is not None:
            stiffness, painted = np.ones(len(owners)), selection.stiffness != 1
            stiffness[surface.point_of[painted]] = selection.stiffness[painted]
            weights = weights * stiffness[surface.triangles].mean(axis=1, keepdims=True)
        free = anchored & (owners == _FREE)
        self.arap = Arap(surface.points, surface.triangles, weights, free) if free.any() else None
        self.free, self._started = int(free.sum()), False
        self._transforms = np.tile(np.eye(4), (len(selection.handles) + 2, 1, 1))
        self._held, self._gripped = surface.points.copy(), np.flatnonzero(owners > _FIXED)
        self._present = np.unique(owners[owners != _FREE])
        # Each vertex goes with a point: a rider with its mount, a welded vertex with its twin.
        self._at = _carriers(surface, np.flatnonzero(anchored))[surface.point_of]
        self._offsets = surface.vertices - surface.points[self._at]
        self._apart = np.flatnonzero(self._offsets.any(axis=1))

    def move(self, transforms: Sequence[Floats], afresh: bool = False) -> None:
        """Sets each handle's 4x4 transform from rest. The first call makes the Laplacian guess."""
        self._transforms[:-2] = transforms
        own, rest = self._transforms[self._owners[self._gripped]], self._surface.points
        self._held[self._gripped] = _turned(rest[self._gripped], own[:, :3, :3]) + own[:, :3, 3]
        if self.arap:
            self.arap.hold(self._held)
            if afresh or not self._started:
                rotations = self._transforms[self._present, :3, :3]
                self.arap.guess(
                    _nearest(rotations[0] if np.allclose(rotations, rotations[0]) else np.eye(3))
                )
        self._started = True

    def converge(self, most: int) -> tuple[int, float]:
        return self.arap.converge(most) if self.arap else (0, 0.0)

    def places(self) -> Floats:
        points, apart = self._held.copy(), self._apart
        if self.arap:
            points[self.arap.order[: self.free]] = self.arap.points[: self.free]
        places = points[self._at]
        if len(apart):
            places[apart] += _turned(self._offsets[apart], self._rotations(self._at[apart]))
        return places

    def shape(self) -> tuple[Floats, Floats]:
        """Each vertex's place, and the 3x3 by which it has turned."""
        return self.places(), self._rotations(self._at)

    def _rotations(self, points: Indices) -> Floats:
        rotations = self._transforms[self._owners[points], :3, :3]
        if self.arap:
            rows = np.full(len(self._owners), -1)
            rows[self.arap.order[: self.free]] = np.arange(self.free)
            if (free := rows[points] >= 0).any():
                rotations[free] = Rotation.from_quat(
                    self.arap.rotations[rows[points[free]]]
                ).as_matrix()
        return rotations


def _turned(vectors: Floats, matrices: Floats) -> Floats:
    return np.asarray(np.einsum("nij,nj->ni", matrices, vectors))


def _nearest(matrix: Floats) -> Rotation:
    return Rotation.from_matrix(matrix) if np.linalg.det(matrix) > 1e-12 else Rotation.identity()


def _owners(surface: Surface, selection: VertexSelection) -> Indices:
    if not selection.handles:
        raise PuppetError("there is no handle; select some vertices to move")
    for number, handle in enumerate(selection.handles):
        if not len(handle):
            raise PuppetError(f"handle {number} has no vertices; select some")
    if selection.region is not None and not len(selection.region):
        raise PuppetError("the region has no vertices; select some, or leave it out")
    owners = np.full(len(surface.points), _FREE)
    for owner, group in enumerate((selection.fixed, *selection.handles), _FIXED):
        if len(taken := group[owners[surface.point_of[group]] != _FREE]):
            other = owners[surface.point_of[taken[0]]]
            raise PuppetError(
                f"vertex {taken[0]} of handle {owner}, or one joined to it at a seam, is also "
                + ("fixed" if other == _FIXED else f"in handle {other}")
            )
        owners[surface.point_of[group]] = owner
    if selection.region is not None:
        outside = ~np.isin(np.arange(len(owners)), surface.point_of[selection.region])
        owners[outside & (owners == _FREE)] = _FIXED
    return owners


def _carriers(surface: Surface, anchored: Indices) -> Indices:
    """The point that carries each point: itself, or a neighbour for a loose piece like an eye."""
    points, margin = surface.points, _BESIDE * surface.diagonal
    carriers = np.arange(len(points))
    if not len(loose := np.setdiff1d(carriers, anchored, assume_unique=True)):
        return carriers
    distances, nearest = KDTree(points[anchored]).query(points[loose])
    by_distance = np.argsort(distances)
    pieces, closest = np.unique(surface.pieces[loose][by_distance], return_index=True)
    contacts = by_distance[closest][np.searchsorted(pieces, surface.pieces[loose])]
    low, high = points[anchored].min(axis=0) - margin, points[anchored].max(axis=0) + margin
    beside = ((points[loose] >= low) & (points[loose] <= high)).all(axis=1)[contacts]
    carriers[loose[beside]] = anchored[nearest][contacts][beside]
    return carriers
