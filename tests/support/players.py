"""What three.js and ufbx make of a file, with no code of ours between."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from hand_puppet_nodes.formats.fbx.transforms import composed
from tests.support.data import ROOT, need

_UFBX = """
import json, os, sys, ufbx
from hand_puppet_nodes.formats.fbx.from_process import load
path, take, times = json.load(sys.stdin)
scene = load(open(path, "rb").read())
anim = next(one.anim for one in scene.anim_stacks if one.name == take)
poses = [
    (node.name, node.parent.name, [sum(ufbx.evaluate_transform(anim, node, t), ()) for t in times])
    for node in scene.nodes if not node.is_root
]
print(json.dumps(poses), flush=True)
os._exit(0)
"""


def three_plays(path, times, animation=0, model=None):
    """Each bone's (times, 3) by name. On a VRM `model`, each expression and the gaze too."""
    is_installed = (ROOT / "web/node_modules/@pixiv/three-vrm-animation").is_dir()
    need(is_installed and shutil.which("node"), "Node and web/node_modules")
    script = Path(__file__).with_name("three.mjs").read_text()
    job = {"path": path, "model": model, "animation": animation, "times": [*map(float, times)]}
    played = _answer(["node", "--input-type=module", "-e", script], job)
    return {name: np.array(one) for name, one in played.items()}


def ufbx_plays(path, take, times):
    """Each node's (times, 3) by name, as ufbx evaluates its curves."""
    worlds = {"": np.eye(4)}
    for name, parent, poses in _answer(
        [sys.executable, "-c", _UFBX], [path, take, [*map(float, times)]]
    ):
        worlds[name] = worlds[parent] @ composed(np.array(poses))
    return {name: world[:, :3, 3] for name, world in worlds.items() if name}


def _answer(command, job):
    text = json.dumps(job, default=str)
    done = subprocess.run(command, input=text, cwd=ROOT / "web", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-1500:]
    return json.loads(done.stdout)
