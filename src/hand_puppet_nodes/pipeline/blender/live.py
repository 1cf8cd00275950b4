"""Encoding live poses for the extension to set on an armature."""

import msgspec
import numpy as np

from hand_puppet_nodes.formats.blender import Request
from hand_puppet_nodes.formats.character import LoadedCharacter, read_model
from hand_puppet_nodes.formats.gltf_scene import Scene
from hand_puppet_nodes.pipeline.blender.armature import BlenderArmature
from hand_puppet_nodes.pipeline.blender.fcurves import rotation_values
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose

_PLACES = 7  # decimal ones, which is as many as Blender keeps


class LivePoses:
    def __init__(self, request: Request, rig: Rig, model: str) -> None:
        thing, gltf = request.armature(), read_model(model)
        self._armature = BlenderArmature(LoadedCharacter(gltf, Scene(gltf), rig), thing)
        modes = [bone.mode for bone in thing.bones]
        self._modes = {mode: np.equal(modes, mode) for mode in {*modes}}
        self._keys = [thing.shape_keys[number] for number, _ in self._armature.shape_keys.values()]

    def line(self, pose: RigPose) -> bytes:
        """A pose as one line of JSON: the bones' channels, a rig's switches and the shape keys."""
        armature = self._armature
        locations, rotations, scales = (one[0] for one in armature.bases(pose.joints[None]))
        channels = {"location": locations, "scale": scales}
        for mode, bones in self._modes.items():
            name, values = rotation_values(rotations[bones], mode)
            channels.setdefault(name, np.zeros((len(bones), values.shape[1])))[bones] = values
        weights = zip(self._keys, armature.weights(pose.face), strict=True)
        message = {
            "bones": {name: one.round(_PLACES).ravel().tolist() for name, one in channels.items()},
            "switches": armature.controls.switches,
            "shape_keys": [(*key, float(weight)) for key, weight in weights],
        }
        return msgspec.json.encode(message) + b"\n"
