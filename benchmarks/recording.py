"""What recording a take and a bag adds to latency, and what it drops while both cores are busy."""

import subprocess
from contextlib import contextmanager

import numpy as np
from std_srvs.srv import Trigger

from benchmarks.figure import Figure, Peer, Share
from benchmarks.keys import lengthened
from benchmarks.latency import RATE, cores, delays, dropped, open_tab, scratch, watch
from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.replay import Performance
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.store import Store
from tests.support.data import DATA
from tests.support.graph import HANDPUPPET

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


def under_load():
    """The gaps in a take and its bag, while an export and a reduction fill both cores."""
    with scratch() as launch:
        clip, probe = lengthened(10, launch.folder / "long.bvh"), launch.probe()
        running = launch("project:=shot.puppet", "record:=bag")
        open_tab(running.url)
        transport = probe.latched("transport")
        probe.until(lambda: probe.call(Trigger, "keyframe_recorder/record").success)
        probe.until(lambda: transport()["state"] == "recording")
        jobs = [
            subprocess.Popen([HANDPUPPET, name, clip, "-o", output], stdout=subprocess.DEVNULL)
            for name in ("retarget", "keys")
            for output in [launch.folder / f"{name}.glb"]
        ]
        assert [job.wait() for job in jobs] == [0, 0]
        assert probe.call(Trigger, "keyframe_recorder/stop").success
        running.stop()
        store, bag = Store(launch.folder / "shot.puppet"), open_bag(launch.folder / "bag")
        take = [pose.stamp for pose in store.read(store.takes()[0].id, POSES)]
        hands = [one.stamp for one in Performance(bag).inputs() if isinstance(one, HandFrame)]
    for name, stamps in (("a take's poses", take), ("a bag's hands", hands)):
        stamps = [stamp for stamp in stamps if stamp >= take[0]]
        missing = round(np.ptp(stamps) * RATE / 1e9) + 1 - len(stamps)
        yield Figure(f"under load, missing of {name}, of {len(stamps):,}", missing, at_most=0)


def measure():
    yield from under_load()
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
