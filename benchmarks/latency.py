"""From the stamp on hands/raw to pose being published, at 120 Hz, beside an empty relay.

The graph plays the demo on a 66-joint rig, with a studio tab drawing 60 times a second. The
busy graph also walks, plays three layers and sends VMC. With no ROS there is no outsider to watch,
so the tab reads ik_solver's own figure, which also counts the pose's subscribers.
"""

import asyncio
import json
import os
import socket
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import aiohttp
import numpy as np
from sensor_msgs.msg import PointCloud2

from benchmarks.figure import Figure, Peer, Share
from tests.support.data import DATA, ROOT
from tests.support.graph import Launches, until
from tests.support.layers import play_three_layers
from tests.support.probe import stamp

ROUNDS, SECONDS, RATE = 3, 10, 120


def measure():
    graph, busy, relay, local, answers = [], [], [], [], []
    character = f"character:={DATA / 'rigs/quaternius_male.glb'}"
    for _ in range(ROUNDS):
        with scratch() as launch:
            running = launch(character)
            open_tab(running.url)
            graph.append(watch(launch.probe(), running.process))
            answers += asyncio.run(time_calls(running.url))
        with scratch() as launch, socket.socket(type=socket.SOCK_DGRAM) as receiver:
            receiver.bind(("127.0.0.1", 0))
            extras = ("scheme:=walk", f"vmc:={receiver.getsockname()[1]}", "project:=shot.puppet")
            running = launch(character, *extras)
            open_tab(running.url)
            play_three_layers(launch.probe())
            busy.append(watch(launch.probe(), running.process))
        with scratch() as launch:
            running = launch.start(sys.executable, ROOT / "benchmarks/relay.py")
            relay.append(watch(launch.probe(), running.process))
        with scratch("local") as launch:
            reports = open_tab(launch(character).url)
            until(lambda reports=reports: len(reports) >= 2 + SECONDS)
            local += [float(report["latency_ms"]) for report in reports[2:]]
    theirs = Peer("an empty relay", np.median(delays(relay)))
    for name, runs, most in (("the marionette", graph, 0.2), ("the busy graph", busy, 0.25)):
        ours = delays(runs)
        yield Share(f"{name}: median", np.median(ours), "ms", at_most=most, peer=theirs)
        yield Figure(f"{name}: 99th percentile", np.percentile(ours, 99), "ms")
        yield Figure(f"{name}: dropped of {len(ours):,}", dropped(runs), at_most=0)
        peer = Peer(theirs.name, cores(relay))
        yield Share(f"{name}: processor", cores(runs), "cores", peer=peer)
    with_ros = Peer("the same with ROS", np.median(delays(graph)))
    yield Share("the local bus: median", np.median(local), "ms", at_most=1, peer=with_ros)
    yield Figure("a call from the page: median", np.median(answers), "ms", at_most=10)
    yield Figure("the marionette: processor", cores(graph), "cores", at_most=0.5)
    yield Figure("the marionette: memory", max(run["memory"] for run in graph), "MB", at_most=400)


def delays(runs):
    return np.concatenate([run["delays"] for run in runs])


def dropped(runs):
    return sum(run["dropped"] for run in runs)


def cores(runs):
    return np.mean([run["cores"] for run in runs])


@contextmanager
def scratch(bus="ros"):
    """Its launches keep away from the user's own project."""
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, XDG_DATA_HOME=folder, XDG_CONFIG_HOME=folder),
        Launches(Path(folder), bus) as launch,
    ):
        yield launch


def watch(probe, process):
    heard = []  # each pose's stamp, and when DDS says that it was published

    def note(pose, info):
        heard.append((stamp(pose), info["source_timestamp"]))

    subscription = probe.node.create_subscription(PointCloud2, "pose", note, 1000)
    probe.until(lambda: len(heard) > 2 * RATE)
    heard.clear()
    began, used = time.monotonic(), sum(process.cpu_times()[:2])
    probe.spin(SECONDS)
    probe.node.destroy_subscription(subscription)
    stamps, published = np.transpose(heard)
    return {
        "delays": (published - stamps) / 1e6,
        "dropped": round(np.ptp(stamps) * RATE / 1e9) + 1 - len(stamps),
        "cores": (sum(process.cpu_times()[:2]) - used) / (time.monotonic() - began),
        "memory": process.memory_info().rss / 1e6,
    }


async def time_calls(url):
    """Milliseconds from each call to the recorder until its reply, while the demo performs."""
    call = {"type": "call", "id": 1, "service": "keyframe_recorder/stop"}
    async with aiohttp.ClientSession() as client, client.ws_connect(f"{url}/socket") as link:
        times = []
        for _ in range(100):
            await asyncio.sleep(0.011)
            began = time.perf_counter()
            await link.send_json(call)
            assert "reply" in await link.receive_json()
            times.append(1000 * (time.perf_counter() - began))
        return times


def open_tab(url):
    """The values of ik_solver's diagnostics, as each second's come."""
    reports = []
    threading.Thread(target=lambda: asyncio.run(tab(url, reports)), daemon=True).start()
    return reports


async def tab(url, reports):
    async with aiohttp.ClientSession() as client, client.ws_connect(f"{url}/socket") as link:
        await link.send_str('{"type": "next"}')
        async for message in link:
            nodes = json.loads(message.data)["nodes"] if '"nodes":{"' in message.data else {}
            values = nodes.get("ik_solver", {}).get("values", {})
            if "latency_ms" in values and [values] != reports[-1:]:
                reports.append(values)
            await asyncio.sleep(1 / 60)
            try:
                await link.send_str('{"type": "next"}')
            except ConnectionError:
                return
