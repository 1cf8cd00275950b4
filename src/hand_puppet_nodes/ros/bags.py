"""Recording topics of any type as their messages came, and playing a bag's as they are."""

from collections.abc import Callable
from functools import cache
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)

from hand_puppet_nodes.bags.bag import FOREVER, BagChannel
from hand_puppet_nodes.bags.definitions import define
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import ALL, SKELETON, Delivery
from hand_puppet_nodes.ros.interfaces import (
    advertise,
    installed,
    listening,
    ros_type,
    sending,
    subscribe,
)
from hand_puppet_nodes.runtime.bus import Keep
from hand_puppet_nodes.runtime.node import PuppetNode

_DEPTH = 2000  # a stall of many seconds loses nothing


class Taps:
    """Subscriptions that record the named topics, or with None, every topic that appears."""

    def __init__(
        self, ros: Node, node: PuppetNode[Any], names: set[str] | None, keep: Keep
    ) -> None:
        self._ros, self._node, self._wanted, self._keep = ros, node, names, keep
        self._seen = {node.bus.resolve(node, SKELETON.name)} if names is None else set()  # costly
        for topic in ALL:  # no need to wait for a publisher, and so to miss its first messages
            name = node.bus.resolve(node, topic.name)
            if name in (self._wanted or ()) and installed(topic.ros_type):
                hearing = listening(topic.delivery, _DEPTH)
                self._tap(name, topic.ros_type, hearing, sending(topic.delivery))
        node.every(0.25, self._discover)

    def _discover(self) -> None:
        if self._wanted is not None and self._wanted <= self._seen:
            return
        for name, kinds in self._ros.get_topic_names_and_types():
            if name in self._seen or (self._wanted is not None and name not in self._wanted):
                continue
            if not (offers := self._offers(name)):
                continue
            if not installed(kinds[0]):
                self._seen.add(name)
                skipped = f"Skipped {name}: its type {kinds[0]} is not installed"
                self._node.log(skipped, Level.WARN)
                continue
            reliable = all(offer.reliability is ReliabilityPolicy.RELIABLE for offer in offers)
            latched = all(offer.durability is DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
            hearing = listening(Delivery.STREAM, _DEPTH)
            if reliable and not name.endswith("/hands/raw"):  # a best-effort source may yet join
                hearing = listening(Delivery.LOG) if latched else QoSProfile(depth=_DEPTH)
            self._tap(name, kinds[0], hearing, offers[0])

    def _tap(self, name: str, kind: str, hearing: QoSProfile, usual: QoSProfile) -> None:
        definition, channel = _defined(kind), None

        def keep(data: bytes) -> None:
            nonlocal channel
            if channel is None:  # by now its publishers are known
                offers = dict.fromkeys(map(_stored, self._offers(name) or [usual]))
                channel = BagChannel(name, kind, *definition, tuple(offers))
            self._keep(channel, data)

        self._seen.add(name)
        subscribe(self._ros, kind, name, keep, hearing, raw=True)

    def _offers(self, name: str) -> list[QoSProfile]:
        return [found.qos_profile for found in self._ros.get_publishers_info_by_topic(name)]


def player(ros: Node, channel: BagChannel, name: str) -> Callable[[bytes], None]:
    if not installed(kind := channel.ros_type):
        raise PuppetError(f"its type {kind} is not installed")
    qos, fitted = sending(Delivery.LOG if channel.latched else Delivery.STREAM), False
    try:
        publisher = advertise(ros, kind, name, qos)
    except (InvalidTopicNameException, RuntimeError, ValueError) as error:
        raise PuppetError("it cannot be published under that name here") from error

    def publish(data: bytes) -> None:
        nonlocal fitted
        try:
            fitted = fitted or deserialize_message(data, ros_type(kind)) is not None
        except (RuntimeError, ValueError) as error:
            ros.destroy_publisher(publisher)
            raise PuppetError(f"it does not fit the {kind} here") from error
        publisher.publish(data)

    return publish


@cache
def _defined(kind: str) -> tuple[str, str]:
    return define(kind, lambda name: ros_type(name).get_fields_and_field_types())


def _stored(profile: QoSProfile) -> Qos:
    def duration(value: Any) -> QosTime:
        return QosTime(*divmod(value.nanoseconds, SECOND)) if value.nanoseconds else FOREVER

    return Qos(
        QosHistory(profile.history.value),
        profile.depth,
        QosReliability(profile.reliability.value),
        QosDurability(profile.durability.value),
        duration(profile.deadline),
        duration(profile.lifespan),
        QosLiveliness(profile.liveliness.value),
        duration(profile.liveliness_lease_duration),
        profile.avoid_ros_namespace_conventions,
    )
