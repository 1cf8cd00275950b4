"""Converting an Action that Blender sent into a take."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.files import read_bytes
from hand_puppet_nodes.formats.blender import LARGEST_REQUEST, read_request
from hand_puppet_nodes.formats.fbx.transforms import composed, decomposed
from hand_puppet_nodes.formats.gltf_sampling import at_rest
from hand_puppet_nodes.formats.gltf_scene import rotation_of
from hand_puppet_nodes.formats.morph_tracks import channels_in
from hand_puppet_nodes.formats.rig_motion import clip_of
from hand_puppet_nodes.formats.tracks import GltfTrack
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import unroll
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.motion import ROTATION, Motion
from hand_puppet_nodes.pipeline.blender.armature import BlenderArmature
from hand_puppet_nodes.project.assets import write_take
from hand_puppet_nodes.project.characters import stored_character
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot.takes import Take


def take_of_action(store: Store, number: int, asked: Path, rig: int, progress: Progress) -> Take:
    request = read_request(read_bytes(asked, LARGEST_REQUEST))
    thing, character = request.armature(), stored_character(store, rig)
    armature, split = BlenderArmature(character, thing), 16 * (len(thing.bones) + 1)
    frames, left = divmod(len(request.poses), 4 * (split + len(thing.shape_keys)))
    if left or frames < 2:
        raise PuppetError("the Action's poses do not fit its armature; send it again")
    rows = np.frombuffer(request.poses, "<f4").reshape(frames, -1).astype(float)
    if not np.isfinite(rows).all():
        raise PuppetError("a pose of the Action is not a number")
    times = np.arange(frames) / request.fps
    clip = clip_of(character, _motion(armature, times, rows[:, :split].reshape(frames, -1, 4, 4)))
    clip = replace(clip, face=_face(armature, times, rows[:, split:]))
    return write_take(store, number, printable(request.action) or "Action", character.rig, clip)


def _motion(armature: BlenderArmature, times: Floats, matrices: Floats) -> Motion:
    """The motion of the character's nodes, from (frames, bones + 1, 4, 4) matrices.

    The last matrix of a frame is the armature object's.
    """
    character = armature.character
    still = at_rest(character.gltf, character.scene)
    placement = np.array(character.rig.mesh.placement)
    to_file = np.linalg.inv(armature.to_world @ placement)
    motion, worlds = still.motion, {-1: np.tile(np.eye(4), (len(times), 1, 1))}
    poses = np.tile(motion.poses, (len(times), 1, 1))
    for place, (node, parent) in enumerate(zip(still.nodes, motion.parents.tolist(), strict=True)):
        worlds[place] = worlds[parent] @ composed(motion.rest[place])
        if (bone := armature.bones.get(node)) is not None:
            back = np.linalg.inv(to_file @ armature.world @ armature.rests[bone])
            move = to_file @ matrices[:, -1] @ matrices[:, bone] @ back
            rest = character.scene.matrices[node]
            worlds[place] = move @ rest
            worlds[place][:, :3, :3] = rotation_of(move).as_matrix() @ rest[:3, :3]  # no stretch
            poses[:, place] = decomposed(
                np.linalg.solve(worlds[parent], worlds[place]), poses[:, place]
            )
    unroll(poses[..., ROTATION])
    return replace(motion, times=times, poses=poses)


def _face(armature: BlenderArmature, times: Floats, values: Floats) -> dict[str, Floats]:
    gltf, tables = armature.character.gltf, dict[int, Floats]()
    for (node, target), (number, _) in armature.shape_keys.items():
        table = tables.setdefault(node, np.tile(gltf.morph_weights(node), (len(times), 1)))
        table[:, target] = values[:, number]
    tracks = [
        GltfTrack({"node": n, "path": "weights"}, times, one[..., None])
        for n, one in tables.items()
    ]
    return channels_in(gltf, tracks, times)
