"""The editor's node. It alone owns the project, with its takes and shots."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from typing import TypeVar

from hand_puppet_nodes.editor import reports
from hand_puppet_nodes.editor.casting import SOLVER
from hand_puppet_nodes.editor.commands import (
    actors,
    audio,
    blender,
    cleaning,
    clip,
    constraints,
    curves,
    faces,
    keys,
    layers,
    named_clips,
    poses,
    project,
    shots,
    strips,
    takes,
    tracks,
)
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.editor.meshes import MeshKeeper
from hand_puppet_nodes.editor.player import ShotPlayer
from hand_puppet_nodes.editor.recorder import RecorderSettings
from hand_puppet_nodes.editor.schemes import OwnSchemes
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.jobs.job import Jobs
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.posing.grab import Grab
from hand_puppet_nodes.project.lock import claim, claim_default, claim_whole
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.runtime.faces import subscribe_to_poses
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.raw_hands import subscribe_to_raw_hands
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.runtime.step_node import restore_settings
from hand_puppet_nodes.runtime.timer import Timer

T = TypeVar("T")

_REPORT_RATE, _POSING_RATE = 10, 30
_OF_THE_LAUNCH = ("project", "keep_settings", "mode")  # which a project does not keep
_OF_A_SHOT = (shots, actors, tracks, strips, constraints, faces, cleaning, named_clips, blender)
_COMMANDS = (takes, project, audio, clip, layers, keys, curves, poses, *_OF_A_SHOT)


class KeyframeRecorderNode(PuppetNode[RecorderSettings]):
    NAME, DEFAULTS = "keyframe_recorder", RecorderSettings()
    OFFERS = (*_COMMANDS, MeshKeeper)

    def set_up(self) -> None:
        self._held = ExitStack()
        self._project = self._open_project()
        self._editor = editor = Editor(self, self._project)
        self._stage = stage = editor.stage
        self._recorder, self._player = stage.recorder, ShotPlayer(self, stage)
        self._schemes = OwnSchemes(self, self._project)
        self._pressed, self._problem, self._told = False, "", 0
        self.states.append(self._follow)
        StatePublisher(self, topics.PROJECT, lambda: reports.overview(stage))
        StatePublisher(self, topics.SHOT, lambda: reports.shot_state(stage))
        StatePublisher(self, topics.CLIP, editor.clip.state)
        self._timeline = StatePublisher(self, topics.TIMELINE, editor.posing.state)
        StatePublisher(self, topics.AUDIO, lambda: reports.audio(stage))
        StatePublisher(self, topics.TRANSPORT, lambda: reports.transport(stage))
        StatePublisher(self, topics.JOBS, lambda: Jobs(self._jobs_shown))
        self._guides = self.publisher(topics.GUIDES)
        self._posing_timer = Timer(self, 1 / _POSING_RATE, self._report_posing)
        MeshKeeper(self, self._project)
        self._subscribe()
        self.every(1 / _REPORT_RATE, self.publish_states)
        for module in _COMMANDS:
            self.offer(module, lambda: editor)
        self._reopen()

    def change(self, values: Mapping[str, object]) -> None:
        super().change(values)
        self._keep_settings(values)

    def apply(self, settings: RecorderSettings) -> None:
        self._stage.apply(settings)

    def settled(self) -> Future[None] | None:
        """Makes a reply wait until the edits are saved.

        If saving fails, only an edit's reply does.
        """
        project = self._project
        is_edit, self._told = project.edits != self._told, project.edits
        if project.edits == project.saved_edits or (project.saver.problem and not is_edit):
            return None
        return project.saver.saved()

    def state(self) -> tuple[Level, str]:
        if self._problem:
            return Level.ERROR, self._problem
        if self._recovery:
            return Level.WARN, self._recovery
        doing = reports.transport(self._stage).state.capitalize()
        return Level.OK, f"{doing}; takes: {len(self._project.work.listed)}"

    def stop(self) -> None:
        with self._held:
            self._editor.close()
            try:
                self._project.close()
            except PuppetError as error:
                self.log(str(error), Level.ERROR)

    def _subscribe(self) -> None:
        recorder, guarded = self._recorder, self._guarded
        self.subscribe(topics.RIG, guarded(self._stage.hear_rig))
        self.subscribe(topics.SETTINGS, guarded(self._hear_cue))
        subscribe_to_raw_hands(
            self, guarded(self._hear_raw), lambda: recorder.attempt or self.settings.automatic
        )
        self.subscribe(topics.HANDS, guarded(self._hear_hands))
        subscribe_to_poses(self, guarded(recorder.hear_pose), lambda: recorder.attempt)
        self.subscribe(topics.JOY, guarded(self._hear_joy))
        self.subscribe(topics.GRABS, self._hear_grab)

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
        """Restores the project's settings, except those that the launch gives."""
        stored = self._project.catalogue.settings.get(self.NAME, {})
        left = stored.keys() & self.settings.rules().keys() - {*self.given, *_OF_THE_LAUNCH}
        restore_settings(self, {name: stored[name] for name in left})
        self._keep_settings(self.given)

    def _keep_settings(self, names: Mapping[str, object]) -> None:
        kept = sorted(names.keys() & self.settings.rules().keys() - {*_OF_THE_LAUNCH})
        if self.settings.keep_settings:
            self._project.keep_settings(self.NAME, {n: getattr(self.settings, n) for n in kept})

    def _guarded(self, receive: Callable[[T], None]) -> Callable[[T], None]:
        def hear(value: T) -> None:
            try:
                receive(value)
            except PuppetError as error:
                self.complain(f"Not recording: {error}")

        return hear

    def _hear_cue(self, cue: Cue) -> None:
        self._schemes.hear_cue(cue)  # first, while the project still has the scheme before
        self._recorder.hear_cue(cue)
        if cue.node == SOLVER:
            self._stage.casting.hear_cue(cue)
        elif self.settings.keep_settings:
            self._project.keep_settings(cue.node, cue.chosen)

    def _hear_raw(self, frame: HandFrame) -> None:
        self._recorder.hear_raw(frame if frame.stamp else replace(frame, stamp=self.now()))

    def _hear_hands(self, frame: HandFrame) -> None:
        self.count_frame(frame.stamp)
        self._stage.hear_hands(frame)
        self._player.send_base_poses()

    def _hear_joy(self, joy: Joy) -> None:
        before, self._pressed = self._pressed, joy.pressed(self.settings.record_button)
        if self._pressed and not before and self.settings.mode == "perform":
            (self._stage.stop if self._stage.is_recording else self._stage.record)()

    def _hear_grab(self, grab: Grab) -> None:
        try:
            self._stage.posing.hear(grab)
        except PuppetError as error:
            self.drop(f"Ignored a grab: {error}")

    def _follow(self) -> None:
        """Collects finished jobs and updates the stage, before the states are published."""
        self._jobs_shown = self._stage.jobs.collect()  # first, since one that has ended may edit
        if (problem := self._project.saver.problem) != self._problem:
            self._problem = problem
            if problem:
                self.log(f"{problem}; what is unsaved is held until it can be", Level.ERROR)
        if problem and self._project.overflowing and self._stage.is_recording:
            self._stage.stop()
        self._schemes.follow()
        self._stage.follow()
        self._player.follow()
        self._posing_timer.switch(self._stage.is_posing)

    def _report_posing(self) -> None:
        """Publishes the timeline's state and guides, often enough to show a moving playhead."""
        self._timeline.show(self._stage.posing.state())
        if guides := self._stage.posing.guides():
            self._guides.send(guides)
