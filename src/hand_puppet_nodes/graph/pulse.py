"""Repeated work that is switched on and off, so that it costs nothing while it is not needed."""

from collections.abc import Callable
from typing import Any

from hand_puppet_nodes.graph.node import PuppetNode


class Pulse:
    def __init__(self, node: PuppetNode[Any], seconds: float, job: Callable[[], None]) -> None:
        self._node, self._seconds, self._job = node, seconds, job
        self._cancel: Callable[[], None] | None = None

    def switch(self, on: bool) -> None:
        if on and self._cancel is None:
            self._cancel = self._node.every(self._seconds, self._job)
        elif self._cancel and not on:
            self._cancel()
            self._cancel = None
