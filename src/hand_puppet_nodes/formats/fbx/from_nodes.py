"""Converting an FBX scene's nodes to glTF's, which have no pivots and always inherit scale."""

from typing import Any

import numpy as np
import ufbx

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.fbx.transforms import (
    PATHS,
    ROTATION,
    SCALE,
    TRANSLATION,
    Floats,
    composed,
    decomposed,
    finite,
    from_columns,
)
from hand_puppet_nodes.formats.gltf import MOST_NODES, Gltf


class Tree:
    """An FBX scene's nodes, parents first, with their rest poses."""

    def __init__(self, scene: Any, as_bound: bool) -> None:
        """The rest pose is the bind pose if `as_bound`, or else the pose that was saved."""
        if len(scene.nodes) > MOST_NODES:
            raise PuppetError(f"has more than {MOST_NODES:,} nodes")
        if len(scene.nodes) < 2:
            raise PuppetError("is empty; export it again with the character selected")
        bones = [node for node in scene.nodes if node.bone]
        bones += [cluster.bone_node for cluster in scene.skin_clusters if cluster.bone_node]
        # FBX's own root is kept only for bones that share no other, as those of a glTF skin must.
        rooted = len({_top(bone).typed_id for bone in bones}) > 1 or any(b.is_root for b in bones)
        self.nodes = [node for node in scene.nodes if rooted or not node.is_root]  # parents first
        self._numbers = {node.element_id: number for number, node in enumerate(self.nodes)}
        self.parents = [self.number(node.parent) for node in self.nodes]
        self.joints = sorted({self.number(bone) for bone in bones})
        self.shown = [n for n in self.nodes if n.visible and n.mesh and n.mesh.num_triangles]
        self.defaults = poses_of([node.local_transform for node in self.nodes])
        self.rest = self._bind_pose(scene) if as_bound else self.inheriting(self.defaults)
        # glTF allows no component past 1, even by a rounding error.
        self.rest[:, ROTATION] = self.rest[:, ROTATION].clip(-1, 1)
        self.rest_world = self._world(self.rest)

    def number(self, element: Any) -> int:
        """An FBX node's index in the glTF, or -1 for any other element."""
        return self._numbers.get(element.element_id, -1) if element else -1

    def add_to(self, gltf: Gltf) -> None:
        roots: dict[str, list[int]] = {}
        for node, parent, pose in zip(self.nodes, self.parents, self.rest, strict=True):
            entry = {path: pose[part].tolist() for path, part in PATHS.items()}
            number = gltf.add("nodes", {"name": "RootNode" if node.is_root else node.name} | entry)
            above = gltf.tree["nodes"][parent] if parent >= 0 else roots
            above.setdefault("children", []).append(number)
        gltf.tree["scene"] = gltf.add("scenes", {"nodes": roots["children"]})
        if self.joints:
            gltf.add("skins", {"joints": self.joints})

    def inheriting(self, poses: Floats) -> Floats:
        """Adjusts (nodes, ..., 10) local poses so that glTF places each node where FBX does.

        FBX has three ways to inherit scale, and glTF has one.
        """
        modes = [node.inherit_mode != ufbx.InheritMode.NORMAL for node in self.nodes]
        apart = np.array(modes) & (np.array(self.parents) >= 0)
        if np.allclose(poses[np.array(self.parents)[apart]][..., SCALE], 1, rtol=1e-7):
            return poses
        world, unscaled = np.empty((2, *poses.shape[:-1], 4, 4))
        scales = poses[..., SCALE].copy()
        for number, parent in enumerate(self.parents):
            pose, above = poses[number].copy(), world[parent] if parent >= 0 else np.eye(4)
            if apart[number]:
                giver = self.number(self.nodes[number].inherit_scale_node)
                scales[number] *= scales[giver] if giver >= 0 else 1
                pose[..., TRANSLATION] *= scales[parent]
                above = unscaled[parent]
            pose[..., SCALE] = 1
            world[number] = unscaled[number] = above @ composed(pose)
            world[number][..., :3] *= scales[number][..., None, :]
        return self._reaching(poses, world)

    def _bind_pose(self, scene: Any) -> Floats:
        """The local poses of the bind pose, with any later move of the armature kept."""
        poses = self.inheriting(self.defaults)
        binds, world = self._binds(scene), self._world(poses)
        bound, since, inside = world.copy(), {-1: np.eye(4)}, set(self.joints)
        for number, parent in enumerate(self.parents):
            above = bound[parent] if parent >= 0 else np.eye(4)
            bound[number] = binds.get(number, above @ composed(poses[number]))
            if number in inside or parent in inside:
                inside.add(number)
                since[number] = since[parent]
                world[number] = since[number] @ bound[number]
            else:
                since[number] = world[number] @ np.linalg.pinv(bound[number])
        return self._reaching(poses, world)

    def _binds(self, scene: Any) -> dict[int, Floats]:
        """Each bound node's world matrix.

        Skins win over stored poses, and larger skins over smaller.
        """
        poses = [pose for pose in scene.poses if pose.is_bind_pose]
        stated = [(b.bone_node, b.bone_to_world) for pose in poses for b in pose.bone_poses]
        for skin in sorted(scene.skin_deformers, key=lambda skin: len(skin.clusters)):
            stated += [(c.bone_node, c.bind_to_world) for c in skin.clusters if c.num_weights]
        binds = [(self.number(node), from_columns(matrix)) for node, matrix in stated]
        return {number: matrix for number, matrix in binds if np.linalg.det(matrix)}

    def _world(self, poses: Floats) -> Floats:
        world = composed(poses)
        for number, parent in enumerate(self.parents):
            if parent >= 0:
                world[number] = world[parent] @ world[number]
        return world

    def _reaching(self, poses: Floats, targets: Floats) -> Floats:
        """Changes local poses to give these world matrices. Shear is lost, but no node moves."""
        poses, world = poses.copy(), np.empty_like(targets)
        for number, parent in enumerate(self.parents):
            above = world[parent] if parent >= 0 else np.eye(4)
            world[number] = above @ composed(poses[number])
            if not np.allclose(world[number], targets[number], rtol=1e-7, atol=1e-7):
                poses[number] = decomposed(np.linalg.pinv(above) @ targets[number], poses[number])
                world[number] = above @ composed(poses[number])
        return poses


def poses_of(transforms: list[Any]) -> Floats:
    """Converts ufbx's transforms to (n, 10) poses."""
    return finite([translation + rotation + scale for translation, rotation, scale in transforms])


def _top(node: Any) -> Any:
    while node.node_depth > 1:
        node = node.parent
    return node
