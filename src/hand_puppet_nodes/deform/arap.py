"""Olga Sorkine and Marc Alexa's as-rigid-as-possible solver, factored once for a selection."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from hand_puppet_nodes.deform import kernels
from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.geometry.lanes import LANES
from hand_puppet_nodes.geometry.rotations import Rotation

_MEMORY = 6  # iterations that Anderson's acceleration combines
_SETTLED = 1e-7  # the fraction of its energy that an iteration must still take away


class Arap:
    """The solver for one set of free points. Each call starts from the result of the last.

    Only the triangles that bear on a free point take part.
    """

    def __init__(self, rest: Floats, triangles: Indices, weights: Floats, free: Flags) -> None:
        near = np.zeros(len(rest), bool)
        near[triangles[free[triangles].any(axis=1)]] = True
        kept = near[triangles].any(axis=1)
        triangles, weights = triangles[kept], weights[kept]
        laplacian = _laplacian(len(rest), triangles, weights)
        movers = np.flatnonzero(free)
        options = {"SymmetricMode": True}
        factors = splu(laplacian[movers][:, movers].tocsc(), "MMD_AT_PLUS_A", 0.0, options=options)
        lower = sparse.tril(factors.L, -1, "csc")
        lower.sort_indices()
        self._factors = (
            lower.indptr.astype(np.uint32),
            lower.indices.astype(np.uint32),
            lower.data,
            factors.U.diagonal(),
        )

        # The free points come first, in the factors' order, so that no iteration reorders them.
        used = np.bincount(triangles.ravel(), minlength=len(rest)) > 0
        self._held = np.flatnonzero(used & ~free)
        self.order = np.concatenate([movers[factors.perm_c.argsort()], self._held])
        place = np.zeros(len(rest), np.uint32)
        place[self.order] = np.arange(len(self.order))
        by_place = place[triangles].min(axis=1).argsort()
        self._triangles, self._free = place[triangles][by_place], len(movers)
        self._pulls = _pulls(rest[triangles], weights)[by_place]
        self._laplacian = laplacian[self.order][:, self.order]
        self._coupling = self._laplacian[: self._free, self._free :]
        self._origin = rest.mean(axis=0)  # far from the world's, sums would lose their precision
        self._points, self._forces = np.zeros((2, len(self.order), LANES))
        self._points[:, :3] = rest[self.order] - self._origin
        self._cells = np.zeros((3 * len(self.order), LANES))
        self.rotations = kernels.identities(len(self.order))
        self._rest_energy = float(np.vdot(self._points, self._laplacian @ self._points))
        self.hold(rest)

    @property
    def points(self) -> Floats:
        """The positions of the points that take part, in `order`."""
        return np.asarray(self._points[:, :3] + self._origin)

    def hold(self, places: Floats) -> None:
        """Moves the held points.

        `places` has a row for every point, and the free ones are ignored.
        """
        self._points[self._free :, :3] = places[self._held] - self._origin
        self._burden = self._coupling @ self._points[self._free :]

    def guess(self, rotation: Rotation) -> None:
        """Starts from the rest pose's Laplacian coordinates, all under one rotation."""
        self.rotations[:] = rotation.as_quat()
        self._cells.reshape(-1, 3, LANES)[..., :3] = rotation.as_matrix().T
        self._place()

    def iterate(self) -> None:
        self._fit_cells()
        self._place()

    def converge(self, most: int) -> tuple[int, float]:
        """Iterates with Anderson's acceleration.

        Returns the number of iterations, and the energy.
        """
        free, least, count = self._points[: self._free].reshape(-1), np.inf, 0
        results, changes = np.zeros((2, _MEMORY, len(free)))
        known, plain = 0, free.copy()
        while True:
            if (energy := self._energy()) > least and known > 1:  # too bold a leap
                free[:], known = plain, 0
                energy = self._energy()
            if count == most or least - energy <= _SETTLED * energy + 1e-15 * self._rest_energy:
                return count, max(energy, 0.0)
            least, before, count = energy, free.copy(), count + 1
            self._place()
            plain = free.copy()
            results[known % _MEMORY], changes[known % _MEMORY] = plain, plain - before
            known += 1
            products = changes[:known] @ changes[:known].T
            products += (1e-10 * products.trace() + 1e-300) * np.eye(len(products))
            weights = np.linalg.solve(products / products.trace(), np.ones(len(products)))
            free[:] = weights / weights.sum() @ results[:known]

    def _energy(self) -> float:
        """Fits the cells' rotations, and returns the energy that is then left."""
        stretch = float(np.vdot(self._points, self._laplacian @ self._points))
        return stretch + self._rest_energy - 2 / 3 * self._fit_cells()

    def _fit_cells(self) -> float:
        return kernels.fit_cells(
            self._triangles, self._pulls, self._points, self.rotations, self._cells
        )

    def _place(self) -> None:
        kernels.gather_pulls(self._triangles, self._pulls, self._cells, self._forces)
        free = self._points[: self._free]
        np.subtract(self._forces[: self._free], self._burden, out=free)
        kernels.substitute(*self._factors, free)


def _laplacian(count: int, triangles: Indices, weights: Floats) -> sparse.csr_array:
    these, those = triangles[:, [1, 2, 0]].ravel(), triangles[:, [2, 0, 1]].ravel()
    links = sparse.csr_array((weights.ravel(), (these, those)), (count, count))
    links = links + links.T
    return (sparse.diags_array(links.sum(axis=1)) - links).tocsr()


def _pulls(corners: Floats, weights: Floats) -> Floats:
    sides = weights[..., None] * (corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]])
    return np.stack([sides[:, 2] - sides[:, 0], sides[:, 0] - sides[:, 1]], axis=1)
