"""The interface between a device's source, which runs on its own thread, and its node."""

import importlib
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TypeVar

from hand_puppet_nodes.devices.imu import Imu
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.hands.room import Infrared

Reading = TypeVar("Reading", HandFrame, Imu, Infrared)

RETRY_SECONDS = 1.0
_LONGEST_REST = SECOND // 500


@dataclass(frozen=True)
class Link:
    """The callbacks through which a source gives frames and its status to its node."""

    send: Callable[[HandFrame], None]  # stamped by time.perf_counter_ns()
    report: Callable[[bool, str], None]  # whether it is working, and what to tell the user
    stopping: threading.Event = field(default_factory=threading.Event)
    drop: Callable[[int], None] = lambda count: None  # so many frames never reached the source


@dataclass(frozen=True)
class Viewer:
    """Receives a camera's images. The device is asked for them only while `wanted` is set."""

    show: Callable[[Infrared], None]
    wanted: threading.Event = field(default_factory=threading.Event)


Source = Callable[[Link], None]  # runs until the link is stopping


def keep_trying(link: Link, connect: Callable[[], None], pause: float) -> None:
    """Calls `connect` again and again until the link stops, and reports each failure.

    `connect` runs for as long as the device works, and raises to say why it does not.
    """
    while not link.stopping.is_set():
        importlib.invalidate_caches()  # its package may have been installed since the last try
        try:
            connect()
        except PuppetError as error:
            if not link.stopping.is_set():
                link.report(False, str(error))
        link.stopping.wait(pause)


def paced(link: Link, readings: Iterable[Reading]) -> Iterator[Reading]:
    """Yields readings that are stamped from 0 in real time, with new stamps from the clock."""
    start, before = time.perf_counter_ns(), 0
    for reading in readings:
        if time.perf_counter_ns() - start - reading.stamp > SECOND:  # the machine slept
            start = time.perf_counter_ns() - reading.stamp
        due = replace(reading, stamp=start + reading.stamp)
        if link.stopping.wait(max(due.stamp - time.perf_counter_ns(), 0) / SECOND):
            return
        yield due
        # Making the next one at once would take the interpreter while the graph works on this one.
        rest, before = min((reading.stamp - before) // 4, _LONGEST_REST), reading.stamp
        time.sleep(max(due.stamp + rest - time.perf_counter_ns(), 0) / SECOND)


def play(link: Link, frames: Iterable[HandFrame]) -> None:
    for frame in paced(link, frames):
        link.send(frame)


def ticks(rate: float, start: int = 0) -> Iterator[int]:
    """Endless stamps in nanoseconds, `rate` a second."""
    return (start + round(tick * SECOND / rate) for tick in count())
