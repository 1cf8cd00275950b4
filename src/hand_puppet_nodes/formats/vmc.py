"""Encoding a pose in the Virtual Motion Capture protocol, which uses Unity's left-handed axes."""

import socket
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import dressed
from hand_puppet_nodes.formats.gltf_scene import rotation_of
from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    inverse,
    multiply,
    put_quat,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.rotations import Rotation, arcs
from hand_puppet_nodes.geometry.vectors import DOWN, LEFT, ZERO, dot, sub, vec
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, LEG, ROLES, SIDES
from hand_puppet_nodes.rig.skeleton import RigPose

HOST, PORT = "127.0.0.1", 39539

_WORLD_TO_UNITY = np.array([[0, -1, 0], [0, 0, 1], [1, 0, 0.0]])
_GLTF_TO_UNITY, _VRM_0_TO_UNITY = np.diag([-1, 1, 1.0]), np.diag([1, 1, -1.0])
_THUMBS = {"ThumbMetacarpal": "ThumbProximal", "ThumbProximal": "ThumbIntermediate"}
_STILL = (*ZERO, *IDENTITY)
_LARGEST_BUNDLE = 1472  # bytes: the protocol allows 1,500, and IP and UDP take the rest of a frame
_BUNDLE_HEAD, _SIZE_FIELD = 16, 4


class _Avatar(NamedTuple):
    """The receiver's bones, as they lie in the world when the rig is at rest."""

    axes: Rotation  # of each bone
    sockets: Floats  # (bones, 4, 4), the space that each is placed in
    to_unity: Floats
    carriers: Indices  # the joint of the nearest bone above each, or -1


class VmcEncoder:
    """Encodes a rig's poses as OSC bundles.

    VMC has no name for a joint between two humanoid bones, so its motion goes to the bone below.
    """

    def __init__(self, rig: Rig, normalised: bool, split: bool = False) -> None:
        """A pose is one bundle, unless `split` keeps each bundle within one network packet."""
        skeleton, nodes = rig.skeleton, rig.mesh.nodes
        roles = {role: j for role, j in rig.roles.items() if normalised or nodes[j] >= 0}
        bones = np.array([*roles.values()])
        avatar = _in_t_pose(rig, bones) if normalised else _as_modelled(rig, bones)
        carriers = avatar.carriers
        rotations = Rotation.from_quat(np.vstack([skeleton.rotations, IDENTITY]))
        places = np.vstack([skeleton.positions, ZERO])
        rests = _matrices(rotations[carriers], places[carriers])
        to_sockets = np.linalg.inv(avatar.sockets) @ rests
        self._links = (
            skeleton.parents.astype(np.int64),
            bones,
            carriers,
            rotation_of(to_sockets).as_quat(),
            (rotations[bones].inv() * avatar.axes).as_quat(),
            avatar.to_unity @ to_sockets[:, :3],
            -avatar.to_unity,  # a mirror reverses the sense of a rotation
        )
        self._template, self._time_slot, self._slots, self._cuts = _template([*roles], split)
        self.encode(RigPose(0, rig.id, np.zeros((len(skeleton.names), 7), np.float32)), 0.0)

    def encode(self, pose: RigPose, seconds: float) -> list[bytes]:
        numbers = np.empty(self._slots.shape, np.float32)
        _measure_bones(pose.joints, numbers, *self._links)
        self._template[self._slots], self._template[self._time_slot] = numbers, seconds
        return [self._template[start:end].tobytes() for start, end in pairwise(self._cuts)]


def find_address(target: str, port: int = PORT, argument: str = "vmc") -> tuple[str, int]:
    """Resolves a user's `host:port`, either part of which may be left out."""
    text = {"true": ""}.get(target.strip().lower(), target.strip())
    try:
        parts = urlsplit(f"//:{text}" if text.isdigit() else f"//{text}")
        if parts.path or parts.port == 0:
            raise ValueError
        return socket.gethostbyname(parts.hostname or HOST), parts.port or port
    except (ValueError, OSError) as error:
        raise PuppetError(
            f"{argument}: '{target}' is no address; give a host and a port, such as {HOST}:{port}"
        ) from error


def bone_name(role: str) -> str:
    """A role's name in Unity's HumanBodyBones, which VMC uses."""
    side = next((side for side in SIDES if role.startswith(side)), "")
    part = role.removeprefix(side)
    name = side + _THUMBS.get(part, part)
    return name[0].upper() + name[1:]


