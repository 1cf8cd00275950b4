"""The ends of a topic on DDS, for those outside this process.

A message is published only if someone outside subscribes, or may yet ask for it as a latched one.
The copy that DDS then brings back to this process's own subscriptions is recognised and dropped.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from rclpy.node import Node
from rclpy.serialization import deserialize_message

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.fields import CLOUD, Message, plain, stamp_of
from hand_puppet_nodes.messages.topics import POSE, Delivery, Topic
from hand_puppet_nodes.ros.clouds import CloudReader, CloudWriter
from hand_puppet_nodes.ros.intake import Intake, Receipt, Taken
from hand_puppet_nodes.ros.interfaces import (
    advertise,
    listening,
    ros_type,
    sending,
    subscribe,
    take,
)
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.topics import DEPTH, Publisher, Subscription

T = TypeVar("T")


class RosPublisher(Publisher[T]):
    def __init__(self, ros: Node, node: PuppetNode[Any], topic: Topic[T]) -> None:
        self.dds = advertise(ros, topic.ros_type, topic.name, sending(topic.delivery))
        super().__init__(node, topic)
        self._exports_first = topic is POSE  # the end of the chain: recorders and viewers can wait
        self._was_heard = False  # asked after each pose, so that the next need not wait for it
        self.sent: deque[tuple[int, int, int]] = deque(maxlen=4 * DEPTH)  # from, until, and what
        self._writer = CloudWriter() if topic.ros_type == CLOUD else None
        if self._writer:
            self._build = plain

    def has_sent(self, message: Message, when: int) -> bool:
        """Whether this sent a message, told by its time and content, as Jazzy names no sender."""
        for began, ended, fingerprint in reversed(self.sent):
            if began <= when <= ended and fingerprint == _fingerprint(message):
                return True
        return False

    def _is_exported(self) -> bool:
        return self._was_heard or self._has_outsiders()

    def _has_outsiders(self) -> bool:
        return bool(self.dds.get_subscription_count() > len(self.route.subscriptions))

    def _export(self, message: Message) -> None:
        began = time.time_ns()
        self.dds.publish(self._writer.write(message) if self._writer else message)
        self.sent.append((began, time.time_ns(), _fingerprint(message)))
        self._was_heard = self._exports_first and self._has_outsiders()


class RosSubscription(Subscription[T]):
    def __init__(
        self,
        ros: Node,
        node: PuppetNode[Any],
        topic: Topic[T],
        receive: Callable[[T], None],
        wanted: Callable[[], object],
    ) -> None:
        newer = self._take_newer if topic.newest_wins else None
        self._ros, self._intake = ros, Intake(self.hear, self._lose, newer)
        qos, raw = listening(topic.delivery), topic.ros_type == CLOUD
        self._reader = CloudReader(partial(deserialize_message, message_type=ros_type(CLOUD)))
        self.dds = subscribe(ros, topic.ros_type, topic.name, self._from_dds, qos, raw)
        super().__init__(node, topic, receive, wanted)

    @property
    def has_outsiders(self) -> bool:
        return bool(self.dds.get_publisher_count() > len(self.route.publishers))

    @property
    def has_echoes(self) -> bool:
        return any(isinstance(one, RosPublisher) and one.sent for one in self.route.publishers)

    def close(self) -> None:
        super().close()
        self._ros.destroy_subscription(self.dds)

    def _is_echo(self, message: Message, receipt: Receipt) -> bool:
        when = receipt["source_timestamp"]
        return any(
            isinstance(one, RosPublisher) and one.has_sent(message, when)
            for one in self.route.publishers
        )

    def _from_dds(self, message: Message, receipt: Receipt) -> None:
        if taken := self._read(message, receipt) or self._take():
            self._intake(*taken)

    def _take(self) -> Taken | None:
        while arrived := take(self.dds):
            if taken := self._read(*arrived):
                return taken
        return None

    def _read(self, message: Message, receipt: Receipt) -> Taken | None:
        """What DDS has brought, unless that is an echo or is damaged."""
        try:
            message = self._reader.read(message) if self.dds.raw else message
        except Exception:  # rclpy's, of several kinds
            self.fail(PuppetError("its bytes are not a point cloud's"))
            return None
        return None if self._is_echo(message, receipt) else (message, receipt)

    def _take_newer(self) -> Taken | None:
        return self._take() if self.wanted() else None

    def _lose(self, message: Message, count: int) -> None:
        if self.wanted() and self.topic.delivery is not Delivery.STATE:  # an older state is no loss
            self.node.skip(count)


def _fingerprint(message: Message) -> int:
    data = getattr(message, "data", b"")
    stamp = stamp_of(message) if hasattr(message, "header") else 0
    return hash((stamp, data if isinstance(data, str) else bytes(data)))
