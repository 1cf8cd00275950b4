"""How many times faster than real time each recording is read, performed and exported.

Start-up, which is the imports and loading the character, is not counted.
"""

import gc
import statistics
import time

from benchmarks.figure import Figure, Peer, SpeedUp
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import DATA, RECORDINGS, character
from tests.support.motion import animated_glb

ROUNDS = 7


def measure():
    hero, spent = character("quaternius_male.glb"), {name: [] for name in RECORDINGS}
    Performer(hero.rig, Tuning())
    gc.freeze()  # as the command does
    for _ in range(ROUNDS):
        for name in RECORDINGS:
            performer = Performer(hero.rig, Tuning())
            began = time.perf_counter()
            animated_glb(hero, performer.perform(read_recording(DATA / "leap" / name)), name)
            spent[name].append(time.perf_counter() - began)
    times = {name: (statistics.median(spent[name]), RECORDINGS[name][1]) for name in RECORDINGS}
    for name, (ours, real) in times.items():
        yield Figure(name, real / ours, "times real time")
    ours, real = max(times.values(), key=lambda pair: pair[0] / pair[1])
    peer = Peer("real time", real)
    yield SpeedUp(f"the slowest of {len(times)} recordings", ours, "s", at_least=20, peer=peer)
