"""Writing a sequence of shapes as a GLB whose morph targets fade from each to the next."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.gltf import Gltf, read_gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_clips import with_room_for
from hand_puppet_nodes.formats.gltf_pruning import prune
from hand_puppet_nodes.formats.gltf_scene import Scene
from hand_puppet_nodes.formats.meshes import glb
from hand_puppet_nodes.formats.meshes.mesh import LARGEST_FILE, Mesh
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation

MOST_SHAPES = 1000

Moment = tuple[float, Floats, Floats]  # its time, each vertex's place, and its 3x3 rotation


def morphing(mesh: Mesh, path: Path, moments: Iterable[Moment], up: str, naming: Naming) -> bytes:
    """A GLB that plays these shapes.

    If `path` is a GLB, all that it has is kept, and its own morph targets come before the new ones.
    """
    upright, is_glb = glb.uprighting(up), mesh.suffix == ".glb"
    if is_glb:
        gltf, sources = read_gltf(path), np.arange(len(mesh.vertices))
    else:
        gltf, sources = glb.document(replace(mesh, vertices=mesh.vertices @ upright.T))
        moments = (
            (t, places @ upright.T, upright @ rotations @ upright.T)
            for t, places, rotations in moments
        )
    with reporting_damage():
        parts = [*glb.parts_of(gltf)]
        owns: dict[int, Floats] = {part.node: gltf.morph_weights(part.node) for part in parts}
        gltf, name = with_room_for(gltf, "Bending", naming)
    times = _add_targets(
        gltf, parts, ((t, at[sources], rotations[sources]) for t, at, rotations in moments)
    )
    with reporting_damage():
        _animate(gltf, owns, times, name)
        if is_glb and up != "y":
            roots = [node for node, parent in Scene(gltf).parents.items() if parent < 0]
            rotation = Rotation.from_matrix(upright).as_quat().tolist()
            root = gltf.add("nodes", {"name": "Placement", "children": roots, "rotation": rotation})
            gltf.tree |= {"scene": 0, "scenes": [{"nodes": [root]}]}
        prune(gltf)
    return gltf.to_glb()


def _add_targets(gltf: Gltf, parts: list[glb.MeshPart], moments: Iterable[Moment]) -> list[float]:
    """Adds a morph target for each moment to every primitive, and returns the moments' times."""
    times: list[float] = []
    for time, places, rotations in moments:
        for part in parts:
            changes = glb.bent(gltf, part, places, rotations)
            for primitive, columns in zip(part.primitives, changes, strict=True):
                rests = {name: gltf.read(primitive["attributes"][name]) for name in columns}
                primitive.setdefault("targets", []).append(
                    {n: glb.stored(gltf, (columns[n] - rests[n])[:, :3]) for n in columns}
                )
        times.append(time)
        if len(times) > MOST_SHAPES or len(gltf.buffer) > LARGEST_FILE:
            raise PuppetError(
                f"the animation needs over {MOST_SHAPES:,} shapes or {LARGEST_FILE // MEGABYTE} MB;"
                " export fewer keys, or a lighter mesh"
            )
    return times


def _animate(gltf: Gltf, owns: dict[int, Floats], times: list[float], name: str) -> None:
    """Adds the animation of the new targets.

    `owns` has the rest weights of each node's old ones.
    """
    others, fades = gltf.tree.setdefault("animations", []), np.eye(len(times))
    for animation in others:
        _widen(gltf, animation, owns, len(times))
    keys, channels = gltf.add_accessor(np.array(times, "<f4")), []
    samplers: list[dict[str, int]] = []
    outputs: dict[bytes, int] = {}
    for index, own in sorted(owns.items()):
        (node := gltf.tree["nodes"][index]).pop("weights", None)
        shape = gltf.tree["meshes"][node["mesh"]]
        weights = np.c_[np.tile(own, (len(times), 1)), fades]
        names = gltf.target_names(node["mesh"])[: len(own)] + [f"{time:.3f} s" for time in times]
        extras = shape["extras"] if isinstance(shape.get("extras"), dict) else {}
        shape["extras"] = extras | {"targetNames": names}
        # The model's own animations were made for it unbent.
        shape["weights"] = [*own.tolist(), *(fades[0] * (not others)).tolist()]
        if own.tobytes() not in outputs:
            outputs[own.tobytes()] = len(samplers)
            output = gltf.add_accessor(weights.astype("<f4").ravel())
            samplers.append({"input": keys, "output": output})
        target = {"node": index, "path": "weights"}
        channels.append({"sampler": outputs[own.tobytes()], "target": target})
    others.insert(0, {"name": name, "samplers": samplers, "channels": channels})


def _widen(gltf: Gltf, animation: dict[str, Any], owns: dict[int, Floats], more: int) -> None:
    """Pads an existing animation's morph weights with zeros for the `more` new targets."""
    for channel in animation["channels"]:
        if (
            channel["target"]["path"] == "weights"
            and (node := channel["target"].get("node")) in owns
        ):
            sampler = animation["samplers"][channel["sampler"]]
            weights = gltf.read(sampler["output"]).reshape(-1, len(owns[node]))
            output = gltf.add_accessor(np.pad(weights, ((0, 0), (0, more))).astype("<f4").ravel())
            channel["sampler"] = len(animation["samplers"])
            animation["samplers"].append(sampler | {"output": output})
    used = sorted({channel["sampler"] for channel in animation["channels"]})
    animation["samplers"] = [animation["samplers"][number] for number in used]
    for channel in animation["channels"]:
        channel["sampler"] = used.index(channel["sampler"])
