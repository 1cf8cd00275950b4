"""VRM Animation: a T-posed skeleton of roles, and a node for each expression and for the gaze."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face import channels
from hand_puppet_nodes.face.curves import Columns, corners
from hand_puppet_nodes.face.links import links_of
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, NodeTree
from hand_puppet_nodes.formats.morph_tracks import channels_in
from hand_puppet_nodes.formats.tracks import CHANNEL, GltfTrack
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, arcs, unroll
from hand_puppet_nodes.motion.actor import MocapActor
from hand_puppet_nodes.motion.motion import JOINT, ROTATION, TRANSLATION, UNMOVED, Motion
from hand_puppet_nodes.motion.standing import skeleton_in
from hand_puppet_nodes.rig.humanoid import placement
from hand_puppet_nodes.rig.roles import ARM, FINGER_BONES, LEG, REQUIRED, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import NO_SKIN

EXTENSION = "VRMC_vrm_animation"

_PRESETS = (*channels.EMOTIONS, *channels.VOWELS, *channels.BLINKS, "neutral")
_AXES = Rotation.from_matrix(FROM_GLTF[:3, :3])
_SAME_FLOOR = 0.12  # leg lengths
_UNSEEN = 1e-3  # of a weight, or radians


def mark_joints(gltf: Gltf) -> None:
    """Gives a VRM Animation a skin that lists its joints.

    Without one, the nodes of its expressions would be taken for joints too.
    """
    if (own := gltf.tree.get("extensions", {}).get(EXTENSION)) is None:
        return
    if not str(version := own.get("specVersion", "1.0")).startswith("1."):
        raise PuppetError(f"is VRM Animation {version}, and only 1.0 is read")
    if not (bones := own.get("humanoid", {}).get("humanBones")):
        raise PuppetError("has no humanoid bones; a VRM Animation of a face alone is not read")
    joints, others = {bones["hips"]["node"]}, {*_face_nodes(gltf)}
    for node, parent in NodeTree(gltf).parents.items():
        joints |= {node} if parent in joints and node not in others else set()
    gltf.tree.setdefault("skins", [{"joints": sorted(joints)}])


def face_of(footage: Footage, times: Floats) -> dict[str, Floats]:
    """A footage's face channels at these times, from its tracks, expressions or morph weights."""
    named = [one for one in footage.tracks if one.target["path"] == CHANNEL]
    columns = {one.target["name"]: one.at(times)[:, 0, 0] for one in named}
    nodes = _face_nodes(footage.gltf)
    for track in footage.tracks:
        name, path = nodes.get(track.target.get("node", -1)), track.target["path"]
        if name and path == "translation":
            columns[name] = track.at(times)[:, 0, 0].clip(0, 1)
        elif name == "" and path == "rotation":
            x, y, z = Rotation.from_quat(track.at(times)[:, 0]).apply((0, 0, 1)).T
            columns[channels.GAZE_YAW] = np.arctan2(x, z)
            columns[channels.GAZE_PITCH] = np.arctan2(-y, np.hypot(x, z))
    return columns or channels_in(footage.gltf, footage.tracks, times)


def is_vrma(footage: Footage) -> bool:
    """Whether a footage is already in the form that `as_vrma` gives."""
    tree = footage.gltf.tree
    return EXTENSION in tree.get("extensions", {}) and "skins" not in tree


def as_vrma(footage: Footage) -> Footage:
    """Converts a humanoid's footage to a VRM Animation.

    The gaze replaces the eye bones, and the motion of a joint with no role goes to the joint below
    it.
    """
    given, plain = footage.roles or {}, footage.plain
    if not (footage.name and given.keys() >= {*REQUIRED}):
        raise PuppetError("VRM Animation holds a humanoid's motion; export GLB or FBX")
    roles = {
        role: given[role] for role in sorted(given, key=given.__getitem__) if "Eye" not in role
    }
    actor, joints = MocapActor.of(plain, given, footage.standing), [*roles.values()]
    stood, extensions = actor.standing, footage.gltf.tree.get("extensions", {})
    parents = [
        next((joints.index(j) for j in stood.lineage(joint)[-2::-1] if j in joints), -1)
        for joint in joints
    ]
    is_t_posed = {"VRM", "VRMC_vrm", EXTENSION} & extensions.keys()
    to_t_pose = _to_t_pose(stood, roles, parents, {} if is_t_posed else dict(_aims(roles)))
    facing, hips, offset = _as_placed(footage, actor)
    if is_t_posed:  # it stays over its own origin, since players take the hips' place as it is
        hips, stood = hips - offset, replace(stood, positions=stood.positions - offset)
    rest = np.tile(UNMOVED, (len(joints), 1))
    poses = np.tile(rest.astype(np.float32), (len(plain.times), 1, 1))
    worlds = [
        facing * actor.rotation(j) * own.inv() for j, own in zip(joints, to_t_pose, strict=True)
    ]
    for node, (joint, parent) in enumerate(zip(joints, parents, strict=True)):
        bone, rotation = stood.positions[joint], worlds[node]
        if parent >= 0:
            bone = to_t_pose[parent].apply(bone - stood.positions[joints[parent]])
            rotation = worlds[parent].inv() * rotation
        rest[node, TRANSLATION] = poses[:, node, TRANSLATION] = _AXES.inv().apply(bone)
        poses[:, node, ROTATION] = (_AXES.inv() * rotation * _AXES).as_quat()
    poses[:, 0, TRANSLATION] = _AXES.inv().apply(hips)
    unroll(poses[..., ROTATION])
    kinds = np.full(len(joints), JOINT)
    motion = Motion((*roles,), np.array(parents), kinds, FROM_GLTF, rest, plain.times, poses)
    gltf = _skeleton(motion)
    tracks = (*_face_tracks(gltf, face_of(footage, plain.times), plain.times),)
    numbers = {role: node for node, role in enumerate(roles)}
    vrma = Footage(footage.name, gltf, [*numbers.values()], motion, tracks=tracks)
    return replace(vrma, roles=numbers, gait=footage.gait)


