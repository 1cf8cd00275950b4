"""A character and a clip, as one GLB in the character's own space and units."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.animation.clip import Clip
from hand_puppet_nodes.formats.character import Character
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, decompose, rotation_of
from hand_puppet_nodes.geometry.compiled import Floats, kernel
from hand_puppet_nodes.geometry.quaternions import IDENTITY, multiply, normalised, put_quat, quat

_STILL = 1e-6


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

    # The rig's joints differ from the file's nodes by a fixed turn on each side.
    parents = rotation_of(spaces)
    own = Rotation.from_quat([gltf.tree["nodes"][node].get("rotation", IDENTITY) for node in nodes])
    afters = (Rotation.from_quat(rig.skeleton.rotations[joints]).inv() * parents * own).as_quat()
    befores = np.tile(rotation_of(FROM_GLTF).inv().as_quat(), (len(joints), 1))
    if rig.skeleton.parents[joints[0]] < 0:
        befores[0] = parents.inv().as_quat()[0]
    turns = _between(befores, np.ascontiguousarray(poses[:, joints, 3:], np.float32), afters)
    for node, track in zip(nodes, turns, strict=True):
        yield node, "rotation", track


@kernel
def _between(befores: Floats, turns: Floats, afters: Floats) -> Floats:
    """(joints, frames, 4) products, with signs chosen so that neighbours take the short way."""
    tracks = np.empty((turns.shape[1], turns.shape[0], 4), np.float32)
    for joint in range(len(tracks)):
        last = IDENTITY
        for frame in range(len(turns)):
            turn = multiply(quat(turns[frame, joint]), quat(afters[joint]))
            x, y, z, w = normalised(multiply(quat(befores[joint]), turn))
            agrees = x * last[0] + y * last[1] + z * last[2] + w * last[3] >= 0
            last = (x, y, z, w) if agrees else (-x, -y, -z, -w)
            put_quat(tracks[joint, frame], last)
    return tracks
