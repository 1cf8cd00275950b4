"""A character and a clip, as one GLB in the character's own space and units."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hand_puppet_nodes.animation.clip import Clip, unrolled
from hand_puppet_nodes.formats.character import Character
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, decompose, rotation_of
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, inverse, multiply, normalised, quat

_STILL = 1e-6
_BASIS = [quat(row) for row in np.eye(4)]


def animated_glb(character: Character, clip: Clip, name: str) -> bytes:
    """The clip replaces the character's own animations; everything else is kept."""
    gltf, rig = character.gltf.copy(), character.rig
    times = clip.times.astype("<f4")
    kept = np.concatenate([[True], np.diff(times) > 0])  # keys must still differ in float32
    every_frame = gltf.add_accessor(times[kept])
    both_ends = gltf.add_accessor(np.unique(times[[0, -1]]))
    samplers: list[dict[str, Any]] = []
    channels = []
    for joint in rig.skeleton.subtree(rig.roles["hips"]):
        decompose(gltf.tree["nodes"][rig.mesh.nodes[joint]])
    for node, path, values in _tracks(character, gltf, clip.joints[kept]):
        keys = every_frame
        if abs(values - values[0]).max() < _STILL:
            keys, values = both_ends, values[:2]
        channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
        samplers.append({"input": keys, "output": gltf.add_accessor(values.astype("<f4"))})
    gltf.tree["animations"] = [{"name": name, "samplers": samplers, "channels": channels}]
    return gltf.to_glb()


def _tracks(character: Character, gltf: Gltf, poses: Floats) -> Iterator[tuple[int, str, Floats]]:
    rig, scene = character.rig, character.scene
    joints = rig.skeleton.subtree(rig.roles["hips"])
    nodes = [rig.mesh.nodes[joint] for joint in joints]
    above = [scene.matrices.get(scene.parents[node], np.eye(4)) for node in nodes]
    spaces = np.array(rig.mesh.placement) @ np.array(above)
    places = np.insert(poses[:, joints[0], :3], 3, 1.0, axis=1) @ np.linalg.inv(spaces[0]).T
    yield nodes[0], "translation", places[:, :3]

    axes = quat(rotation_of(FROM_GLTF).as_quat())
    for joint, node, space in zip(
        joints, nodes, map(quat, rotation_of(spaces).as_quat()), strict=True
    ):
        # The rig's joints differ from the file's nodes by a fixed turn on each side.
        own = normalised(tuple(gltf.tree["nodes"][node].get("rotation", IDENTITY)))
        before = inverse(space if rig.skeleton.parents[joint] < 0 else axes)
        after = multiply(inverse(quat(rig.skeleton.rotations[joint])), multiply(space, own))
        both = [multiply(before, multiply(basis, after)) for basis in _BASIS]
        yield node, "rotation", unrolled(poses[:, joint, 3:] @ np.array(both))
