"""Converting a character's poses to the bone transforms of its armature in Blender.

Each bone makes the same move from rest in the world as its joint does, so its roll, its units and
its object's transform do not matter.
"""

from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.formats.blender import Matrix, Object
from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF
from hand_puppet_nodes.formats.rig_motion import following
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.rotations import Rotation, dots, units
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.pipeline.blender.controls import plain_controls, rigify_controls
from hand_puppet_nodes.rig.face import Morph, Values

# From the stage's axes to Blender's, where a character faces -y.
TO_BLENDER = np.array([[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])

_UNLIKE = 0.03  # of its size, by which a bone may rest elsewhere than its joint
_SAME_SCALE = 2e-5


class Bases(NamedTuple):
    """Each bone's pose relative to its rest (Blender's `matrix_basis`), as (frames, bones, ...)."""

    locations: Floats
    rotations: Floats  # x y z w
    scales: Floats


class BlenderArmature:
    """Matches a character's joints to an armature's bones, and refuses one that does not fit."""

    def __init__(self, character: LoadedCharacter, thing: Object) -> None:
        self.character, self.thing, rig, bones = character, thing, character.rig, thing.bones
        numbers, names = {bone.name: n for n, bone in enumerate(bones)}, character.scene.names
        self.bones = {
            node: numbers[names[node]] for node in rig.mesh.carried if names[node] in numbers
        }
        if thing.rigify:  # whose other bones the studio need not have
            self.bones = {n: b for n, b in self.bones.items() if names[n].startswith("DEF-")}
        needed = [rig.mesh.nodes[joint] for joint in rig.roles.values()]
        if missing := [names[node] for node in needed if node >= 0 and node not in self.bones]:
            raise PuppetError(
                f"{thing.name} is not {rig.name}, as it has no bone {listing(missing, 3)}; "
                "send it to the studio first"
            )
        self.parents = np.array([bone.parent for bone in bones])
        self.levels = _levels(self.parents)
        self.rests = np.array([matrix(bone.rest) for bone in bones])
        self.world = matrix(thing.world)
        if min(abs(np.linalg.det([*self.rests, self.world]))) < 1e-18:
            raise PuppetError(f"{thing.name} is scaled to nothing")
        placement = np.array(rig.mesh.placement)
        self._starts = {n: (placement @ character.scene.matrices[n])[:3, 3] for n in self.bones}
        self.to_world = self._aligned(TO_BLENDER @ FROM_GLTF @ placement.T)
        self._followers = [
            one for one in rig.mesh.followers if one.end >= 0 and one.node in self.bones
        ]
        self._followers *= not thing.rigify
        count, hips = len(rig.skeleton.names), rig.roles["hips"]
        # The joints, then those followers, and last the hips' travel alone.
        self.joints = [*range(count), *(one.joint for one in self._followers), hips]
        own = rig.mesh.carried | {one.node: count + n for n, one in enumerate(self._followers)}
        joints = {bone: own[node] for node, bone in self.bones.items()}
        carrier = self.bones.get(rig.mesh.nodes[hips], -1)
        while carrier >= 0 and bones[carrier].connected:  # and so cannot move by itself
            joints[carrier := bones[carrier].parent] = len(self.joints) - 1
        self.controls = (
            rigify_controls(thing, rig) if thing.rigify else plain_controls(thing, joints, rig)
        )
        self._leaders = np.full(len(bones), -1)
        for bone, joint in (self.controls.placed | self.controls.keyed).items():
            self._leaders[bone] = joint
        self._offsets = np.linalg.inv([*self.rests, np.eye(4)])[self.parents] @ self.rests
        flags = [(b.connected, b.inherits_rotation, b.local_location) for b in bones]
        self._connected, self._inherits, self._is_local = np.array(flags).T[..., None]
        self._connected[[*self.controls.placed]] = False
        self._is_keyed = np.isin(range(len(bones)), [*self.controls.keyed])
        self._joint_levels = _levels(rig.skeleton.parents)
        self._unturned = Rotation.from_quat(rig.skeleton.rotations).inv().as_matrix()
        self.shape_keys = self._shape_keys()

    def bases(self, joints: Floats) -> Bases:
        """The bones' transforms for (frames, joints, 7) poses of the rig."""
        into = np.linalg.solve(self.world, self.to_world)
        wanted = (into @ self._moves(joints) @ np.linalg.inv(into))[:, self._leaders] @ self.rests
        shape = len(joints), len(self.parents)
        poses = np.tile(np.eye(4), (shape[0], shape[1] + 1, 1, 1))
        locations = np.zeros((*shape, 3))
        matrices = np.zeros((*shape, 3, 3))
        scales = np.ones(shape)
        for level in self.levels:
            poses[:, level] = poses[:, self.parents[level]] @ self._offsets[level]
            if not len(level := level[self._leaders[level] >= 0]):
                continue
            own, aims = poses[:, level], wanted[:, level]
            axes, heads = own[..., :3, :3], own[..., :3, 3]
            ways = np.where(self._connected[level], 0, aims[..., :3, 3] - heads)
            above = poses[:, self.parents[level], :3, :3]
            along = np.where(self._is_local[level, None], axes, above)
            locations[:, level] = np.linalg.solve(along, ways[..., None])[..., 0]
            axes = np.where(self._inherits[level, None], axes, self.rests[level, :3, :3])
            matrices[:, level], scales[:, level] = _aimed(np.linalg.solve(axes, aims[..., :3, :3]))
            own[..., :3, :3] = axes @ matrices[:, level] * scales[:, level, None, None]
            own[..., :3, 3] += ways
            poses[:, level] = own
        unkeyed = ~self._is_keyed
        locations[:, unkeyed], matrices[:, unkeyed], scales[:, unkeyed] = 0, np.eye(3), 1
        rotations = Rotation.from_matrix(matrices.reshape(-1, 3, 3)).as_quat().reshape(*shape, 4)
        return Bases(locations, rotations, np.repeat(scales[..., None], 3, axis=2))

    def weights(self, face: Values) -> list[float]:
        """The value of each of `shape_keys` for these face channels."""
        weights = self.character.rig.face.weights(face)
        return [weights.get(morph, rest) for morph, (_, rest) in self.shape_keys.items()]

    def _moves(self, joints: Floats) -> Floats:
        """Each joint's move from rest in the stage's axes, as (frames, joints, 4, 4)."""
        rig, count = self.character.rig, joints.shape[1]
        rotations = Rotation.from_quat(joints[..., 3:].reshape(-1, 4).astype(float)).as_matrix()
        rotations = rotations.reshape(len(joints), count, 3, 3)
        for level in self._joint_levels[1:]:
            rotations[:, level] = rotations[:, rig.skeleton.parents[level]] @ rotations[:, level]
        moves = np.empty((len(joints), len(self.joints), 4, 4))
        moves[:, :count] = _about(
            rotations @ self._unturned, rig.skeleton.positions, joints[..., :3]
        )
        clip, hips = RigClip(np.arange(len(joints), dtype=float), joints), rig.roles["hips"]
        for number, follower in enumerate(self._followers, count):
            rotation, origin = following(rig, clip, follower, start := self._starts[follower.node])
            moves[:, number] = moves[:, follower.joint] @ _about(
                rotation.as_matrix(), start, origin
            )
        moves[:, -1] = np.eye(4)
        moves[:, -1, :3, 3] = joints[:, hips, :3] - rig.skeleton.positions[hips]
        return moves

    def _aligned(self, usual: Floats) -> Floats:
        """The matrix from the stage to Blender's world that best lays the joints on the bones.

        If the joints lie in a line, it stays as near the `usual` axes as it can.
        """
        starts = np.array([*self._starts.values()])
        heads = (self.world @ self.rests[[*self.bones.values()]])[:, :3, 3]
        own, its = starts - starts.mean(axis=0), heads - heads.mean(axis=0)
        products, scale = its.T @ own, np.linalg.norm(its) / (np.linalg.norm(own) or 1.0) or 1.0
        left, _, right = np.linalg.svd(products + 1e-8 * (abs(products).max() or 1) * usual[:3, :3])
        rotation = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
        to_world = _about(scale * rotation, starts.mean(axis=0), heads.mean(axis=0))
        if abs(own @ to_world[:3, :3].T - its).max() > _UNLIKE * np.ptp(heads, axis=0).max():
            raise PuppetError(
                f"{self.thing.name} rests otherwise than {self.character.rig.name} does; "
                "send it to the studio again"
            )
        return to_world

    def _shape_keys(self) -> dict[Morph, tuple[int, float]]:
        """For each morph target, its index in the object's shape keys and its weight at rest."""
        gltf, found = self.character.gltf, dict[Morph, tuple[int, float]]()
        shapes = self.character.rig.face.shapes.values()
        free = dict(enumerate(self.thing.shape_keys))
        for node, target in sorted({morph[:2] for shape in shapes for morph in shape.morphs}):
            entry = gltf.tree["nodes"][node]
            name = gltf.target_names(entry["mesh"])[target]
            if alike := [number for number, (_, key) in free.items() if key == name]:
                number = max(alike, key=lambda one: free[one][0] == entry.get("name"))
                found[node, target] = number, float(gltf.morph_weights(node)[target])
                del free[number]
        return found


def matrix(rows: Matrix) -> Floats:
    return np.array(rows, float).reshape(4, 4)


def _levels(parents: Indices) -> list[Indices]:
    """The nodes of a tree by depth: the roots, their children, and so on."""
    levels = [np.flatnonzero(parents == -1)]
    while len(below := np.flatnonzero(np.isin(parents, levels[-1]))):
        levels.append(below)
    if sum(map(len, levels)) != len(parents):
        raise PuppetError("the armature's bones are no tree")
    return levels


def _about(rotations: Floats, starts: Floats, ends: Floats) -> Floats:
    """4x4 moves that turn about `starts`, and take those to `ends`."""
    moves = np.zeros((*rotations.shape[:-2], 4, 4))
    moves[..., :3, :3], moves[..., 3, 3] = rotations, 1
    moves[..., :3, 3] = ends - (rotations @ starts[..., None])[..., 0]
    return moves


def _aimed(matrices: Floats) -> tuple[Floats, Floats]:
    """The rotations and uniform scales that put each bone's tail where these matrices put it."""
    x, y = matrices[..., 0], units(matrices[..., 1])
    x, scales = units(x - y * dots(x, y)), np.linalg.norm(matrices[..., 1], axis=-1)
    scales[abs(scales - 1) < _SAME_SCALE] = 1
    return np.stack([x, y, np.cross(x, y)], axis=-1), scales
