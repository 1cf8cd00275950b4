"""Waiting on DDS, and taking what it has, without rclpy's executor.

The executor spends a millisecond gathering its entities, twice for every callback, which at
120 Hz is more than all the steps together. So this does as rclpy's own `wait_for_message` does.
Each entity's `handle` is internal to rclpy; tests/graph/test_bus.py fails if one changes.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from rclpy.exceptions import InvalidHandle
from rclpy.impl.implementation_singleton import rclpy_implementation

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.ros.intake import is_late
from hand_puppet_nodes.ros.interfaces import take

_MOST_RECORDED = 16  # messages of one topic in a turn


def wait(context: Any, seconds: float, **groups: Sequence[Any]) -> dict[str, list[Any]]:
    """Waits, and returns the ready entities of each kind, such as `subscription` or `service`."""
    kinds = ("subscription", "guard_condition", "timer", "client", "service", "event")
    sizes = (len(groups.get(kind, ())) for kind in kinds)
    waiting = rclpy_implementation.WaitSet(*sizes, context.handle)
    waiting.clear_entities()
    for kind, group in groups.items():
        add = getattr(waiting, f"add_{kind}")
        for entity in group:
            add(entity.handle)
    waiting.wait(round(seconds * SECOND))
    found = {kind: waiting.get_ready_entities(kind) for kind in groups}
    return {
        kind: [one for one in group if one.handle.pointer in found[kind]] if found[kind] else []
        for kind, group in groups.items()
    }


def take_messages(subscription: Any, with_receipt: bool) -> None:
    """Delivers one message, or several for a bag's subscription that has fallen behind."""
    for _ in range(_MOST_RECORDED):
        if not (taken := take(subscription)):
            break
        subscription.callback(*taken) if with_receipt else subscription.callback(taken[0])
        if with_receipt or not (subscription.raw and is_late(taken[1])):
            break


def answer_request(service: Any) -> None:
    """Takes a request and responds. Our handlers return a Future, and rclpy's their response."""

    def send(response: Any) -> None:
        with suppress(InvalidHandle):  # its node has ended
            service.send_response(response, header)

    with suppress(InvalidHandle), service.handle:
        request, header = service.handle.service_take_request(service.srv_type.Request)
        if header is not None:
            if isinstance(given := service.callback(request, service.srv_type.Response()), Future):
                given.add_done_callback(lambda later: send(later.result()))
            else:
                send(given)


def send_request(client: Any, request: Any) -> int:
    """Sends a request, and returns its sequence number."""
    with client.handle:
        return int(client.handle.send_request(request))


def take_response(client: Any) -> tuple[int, Any] | None:
    with client.handle:
        header, response = client.handle.take_response(client.srv_type.Response)
    return None if header is None else (header.request_id.sequence_number, response)
