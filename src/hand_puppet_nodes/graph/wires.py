"""Typed ends of a topic.

Between nodes of one process a stream's values are handed over directly, and published only
when someone outside subscribes. The copy that DDS then brings back is recognised and dropped.
"""

import importlib
from collections import defaultdict, deque
from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar

from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.fields import Message, stamp_of
from hand_puppet_nodes.messages.topics import Delivery, Topic

T = TypeVar("T")

_DEPTH = 64
_STATE = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Sending reliably and listening best-effort matches every other publisher and subscriber.
_SENDING = QoSProfile(depth=_DEPTH)
_LISTENING = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)

_local_inlets: dict[str, list["Inlet[Any]"]] = defaultdict(list)  # by full topic name


@cache
def ros_type(name: str) -> Any:
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(importlib.import_module(module), kind)


def build(kind: str, /, **fields: object) -> Message:
    return ros_type(kind)(**fields)


class Inlet(Generic[T]):
    def __init__(
        self,
        node: Node,
        topic: Topic[T],
        receive: Callable[[T], None],
        refuse: Callable[[str], None],
    ) -> None:
        self.receive, self._refuse, self._topic, self._node = receive, refuse, topic, node
        self.echoes: deque[int] = deque(maxlen=4 * _DEPTH)
        self._subscription = node.create_subscription(
            ros_type(topic.ros_type),
            topic.name,
            self._from_dds,
            _STATE if topic.delivery is Delivery.STATE else _LISTENING,
            # Every handler makes each turn of the executor slower.
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )
        self._name = self._subscription.topic_name
        _local_inlets[self._name] = [*_local_inlets[self._name], self]

    def close(self) -> None:
        _local_inlets[self._name] = [i for i in _local_inlets[self._name] if i is not self]
        self._node.destroy_subscription(self._subscription)

    def _from_dds(self, message: Message) -> None:
        if self.echoes and (mark := _fingerprint(message)) in self.echoes:
            self.echoes.remove(mark)
            return
        try:
            value = self._topic.decode(message)
        except PuppetError as error:
            self._refuse(f"Ignored a message on {self._topic.name}: {error}")
        else:
            self.receive(value)


class Outlet(Generic[T]):
    def __init__(self, node: Node, topic: Topic[T]) -> None:
        self._topic = topic
        self._publisher = node.create_publisher(
            ros_type(topic.ros_type),
            topic.name,
            _STATE if topic.delivery is Delivery.STATE else _SENDING,
            event_callbacks=PublisherEventCallbacks(use_default_callbacks=False),
        )
        self._name = self._publisher.topic_name

    def send(self, value: T) -> None:
        if self._topic.delivery is not Delivery.STREAM:
            self._publisher.publish(self._topic.encode(value, build))
            return
        inlets = _local_inlets[self._name]
        for inlet in inlets:
            inlet.receive(value)
        if self._publisher.get_subscription_count() > len(inlets):
            message = self._topic.encode(value, build)
            mark = _fingerprint(message)
            for inlet in inlets:
                inlet.echoes.append(mark)
            self._publisher.publish(message)


def _fingerprint(cloud: Message) -> int:
    return hash((stamp_of(cloud), cloud.header.frame_id, bytes(cloud.data)))
