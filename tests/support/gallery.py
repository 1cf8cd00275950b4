"""Every humanoid that the tests have, and measures of how its skinned mesh moves."""

import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from hand_puppet_nodes.formats.gltf import read_gltf
from tests.support.data import HUMANOIDS, ROOT, data_file, need
from tests.support.families import FAMILIES, family_gltf

REAL = [
    *(f"rigs/{name}" for name in HUMANOIDS),
    *("rigs/godette.vrm", "rigs/readyplayerme.glb", "rigs/godot_robot.glb"),
    *("fbx/rocketbox_biped.fbx", "fbx/pab_character.fbx", "fbx/kenney_character.fbx"),
    *(f"reported/{name}.glb" for name in ("feet_on_root", "posed_hips_top_joint", "two_armatures")),
    *(f"reported/rigify_{mode}.glb" for mode in ("all_bones", "def_only")),
]
RIGIFY = ["rigify_5_all_bones", "rigify_5_def_only"]
SCALED = {  # a real rig, one of its nodes, and the scale that it is given
    "stretched_armature": ("kaykit_knight.glb", "Rig", (1.0, 1.4, 0.8)),
    "stretched_thigh": ("kenney_zombie.glb", "thigh_l", (1.3, 1.0, 1.3)),
}
GALLERY = [*REAL, *RIGIFY, *FAMILIES, *SCALED]
BLENDER_5 = ROOT / ".venv" / "blender" / "bin" / "python"


@cache
def _folder():
    return tempfile.TemporaryDirectory()


@cache
def rig_file(name):
    if name in REAL:
        return data_file(name)
    path = Path(_folder().name) / f"{name}.glb"
    if name in FAMILIES:
        path.write_bytes(family_gltf(name).to_glb())
    elif name in SCALED:
        source, node, scale = SCALED[name]
        gltf = read_gltf(data_file(f"rigs/{source}"))
        next(one for one in gltf.tree["nodes"] if one.get("name") == node)["scale"] = scale
        path.write_bytes(gltf.to_glb())
    elif not path.exists():
        need(BLENDER_5.exists(), "Blender 5, which `make .venv/blender/installed` installs")
        command = [BLENDER_5, Path(__file__).with_name("rigify_script.py"), path.parent]
        environment = {"PATH": os.defpath, "HOME": str(path.parent)}
        subprocess.run(command, env=environment, check=True, capture_output=True)
    return path


class Mesh:
    """A GLB's vertices at rest, and on some frames. y is up, and all is in its own heights."""

    def __init__(self, skinner, count=16):
        keys = np.linspace(0, len(skinner.times) - 1, count).astype(int)
        self._skinner, self._times = skinner, skinner.times[keys]
        rest, frames = skinner.at_rest(), skinner.vertices(self._times)
        self._height, floor = np.ptp(rest[:, 1]), (0, rest[:, 1].min(), 0)
        self.rest, self.frames = (rest - floor) / self._height, (frames - floor) / self._height

    def tear(self):
        """How far it comes apart. A part is held at its origin by another whose vertices are near
        that; this is the widest that any of the holds opens, of those that keep it in one piece."""
        moves, origins, points = zip(*self._skinner.parts(self._times), strict=True)
        carried = np.einsum("pfij,oj->pofi", np.array(moves), np.array(origins))
        opening = np.linalg.norm(carried - carried.diagonal().transpose(2, 0, 1), axis=3).max(
            axis=2
        )
        gaps = np.array([cdist(own, np.array(origins)[:, :3]).min(axis=0) for own in points])
        holds = (opening + np.maximum(gaps - 0.12 * self._height, 0)) / self._height
        return minimum_spanning_tree(1 + np.minimum(holds, holds.T)).max() - 1  # 0 is no edge

    def travel(self):
        """Of each vertex along the floor, from the first frame to the last."""
        return np.linalg.norm((self.frames[-1] - self.frames[0])[:, [0, 2]], axis=1)

    def lowest(self):
        return self.frames[..., 1].min(axis=1)

    def lean(self):
        """In degrees, of the line from its feet to its head, on average."""
        heights = self.rest[:, 1]
        line = self.frames[:, heights > 0.9].mean(axis=(0, 1))
        line -= self.frames[:, heights < 0.05].mean(axis=(0, 1))
        return np.degrees(np.arctan2(np.hypot(line[0], line[2]), line[1]))
