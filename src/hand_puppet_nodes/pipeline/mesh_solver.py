"""The worker process that solves the open mesh. It leaves each shape in a file for the page."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np

from hand_puppet_nodes.deform import kernels
from hand_puppet_nodes.deform.bender import STILL, Bender
from hand_puppet_nodes.deform.creature import creature
from hand_puppet_nodes.deform.deformation import Deformation
from hand_puppet_nodes.deform.grips import Grip, Grips
from hand_puppet_nodes.deform.marks import Marks
from hand_puppet_nodes.deform.standing import bounds_of, likely_up, standing
from hand_puppet_nodes.deform.state import Shown, solver_file
from hand_puppet_nodes.deform.surface import Surface
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.formats.meshes import obj, read_mesh
from hand_puppet_nodes.formats.meshes.mesh import Mesh
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.jobs.job import JobProgress
from hand_puppet_nodes.jobs.worker import scratch_folder
from hand_puppet_nodes.project.meshes import keep_mesh, mesh_path

_WORK = 60_000  # vertices times iterations between two shapes, while a handle moves
_MOST_ROUNDS = 100  # of refining, once the handles are still
_DRAWN = np.dtype([("place", "<f4", 3), ("normal", "<f4", 3)])


def open_mesh(folder: str, path: str, progress: JobProgress) -> Deformation:
    """Opens a mesh and returns its new deformation. An empty path opens the built-in creature."""
    return _solver(folder).open(path, partial(progress, 0.0))


def solve_mesh(
    folder: str, project: str, deformation: Deformation, grips: Grips | None, progress: JobProgress
) -> Shown | Deformation | None:
    """Solves one step towards these grips, and returns what the page should show.

    With no grips, it only reads the mesh. If some keys lack a handle, it returns the completed
    deformation instead.
    """
    return _solver(folder).solve(project, deformation, grips, partial(progress, 0.0))


class _Solver:
    def __init__(self, folder: str) -> None:
        self._folder, self._digest, self._count = folder, "", 0

    def open(self, text: str, doing: Callable[[str], None]) -> Deformation:
        if not text:
            vertices, quads, marks = creature()
            mesh = Mesh.of(vertices, quads.tolist())
            deformation = Deformation(
                keep_mesh("creature", ".obj", obj.write(mesh)), "y", marks.pack()
            )
        else:
            doing(f"Reading {(path := Path(text)).name}")
            try:
                mesh = read_mesh(path)
            except PuppetError as error:  # a dropped file is in the cache, which means nothing
                raise PuppetError(str(error).replace(text, path.name)) from error
            whole = read_gltf(path).to_glb() if mesh.suffix == ".glb" else path.read_bytes()
            file = keep_mesh(path.stem, mesh.suffix, whole)
            deformation = Deformation(file, likely_up(mesh.vertices, mesh.suffix))
        self._take(deformation.mesh.digest, mesh)
        return deformation

    def solve(
        self,
        project: str,
        deformation: Deformation,
        grips: Grips | None,
        doing: Callable[[str], None],
    ) -> Shown | Deformation | None:
        if deformation.mesh.digest != self._digest:
            doing(f"Reading {deformation.mesh.name}")
            self._take(deformation.mesh.digest, read_mesh(mesh_path(deformation.mesh, project)))
        if grips is None:
            return None
        bender = self._factored(deformation.marks, doing)
        if (completed := bender.completed(deformation)) != deformation:
            return completed
        self._count += 1
        self._aim(bender, deformation, doing)
        settled = self._refine(bender, grips)
        staged = self._staged(self._places, deformation.up)
        self._write("shape", self._drawn(staged), self._count)
        misses = [0.0] if self._target is None else np.linalg.norm(staged - self._target, axis=1)
        counts = (len(staged), bender.free, self._count, self._target_count)
        return Shown(self._folder, self._digest, *counts, float(np.max(misses)), settled)

    def _take(self, digest: str, mesh: Mesh) -> None:
        if digest == self._digest:
            return
        self._surface = surface = Surface(mesh.vertices, mesh.triangles)
        self._digest, self._bounds = digest, bounds_of(mesh.vertices)
        self._triangles = surface.triangles.astype(np.uint32)
        self._bender: tuple[bytes, Bender] | None = None
        self._places, self._rounds = mesh.vertices, 0
        self._grips: Grips | None = None
        self._aimed: object = None
        self._target: Floats | None = None
        self._target_count = 0
        for old in scratch_folder(self._folder).iterdir():
            with suppress(PermissionError):  # on Windows, while the studio reads it
                old.unlink()
        self._write("rest", mesh.vertices.astype(float).tobytes())
        self._write("triangles", mesh.triangles.astype("<u4").tobytes())

    def _factored(self, packed: bytes, doing: Callable[[str], None]) -> Bender:
        if self._bender is None or self._bender[0] != packed:
            self._bender, self._grips = None, None  # the old factors make room first
            doing(f"Factoring {(count := len(self._surface.vertices)):,} vertices")
            self._bender = packed, Bender(self._surface, Marks.unpack(packed, count))
        return self._bender[1]

    def _aim(self, bender: Bender, deformation: Deformation, doing: Callable[[str], None]) -> None:
        if (aim := (deformation.target, deformation.marks, deformation.up)) != self._aimed:
            self._aimed, self._target, self._target_count = aim, None, 0
            if deformation.target is not None:
                doing("Shaping the target")
                self._target = self._staged(bender.settle(deformation.target), deformation.up)
                self._target_count, self._grips = self._count, None
                self._write("target", self._target.astype("<f4").tobytes())

    def _refine(self, bender: Bender, grips: Grips) -> bool:
        """Runs a few iterations towards the grips, and returns whether the shape has settled."""
        self._rounds, self._grips = self._rounds + 1 if grips == self._grips else 0, grips
        iterations = min(max(_WORK // max(bender.free, 1), 2), 10) * (4 if self._rounds else 1)
        settled = bender.follow(grips, iterations)
        before, self._places = self._places, bender.places()
        if settled or not self._rounds:
            return settled
        still = abs(self._places - before).max() < STILL * self._surface.diagonal
        return bool(still) or self._rounds >= _MOST_ROUNDS

    def _staged(self, places: Floats, up: str) -> Floats:
        stage = standing(self._bounds, up)
        linear = stage.scale * Grip(stage.rotation).matrix[:3, :3]
        return np.asarray((places - stage.origin) @ linear.T + stage.target)

    def _drawn(self, places: Floats) -> bytes:
        """Positions and normals for the page.

        Normals are the welded surface's, so no seam shows.
        """
        point_of, drawn = self._surface.point_of, np.empty(len(places), _DRAWN)
        points, normals = np.zeros((2, *self._surface.points.shape))
        points[point_of] = places
        kernels.add_normals(self._triangles, points, normals)
        drawn["place"], drawn["normal"] = places, normals[point_of]
        return drawn.tobytes()

    def _write(self, part: str, content: bytes, count: int = 0) -> None:
        """Overwrites a file in place, since a file that is made anew would be flushed to disk."""
        path = solver_file(self._folder, self._digest, part, count)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(content)


_solver = cache(_Solver)
