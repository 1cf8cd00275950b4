"""Measures of motion, and a glTF player written from the specification alone."""

import json
import shutil
import struct
import subprocess

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from hand_puppet_nodes.formats.exports import encoded
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.motion.keys.curves import Curves
from tests.support.data import ROOT, need


def animated_glb(character, clip, name):
    footage = footage_of(character, clip, name)
    return encoded(footage, Curves.on_every_frame(footage.motion), ".glb", 0.0, 1.0)


def foot_slide(paths, ankle_heights, contact):
    """The farthest any point of a foot moves along the floor in one contact. z is up."""
    down = ankle_heights < ankle_heights.min() + contact
    edges = np.flatnonzero(np.diff(np.concatenate([[0], down, [0]]))).reshape(-1, 2)
    return max(np.linalg.norm(paths[a:b, :, :2] - paths[a, :, :2], axis=2).max() for a, b in edges)


def rotation_steps(poses):
    """(frames - 1, joints) degrees that each joint turns from one pose to the next."""
    quaternions = np.array(poses, float)[..., 3:]
    steps = np.minimum(
        *(np.linalg.norm(quaternions[1:] + s * quaternions[:-1], axis=-1) for s in (1, -1))
    )
    return np.degrees(4 * np.arcsin(steps / 2))


class Player:
    def __init__(self, glb, animation=0):
        size = struct.unpack_from("<I", glb, 12)[0]
        self.tree, self.buffer = json.loads(glb[20 : 20 + size]), glb[28 + size :]
        self.tracks, self._tangents = {}, {}
        self._stepped = set()
        for played in self.tree.get("animations", [])[animation : animation + 1]:
            for channel in played["channels"]:
                sampler, target = played["samplers"][channel["sampler"]], channel["target"]
                keys, values = self.read(sampler["input"])[:, 0], self.read(sampler["output"])
                target = {"node": None} | target  # a pointer has none
                if sampler.get("interpolation") == "CUBICSPLINE":
                    self._tangents[target["node"], target["path"]] = values[::3], values[2::3]
                    values = values[1::3]
                if sampler.get("interpolation") == "STEP":
                    self._stepped.add((target["node"], target["path"]))
                self.tracks[target["node"], target["path"]] = keys, values
        self.times = max((times for times, _ in self.tracks.values()), key=len, default=[0.0])

    def read(self, index):
        accessor = self.tree["accessors"][index]
        view = self.tree["bufferViews"][accessor["bufferView"]]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
        kind = {5121: "u1", 5123: "<u2", 5126: "<f4"}[accessor["componentType"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        values = np.frombuffer(self.buffer, kind, accessor["count"] * width, start)
        return values.reshape(-1, width).astype(float)

    def matrices(self, times):
        """Each node's (frames, 4, 4) world transforms."""
        world, nodes = {}, self.tree["nodes"]
        waiting = [
            (node, np.eye(4)) for node in self.tree["scenes"][self.tree.get("scene", 0)]["nodes"]
        ]
        while waiting:
            node, parent = waiting.pop()
            world[node] = parent @ self._local(node, np.asarray(times))
            waiting += [(child, world[node]) for child in nodes[node].get("children", [])]
        return world

    def paths(self, times):
        """Each named node's (frames, 3) world positions."""
        nodes = self.tree["nodes"]
        return {
            nodes[n].get("name") or f"joint_{n}": m[:, :3, 3]
            for n, m in self.matrices(times).items()
        }

    def skinned_vertices(self, time):
        world = self.matrices([time])
        node = next(node for node in self.tree["nodes"] if "skin" in node)
        skin = self.tree["skins"][node["skin"]]
        binds = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        joints = np.array([world[joint][0] for joint in skin["joints"]]) @ binds
        attributes = self.tree["meshes"][node["mesh"]]["primitives"][0]["attributes"]
        points = np.insert(self.read(attributes["POSITION"]), 3, 1, axis=1)
        slots, weights = self.read(attributes["JOINTS_0"]), self.read(attributes["WEIGHTS_0"])
        return np.einsum("vk,vkij,vj->vi", weights, joints[slots.astype(int)], points)[:, :3]

    def _local(self, index, times):
        node, local = self.tree["nodes"][index], np.tile(np.eye(4), (len(times), 1, 1))
        if "matrix" in node:
            return local @ np.reshape(node["matrix"], (4, 4)).T
        rotation = Rotation.from_quat(self._value(index, "rotation", (0, 0, 0, 1), times))
        local[:, :3, :3] = (
            rotation.as_matrix() * self._value(index, "scale", (1, 1, 1), times)[:, None]
        )
        local[:, :3, 3] = self._value(index, "translation", (0, 0, 0), times)
        return local

    def _value(self, node, path, default, times):
        rest = [0.0], np.array([self.tree["nodes"][node].get(path, default)], float)
        keys, values = self.tracks.get((node, path), rest)
        times = np.clip(times, keys[0], keys[-1])
        if len(keys) == 1:
            return np.tile(values, (len(times), 1))
        if (node, path) in self._stepped:
            return values[np.searchsorted(keys, times + 1e-6, "right") - 1]
        if (node, path) in self._tangents:
            into, out_of = self._tangents[node, path]
            k = np.minimum(np.searchsorted(keys, times, "right"), len(keys) - 1) - 1
            span = (keys[k + 1] - keys[k])[:, None]
            t = (times - keys[k])[:, None] / span
            start = (2 * t**3 - 3 * t**2 + 1) * values[k] + span * (t**3 - 2 * t**2 + t) * out_of[k]
            return (
                start + (3 * t**2 - 2 * t**3) * values[k + 1] + span * (t**3 - t**2) * into[k + 1]
            )
        if path == "rotation":
            return Slerp(keys, Rotation.from_quat(values))(times).as_quat()
        return np.array([np.interp(times, keys, axis) for axis in values.T]).T


_VALIDATE = """
const { issues } = await (await import("gltf-validator")).validateBytes(
  new Uint8Array((await import("node:fs")).readFileSync(0)), { maxIssues: 0 });
const errors = issues.messages.filter((message) => message.severity === 0);
console.log(JSON.stringify(errors.slice(0, 9)));
"""


def validator_errors(glb):
    """What Khronos's validator finds wrong."""
    installed = (ROOT / "web/node_modules/gltf-validator").is_dir()
    need(
        installed and shutil.which("node"), "Node and web/node_modules, which `make test` installs"
    )
    command = ["node", "--input-type=module", "-e", _VALIDATE]
    result = subprocess.run(command, input=glb, cwd=ROOT / "web", capture_output=True, check=True)
    return json.loads(result.stdout)
