"""The step that names and filters the hands: `hands/raw` to `hands`.

It also runs the guided calibration, and sends empty frames while the source is silent.
"""

from typing import Any

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.calibration import (
    calibration_path,
    read_calibration,
    write_calibration,
)
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import CALIBRATION, HANDS
from hand_puppet_nodes.motion.cues import Action, Fingers
from hand_puppet_nodes.performance.hands.calibration import CalibrationSession, Progress
from hand_puppet_nodes.performance.hands.frame import GRACE, HandFrame, Stamper
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from hand_puppet_nodes.performance.hands.silence import IDLE_RATE
from hand_puppet_nodes.runtime.raw_hands import subscribe_to_raw_hands
from hand_puppet_nodes.runtime.state_publisher import StatePublisher
from hand_puppet_nodes.runtime.step_node import StepNode


class HandIdentifierNode(StepNode[IdentifierSettings]):
    NAME, DEFAULTS = "hand_identifier", IdentifierSettings()

    def set_up(self) -> None:
        super().set_up()
        self._identifier = HandIdentifier(self.settings, {})
        self._session: CalibrationSession | None = None
        self.apply(self.settings)
        self._hands, self._calibration = self.publisher(HANDS), StatePublisher(self, CALIBRATION)
        self._calibration.show(Progress("idle"))
        self._heard: tuple[int, int] | None = None  # the latest stamp, and when it came
        self._silent_ticks = IDLE_RATE  # from the start, since a source may await the first pose
        self._seen, self._stamper = "", Stamper()
        subscribe_to_raw_hands(self, self._receive)
        self.every(1 / IDLE_RATE, self._watch)

    def apply(self, settings: IdentifierSettings) -> None:
        self._fingers = self.prompter.fingers or Fingers(
            read_calibration(calibration_path(settings.calibration_file)), bool(self._session)
        )
        self._identifier.configure(settings, self._fingers.calibration)
        self._identifier.calibrating = self._fingers.calibrating

    def act(self, action: Action) -> None:
        if action == "restart":
            self._identifier.restart()
        elif action == "settle":
            self._identifier.settle()

    def describe(self, settings: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
        return super().describe(settings, chosen) | {"fingers": self._fingers}

    def state(self) -> tuple[Level, str]:
        return (
            (Level.WARN, "No source is sending hands") if self._silent else (Level.OK, self._seen)
        )

    @property
    def _silent(self) -> bool:
        return self._silent_ticks > GRACE * IDLE_RATE

    def _receive(self, raw: HandFrame) -> None:
        self._heard, self._silent_ticks = (raw.stamp, self.now()), 0
        raw = self._stamper.stamped(raw, self._heard[1])
        for frame in self._identifier.bridge(raw.stamp):
            self._send(frame)
        self.reach(raw.stamp)
        frame = self._identifier.step(raw)
        self._calibrate(self._identifier.dt)
        self._send(frame)

    def _watch(self) -> None:
        # Ticks, so that a stall of this whole process is not taken for silence; and the ROS
        # clock, so that a slowed or paused bag is not either.
        self._silent_ticks += 1
        now, (stamp, when) = self.now(), self._heard or (0, 0)
        if self._silent and not (self._heard and 0 <= now - when < GRACE * SECOND):
            for frame in self._identifier.idle(stamp + now - when if stamp and now > when else now):
                self.reach(frame.stamp)
                self._calibrate(1 / IDLE_RATE)
                self._send(frame)

    def _send(self, frame: HandFrame) -> None:
        self._seen = ("No hands in view", "One hand", "Two hands")[len(frame.hands)]
        self.count_frame(frame.stamp)
        self._hands.send(frame)

    @command("calibrate")
    def _begin_calibration(self) -> str:
        """Starts the guided calibration."""
        self._use(CalibrationSession())
        return "Calibrating: follow the prompts on the calibration topic, or in the studio"

    @command("cancel_calibration")
    def _cancel_calibration(self) -> str:
        """Stops calibrating, and keeps the previous calibration."""
        self._use(None)
        self._calibration.show(Progress("idle"))
        return "Not calibrating"

    def _use(self, session: CalibrationSession | None) -> None:
        self._session, self._identifier.calibrating = session, bool(session)
        self._fingers = Fingers(self._fingers.calibration, bool(session))
        self.announce()

    def _calibrate(self, dt: float) -> None:
        if (session := self._session) is None:
            return
        session.observe(self._identifier.tips, dt)
        if not session.finished:
            self._calibration.show(session.progress())
            return
        path = calibration_path(self.settings.calibration_file)
        try:
            write_calibration(path, {**read_calibration(path), **session.result()})
            self.prompter.fingers = None
            self.apply(self.prompter.settings)
        except PuppetError as error:
            self._calibration.show(Progress("failed", str(error)))
        else:
            self._calibration.show(Progress("done", f"Saved to {path}", 1.0))
        self._use(None)
