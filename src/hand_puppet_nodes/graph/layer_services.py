"""The recorder's layers in the graph: their services, and their place on the stage."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from hand_puppet_nodes.animation.layers.parts import FINGERS
from hand_puppet_nodes.animation.takes import Transport
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.graph.job_words import exporting, started
from hand_puppet_nodes.graph.requests import Requests
from hand_puppet_nodes.messages.topics import BACKDROP, LIVE_POSE
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.takes import layer_edits as edits
from hand_puppet_nodes.takes import layer_verbs as verbs
from hand_puppet_nodes.takes.clip_desk import ClipDesk
from hand_puppet_nodes.takes.job_orders import Report
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.layer_base import Copy, Source
from hand_puppet_nodes.takes.layer_desk import LayerDesk
from hand_puppet_nodes.takes.recorder import WARNING, Recorder
from hand_puppet_nodes.takes.verbs import ExportPoses

A = TypeVar("A")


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
        node.command("layers/open", self._open)
        node.command("layers/clear", lambda: self._at_rest(edits.clear)(project))
        node.command("layers/flatten", self._flatten)
        node.command_with("layers/arm", verbs.Arm(), self._on_stage(self._arm))
        node.command_with(
            "layers/punch", lambda: verbs.Punch(fade=desk.fade), self._on_stage(desk.punch)
        )
        node.command_with("layers/play", self._as_it_plays, self._on_stage(desk.play))
        node.command_with("layers/base", verbs.Base(), self._at_rest(self._base))
        node.command_with(
            "layers/adjust", verbs.Adjust(), self._at_rest(partial(edits.adjust, project))
        )
        node.command_with(
            "layers/delete", verbs.WhichLayer(), self._at_rest(partial(edits.delete, project))
        )
        node.command_with("layers/export", ExportPoses(), self._export)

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
                wish, self._to_arm = self._to_arm, None
                if wish and desk.is_open:
                    self._arm(wish)
        except PuppetError as error:
            self._fail(str(error))
        desk.follow()

    def _fail(self, problem: str) -> None:
        """As a job that failed, which the studio shows."""
        self._workshop.listed("Reading the layers", "")[1](Report(0.0, problem=problem))

    def _on_stage(self, act: Callable[[A], str]) -> Callable[[A], str]:
        def opened(wish: A) -> str:
            self._open()
            return act(wish)

        return opened

    def _at_rest(self, act: Callable[[A], str]) -> Callable[[A], str]:
        def checked(wish: A) -> str:
            self.desk.require_rest()
            return act(wish)

        return checked

    def _as_it_plays(self) -> verbs.PlayLayers:
        return verbs.PlayLayers(speed=self.desk.run.speed)

    def _open(self) -> str:
        self._recorder.require_rest()
        if self._recorder.settings.mode != "perform":
            raise PuppetError("layers are performed; set the parameter 'mode' to perform first")
        if not self.desk.is_open:
            self._clear_stage()
            self.desk.open()
        return "The layers have the stage"

    def _arm(self, wish: verbs.Arm) -> str:
        self._to_arm = None if self.desk.fits else wish
        if self._to_arm:
            return "Arming as soon as the layers' character is on the stage"
        done, mapper = self.desk.arm(wish), self._recorder.stages.get("puppet_mapper")
        following = mapper and mapper.settings and mapper.settings.get("fingers")
        if self.desk.armed.keys() & {*FINGERS} and not following:
            self._requests.set_parameters("puppet_mapper", {"fingers": True})
        return done

    def _base(self, wish: verbs.Base) -> str:
        clip = self._clip
        if wish.take or not clip.is_open:
            source = Source.of_take(self._project, self._project.find(wish.take))
        elif (result := clip.state().result) and clip.playback and clip.source:
            source = Source.of_clip(result.name, result.duration, clip.playback, clip.source.begins)
        else:
            raise PuppetError("the clip is still being opened")
        source.check(self._project.stack)
        self._open()
        self._copy = Copy(self._project, self.desk.shelf, source)
        return f"Putting {source.name} under the layers"

    def _flatten(self) -> str:
        self.desk.require_rest()
        return started(self._workshop.flatten())

    def _export(self, wish: ExportPoses) -> str:
        self.desk.require_rest()
        return exporting(self._workshop.export_layers(wish))
