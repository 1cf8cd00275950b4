"""It alone owns the project, with its takes and timeline, and the open clip."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeVar

from rclpy.parameter import Parameter

from hand_puppet_nodes.animation.takes import Jobs, Transport
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.raw_hands import listen_to_raw_hands
from hand_puppet_nodes.graph.screening import Screening
from hand_puppet_nodes.graph.sculpture_keeper import SculptureKeeper
from hand_puppet_nodes.graph.shot_services import ShotServices
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.lock import claim, claim_default
from hand_puppet_nodes.takes.playback import Playback
from hand_puppet_nodes.takes.posing_desk import PosingDesk
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.recorder import Recorder, RecorderSettings
from hand_puppet_nodes.takes.timeline_verbs import ExportTimeline, Load
from hand_puppet_nodes.takes.verbs import ExportTo, Play, Rename, Trim, Which

T = TypeVar("T")

_REPORT_RATE = 10


class KeyframeRecorderNode(PuppetNode[RecorderSettings]):
    NAME, DEFAULTS = "keyframe_recorder", RecorderSettings()

    def set_up(self) -> None:
        self._held = ExitStack()
        self._project = project = self._open_project()
        self._recorder = recorder = Recorder(project, self.settings, self.outlet(topics.CUES).send)
        self._workshop = Workshop(project, self._take_timeline)
        self._screening = Screening(self, project, recorder, self._workshop)
        self._desk = self._screening.keys
        SculptureKeeper(self, project)
        self._shot = ShotServices(self, project, self._workshop, self._screening)
        self._outlets = [self.outlet(t) for t in (topics.PROJECT, topics.TRANSPORT, topics.JOBS)]
        self._reports: list[Any] = [None] * len(self._outlets)
        self._pressed, self._problem = False, ""
        self.listen(topics.RIG, self._guarded(self._hear_rig))
        self.listen(topics.SETTINGS, self._guarded(recorder.hear_cue))
        listen_to_raw_hands(self, self._guarded(self._hear_raw), lambda: recorder.attempt)
        self.listen(topics.HANDS, self._guarded(self._hear_hands))
        self.listen(topics.POSE, self._guarded(recorder.hear_pose), lambda: recorder.attempt)
        self.listen(topics.JOY, self._guarded(self._hear_joy))
        self.every(1 / _REPORT_RATE, self._report_state)
        self.verb("record", self._screening.record)
        self.verb("stop", self._screening.cut)
        self.verb("undo", lambda: self._after_settling(project.undo))
        self.verb("redo", lambda: self._after_settling(project.redo))
        self.verb_with("timeline/load", Load(), self._load)
        self.verb_with("timeline/export", ExportTimeline(), self._export_timeline)
        self.verb_with("play", Play(), self._screening.play)
        self.verb_with("rename", Rename(), lambda a: project.rename(project.find(a.take), a.name))
        self.verb_with("trim", Trim(), lambda a: project.trim(project.find(a.take), a.start, a.end))
        self.verb_with("delete", Which(), lambda a: project.delete(project.find(a.take)))
        self.verb_with("export", ExportTo(), self._export)
        self.verb_with("solve", Which(), self._solve)

    def apply(self, settings: RecorderSettings) -> None:
        if settings.mode != "perform" and self._screening.recording:
            raise PuppetError("a take is being recorded; stop it first")
        self._recorder.settings = self._desk.settings = settings
        self._screening.give_stage()

    def state(self) -> tuple[Level, str]:
        if self._problem:
            return Level.ERROR, self._problem
        doing = self._transport().state.capitalize()
        return Level.OK, f"{doing}; takes: {len(self._project.takes)}"

    def stop(self) -> None:
        with self._held:
            self._recorder.stop()
            self._screening.stop()
            self._shot.stop()
            self._workshop.close()
            try:
                self._project.close()
            except PuppetError as error:
                self.get_logger().error(str(error))

    def _open_project(self) -> Project:
        if not self.settings.project:
            # Its takes are kept, but a plain launch begins the same way every time.
            path = claim_default(self.get_namespace(), self._held)
            return Project(path, with_settings=False, posing=self.settings.mode == "pose")
        if not claim(path := user_path(self.settings.project, "project"), self._held):
            raise PuppetError(f"{path}: is open in another launch; close that, or choose another")
        try:
            return Project(path)
        except PuppetError:
            self._held.close()
            raise

    def _guarded(self, receive: Callable[[T], None]) -> Callable[[T], None]:
        def hear(value: T) -> None:
            try:
                receive(value)
            except PuppetError as error:
                self.complain(f"Not recording: {error}")

        return hear

    def _hear_rig(self, rig: Rig) -> None:
        self._screening.hear_rig(rig)
        self._recorder.hear_rig(rig)

    def _hear_raw(self, frame: HandFrame) -> None:
        self._recorder.hear_raw(frame if frame.stamp else replace(frame, stamp=self.now()))

    def _hear_hands(self, frame: HandFrame) -> None:
        self.count_frame(frame.stamp)
        self._screening.hear_hands(frame)
        may_begin = self.settings.mode != "deform" and not self._screening.in_use
        self._recorder.hear_hands(frame, may_begin=may_begin)

    def _hear_joy(self, joy: Joy) -> None:
        before, self._pressed = self._pressed, joy.pressed(self.settings.record_button)
        if self._pressed and not before and self.settings.mode == "perform":
            (self._screening.cut if self._screening.recording else self._screening.record)()

    def _after_settling(self, step: Callable[[], str]) -> str:
        self._desk.settle()
        return step()

    def _load(self, wish: Load) -> str:
        if 0 < wish.fps < 1:
            raise PuppetError("parameter 'fps' must be 0, or from 1 to 1000")
        job = self._screening.clip.desk.make_timeline(wish.fps or self._desk.state().fps)
        return f"{job.title} as job {job.id}"

    def _take_timeline(self, timeline: Timeline) -> str:
        self._desk.settle()
        done = f"Put {len(timeline.keys)} keys on the timeline"
        self._project.set_timeline(done, timeline)
        if self.set_parameters_atomically([Parameter("mode", value="pose")]).successful:
            self._screening.clear()
        return done

    def _export_timeline(self, wish: ExportTimeline) -> str:
        job = self._workshop.export_keys(self._desk.timeline(), wish.path, f".{wish.format}")
        return f"Exporting to {job.output} as job {job.id}"

    def _export(self, wish: ExportTo) -> str:
        take = self._project.find(wish.take)
        job = self._workshop.export(take, wish.path, wish.fps, wish.in_place)
        return f"Exporting to {job.output} as job {job.id}"

    def _solve(self, wish: Which) -> str:
        job = self._workshop.solve(self._project.find(wish.take), self._recorder.stages)
        return f"{job.title} as job {job.id}"

    def _transport(self) -> Transport:
        attempt, playback = self._recorder.attempt, self._screening.projector.playback
        rest = (self.settings.count_in, self.settings.automatic, self._problem)
        if attempt and attempt.take:
            seconds = (attempt.end - attempt.take.start) / SECOND
            return Transport("recording", attempt.id, seconds, *rest)
        if attempt:
            left = max((attempt.start or 0) - self._recorder.latest, 0) / SECOND
            return Transport("counting", attempt.id, left, *rest)
        if playback and not isinstance(playback, PosingDesk):
            number = playback.take.id if isinstance(playback, Playback) else None
            seconds = playback.seconds
            return Transport("paused" if playback.paused else "playing", number, seconds, *rest)
        idle, layers = Transport("idle", None, 0.0, *rest), self._screening.layers
        return layers.transport(idle) if layers.desk.is_open else idle

    def _report_state(self) -> None:
        self._screening.follow()
        project = self._project
        if project.saver.problem != self._problem:
            self._problem = project.saver.problem
            if self._problem:
                self.get_logger().error(f"{self._problem}; what is unsaved is held until it can be")
        if self._problem and project.overflowing:
            self._recorder.stop()
        jobs = Jobs(self._workshop.collect())
        reports = [project.overview(), self._transport(), jobs]
        for outlet, report, before in zip(self._outlets, reports, self._reports, strict=True):
            if report != before:
                outlet.send(report)
        self._reports = reports
