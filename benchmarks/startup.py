"""How soon the program answers and a launch shows its puppet, beside bare imports."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from unittest.mock import patch

import aiohttp
import numpy as np

from benchmarks.figure import Figure, Peer, Share
from benchmarks.latency import scratch
from tests.support.graph import HANDPUPPET

ROUNDS = 7
VISIBLE = 0.005  # metres that a joint has moved
LIBRARIES = "import typer, numba, rclpy.node, aiohttp.web"


def measure():
    rounds = [
        (timed(HANDPUPPET, "--help"), python("import typer"), python(LIBRARIES), *time_launch())
        for _ in range(ROUNDS)
    ]
    helped, typer, libraries, shown, moving = np.median(rounds, axis=0)
    yield Figure("--help", helped, "s", at_most=0.3)
    yield Share("--help", helped, "s", peer=Peer("importing typer", typer))
    yield Share("to the first pose", shown, "s", peer=Peer("importing the libraries", libraries))
    yield Figure("to a moving puppet", moving, "s", at_most=3)
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        first = time_launch()[1]
    yield Share("the same with nothing compiled", first, "s", at_most=3, peer=Peer("later", moving))


def timed(*command):
    began = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began


def python(program):
    return timed(sys.executable, "-c", program)


def time_launch():
    with scratch() as launch:
        began = time.monotonic()
        return np.subtract(asyncio.run(await_movement(launch().url)), began)


async def await_movement(url):
    """When a tab gets its first pose, and when one that differs visibly."""
    first = None
    async with aiohttp.ClientSession() as client, client.ws_connect(f"{url}/socket") as link:
        while True:
            await link.send_str('{"type": "next"}')
            if pose := (await link.receive_json()).get("pose"):
                places = np.reshape(pose["joints"], (-1, 7))[:, :3]
                shown, rest = first = first or (time.monotonic(), places)
                if abs(places - rest).max() > VISIBLE:
                    return shown, time.monotonic()
