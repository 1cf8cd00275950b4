"""The page's grabs and its calls to the recorder, in the order in which they were made.

Grabs travel on a topic and each command on a service of its own, and ROS keeps no order between
those. A drag that overtook the seek before it would be keyed on the wrong frame.
"""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from hand_puppet_nodes.messages.topics import GRABS
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.runtime.bus import Arguments, Reply
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.studio.posing_protocol import Hold

_SEEK = "keyframe_recorder/timeline/seek"
_AT_ONCE = 4  # one service keeps its own order, so scrubbing need not wait for answers
_MOST_WAITING = 128  # some ten seconds' worth


class Request(NamedTuple):
    service: str
    arguments: Arguments
    answer: Callable[[bool, str], None]


class RecorderLink:
    def __init__(self, node: PuppetNode[Any], prefix: str) -> None:
        self._node, self._prefix = node, prefix
        self._grabs = node.publisher(GRABS.under(prefix))
        self._waiting: deque[Hold | Request] = deque()
        self._unanswered: list[str] = []  # calls, all of one service
        self._due = False

    def obey(self, wish: Hold | Request) -> None:
        if self._waiting and _supersedes(wish, self._waiting[-1]):
            if isinstance(old := self._waiting.pop(), Request):
                old.answer(True, "A later seek took its place")
        elif len(self._waiting) >= _MOST_WAITING and isinstance(wish, Request):
            wish.answer(False, "Too many edits are waiting; try again in a moment")
            return
        self._waiting.append(wish)
        self._go_on()

    def _go_on(self) -> None:
        """One for each turn of the loop, in which the recorder hears one grab."""
        if self._waiting and not self._due:
            self._due = True
            self._node.post(self._send_next)

    def _send_next(self) -> None:
        self._due, wish = False, self._waiting[0]
        follows = isinstance(wish, Request) and wish.service in self._unanswered
        if not self._unanswered or (follows and len(self._unanswered) < _AT_ONCE):
            self._send(self._waiting.popleft())
            self._go_on()

    def _send(self, wish: Hold | Request) -> None:
        match wish:
            case Hold(client, event, joint, position, rotation, point, control):
                now, kind = self._node.now(), Event[event.upper()]
                self._grabs.send(
                    Grab(now, client, kind, f"#{joint}", position, rotation, point, control)
                )
            case Request(service, arguments, answer):
                self._unanswered.append(service)
                self._node.call(self._prefix + service, arguments, partial(self._replied, answer))

    def _replied(self, answer: Callable[[bool, str], None], reply: Reply) -> None:
        self._unanswered.pop()
        self._go_on()
        answer(*reply)


def _supersedes(new: Hold | Request, old: Hold | Request) -> bool:
    if isinstance(new, Hold) and isinstance(old, Hold):
        return new.event == old.event == "move" and new.client == old.client
    return all(isinstance(one, Request) and one.service == _SEEK for one in (new, old))
