"""Asking other nodes for things, where only a refusal matters."""

from collections.abc import Callable, Mapping
from typing import Any

from hand_puppet_nodes.runtime.bus import SET_PARAMETERS, Arguments, ServiceReply
from hand_puppet_nodes.runtime.node import PuppetNode


class Requests:
    """Calls other nodes' services. `failed` gets the reason for any refusal or lost call."""

    def __init__(
        self, node: PuppetNode[Any], failed: Callable[[str], None], prefix: str = ""
    ) -> None:
        self._node, self._failed, self._prefix = node, failed, prefix

    def set_parameters(self, node: str, values: Mapping[str, object]) -> None:
        self.call(f"{node}/{SET_PARAMETERS}", values)

    def call(self, service: str, arguments: Arguments = None) -> None:
        self._node.call(self._prefix + service, arguments, self._replied)

    def _replied(self, reply: ServiceReply) -> None:
        if not reply.ok:
            self._failed(reply.message)
