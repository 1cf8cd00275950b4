"""Returning a character to its bind pose, since many are saved in mid-stride."""

import numpy as np

from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import (
    Scene,
    decompose,
    inverse_binds,
    local_matrix,
    rotation_of,
)
from hand_puppet_nodes.geometry.compiled import Floats

_NOTICEABLE = 0.02  # radians, and a fraction of a length
_SOLES = 0.12  # of its height, from the floor to its lowest point, if its feet hang elsewhere


def restore_bind_pose(gltf: Gltf) -> None:
    """Changes a glTF's rest pose to the pose that its skins were bound in.

    A joint is rotated back only if its offset from its parent is still the bound one. Joints with
    no bound parent are moved back as well.
    """
    if {"VRM", "VRMC_vrm"} & gltf.tree.get("extensions", {}).keys():
        return  # a VRM rests in a T-pose by definition
    skins = [skin for skin in gltf.tree.get("skins", []) if "inverseBindMatrices" in skin]
    restored: set[int] = set()
    # The largest first; another that shares its joints may have been bound in another space.
    for skin in sorted(skins, key=lambda skin: -len(skin["joints"])):
        if restored.isdisjoint(skin["joints"]):
            restored.update(skin["joints"])
            binds = dict(zip(skin["joints"], inverse_binds(gltf, skin), strict=True))
            _place_tops(gltf, binds, *_rotate_back(gltf, binds))


def _rotate_back(gltf: Gltf, binds: dict[int, Floats]) -> tuple[set[int], bool]:
    """Rotates joints back to their bind pose.

    Returns the joints whose offset from their parent is the bound one, and whether any had to be
    rotated.
    """
    nodes, whole, was_posed = gltf.tree["nodes"], set(), False
    for parent in binds:
        for joint in set(nodes[parent].get("children", [])) & binds.keys():
            own, bound = local_matrix(nodes[joint]), binds[parent] @ np.linalg.pinv(binds[joint])
            # Joints that carry no weight may have any bind matrix at all.
            gap = np.linalg.norm(bound[:3, 3] - own[:3, 3])
            if gap < _NOTICEABLE * np.linalg.norm(own[:3, 3]):
                whole.add(joint)
                if (rotation_of(bound) * rotation_of(own).inv()).magnitude() > _NOTICEABLE:
                    decompose(nodes[joint])
                    if min(nodes[joint].get("scale", [1])) > 0:
                        nodes[joint]["rotation"] = rotation_of(bound).as_quat().tolist()
                        was_posed = True
    return whole, was_posed


def _place_tops(gltf: Gltf, binds: dict[int, Floats], whole: set[int], was_posed: bool) -> None:
    """Moves the hips, and any limb that hangs from a control, to where the mesh was modelled."""
    scene = Scene(gltf)
    carriers = {scene.joint_nodes[joint] for joint in scene.carriers()} & binds.keys()
    tops: dict[int, list[int]] = {}  # the joints that move with each
    for node in (node for node in scene.matrices if node in carriers):
        top = node
        while top in whole:
            top = scene.parents[top]
        tops.setdefault(top, []).append(node)
    if not tops:
        return
    main = max(tops, key=lambda top: len(tops[top]))
    size = np.ptp([scene.matrices[node][:3, 3] for node in carriers], axis=0).max()
    body = scene.skin(np.eye(4)).points_of([*map(scene.joint_nodes.index, tops[main])])
    space = _modelling_space(scene, binds, main, body, was_posed or len(tops) > 1)
    for top in tops:
        above = scene.parents[top]
        while above >= 0 and above not in carriers:
            above = scene.parents[above]
        wanted, own = space @ np.linalg.pinv(binds[top]), scene.matrices[top]
        turned = (rotation_of(wanted) * rotation_of(own).inv()).magnitude() > _NOTICEABLE
        moved = np.linalg.norm(wanted[:3, 3] - own[:3, 3]) > _NOTICEABLE * size / 4
        # Below a bound joint, a bone of another length is a matter of proportions, not of pose.
        if above < 0 and (turned or moved):
            parent = scene.matrices.get(scene.parents[top], np.eye(4))
            local, node = np.linalg.pinv(parent) @ wanted, gltf.tree["nodes"][top]
            decompose(node)
            if min(node.get("scale", [1])) > 0:
                node["rotation"] = rotation_of(local).as_quat().tolist()
                node["translation"] = local[:3, 3].tolist()
                scene = Scene(gltf) if any(n in tops for n in _below(scene, top)) else scene


def _modelling_space(
    scene: Scene, binds: dict[int, Floats], top: int, body: Floats, is_posed: bool
) -> Floats:
    """The matrix from the mesh's vertices to the world, as the mesh was modelled.

    The matrix that was saved includes the top joint's pose. The modelled one is the world's own
    space, or that of a node above the joint.
    """
    saved, node = scene.matrices[top] @ binds[top], top
    spaces: list[Floats] = [np.eye(4)]
    while (node := scene.parents[node]) >= 0:
        spaces += [] if node in binds else [scene.matrices[node]]
    axes = rotation_of(saved)
    angles = [(rotation_of(space) * axes.inv()).magnitude() for space in spaces]
    is_square = abs(axes.as_matrix()[1]).max() > np.cos(_NOTICEABLE)  # it has an axis that is up
    if (min(angles) < _NOTICEABLE or is_square) and not is_posed:
        return saved
    nearest = spaces[int(np.argmin(np.round(angles, 3)))]
    if is_square and min(angles) > np.pi / 4:
        return saved
    # Bind matrices may also hold a unit or a quantised mesh's offset, which would not stand it up.
    move = nearest @ np.linalg.pinv(saved)
    heights = body @ move[1, :3] + move[1, 3] if len(body) else np.zeros(1)
    is_on_floor = abs(heights.min()) < _SOLES * np.ptp(heights)
    if np.isclose(np.linalg.det(move), 1, atol=0.1) and is_on_floor:
        return nearest
    upright, pivot = np.eye(4), scene.matrices[top][:3, 3]
    upright[:3, :3] = (rotation_of(nearest) * axes.inv()).as_matrix()
    upright[:3, 3] = pivot - upright[:3, :3] @ pivot
    return upright @ saved


def _below(scene: Scene, top: int) -> set[int]:
    below = {top}
    for node in scene.matrices:
        below |= {node} if scene.parents[node] in below else set()
    return below - {top}
