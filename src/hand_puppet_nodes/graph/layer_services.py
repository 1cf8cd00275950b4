"""The recorder's layers in the graph: their services, and their place on the stage."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.graph.job_words import exporting, started
from hand_puppet_nodes.graph.requests import Requests
from hand_puppet_nodes.messages.topics import BACKDROP, LIVE_POSE
from hand_puppet_nodes.motion.layers.parts import FINGERS
from hand_puppet_nodes.motion.takes import Transport
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.takes import layer_edits as edits
from hand_puppet_nodes.takes import layer_verbs as verbs
from hand_puppet_nodes.takes.clip_desk import ClipDesk
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.layer_base import Copy, Source
from hand_puppet_nodes.takes.layer_desk import LayerDesk
from hand_puppet_nodes.takes.recorder import WARNING, Recorder
from hand_puppet_nodes.takes.verbs import ExportPoses


class LayerServices:
    def __init__(
        self,
        node: PuppetNode[Any],
        recorder: Recorder,
        workshop: Workshop,
        clip: ClipDesk,
        clear_stage: Callable[[], None],
    ) -> None:
        self._recorder, self._workshop, self._clip = recorder, workshop, clip
        self._project = project = recorder.project
        self._clear_stage, self._requests = clear_stage, Requests(node, self._fail)
        self.desk = desk = LayerDesk(project, node.publisher(BACKDROP).send, self._fail)
        self._copy: Copy | None = None
        self._to_arm: verbs.Arm | None = None  # when the layers' character has come
        node.subscribe(LIVE_POSE, desk.hear_live, lambda: desk.recording)
        node.offer(self)

    @property
    def copying(self) -> bool:
        return self._copy is not None

    def record(self) -> None:
        """The puppet goes back to its mark only if that is where the layer takes its root from."""
        desk, recorder = self.desk, self._recorder
        if self._copy:
            raise PuppetError("the base is still being read; try again in a moment")
        restart = desk.moves_root and recorder.settings.from_mark
        desk.record(max(recorder.settings.count_in, WARNING / SECOND * restart))
        if restart:
            recorder.restart_stages(desk.latest + WARNING)

    def transport(self, idle: Transport) -> Transport:
        desk, layering = self.desk, self.desk.state()
        layering = replace(layering, loading=layering.loading or self.copying)
        state, seconds = "paused" if desk.run.paused else "playing", layering.playhead
        if desk.recording:
            left = (desk.recording.begins - desk.latest) / SECOND
            state, seconds = ("counting", left) if left > 0 else ("recording", seconds)
        return replace(idle, state=state, seconds=seconds, speed=desk.run.speed, layering=layering)

    def follow(self) -> None:
        desk = self.desk
        try:
            if (copy := self._copy) and copy.work.done():
                self._copy = None
                copy.put_under()
            elif not desk.is_open or desk.fits:
                arguments, self._to_arm = self._to_arm, None
                if arguments and desk.is_open:
                    self._arm_when_fit(arguments)
        except PuppetError as error:
            self._fail(str(error))
        desk.follow()

    def _fail(self, problem: str) -> None:
        """As a job that failed, which the studio shows."""
        self._workshop.fail("Reading the layers", problem)

    @command("layers/open")
    def _open(self) -> str:
        """Plays them in a loop, on their own character."""
        self._recorder.require_rest()
        if self._recorder.settings.mode != "perform":
            raise PuppetError("layers are performed; set the parameter 'mode' to perform first")
        if not self.desk.is_open:
            self._clear_stage()
            self.desk.open()
        return "The layers have the stage"

    @command("layers/arm")
    def _arm(self, arguments: verbs.Arm) -> str:
        """Arms these and no others: [parts](layers.md#parts), roles or joints."""
        self._open()
        return self._arm_when_fit(arguments)

    def _arm_when_fit(self, arguments: verbs.Arm) -> str:
        self._to_arm = None if self.desk.fits else arguments
        if self._to_arm:
            return "Arming as soon as the layers' character is on the stage"
        done, mapper = self.desk.arm(arguments), self._recorder.stages.get("puppet_mapper")
        following = mapper and mapper.settings and mapper.settings.get("fingers")
        if self.desk.armed.keys() & {*FINGERS} and not following:
            self._requests.set_parameters("puppet_mapper", {"fingers": True})
        return done

    @command("layers/punch", present=lambda self: verbs.Punch(fade=self.desk.fade))
    def _punch(self, arguments: verbs.Punch) -> str:
        """Seconds; all of them if left out. `fade` stays as it was."""
        self._open()
        return self.desk.punch(arguments)

    @command("layers/play", present=lambda self: verbs.PlayLayers(speed=self.desk.run.speed))
    def _play(self, arguments: verbs.PlayLayers) -> str:
        """From `at` seconds, or else from where they are. `speed` is 0.2 to 1, and stays as it
        was."""
        self._open()
        return self.desk.play(arguments)

    @command("layers/base")
    def _base(self, arguments: verbs.Base) -> str:
        """Copies its trimmed part under them, in place of any other base. With no `take`, the open
        clip or else the newest."""
        self.desk.require_rest()
        clip = self._clip
        if arguments.take or not clip.is_open:
            source = Source.of_take(self._project, self._project.find(arguments.take))
        elif (result := clip.state().result) and clip.playback and clip.source:
            source = Source.of_clip(result.name, result.duration, clip.playback, clip.source.begins)
        else:
            raise PuppetError("the clip is still being opened")
        source.check(self._project.stack)
        self._open()
        self._copy = Copy(self._project, self.desk.shelf, source)
        return f"Putting {source.name} under the layers"

    @command("layers/adjust")
    def _adjust(self, arguments: verbs.Adjust) -> str:
        """Changes those given. `place` is how many lie under it."""
        self.desk.require_rest()
        return edits.adjust(self._project, arguments)

    @command("layers/delete")
    def _delete(self, arguments: verbs.WhichLayer) -> str:
        """Deletes it, which can be undone."""
        self.desk.require_rest()
        return edits.delete(self._project, arguments)

    @command("layers/clear")
    def _clear(self) -> str:
        """Deletes them all."""
        self.desk.require_rest()
        return edits.clear(self._project)

    @command("layers/flatten")
    def _flatten(self) -> str:
        """Starts a job that makes a take of them."""
        self.desk.require_rest()
        return started(self._workshop.flatten())

    @command("layers/export")
    def _export(self, arguments: ExportPoses) -> str:
        """Starts a job, as for a take."""
        self.desk.require_rest()
        return exporting(self._workshop.export_layers(arguments))
