"""Recording the local bus's topics as a bag holds them, and playing a bag's onto it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability

from hand_puppet_nodes.bags.bag import FOREVER, BagChannel
from hand_puppet_nodes.bags.cdr import definition, serialised, standard_types
from hand_puppet_nodes.bags.reader import deserialised
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.fields import Message
from hand_puppet_nodes.messages.topics import SKELETON, Delivery, Topic
from hand_puppet_nodes.runtime.bus import Keep
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.topics import DEPTH, Publisher, TopicEnds


class TopicRecorder:
    def __init__(self, node: PuppetNode[Any], names: set[str] | None, keep: Keep) -> None:
        self.node, self._names, self._keep = node, names, keep
        self._channels: dict[TopicEnds, BagChannel] = {}
        standard_types()  # now, and not during a frame

    def wants(self, name: str) -> bool:
        if self._names is None:
            return not name.endswith(f"/{SKELETON.name}")  # costly to draw
        return name in self._names

    def hear(self, publisher: Publisher[Any], message: Message) -> None:
        self.node.run_job(partial(self._record, publisher, message))

    def _record(self, publisher: Publisher[Any], message: Message) -> None:
        if (route := publisher.route) not in self._channels:
            offers = (_offer(publisher.kept.maxlen or 0),)
            self._channels[route] = BagChannel(
                route.name, route.ros_type, *definition(route.ros_type), offers
            )
        self._keep(self._channels[route], serialised(message, route.ros_type))


def _offer(kept: int) -> Qos:
    """The QoS that a publisher which keeps this many messages would offer on ROS."""
    durability = QosDurability.TRANSIENT_LOCAL if kept else QosDurability.VOLATILE
    queue = QosHistory.KEEP_LAST, kept or DEPTH, QosReliability.RELIABLE, durability
    return Qos(*queue, FOREVER, FOREVER, QosLiveliness.AUTOMATIC, FOREVER, False)


def player(node: PuppetNode[Any], channel: BagChannel, name: str) -> Callable[[bytes], None]:
    if (kind := channel.ros_type) not in standard_types().fielddefs:
        raise PuppetError(f"its type {kind} is not installed")
    delivery = Delivery.LOG if channel.latched else Delivery.EVENTS
    as_it_is = Topic[Message](name, kind, delivery, lambda one, _: one, lambda one: one)
    publisher, fitted = node.publisher(as_it_is), False

    def publish(data: bytes) -> None:
        nonlocal fitted
        try:
            message, fitted = deserialised(kind, data), True
        except PuppetError as error:
            if not fitted:
                raise PuppetError(f"it does not fit the {kind} here") from error
            node.skip(1)  # one damaged message does not end its topic
        else:
            publisher.send(message)

    return publish
