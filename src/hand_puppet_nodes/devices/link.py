"""What a source of hands, on its own thread, has of the node that runs it."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.hands.room import Infrared

RETRY_SECONDS = 1.0


@dataclass(frozen=True)
class Link:
    send: Callable[[HandFrame], None]  # stamped by time.monotonic_ns()
    report: Callable[[bool, str], None]  # whether it is working, and what to tell the user
    stopping: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True)
class Viewer:
    """Of a camera's images, which the device is asked for only while they are wanted."""

    show: Callable[[Infrared], None]
    wanted: threading.Event = field(default_factory=threading.Event)


Source = Callable[[Link], None]  # runs until the link is stopping


def play(link: Link, frames: Iterable[HandFrame]) -> None:
    """Send frames stamped from 0 as each falls due, keeping their spacing exactly."""
    start = time.monotonic_ns()
    for frame in frames:
        if time.monotonic_ns() - start - frame.stamp > SECOND:  # the machine slept
            start = time.monotonic_ns() - frame.stamp
        due = start + frame.stamp
        if link.stopping.wait(max(due - time.monotonic_ns(), 0) / SECOND):
            return
        link.send(replace(frame, stamp=due))


def ticks(rate: float, start: int = 0) -> Iterator[int]:
    return (start + round(tick * SECOND / rate) for tick in count())
