"""What a frame of mapping and balance costs in each scheme, over the marionette's."""

import time

from benchmarks.figure import Peer, Share
from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import character

RATE, ROUNDS = 120, 9
# The arms scheme always moves the fingers, so its peer does too.
RUNS = {
    "marionette": {},
    "walk": {"scheme": "walk"},
    "marionette with fingers": {"fingers": True},
    "arms": {"scheme": "arms", "pace": 0.7, "turn": 0.3},
}


def measure():
    rig, demo, identifier = character("mannequin").rig, Demo(), Tuning().new_identifier()
    moments = [frame / RATE for frame in range(round(demo.duration * RATE))]
    frames = [identifier.step(demo.frame(moment, round(moment * 1e9))) for moment in moments]
    spent = {name: [] for name in RUNS}
    for _ in range(ROUNDS):
        for name, settings in RUNS.items():
            performer, began = Performer(rig, Tuning().choosing(settings)), time.process_time()
            for frame in frames:
                performer.balance.support(
                    performer.balance.step(performer.mapper.step(frame)).stamp
                )
            spent[name].append((time.process_time() - began) / len(frames))
    best = {name: 1e6 * min(times) for name, times in spent.items()}
    for name, peer in (("walk", "marionette"), ("arms", "marionette with fingers")):
        yield Share(
            f"a frame of {name}", best[name], "µs", at_most=1.1, peer=Peer(peer, best[peer])
        )
