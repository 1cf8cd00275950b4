"""Synthetic hands, which step aside for any others."""

import time
from dataclasses import dataclass

from hand_puppet_nodes.animation.cues import Cue
from hand_puppet_nodes.devices.demo import FRAME_ID, Demo
from hand_puppet_nodes.devices.link import Link, play, ticks
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.graph.driver import DriverNode
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import CUES, RAW_HANDS
from hand_puppet_nodes.settings import Settings, setting

_COURTESY = 3.0  # seconds after other hands leave


@dataclass(frozen=True)
class DemoSettings(Settings):
    rate: float = setting(120.0, "Frames a second.", within=(10, 1000), fixed=True)
    wait_for_pose: bool = setting(False, "Begin once the graph publishes a pose.", fixed=True)


class DemoDriverNode(DriverNode[DemoSettings]):
    NAME, DEFAULTS = "demo_driver", DemoSettings()

    def set_up(self) -> None:
        self._demo, self._opening = Demo(), 0
        self._demo.frame(0.0, 0)  # compile before the first frame is due
        self._quiet_until, self._rewinding = 0.0, False
        self.listen(RAW_HANDS, self._notice)
        self.listen(CUES, self._rewind)
        self.drive(self._perform, self.settings.wait_for_pose)

    def state(self) -> tuple[Level, str]:
        return (Level.OK, "Paused for other hands") if self._paused() else super().state()

    def publish_hands(self, frame: HandFrame) -> None:
        if not self._paused():
            super().publish_hands(frame)

    def _paused(self) -> bool:
        return time.monotonic() < self._quiet_until

    def _notice(self, frame: HandFrame) -> None:
        if frame.hands and frame.frame_id != FRAME_ID:
            self._quiet_until = time.monotonic() + _COURTESY

    def _rewind(self, cue: Cue) -> None:
        self._rewinding |= cue.action == "restart"

    def _perform(self, link: Link) -> None:
        link.report(True, "Playing the synthetic demo")
        play(link, map(self._frame, ticks(self.settings.rate)))

    def _frame(self, stamp: int) -> HandFrame:
        if self._paused() or self._rewinding:  # it resumes from the top, where its hands settle
            self._opening, self._rewinding = stamp, False
        return self._demo.frame((stamp - self._opening) / SECOND, stamp)
