"""It alone owns the project and the open clip, and records, plays, edits and exports them."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeVar

from hand_puppet_nodes.animation.takes import Jobs, Transport
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.graph.clip_services import ClipServices
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.requests import Requests
from hand_puppet_nodes.graph.timeline import Timeline
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.takes.cast import stored_settings
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.lock import claim, claim_default
from hand_puppet_nodes.takes.playback import Playback
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.recorder import Recorder, RecorderSettings
from hand_puppet_nodes.takes.verbs import ExportTo, Play, Rename, Trim, Which

T = TypeVar("T")

_REPORT_RATE = 10


class KeyframeRecorderNode(PuppetNode[RecorderSettings]):
    NAME, DEFAULTS = "keyframe_recorder", RecorderSettings()

    def set_up(self) -> None:
        self._held = ExitStack()
        self._project = project = self._open_project()
        self._recorder = recorder = Recorder(project, self.settings, self.outlet(topics.CUES).send)
        self._timeline, self._workshop = Timeline(self), Workshop(project)
        self._clip = ClipServices(self, recorder, self._workshop, self._timeline)
        self._requests = Requests(self, self.complain)
        self._outlets = [self.outlet(t) for t in (topics.PROJECT, topics.TRANSPORT, topics.JOBS)]
        self._reports: list[Any] = [None] * len(self._outlets)
        self._pressed, self._problem = False, ""
        self._hear(topics.RIG, self._hear_rig)
        self._hear(topics.SETTINGS, recorder.hear_cue)
        self._hear(topics.RAW_HANDS, self._hear_raw, lambda: recorder.attempt)
        self._hear(topics.HANDS, self._hear_hands)
        self._hear(topics.POSE, recorder.hear_pose, lambda: recorder.attempt)
        self._hear(topics.JOY, self._hear_joy)
        self.every(1 / _REPORT_RATE, self._report_state)
        self.verb("record", self._record)
        self.verb("stop", self._stop)
        self.verb("undo", project.undo)
        self.verb_with("play", Play(), self._play)
        self.verb_with("rename", Rename(), lambda a: project.rename(project.find(a.take), a.name))
        self.verb_with("trim", Trim(), lambda a: project.trim(project.find(a.take), a.start, a.end))
        self.verb_with("delete", Which(), lambda a: project.delete(project.find(a.take)))
        self.verb_with("export", ExportTo(), self._export)
        self.verb_with("solve", Which(), self._solve)

    def apply(self, settings: RecorderSettings) -> None:
        self._recorder.settings = settings

    def state(self) -> tuple[Level, str]:
        if self._problem:
            return Level.ERROR, self._problem
        return (
            Level.OK,
            f"{self._transport().state.capitalize()}; takes: {len(self._project.takes)}",
        )

    def stop(self) -> None:
        with self._held:
            self._recorder.stop()
            self._clip.desk.stop()
            self._workshop.close()
            try:
                self._project.close()
            except PuppetError as error:
                self.get_logger().error(str(error))

    def _open_project(self) -> Project:
        if not self.settings.project:
            # Its takes are kept, but a plain launch begins the same way every time.
            return Project(claim_default(self.get_namespace(), self._held), with_settings=False)
        if not claim(path := user_path(self.settings.project, "project"), self._held):
            raise PuppetError(f"{path}: is open in another launch; close that, or choose another")
        try:
            return Project(path)
        except PuppetError:
            self._held.close()
            raise

    def _hear(
        self,
        topic: topics.Topic[T],
        receive: Callable[[T], None],
        wanted: Callable[[], object] = lambda: True,
    ) -> None:
        def hear(value: T) -> None:
            try:
                receive(value)
            except PuppetError as error:
                self.complain(f"Not recording: {error}")

        self.listen(topic, hear, wanted)

    def _hear_rig(self, rig: Rig) -> None:
        self._clip.desk.hear_rig(rig)
        self._recorder.hear_rig(rig)

    def _hear_raw(self, frame: HandFrame) -> None:
        self._recorder.hear_raw(frame if frame.stamp else replace(frame, stamp=self.now()))

    def _hear_hands(self, frame: HandFrame) -> None:
        self.count_frame(frame.stamp)
        self._timeline.keep_time(frame.stamp)
        in_use = self._timeline.playback or self._clip.desk.is_open
        self._recorder.hear_hands(frame, may_begin=not in_use)

    def _hear_joy(self, joy: Joy) -> None:
        before, self._pressed = self._pressed, joy.pressed(self.settings.record_button)
        if self._pressed and not before:
            (self._stop if self._recorder.attempt else self._record)()

    def _record(self) -> str:
        self._recorder.record()
        self._clear_stage()
        return f"Recording in {self.settings.count_in:g} s"

    def _clear_stage(self) -> None:
        self._clip.desk.close()
        self._timeline.stop()

    def _stop(self) -> str:
        self._clear_stage()
        take = self._recorder.stop()
        return f"Recorded {take.name}: {take.duration:.2f} s" if take else "Stopped"

    def _play(self, wish: Play) -> str:
        if self._recorder.attempt:
            raise PuppetError("a take is being recorded; stop it first")
        take = self._project.find(wish.take)
        if self._clip.desk.is_open:
            self._clear_stage()
        rig, shown = self._recorder.rig, self._timeline.playback
        if (rig is None or rig.id != take.rig) and (shown is None or shown.rig != take.rig):
            self._recorder.borrowed = stored_settings(self._project.store, take.rig)
            self._requests.set_parameters("ik_solver", self._recorder.borrowed)
        self._timeline.play(Playback(self._project.store, take, wish.at, wish.paused, wish.loop))
        return f"Playing {take.name}"

    def _export(self, wish: ExportTo) -> str:
        job = self._workshop.export(self._project.find(wish.take), wish.path, wish.fps)
        return f"Exporting to {job.output} as job {job.id}"

    def _solve(self, wish: Which) -> str:
        job = self._workshop.solve(self._project.find(wish.take), self._recorder.stages)
        return f"{job.title} as job {job.id}"

    def _transport(self) -> Transport:
        attempt, playback, settings = self._recorder.attempt, self._timeline.playback, self.settings
        rest = (settings.count_in, settings.automatic, self._problem)
        if attempt and attempt.take:
            seconds = (attempt.end - attempt.take.start) / SECOND
            return Transport("recording", attempt.id, seconds, *rest)
        if attempt:
            left = max((attempt.start or 0) - self._recorder.latest, 0) / SECOND
            return Transport("counting", attempt.id, left, *rest)
        if playback:
            number = playback.take.id if isinstance(playback, Playback) else None
            seconds = playback.seconds
            return Transport("paused" if playback.paused else "playing", number, seconds, *rest)
        return Transport("idle", None, 0.0, *rest)

    def _report_state(self) -> None:
        self._clip.follow()
        project, playback = self._project, self._timeline.playback
        if project.saver.problem != self._problem:
            self._problem = project.saver.problem
            if self._problem:
                self.get_logger().error(f"{self._problem}; what is unsaved is held until it can be")
        if self._problem and project.overflowing:
            self._recorder.stop()
        if isinstance(playback, Playback):  # it may have been trimmed or deleted meanwhile
            playback.take = next(
                (t for t in project.takes if t.id == playback.take.id), playback.take
            )
            if playback.take not in project.takes:
                self._timeline.stop()
        jobs = Jobs(self._workshop.collect())
        reports = [project.overview(), self._transport(), jobs]
        for outlet, report, before in zip(self._outlets, reports, self._reports, strict=True):
            if report != before:
                outlet.send(report)
        self._reports = reports
