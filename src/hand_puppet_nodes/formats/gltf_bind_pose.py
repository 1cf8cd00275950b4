"""Many characters are saved in mid-stride. Their bind pose is the one they were modelled in."""

import numpy as np

from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import decompose, inverse_binds, local_matrix, rotation_of
from hand_puppet_nodes.geometry.compiled import Floats

_NOTICEABLE = 0.02  # radians


def restore_bind_pose(gltf: Gltf) -> None:
    """Turn each joint back to how it was bound, where its bone is still the bound one."""
    if {"VRM", "VRMC_vrm"} & gltf.tree.get("extensions", {}).keys():
        return  # a VRM rests in a T-pose by definition
    nodes, binds = gltf.tree.get("nodes", []), _inverse_binds(gltf)
    for parent in binds:
        for joint in set(nodes[parent].get("children", [])) & binds.keys():
            own, bound = local_matrix(nodes[joint]), binds[parent] @ np.linalg.pinv(binds[joint])
            # Joints that carry no weight may have any bind matrix at all.
            if np.linalg.norm(bound[:3, 3] - own[:3, 3]) < 0.02 * np.linalg.norm(own[:3, 3]):
                turn = rotation_of(bound)
                if (turn * rotation_of(own).inv()).magnitude() > _NOTICEABLE:
                    decompose(nodes[joint])
                    if min(nodes[joint].get("scale", [1])) > 0:
                        nodes[joint]["rotation"] = turn.as_quat().tolist()


def _inverse_binds(gltf: Gltf) -> dict[int, Floats]:
    """Of the largest skin; another may have been bound in another space."""
    skins = [skin for skin in gltf.tree.get("skins", []) if "inverseBindMatrices" in skin]
    if not skins:
        return {}
    skin = max(skins, key=lambda skin: len(skin["joints"]))
    return dict(zip(skin["joints"], inverse_binds(gltf, skin), strict=True))
