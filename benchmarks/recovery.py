"""With --isolate: the processor time of the whole graph, and how soon a killed node is back."""

import statistics
import time

from benchmarks.figure import Figure
from benchmarks.latency import open_tab, scratch
from tests.support.graph import await_motion, children

ROUNDS = 3
ANY_LAG = 1200  # frames: ten seconds


def cores_of(processes, seconds=10):
    def used():
        return sum(sum(one.cpu_times()[:2]) for one in processes)

    before = used()
    time.sleep(seconds)
    return (used() - before) / seconds


def measure():
    seconds, caught_up, cores = {}, [], []
    for _ in range(ROUNDS):
        with scratch() as launch:
            running, probe = launch("--isolate"), launch.probe()
            await_motion(probe)
            open_tab(running.url)
            cores.append(cores_of([running.process, *children(running).values()]))
            for name, process in children(running).items():
                began = time.monotonic()
                process.kill()
                process.wait()
                await_motion(probe, name, lag=ANY_LAG)
                seconds.setdefault(name, []).append(time.monotonic() - began)
                await_motion(probe)
                caught_up.append(time.monotonic() - began)
    yield Figure("an isolated graph", statistics.median(cores), "cores", at_most=1)
    for name, times in seconds.items():
        yield Figure(f"{name}, the slowest of {ROUNDS}", max(times), "s")
    yield Figure("the slowest node", max(map(max, seconds.values())), "s", at_most=5)
    yield Figure("until poses have caught up too", max(caught_up), "s", at_most=5)
