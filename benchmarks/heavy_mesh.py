"""The rate of poses while a heavy mesh is read, factored and played, beside the same graph idle."""

import json
import tempfile
from pathlib import Path

import numpy as np
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger

from benchmarks.deform import split
from benchmarks.figure import Figure, Peer, Share
from hand_puppet_nodes.formats.meshes import off
from tests.support.data import DATA
from tests.support.graph import Launches
from tests.support.meshes import real_mesh

SECONDS = 10


def measure():
    mesh = split(real_mesh("armadillo.off"))
    with tempfile.TemporaryDirectory() as folder, Launches(Path(folder)) as launch:
        (path := Path(folder, "heavy.off")).write_bytes(off.write(mesh))
        source = f"source:={DATA / 'leap/two_hands_flapping.json'}"  # the demo rests in this mode
        running = launch(source, "project:=p.puppet", environment={"XDG_CACHE_HOME": folder})
        probe, times = launch.probe(), []
        states = probe.collect("deform", String, 1)
        probe.node.create_subscription(
            PointCloud2, "pose", lambda _, info: times.append(info["source_timestamp"] / 1e9), 5000
        )

        def watch(work):
            times.clear()
            work()
            probe.spin(SECONDS)
            return (len(times) - 1) / np.ptp(times), 1e3 * np.diff(times).max()

        def ask(verb, **arguments):
            answer = probe.ask(f"mesh_deformer/{verb}", **arguments)
            assert answer.successful, answer.reason

        def shown():
            return (json.loads(states[-1].data)["shown"] if states else None) or {}

        def bend():
            ask("open", path=str(path))
            probe.until(shown, seconds=900)
            ask("paint", layer="fixed", box="-99 -99 -99 99 -35 99")
            ask("paint", box="-20 80 -99 20 99 99")
            probe.until(lambda: shown()["free"], seconds=900)
            ask("seek", seconds=2)
            ask("drag", x=0.3, z=-0.2, pitch=0.4)
            probe.call(Trigger, "mesh_deformer/play")

        probe.until(lambda: len(times) > 240)
        (idle, idle_gap), (busy, busy_gap) = watch(lambda: None), watch(bend)
        before = shown()["shape"]
        probe.spin(SECONDS)
        shapes = (shown()["shape"] - before) / SECONDS
        running.stop()
    yield Figure(f"{len(mesh.vertices):,} vertices: shapes", shapes, "Hz")
    yield Share("poses", busy, "Hz", at_least=0.95, peer=Peer("no mesh", idle))
    yield Share("the longest wait for a pose", busy_gap, "ms", peer=Peer("no mesh", idle_gap))
