"""ROS's message types and QoS, and rclpy's publishers and subscriptions."""

import importlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.exceptions import InvalidHandle
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.type_support import check_is_valid_msg_type

from hand_puppet_nodes.messages.fields import Message
from hand_puppet_nodes.messages.topics import Delivery
from hand_puppet_nodes.ros.intake import Taken
from hand_puppet_nodes.runtime.topics import DEPTH, LATCHED

_LATCHED = {
    delivery: QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    for delivery, depth in LATCHED.items()
}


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
    return _LATCHED.get(delivery) or QoSProfile(depth=DEPTH)


def listening(delivery: Delivery, depth: int = DEPTH) -> QoSProfile:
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
