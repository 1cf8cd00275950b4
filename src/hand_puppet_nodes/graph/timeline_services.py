"""The recorder's timeline in the graph: its grabs, its services and what it says of itself."""

from typing import Any

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph import timeline_edits
from hand_puppet_nodes.messages.topics import GRABS, GUIDES, TIMELINE
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.rig.roles import SIDES
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.runtime.timer import Timer
from hand_puppet_nodes.takes import timeline_verbs as verbs
from hand_puppet_nodes.takes.posing_desk import PosingDesk

_REPORT_RATE = 30


class TimelineServices:
    def __init__(self, node: PuppetNode[Any], desk: PosingDesk) -> None:
        self._node, self._desk = node, desk
        self._state, self._guides = StatePublisher(node, TIMELINE), node.publisher(GUIDES)
        self._reporting = Timer(node, 1 / _REPORT_RATE, self._report)
        node.subscribe(GRABS, self._hear)
        node.offer(timeline_edits, desk.editor)
        node.offer(self)

    def follow(self) -> None:
        """Reports at the rate of a moving cursor while posing, and otherwise only when asked."""
        self._reporting.switch(self._desk.on_stage)
        if not self._desk.on_stage:
            self._desk.hand_keys.forget()
        self._report()

    def hear_hands(self, frame: HandFrame) -> None:
        if self._desk.on_stage:
            self._desk.hand_keys.hear(frame)

    def _report(self) -> None:
        try:
            if self._desk.on_stage and self._desk.hand_keys.counting:
                self._desk.hand_keys.key_if_due(self._desk.editor())
        except PuppetError as error:
            self._node.complain(f"The fingers were not keyed: {error}")
        self._state.show(self._desk.state())
        if guides := self._desk.guides():
            self._guides.send(guides)

    def _hear(self, grab: Grab) -> None:
        if grab.event is Event.DOWN and grab.client in SIDES and self._desk.hand_keys.counting:
            return  # a pinch is then a shape to key
        try:
            if self._desk.on_stage:
                self._desk.editor().hear(grab)
        except PuppetError as error:
            self._node.drop(f"Ignored a grab: {error}")

    @command("timeline/fingers")
    def _key_fingers(self, arguments: verbs.Fingers) -> str:
        """Keys a tracked hand's shape on the character's `left` or `right` hand, `both`, or `auto`;
        with a `delay`, after showing it for that many seconds. See
        [fingers](character-fingers.md)."""
        editor, keys = self._desk.editor(), self._desk.hand_keys
        if arguments.cancel:
            return keys.cancel()
        if not self._desk.on_stage:
            raise PuppetError("a take or a clip is being shown; stop it first")
        return keys.begin(editor, arguments.side, arguments.delay)
