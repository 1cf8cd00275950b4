"""The layers on the stage. Like a stage, it knows time only from the stamps of the hands."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import RESTART, SECOND
from hand_puppet_nodes.motion.layers.backdrop import WIDTH, Backdrop
from hand_puppet_nodes.motion.layers.mix import Mix
from hand_puppet_nodes.motion.layers.parts import Parts, root_of
from hand_puppet_nodes.motion.layers.run import Run
from hand_puppet_nodes.motion.layers.stack import FPS, Layer, Layering, Stack
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.takes.layer_pass import Plan, Recording
from hand_puppet_nodes.takes.layer_shelf import Shelf
from hand_puppet_nodes.takes.layer_verbs import Arm, PlayLayers, Punch
from hand_puppet_nodes.takes.project import Project

_AHEAD = SECOND * 3 // 10  # that backdrops are sent: longer than any gap between frames of hands
_NOTICE = SECOND * 6 // 100  # that the solver gets of a change: longer than any step of a run
_LEAP = 5 * SECOND  # forward; beyond it, the source's clock is another
_CONTEXT = FPS  # frames that a rehearsal plays on each side of the punch
_SHORTEST = FPS // 10


class LayerDesk:
    def __init__(
        self, project: Project, send: Callable[[Backdrop], None], fail: Callable[[str], None]
    ) -> None:
        self._project, self._send, self._fail, self.shelf = project, send, fail, Shelf(project)
        self.is_open = False
        self.armed: dict[str, list[int]] = {}
        self.fade = Punch.fade
        self.run = Run(0, 0)
        self.recording: Recording | None = None
        self.latest = 0
        self._character: tuple[Rig, Parts] | None = None
        self._punch: tuple[int, int] | None = None
        self._plan: Plan | None = None
        self._damaged: Stack | None = None
        self._unsent = 0  # the run's step

    @property
    def fits(self) -> bool:
        """Whether the character on the stage is the layers' own."""
        return bool(self._character and self._project.stack.rig in (None, self._character[0].id))

    @property
    def mix(self) -> Mix | None:
        """Of the layers as they are, once they have been read."""
        return self._plan.mix if self._plan and self._ready else None

    @property
    def moves_root(self) -> bool:
        return bool(self._plan and root_of(self._plan.mix.rig) in self._plan.layer.joints)

    def state(self) -> Layering:
        punch = self._punch and (self._punch[0] / FPS, self._punch[1] / FPS)
        offered = self._character[1].offered if self._character else []
        playhead = self.run.frame_at(self.latest) / FPS
        joints = sorted({joint for part in self.armed.values() for joint in part})
        return Layering(playhead, offered, [*self.armed], punch, self.fade, not self._ready, joints)

    def open(self) -> None:
        if self._character is None:
            raise PuppetError("there is no character yet")
        if not self.is_open:
            self.is_open, self.run = True, Run(self.latest, 0, self.run.speed)
            self.follow()

    def close(self) -> None:
        self.stop()
        if self._plan:
            self._send(Backdrop(self.latest + _NOTICE, 0, np.empty((0, WIDTH), np.float32)))
        self.is_open, self._plan, self._damaged, self.armed = False, None, None, {}
        self.shelf.empty()

    def arm(self, wish: Arm) -> str:
        self.require_rest()
        if not (self._character and self.fits):
            raise PuppetError("the layers' character is not on the stage yet")
        self.armed = self._character[1].choose(wish.parts)
        self._replan()
        return f"Armed {', '.join(self.armed) or 'nothing'}"

    def punch(self, wish: Punch) -> str:
        self.require_rest()
        length = self._project.stack.last
        first, last = round(wish.start * FPS), min(round(wish.end * FPS), length)
        whole = (first, last) == (0, length)
        if not whole and last - first < _SHORTEST:
            within = f"within the layers' {length / FPS:.2f} s"
            raise PuppetError(f"start must come at least 0.1 s before end, {within}")
        self._punch, self.fade = None if whole else (first, last), wish.fade
        self._replan()
        return "No punch" if whole else f"Punching in at {first / FPS:.2f}-{last / FPS:.2f} s"

    def play(self, wish: PlayLayers) -> str:
        self.require_rest()
        self._go(round(wish.at * FPS) if wish.at >= 0 else None, wish.speed, wish.paused)
        return f"{'Holding' if wish.paused else 'Playing'} the layers"

    def record(self, count_in: float) -> None:
        """What comes before the punch plays during the count-in."""
        self.require_rest()
        self.follow()
        if not self.armed:
            raise PuppetError("nothing is armed; arm a part first, or put the layers away")
        if not (self._plan and self._ready):
            raise PuppetError("the layers are still being read; try again in a moment")
        if self._project.saver.problem:
            raise PuppetError(self._project.saver.problem)
        first = self._plan.layer.first - max(round(count_in * FPS * self.run.speed), 1)
        run = Run(self.latest + _NOTICE, first, self.run.speed)
        self.recording = Recording(self._project, self._plan, run)
        self._follow_run(run)

    def stop(self) -> Layer | None:
        """The layer, unless it had not begun. Nothing stays armed then, so that it is seen."""
        recording, self.recording = self.recording, None
        if recording is None:
            return None
        if recording.stack is self._project.stack:
            recording.enter()
        if recording.layer:
            self.shelf.keep(recording.layer, recording.rows)
            self.armed = {}
        self.follow()
        self._go(self._loop()[0], self.run.speed, paused=False)
        return recording.layer

    def require_rest(self) -> None:
        if self.recording:
            raise PuppetError("a layer is being recorded; stop it first")

    def hear_rig(self, rig: Rig, sent_for: bool = False) -> None:
        """The user's choice of another character takes the layers off the stage."""
        if self._character is None or self._character[0].id != rig.id:
            self.stop()
            names = ",".join(self.armed) if sent_for and self._project.stack.rig is None else ""
            self._character, self.armed = (rig, Parts(rig)), {}
            with suppress(PuppetError):  # it lacks a joint that was armed
                self.armed = self._character[1].choose(names)
            if not (self.fits or sent_for):
                self.close()

    def hear_live(self, pose: Pose) -> None:
        if self.recording and -RESTART < pose.stamp - self.latest < _LEAP:
            self.recording.hear(pose)
            if self.recording.finished:
                self.stop()

    def hear_stamp(self, stamp: int) -> None:
        if -RESTART < stamp - self.latest < _LEAP:
            self.latest = max(stamp, self.latest)
        else:
            frame, self.latest = self.run.frame_at(self.latest), stamp
            self._go(frame, self.run.speed, self.run.paused)
            self.stop()
        if self.is_open:
            self.follow()
            self._send_ahead()

    def follow(self) -> None:
        """The layers may have been edited, or undone, or have been read by now."""
        if self.recording and self.recording.stack is not self._project.stack:
            self.stop()
        if self._ready or (stack := self._project.stack) is self._damaged:
            return
        if self.is_open and self._character and self.fits:
            try:
                if mix := self.shelf.mix(self._character[0], stack):
                    self._replan(mix)
            except PuppetError as error:
                self._damaged = stack
                self._fail(str(error))

    @property
    def _ready(self) -> bool:
        if not (self._plan and self._character) or self._plan.mix.rig.id != self._character[0].id:
            return False
        return bool(self.recording) or self._plan.mix.stack is self._project.stack

    def _replan(self, mix: Mix | None = None) -> None:
        if not (mix := mix or self.mix):
            return
        if self._punch and self._punch[1] > mix.last:
            self._punch = None
        self._plan = Plan(mix, self.armed, self._punch, round(self.fade * FPS))
        self._go(None, self.run.speed, self.run.paused)

    def _loop(self) -> tuple[int, int]:
        length = self._project.stack.last
        first, last = self._punch or (0, length)
        return min(max(first - _CONTEXT, 0), length), min(last + _CONTEXT, length)

    def _go(self, frame: int | None, speed: float, paused: bool) -> None:
        """From this frame, or on from where it will have come to."""
        run, (first, last) = self.run, self._loop()
        step = run.step_after(self.latest + _NOTICE)
        began = run.stamp(step) if frame is None else self.latest + _NOTICE
        frame = min(max(run.frame(step) if frame is None else frame, 0), self._project.stack.last)
        frame = frame if paused or first <= frame <= last else first
        self._follow_run(Run(began, frame, speed, paused, (first, last)))

    def _follow_run(self, run: Run) -> None:
        self.run, self._unsent = run, 0

    def _send_ahead(self) -> None:
        run, plan = self.run, self._plan
        self._unsent = max(self._unsent, run.step_after(self.latest) - 1)
        while plan and (stamp := run.stamp(self._unsent)) <= self.latest + _AHEAD:
            table = plan.table(run.frame(self._unsent), run.paused)
            self._send(Backdrop(stamp, plan.mix.rig.id, table))
            self._unsent += 1
