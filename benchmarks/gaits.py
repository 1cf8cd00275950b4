"""A hand-driven walk, run and jump, beside captured ones on the same character."""

import numpy as np

from benchmarks.figure import Figure, Peer, Share
from tests.performance.marionette import gait
from tests.performance.marionette.strides import jumps, measures, retargeted
from tests.performance.marionette.test_gaits import CAPTURED, flights
from tests.support.data import character
from tests.support.walks import flick, going, measured, steered

WALKS = ("bvh/cmu_12_01_walk.bvh", "fbx/pab_walk.fbx", "bvh/bandai_walk_turn_left.bvh")
RUN, JUMPS = "bvh/bandai_run.bvh", "bvh/cmu_01_01_jumps.bvh"
UNITS = dict.fromkeys(("pelvis rise", "pelvis surge", "step width"), "mm")
UNITS |= dict.fromkeys(("height", "distance", "crouch", "give"), "mm")
UNITS |= {"speed": "m/s", "yaw correlation": "", "step": "legs", "flight": "s", "gravity": "m/s²"}


def measure():
    hero = character("mannequin")
    rig, clips = hero.rig, [retargeted(name, hero) for name in (*WALKS, RUN, JUMPS)]
    *walks, run = (measures(rig, clip.times, clip.joints) for clip in clips[:-1])

    walk = going(rig, 1.0, 12)
    for name, ours in measured(walk, 9).items():
        seen = ", ".join(f"{one[name]:.3g}" for one in walks)
        bounds = CAPTURED.get(name, ())
        yield Figure(f"walk: {name} (captured: {seen})", ours, UNITS.get(name, "°"), *bounds)

    jog, sprint = going(rig, run["speed"]), going(rig, 4.1)
    yield from _beside("run", measured(jog), run, RUN)
    yield Figure("top speed", measured(sprint)["speed"], "m/s", at_least=4)

    captured = [*jumps(rig, clips[-1].times, clips[-1].joints)]
    flick(jump := steered(rig).move("right", 0.4, 0.4, offset=(0, 0, -0.075)), 0.36, 0.05)
    usual = {name: np.median([one[name] for one in captured]) for name in captured[0]}
    usual.pop("take-off")
    yield from _beside("jump", flights(jump)[0], usual, JUMPS)

    for name, script in (("walk", walk), ("run", sprint), ("jump", jump)):
        soles = gait.soles(hero, gait.matrices(rig, np.array(script.poses, float)))
        yield Figure(
            f"{name}: foot slide", 1000 * max(map(gait.contact_slide, soles)), "mm", at_most=1
        )


def _beside(kind, ours, theirs, file):
    for name, amount in theirs.items():
        peer = Peer(file.partition("/")[2], amount)
        yield Share(f"{kind}: {name}", ours[name], UNITS.get(name, "°"), peer=peer)
