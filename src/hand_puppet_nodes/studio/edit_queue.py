"""The page's grabs and calls on their way to the graph, with its edits kept in order.

Grabs travel on a topic and each command on a service of its own, and ROS keeps no order between
those. A drag that overtook the seek before it would be keyed on the wrong frame. So what
follows a call to another process waits for its reply; within one, the bus keeps the order.
"""

from collections import Counter, deque
from functools import partial
from typing import Any

from hand_puppet_nodes.messages.topics import DEFORM_GRABS, GRABS
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.runtime.bus import ServiceReply
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.studio.posing_protocol import PageGrab
from hand_puppet_nodes.studio.protocol import Asked

# These share one history of undo.
_EDITS = ("keyframe_recorder/", "mesh_deformer/", "puppet_mapper/use_scheme")
_AT_ONCE = 4  # one service keeps its own order, so scrubbing need not wait for answers
_MOST_WAITING = 128  # some ten seconds' worth
_HOPS = 2  # of a command's effect, such as from the deformer to the recorder and on to the studio


class EditQueue:
    def __init__(self, node: PuppetNode[Any], prefix: str) -> None:
        self._node, self._prefix = node, prefix
        self._grabs = [node.publisher(topic.under(prefix)) for topic in (GRABS, DEFORM_GRABS)]
        self._waiting: deque[PageGrab | Asked] = deque()
        self._unanswered: list[str] = []  # edits in other processes, all of one service
        self._revisions = Counter[str]()  # by node
        self._due = False

    def put(self, edit: PageGrab | Asked) -> None:
        if isinstance(edit, Asked) and not edit.service.startswith(_EDITS):
            return self._call(edit)
        if self._waiting and _supersedes(edit, self._waiting[-1]):
            if isinstance(old := self._waiting.pop(), Asked):
                self.answer(old, ServiceReply(True, "A later call took its place"))
        elif len(self._waiting) >= _MOST_WAITING and isinstance(edit, Asked):
            return self.answer(edit, ServiceReply(False, "Too many edits are waiting; try again"))
        self._waiting.append(edit)
        return self._go_on()

    def answer(self, asked: Asked, reply: ServiceReply) -> None:
        asked.answer(*reply, self._revisions[asked.node])

    def _go_on(self) -> None:
        """Sends one edit for each turn of the bus, since the editor takes one grab a turn."""
        if self._waiting and not self._due:
            self._due = True
            self._node.post(self._send_next)

    def _send_next(self) -> None:
        self._due, edit = False, self._waiting[0]
        follows = isinstance(edit, Asked) and edit.service in self._unanswered
        if self._unanswered and not (follows and len(self._unanswered) < _AT_ONCE):
            return
        self._waiting.popleft()
        if isinstance(edit, Asked):
            bus = self._node.bus
            if not bus.services.get(bus.resolve(self._node, self._prefix + edit.service, True)):
                self._unanswered.append(edit.service)
            self._call(edit)
        else:
            begins = self._node.now(), edit.client, Event[edit.event.upper()], f"#{edit.joint}"
            grab = Grab(*begins, edit.position, edit.rotation, edit.point, edit.control)
            self._grabs[edit.mesh].send(grab)
        self._go_on()

    def _call(self, asked: Asked) -> None:
        replied = partial(self._replied, asked, _HOPS)
        self._node.call(self._prefix + asked.service, asked.arguments, replied)

    def _replied(self, asked: Asked, hops: int, reply: ServiceReply) -> None:
        """Passes a reply on from the back of the bus's queue, after the states that it changed."""
        if hops:
            later = partial(self._replied, asked, hops - 1, reply)
            return self._node.bus.defer(partial(self._node.run_job, later))
        if asked.service in self._unanswered:
            self._unanswered.pop()
            self._go_on()
        self._revisions[asked.node] += 1
        return self.answer(asked, reply)


def _supersedes(new: PageGrab | Asked, old: PageGrab | Asked) -> bool:
    if isinstance(new, Asked) and isinstance(old, Asked):
        previews = (str((one.arguments or {}).get("preview")) == "True" for one in (new, old))
        return new.service == old.service and (new.service.endswith("/seek") or all(previews))
    moves = [one.client for one in (new, old) if isinstance(one, PageGrab) and one.event == "move"]
    return len(moves) == 2 and moves[0] == moves[1]
