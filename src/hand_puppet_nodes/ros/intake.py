"""What a subscription does with messages that have waited, such as those of too fast a source."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.fields import Message, stamp_of

Receipt = Mapping[str, Any]  # rclpy's message info
Taken = tuple[Message, Receipt]

_LATE = SECOND // 100  # in the queue; until then, nothing else is looked at
_CLOSE = SECOND // 400  # between stamps: less than any tracker of hands or heads leaves
_SHORTEST_FLOOD, _LONGEST_RUN = 8, 64  # messages


class Intake:
    """Hands messages on, but thins a flood.

    That is told by its stamps, so a fast replay is not one.
    """

    def __init__(
        self,
        receive: Callable[[Message], None],
        lose: Callable[[Message, int], None],
        take: Callable[[], Taken | None] | None,
    ) -> None:
        """`lose` is told of a message and how many drops it stands for.

        With no `take`, none drops.
        """
        self._receive, self._lose, self._take = receive, lose, take
        self._last: Receipt = {}

    def __call__(self, message: Message, receipt: Receipt) -> None:
        if is_late(receipt):
            self._catch_up([(message, receipt)])
        else:
            self._last = receipt
            self._receive(message)

    def _catch_up(self, run: list[Taken]) -> None:
        while self._take and len(run) < _LONGEST_RUN and (taken := self._take()):
            run.append(taken)
            if abs(_time(*taken) - _time(*run[-2])) >= _CLOSE:
                break
        flooded = _is_flood(run)
        newest = {message.header.frame_id: message for message, _ in run} if flooded else {}
        for message, receipt in run:
            stale = flooded and message is not newest[message.header.frame_id]
            if lost := stale + self._overflowed(receipt):
                self._lose(message, lost)
            if not stale:
                self._receive(message)

    def _overflowed(self, receipt: Receipt) -> int:
        """How many the full queue lost before this one. Jazzy does not say whose a message is."""
        last, self._last = self._last, receipt
        sender, number = receipt.get("publisher_gid"), "publication_sequence_number"
        if sender and sender == last.get("publisher_gid") and receipt[number] and last[number]:
            return max(int(receipt[number] - last[number]) - 1, 0)
        return 0


def is_late(receipt: Receipt) -> bool:
    return bool(time.time_ns() - receipt["received_timestamp"] > _LATE)


def _is_flood(run: list[Taken]) -> bool:
    """Whether messages came faster than their sources' usual rates allow.

    The last is not counted.
    """
    if len(run) < _SHORTEST_FLOOD:
        return False
    sources = {message.header.frame_id for message, _ in run[:-1]}
    return abs(_time(*run[-2]) - _time(*run[0])) * len(sources) < _CLOSE * (len(run) - 2)


def _time(message: Message, receipt: Receipt) -> int:
    return stamp_of(message) or int(receipt["source_timestamp"])
