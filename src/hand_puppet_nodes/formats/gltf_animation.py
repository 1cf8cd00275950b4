"""A character and a clip, as one GLB in the character's own space and units."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.animation.clip import Clip, unrolled
from hand_puppet_nodes.formats.character import Character
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, local_matrix, rotation_of
from hand_puppet_nodes.geometry.compiled import Floats

_STILL = 1e-6


def animated_glb(character: Character, clip: Clip, name: str) -> bytes:
    """The clip replaces the character's own animations; everything else is kept."""
    gltf = character.gltf.copy()
    times = clip.times.astype("<f4")
    kept = np.concatenate([[True], np.diff(times) > 0])  # keys must still differ in float32
    every_frame = gltf.add_accessor(times[kept])
    both_ends = gltf.add_accessor(np.unique(times[[0, -1]]))
    samplers: list[dict[str, Any]] = []
    channels = []
    for joint, index in enumerate(character.rig.mesh.nodes):
        node = gltf.tree["nodes"][index]
        for path, values in _tracks(character, joint, node, clip.joints[kept, joint]).items():
            keys = every_frame
            if np.ptp(values, axis=0).max() < _STILL:
                keys, values = both_ends, values[:2]
            channels.append({"sampler": len(samplers), "target": {"node": index, "path": path}})
            samplers.append({"input": keys, "output": gltf.add_accessor(values.astype("<f4"))})
    gltf.tree["animations"] = [{"name": name, "samplers": samplers, "channels": channels}]
    return gltf.to_glb()


def _tracks(
    character: Character, joint: int, node: dict[str, Any], poses: Floats
) -> dict[str, Floats]:
    rig, scene = character.rig, character.scene
    if joint not in rig.skeleton.subtree(rig.roles["hips"]):
        return {}
    _decompose(node)
    parent_node = scene.parents[rig.mesh.nodes[joint]]
    parent_space = np.array(rig.mesh.placement) @ scene.matrices.get(parent_node, np.eye(4))
    parent_turn = rotation_of(parent_space)
    # The rig's joints differ from the file's nodes by a fixed turn on each side.
    before = (parent_turn if rig.skeleton.parents[joint] < 0 else rotation_of(FROM_GLTF)).inv()
    own = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1)))
    after = Rotation.from_quat(rig.skeleton.rotations[joint]).inv() * parent_turn * own
    turns = before * Rotation.from_quat(poses[:, 3:]) * after
    tracks = {"rotation": unrolled(turns.as_quat())}
    if joint == rig.roles["hips"]:
        places = np.insert(poses[:, :3], 3, 1.0, axis=1) @ np.linalg.inv(parent_space).T
        tracks["translation"] = places[:, :3]
    return tracks


def _decompose(node: dict[str, Any]) -> None:
    """An animated node may not have a matrix."""
    if "matrix" in node:
        matrix = local_matrix(node)
        turn = rotation_of(matrix)
        del node["matrix"]
        node["translation"] = matrix[:3, 3].tolist()
        node["rotation"] = turn.as_quat().tolist()
        node["scale"] = np.diag(turn.as_matrix().T @ matrix[:3, :3]).tolist()
