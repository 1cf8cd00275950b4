"""Subscribing to topics of any type, to record their messages as they came."""

from collections.abc import Callable
from functools import cache
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)

from hand_puppet_nodes.bags.bag import Channel
from hand_puppet_nodes.bags.definitions import define
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.wires import installed, listening, ros_type, sending, subscribe
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import ALL, SKELETON, Delivery

_DEPTH = 2000  # a stall of many seconds loses nothing
_FOREVER = QosTime(*divmod(2**63 - 1, SECOND))


class Taps:
    """The named topics; or, given None, every one that appears."""

    def __init__(
        self, node: PuppetNode[Any], names: list[str] | None, keep: Callable[[Channel, bytes], None]
    ) -> None:
        self._node, self._keep = node, keep
        self._wanted = None if names is None else {*map(self._resolved, names)}
        self._seen = {self._resolved(SKELETON.name)} if names is None else set()  # costly to draw
        for topic in ALL:  # no need to wait for a publisher, and so to miss its first messages
            name = self._resolved(topic.name)
            if name in (self._wanted or ()) and installed(topic.ros_type):
                hearing = listening(topic.delivery, _DEPTH)
                self._tap(name, topic.ros_type, hearing, sending(topic.delivery))
        node.every(0.25, self._discover)

    def _resolved(self, name: str) -> str:
        try:
            return str(self._node.resolve_topic_name(name))
        except (RuntimeError, ValueError) as error:
            raise PuppetError(f"'{name}' is not a topic's name") from error

    def _discover(self) -> None:
        if self._wanted is not None and self._wanted <= self._seen:
            return
        for name, kinds in self._node.get_topic_names_and_types():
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
                channel = Channel(name, kind, *definition, tuple(offers))
            self._keep(channel, data)

        self._seen.add(name)
        subscribe(self._node, kind, name, keep, hearing, raw=True)

    def _offers(self, name: str) -> list[QoSProfile]:
        return [found.qos_profile for found in self._node.get_publishers_info_by_topic(name)]


@cache
def _defined(kind: str) -> tuple[str, str]:
    return define(kind, lambda name: ros_type(name).get_fields_and_field_types())


def _stored(profile: QoSProfile) -> Qos:
    def duration(value: Any) -> QosTime:
        return QosTime(*divmod(value.nanoseconds, SECOND)) if value.nanoseconds else _FOREVER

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
