"""Typed ends of a topic.

Between nodes of one process a stream's values are handed over directly, and published only
when someone outside subscribes. The copy that DDS then brings back is recognised and dropped,
and is not even fetched while the topic has no other publisher.
"""

import importlib
import re
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar

from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.exceptions import InvalidHandle
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.type_support import check_is_valid_msg_type

from hand_puppet_nodes.graph.intake import Intake, Taken
from hand_puppet_nodes.messages.fields import Message, stamp_of
from hand_puppet_nodes.messages.topics import POSE, Delivery, Topic

T = TypeVar("T")

_DEPTH = 64
_LATCHED = {
    Delivery.STATE: QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL),
    Delivery.LOG: QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}

_local_inlets: dict[str, list["Inlet[Any]"]] = defaultdict(list)  # by full topic name
_echoing: set["Inlet[Any]"] = set()  # those that have had a message published past them


@cache
def ros_type(name: str) -> Any:
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(importlib.import_module(module), kind)


def installed(name: str) -> bool:
    """Whether this is a message type that can be sent here."""
    if not re.fullmatch(r"[a-z]\w*/(msg|srv|action)/\w+", name):
        return False
    package, folder, _ = name.split("/")
    try:
        # A bag chooses the name, so nothing is imported that is not a package of interfaces.
        places = getattr(find_spec(package), "submodule_search_locations", None) or ()
        if not any(Path(place, folder).is_dir() for place in places):
            return False
        check_is_valid_msg_type(ros_type(name))
    except (ImportError, AttributeError, ValueError, RuntimeError, TypeError):
        return False
    return True


# Sending reliably and listening best-effort matches every other publisher and subscriber.
def sending(delivery: Delivery) -> QoSProfile:
    return _LATCHED.get(delivery) or QoSProfile(depth=_DEPTH)


def listening(delivery: Delivery, depth: int = _DEPTH) -> QoSProfile:
    if delivery is Delivery.COMMANDS:
        return QoSProfile(depth=depth)
    best_effort = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
    return _LATCHED.get(delivery) or best_effort


def subscribe(
    node: Node, kind: str, name: str, receive: Callable[..., None], qos: QoSProfile, raw: bool
) -> Any:
    # Every event handler makes each turn of the executor slower.
    quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
    return node.create_subscription(
        ros_type(kind), name, receive, qos, event_callbacks=quiet, raw=raw
    )


def advertise(node: Node, kind: str, name: str, qos: QoSProfile) -> Any:
    quiet = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(ros_type(kind), name, qos, event_callbacks=quiet)


def build(kind: str, /, **fields: object) -> Message:
    return ros_type(kind)(**fields)


def take(subscription: Any) -> Taken | None:
    taken: Taken | None = None
    with suppress(InvalidHandle), subscription.handle:  # a callback may have closed it
        taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    return taken


def hearing_only_echoes() -> list[Any]:
    """Subscriptions that are not worth waiting on, until another publisher comes."""
    return [one.subscription for one in _echoing if one.subscription.get_publisher_count() == 1]


class Inlet(Generic[T]):
    def __init__(
        self,
        node: Any,  # a PuppetNode
        topic: Topic[T],
        receive: Callable[[T], None],
        wanted: Callable[[], object] = lambda: True,
    ) -> None:
        self.receive, self._wanted, self._topic, self._node = receive, wanted, topic, node
        self.echoes: deque[int] = deque(maxlen=4 * _DEPTH)
        newer = self._take_newer if topic.newest_wins else None
        intake, qos = Intake(self._from_dds, self._lose, newer), listening(topic.delivery)
        self.subscription = subscribe(node, topic.ros_type, topic.name, intake, qos, raw=False)
        self._name = self.subscription.topic_name
        _local_inlets[self._name] = [*_local_inlets[self._name], self]

    def close(self) -> None:
        self._wanted = lambda: False  # its intake may have more in hand
        _local_inlets[self._name] = [i for i in _local_inlets[self._name] if i is not self]
        _echoing.discard(self)
        self._node.destroy_subscription(self.subscription)

    def fail(self, error: Exception) -> None:
        self._node.survive(error, f"Ignored a message on {self._topic.name}")

    def _take_newer(self) -> Taken | None:
        return take(self.subscription) if self._wanted() else None

    def _from_dds(self, message: Message) -> None:
        if self.echoes and (mark := _fingerprint(message)) in self.echoes:
            self.echoes.remove(mark)
        elif self._wanted():
            try:
                self.receive(self._topic.decode(message))
            except Exception as error:
                self.fail(error)

    def _lose(self, message: Message, count: int) -> None:
        """Neither an echo nor an older state is a loss."""
        echo = self.echoes and _fingerprint(message) in self.echoes
        if self._wanted() and not echo and self._topic.delivery is not Delivery.STATE:
            self._node.skip(count)


class Outlet(Generic[T]):
    def __init__(self, node: Node, topic: Topic[T]) -> None:
        self._topic = topic
        self._publisher = advertise(node, topic.ros_type, topic.name, sending(topic.delivery))
        self._name = self._publisher.topic_name

    @property
    def heard(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def send(self, value: T) -> None:
        if self._topic.delivery is not Delivery.STREAM:
            self._publisher.publish(self._topic.encode(value, build))
            return
        inlets = _local_inlets[self._name]
        if self._topic is POSE:  # the end of the chain, so its recorders and viewers can wait
            self._publish(value, inlets)
        for inlet in inlets:
            try:
                inlet.receive(value)
            except Exception as error:
                inlet.fail(error)
        if self._topic is not POSE:
            self._publish(value, inlets)

    def _publish(self, value: T, inlets: list[Inlet[Any]]) -> None:
        if self._publisher.get_subscription_count() > len(inlets):
            message = self._topic.encode(value, build)
            mark = _fingerprint(message)
            for inlet in inlets:
                inlet.echoes.append(mark)
            _echoing.update(_local_inlets[self._name])  # not those that closed on receiving it
            self._publisher.publish(message)


def _fingerprint(message: Message) -> int:
    return hash((stamp_of(message), message.header.frame_id, bytes(getattr(message, "data", b""))))
