"""A whole-body solve, 22 joints and six targets to 1 mm, beside three general solvers.

The targets are the pelvis and both feet (position and rotation), the head (rotation) and both
hands (position), moving as in a performance at 120 Hz. The peers start from their last answer.
"""

import json
import os
import subprocess
import time
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.figure import Figure, Peer, SpeedUp
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from hand_puppet_nodes.rig.roles import FINGER_BONES
from hand_puppet_nodes.rig.skeleton import Skeleton
from tests.support.data import ROOT

ROUNDS, FRAMES = 5, 600
TARGETS = {"placo": 12, "mink": 10, "pymomentum": None}  # times as fast as each
PEERS = os.environ.get("PEERS_PYTHON", ROOT / ".venv/peers/bin/python")


def measure():
    rig = body_rig()
    frames = [targets(rig, frame / 120) for frame in range(FRAMES)]
    skeleton = rig.skeleton
    problem = {"names": skeleton.names, "parents": skeleton.parents.tolist(), "frames": frames}
    problem = json.dumps(problem | {"positions": skeleton.positions.tolist()})
    results = {name: [] for name in ("ours", *TARGETS)}
    for _ in range(ROUNDS):
        results["ours"].append(ours(rig, frames))
        for peer in TARGETS:
            command = [PEERS, ROOT / "benchmarks/solve_peers.py", peer]
            variables = os.environ | {"LD_LIBRARY_PATH": ""}
            answer = subprocess.check_output(command, input=problem, text=True, env=variables)
            results[peer].append(json.loads(answer.splitlines()[-1]))
    times = {name: np.median([seconds for seconds, _ in runs]) for name, runs in results.items()}
    for name, runs in results.items():
        yield Figure(f"{name}, worst miss", 1e3 * max(miss for _, miss in runs), "mm", at_most=1)
    for name, least in TARGETS.items():
        peer = Peer(name, 1e6 * times[name])
        yield SpeedUp("the whole body", 1e6 * times["ours"], "µs", at_least=least, peer=peer)


def body_rig():
    """The mannequin with no fingers, and with one more joint in its spine."""
    rig = bare_mannequin()
    old = rig.skeleton
    names = [name for name in old.names if not any(finger in name for finger in FINGER_BONES)]
    parents = {name: old.names[old.parents[old.find(name)]] for name in names[1:]}
    parents = {name: "upperChest" if above == "chest" else above for name, above in parents.items()}
    places = {name: old.positions[old.find(name)] for name in names}
    names.insert(names.index("chest") + 1, "upperChest")
    parents["upperChest"], places["upperChest"] = "chest", (0, 0, 1.28)
    skeleton = Skeleton(
        tuple(names),
        np.array([-1, *(names.index(parents[name]) for name in names[1:])]),
        np.array([places[name] for name in names]),
        np.tile([0.0, 0.0, 0.0, 1.0], (len(names), 1)),
    )
    assert len(names) == 22
    return replace(rig, skeleton=skeleton, roles={name: joint for joint, name in enumerate(names)})


def targets(rig, seconds):
    """Each target's joint name, to its position and its quaternion; either may be None."""
    a, b, c = np.sin(np.multiply((2.1, 3.3, 4.7), seconds))
    at = dict(zip(rig.skeleton.names, rig.skeleton.positions, strict=True))
    sway = np.array([0.06 * a, 0.06 * b, -0.13 + 0.06 * c])

    def rotation(*vector):
        return Rotation.from_rotvec(vector).as_quat().tolist()

    def hand(side, reach):
        return (at[side + "UpperArm"] + sway + reach).tolist(), None

    return {
        "hips": ((at["hips"] + sway).tolist(), rotation(0.05 * b, 0.08 * c, 0.1 * a)),
        "head": (None, rotation(0.1 * a, 0.2 * b, 0.5 * c)),
        "leftHand": hand("left", (0.28, 0.12 + 0.1 * b, 0.25 * a)),
        "rightHand": hand("right", (0.28, -0.12 - 0.1 * c, 0.25 * b)),
        "leftFoot": (
            np.add(at["leftFoot"], (0.1 * a, 0, 0.04 + 0.04 * b)).tolist(),
            rotation(0, 0, 0),
        ),
        "rightFoot": (at["rightFoot"].tolist(), rotation(0, 0, 0)),
    }


def ours(rig, frames):
    solver, times, miss = IkSolver(rig), [], 0.0
    for frame in frames:
        goals = Goals.of(0, rig.id, [Goal(rig.roles[name], *pose) for name, pose in frame.items()])
        began = time.perf_counter()
        pose = solver.step(goals).joints
        times.append(time.perf_counter() - began)
        for name, (place, _) in frame.items():
            miss = max(miss, np.linalg.norm(pose[rig.roles[name], :3] - place) if place else 0)
    return np.median(times), miss
