"""Arranging a model's nodes for FBX: in centimetres, and with as little scale as possible."""

from typing import Any

import numpy as np

from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.formats.fbx.transforms import PATHS, SCALE, TRANSLATION, Floats, composed
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf_scene import NodeTree, decompose
from hand_puppet_nodes.formats.names import unique_names
from hand_puppet_nodes.motion.motion import FRAME, UNMOVED

CENTIMETRES = 100.0  # in a metre
_X_TO_MINUS_Z = (0.0, 0.5**0.5, 0.0, 0.5**0.5)


class Layout:
    """The node tree that the FBX will have. `limbs` are the nodes that become bones."""

    def __init__(self, footage: Footage) -> None:
        self.nodes: list[dict[str, Any]] = [dict(node) for node in footage.gltf.tree["nodes"]]
        self.parents = NodeTree(footage.gltf).parents  # parents first
        self.limbs = self._limbs(footage)
        self.mesh_nodes = self._part_meshes()  # from each glTF node to its mesh's node
        self.weights = {
            new: footage.gltf.morph_weights(old) for old, new in self.mesh_nodes.items()
        }
        self.cameras = self._part_cameras()  # from each new node to its glTF camera
        self.lenses = {
            node: footage.gltf.tree["cameras"][number] for node, number in self.cameras.items()
        }
        self.names = self._names(dict(zip(footage.nodes, footage.motion.names, strict=True)))
        given = dict(zip(footage.nodes, footage.motion.rest, strict=True))
        # Centimetres in a unit of each node's space. Blender's bones cannot be scaled at rest.
        self.units = {-1: CENTIMETRES}
        self.saved: dict[int, Floats] = {}  # each node's rest, as the glTF has it
        self.rest: dict[int, Floats] = {}
        self.world: dict[int, Floats] = {-1: np.eye(4)}
        for node, parent in self.parents.items():
            pose = self.saved[node] = given[node] if node in given else _pose_of(self.nodes[node])
            if self.is_skinned(node):
                pose, parent = np.array(UNMOVED), -1
                self.parents[node] = parent
            self.units[node] = self.units[parent] * (float(np.median(abs(pose[SCALE]))) or 1)
            self.rest[node] = self.converted(node, pose)
            self.world[node] = self.world[parent] @ composed(self.rest[node])

    def converted(self, node: int, poses: Floats) -> Floats:
        """Converts a node's (..., 10) local poses from the glTF's units and scale to the FBX's."""
        poses, above = poses.astype(float), self.units[self.parents[node]]
        poses[..., TRANSLATION] *= above
        poses[..., SCALE] *= above / self.units[node]
        return poses

    def is_skinned(self, node: int) -> bool:
        return {"mesh", "skin"} <= self.nodes[node].keys()

    def armature(self, node: int) -> int:
        """The nearest node above a bone that is not a bone."""
        while node in self.limbs:
            node = self.parents[node]
        return node

    def _limbs(self, footage: Footage) -> set[int]:
        kinds = zip(footage.nodes, footage.motion.kinds, strict=True)
        joints = {node for node, kind in kinds if kind != FRAME}
        joints |= {node for skin in footage.gltf.tree.get("skins", []) for node in skin["joints"]}
        bearing = set(joints)
        for node in reversed(self.parents):
            if node in bearing:
                bearing.add(self.parents[node])
        # Blender loses a skin whose armature has anything but bones on the way to a bone.
        armatures, limbs = {self.parents[joint] for joint in joints} - {-1}, set(joints)
        for node, parent in self.parents.items():
            if node in bearing and (parent in limbs or parent in armatures):
                limbs.add(node)
        return limbs

    def _part_meshes(self) -> dict[int, int]:
        """Moves a mesh to a new child node where FBX needs that, and returns each mesh's node.

        A bone cannot also be a mesh, and a skinned mesh must move to the root without its children.
        """
        places = {number: number for number, node in enumerate(self.nodes) if "mesh" in node}
        for number, node in enumerate(list(self.nodes)):
            needed = number in self.limbs or (self.is_skinned(number) and node.get("children"))
            if "mesh" in node and needed:
                mesh = {key: node.pop(key) for key in ("mesh", "skin") if key in node}
                places[number] = self._add(mesh | {"name": f"{node.get('name', '')}_mesh"}, number)
        return places

    def _part_cameras(self) -> dict[int, int]:
        """Gives each camera a rotated child node, as FBX's look along x and glTF's along -z."""
        cameras = {}
        for number, node in enumerate(list(self.nodes)):
            if "camera" in node:
                turned = {"name": f"{node.get('name', '')}_camera", "rotation": _X_TO_MINUS_Z}
                cameras[self._add(turned, number)] = node["camera"]
        return cameras

    def _add(self, node: dict[str, Any], parent: int) -> int:
        self.parents[len(self.nodes)] = parent
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _names(self, given: dict[int, str]) -> dict[int, str]:
        """A unique name for each node. Where two nodes share a name, a bone keeps it."""
        order = sorted(self.parents, key=lambda node: node not in self.limbs)
        names = (given.get(n) or self.nodes[n].get("name") or f"node_{n}" for n in order)
        return unique_names(zip(order, map(printable, map(str, names)), strict=True))


def _pose_of(node: dict[str, Any]) -> Floats:
    decompose(node)
    return np.concatenate([node.get(path, UNMOVED[part]) for path, part in PATHS.items()])
