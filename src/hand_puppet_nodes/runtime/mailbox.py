"""A bounded queue from another thread to a node, so that a flood cannot crowd out other jobs."""

from collections import deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from hand_puppet_nodes.runtime.node import PuppetNode

T = TypeVar("T")

_MOST_WAITING = 256  # beyond it the oldest are dropped


class Mailbox(Generic[T]):
    def __init__(self, node: PuppetNode[Any], receive: Callable[[T], None]) -> None:
        self._node, self._receive = node, receive
        self._waiting: deque[T] = deque(maxlen=_MOST_WAITING)
        self._due = False

    def put(self, value: T) -> None:
        if len(self._waiting) == _MOST_WAITING:
            self._node.skip(1)
        self._waiting.append(value)
        if not self._due:
            self._due = True
            self._node.post(self._empty)

    def _empty(self) -> None:
        self._due = False
        for _ in range(len(self._waiting)):
            try:
                self._receive(self._waiting.popleft())
            except Exception as error:
                self._node.survive(error, "Ignored a command")
