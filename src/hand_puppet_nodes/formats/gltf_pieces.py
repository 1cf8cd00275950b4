"""Building a skinned glTF primitive from lathed wooden pieces, each fixed to one joint."""

from collections.abc import Sequence

import numpy as np

from hand_puppet_nodes.formats.gltf import INDICES, VERTICES, Gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.lathe import LathedMesh
from hand_puppet_nodes.rig.mannequin import FINISHES

AXES = FROM_GLTF[:3, :3]  # a row vector times this is in glTF's axes


def wooden_primitive(
    gltf: Gltf, finish: str, pieces: Sequence[tuple[int, LathedMesh]], axes: Floats = AXES
) -> dict[str, object]:
    """A primitive of (joint, surface) pieces. The glTF's first texture, if any, is their grain."""
    carriers, surfaces = zip(*pieces, strict=True)
    points = [surface.grid.reshape(-1, 3) for surface in surfaces]
    counts, first_slot = [len(block) for block in points], np.array([1, 0, 0, 0])
    attributes = {
        "POSITION": (np.vstack(points) @ axes).astype("<f4"),
        "NORMAL": (np.vstack([surface.normals() for surface in surfaces]) @ axes).astype("<f4"),
    }
    colour, roughness = FINISHES[finish]
    shading: dict[str, object] = {"baseColorFactor": [*colour, 1.0]}
    if "textures" in gltf.tree:
        shading["baseColorTexture"] = {"index": 0}
        uvs = np.vstack([surface.texture_coordinates() for surface in surfaces])
        attributes["TEXCOORD_0"] = uvs.astype("<f4")
    shading |= {"metallicFactor": 0.0, "roughnessFactor": roughness}
    attributes["JOINTS_0"] = np.outer(np.repeat(carriers, counts), first_slot).astype("u1")
    attributes["WEIGHTS_0"] = np.tile(first_slot, (sum(counts), 1)).astype("<f4")
    starts = np.cumsum([0, *counts[:-1]])
    triangles = np.vstack([s.triangles() + at for s, at in zip(surfaces, starts, strict=True)])
    names = [material["name"] for material in gltf.tree.get("materials", [])]
    material = {"name": finish, "pbrMetallicRoughness": shading}
    return {
        "attributes": {name: gltf.add_accessor(v, VERTICES) for name, v in attributes.items()},
        "indices": gltf.add_accessor(triangles.ravel().astype("<u4"), INDICES),
        "material": names.index(finish) if finish in names else gltf.add("materials", material),
    }
