"""The page's grabs and edits to the timeline, in the order in which they were made.

Grabs travel on a topic and each verb on a service of its own, and ROS keeps no order between
those. A drag that overtook the seek before it would be keyed on the wrong frame.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

import msgspec

from hand_puppet_nodes.graph.requests import Requests
from hand_puppet_nodes.messages.topics import GRABS
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.studio.posing_protocol import (
    Hold,
    PosingCommand,
    PressTimeline,
    SetPosing,
    UseTimeline,
)

_RECORDER = "keyframe_recorder"
_SEEKS_AT_ONCE = 4  # one service keeps its own order, so scrubbing need not wait for answers
_MOST_WAITING = 128  # some ten seconds' worth


class PosingLink:
    def __init__(self, node: PuppetNode[Any], prefix: str, failed: Callable[[str], None]) -> None:
        self._node, self._failed = node, failed
        self._grabs = node.publisher(GRABS.under(prefix))
        self._requests = Requests(node, failed, prefix, self._ended)
        self._waiting: deque[PosingCommand] = deque()
        self._unanswered: list[PosingCommand] = []
        self._due = False

    def obey(self, command: PosingCommand) -> None:
        if self._waiting and _supersedes(command, self._waiting[-1]):
            self._waiting.pop()
        elif len(self._waiting) >= _MOST_WAITING and not isinstance(command, Hold):
            self._failed("Too many edits are waiting; try again in a moment")
            return
        self._waiting.append(command)
        self._go_on()

    def _go_on(self) -> None:
        """One for each turn of the loop, in which the recorder hears one grab."""
        if self._waiting and not self._due:
            self._due = True
            self._node.post(self._send_next)

    def _send_next(self) -> None:
        self._due, together = False, [*self._unanswered, self._waiting[0]]
        if not self._unanswered or (all(map(_seeks, together)) and len(together) <= _SEEKS_AT_ONCE):
            self._send(self._waiting.popleft())
            self._go_on()

    def _send(self, command: PosingCommand) -> None:
        if not isinstance(command, Hold):
            self._unanswered.append(command)
        match command:
            case Hold(client, event, joint, position, rotation, point, control):
                now, kind = self._node.now(), Event[event.upper()]
                self._grabs.send(
                    Grab(now, client, kind, f"#{joint}", position, rotation, point, control)
                )
            case PressTimeline("undo" | "redo" as verb):
                self._requests.call(f"{_RECORDER}/{verb}")
            case PressTimeline(verb):
                self._requests.call(f"{_RECORDER}/timeline/{verb}")
            case UseTimeline(name, arguments):
                self._requests.call(f"{_RECORDER}/timeline/{name}", arguments.as_parameters())
            case SetPosing(settings):
                self._requests.set_parameters(_RECORDER, msgspec.to_builtins(settings))

    def _ended(self) -> None:
        self._unanswered.pop()
        self._go_on()


def _seeks(command: PosingCommand) -> bool:
    return isinstance(command, UseTimeline) and command.verb == "seek"


def _supersedes(new: PosingCommand, old: PosingCommand) -> bool:
    if isinstance(new, Hold) and isinstance(old, Hold):
        return new.event == old.event == "move" and new.client == old.client
    return _seeks(new) and _seeks(old)
