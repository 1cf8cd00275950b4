"""A bare skeleton as a glTF, so that it is shown, posed and exported like any character."""

import numpy as np

from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import Scene
from hand_puppet_nodes.motion.motion import END_SITE, ROTATION, TRANSLATION, Motion


def skeleton_gltf(motion: Motion) -> Gltf:
    """A glTF with the motion's nodes in order, marked as joints by a skin that has no mesh."""
    gltf = Gltf({"asset": {"version": "2.0", "generator": "Hand Puppet"}, "scene": 0})
    for name, kind, rest in zip(motion.names, motion.kinds, motion.rest, strict=True):
        node = {
            "name": name,
            "translation": rest[TRANSLATION].tolist(),
            "rotation": rest[ROTATION].tolist(),
        }
        gltf.add("nodes", node | ({"extras": {"endSite": True}} if kind == END_SITE else {}))
    for child, parent in enumerate(motion.parents):
        if parent >= 0:
            gltf.tree["nodes"][parent].setdefault("children", []).append(child)
    roots, joints = np.flatnonzero(motion.parents < 0).tolist(), list(range(len(motion.names)))
    gltf.add("scenes", {"nodes": [gltf.add("nodes", {"name": "Armature", "children": roots})]})
    matrices = Scene(gltf).matrices
    binds = np.linalg.inv([matrices[joint] for joint in joints]).transpose(0, 2, 1).round(9)
    skin = {"joints": joints, "inverseBindMatrices": gltf.add_accessor(binds.astype("<f4"))}
    gltf.add("skins", skin)
    return gltf
