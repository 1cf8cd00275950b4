"""hands/raw to hands, with guided calibration and a watchdog for a source that died."""

import time
from dataclasses import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.calibration import (
    calibration_path,
    read_calibration,
    write_calibration,
)
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.hands.calibration import CalibrationSession, Progress
from hand_puppet_nodes.hands.frame import GRACE, HandFrame
from hand_puppet_nodes.hands.identifier import HandIdentifier
from hand_puppet_nodes.hands.settings import IdentifierSettings
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import CALIBRATION, HANDS, RAW_HANDS

_WATCHDOG_RATE = 30


class HandIdentifierNode(PuppetNode[IdentifierSettings]):
    NAME, DEFAULTS = "hand_identifier", IdentifierSettings()

    def set_up(self) -> None:
        self._stage = HandIdentifier(self.settings, {})
        self.apply(self.settings)
        self._hands, self._calibration = self.outlet(HANDS), self.outlet(CALIBRATION)
        self._session: CalibrationSession | None = None
        self._progress: Progress | None = None
        self._show(Progress("idle"))
        self._heard: tuple[int, int] | None = None  # the latest stamp, and when it came
        self._silent_ticks, self._seen = 0, ""
        self.listen(RAW_HANDS, self._receive)
        self.every(1 / _WATCHDOG_RATE, self._watch)
        self.verb("calibrate", self._begin_calibration)
        self.verb("cancel_calibration", self._cancel_calibration)

    def apply(self, settings: IdentifierSettings) -> None:
        self._stage.configure(
            settings, read_calibration(calibration_path(settings.calibration_file))
        )

    def state(self) -> tuple[Level, str]:
        return (
            (Level.WARN, "No source is sending hands") if self._silent else (Level.OK, self._seen)
        )

    @property
    def _silent(self) -> bool:
        return self._silent_ticks > GRACE * _WATCHDOG_RATE

    def _receive(self, frame: HandFrame) -> None:
        unstamped = frame.stamp == 0 and self._heard is not None and self._heard[0] == 0
        self._heard, self._silent_ticks = (frame.stamp, time.monotonic_ns()), 0
        self._step(replace(frame, stamp=self.now()) if unstamped else frame)

    def _watch(self) -> None:
        # Ticks, not seconds, so that a stall of this whole process is not taken for silence.
        self._silent_ticks += 1
        if self._silent:
            stamp, when = self._heard or (0, 0)
            stamp = stamp + time.monotonic_ns() - when if stamp else self.now()
            self._step(HandFrame(stamp, self.NAME))

    def _step(self, raw: HandFrame) -> None:
        frame = self._stage.step(raw)
        if self._session:
            self._calibrate(self._session)
            frame = replace(frame, hands=tuple(replace(hand, settled=0.0) for hand in frame.hands))
        self._seen = ("No hands in view", "One hand", "Two hands")[len(frame.hands)]
        self.count_frame(frame.stamp)
        self._hands.send(frame)

    def _begin_calibration(self) -> str:
        self._session = CalibrationSession()
        return "Calibrating: follow the prompts on the calibration topic, or in the studio"

    def _cancel_calibration(self) -> str:
        self._session = None
        self._show(Progress("idle"))
        return "Not calibrating"

    def _calibrate(self, session: CalibrationSession) -> None:
        session.observe(self._stage.tips, self._stage.dt)
        if not session.finished:
            self._show(session.progress())
            return
        self._session, path = None, calibration_path(self.settings.calibration_file)
        try:
            write_calibration(path, {**read_calibration(path), **session.result()})
            self.apply(self.settings)
        except PuppetError as error:
            self._show(Progress("failed", str(error)))
        else:
            self._show(Progress("done", f"Saved to {path}", 1.0))

    def _show(self, progress: Progress) -> None:
        if progress != self._progress:
            self._progress = progress
            self._calibration.send(progress)
