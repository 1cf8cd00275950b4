"""The base of a node that runs a source of hands on a thread."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from hand_puppet_nodes.devices.backlog import Backlog
from hand_puppet_nodes.devices.link import Link, Reading, Source
from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import POSE, RAW_HANDS
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Settings

S = TypeVar("S", bound=Settings)

_CLOCK_SLIP = SECOND // 20


class DriverNode(PuppetNode[S]):
    def drive(self, source: Source, after_first_pose: bool, whole: bool = False) -> None:
        """Call from `set_up`. A pose shows that the whole graph is up to hear the first frame."""
        self._hands = self.publisher(RAW_HANDS)
        self.run(source, after_first_pose, whole)

    def run(self, source: Source, after_first_pose: bool = False, whole: bool = False) -> None:
        """The same for a source of something other than hands, which has its own `relay`."""
        self._working, self._message = True, "Starting"
        self._offset = 0
        self._link = Link(self.relay(self.publish_hands, whole), self._told, drop=self.skip)
        self._thread = threading.Thread(target=self._read, args=[source], daemon=True)
        self._waiting = self.subscribe(POSE, lambda _: self._begin()) if after_first_pose else None

    def relay(
        self, publish: Callable[[Reading], None], whole: bool = False
    ) -> Callable[[Reading], None]:
        """From the source's thread and clock to ours. A recording is `whole`: it is not thinned."""
        backlog = Backlog()

        def send(reading: Reading) -> None:
            if whole or backlog.admits(reading.stamp):
                publish(replace(reading, stamp=self.ros_stamp(reading.stamp)))
            else:
                self.skip(1)

        def post(reading: Reading) -> None:
            backlog.newest = reading.stamp
            self.post(partial(send, reading))
            time.sleep(0)  # or the source keeps the interpreter, to make its next reading

        return post

    def start(self) -> None:
        if self._waiting is None:
            self._thread.start()

    def state(self) -> tuple[Level, str]:
        return (Level.OK if self._working else Level.ERROR), self._message

    def stop(self) -> None:
        self._link.stopping.set()
        if self._thread.is_alive():
            self._thread.join(3.0)

    def publish_hands(self, frame: HandFrame) -> None:
        self.count_frame(frame.stamp)
        self._hands.send(frame)

    def ros_stamp(self, monotonic: int) -> int:
        """One offset for as long as it holds, so that frames keep their exact spacing."""
        before = round(self.monotonic() * SECOND)
        now, after = self.now(), round(self.monotonic() * SECOND)
        if not before - _CLOCK_SLIP < now - self._offset < after + _CLOCK_SLIP:
            self._offset = now - after
        return max(monotonic + self._offset, 0)

    def _begin(self) -> None:
        if self._waiting:
            self._waiting.close()
            self._waiting = None
            self._thread.start()

    def _read(self, source: Source) -> None:
        try:
            source(self._link)
        except Exception as error:  # a maker's library may raise anything
            self._told(False, f"The driver has stopped ({error!r}); launch again")
            raise

    def _told(self, working: bool, message: str) -> None:
        if (working, message := printable(message)) != (self._working, self._message):
            self._working, self._message = working, message
            self.post(partial(self.log, message, Level.OK if working else Level.WARN))