def _template(roles: list[str], split: bool) -> tuple[Floats, int, Indices, list[int]]:
    """Builds the bundles once, since building them for each frame would take a millisecond.

    Returns the bundles as 32-bit words, and the indices of the time, of the bones' numbers, and of
    the bundles' boundaries. A bone that the rig lacks is sent at identity, or an avatar that has it
    would add that bone's length and rotation to those below.
    """
    sent = [*roles, *(role for role in ROLES if role not in roles)]
    messages = [
        build_msg("/VMC/Ext/OK", 1),
        build_msg("/VMC/Ext/T", 0.0),
        build_msg("/VMC/Ext/Root/Pos", ["root", *_STILL]),
        *(build_msg("/VMC/Ext/Bone/Pos", [bone_name(role), *_STILL]) for role in sent),
    ]
    bundles: list[OscBundleBuilder] = []
    cuts: list[int] = []
    ends, size = [], 0
    for message in messages:
        grown = size + _SIZE_FIELD + message.size
        if not bundles or (split and grown > 4 * cuts[-1] + _LARGEST_BUNDLE):
            bundles.append(OscBundleBuilder(IMMEDIATELY))
            cuts.append(size // 4)
            size += _BUNDLE_HEAD
        bundles[-1].add_content(message)
        size += _SIZE_FIELD + message.size
        ends.append(size // 4)
    words = np.frombuffer(bytearray().join(one.build().dgram for one in bundles), ">f4")
    slots = np.add.outer(ends[3 : 3 + len(roles)], np.arange(-len(_STILL), 0))
    return words, ends[1] - 1, slots, [*cuts, len(words)]


def _as_modelled(rig: Rig, bones: Indices) -> _Avatar:
    """The bones of a receiver that has loaded the same model."""
    character, placement = dressed(rig), np.array(rig.mesh.placement)
    scene, nodes = character.scene, [rig.mesh.nodes[bone] for bone in bones]
    own, parents = (
        placement @ np.array([scene.matrices.get(node, np.eye(4)) for node in these])
        for these in (nodes, map(scene.parents.__getitem__, nodes))
    )
    is_vrm_0 = "VRM" in character.gltf.tree.get("extensions", {})
    joints, carriers = dict(zip(nodes, bones.tolist(), strict=True)), []
    for node in nodes:  # as the file hangs them, which a body may not
        while (node := scene.parents[node]) >= 0 and node not in joints:
            pass
        carriers.append(joints.get(node, -1))
    to_unity = _VRM_0_TO_UNITY if is_vrm_0 else _GLTF_TO_UNITY
    return _Avatar(rotation_of(own), parents, to_unity, np.array(carriers))


def _in_t_pose(rig: Rig, bones: Indices) -> _Avatar:
    """The bones of a normalised avatar, which all have the world's axes in a T-pose."""
    skeleton = rig.skeleton
    above = [[j for j in skeleton.lineage(bone)[:-1] if j in bones] for bone in bones]
    carriers = np.array([line[-1] if line else -1 for line in above])
    axes = np.tile(IDENTITY, (len(skeleton.names) + 1, 1))
    for side, outward in zip(SIDES, (np.array(LEFT), -np.array(LEFT)), strict=True):
        for limb, direction in ((ARM, outward), (LEG, np.array(DOWN))):
            for joint, end in pairwise(rig.roles[side + part] for part in limb):
                bone = skeleton.positions[end] - skeleton.positions[joint]
                axes[skeleton.subtree(joint)] = arcs(direction, bone).as_quat()
        axes[skeleton.subtree(rig.roles[side + "Foot"])] = IDENTITY
    places = np.vstack([skeleton.positions, ZERO])
    sockets = _matrices(Rotation.from_quat(axes[carriers]), places[carriers])
    return _Avatar(Rotation.from_quat(axes[bones]), sockets, _WORLD_TO_UNITY, carriers)


def _matrices(rotations: Rotation, places: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (len(places), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = rotations.as_matrix(), places
    return matrices


@kernel
def _measure_bones(
    pose: Floats,
    numbers: Floats,
    parents: Indices,
    bones: Indices,
    carriers: Indices,
    before: Floats,
    after: Floats,
    affines: Floats,
    mirror: Floats,
) -> None:
    """Fills `numbers` (bones, 7) with each bone's local position and rotation in Unity's axes."""
    world = np.empty((len(parents) + 1, 4))
    put_quat(world[-1], IDENTITY)
    for joint in range(len(parents)):
        put_quat(world[joint], multiply(quat(world[parents[joint]]), quat(pose[joint, 3:])))
    for row in range(len(bones)):
        bone, carrier = bones[row], carriers[row]
        undo, origin = inverse(quat(world[carrier])), vec(pose[carrier]) if carrier >= 0 else ZERO
        offset = rotate(undo, sub(vec(pose[bone]), origin))
        rotation = multiply(undo, quat(world[bone]))
        x, y, z, numbers[row, 6] = multiply(quat(before[row]), multiply(rotation, quat(after[row])))
        for axis in range(3):
            numbers[row, axis] = dot(vec(affines[row, axis]), offset) + affines[row, axis, 3]
            numbers[row, 3 + axis] = dot(vec(mirror[axis]), (x, y, z))
