"""The bus of a process that has no ROS. It reaches no other process."""

import re
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from posixpath import join
from typing import Any, TypeVar

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.fields import Message, plain
from hand_puppet_nodes.messages.topics import CLOCK, Delivery, Topic
from hand_puppet_nodes.runtime.bus import Bus, Keep, NodeOptions
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.timer import Clock
from hand_puppet_nodes.runtime.topics import Publisher

T = TypeVar("T")

_FULL_NAME = re.compile(r"(/[A-Za-z_]\w*)+", re.ASCII)


class LocalBus(Bus):
    def __init__(self, clock: Clock | None = None) -> None:
        super().__init__(clock)
        self.build = plain
        self.recorders: list[Any] = []  # of local_bags, which is slow to import
        self._claimed: set[str] = set()

    def join(self, node: PuppetNode[Any], options: NodeOptions) -> NodeOptions:
        return replace(options, name=options.name or node.NAME)

    def leave(self, node: PuppetNode[Any]) -> None:
        super().leave(node)
        self.recorders = [one for one in self.recorders if one.node is not node]

    def resolve(self, node: PuppetNode[Any], name: str, is_service: bool = False) -> str:
        def expanded(name: str) -> str:
            return node.name + name[1:] if name.startswith("~") else join(node.namespace, name)

        if not _FULL_NAME.fullmatch(full := expanded(name)):
            raise PuppetError(f"'{name}' is not a {'service' if is_service else 'topic'}'s name")
        return next((expanded(new) for old, new in node.remaps if expanded(old) == full), full)

    def publisher(self, node: PuppetNode[Any], topic: Topic[T]) -> Publisher[T]:
        return _Publisher(self, node, topic)

    def published(self, node: PuppetNode[Any], ros_type: str) -> list[str]:
        return [r.name for r in self.routes.values() if r.publishers and r.ros_type == ros_type]

    def can_send(self, ros_type: str) -> bool:
        return True

    def set_parameters(self, node: PuppetNode[Any], values: Mapping[str, object]) -> None:
        node.take_parameters(values)

    def simulated_time(self, node: PuppetNode[Any]) -> int:
        route = self.routes.get((CLOCK.name, CLOCK.ros_type))
        return CLOCK.decode(route.latest) if route and route.latest else 0

    def claim(self, name: str, held: ExitStack) -> bool:
        if name in self._claimed:
            return False
        self._claimed.add(name)
        held.callback(self._claimed.remove, name)
        return True

    def log(self, node: PuppetNode[Any], text: str, level: Level) -> None:
        """Prints a line in the format of ROS's console."""
        severity, name = level.name.replace("OK", "INFO"), node.name[1:].replace("/", ".")
        print(f"[{severity}] [{time.time():.9f}] [{name}]: {text}", file=sys.stderr, flush=True)

    def record(self, node: PuppetNode[Any], names: set[str] | None, keep: Keep) -> None:
        from hand_puppet_nodes.runtime.local_bags import TopicRecorder

        self.recorders.append(recorder := TopicRecorder(node, names, keep))
        for route in self.routes.values():
            for publisher in route.publishers if recorder.wants(route.name) else ():
                for message in publisher.kept:
                    self.defer(partial(recorder.hear, publisher, message))

    def player(self, node: PuppetNode[Any], channel: Any, name: str) -> Callable[[bytes], None]:
        from hand_puppet_nodes.runtime.local_bags import player

        return player(node, channel, name)


class _Publisher(Publisher[T]):
    """Gives bags each message in the order in which nodes get it, so that replays agree."""

    def __init__(self, bus: LocalBus, node: PuppetNode[Any], topic: Topic[T]) -> None:
        super().__init__(node, topic)
        self._bus = bus

    def _is_exported(self) -> bool:
        recorders = self._bus.recorders
        return bool(recorders) and any(one.wants(self.route.name) for one in recorders)

    def _export(self, message: Message) -> None:
        for recorder in [one for one in self._bus.recorders if one.wants(self.route.name)]:
            hear = partial(recorder.hear, self, message)
            hear() if self.topic.delivery is Delivery.STREAM else self._bus.defer(hear)
