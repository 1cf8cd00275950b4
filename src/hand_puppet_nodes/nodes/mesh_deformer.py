"""Bends a mesh by its handles, which the mouse, hands and the Wiimote move."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from hand_puppet_nodes.commands import command, commands_of
from hand_puppet_nodes.deform import verbs
from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.deform.pinches import Pinches
from hand_puppet_nodes.deform.sculpture import MESH_SUFFIXES, Kept
from hand_puppet_nodes.deform.state import Command, DeformState, HandleHold, Verb
from hand_puppet_nodes.deform.strokes import Strokes
from hand_puppet_nodes.errors import PuppetError, concerning, listing, plainly
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.graph.requests import Requests
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.performance.hands.wiimote import UNDO, Button
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.takes.mesh_desk import MeshDesk
from hand_puppet_nodes.takes.mesh_exports import ExportMesh, MeshExports

T = TypeVar("T")

_TICK, _HEARTBEAT = 1 / 60, 1.0  # seconds
_ABANDONED = 5.0  # seconds after which a page that says no more of its hold has gone


@dataclass(frozen=True)
class DeformerSettings(Settings):
    mesh: str = setting("", "An OBJ, OFF, PLY, STL or GLB file to open at the start.", fixed=True)
    close: float = setting(
        0.06, "Metres on the stage within which every vertex is near its target.", within=(0.001, 1)
    )
    span: float = setting(
        0.35, "Metres over a fixed sensor that cover the stage's height.", within=(0.05, 5)
    )


@dataclass(frozen=True)
class OpenMesh(Settings):
    path: str = setting("", "An OBJ, OFF, PLY, STL or GLB file; a creature if left out.")


class MeshDeformerNode(PuppetNode[DeformerSettings]):
    NAME, DEFAULTS = "mesh_deformer", DeformerSettings()
    OFFERS = (verbs,)

    def set_up(self) -> None:
        self._edits, self._states = (
            self.publisher(topics.DEFORM_EDITS),
            self.publisher(topics.DEFORM),
        )
        self._desk = MeshDesk(self.post, self._edits.send, self._refuse)
        self._exports, self._requests = MeshExports(self.post), Requests(self, self._refuse)
        self._pinches, self._strokes = Pinches(GrabberSettings()), Strokes()
        self._awake: ExitStack | None = None
        self._holds: dict[str, float] = {}  # when each of a page's was last heard of
        self._problem, self._problems = "", 0
        self._told, self._ticked = DeformState(), self.monotonic()
        self.apply(self.settings)
        self.subscribe(topics.SCULPTURE, self._hear_kept)
        self.subscribe(topics.DEFORM_COMMANDS, self._obey)
        self.subscribe(topics.VIEW, lambda view: setattr(self._pinches, "camera", view.rotation))
        self.every(_HEARTBEAT, self._repeat)
        self.offer(verbs, self._settled)
        if self.settings.mesh:
            self._open(OpenMesh(self.settings.mesh))

    def apply(self, settings: DeformerSettings) -> None:
        self._pinches.settings = GrabberSettings(span=settings.span)

    def state(self) -> tuple[Level, str]:
        shown, doing = self._told.shown, self._told.doing
        if self._awake and shown and not doing:
            return Level.OK, f"Vertices: {shown.vertices:,}; free: {shown.free:,}"
        return Level.OK, doing or "Not deforming"

    def stop(self) -> None:
        self._desk.close()
        self._exports.close()

    def _hear_kept(self, kept: Kept) -> None:
        self._desk.hear(kept)
        self._wake()

    def _wake(self) -> None:
        """Only now does it subscribe to any stream, so that it costs a performance nothing."""
        if self._awake is None and self._desk.wanted:
            self._awake = stack = ExitStack()
            self._ticked = self.monotonic()
            stack.callback(self.every(_TICK, self._tick))
            self._follow(stack, topics.HANDS, self._pinches.step)
            self._follow(stack, topics.WIIMOTE_HANDLE, self._strokes.step)
            self._follow(stack, topics.WIIMOTE_JOY, self._press)

    def _follow(
        self, stack: ExitStack, topic: topics.Topic[T], act: Callable[[T, MeshEditor], None]
    ) -> None:
        def hear(value: T) -> None:
            try:
                if editor := self._desk.on_stage:
                    act(value, editor)
            except PuppetError as error:
                self.complain(str(error))

        stack.callback(self.subscribe(topic, hear).close)

    def _tick(self) -> None:
        before, now = self._ticked, self.monotonic()
        self._ticked = now
        try:
            if editor := self._desk.on_stage:
                self._strokes.watch(_TICK, editor)  # counted, so that a stall is not a silence
                for client in [one for one, at in self._holds.items() if now - at > _ABANDONED]:
                    del self._holds[client]
                    editor.release(client)
        except PuppetError as error:
            self._refuse(str(error))
        if self._edits.heard:  # or the first edit would be lost
            self._desk.step(now - before, self.settings.close)
        if (state := self._state()) != self._told:
            self._states.send(state)
            self._told = state
        if self._awake and not self._desk.wanted:
            self._awake.close()
            self._awake = None

    def _repeat(self) -> None:
        """For those who join late."""
        if (state := self._state()) != DeformState():
            self._states.send(state)

    def _state(self) -> DeformState:
        hands = self._pinches.pointers(editor) if (editor := self._desk.on_stage) else []
        told = {"problem": self._problem, "problems": self._problems}
        return replace(self._desk.state(), export=self._exports.latest, hands=hands, **told)

    def _refuse(self, problem: str) -> None:
        self._problem, self._problems = problem, self._problems + 1
        self.complain(problem)

    def _obey(self, command: Command) -> None:
        try:
            with plainly():
                if isinstance(command.wish, Verb):
                    self._do(command.wish)
                else:
                    self._hold(command.wish)
        except PuppetError as error:
            self._refuse(str(error))
        else:
            self._problem = ""

    def _do(self, wish: Verb) -> None:
        if any("\0" in value for value in wish.arguments.values() if isinstance(value, str)):
            raise PuppetError("an argument has a null character")
        if wish.verb in ("undo", "redo"):
            self._step_history(wish.verb)
        elif edit := commands_of(verbs).get(wish.verb):
            edit.run(self._settled, wish.arguments)
        elif own := self.commands().get(wish.verb):
            own.run(lambda: self, wish.arguments)
        else:
            raise PuppetError(f"the verbs are {listing(self.commands())}")

    def _hold(self, hold: HandleHold) -> None:
        editor, client = self._desk.require_editor(), f"page {hold.client}"
        editor.hold(client, hold.handle, hold.position, hold.rotation)
        self._holds[client] = self.monotonic()
        if hold.event != "move":
            del self._holds[client]
            editor.release(client, cancel=hold.event == "cancel")

    def _press(self, joy: Joy, editor: MeshEditor) -> None:
        if UNDO in self._strokes.press(frozenset(filter(joy.pressed, Button)), editor):
            self._step_history("undo")

    def _step_history(self, verb: str) -> None:
        if editor := self._desk.on_stage:
            editor.settle()
        self._requests.call(f"keyframe_recorder/{verb}")

    def _settled(self) -> MeshEditor:
        (editor := self._desk.require_editor()).settle()
        return editor

    @command("open")
    def _open(self, wish: OpenMesh) -> str:
        """With none, the creature. It sets `mode` to `deform`."""
        if path := user_path(wish.path, "mesh").absolute() if wish.path else None:
            with concerning(path):
                if path.suffix.lower() not in MESH_SUFFIXES:
                    raise PuppetError(f"is not a mesh ({listing(MESH_SUFFIXES)})")
                if not path.is_file():
                    raise PuppetError("no such file")
        self._desk.open(str(path or ""))
        self._requests.set_parameters("keyframe_recorder", {"mode": "deform"})
        self._wake()
        return f"Opening {path or 'the creature'}"

    @command("select")
    def _select(self, wish: verbs.Which) -> str:
        """Makes it the active one."""
        editor = self._desk.require_editor()  # not settled, so the mouse can join hands that hold
        editor.active = wish.handle or editor.active
        return f"Handle {editor.active} is active"

    @command("export")
    def _export(self, wish: ExportMesh) -> str:
        """The shape at the cursor, or with `animation` a GLB of the keys. With no `path`, a file of
        that `format` goes beside the project."""
        return self._exports.start(self._settled(), self._desk.project, wish)
