"""Converting between the poses of a character's rig and the motion of its file's nodes."""

from dataclasses import replace

import numpy as np

from hand_puppet_nodes.formats.character import LoadedCharacter
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf_sampling import at_rest
from hand_puppet_nodes.formats.gltf_scene import rotation_of
from hand_puppet_nodes.formats.morph_tracks import morph_tracks
from hand_puppet_nodes.formats.tracks import channel_track
from hand_puppet_nodes.geometry.compiled import Floats, Indices, allocates_nothing, kernel
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    inverse,
    multiply,
    normalised,
    put_quat,
    quat,
)
from hand_puppet_nodes.geometry.rotations import Rotation, arcs, units, unroll
from hand_puppet_nodes.motion.binding import MotionBinding
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.motion.motion import ROTATION, TRANSLATION, Motion, require_room
from hand_puppet_nodes.motion.rehanging import rest_matrices
from hand_puppet_nodes.rig.followers import Follower
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import LIMBS, Roles

_WIDEST_ROLL = 2 * np.pi / 3  # beyond it a shared roll goes back to none, so that it never flips
_SLIGHT = 1e-3  # leg lengths


def footage_of(character: LoadedCharacter, clip: RigClip, name: str) -> Footage:
    """A rig's clip as a motion of the nodes of the character's file."""
    rig, still = character.rig, _at_rest(character)
    require_room(len(clip.times), len(still.nodes))
    plain, skeleton = _on_stage(rig, still.plain), rig.skeleton
    joints, matrices = skeleton.subtree(rig.roles["hips"]), rest_matrices(plain)
    places = np.array(still.binding.joints)[joints]
    spaces = matrices[plain.parents[places]]
    poses = np.tile(plain.poses, (len(clip.times), 1, 1))
    poses[:, places[0], TRANSLATION] = _within(spaces[0], clip.joints[:, joints[0], :3])

    # The rig's joints differ from the file's nodes by a fixed rotation on each side.
    rests = Rotation.from_quat(np.vstack([skeleton.rotations, IDENTITY]))
    parents, own = rotation_of(spaces), Rotation.from_quat(plain.rest[places, ROTATION])
    befores = (parents.inv() * rests[skeleton.parents[joints]]).as_quat()
    afters = (rests[joints].inv() * parents * own).as_quat()
    rig_poses = np.ascontiguousarray(clip.joints, np.float32)
    _put_between(befores, rig_poses, np.array(joints), afters, places, poses)

    for follower in (one for one in rig.mesh.followers if one.end >= 0):
        node = still.binding.nodes[still.nodes.index(follower.node)]
        space, start = matrices[plain.parents[node]], matrices[node, :3, 3]
        rotation, origin = following(rig, clip, follower, start)
        if follower.pivot >= 0:
            poses[:, node, TRANSLATION] = _within(space, origin)
        axes, rest = rotation_of(space), Rotation.from_quat(plain.rest[node, ROTATION])
        poses[:, node, ROTATION] = (axes.inv() * rotation * axes * rest).as_quat()
        unroll(poses[:, node, ROTATION])
    if -1 in rig.mesh.nodes:
        _keep_limbs(rig, clip, plain, still.binding.joints, poses)
    plain = replace(still.plain, times=clip.times, poses=poses)
    tracks = morph_tracks(character.gltf, rig.face, clip.times, clip.face)
    tracks += tuple(channel_track(name, clip.times, one) for name, one in clip.face.items())
    return replace(still.with_plain(plain), name=name or "Take", tracks=tracks)


def following(
    rig: Rig, clip: RigClip, follower: Follower, start: Floats
) -> tuple[Rotation, Floats]:
    """A follower's rotation and origin relative to its joint. At rest, its origin is `start`."""
    if follower.pivot >= 0:
        return _span(rig, clip, follower, start)
    return _roll(rig, clip, follower), start


def roles_in(character: LoadedCharacter, footage: Footage) -> Roles:
    """A humanoid's roles, as nodes of the footage's plain motion; none for any other character."""
    rig = character.rig
    roles = rig.roles if rig.is_humanoid else {}
    return {role: footage.binding.joints[joint] for role, joint in roles.items()}


def clip_of(character: LoadedCharacter, motion: Motion) -> RigClip:
    """A motion that `footage_of` gave, as a clip of the character's rig again."""
    rig, binding = character.rig, _at_rest(character).binding
    plain = _on_stage(rig, binding.plain(motion))
    joints, still = (
        plain.world[:, binding.joints],
        plain.placed(plain.rest[None])[0, binding.joints],
    )
    axes = Rotation.from_quat(still[:, 3:]).inv() * Rotation.from_quat(rig.skeleton.rotations)
    clip = RigClip(motion.times, np.ascontiguousarray(joints))
    _make_local(rig.skeleton.parents.astype(np.int64), axes.as_quat(), clip.joints)
    return clip