def _face_nodes(gltf: Gltf) -> dict[int, str]:
    """The expression that each face node stands for. The gaze's node has an empty name."""
    own = gltf.tree.get("extensions", {}).get(EXTENSION, {})
    groups = (own.get("expressions", {}).get(kind, {}) for kind in ("preset", "custom"))
    nodes = {one["node"]: name for group in groups for name, one in group.items()}
    return nodes | ({own["lookAt"]["node"]: ""} if "node" in own.get("lookAt", {}) else {})


def _aims(roles: Roles) -> Iterator[tuple[str, tuple[str, Floats]]]:
    """Yields each limb bone's role, the role that it points at, and its direction in a T-pose."""
    for side, outward in zip(SIDES, np.array([(0, 1.0, 0), (0, -1.0, 0)]), strict=True):
        chains = [((*ARM, "MiddleProximal"), outward), (LEG, np.array([0, 0, -1.0]))]
        fingers = (finger for finger in FINGER_BONES if finger != "Thumb")
        chains += [((*(f + bone for bone in FINGER_BONES[f]),), outward) for f in fingers]
        for chain, way in chains:
            for above, below in pairwise(side + part for part in chain):
                if above in roles and below in roles:
                    yield above, (below, way)


def _to_t_pose(
    stood: Skeleton, roles: Roles, parents: list[int], aims: dict[str, tuple[str, Floats]]
) -> list[Rotation]:
    """Each role's world rotation from the standing pose to a T-pose. The feet do not turn."""
    rotations: list[Rotation] = []
    for (role, joint), parent in zip(roles.items(), parents, strict=True):
        rotation = Rotation.identity() if parent < 0 or role.endswith("Foot") else rotations[parent]
        if role in aims:
            below, way = aims[role]
            rotation = (
                arcs(rotation.apply(stood.positions[roles[below]] - stood.positions[joint]), way)
                * rotation
            )
        rotations.append(rotation)
    return rotations


def _as_placed(footage: Footage, actor: MocapActor) -> tuple[Rotation, Floats, Floats]:
    """Stands a character on the origin, facing forward at rest.

    Returns the rotation that does so, the hips' resulting (frames, 3) path, and the translation.
    """
    matrix = placement(skeleton_in(actor.motion, footage.standing), NO_SKIN, actor.roles)
    matrix = matrix if matrix[2, 2] > 0.99 else np.eye(4)
    if abs(matrix[2, 3] - actor.carried[0, 2]) > _SAME_FLOOR * actor.leg:
        matrix[2, 3] = actor.carried[0, 2]
    hips = actor.motion.world[:, actor.roles["hips"], :3] @ matrix[:3, :3].T + matrix[:3, 3]
    return Rotation.from_matrix(matrix[:3, :3]), hips, matrix[:3, 3]


def _skeleton(motion: Motion) -> Gltf:
    bones = {role: {"node": node} for node, role in enumerate(motion.names)}
    own = {"specVersion": "1.0", "humanoid": {"humanBones": bones}}
    asset = {"version": "2.0", "generator": "Hand Puppet"}
    gltf = Gltf({"asset": asset, "scene": 0, "scenes": [{"nodes": [0]}]})
    gltf.tree |= {"extensionsUsed": [EXTENSION], "extensions": {EXTENSION: own}}
    for name, parent, rest in zip(motion.names, motion.parents, motion.rest, strict=True):
        node = gltf.add("nodes", {"name": name, "translation": rest[TRANSLATION].tolist()})
        if parent >= 0:
            gltf.tree["nodes"][parent].setdefault("children", []).append(node)
    return gltf


def _face_tracks(gltf: Gltf, face: Columns, times: Floats) -> Iterator[GltfTrack]:
    """Adds a node for each expression and for the gaze, and yields their tracks.

    Standard channels are mixed into VRM's presets, and any other becomes a custom expression.
    """
    own, links = gltf.tree["extensions"][EXTENSION], links_of((*_PRESETS, *channels.LOOKS))
    sums: dict[str, Floats] = {}
    for channel, column in face.items():
        is_custom = channel not in (*channels.STANDARD, *channels.HEAD)
        for name, gain in links.get(channel, {channel: 1.0} if is_custom else {}).items():
            sums[name] = sums.get(name, 0.0) + gain * column

    def track(name: str, path: str, entry: dict[str, Any], values: Floats) -> GltfTrack:
        entry["node"] = node = gltf.add("nodes", {"name": f"face_{name}"})
        gltf.tree["scenes"][0]["nodes"].append(node)
        kept = corners(times, values, _UNSEEN)
        return GltfTrack(
            {"node": node, "path": path}, times[kept], values[kept, None].astype("<f4")
        )

    if sums.keys() & {*channels.LOOKS}:
        up, down, left, right = (sums.pop(one, 0 * times).clip(0, 1) for one in channels.LOOKS)
        angles = channels.WIDEST_GAZE * np.column_stack([left - right, down - up])
        rotations = Rotation.from_euler("YX", angles).as_quat()
        yield track("gaze", "rotation", own.setdefault("lookAt", {}), rotations)
    for name, total in sums.items():
        kind = "preset" if name in _PRESETS else "custom"
        entry = own.setdefault("expressions", {}).setdefault(kind, {}).setdefault(name, {})
        yield track(name, "translation", entry, np.outer(total.clip(0, 1), (1, 0, 0)))
