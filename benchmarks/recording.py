"""What recording a take and a bag at once adds to latency, beside the same graph at rest."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from std_srvs.srv import Trigger

from benchmarks.figure import Figure
from benchmarks.latency import open_tab, watch
from tests.support.data import DATA
from tests.support.graph import Launches

ROUNDS = 4


@contextmanager
def graph(recording):
    with tempfile.TemporaryDirectory() as folder, Launches(Path(folder)) as launch:
        hero = f"character:={DATA / 'rigs/quaternius_male.glb'}"
        running = launch(hero, "project:=shot.puppet", *["record:=bag"] * recording)
        open_tab(running.url)
        probe = launch.probe()
        transport = probe.latched("transport")
        if recording:
            probe.until(lambda: probe.call(Trigger, "keyframe_recorder/record").success)
            probe.until(lambda: transport()["state"] == "recording")
        yield running, probe, Path(folder)
        assert (transport()["state"] == "recording") == recording


def measure():
    runs = {False: [], True: []}
    for recording in [False, True] * ROUNDS:
        with graph(recording) as (running, probe, _):
            runs[recording].append(watch(probe, running.process))
    resting, busy = (np.concatenate([run["delays"] for run in runs[key]]) for key in runs)
    yield Figure("median latency, not recording", np.median(resting), "ms")
    yield Figure("median latency, recording", np.median(busy), "ms")
    yield Figure("added", 100 * (np.median(busy) / np.median(resting) - 1), "%", at_most=20)
    yield Figure("99th percentile, not recording", np.percentile(resting, 99), "ms")
    yield Figure("99th percentile, recording", np.percentile(busy, 99), "ms")
    dropped = sum(run["dropped"] for run in runs[True])
    yield Figure(f"frames dropped of {len(busy)}", dropped, at_most=0)
    yield Figure("processor, recording", np.mean([run["cores"] for run in runs[True]]), "cores")
