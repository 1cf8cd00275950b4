"""The mannequin as a skinned glTF, so that it is loaded and exported like any character."""

import io
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_pieces import AXES, wooden_primitive
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.lathe import LathedMesh
from hand_puppet_nodes.rig.mannequin import (
    FINISHES,
    mannequin_pieces,
    mannequin_skeleton,
    wood_grain,
)
from hand_puppet_nodes.rig.mannequin_face import TARGETS, face_plates


def mannequin_gltf() -> Gltf:
    return deepcopy(_with_face())


@cache
def _with_face() -> Gltf:
    gltf, plates = deepcopy(mannequin_body()), face_plates()
    head, primitives = mannequin_skeleton().names.index("head"), []
    for finish in dict.fromkeys(plate.finish for plate in plates):
        grids = [plate.grids for plate in plates if plate.finish == finish]
        primitive = wooden_primitive(gltf, finish, [(head, LathedMesh(one[0])) for one in grids])
        points = np.concatenate([one.reshape(len(one), -1, 3) for one in grids], axis=1) @ AXES
        targets = [{"POSITION": _add_sparse(gltf, one - points[0])} for one in points[1:]]
        primitives.append(primitive | {"targets": targets})
    face = {"name": "Face", "primitives": primitives, "extras": {"targetNames": [*TARGETS]}}
    node = gltf.add("nodes", {"name": "Face", "mesh": gltf.add("meshes", face), "skin": 0})
    gltf.tree["scenes"][0]["nodes"].append(node)
    return gltf


def _add_sparse(gltf: Gltf, offsets: Floats) -> int:
    """Adds a sparse accessor of the offsets. A dense one would add a megabyte to each export."""
    offsets = offsets.astype("<f4")
    moved = np.flatnonzero(offsets.any(axis=1)) if offsets.any() else np.zeros(1, int)
    indices = {"bufferView": gltf.add_view(moved.astype("<u2").tobytes()), "componentType": 5123}
    values = {"bufferView": gltf.add_view(offsets[moved].tobytes())}
    accessor: dict[str, Any] = {"componentType": 5126, "type": "VEC3", "count": len(offsets)}
    accessor |= {"min": offsets.min(axis=0).tolist(), "max": offsets.max(axis=0).tolist()}
    sparse = {"count": len(moved), "indices": indices, "values": values}
    return gltf.add("accessors", accessor | {"sparse": sparse})


@cache
def mannequin_body() -> Gltf:
    """The mannequin without its face. Its id comes from this, so a new face is no new character."""
    gltf = Gltf({"asset": {"version": "2.0", "generator": "Hand Puppet"}, "scene": 0})
    skeleton = mannequin_skeleton()
    positions = skeleton.positions @ AXES
    for joint, parent in enumerate(skeleton.parents):
        offset = positions[joint] - positions[parent] if parent >= 0 else positions[joint]
        children = {"children": skeleton.children[joint]} if skeleton.children[joint] else {}
        node = {"name": skeleton.names[joint], "translation": offset.tolist()}
        gltf.add("nodes", node | children)
    binds = np.tile(np.eye(4, dtype="<f4"), (len(positions), 1, 1))
    binds[:, 3, :3] = -positions  # column-major
    joints = list(range(len(positions)))
    gltf.add("skins", {"joints": joints, "inverseBindMatrices": gltf.add_accessor(binds)})

    grain = io.BytesIO()
    Image.fromarray((255 * wood_grain()).astype(np.uint8)).convert("RGB").save(grain, "PNG")
    gltf.add("images", {"bufferView": gltf.add_view(grain.getvalue()), "mimeType": "image/png"})
    gltf.add("textures", {"source": 0})
    pieces = [(p.finish, skeleton.names.index(p.joint), p.surface) for p in mannequin_pieces()]
    primitives = [
        wooden_primitive(gltf, finish, [piece[1:] for piece in pieces if piece[0] == finish])
        for finish in FINISHES
        if any(piece[0] == finish for piece in pieces)
    ]
    gltf.add("meshes", {"name": "Mannequin", "primitives": primitives})
    body = gltf.add("nodes", {"name": "Mannequin", "mesh": 0, "skin": 0})
    gltf.add("scenes", {"nodes": [0, body]})
    return gltf
