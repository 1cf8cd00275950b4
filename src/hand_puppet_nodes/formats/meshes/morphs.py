"""A GLB whose morph targets play a row of shapes, each fading into the next."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.formats.gltf import read_gltf, reporting_damage
from hand_puppet_nodes.formats.meshes import glb
from hand_puppet_nodes.formats.meshes.mesh import LARGEST_FILE, Mesh
from hand_puppet_nodes.geometry.compiled import Floats

MOST_SHAPES = 1000

Moment = tuple[float, Floats, Floats]  # its time, each vertex's place, and its 3x3 turn


def morphing(mesh: Mesh, path: Path, moments: Iterable[Moment]) -> bytes:
    """A GLB at `path` keeps its nodes and materials, but not its own animations and targets."""
    own = mesh.suffix == ".glb"
    gltf, sources = (read_gltf(path), np.arange(len(mesh.vertices))) if own else glb.document(mesh)
    with reporting_damage():
        parts = [*glb.parts_of(gltf)]
    for primitive in (primitive for part in parts for primitive in part.primitives):
        primitive["targets"] = []
    times: list[float] = []
    for time, places, turns in moments:
        for part in parts:
            changes = glb.bent(gltf, part, places[sources], turns[sources])
            for primitive, columns in zip(part.primitives, changes, strict=True):
                rests = {name: gltf.read(primitive["attributes"][name]) for name in columns}
                primitive["targets"].append(
                    {n: glb.stored(gltf, (columns[n] - rests[n])[:, :3]) for n in columns}
                )
        times.append(time)
        if len(times) > MOST_SHAPES or len(gltf.buffer) > LARGEST_FILE:
            raise PuppetError(
                f"the animation needs over {MOST_SHAPES:,} shapes or {LARGEST_FILE // MEGABYTE} MB;"
                " export fewer keys, or a lighter mesh"
            )
    weights = np.eye(len(times), dtype="<f4")
    sampler = {
        "input": gltf.add_accessor(np.array(times, "<f4")),
        "output": gltf.add_accessor(weights.ravel()),
    }
    channels: list[dict[str, Any]] = []
    for index in sorted({part.node for part in parts}):
        (node := gltf.tree["nodes"][index]).pop("weights", None)
        names = {"targetNames": [f"{time:.3f} s" for time in times]}
        gltf.tree["meshes"][node["mesh"]] |= {"weights": weights[0].tolist(), "extras": names}
        channels.append({"sampler": 0, "target": {"node": index, "path": "weights"}})
    gltf.tree["animations"] = [{"name": "Bending", "samplers": [sampler], "channels": channels}]
    return gltf.to_glb()
