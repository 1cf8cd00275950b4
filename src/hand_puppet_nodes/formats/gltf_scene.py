"""A glTF's node tree, read as a skeleton and a skin in the project's axes."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile
from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_schema import ATTRIBUTES
from hand_puppet_nodes.formats.names import unique_names
from hand_puppet_nodes.formats.role_map import RoleMap
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, from_axes
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.rig.armatures import Armature, characters_of, choose
from hand_puppet_nodes.rig.binding import Binding, bind
from hand_puppet_nodes.rig.roles import ROLES, Roles
from hand_puppet_nodes.rig.skeleton import MOST_JOINTS, Skeleton
from hand_puppet_nodes.rig.skin import NO_SKIN, Skin

DEEPEST = 256
FROM_GLTF = np.array([[0, 0, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1.0]])

# Over all of its meshes, and again for each further node that shows one.
_MOST_PRIMITIVES, _MOST_VERTICES = 100_000, 30_000_000
_MOST_SAMPLES = 20_000  # vertices measured per primitive
_VRM_0_THUMBS = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}
_SLIGHT = 1e-4  # a weight that moves nothing


@dataclass(frozen=True, eq=False)
class _Piece:
    skin: Skin  # in the file's space
    weighted: set[int]
    prop_of: int | None = None  # the joint that carries it, if it is rigid on a skinned character


class NodeTree:
    """The nodes of any model, with their world transforms. One past the limits is refused."""

    def __init__(self, gltf: Gltf) -> None:
        self._gltf = gltf
        self._nodes: list[dict[str, Any]] = gltf.tree.get("nodes", [])
        self._require_room()
        self.parents: dict[int, int] = {}
        self.matrices: dict[int, Floats] = {}  # each node's world transform, parents first
        self._walk()

    @property
    def roots(self) -> list[int]:
        return [node for node, parent in self.parents.items() if parent < 0]

    def _require_room(self) -> None:
        """Refuses too many vertices, as a small file may use one large accessor many times."""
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

    @np.errstate(all="ignore")  # an overflow is refused at the end
    def _walk(self) -> None:
        children = {child for node in self._nodes for child in node.get("children", [])}
        waiting = [(n, -1, 1) for n in reversed(range(len(self._nodes))) if n not in children]
        own = local_matrices(self._nodes)
        while waiting:
            node, parent, depth = waiting.pop()
            if node in self.parents:
                raise ValueError(f"node {node} has no single parent")
            if depth > DEEPEST:
                raise PuppetError(f"its nodes are nested more than {DEEPEST} deep")
            self.parents[node] = parent
            self.matrices[node] = self.matrices[parent] @ own[node] if parent >= 0 else own[node]
            below = self._nodes[node].get("children", [])
            waiting += [(child, node, depth + 1) for child in reversed(below)]
        if len(self.matrices) < len(self._nodes):
            raise ValueError("its nodes form a loop")
        sound = (abs(np.reshape([*self.matrices.values()], (-1, 16))) < 1e9).all(axis=1)
        if not sound.all():
            raise ValueError(f"node {[*self.matrices][sound.argmin()]} has an impossible transform")


class Scene(NodeTree):
    def __init__(self, gltf: Gltf) -> None:
        super().__init__(gltf)
        self.joint_nodes = self._joint_nodes()
        self._joints = {node: joint for joint, node in enumerate(self.joint_nodes)}
        self.names = self._unique_names()

    def skeleton(self, to_world: Floats) -> Skeleton:
        matrices = to_world @ np.array([self.matrices[node] for node in self.joint_nodes])
        names = tuple(self.names[node] for node in self.joint_nodes)
        parents = [self._joints.get(self.parents[node], -1) for node in self.joint_nodes]
        axes = _unscaled(matrices @ FROM_GLTF.T)  # each joint's own axes too
        rotations = np.array([from_axes(vec(own[:, 0]), vec(own[:, 2])) for own in axes])
        return Skeleton(names, np.array(parents), matrices[:, :3, 3], rotations)

    def skin(self, to_world: Floats, wearers: Container[int] = ()) -> Skin:
        """Skinned meshes, and the rigid pieces on some joints; or all of those, with no skin."""
        worn = [one.skin for one in self._pieces if one.prop_of is None or one.prop_of in wearers]
        return Skin.joined(worn).moved(to_world)

    def declared_roles(self) -> Roles:
        return {role: self._joints[node] for role, node in self._vrm_nodes().items()}

    def spring_nodes(self) -> list[int]:
        """The joints at which a VRM's spring bones begin."""
        extensions = self._gltf.tree.get("extensions", {})
        groups = (extensions.get("VRM", {}).get("secondaryAnimation") or {}).get("boneGroups")
        springs = extensions.get("VRMC_springBone", {}).get("springs")
        tops = [node for group in groups or [] for node in group.get("bones") or []]
        tops += [joint.get("node") for one in springs or [] for joint in one.get("joints", [])[:1]]
        return [node for node in self.joint_nodes if node in tops]

    def bind(self, skeleton: Skeleton, skin: Skin, given: RoleMap) -> Binding:
        """Finds the roles and the binding.

        `skeleton` and `skin` are the scene's own, in any pose.
        """
        characters = characters_of(skeleton, skin, self._armatures())
        chosen = choose(characters, given.character, set(given.roles.values()))
        return bind(skeleton, skin, self.carriers(), given.roles, chosen)

    def carriers(self) -> set[int]:
        """The joints that move a mesh: by any weight at all, or as a prop's parent."""
        props = {piece.prop_of for piece in self._pieces if piece.prop_of is not None}
        weighted = set[int]().union(*(piece.weighted for piece in self._pieces))
        return (weighted | props) - {-1} if weighted else set()

    def _armatures(self) -> list[Armature]:
        """The scene's armatures.

        Skins that share a joint are of one, as are all joints with no skin.
        """
        groups: list[set[int]] = []
        for skin in self._gltf.tree.get("skins", []):
            own = {self._joints[node] for node in skin["joints"]}
            joined = own.union(*(group for group in groups if group & own))
            groups = [*(group for group in groups if not group & own), joined]
        groups = groups or [set()]
        for node, joint in self._joints.items():
            if not any(joint in group for group in groups):
                above = self._joints.get(self.parents[node])
                next((group for group in groups if above in group), groups[0]).add(joint)
        holders = [self.parents[self.joint_nodes[min(group)]] for group in groups]
        return [
            Armature(
                self._title(group, holder if holders.count(holder) == 1 else -1), sorted(group)
            )
            for group, holder in zip(groups, holders, strict=True)
        ]

    def _title(self, joints: set[int], holder: int) -> str:
        """A name for a character: its armature's, or else its mesh's, or else its top joint's."""
        skins = self._gltf.tree.get("skins", [])
        meshes = [
            index
            for index, node in enumerate(self._nodes)
            if "skin" in node and self._joints[skins[node["skin"]]["joints"][0]] in joints
        ]
        named = [n for n in (holder, *meshes) if n >= 0 and self._nodes[n].get("name")]
        return self.names[[*named, self.joint_nodes[min(joints)]][0]]

    def _unique_names(self) -> dict[int, str]:
        """The nodes' names, made unique. In a clash, a joint keeps its name."""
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
        own = extensions.get("VRMC_vrm") or extensions.get("VRMC_vrm_animation", {})
        bones = own.get("humanoid", {}).get("humanBones", {})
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

    @cached_property
    def _pieces(self) -> list[_Piece]:
        pieces = []
        for index in self.matrices:
            mesh = self._nodes[index].get("mesh")
            for primitive in () if mesh is None else self._gltf.tree["meshes"][mesh]["primitives"]:
                if "POSITION" in primitive["attributes"]:
                    pieces.append(self._piece(index, primitive["attributes"]))
        if not all(np.isfinite(piece.skin.points).all() for piece in pieces):
            raise ValueError("a vertex is not a number")
        return pieces

    def _piece(self, node: int, attributes: dict[str, int]) -> _Piece:
        positions = self._gltf.read(attributes["POSITION"])
        sample = slice(None, None, len(positions) // _MOST_SAMPLES + 1)
        vertices = np.insert(positions[sample], 3, 1.0, axis=1)
        if "skin" not in self._nodes[node]:
            points, carrier = vertices @ self.matrices[node].T, self._carrier(node)
            rigid = Skin.rigid(points[:, :3], np.full(len(points), carrier))
            is_prop = self._gltf.tree.get("skins")
            return _Piece(rigid, set(), carrier) if is_prop else _Piece(rigid, {carrier})
        sets = [*takewhile(lambda n: {f"JOINTS_{n}", f"WEIGHTS_{n}"} <= attributes.keys(), count())]
        if not sets:
            return _Piece(NO_SKIN, set())
        skin = self._gltf.tree["skins"][self._nodes[node]["skin"]]
        matrices = np.array([self.matrices[joint] for joint in skin["joints"]])
        matrices = matrices @ inverse_binds(self._gltf, skin)
        weights, numbers = (
            np.hstack([self._gltf.read(attributes[f"{kind}_{n}"]) for n in sets])
            for kind in ("WEIGHTS", "JOINTS")
        )
        slots = numbers.astype(np.int64) * (weights > 0)
        if not ((slots >= 0) & (slots < len(matrices))).all():
            raise ValueError(f"a vertex of node {node} follows a joint that its skin lacks")
        joints = np.array([self._joints[joint] for joint in skin["joints"]])
        weighted = set(joints[np.flatnonzero(np.bincount(slots[weights > _SLIGHT]))].tolist())
        weights, slots = weights[sample], slots[sample]
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        placed = np.einsum("vk,vkij,vj->vi", weights, matrices[slots], vertices, optimize=True)
        if sets[1:]:  # the four strongest measure it well enough
            strongest = np.argsort(-weights, axis=1)[:, :4]
            weights = np.take_along_axis(weights, strongest, 1)
            slots = np.take_along_axis(slots, strongest, 1)
            weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        rows = weights.any(axis=1)
        return _Piece(Skin(placed[rows, :3], joints[slots[rows]], weights[rows]), weighted)


def inverse_binds(gltf: Gltf, skin: dict[str, Any]) -> Floats:
    """(joints, 4, 4): a skin's inverse bind matrices."""
    joints = len(skin["joints"])
    if "inverseBindMatrices" not in skin:
        return np.tile(np.eye(4), (joints, 1, 1))
    binds = gltf.read(skin["inverseBindMatrices"])[:joints]
    if len(binds) < joints or not np.isfinite(binds).all():
        raise ValueError("a joint of a skin has no bind matrix")
    return binds.reshape(-1, 4, 4).transpose(0, 2, 1)


def local_matrices(nodes: list[dict[str, Any]]) -> Floats:
    """(n, 4, 4): each node's transform within its parent."""

    def each(name: str, usual: tuple[float, ...]) -> Floats:
        values = [usual if "matrix" in node else node.get(name, usual) for node in nodes]
        return np.array(values, float).reshape(len(nodes), len(usual))

    matrices, rotations = np.tile(np.eye(4), (len(nodes), 1, 1)), each("rotation", IDENTITY)
    if (np.linalg.norm(rotations, axis=1) < 1e-15).any():
        raise ValueError("a node has a rotation of length 0")
    scales = each("scale", (1, 1, 1))[:, None]
    matrices[:, :3, :3] = Rotation.from_quat(rotations).as_matrix() * scales
    matrices[:, :3, 3] = each("translation", (0, 0, 0))
    for matrix, node in zip(matrices, nodes, strict=True):
        if "matrix" in node:
            matrix[:] = np.reshape(node["matrix"], (4, 4)).T
    return matrices


def local_matrix(node: dict[str, Any]) -> Floats:
    return np.asarray(local_matrices([node])[0])


def rotation_of(matrices: Floats) -> Rotation:
    return Rotation.from_matrix(_unscaled(matrices))


def _unscaled(matrices: Floats) -> Floats:
    """The rotation in 4x4 transforms, a mirror counting as a scale of -1."""
    left, _, right = np.linalg.svd(matrices[..., :3, :3])
    rotation = left @ right
    return np.asarray(rotation * np.sign(np.linalg.det(rotation))[..., None, None])


def decompose(node: dict[str, Any]) -> None:
    """Replaces a node's matrix with translation, rotation and scale, as animation requires."""
    if "matrix" in node:
        matrix = local_matrix(node)
        rotation = rotation_of(matrix)
        del node["matrix"]
        node["translation"] = matrix[:3, 3].tolist()
        node["rotation"] = rotation.as_quat().tolist()
        node["scale"] = np.diag(rotation.as_matrix().T @ matrix[:3, :3]).tolist()
