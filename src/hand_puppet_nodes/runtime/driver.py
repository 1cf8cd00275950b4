"""The base of a node that runs a source of hands on a thread."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.devices.backlog import Backlog
from hand_puppet_nodes.devices.link import Link, Reading, Source
from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import POSE, RAW_HANDS
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Settings, setting

S = TypeVar("S", bound=Settings)

_CLOCK_SLIP = SECOND // 20


@dataclass(frozen=True)
class Switch(Settings):
    on: bool = setting(True, "Whether the driver reads its device.")


class DriverNode(PuppetNode[S]):
    device: str  # as the studio's panel names it
    is_on = True

    def drive(self, source: Source, after_first_pose: bool, whole: bool = False) -> None:
        """Runs a source of hands.

        Call it from `set_up`. With `after_first_pose`, the source waits for a pose, which shows
        that the whole graph is up.
        """
        self._hands = self.publisher(RAW_HANDS)
        self.run(source, after_first_pose, whole)

    def run(self, source: Source, after_first_pose: bool = False, whole: bool = False) -> None:
        """As `drive`, for a source of something other than hands, which has its own `relay`."""
        self._offset, self._reader = 0, source
        self._send = self.relay(self.publish_hands, whole)
        self._prepare(None)
        self._waiting = self.subscribe(POSE, lambda _: self._begin()) if after_first_pose else None

    def relay(
        self, publish: Callable[[Reading], None], whole: bool = False
    ) -> Callable[[Reading], None]:
        """Wraps `publish` for the source's thread, converting stamps to the node's clock.

        Late readings are skipped unless the source is `whole`, as a recording is.
        """
        backlog = Backlog()

        def send(reading: Reading) -> None:
            if not self.is_on:
                return
            if whole or backlog.admits(reading.stamp):
                publish(replace(reading, stamp=self.ros_stamp(reading.stamp)))
            else:
                self.skip(1)

        def post(reading: Reading) -> None:
            backlog.newest = reading.stamp
            self.post(partial(send, reading))
            time.sleep(0)  # lets the bus's thread run before the source's next reading

        return post

    def start(self) -> None:
        if self._waiting is None:
            self._thread.start()

    def state(self) -> tuple[Level, str]:
        if not self.is_on:
            return Level.OK, "Switched off"
        return (Level.OK if self._working else Level.ERROR), self._message

    def facts(self) -> dict[str, str]:
        return {"device": self.device, "on": str(self.is_on).lower()}

    def switch(self, on: bool) -> None:
        """Starts or stops the source.

        A new thread first waits for the old to release the device.
        """
        if on:
            self._prepare(self._thread)
            self._thread.start()
        else:
            self._stop_waiting()
            self._link.stopping.set()

    def stop(self) -> None:
        self._link.stopping.set()
        if self._thread.is_alive():
            self._thread.join(3.0)

    def publish_hands(self, frame: HandFrame) -> None:
        self.count_frame(frame.stamp)
        self._hands.send(frame)

    def ros_stamp(self, monotonic: int) -> int:
        """Converts a monotonic stamp to the node's clock. A steady offset keeps spacing exact."""
        before = round(self.monotonic() * SECOND)
        now, after = self.now(), round(self.monotonic() * SECOND)
        if not before - _CLOCK_SLIP < now - self._offset < after + _CLOCK_SLIP:
            self._offset = now - after
        return max(monotonic + self._offset, 0)

    @command("switch")
    def _switch(self, arguments: Switch) -> str:
        """Switches the driver on or off. While it is off, its device is free."""
        if arguments.on != self.is_on:
            self.is_on = arguments.on
            self.switch(arguments.on)
            self.report()
        return f"It is {'on' if arguments.on else 'off'}"

    def _prepare(self, before: threading.Thread | None) -> None:
        self._working, self._message, stopping = True, "Starting", threading.Event()
        self._link = Link(self._send, partial(self._told, stopping), stopping, self.skip)
        self._thread = threading.Thread(target=self._read, args=[self._link, before], daemon=True)

    def _begin(self) -> None:
        if self._waiting:
            self._stop_waiting()
            self._thread.start()

    def _stop_waiting(self) -> None:
        if self._waiting:
            self._waiting.close()
            self._waiting = None

    def _read(self, link: Link, before: threading.Thread | None) -> None:
        if before and before.is_alive():
            before.join()
        try:
            self._reader(link)
        except Exception as error:  # a maker's library may raise anything
            link.report(False, f"The driver has stopped ({error!r}); switch it off and on")
            raise

    def _told(self, stopping: threading.Event, working: bool, message: str) -> None:
        said = working, printable(message)
        if not stopping.is_set() and said != (self._working, self._message):
            self._working, self._message = said
            self.post(partial(self.log, said[1], Level.OK if working else Level.WARN))
