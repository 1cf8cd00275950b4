"""Asking other nodes for things, without waiting for them."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from hand_puppet_nodes.graph.node import PuppetNode

_PATIENCE, _POLL = 15.0, 0.05  # seconds


class Requests:
    """`failed` is told why whenever one is refused or goes unanswered. Then each has `ended`."""

    def __init__(
        self,
        node: PuppetNode[Any],
        failed: Callable[[str], None],
        prefix: str = "",
        ended: Callable[[], None] = lambda: None,
    ) -> None:
        self._node, self._failed, self._prefix, self._ended = node, failed, prefix, ended
        self._clients: dict[str, Any] = {}

    def trigger(self, service: str) -> None:
        def refusal(reply: Trigger.Response) -> str:
            return "" if reply.success else str(reply.message)

        self._send(Trigger, service, Trigger.Request(), refusal)

    def set_parameters(self, node: str, values: Mapping[str, object]) -> None:
        self.call(f"{node}/set_parameters_atomically", values)

    def call(self, service: str, values: Mapping[str, object]) -> None:
        def refusal(reply: SetParametersAtomically.Response) -> str:
            return "" if reply.result.successful else str(reply.result.reason)

        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        self._send(SetParametersAtomically, service, request, refusal)

    def _send(self, kind: Any, service: str, request: Any, refusal: Callable[[Any], str]) -> None:
        if service not in self._clients:
            self._clients[service] = self._node.create_client(kind, self._prefix + service)
        client, deadline = self._clients[service], time.monotonic() + _PATIENCE
        future: Any = None

        def follow_up() -> None:
            nonlocal future
            if future is None and client.service_is_ready():
                future = client.call_async(request)
            answered = future is not None and future.done()
            if answered or time.monotonic() > deadline:
                cancel()
                silence = f"{service.partition('/')[0]} did not answer"
                if reason := refusal(future.result()) if answered else silence:
                    self._failed(reason)
                if future is not None and not answered:
                    client.remove_pending_request(future)
                self._ended()

        cancel = self._node.every(_POLL, follow_up)
        follow_up()