def _at_rest(character: LoadedCharacter) -> Footage:
    rig, still = character.rig, at_rest(character.gltf, character.scene)
    places, mesh = {node: place for place, node in enumerate(still.nodes)}, rig.mesh
    motion = _on_stage(rig, still.motion)
    binding = MotionBinding.of(motion, rig.skeleton, mesh.nodes, mesh.followers, places)
    roles = {role: binding.joints[joint] for role, joint in rig.roles.items()}
    return replace(still, binding=binding, roles=roles)


def _on_stage(rig: Rig, motion: Motion) -> Motion:
    return replace(motion, space=np.array(rig.mesh.placement))


def _within(space: Floats, points: Floats) -> Floats:
    return np.asarray((points - space[:3, 3]) @ np.linalg.inv(space[:3, :3]).T)


def _own_rotation(rig: Rig, clip: RigClip, joint: int) -> Rotation:
    """A joint's rotation from rest, in the world's axes as they are with its parent at rest."""
    above, own = Rotation.from_quat(rig.skeleton.rotations[[rig.skeleton.parents[joint], joint]])
    return above * Rotation.from_quat(clip.joints[:, joint, 3:]) * own.inv()


def _roll(rig: Rig, clip: RigClip, follower: Follower) -> Rotation:
    at, angles = rig.skeleton.positions, np.zeros(len(clip.times))
    axis = units(at[follower.end] - at[follower.joint])
    for joint, weight in ((follower.joint, follower.own), (follower.end, follower.onward)):
        rotations = _own_rotation(rig, clip, joint).as_quat(canonical=True)
        sines, cosines = rotations[:, :3] @ axis, rotations[:, 3]
        rolls = 2 * np.arctan2(sines, cosines)
        back = _WIDEST_ROLL * (np.pi - abs(rolls)) / (np.pi - _WIDEST_ROLL)
        # A bone that is swung right round has no roll to speak of.
        sure = np.minimum(5 * np.hypot(sines, cosines), 1)
        angles += weight * sure * np.copysign(np.minimum(abs(rolls), back), rolls)
    return Rotation.from_rotvec(np.outer(angles, axis))


def _span(rig: Rig, clip: RigClip, follower: Follower, start: Floats) -> tuple[Rotation, Floats]:
    """The rotation and origin of a one-piece leg, which slides into the body as the knee bends."""
    knee = int(rig.skeleton.parents[follower.end])
    top, middle, end = rig.skeleton.positions[[follower.joint, knee, follower.end]]
    reached = middle + _own_rotation(rig, clip, knee).apply(end - middle)
    rotation = arcs(end - top, reached - top)
    now, before = (reached, end) if follower.pivot == follower.end else (top, top)
    return rotation, now + rotation.apply(start - before)


def _keep_limbs(rig: Rig, clip: RigClip, plain: Motion, places: list[int], poses: Floats) -> None:
    """Translates the limbs' tops to where the clip has them, as on a body with too few joints."""
    world, matrices = plain.placed(poses), rest_matrices(plain)
    for joint in (rig.roles[limb[0]] for limb in LIMBS):
        parent, node = rig.skeleton.parents[joint], places[joint]
        space, now = matrices[places[parent]], Rotation.from_quat(world[:, places[parent], 3:])
        bones = clip.joints[:, joint, :3] - clip.joints[:, parent, :3]
        misses = bones - (world[:, node, :3] - world[:, places[parent], :3])
        if abs(misses).max() > _SLIGHT * rig.leg_length:
            misses = (rotation_of(space) * now.inv()).apply(misses)
            poses[:, node, TRANSLATION] += misses @ np.linalg.inv(space[:3, :3]).T


@kernel
@allocates_nothing
def _put_between(
    befores: Floats, clip: Floats, joints: Indices, afters: Floats, nodes: Indices, poses: Floats
) -> None:
    """Gives each node its joint's rotation between two fixed ones, with no change of sign."""
    for frame in range(len(clip)):
        for index in range(len(nodes)):
            rotation = multiply(quat(clip[frame, joints[index], 3:]), quat(afters[index]))
            x, y, z, w = normalised(multiply(quat(befores[index]), rotation))
            last = quat(poses[frame - 1, nodes[index], 3:]) if frame else IDENTITY
            agrees = x * last[0] + y * last[1] + z * last[2] + w * last[3] >= 0
            put_quat(poses[frame, nodes[index], 3:], (x, y, z, w) if agrees else (-x, -y, -z, -w))


@kernel
@allocates_nothing
def _make_local(parents: Indices, axes: Floats, clip: Floats) -> None:
    """From the world rotations of the file's nodes, to the rig's in each parent's axes."""
    for pose in clip:
        for joint in range(len(parents) - 1, -1, -1):
            rotation, parent = multiply(quat(pose[joint, 3:]), quat(axes[joint])), parents[joint]
            if parent >= 0:
                above = multiply(quat(pose[parent, 3:]), quat(axes[parent]))
                rotation = multiply(inverse(above), rotation)
            put_quat(pose[joint, 3:], normalised(rotation))
