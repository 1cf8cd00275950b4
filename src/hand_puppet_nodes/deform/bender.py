"""A painted mesh that follows its handles, each shape starting from the last."""

import math

import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.deform.deformation import Deformation, MeshKey
from hand_puppet_nodes.deform.deformer import Deformer, VertexSelection
from hand_puppet_nodes.deform.grips import REST, Grip, Grips
from hand_puppet_nodes.deform.marks import FIXED, Marks
from hand_puppet_nodes.deform.surface import Surface
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import quat
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.geometry.vectors import vec

# The most that a handle turns at once, lest the mesh twist the wrong way.
_STRIDE = math.radians(25)
_ON_THE_WAY = 4  # iterations for each stride
_ROUND, _MOST_ROUNDS = 12, 60
STILL = 2e-5  # of the mesh's diagonal, by which a settled shape changes in a round


class Bender:
    """Solves a painted mesh's shape for its handles' `Grips`."""

    def __init__(self, surface: Surface, marks: Marks) -> None:
        self.surface, self._marks = surface, marks
        self.pivots = marks.pivots(surface.vertices)
        # Copies at a seam may be painted differently, and then the last one counts.
        owners, painted = np.zeros(len(surface.points), np.int8), marks.owners != 0
        owners[surface.point_of[painted]] = marks.owners[painted]
        owners = owners[surface.point_of]
        groups = {handle: np.flatnonzero(owners == handle) for handle in self.pivots.centres}
        self._groups = {handle: group for handle, group in groups.items() if len(group)}
        self.selection = VertexSelection(
            np.flatnonzero(owners == FIXED),
            tuple(self._groups.values()),
            None if marks.region.all() else np.flatnonzero(marks.region),
            marks.stiffness,
        )
        self._deformer = Deformer(surface, self.selection) if self._groups else None
        self.free = self._deformer.free if self._deformer else 0
        self._grips: Grips | None = None

    def transforms(self, grips: Grips) -> list[Floats]:
        return [grips.get(handle, REST).matrix for handle in self._groups]

    def follow(self, grips: Grips, iterations: int) -> bool:
        """Iterates towards the shape for these grips, and returns whether it has settled."""
        if (deformer := self._deformer) is None:
            return True
        start, self._grips = self._grips, self.pivots.whole(grips)
        if len({*self._grips.values(), *[REST] * bool(self.pivots.roots)}) == 1:
            deformer.move(self.transforms(grips), afresh=True)  # the first guess is then exact
            return True
        if start != self._grips:
            strides = math.ceil(self.pivots.widest_angle(start or {}, grips) / _STRIDE)
            for stride in range(1, strides):
                partway = self.pivots.between(start or {}, grips, stride / strides)
                deformer.move(self.transforms(partway))
                deformer.converge(_ON_THE_WAY)
            deformer.move(self.transforms(grips))
        return deformer.converge(iterations)[0] < iterations

    def settle(self, grips: Grips, still: float = STILL) -> Floats:
        """Solves until the shape stops changing, and returns each vertex's position."""
        before = self.surface.vertices
        for _ in range(_MOST_ROUNDS):
            settled, places = self.follow(grips, _ROUND), self.places()
            if settled or abs(places - before).max() < still * self.surface.diagonal:
                break
            before = places
        return places

    def places(self) -> Floats:
        return self._deformer.places() if self._deformer else self.surface.vertices

    def shape(self) -> tuple[Floats, Floats]:
        rest = self.surface.vertices
        return (
            self._deformer.shape()
            if self._deformer
            else (rest, np.tile(np.eye(3), (len(rest), 1, 1)))
        )

    def completed(self, deformation: Deformation) -> Deformation:
        """Fills in the handles that a key lacks, each where that key's shape puts its vertices."""
        benders: dict[tuple[int, ...], Bender] = {}

        def complete(grips: Grips) -> Grips:
            new = tuple(self.pivots.centres.keys() - grips.keys())
            if not new or {*self.pivots.whole(grips).values()} == {REST}:
                return dict.fromkeys(new, REST) | grips
            if new not in benders:
                loose = np.isin(self._marks.owners, new)
                benders[new] = Bender(self.surface, self._marks.painted(loose, "handle", 1, True))
            places, owners = benders[new].settle(grips), self._marks.owners
            rest = self.surface.vertices
            return grips | {n: _fitted(rest[owners == n], places[owners == n]) for n in new}

        keys = tuple(MeshKey(key.frame, complete(key.grips)) for key in deformation.keys)
        return replace(
            deformation, keys=keys, target=deformation.target and complete(deformation.target)
        )


def _fitted(rest: Floats, places: Floats) -> Grip:
    """The rigid move that best takes the `rest` points to `places`."""
    middle, goal = rest.mean(axis=0), places.mean(axis=0)
    agreement = (places - goal).T @ (rest - middle)
    # A little towards no rotation, which decides it for a handle of one or two vertices.
    left, _, right = np.linalg.svd(agreement + (1e-6 * abs(agreement).max() or 1.0) * np.eye(3))
    left[:, 2] *= np.linalg.det(left @ right)
    rotation = Rotation.from_matrix(left @ right).as_quat(canonical=True)
    return Grip.taking(vec(middle), vec(goal), quat(rotation))
