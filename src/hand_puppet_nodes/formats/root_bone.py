"""Root motion: moving a character's travel and heading to a root bone, as game engines expect."""

from dataclasses import replace

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf import Gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_scene import Scene, inverse_binds
from hand_puppet_nodes.formats.names import unique_names
from hand_puppet_nodes.geometry.rotations import Rotation, units, unroll
from hand_puppet_nodes.geometry.vectors import UP
from hand_puppet_nodes.motion.joins.body import as_complex, as_points
from hand_puppet_nodes.motion.motion import (
    FRAME,
    JOINT,
    ROTATION,
    SCALE,
    TRANSLATION,
    UNMOVED,
    Motion,
)
from hand_puppet_nodes.motion.rehanging import Rehanging, rest_matrices
from hand_puppet_nodes.motion.root_path import RootPath, root_path


def with_travel(footage: Footage, travel: str) -> Footage:
    """Moves the travel to a root bone if `travel` is `root`. No other joint moves in the world."""
    if travel != "root" or not footage.name:
        return footage
    path, gait = _path(footage), footage.measured_gait
    footage = with_root_bone(footage, path.hips)
    hips = _hips_in_file(footage, path.hips)
    motion = _travelling(footage.motion, _lineage(footage.motion, hips), path)
    return replace(footage, motion=motion, stepped=frozenset(), gait=gait)


def with_root_bone(footage: Footage, hips: int) -> Footage:
    """Adds a joint above the hips, unless there is one. `hips` is a node of `footage.plain`."""
    motion = footage.motion
    top, *below = _lineage(motion, _hips_in_file(footage, hips))
    if below:
        return footage
    above = int(motion.parents[top])
    tops = np.flatnonzero((motion.parents == above) & (motion.kinds != FRAME))
    place, count = int(tops[0]), len(motion.names)
    places = np.r_[:place, place + 1 : count + 1, -1]
    parents = np.where(np.isin(np.arange(count), tops), place, places[motion.parents])
    taken = Scene(footage.gltf).names
    name = unique_names([*taken.items(), (-1, "root")])[-1]
    growth = Rehanging(
        (*motion.names[:place], name, *motion.names[place:]),
        np.insert(parents, place, above),
        np.insert(motion.kinds, place, JOINT),
        np.insert(np.arange(count), place, above),
        np.zeros((count + 1, 3)),
    )
    gltf = footage.gltf.copy()
    with reporting_damage():
        node = _add_joint(gltf, name, [footage.nodes[one] for one in tops])
    rest = np.insert(motion.rest, place, UNMOVED, 0)
    poses = np.insert(motion.poses, place, UNMOVED, 1)
    tree = growth.names, growth.parents, growth.kinds
    return replace(
        footage,
        gltf=gltf,
        nodes=[*footage.nodes[:place], node, *footage.nodes[place:]],
        motion=Motion(*tree, motion.space, rest, motion.times, poses),
        binding=footage.binding.grown(motion, growth, places),
    )


def _path(footage: Footage) -> RootPath:
    if footage.roles is None:
        raise PuppetError("travel goes on the root of one character alone; choose one")
    return root_path(footage.plain, footage.roles, footage.standing)


def _hips_in_file(footage: Footage, hips: int) -> int:
    """The hips' node in the file's own skeleton, or the nearest below if it has no such joint."""
    below = {hips}
    for node, parent in enumerate(footage.plain.parents.tolist()):
        below |= {node} if parent in below else set()
    return next(iter(footage.in_file({str(node): node for node in sorted(below)}).values()))


def _lineage(motion: Motion, node: int) -> list[int]:
    """The joints from the topmost down to this one."""
    line = [node]
    while (node := int(motion.parents[node])) >= 0 and motion.kinds[node] != FRAME:
        line.append(node)
    return line[::-1]


def _add_joint(gltf: Gltf, name: str, tops: list[int]) -> int:
    """Inserts a joint between `tops` and their parent, with no offset, so their keys still hold."""
    scene, tree = Scene(gltf), gltf.tree
    parent, node = scene.parents[tops[0]], gltf.add("nodes", {"name": name, "children": tops})
    holders = [(one, "nodes") for one in tree.get("scenes", [])]
    for holder, key in holders if parent < 0 else [(tree["nodes"][parent], "children")]:
        if {*tops} & {*holder.get(key, [])}:
            holder[key] = [node, *(one for one in holder[key] if one not in tops)]
    for skin in tree.get("skins", []):
        if held := [joint for joint in tops if joint in skin["joints"]]:
            binds = inverse_binds(gltf, skin)
            own = scene.matrices[held[0]] @ binds[skin["joints"].index(held[0])]
            own = np.linalg.solve(scene.matrices.get(parent, np.eye(4)), own)
            own[3] = 0, 0, 0, 1
            binds = np.vstack([binds, own[None]]).transpose(0, 2, 1)
            skin["inverseBindMatrices"] = gltf.add_accessor(binds.astype("<f4"))
            skin["joints"].append(node)
            skin |= {"skeleton": node} if skin.get("skeleton") in tops else {}
    return node


def _travelling(motion: Motion, lineage: list[int], path: RootPath) -> Motion:
    """Puts `path` on the root, and compensates the root's children.

    A child that never moved, such as a control, rides along instead.
    """
    root, poses = lineage[0], motion.poses.copy()
    space = rest_matrices(replace(motion, rest=motion.poses[0]))[motion.parents[root]]
    back = np.linalg.inv(space[:3, :3])
    origin = space[:3, :3] @ motion.rest[root, TRANSLATION] + space[:3, 3]
    places = as_points(as_complex(origin) * np.exp(1j * path.yaws) + path.offsets)
    translations = (np.insert(places, 2, origin[2], axis=1) - space[:3, 3]) @ back.T
    up = units(back @ UP) * np.sign(np.linalg.det(back))
    rotations = Rotation.from_rotvec(np.outer(path.yaws, up)) * Rotation.from_quat(
        motion.rest[root, ROTATION]
    )
    stirs = np.append(motion.moving.any(axis=1), False)  # or anything below it
    for node in reversed(range(len(motion.parents))):
        stirs[motion.parents[node]] |= stirs[node]
    was, scales = Rotation.from_quat(poses[:, root, ROTATION]), poses[:, root, SCALE]
    for node in np.flatnonzero(motion.parents == root).tolist():
        if node == lineage[1] or stirs[node] or motion.moving[root].any():
            own = poses[:, node]
            away = (
                poses[:, root, TRANSLATION] + was.apply(scales * own[:, TRANSLATION]) - translations
            )
            own[:, TRANSLATION] = rotations.inv().apply(away) / np.where(scales, scales, 1)
            own[:, ROTATION] = (
                rotations.inv() * was * Rotation.from_quat(own[:, ROTATION])
            ).as_quat()
    poses[:, root, TRANSLATION], poses[:, root, ROTATION] = translations, rotations.as_quat()
    unroll(poses[..., ROTATION])
    return replace(motion, poses=poses)
