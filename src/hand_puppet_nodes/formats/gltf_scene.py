"""A glTF's node tree, read as a skeleton and a skin in the project's axes."""

from collections import Counter
from collections.abc import Container
from typing import TYPE_CHECKING, Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_schema import ATTRIBUTES
from hand_puppet_nodes.formats.names import unique_names
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import from_axes
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.rig.roles import ROLES, Roles
from hand_puppet_nodes.rig.skeleton import MOST_JOINTS, Skeleton
from hand_puppet_nodes.rig.skin import NO_SKIN, Skin

if TYPE_CHECKING:  # the mannequin starts a second sooner without it
    from scipy.spatial.transform import Rotation

DEEPEST = 256
FROM_GLTF = np.array([[0, 0, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])

# Over all of its meshes, and again for each further node that shows one.
_MOST_PRIMITIVES, _MOST_VERTICES = 100_000, 30_000_000
_MOST_SAMPLES = 20_000  # vertices measured per primitive
_VRM_0_THUMBS = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}


class Scene:
    def __init__(self, gltf: Gltf) -> None:
        self._gltf = gltf
        self._nodes: list[dict[str, Any]] = gltf.tree.get("nodes", [])
        self._require_room()
        self.parents: dict[int, int] = {}
        self.matrices: dict[int, Floats] = {}  # each node's world transform, parents first
        self._walk()
        self.joint_nodes = self._joint_nodes()
        self._joints = {node: joint for joint, node in enumerate(self.joint_nodes)}
        self.names = self._unique_names()

    def skeleton(self, to_world: Floats) -> Skeleton:
        matrices = to_world @ np.array([self.matrices[node] for node in self.joint_nodes])
        names = tuple(self.names[node] for node in self.joint_nodes)
        parents = [self._joints.get(self.parents[node], -1) for node in self.joint_nodes]
        turns = _unscaled(matrices @ FROM_GLTF.T)  # each joint's own axes too
        rotations = np.array([from_axes(vec(turn[:, 0]), vec(turn[:, 2])) for turn in turns])
        return Skeleton(names, np.array(parents), matrices[:, :3, 3], rotations)

    def skin(self, to_world: Floats, wearers: Container[int] = ()) -> Skin:
        """Skinned meshes, and the rigid pieces on some joints; or all of those, with no skin."""
        pieces = []
        for index in self.matrices:
            node = self._nodes[index]
            is_prop = "skin" not in node and self._gltf.tree.get("skins")
            if "mesh" not in node or (is_prop and self._carrier(index) not in wearers):
                continue
            for primitive in self._gltf.tree["meshes"][node["mesh"]]["primitives"]:
                attributes = primitive["attributes"]
                compressed = "KHR_draco_mesh_compression" in primitive.get("extensions", {})
                if "POSITION" in attributes and not compressed:
                    pieces.append(self._piece(index, attributes, to_world))
        skin = Skin.joined(pieces)
        if not np.isfinite(skin.points).all():
            raise ValueError("a vertex is not a number")
        return skin

    def declared_roles(self) -> Roles:
        return {role: self._joints[node] for role, node in self._vrm_nodes().items()}

    def stretched(self, joint: int) -> bool:
        """Whether a joint's space is scaled unevenly, so that turning it would shear it."""
        parent = self.parents[self.joint_nodes[joint]]
        if parent < 0:
            return False
        scales = np.linalg.svd(self.matrices[parent][:3, :3], compute_uv=False)
        return bool(scales[-1] <= 0.99 * scales[0])

    def _require_room(self) -> None:
        """A small file may use one large accessor any number of times."""
        tree, primitives, vertices = self._gltf.tree, 0, 0
        shown = Counter(node.get("mesh") for node in self._nodes)
        for number, mesh in enumerate(tree.get("meshes", [])):
            for primitive in mesh["primitives"]:
                read = [at for name, at in primitive["attributes"].items() if name in ATTRIBUTES]
                if len(counts := {tree["accessors"][at]["count"] for at in read}) > 1:
                    raise ValueError(f"the attributes of mesh {number} differ in length")
                if "indices" in primitive:  # a closed surface has six for each vertex
                    counts.add(tree["accessors"][primitive["indices"]]["count"] // 6)
                primitives += shown[number] or 1
                vertices += max(counts, default=0) * (shown[number] or 1)
        if primitives > _MOST_PRIMITIVES or vertices > _MOST_VERTICES:
            raise PuppetError(
                f"shows more than {_MOST_VERTICES:,} vertices or {_MOST_PRIMITIVES:,} primitives"
            )

    def _walk(self) -> None:
        children = {child for node in self._nodes for child in node.get("children", [])}
        waiting = [(n, -1, 1) for n in reversed(range(len(self._nodes))) if n not in children]
        while waiting:
            node, parent, depth = waiting.pop()
            if node in self.parents:
                raise ValueError(f"node {node} has no single parent")
            if depth > DEEPEST:
                raise PuppetError(f"its nodes are nested more than {DEEPEST} deep")
            local = local_matrix(self._nodes[node])
            self.parents[node] = parent
            self.matrices[node] = self.matrices[parent] @ local if parent >= 0 else local
            if not (abs(self.matrices[node]) < 1e9).all():
                raise ValueError(f"node {node} has an impossible transform")
            below = self._nodes[node].get("children", [])
            waiting += [(child, node, depth + 1) for child in reversed(below)]
        if len(self.matrices) < len(self._nodes):
            raise ValueError("its nodes form a loop")

    def _unique_names(self) -> dict[int, str]:
        """Joints have first call on theirs."""
        order = dict.fromkeys([*self.joint_nodes, *self.matrices])
        return unique_names((n, str(self._nodes[n].get("name") or f"joint_{n}")) for n in order)

    def _joint_nodes(self) -> list[int]:
        skins = self._gltf.tree.get("skins", [])
        chosen = {node for skin in skins for node in skin["joints"]} or set(self.matrices)
        chosen |= set(self._vrm_nodes().values())
        if not chosen:
            raise PuppetError("has no skeleton; export the character with its armature")
        for node in list(chosen):  # nodes between two joints are joints too
            between = []
            while (node := self.parents[node]) >= 0 and node not in chosen:
                between.append(node)
            chosen.update(between if node >= 0 else [])
        if len(chosen) > MOST_JOINTS:
            raise PuppetError(f"has more than {MOST_JOINTS:,} joints")
        return [node for node in self.matrices if node in chosen]

    def _vrm_nodes(self) -> dict[str, int]:
        extensions = self._gltf.tree.get("extensions", {})
        bones = extensions.get("VRMC_vrm", {}).get("humanoid", {}).get("humanBones", {})
        nodes = {role: bone.get("node") for role, bone in bones.items()}
        for bone in extensions.get("VRM", {}).get("humanoid", {}).get("humanBones", []):
            role = bone["bone"]
            part = role.removeprefix("left").removeprefix("right")
            nodes.setdefault(role.replace(part, _VRM_0_THUMBS.get(part, part)), bone.get("node"))
        every = range(len(self._nodes))
        return {role: int(n) for role, n in nodes.items() if role in ROLES and n in every}

    def _carrier(self, node: int) -> int:
        while node >= 0 and node not in self._joints:
            node = self.parents[node]
        return self._joints.get(node, -1)

    def _piece(self, node: int, attributes: dict[str, int], to_world: Floats) -> Skin:
        positions = self._gltf.read(attributes["POSITION"])
        sample = slice(None, None, len(positions) // _MOST_SAMPLES + 1)
        vertices = np.insert(positions[sample], 3, 1.0, axis=1)
        if "skin" not in self._nodes[node]:
            points = vertices @ (to_world @ self.matrices[node]).T
            return Skin.rigid(points[:, :3], np.full(len(points), self._carrier(node)))
        if not {"JOINTS_0", "WEIGHTS_0"} <= attributes.keys():
            return NO_SKIN
        skin = self._gltf.tree["skins"][self._nodes[node]["skin"]]
        matrices = np.array([self.matrices[joint] for joint in skin["joints"]])
        matrices = matrices @ inverse_binds(self._gltf, skin)
        weights = self._gltf.read(attributes["WEIGHTS_0"])[sample]
        slots = self._gltf.read(attributes["JOINTS_0"])[sample].astype(int) * (weights > 0)
        if not ((slots >= 0) & (slots < len(matrices))).all():
            raise ValueError(f"a vertex of node {node} follows a joint that its skin lacks")
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        placed = np.einsum("vk,vkij,vj->vi", weights, matrices[slots], vertices, optimize=True)
        carriers = np.array([self._joints[joint] for joint in skin["joints"]])[slots]
        weighted = weights.any(axis=1)
        return Skin((placed @ to_world.T)[weighted, :3], carriers[weighted], weights[weighted])


def inverse_binds(gltf: Gltf, skin: dict[str, Any]) -> Floats:
    """(joints, 4, 4)"""
    count = len(skin["joints"])
    if "inverseBindMatrices" not in skin:
        return np.tile(np.eye(4), (count, 1, 1))
    binds = gltf.read(skin["inverseBindMatrices"])[:count]
    if len(binds) < count or not np.isfinite(binds).all():
        raise ValueError("a joint of a skin has no bind matrix")
    return binds.reshape(-1, 4, 4).transpose(0, 2, 1)


def local_matrix(node: dict[str, Any]) -> Floats:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    if "rotation" in node:
        from scipy.spatial.transform import Rotation

        if np.linalg.norm(node["rotation"]) < 1e-15:
            raise ValueError("a node has a rotation of length 0")
        matrix[:3, :3] = Rotation.from_quat(node["rotation"]).as_matrix()
    matrix[:3, :3] *= np.reshape(node.get("scale", (1, 1, 1)), 3)
    matrix[:3, 3] = np.reshape(node.get("translation", (0, 0, 0)), 3)
    return matrix


def rotation_of(matrices: Floats) -> "Rotation":
    from scipy.spatial.transform import Rotation

    return Rotation.from_matrix(_unscaled(matrices))


def _unscaled(matrices: Floats) -> Floats:
    """The rotation in 4x4 transforms, a mirror counting as a scale of -1."""
    left, _, right = np.linalg.svd(matrices[..., :3, :3])
    turn = left @ right
    return np.asarray(turn * np.sign(np.linalg.det(turn))[..., None, None])


def decompose(node: dict[str, Any]) -> None:
    """A matrix to translation, rotation and scale, which an animated node must have."""
    if "matrix" in node:
        matrix = local_matrix(node)
        turn = rotation_of(matrix)
        del node["matrix"]
        node["translation"] = matrix[:3, 3].tolist()
        node["rotation"] = turn.as_quat().tolist()
        node["scale"] = np.diag(turn.as_matrix().T @ matrix[:3, :3]).tolist()
