"""With --isolate: from SIGKILL to one node until it is back and the hands move the puppet again."""

import time

from benchmarks.figure import Figure
from benchmarks.latency import scratch
from tests.support.graph import await_motion, children

ROUNDS = 3
ANY_LAG = 1200  # frames: ten seconds


def measure():
    seconds, caught_up = {}, []
    for _ in range(ROUNDS):
        with scratch() as launch:
            running, probe = launch("--isolate"), launch.probe()
            await_motion(probe)
            for name, process in children(running).items():
                began = time.monotonic()
                process.kill()
                process.wait()
                await_motion(probe, name, lag=ANY_LAG)
                seconds.setdefault(name, []).append(time.monotonic() - began)
                await_motion(probe)
                caught_up.append(time.monotonic() - began)
    for name, times in seconds.items():
        yield Figure(f"{name}, the slowest of {ROUNDS}", max(times), "s")
    yield Figure("the slowest node", max(map(max, seconds.values())), "s", at_most=5)
    yield Figure("until poses have caught up too", max(caught_up), "s", at_most=5)
