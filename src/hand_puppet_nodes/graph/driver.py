"""The base of a node that runs a source of hands on a thread."""

import threading
import time
from dataclasses import replace
from functools import partial
from typing import TypeVar

from hand_puppet_nodes.devices.link import Link, Source
from hand_puppet_nodes.errors import printable
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import POSE, RAW_HANDS
from hand_puppet_nodes.settings import Settings

S = TypeVar("S", bound=Settings)

_CLOCK_SLIP = SECOND // 20


class DriverNode(PuppetNode[S]):
    def drive(self, source: Source, after_first_pose: bool) -> None:
        """Call from `set_up`. A pose shows that the whole graph is up to hear the first frame."""
        self._hands = self.outlet(RAW_HANDS)
        self.run(source, after_first_pose)

    def run(self, source: Source, after_first_pose: bool = False) -> None:
        """The same for a source of something other than hands, which it posts itself."""
        self._working, self._message = True, "Starting"
        self._offset = 0
        self._link = Link(lambda frame: self.post(partial(self._send, frame)), self._told)
        self._thread = threading.Thread(target=source, args=[self._link], daemon=True)
        self._waiting = self.listen(POSE, lambda _: self._begin()) if after_first_pose else None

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
        before, now, after = time.monotonic_ns(), self.now(), time.monotonic_ns()
        if not before - _CLOCK_SLIP < now - self._offset < after + _CLOCK_SLIP:
            self._offset = now - after
        return max(monotonic + self._offset, 0)

    def _begin(self) -> None:
        if self._waiting:
            self._waiting.close()
            self._waiting = None
            self._thread.start()

    def _send(self, frame: HandFrame) -> None:
        self.publish_hands(replace(frame, stamp=self.ros_stamp(frame.stamp)))

    def _told(self, working: bool, message: str) -> None:
        if (working, message := printable(message)) != (self._working, self._message):
            self._working, self._message = working, message
            self.post(partial(self._log, working, message))

    def _log(self, working: bool, message: str) -> None:
        if working:  # rclpy ties a severity to each line that logs
            self.get_logger().info(message)
        else:
            self.get_logger().warning(message)
