"""How soon the program answers and a second launch shows its puppet, beside bare imports."""

import asyncio
import subprocess
import sys
import time

import aiohttp
import numpy as np

from benchmarks.figure import Figure, Peer, Share
from benchmarks.latency import scratch
from tests.support.graph import HANDPUPPET

ROUNDS = 7
VISIBLE = 0.005  # metres that a joint has moved
LIBRARIES = "import typer, numba, rclpy.node, aiohttp.web"


def measure():
    second_launch()  # compiles, if need be
    rounds = [
        (timed(HANDPUPPET, "--help"), python("import typer"), python(LIBRARIES), *second_launch())
        for _ in range(ROUNDS)
    ]
    helped, typer, libraries, shown, moving = np.median(rounds, axis=0)
    yield Figure("--help", helped, "s", at_most=0.3)
    yield Share("--help", helped, "s", peer=Peer("importing typer", typer))
    yield Share("to the first pose", shown, "s", peer=Peer("importing the libraries", libraries))
    yield Figure("to a moving puppet", moving, "s", at_most=3)


def timed(*command):
    began = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began


def python(program):
    return timed(sys.executable, "-c", program)


def second_launch():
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
