"""A node's state on a topic, sent only when it has changed."""

from typing import Any, Generic, TypeVar

from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.messages.topics import Topic

T = TypeVar("T")


class Bulletin(Generic[T]):
    def __init__(self, node: PuppetNode[Any], topic: Topic[T]) -> None:
        self._outlet = node.outlet(topic)
        self.shown: T | None = None

    def show(self, value: T) -> None:
        if value != self.shown:
            self._outlet.send(value)
            self.shown = value
