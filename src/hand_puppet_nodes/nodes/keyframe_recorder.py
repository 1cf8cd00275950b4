"""It alone owns the project, with its takes and timeline, and the open clip."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import TypeVar

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.graph import timeline_edits
from hand_puppet_nodes.graph.clip_services import ClipServices
from hand_puppet_nodes.graph.layer_services import LayerServices
from hand_puppet_nodes.graph.own_schemes import OwnSchemes
from hand_puppet_nodes.graph.project_services import ProjectServices
from hand_puppet_nodes.graph.raw_hands import subscribe_to_raw_hands
from hand_puppet_nodes.graph.role_services import RoleServices
from hand_puppet_nodes.graph.screening import Screening
from hand_puppet_nodes.graph.sculpture_keeper import SculptureKeeper
from hand_puppet_nodes.graph.shot_services import ShotServices
from hand_puppet_nodes.graph.stage import restore_settings
from hand_puppet_nodes.graph.timeline_services import TimelineServices
from hand_puppet_nodes.jobs.job import Jobs
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.lock import claim, claim_default, claim_whole
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.recorder import Recorder, RecorderSettings

T = TypeVar("T")

_REPORT_RATE = 10
_OF_THE_LAUNCH = ("project", "keep_settings", "mode")  # which a project does not keep


class KeyframeRecorderNode(PuppetNode[RecorderSettings]):
    NAME, DEFAULTS = "keyframe_recorder", RecorderSettings()
    OFFERS = (
        *(ProjectServices, RoleServices, SculptureKeeper, ShotServices, ClipServices),
        *(LayerServices, timeline_edits, TimelineServices),
    )

    def set_up(self) -> None:
        self._held = ExitStack()
        self._project = project = self._open_project()
        self._recorder = recorder = Recorder(
            project, self.settings, self.publisher(topics.CUES).send
        )
        self._workshop = Workshop(project, self._take_timeline, self.post)
        self._screening = Screening(self, project, recorder, self._workshop)
        self._desk = self._screening.keys
        self._roles = RoleServices(self, project, self._screening)
        SculptureKeeper(self, project)
        self._shot = ShotServices(self, project, self._workshop, self._screening)
        self._overview, self._jobs_shown = (
            StatePublisher(self, topics.PROJECT),
            StatePublisher(self, topics.JOBS),
        )
        self._transport = StatePublisher(self, topics.TRANSPORT)
        self._pressed, self._problem = False, ""
        self.subscribe(topics.RIG, self._guarded(self._hear_rig))
        self._schemes = OwnSchemes(self, project)
        self.subscribe(topics.SETTINGS, self._guarded(self._hear_cue))
        subscribe_to_raw_hands(
            self, self._guarded(self._hear_raw), lambda: recorder.attempt or self.settings.automatic
        )
        self.subscribe(topics.HANDS, self._guarded(self._hear_hands))
        self.subscribe(topics.POSE, self._guarded(recorder.hear_pose), lambda: recorder.attempt)
        self.subscribe(topics.JOY, self._guarded(self._hear_joy))
        self.every(1 / _REPORT_RATE, self._report_state)
        self.offer(ProjectServices(recorder, self._workshop, self._screening))
        self._reopen()

    def change(self, values: Mapping[str, object]) -> None:
        super().change(values)
        self._keep_settings(values)

    def apply(self, settings: RecorderSettings) -> None:
        if settings.mode != "perform" and self._screening.recording:
            raise PuppetError("a take is being recorded; stop it first")
        self._recorder.settings = self._desk.settings = settings
        self._screening.give_stage()

    def state(self) -> tuple[Level, str]:
        if self._problem:
            return Level.ERROR, self._problem
        if self._recovery:
            return Level.WARN, self._recovery
        doing = self._screening.transport("").state.capitalize()
        return Level.OK, f"{doing}; takes: {len(self._project.takes)}"

    def stop(self) -> None:
        with self._held:
            self._recorder.stop()
            self._screening.stop()
            self._workshop.close()
            self._shot.stop()
            try:
                self._project.close()
            except PuppetError as error:
                self.log(str(error), Level.ERROR)

    def _open_project(self) -> Project:
        if not self.settings.project:
            path = claim_default(self.namespace, self._held)
        elif not claim(path := user_path(self.settings.project, "project"), self._held):
            raise PuppetError(f"{path}: is open in another launch; close that, or choose another")
        try:
            store = claim_whole(path, self._held)
            self._recovery = store.recovery
            return Project(store.path)
        except PuppetError:
            self._held.close()
            raise

    def _reopen(self) -> None:
        """With the project's settings, except those that the launch gives."""
        given, stored = (
            self.given,
            self._project.catalogue.settings.get(self.NAME, {}),
        )
        left = stored.keys() & self.settings.rules().keys() - {*given, *_OF_THE_LAUNCH}
        restore_settings(self, {name: stored[name] for name in left})
        self._keep_settings(given)

    def _keep_settings(self, names: Mapping[str, object]) -> None:
        kept = sorted(names.keys() & self.settings.rules().keys() - {*_OF_THE_LAUNCH})
        if self.settings.keep_settings:
            self._project.keep_settings(self.NAME, {n: getattr(self.settings, n) for n in kept})

    @command("record")
    def _record(self) -> str:
        """Starts the count-in of a take, or of a layer while they have the stage."""
        answer = self._screening.record()
        self._transport.show(self._screening.transport(self._problem))  # the demo must hear at once
        return answer

    @command("stop")
    def _stop(self) -> str:
        """Ends the take, the layer or the count-in; or else ends playing, and puts the clip or the
        layers away."""
        return self._screening.cut()

    def _guarded(self, receive: Callable[[T], None]) -> Callable[[T], None]:
        def hear(value: T) -> None:
            try:
                receive(value)
            except PuppetError as error:
                self.complain(f"Not recording: {error}")

        return hear

    def _hear_rig(self, rig: Rig) -> None:
        self._recorder.hear_rig(rig)
        self._screening.hear_rig(rig)
        self._roles.hear_rig(rig)

    def _hear_cue(self, cue: Cue) -> None:
        self._schemes.hear_cue(cue)  # first, while the project still has the scheme before
        self._recorder.hear_cue(cue)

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
            (self._screening.cut if self._screening.recording else self._record)()

    def _take_timeline(self, timeline: Timeline) -> str:
        self._desk.settle()
        done = f"Put {len(timeline.keys)} keys on the timeline"
        self._project.set_timeline(done, timeline)
        if self.answer(lambda: self.set_parameters({"mode": "pose"})).ok:
            self._screening.clear()
        return done

    def _report_state(self) -> None:
        self._screening.follow()
        project = self._project
        if project.saver.problem != self._problem:
            self._problem = project.saver.problem
            if self._problem:
                self.log(f"{self._problem}; what is unsaved is held until it can be", Level.ERROR)
        if self._problem and project.overflowing:
            self._recorder.stop()
        jobs = Jobs(self._workshop.collect())  # first, since one that has ended may add a take
        self._overview.show(project.overview())
        self._transport.show(self._screening.transport(self._problem))
        self._jobs_shown.show(jobs)
