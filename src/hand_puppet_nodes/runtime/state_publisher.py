"""A node's state on a topic, sent only when it has changed."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from hand_puppet_nodes.messages.topics import Topic
from hand_puppet_nodes.runtime.node import PuppetNode

T = TypeVar("T")


class StatePublisher(Generic[T]):
    def __init__(
        self, node: PuppetNode[Any], topic: Topic[T], read: Callable[[], T] | None = None
    ) -> None:
        """Given `read`, the node's `publish_states` sends the state, as after every command."""
        self._publisher = node.publisher(topic)
        self.shown: T | None = None
        if read:
            node.states.append(lambda: self.show(read()))

    def show(self, value: T) -> None:
        if value != self.shown:
            self._publisher.send(value)
            self.shown = value
