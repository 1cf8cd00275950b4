"""The clock of a bus, and work that is repeated by it."""

import ctypes
import sys
import time
from collections.abc import Callable
from threading import Lock
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hand_puppet_nodes.runtime.node import PuppetNode

_EPOCH = time.time_ns() - time.perf_counter_ns()


class Clock:
    """Real time. A test's subclass steps instead of waiting."""

    def __init__(self) -> None:
        if sys.platform == "win32":  # or any wait in this process would last 15.6 ms at least
            ctypes.windll.winmm.timeBeginPeriod(1)

    def now(self) -> int:
        # Before Python 3.13, Windows's time of day moves only at each tick.
        return _EPOCH + time.perf_counter_ns() if sys.platform == "win32" else time.time_ns()

    def monotonic(self) -> float:
        return time.perf_counter()  # on Windows, time.monotonic may tick only 64 times a second

    def wait(self, seconds: float, idle: Lock) -> None:
        """Waits that long, or until another thread releases `idle`."""
        # Not on a SimpleQueue, whose `get` waits for ever if its time runs out at the wrong moment.
        idle.acquire(timeout=seconds)


class Timer:
    """A repeating job. It starts off, costs nothing while off, and ignores simulated time."""

    def __init__(self, node: "PuppetNode[Any]", seconds: float, job: Callable[[], None]) -> None:
        self.node, self._seconds, self._job = node, seconds, job

    def switch(self, on: bool) -> None:
        if on:
            self.node.bus.timers.setdefault(self, self.node.monotonic() + self._seconds)
        else:
            self.node.bus.timers.pop(self, None)

    def fire(self, now: float) -> None:
        timers = self.node.bus.timers
        timers[self] = max(timers[self] + self._seconds, now + self._seconds / 2)
        self.node.run_job(self._job)
