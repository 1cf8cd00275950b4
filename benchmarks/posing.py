"""The chain solver beside ikpy, and scrubbing a long timeline beside a short one."""

import json
import os
import subprocess
import time
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.figure import Figure, Peer, Share, SpeedUp
from benchmarks.solve import PEERS
from hand_puppet_nodes.ik.chain import solve_chain
from tests.support.data import ROOT
from tests.support.posing import Animator

ROUNDS = 5
POINTS = np.cumsum([(0, 0, 0), *((0.2, 0.0, 0.08 * (-1) ** bone) for bone in range(5))], axis=0)


def measure():
    angles = np.linspace(0, 2 * np.pi, 60)[:, None]
    targets = (0.7, 0, 0) + 0.2 * np.sin(angles * (1, 2, 3) + (1, 0, 0))
    problem = json.dumps({"points": POINTS.tolist(), "targets": targets.tolist()})
    command, results = [PEERS, ROOT / "benchmarks/chain_peer.py"], {"ours": [], "ikpy": []}
    for _ in range(ROUNDS):
        results["ours"].append(ours(targets))
        variables = os.environ | {"LD_LIBRARY_PATH": ""}
        answer = subprocess.check_output(command, input=problem, text=True, env=variables)
        results["ikpy"].append(json.loads(answer))
    times = {name: np.median([seconds for seconds, _ in runs]) for name, runs in results.items()}
    for name, runs in results.items():
        yield Figure(f"{name}, worst miss", 1e3 * max(miss for _, miss in runs), "mm")
    peer = Peer("ikpy", 1e6 * times["ikpy"])
    yield SpeedUp("a chain of five bones", 1e6 * times["ours"], "µs", at_least=200, peer=peer)

    editors = [keyed(10), keyed(1000)]
    few, many = np.median([[scrub(editor) for editor in editors] for _ in range(ROUNDS)], axis=0)
    peer = Peer("10 keys", 1e6 * few)
    yield Share("scrubbing 1,000 keys", 1e6 * many, "µs", at_most=1.1, peer=peer)


def ours(targets):
    times, miss = [], 0.0
    for target in map(tuple, targets.tolist()):
        began = time.perf_counter()
        rotations = solve_chain(POINTS, target, (0.0, 1.0, 0.0))
        times.append(time.perf_counter() - began)
        tip = Rotation.from_quat(rotations).apply(np.diff(POINTS, axis=0)).sum(axis=0)
        miss = max(miss, np.linalg.norm(tip - target))
    return np.median(times), miss


def keyed(count):
    """A crouch and a wave, over and over, with a key each second."""
    timeline = Animator("mixamo.glb").crouch_and_wave().timeline
    keys = (replace(timeline.keys[place % 5], frame=24 * place) for place in range(count))
    return Animator("mixamo.glb", replace(timeline, keys=tuple(keys), length=24 * (count - 1)))


def scrub(editor):
    """Along ten keys in its middle, as a drag on the ruler does, from the seek to the pose."""
    first, times = editor.timeline.length // 240 * 120, []
    for frame in range(first, first + 216):
        began = time.perf_counter()
        editor.seek(frame)
        editor.body.pose(editor.local_pose())
        times.append(time.perf_counter() - began)
    return np.median(times)
