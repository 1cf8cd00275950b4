"""Mesh deformation beside libigl's: the energy that each settles at, and their speed."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.figure import Figure, Peer, Share, SpeedUp
from benchmarks.solve import PEERS
from hand_puppet_nodes.deform.deformer import Deformer, VertexSelection
from hand_puppet_nodes.deform.surface import Surface
from hand_puppet_nodes.formats.meshes.mesh import Mesh
from tests.support.data import ROOT
from tests.support.meshes import (
    MESHES,
    deformed,
    ends,
    energy,
    moved,
    real_mesh,
    rotation_about_middle,
)

ROUNDS, ITERATIONS, TO_SETTLE = 5, 20, 3000


def measure():
    ours(real_mesh("cactus.off"))  # compiles
    for name in ("homer.off", "armadillo.off"):
        mesh = real_mesh(name)
        rounds = [(ours(mesh), libigl(mesh, ITERATIONS)[1]) for _ in range(ROUNDS)]
        setups, steps = 1e3 * np.median(rounds, axis=0).T
        for job, least, (mine, theirs) in (("set-up", 1, setups), ("an iteration", 7, steps)):
            label = f"{len(mesh.vertices):,} vertices: {job}"
            yield SpeedUp(label, mine, "ms", at_least=least, peer=Peer("libigl", theirs))
    for name in ("homer.off", "armadillo.off"):
        mesh = split(real_mesh(name))
        setup, step = ours(mesh)
        yield Figure(
            f"{len(mesh.vertices):,} vertices: set-up of {setup:.2f} s; an iteration",
            1e3 * step,
            "ms",
        )
    for name in MESHES:
        rest, (low, high) = (mesh := real_mesh(name)).vertices, ends(real_mesh(name).vertices)
        results = (
            deformed(mesh, low, (high, rotation_about_middle(rest))),
            libigl(mesh, TO_SETTLE)[0],
        )
        mine, theirs = (energy(rest, mesh.triangles, one) for one in results)
        yield Share(f"{name}: energy", mine, at_most=1.01, peer=Peer("libigl", theirs))


def ours(mesh):
    (low, high), began = ends(mesh.vertices), time.perf_counter()
    deformer = Deformer(Surface(mesh.vertices, mesh.triangles), VertexSelection(low, (high,)))
    setup = time.perf_counter() - began
    deformer.move([rotation_about_middle(mesh.vertices)])
    began = time.perf_counter()
    for _ in range(ITERATIONS):
        deformer.arap.iterate()
    return setup, (time.perf_counter() - began) / ITERATIONS


def libigl(mesh, iterations):
    """From the rest pose, as its own example starts."""
    rest, (low, high) = mesh.vertices, ends(mesh.vertices)
    places = np.vstack([rest[low], moved(rest[high], rotation_about_middle(rest))])
    with tempfile.TemporaryDirectory() as folder:
        problem = {"vertices": rest, "triangles": mesh.triangles, "places": places}
        np.savez(path := Path(folder, "problem.npz"), held=np.append(low, high), **problem)
        command = [PEERS, ROOT / "benchmarks/deform_peer.py", path, str(iterations)]
        subprocess.run(command, env=os.environ | {"LD_LIBRARY_PATH": ""}, check=True)
        with np.load(path) as answer:
            return answer["result"], answer["times"]


def split(mesh):
    """Each triangle into nine, with a third of each side's length."""
    steps = [(a, b, 3 - a - b) for a in range(4) for b in range(4 - a)]
    small = [((a + 1, b), (a, b + 1), (a, b)) for a in range(3) for b in range(3 - a)]
    small += [((a + 1, b), (a + 1, b + 1), (a, b + 1)) for a in range(2) for b in range(2 - a)]
    places = [[steps.index((a, b, 3 - a - b)) for a, b in one] for one in small]
    thirds = np.sort(mesh.triangles[:, [np.repeat(range(3), step) for step in steps]], axis=2)
    sources, index = np.unique(thirds.reshape(-1, 3), return_inverse=True, axis=0)
    corners = index.reshape(-1, 10)[:, places].ravel()
    return Mesh(mesh.vertices[sources].mean(axis=1), np.full(len(corners) // 3, 3), corners)
