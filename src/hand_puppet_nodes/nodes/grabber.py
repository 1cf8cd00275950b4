"""hands to grabs, while posing."""

from collections.abc import Callable
from contextlib import suppress

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.hands.frame import HandFrame, Side
from hand_puppet_nodes.marionette.mapper import View
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.messages.topics import GRABS, HANDS, JOY, POINTERS, POSE, RIG, TIMELINE, VIEW
from hand_puppet_nodes.posing.grab import Grab
from hand_puppet_nodes.posing.grabbing.grabber import Grabber
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.posing.state import TimelineState
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import Pose

_POINTERS_RATE = 30


class GrabberNode(PuppetNode[GrabberSettings]):
    NAME, DEFAULTS = "grabber", GrabberSettings()

    def set_up(self) -> None:
        self._stage: Grabber | None = None
        self._view: View | None = None
        self._stop_showing: Callable[[], None] | None = None
        self._shown = False  # whether the last pointers had any hand
        self._buttons: set[Side] = set()
        self._grabs, self._pointers = self.outlet(GRABS), self.outlet(POINTERS)
        self.listen(RIG, self._take_rig)
        self.listen(TIMELINE, self._follow_timeline)
        self.listen(VIEW, self._look)
        self.listen(JOY, self._hear_buttons)
        self.listen(POSE, self._see, lambda: self._posing)
        self.listen(HANDS, self._step, lambda: self._posing)
        self.verb("press", self._press)
        self.verb("release", self._release)

    def apply(self, settings: GrabberSettings) -> None:
        if self._stage:
            self._send(self._stage.configure(settings))

    def state(self) -> tuple[Level, str]:
        if self._stage is None:
            return Level.WARN, "Waiting for the rig"
        return Level.OK, "Hands can grab" if self._posing else "Not posing"

    def stop(self) -> None:
        if self._stage:
            self._send(self._stage.restart())
            self._show()

    @property
    def _posing(self) -> Grabber | None:
        return self._stage if self._stop_showing else None

    def _take_rig(self, rig: Rig) -> None:
        if self._stage:
            self._send(self._stage.change_rig(rig))
        else:
            self._stage = Grabber(rig, self.settings)

    def _follow_timeline(self, timeline: TimelineState) -> None:
        if timeline.on_stage and not self._stop_showing:
            self._stop_showing = self.every(1 / _POINTERS_RATE, self._show)
        elif self._stop_showing and not timeline.on_stage:
            self._stop_showing()
            self._stop_showing = None
            self.stop()

    def _look(self, view: View) -> None:
        self._view = view

    def _see(self, pose: Pose) -> None:
        if stage := self._posing:
            stage.see(pose)

    def _step(self, frame: HandFrame) -> None:
        if stage := self._posing:
            if self._view:
                stage.camera = self._view.rotation
            self._send(stage.step(frame))
            self.count_frame(frame.stamp)

    def _hear_buttons(self, joy: Joy) -> None:
        numbers = {
            Side.LEFT: self.settings.left_button,
            Side.RIGHT: self.settings.right_button,
            Side.UNKNOWN: self.settings.either_button,
        }
        before, self._buttons = self._buttons, {s for s, n in numbers.items() if joy.pressed(n)}
        if stage := self._posing:
            for button in before - self._buttons:
                self._send(stage.release(button))
            for button in sorted(self._buttons - before, reverse=True):  # either hand's comes last
                with suppress(PuppetError):  # there was nothing to grab
                    self._send(stage.press(button))

    def _press(self) -> str:
        if (stage := self._posing) is None:
            raise PuppetError("hands grab only while posing")
        self._send(grabs := stage.press(Side.UNKNOWN))
        return f"Holding {grabs[0].part}" if grabs else "Holding already"

    def _release(self) -> str:
        self._send(grabs := self._stage.release(Side.UNKNOWN) if self._stage else [])
        return f"Let go of {grabs[0].part}" if grabs else "Nothing was held"

    def _send(self, grabs: list[Grab]) -> None:
        for grab in grabs:
            self._grabs.send(grab)

    def _show(self) -> None:
        if self._stage:
            pointers = self._stage.pointers()
            if pointers.hands or self._shown:
                self._pointers.send(pointers)
            self._shown = bool(pointers.hands)
