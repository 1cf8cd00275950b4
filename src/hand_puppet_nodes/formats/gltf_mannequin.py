"""The mannequin as a skinned glTF, so that it is loaded and exported like any character."""

import io
from copy import deepcopy
from functools import cache

import numpy as np
from PIL import Image

from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_pieces import AXES, wooden_primitive
from hand_puppet_nodes.rig.mannequin import (
    FINISHES,
    mannequin_pieces,
    mannequin_skeleton,
    wood_grain,
)


def mannequin_gltf() -> Gltf:
    return deepcopy(_built())


@cache
def _built() -> Gltf:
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
    ]
    gltf.add("meshes", {"name": "Mannequin", "primitives": primitives})
    body = gltf.add("nodes", {"name": "Mannequin", "mesh": 0, "skin": 0})
    gltf.add("scenes", {"nodes": [0, body]})
    return gltf
