"""The recorder's timeline in the graph: its grabs, its services and what it says of itself."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.quaternions import IDENTITY, from_euler
from hand_puppet_nodes.geometry.vectors import add, vec
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.messages.topics import GRABS, GUIDES, TIMELINE
from hand_puppet_nodes.posing.editor import Editor
from hand_puppet_nodes.posing.grab import ROTATE, Event, Grab
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.rig.roles import SIDES
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.runtime.timer import Timer
from hand_puppet_nodes.settings import Settings
from hand_puppet_nodes.takes import timeline_verbs as verbs
from hand_puppet_nodes.takes.posing_desk import PosingDesk

A = TypeVar("A", bound=Settings)

_REPORT_RATE = 30


class TimelineServices:
    def __init__(self, node: PuppetNode[Any], desk: PosingDesk) -> None:
        self._node, self._desk = node, desk
        self._state, self._guides = StatePublisher(node, TIMELINE), node.publisher(GUIDES)
        self._reporting = Timer(node, 1 / _REPORT_RATE, self._report)
        node.subscribe(GRABS, self._hear)
        self._verb("play", Editor.play)
        self._verb("pause", lambda editor: editor.seek(editor.frame))
        self._verb("next_key", lambda editor: editor.jump(forward=True))
        self._verb("previous_key", lambda editor: editor.jump(forward=False))
        self._verb("copy", Editor.copy)
        self._verb("clear", _clear)
        self._with("seek", verbs.Seek(), lambda e, a: e.seek(a.frame_at(e.timeline.fps)))
        self._with("select", verbs.Parts(), _select)
        self._with("drag", verbs.Drag(), _drag)
        self._with("key", verbs.Parts(), lambda e, a: e.key(_joints(e, a)))
        self._with("pin", verbs.Pin(), lambda e, a: e.pin(_joints(e, a), a.pinned))
        self._with("reset", verbs.Parts(), lambda e, a: e.reset(_joints(e, a)))
        self._with("mirror", verbs.Parts(), lambda e, a: e.mirror(_joints(e, a)))
        self._with("paste", verbs.Paste(), lambda e, a: e.paste(_joints(e, a), a.flipped))
        self._with("fingers", verbs.Fingers(), self._key_fingers)
        self._with("delete_keys", verbs.Keys(), _delete_keys)
        self._with("move_keys", verbs.Move(), _move_keys)
        self._with("interpolate", verbs.Interpolate(), _interpolate)
        self._with("length", verbs.Length(), _change_length)
        self._with("rate", verbs.Rate(), _change_rate)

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

    def _key_fingers(self, editor: Editor, wish: verbs.Fingers) -> str:
        keys = self._desk.hand_keys
        if wish.cancel:
            return keys.cancel()
        if not self._desk.on_stage:
            raise PuppetError("a take or a clip is being shown; stop it first")
        return keys.begin(editor, wish.side, wish.delay)

    def _verb(self, name: str, act: Callable[[Editor], str]) -> None:
        self._node.command(f"timeline/{name}", lambda: act(self._desk.editor()))

    def _with(self, name: str, defaults: A, act: Callable[[Editor, A], str]) -> None:
        self._node.command_with(
            f"timeline/{name}", defaults, lambda wish: act(self._desk.editor(), wish)
        )


def _joints(editor: Editor, wish: verbs.Parts) -> list[int]:
    return editor.body.anatomy.find_all(wish.parts)


def _select(editor: Editor, wish: verbs.Parts) -> str:
    editor.selected = _joints(editor, wish)
    return f"Selected parts: {len(editor.selected)}"


def _drag(editor: Editor, wish: verbs.Drag) -> str:
    joint, control = editor.body.anatomy.find(wish.part), ROTATE * wish.alone
    editor.settle()
    place = vec(editor.body.placed(editor.posture())[joint])
    goal, turn = add(place, (wish.x, wish.y, wish.z)), from_euler((wish.roll, wish.pitch, wish.yaw))
    editor.hear(Grab(0, "service", Event.DOWN, wish.part, place, IDENTITY, None, control))
    editor.hear(Grab(0, "service", Event.UP, wish.part, goal, turn, None, control))
    return f"Posed frame {editor.frame}"


def _clear(editor: Editor) -> str:
    first = Timeline.new(editor.body.rig).keys
    return editor.edit(
        "Cleared the timeline", lambda one: replace(one, keys=first, pins=frozenset(), begins=0.0)
    )


def _delete_keys(editor: Editor, wish: verbs.Keys) -> str:
    return editor.edit("Deleted keys", lambda one: one.deleted(wish.listed(editor.frame)))


def _move_keys(editor: Editor, wish: verbs.Move) -> str:
    frames, done = wish.listed(editor.frame), "Duplicated keys" if wish.copy else "Moved keys"
    return editor.edit(done, lambda one: one.moved(frames, wish.by, wish.copy))


def _interpolate(editor: Editor, wish: verbs.Interpolate) -> str:
    frames = wish.listed(editor.frame)
    return editor.edit("Changed the interpolation", lambda one: one.interpolated(frames, wish.kind))


def _change_length(editor: Editor, wish: verbs.Length) -> str:
    return editor.edit("Changed the length", lambda one: one.lasting(wish.seconds, wish.stretch))


def _change_rate(editor: Editor, wish: verbs.Rate) -> str:
    seconds = editor.frame / editor.timeline.fps
    description = editor.edit(f"Changed to {wish.fps:g} fps", lambda one: one.at_rate(wish.fps))
    editor.seek(round(seconds * wish.fps))
    return description
