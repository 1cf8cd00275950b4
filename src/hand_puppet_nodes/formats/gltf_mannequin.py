"""The mannequin as a skinned glTF, so that it is loaded and exported like any character."""

import io
from copy import deepcopy
from functools import cache

import numpy as np
from PIL import Image

from hand_puppet_nodes.formats.gltf import INDICES, VERTICES, Gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF
from hand_puppet_nodes.rig.mannequin import (
    FINISHES,
    Piece,
    mannequin_pieces,
    mannequin_skeleton,
    wood_grain,
)

_AXES = FROM_GLTF[:3, :3]  # a row vector times this is in glTF's axes


def mannequin_gltf() -> Gltf:
    return deepcopy(_built())


@cache
def _built() -> Gltf:
    gltf = Gltf({"asset": {"version": "2.0", "generator": "Hand Puppet"}, "scene": 0})
    skeleton = mannequin_skeleton()
    positions = skeleton.positions @ _AXES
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
    pieces = mannequin_pieces()
    primitives = [
        _primitive(gltf, finish, [p for p in pieces if p.finish == finish], skeleton.names)
        for finish in FINISHES
    ]
    gltf.add("meshes", {"name": "Mannequin", "primitives": primitives})
    body = gltf.add("nodes", {"name": "Mannequin", "mesh": 0, "skin": 0})
    gltf.add("scenes", {"nodes": [0, body]})
    return gltf


def _primitive(
    gltf: Gltf, finish: str, pieces: list[Piece], names: tuple[str, ...]
) -> dict[str, object]:
    surfaces = [piece.surface for piece in pieces]
    points = [surface.grid.reshape(-1, 3) for surface in surfaces]
    counts = [len(block) for block in points]
    starts = np.cumsum([0, *counts[:-1]])
    first_slot = np.array([1, 0, 0, 0])
    joints = np.repeat([names.index(piece.joint) for piece in pieces], counts)
    attributes = {
        "POSITION": (np.vstack(points) @ _AXES).astype("<f4"),
        "NORMAL": (np.vstack([surface.normals() for surface in surfaces]) @ _AXES).astype("<f4"),
        "TEXCOORD_0": np.vstack([s.texture_coordinates() for s in surfaces]).astype("<f4"),
        "JOINTS_0": np.outer(joints, first_slot).astype("u1"),
        "WEIGHTS_0": np.tile(first_slot, (len(joints), 1)).astype("<f4"),
    }
    triangles = np.vstack([s.triangles() + at for s, at in zip(surfaces, starts, strict=True)])
    colour, roughness = FINISHES[finish]
    shading = {
        "baseColorFactor": [*colour, 1.0],
        "baseColorTexture": {"index": 0},
        "metallicFactor": 0.0,
        "roughnessFactor": roughness,
    }
    return {
        "attributes": {name: gltf.add_accessor(v, VERTICES) for name, v in attributes.items()},
        "indices": gltf.add_accessor(triangles.ravel().astype("<u4"), INDICES),
        "material": gltf.add("materials", {"name": finish, "pbrMetallicRoughness": shading}),
    }
