"""The loop of a process: rclpy's executor for services, with a short cut for all that is frequent.

The executor spends a millisecond gathering its entities, twice for every callback, which at
120 Hz is more than all the stages together. So this waits by itself, as rclpy's own
`wait_for_message` does, and takes messages directly.
"""

import time
from collections.abc import Sequence
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.qos import DurabilityPolicy

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.graph.intake import Intake, is_late
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.wires import hearing_only_echoes, take

_SERVICE_PERIOD = 0.05  # seconds between looks at the services and the latched topics
_MOST_RECORDED = 16  # messages of one topic in a turn
_MOST_DEFERRALS = 8  # turns that a request waits for latched messages, which may never end


class Spinner:
    def __init__(self, nodes: Sequence[PuppetNode[Any]]) -> None:
        self._nodes, self._executor = nodes, SingleThreadedExecutor()
        self._services_due, self._deferrals = 0.0, 0
        self._subscriptions: list[Any] = []
        self._streams: list[Any] = []
        self._states: list[Any] = []
        for node in nodes:
            self._executor.add_node(node)

    def turn(self) -> None:
        """Returns within the service period, so that Python can handle a signal."""
        self._sort_subscriptions()
        due = min(self._services_due, *(node.next_due() for node in self._nodes))
        muted = hearing_only_echoes()
        streams = [one for one in self._streams if one not in muted]
        _take(self._wait(due - time.monotonic(), streams, self._all("guards")), streams)
        for node in self._nodes:
            node.run_jobs()
        if time.monotonic() >= self._services_due:
            self._serve()

    def _serve(self) -> None:
        self._sort_subscriptions()
        waited = self._wait(0.0, self._states, (), self._all("clients"), self._all("services"))
        asked = waited.get_ready_entities("service") or waited.get_ready_entities("client")
        busy = _take(waited, self._states)
        self._deferrals = self._deferrals + 1 if busy and asked else 0
        if asked and (not busy or self._deferrals > _MOST_DEFERRALS):
            self._executor.spin_once(timeout_sec=0)
        elif not busy:
            self._services_due = time.monotonic() + _SERVICE_PERIOD

    def _sort_subscriptions(self) -> None:
        if (subscriptions := self._all("subscriptions")) != self._subscriptions:
            self._subscriptions = subscriptions
            self._states = [one for one in subscriptions if _latched(one)]
            self._streams = [one for one in subscriptions if not _latched(one)]

    def _all(self, kind: str) -> list[Any]:
        return [entity for node in self._nodes for entity in getattr(node, kind)]

    def _wait(
        self,
        seconds: float,
        subscriptions: Sequence[Any] = (),
        guards: Sequence[Any] = (),
        clients: Sequence[Any] = (),
        services: Sequence[Any] = (),
    ) -> Any:
        sizes = (len(subscriptions), len(guards), 0, len(clients), len(services), 0)
        waiting = rclpy_implementation.WaitSet(*sizes, self._executor.context.handle)
        waiting.clear_entities()
        for add, group in (
            (waiting.add_subscription, subscriptions),
            (waiting.add_guard_condition, guards),
            (waiting.add_client, clients),
            (waiting.add_service, services),
        ):
            for entity in group:
                add(entity.handle)
        waiting.wait(max(round(seconds * SECOND), 0))
        return waiting


def _latched(subscription: Any) -> bool:
    return subscription.qos_profile.durability is DurabilityPolicy.TRANSIENT_LOCAL


def _take(waited: Any, subscriptions: Sequence[Any]) -> bool:
    """One message for each subscription that has any; more for a bag's that has fallen behind."""
    ready = waited.get_ready_entities("subscription")
    for subscription in [one for one in subscriptions if ready and one.handle.pointer in ready]:
        for _ in range(_MOST_RECORDED):
            if not (taken := take(subscription)):
                break
            receive = subscription.callback
            receive(*taken) if isinstance(receive, Intake) else receive(taken[0])
            if not (subscription.raw and is_late(taken[1])):
                break
    return bool(ready)
