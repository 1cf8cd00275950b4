"""With --isolate: from SIGKILL to one node until it is back and the hands move the puppet again."""

import tempfile
import time
from pathlib import Path

from benchmarks.figure import Figure
from tests.support.graph import Launches, await_motion, children

ROUNDS = 3


def measure():
    seconds = {}
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder, Launches(Path(folder)) as launch:
            running, probe = launch("--isolate"), launch.probe()
            await_motion(probe)
            for name, process in children(running).items():
                began = time.monotonic()
                process.kill()
                process.wait()
                await_motion(probe, name)
                seconds.setdefault(name, []).append(time.monotonic() - began)
    for name, times in seconds.items():
        yield Figure(f"{name}, the slowest of {ROUNDS}", max(times), "s", at_most=5)
