"""What recording a take and a bag at once adds to latency, beside the same graph at rest."""

from contextlib import contextmanager

import numpy as np
from std_srvs.srv import Trigger

from benchmarks.figure import Figure, Peer, Share
from benchmarks.latency import cores, delays, dropped, open_tab, scratch, watch
from tests.support.data import DATA

ROUNDS = 4


@contextmanager
def graph(recording):
    with scratch() as launch:
        hero = f"character:={DATA / 'rigs/quaternius_male.glb'}"
        running = launch(hero, "project:=shot.puppet", *["record:=bag"] * recording)
        open_tab(running.url)
        probe = launch.probe()
        transport = probe.latched("transport")
        if recording:
            probe.until(lambda: probe.call(Trigger, "keyframe_recorder/record").success)
            probe.until(lambda: transport()["state"] == "recording")
        yield running, probe, launch.folder
        assert (transport()["state"] == "recording") == recording


def measure():
    runs = {False: [], True: []}
    for recording in [False, True] * ROUNDS:
        with graph(recording) as (running, probe, _):
            runs[recording].append(watch(probe, running.process))
    resting, busy = delays(runs[False]), delays(runs[True])
    for name, rank, most in (("median", 50, 1.2), ("99th percentile", 99, None)):
        peer = Peer("not recording", np.percentile(resting, rank))
        yield Share(f"latency, {name}", np.percentile(busy, rank), "ms", at_most=most, peer=peer)
    yield Figure(f"dropped of {len(busy):,}", dropped(runs[True]), at_most=0)
    yield Figure("processor", cores(runs[True]), "cores")
