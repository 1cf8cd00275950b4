"""Between the poses of a character's rig and the motion of its file's nodes."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.animation.clip import Clip
from hand_puppet_nodes.animation.motion import SHIFT, TURN, Motion, require_room
from hand_puppet_nodes.formats.character import Character
from hand_puppet_nodes.formats.footage import Footage
from hand_puppet_nodes.formats.gltf_sampling import at_rest
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, rotation_of
from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel
from hand_puppet_nodes.geometry.quaternions import IDENTITY, multiply, normalised, put_quat, quat
from hand_puppet_nodes.rig.roles import Roles


def footage_of(character: Character, clip: Clip, name: str) -> Footage:
    """It turns the joints from the hips down, and moves only the hips."""
    rig, scene, still = character.rig, character.scene, at_rest(character.gltf, character.scene)
    require_room(len(clip.times), len(still.nodes))
    joints = rig.skeleton.subtree(rig.roles["hips"])
    nodes = [rig.mesh.nodes[joint] for joint in joints]
    places = np.array([still.nodes.index(node) for node in nodes])
    above = [scene.matrices.get(scene.parents[node], np.eye(4)) for node in nodes]
    spaces = np.array(rig.mesh.placement) @ np.array(above)
    poses = np.tile(still.motion.poses, (len(clip.times), 1, 1))
    hips = np.insert(clip.joints[:, joints[0], :3], 3, 1.0, axis=1) @ np.linalg.inv(spaces[0]).T
    poses[:, places[0], SHIFT] = hips[:, :3]

    # The rig's joints differ from the file's nodes by a fixed turn on each side.
    parents, own = rotation_of(spaces), Rotation.from_quat(still.motion.rest[places, TURN])
    afters = (Rotation.from_quat(rig.skeleton.rotations[joints]).inv() * parents * own).as_quat()
    befores = np.tile(rotation_of(FROM_GLTF).inv().as_quat(), (len(joints), 1))
    if rig.skeleton.parents[joints[0]] < 0:
        befores[0] = parents.inv().as_quat()[0]
    turns = np.ascontiguousarray(clip.joints[:, joints, 3:], np.float32)
    _put_between(befores, turns, afters, places, poses)
    motion = replace(still.motion, times=clip.times, poses=poses)
    return replace(still, name=name or "Take", motion=motion)


def roles_in(character: Character, footage: Footage) -> Roles:
    """None unless it is a humanoid."""
    rig = character.rig
    roles = rig.roles if rig.is_humanoid else {}
    return {role: footage.nodes.index(rig.mesh.nodes[joint]) for role, joint in roles.items()}


def clip_of(character: Character, motion: Motion) -> Clip:
    """The way back, for a motion that `footage_of` gave."""
    rig, nodes = character.rig, at_rest(character.gltf, character.scene).nodes
    staged = replace(motion, space=np.array(rig.mesh.placement))
    joints = staged.world[:, [nodes.index(node) for node in rig.mesh.nodes]]
    own_axes = rotation_of(FROM_GLTF).inv()
    turns = [Rotation.from_quat(track) * own_axes for track in joints[..., 3:].transpose(1, 0, 2)]
    for joint, parent in enumerate(rig.skeleton.parents):
        local = turns[parent].inv() * turns[joint] if parent >= 0 else turns[joint]
        joints[:, joint, 3:] = local.as_quat()
    return Clip(motion.times, np.ascontiguousarray(joints))


@kernel
def _put_between(
    befores: Floats, turns: Floats, afters: Floats, places: Indices, poses: Floats
) -> None:
    """The products, with signs chosen so that neighbours take the short way."""
    for joint in range(len(places)):
        last = IDENTITY
        for frame in range(len(turns)):
            turn = multiply(quat(turns[frame, joint]), quat(afters[joint]))
            x, y, z, w = normalised(multiply(quat(befores[joint]), turn))
            agrees = x * last[0] + y * last[1] + z * last[2] + w * last[3] >= 0
            last = (x, y, z, w) if agrees else (-x, -y, -z, -w)
            put_quat(poses[frame, places[joint], 3:], last)
