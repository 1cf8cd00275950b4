"""Actors in synthetic motion for a shot's file, and where a stage would show them."""

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.formats.props import load_prop
from hand_puppet_nodes.formats.shot_file import Member, shot_bytes
from hand_puppet_nodes.shot.model import Placement
from hand_puppet_nodes.shot.rigs import CAMERA

FPS, FRAMES = 24, 13
TIMES = np.arange(FRAMES) / FPS
TO_Y_UP = [1, 2, 0]


def written(members, suffix=".glb", name="", only=False):
    return shot_bytes(members, FPS, suffix, Naming(name, only), "Scene 1", 2.0)


def swaying(name, character, placement):
    """Its hips travel, and every joint from them down turns."""
    skeleton, hips = character.rig.skeleton, character.rig.roles["hips"]
    rests, joints = (
        Rotation.from_quat(skeleton.rotations),
        np.zeros((FRAMES, len(skeleton.names), 7)),
    )
    axes, world = np.random.default_rng(len(name)).normal(0, 0.2, (len(rests), 3)), {}
    moved = skeleton.subtree(hips)
    for joint, parent in enumerate(skeleton.parents):
        rotation = Rotation.from_rotvec(np.outer(np.sin(3 * TIMES) * (joint in moved), axes[joint]))
        local, at = rests[joint] * rotation, skeleton.positions[joint]
        world[joint] = local
        if parent >= 0:
            local = rests[parent].inv() * local
            world[joint], bone = world[parent] * local, at - skeleton.positions[parent]
            at = joints[:, parent, :3] + (world[parent] * rests[parent].inv()).apply(bone)
        joints[:, joint, :3] = at + np.outer(TIMES, (1, 0.3, 0.1)) * (joint == hips)
        joints[:, joint, 3:] = local.as_quat()
    return Member(name, "character", character.rig, character.gltf, joints, placement)


def thrown(name, path, scale=1.0):
    return Member(
        name, "prop", *load_prop(path), _flight(5), Placement(1, 2, 0.5, 1, 0.2, 0.3), scale
    )


def standing(name, path):
    joints = np.tile([0.0, 0, 0, 0, 0, 0, 1], (FRAMES, 1, 1))
    return Member(name, "prop", *load_prop(path), joints, Placement())


def zooming(name="Camera"):
    at = Placement(4, 0, 1.5, 3, 0.2)
    return Member(name, "camera", CAMERA, None, _flight(1), at, 1.0, 0.5 + TIMES)


def on_stage(member, points):
    """From (..., 3) in its own frame to the world, with y up."""
    at = member.placement
    rotation = Rotation.from_euler("ZYX", (at.heading, at.pitch, at.roll)).as_matrix()
    return (points @ rotation.T + (at.x, at.y, at.z))[..., TO_Y_UP]


def carried(member, points):
    """(frames, n, 3) world positions of points on a prop or a camera, given with z up."""
    rotations = Rotation.from_quat(member.joints[:, 0, 3:]).as_matrix()
    own = np.einsum("fij,nj->fni", rotations, member.scale * np.array(points, float))
    return on_stage(member, own + member.joints[..., :3])


def joint_miss(member, paths, prefix):
    """The farthest that any joint from the hips down is from its place, in metres."""
    rig, wanted = member.rig, on_stage(member, member.joints[..., :3])
    joints = [j for j in rig.skeleton.subtree(rig.roles["hips"]) if rig.mesh.nodes[j] >= 0]
    seen = np.stack([paths[prefix + rig.skeleton.names[joint]] for joint in joints], axis=1)
    return np.linalg.norm(seen - wanted[:, joints], axis=2).max()


def _flight(spin):
    rotations = Rotation.from_rotvec(np.outer(TIMES, (spin, 2 * spin, -spin))).as_quat()
    return np.column_stack([TIMES, TIMES**2, np.sin(TIMES), rotations])[:, None]
