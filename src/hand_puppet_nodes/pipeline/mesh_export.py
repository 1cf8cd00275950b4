"""Exporting a deformation as a mesh, or as a GLB that plays its keys, in the mesh's own units."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from hand_puppet_nodes.deform.bender import STILL, Bender
from hand_puppet_nodes.deform.deformation import FPS, Deformation
from hand_puppet_nodes.deform.marks import Marks
from hand_puppet_nodes.deform.surface import Surface
from hand_puppet_nodes.files import write_atomically
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.meshes import read_mesh, reshaped
from hand_puppet_nodes.formats.meshes.morphs import Moment, morphing
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.project.meshes import mesh_path

TOLERANCE = 0.002  # of the mesh's diagonal, by which a fade between two shapes may stray
_PASSING = TOLERANCE / 4  # how well a shape between keys must have settled
_FINEST = math.radians(4)  # of a handle's rotation, between two shapes that are solved
_MOST_SKIPPED = 24  # shapes that are held in memory


def export_mesh(
    project: str,
    deformation: Deformation,
    frame: float | None,
    output: Path,
    naming: Naming,
    progress: Progress,
) -> str:
    """Writes the shape on `frame`, or the whole animation if that is None. Returns a summary."""
    mesh = read_mesh(source := mesh_path(deformation.mesh, project))
    surface = Surface(mesh.vertices, mesh.triangles)
    bender = Bender(surface, Marks.unpack(deformation.marks, len(mesh.vertices)))
    deformation = bender.completed(deformation)
    if frame is not None:
        bender.settle(deformation.at(frame, bender.pivots))
        write_atomically(
            output, reshaped(mesh, *bender.shape(), output.suffix.lower(), deformation.up)
        )
        return f"{len(mesh.vertices):,} vertices"
    moments = _solved(bender, deformation, progress)
    keys = {key.frame / FPS for key in deformation.keys}
    needed = _needed(moments, keys, TOLERANCE * surface.diagonal)
    write_atomically(output, morphing(mesh, source, needed, deformation.up, naming))
    return f"{len(keys)} keys in {deformation.length / FPS:.2f} s"


def _solved(bender: Bender, deformation: Deformation, progress: Progress) -> Iterator[Moment]:
    """Solves the shape on each frame that moves, and between frames where a handle turns fast."""
    frames, keys = [0.0], {key.frame for key in deformation.keys}
    for start, end in pairwise(deformation.keys):
        for frame in range(start.frame, end.frame) if start.grips != end.grips else ():
            ends = (deformation.at(one, bender.pivots) for one in (frame, frame + 1))
            steps = max(math.ceil(bender.pivots.widest_angle(*ends) / _FINEST), 1)
            frames += [frame + step / steps for step in range(1, steps + 1)]
        frames.append(end.frame)
    for number, moment in enumerate(frames := sorted({*frames, deformation.length})):
        bender.settle(deformation.at(moment, bender.pivots), STILL if moment in keys else _PASSING)
        progress(round(number / len(frames), 2))
        yield moment / FPS, *bender.shape()


def _needed(moments: Iterable[Moment], keys: set[float], tolerance: float) -> Iterator[Moment]:
    """Keeps the keys' shapes, and as few others as stay within `tolerance`.

    A morph moves vertices in straight lines, which would shrink a part that turns.
    """
    run: list[tuple[float, Floats]] = []  # from the last that was needed
    previous: Moment | None = None
    for moment in moments:
        run.append(moment[:2])
        if previous and (
            previous[0] in keys or len(run) > _MOST_SKIPPED or _stray(run) > tolerance
        ):
            yield previous
            run = run[-2:]
        previous = moment
    if previous:
        yield previous


def _stray(run: list[tuple[float, Floats]]) -> float:
    (start, first), (end, last) = run[0], run[-1]
    misses = (first + (time - start) / (end - start) * (last - first) - at for time, at in run)
    return max(float(np.linalg.norm(miss, axis=1).max()) for miss in misses)
