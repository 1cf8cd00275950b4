"""Bends a mesh by its handles, which the mouse, hands and the Wiimote move."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.deform import commands as edits
from hand_puppet_nodes.deform.deformation import MESH_SUFFIXES, Kept
from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.deform.pinches import Pinches
from hand_puppet_nodes.deform.session import MeshSession
from hand_puppet_nodes.deform.state import DeformState
from hand_puppet_nodes.deform.strokes import MeshStrokes
from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.clip_settings import Naming
from hand_puppet_nodes.jobs.job import WhichJob
from hand_puppet_nodes.jobs.queue import IDLE, JobQueue
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.performance.hands.wiimote import UNDO, Button
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.project.outputs import beside, check_export, check_mesh
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.requests import Requests
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.settings import Settings, only, setting

T = TypeVar("T")

_TICK, _HEARTBEAT = 1 / 60, 1.0  # seconds
_FORMATS = ("own", *(suffix[1:] for suffix in MESH_SUFFIXES))
_FARTHEST = 100  # metres


@dataclass(frozen=True)
class DeformerSettings(Settings):
    mesh: str = setting("", "An OBJ, OFF, PLY, STL or GLB file to open at the start.", fixed=True)
    close: float = setting(
        0.06,
        "The target is reached when every vertex is within this many metres of it, on the stage.",
        within=(0.001, 1),
    )
    span: float = setting(
        0.35,
        "The height in metres over a fixed sensor that covers the stage's height.",
        within=(0.05, 5),
    )


@dataclass(frozen=True)
class OpenMesh(Settings):
    path: str = setting("", "An OBJ, OFF, PLY, STL or GLB file; the sample creature if left out.")


@dataclass(frozen=True)
class ExportMesh(Naming):
    path: str = setting("", "An OBJ, OFF, PLY, STL or GLB file; beside the project if left out.")
    format: str = setting("own", "The format to write if there is no path.", among=_FORMATS)
    animation: bool = setting(
        False, "Write a GLB that plays the keys, instead of the shape at the playhead."
    )


class MeshDeformerNode(PuppetNode[DeformerSettings]):
    NAME, DEFAULTS = "mesh_deformer", DeformerSettings()
    OFFERS = (edits,)

    def set_up(self) -> None:
        self._edits = self.publisher(topics.DEFORM_EDITS)
        self._published = StatePublisher(self, topics.DEFORM, self._state)
        self._queue = JobQueue(self.post)
        self._session = MeshSession(self._queue, self._edits.send, self._refuse)
        self._requests = Requests(self, self._refuse)
        self._pinches, self._strokes = Pinches(GrabberSettings()), MeshStrokes()
        self._awake: ExitStack | None = None
        self._problem, self._ticked = "", self.monotonic()
        self.apply(self.settings)
        self.subscribe(topics.DEFORMATION, self._hear_kept)
        self.subscribe(topics.DEFORM_GRABS, self._hold)
        self.subscribe(topics.VIEW, lambda view: setattr(self._pinches, "camera", view.rotation))
        self.subscribe(topics.ROOM, lambda room: setattr(self._pinches, "room", room))
        self.every(_HEARTBEAT, self._repeat)
        self.offer(edits, self._settled)
        if self.settings.mesh:
            self._open(OpenMesh(self.settings.mesh))

    def apply(self, settings: DeformerSettings) -> None:
        self._pinches.settings = GrabberSettings(span=settings.span)

    def state(self) -> tuple[Level, str]:
        state = self._published.shown or DeformState()
        shown, doing = state.shown, state.doing
        if self._awake and shown and not doing:
            return Level.OK, f"Vertices: {shown.vertices:,}; free: {shown.free:,}"
        return Level.OK, doing or "Not deforming"

    def stop(self) -> None:
        self._queue.close()

    def _hear_kept(self, kept: Kept) -> None:
        self._session.hear(kept)
        self._wake()

    def _wake(self) -> None:
        """Subscribes to the streams only once a mesh is wanted, so performing pays nothing."""
        if self._awake is None and self._session.wanted:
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
                if editor := self._session.on_stage:
                    act(value, editor)
            except PuppetError as error:
                self.complain(str(error))

        stack.callback(self.subscribe(topic, hear).close)

    def _tick(self) -> None:
        before, now = self._ticked, self.monotonic()
        self._ticked = now
        try:
            if editor := self._session.on_stage:
                self._strokes.watch(_TICK, editor)  # counted, so that a stall is not a silence
        except PuppetError as error:
            self._refuse(str(error))
        if self._edits.heard:  # or the first edit would be lost
            self._session.step(now - before, self.settings.close)
        self.publish_states()
        if self._awake and not (self._session.wanted or self._exporting):
            self._awake.close()
            self._awake = None

    def _repeat(self) -> None:
        """Publishes the state again for late subscribers, and ends a solver that is idle."""
        if not self._awake and self.monotonic() - self._ticked > IDLE:
            self._session.end_solver()
        if self._state() != DeformState():
            self._published.shown = None
        self.publish_states()

    @property
    def _exporting(self) -> bool:
        return any(job.state == "running" for job in self._queue.collect())

    def _state(self) -> DeformState:
        hands = self._pinches.pointers(editor) if (editor := self._session.on_stage) else []
        export = next(reversed(self._queue.collect()), None)
        return replace(self._session.state(), export=export, hands=hands, problem=self._problem)

    def _refuse(self, problem: str) -> None:
        self._problem = problem
        self.complain(problem)

    def _hold(self, grab: Grab) -> None:
        """Moves a handle by a grab, whose part is the handle's number, such as `#1`."""
        try:
            editor = self._session.require_editor()
            if not grab.part[1:].isdecimal() or max(map(abs, grab.position)) > _FARTHEST:
                raise PuppetError(f"a handle has a number, and stays within {_FARTHEST} m")
            editor.hold(grab.client, int(grab.part[1:]), grab.position, grab.rotation)
        except PuppetError as error:
            self._refuse(str(error))
        finally:
            if grab.event is Event.UP and (held := self._session.editor):
                held.release(grab.client, cancel=grab.control == "cancel")

    def _press(self, joy: Joy, editor: MeshEditor) -> None:
        if UNDO in self._strokes.press(frozenset(filter(joy.pressed, Button)), editor):
            editor.settle()
            self._requests.call("keyframe_recorder/undo")

    def _settled(self) -> MeshEditor:
        (editor := self._session.require_editor()).settle()
        self._problem = ""
        return editor

    @command("open")
    def _open(self, arguments: OpenMesh) -> str:
        """Opens a mesh, or with no `path` the sample creature, and sets `mode` to `deform`."""
        if path := user_path(arguments.path, "mesh").absolute() if arguments.path else None:
            with concerning(path):
                if path.suffix.lower() not in MESH_SUFFIXES:
                    raise PuppetError(f"is not a mesh ({listing(MESH_SUFFIXES)})")
                if not path.is_file():
                    raise PuppetError("no such file")
        self._problem = ""
        self._session.open(str(path or ""))
        self._requests.set_parameters("keyframe_recorder", {"mode": "deform"})
        self._wake()
        return f"Opening {path or 'the creature'}"

    @command("select")
    def _select(self, arguments: edits.Which) -> str:
        """Makes a handle the active one."""
        # Grabs are not released, so that the mouse can join hands that are holding handles.
        editor = self._session.require_editor()
        editor.active = arguments.handle or editor.active
        return f"Handle {editor.active} is active"

    @command("export")
    def _export(self, arguments: ExportMesh) -> str:
        """Exports the shape at the playhead, or with `animation` a GLB of the keys.

        With no `path`, `format` chooses the file's type.
        """
        editor, project = self._settled(), self._session.project
        mesh, animation = editor.deformation.mesh, arguments.animation
        if self._exporting:
            raise PuppetError("a mesh is being exported; let that finish first, or cancel it")
        if arguments.path:
            output = user_path(arguments.path, "path").resolve()
        else:
            suffix = mesh.suffix if arguments.format == "own" else f".{arguments.format}"
            word, suffix = ("animation", ".glb") if animation else ("bent", suffix)
            output = beside(Path(project), f"{mesh.name} {word}", suffix)
        check_export(output, (".glb",) if animation else MESH_SUFFIXES, project)
        check_mesh(output, mesh)
        naming = only(Naming, arguments)
        self._queue.start(
            f"Exporting {mesh.name}",
            "pipeline.mesh_export:export_mesh",
            *(project, editor.deformation, None if animation else editor.cursor, output, naming),
            output=output,
            then=lambda summary: f"Exported {output}: {summary}",
        )
        return f"Exporting to {output}"

    @command("cancel")
    def _cancel(self, arguments: WhichJob) -> str:
        """Cancels the export, and leaves no file."""
        return self._queue.cancel(arguments.job)
