"""The live delay, as `latency` measures it, while four other actors play and while there are none.

The demo performs the whole of a 65-joint lead, with a studio tab drawing 60 times a second. The
others each repeat a walk, out of step, so that most frames have a transition in them.
"""

import numpy as np

from benchmarks.figure import Figure, Peer, Share
from benchmarks.latency import cores, delays, dropped, open_tab, scratch, watch
from tests.support.data import DATA

ROUNDS, OTHERS = 3, 4
RIG, WALK = DATA / "rigs/mixamo.glb", DATA / "bvh/cmu_12_01_walk.bvh"


def measure():
    alone, together = [], []
    for _ in range(ROUNDS):
        for runs, others in ((alone, 0), (together, OTHERS)):
            with scratch() as launch:
                running = launch(f"character:={RIG}", "project:=shot.puppet")
                open_tab(running.url)
                probe = launch.probe()
                if others:
                    play_others(probe, others)
                runs.append(watch(probe, running.process))
    ours, name = delays(together), f"with {OTHERS} other actors"
    peer = Peer("with none", np.median(delays(alone)))
    yield Share(f"{name}: median", np.median(ours), "ms", at_most=1.3, peer=peer)
    peer = Peer("with none", np.percentile(delays(alone), 99))
    yield Share(f"{name}: 99th percentile", np.percentile(ours, 99), "ms", peer=peer)
    yield Figure(f"{name}: dropped of {len(ours):,}", dropped(together), at_most=0)
    yield Share(
        f"{name}: processor", cores(together), "cores", peer=Peer("with none", cores(alone))
    )


def play_others(probe, count):
    def ask(command, **values):
        answer = probe.ask(f"keyframe_recorder/{command}", **values)
        assert answer.successful, answer.reason

    transport, state = probe.latched("transport"), probe.latched("shot")
    probe.until(lambda: state()["shot"]["actors"])
    lead = str(state()["shot"]["actors"][0]["id"])
    for number in range(1, count + 1):
        ask("shot/add_actor", like=lead, name=(name := f"Walker {number}"), y=float(number))
        ask("shot/add_strip", actor=name, path=str(WALK))
        ask("shot/adjust_strip", repeats=30.0, skip=float(number - 1))
    ask("shot/select", actor=lead)
    probe.until(lambda: not state()["loading"])
    ask("layers/arm", parts="body")
    ask("shot/play", at=5.0)
    probe.until(lambda: transport()["showing"] == "shot" and transport()["playhead"] > 6)
