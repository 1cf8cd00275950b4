"""Asking other nodes for things, without waiting for them."""

from collections.abc import Callable, Mapping
from typing import Any

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

_DISCOVERY_TRIES, _DISCOVERY_STEP = 60, 0.05  # seconds


class Requests:
    """`failed` is told why whenever one is refused or finds nobody there."""

    def __init__(self, node: Node, failed: Callable[[str], None]) -> None:
        self._node, self._failed = node, failed
        self._clients: dict[str, Any] = {}

    def trigger(self, service: str) -> None:
        def refusal(reply: Trigger.Response) -> str:
            return "" if reply.success else str(reply.message)

        self._send(Trigger, service, Trigger.Request(), refusal)

    def set_parameters(self, node: str, values: Mapping[str, object]) -> None:
        def refusal(reply: SetParametersAtomically.Response) -> str:
            return "" if reply.result.successful else str(reply.result.reason)

        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        self._send(SetParametersAtomically, f"{node}/set_parameters_atomically", request, refusal)

    def _send(self, kind: Any, service: str, request: Any, refusal: Callable[[Any], str]) -> None:
        if service not in self._clients:
            self._clients[service] = self._node.create_client(kind, service)
        client, tries = self._clients[service], iter(range(_DISCOVERY_TRIES))

        def answered(future: Any) -> None:
            if reason := refusal(future.result()):
                self._failed(reason)

        def attempt() -> None:
            if client.service_is_ready():
                client.call_async(request).add_done_callback(answered)
            elif next(tries, None) is None:
                self._failed(f"{service.partition('/')[0]} is not running")
            else:
                return
            self._node.destroy_timer(timer)

        timer = self._node.create_timer(
            _DISCOVERY_STEP, attempt, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
