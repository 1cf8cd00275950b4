"""From the stamp on hands/raw to pose being published, at 120 Hz, beside an empty relay.

The graph plays the demo on a 66-joint rig, with a studio tab drawing 60 times a second.
"""

import asyncio
import sys
import tempfile
import threading
import time
from pathlib import Path

import aiohttp
import numpy as np
from sensor_msgs.msg import PointCloud2

from benchmarks.figure import Figure
from tests.support.data import DATA, ROOT
from tests.support.graph import Launches
from tests.support.probe import stamp

ROUNDS, SECONDS, RATE = 3, 10, 120


def measure():
    graph, relay = [], []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder, Launches(Path(folder)) as launch:
            running = launch(f"character:={DATA / 'rigs/quaternius_male.glb'}")
            open_tab(running.url)
            graph.append(watch(launch.probe(), running.process))
        with tempfile.TemporaryDirectory() as folder, Launches(Path(folder)) as launch:
            running = launch.start(sys.executable, ROOT / "benchmarks/relay.py")
            relay.append(watch(launch.probe(), running.process))
    ours, theirs = (np.concatenate([run["delays"] for run in runs]) for runs in (graph, relay))
    yield Figure("the graph, median", np.median(ours), "ms")
    yield Figure("the graph, 99th percentile", np.percentile(ours, 99), "ms")
    yield Figure("the relay, median", np.median(theirs), "ms")
    yield Figure("graph over relay", np.median(ours) / np.median(theirs), at_most=0.5)
    yield Figure(f"frames dropped of {len(ours)}", sum(run["dropped"] for run in graph), at_most=0)
    yield Figure("processor", np.mean([run["cores"] for run in graph]), "cores", at_most=0.5)
    yield Figure("memory", max(run["memory"] for run in graph), "MB", at_most=400)


def watch(probe, process):
    heard = []  # each pose's stamp, and when DDS says that it was published

    def note(pose, info):
        heard.append((stamp(pose), info["source_timestamp"]))

    probe.node.create_subscription(PointCloud2, "pose", note, 1000)
    probe.until(lambda: len(heard) > 2 * RATE)
    heard.clear()
    began, used = time.monotonic(), sum(process.cpu_times()[:2])
    probe.spin(SECONDS)
    stamps, published = np.transpose(heard)
    return {
        "delays": (published - stamps) / 1e6,
        "dropped": round(np.ptp(stamps) * RATE / 1e9) + 1 - len(stamps),
        "cores": (sum(process.cpu_times()[:2]) - used) / (time.monotonic() - began),
        "memory": process.memory_info().rss / 1e6,
    }


def open_tab(url):
    threading.Thread(target=lambda: asyncio.run(tab(url)), daemon=True).start()


async def tab(url):
    async with aiohttp.ClientSession() as client, client.ws_connect(f"{url}/socket") as socket:
        await socket.send_str('{"type": "next"}')
        async for _ in socket:
            await asyncio.sleep(1 / 60)
            try:
                await socket.send_str('{"type": "next"}')
            except ConnectionError:
                return
