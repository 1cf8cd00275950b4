"""A node's state on a topic, sent only when it has changed."""

from typing import Any, Generic, TypeVar

from hand_puppet_nodes.messages.topics import Topic
from hand_puppet_nodes.runtime.node import PuppetNode

T = TypeVar("T")


class StatePublisher(Generic[T]):
    def __init__(self, node: PuppetNode[Any], topic: Topic[T]) -> None:
        self._publisher = node.publisher(topic)
        self.shown: T | None = None

    def show(self, value: T) -> None:
        if value != self.shown:
            self._publisher.send(value)
            self.shown = value
