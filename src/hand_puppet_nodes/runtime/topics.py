"""Typed publishers and subscriptions, between the nodes of one process.

A stream's value is handed over at once, as it is. Any other value is encoded as a message and
delivered later in the same turn, so it is checked and copied as if it came from another process.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from hand_puppet_nodes.messages.fields import Message
from hand_puppet_nodes.messages.topics import Delivery, Topic

if TYPE_CHECKING:
    from hand_puppet_nodes.runtime.node import PuppetNode

T = TypeVar("T")

DEPTH = 64
LATCHED = {Delivery.STATE: 1, Delivery.LOG: DEPTH}  # how many of each publisher's are kept


@dataclass(eq=False)
class TopicEnds:
    """This process's publishers of one topic, and its subscriptions to it."""

    name: str  # in full
    ros_type: str
    publishers: list["Publisher[Any]"] = field(default_factory=list)
    subscriptions: tuple["Subscription[Any]", ...] = ()  # replaced, since a callback may close one
    latest: Message = None


class Subscription(Generic[T]):
    def __init__(
        self,
        node: "PuppetNode[Any]",
        topic: Topic[T],
        receive: Callable[[T], None],
        wanted: Callable[[], object],
    ) -> None:
        self.node, self.topic, self.receive, self.wanted = node, topic, receive, wanted
        self.route = node.bus.route(node, topic)
        self.route.subscriptions += (self,)
        for publisher in self.route.publishers if topic.delivery in LATCHED else ():
            for message in publisher.kept:
                node.bus.defer(partial(self.hear, message))

    def close(self) -> None:
        self.wanted = lambda: False  # more may be on its way
        self.route.subscriptions = tuple(s for s in self.route.subscriptions if s is not self)

    def hear(self, message: Message) -> None:
        try:
            if self.wanted():
                self.receive(self.topic.decode(message))
        except Exception as error:
            self.fail(error)

    def fail(self, error: Exception) -> None:
        self.node.survive(error, f"Ignored a message on {self.topic.name}")


class Publisher(Generic[T]):
    """Sends to this process's nodes. Each bus's subclass reaches bags or DDS through `_export`."""

    _exports_first = True

    def __init__(self, node: "PuppetNode[Any]", topic: Topic[T]) -> None:
        self.node, self.topic, self.route = node, topic, node.bus.route(node, topic)
        self.kept: deque[Message] = deque(maxlen=LATCHED.get(topic.delivery, 0))
        self._build = node.bus.build
        self.route.publishers.append(self)

    @property
    def heard(self) -> bool:
        """Whether anyone subscribes, in this process or outside it."""
        return bool(self.route.subscriptions) or self._is_exported()

    def send(self, value: T) -> None:
        if self.topic.delivery is not Delivery.STREAM:
            self.send_message(self.topic.encode(value, self._build))
            return
        if self._exports_first and self._is_exported():
            self._export(self.topic.encode(value, self._build))
        for subscription in self.route.subscriptions:
            try:
                subscription.receive(value)
            except Exception as error:
                subscription.fail(error)
        if not self._exports_first and self._is_exported():
            self._export(self.topic.encode(value, self._build))

    def send_message(self, message: Message) -> None:
        self.kept.append(message)
        self.route.latest = message
        for subscription in self.route.subscriptions:
            self.node.bus.defer(partial(subscription.hear, message))
        if self.kept or self._is_exported():
            self._export(message)

    def _is_exported(self) -> bool:
        raise NotImplementedError

    def _export(self, message: Message) -> None:
        raise NotImplementedError
