"""Synthetic hands, which step aside for any others."""

from dataclasses import dataclass

from hand_puppet_nodes.devices.demo import FRAME_ID, Demo
from hand_puppet_nodes.devices.demo_acts import ACTS
from hand_puppet_nodes.devices.link import Link, play, ticks
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import CONTROLS, CUES, RAW_HANDS, SCHEME, TIMELINE, TRANSPORT
from hand_puppet_nodes.motion.cues import AT_ONCE, Action, Cue
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.marionette.mapper import Controls
from hand_puppet_nodes.performance.strings.scheme import SchemeState
from hand_puppet_nodes.posing.state import TimelineState
from hand_puppet_nodes.runtime.driver import DriverNode
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.shot.state import Transport

_COURTESY = 3.0  # seconds after other hands leave
_CHANGING = 1.0  # seconds that the demo's hands are away while they swap jobs
_FIRST, *_LATER = ACTS


@dataclass(frozen=True)
class DemoSettings(Settings):
    rate: float = setting(
        120.0, "The frames of hands sent each second.", within=(10, 1000), fixed=True
    )
    wait_for_pose: bool = setting(False, "Begin once the graph publishes a pose.", fixed=True)
    tour: bool = setting(
        True, "Go on to show walking and two arms, unless a scheme has been chosen."
    )


class DemoDriverNode(DriverNode[DemoSettings]):
    NAME, DEFAULTS = "demo_driver", DemoSettings()
    device = "demo"

    def set_up(self) -> None:
        self._acts = {scheme: Demo(scheme) for scheme in ACTS}
        self._demo, self._opening = self._acts[_FIRST], 0
        self._demo.frame(0.0, 0)  # compile before the first frame is due
        self._cues, self._touring, self._may_tour = self.publisher(CUES), False, False
        self._ahead: list[str] = []
        self.subscribe(SCHEME, self._suit)
        self._quiet_until, self._rewinding = 0.0, False
        self._editing = self._user_performed = self._user_records = False
        self._transport: Transport | None = None
        self._left_handed, self._away_until = False, 0.0
        self.subscribe(CONTROLS, self._follow_handedness)
        self.subscribe(TRANSPORT, self._follow_recording)
        self.subscribe(TIMELINE, self._follow_mode)
        self.subscribe(RAW_HANDS, self._notice)
        self.subscribe(CUES, self._rewind)
        self.drive(self._perform, self.settings.wait_for_pose)

    def state(self) -> tuple[Level, str]:
        if not self.is_on:
            return super().state()
        if self._editing:
            return Level.OK, "The demo waits for Perform"
        if self._user_records:
            return Level.OK, "The demo keeps out of your takes"
        return (Level.OK, "The demo waits while you perform") if self._paused() else super().state()

    def publish_hands(self, frame: HandFrame) -> None:
        if self._shows_hands():
            super().publish_hands(frame)

    def _shows_hands(self) -> bool:
        return not self._paused() and self.monotonic() >= self._away_until

    def _paused(self) -> bool:
        return self._editing or self._user_records or self.monotonic() < self._quiet_until

    def _follow_handedness(self, controls: Controls) -> None:
        if (left_handed := controls.body_hand == "left") != self._left_handed:
            self._left_handed, self._away_until = left_handed, self.monotonic() + _CHANGING

    def _follow_mode(self, state: TimelineState) -> None:
        """Pauses the demo outside Perform, so that it grabs nothing that the user is editing."""
        self._editing = state.mode != "perform"

    def _follow_recording(self, transport: Transport | None) -> None:
        """Keeps the demo out of automatic takes, and of any take once the user has performed."""
        if transport:
            self._transport, recording = transport, transport.state in ("counting", "recording")
            self._user_records = transport.automatic or (recording and self._user_performed)
        if self._touring and self._paused() and not self._editing:
            self._suggest(None)

    def _notice(self, frame: HandFrame) -> None:
        if frame.hands and frame.frame_id != FRAME_ID:
            self._quiet_until, self._user_performed = self.monotonic() + _COURTESY, True
            self._follow_recording(self._transport)

    def _suit(self, state: SchemeState) -> None:
        scheme = state.scheme
        demo = self._acts.get(scheme.base or scheme.name, self._acts[_FIRST])
        self._may_tour = scheme.name == _FIRST and not scheme.ties
        if demo is not self._demo:
            self._demo, self._rewinding = demo, True

    def _end_act(self) -> None:
        if not self._touring and self._may_tour and self.settings.tour:
            self._ahead = [*_LATER]
        if self._ahead and self.settings.tour:
            self._suggest(self._ahead.pop(0))
        elif self._touring:
            self._suggest(None)

    def _suggest(self, scheme: str | None) -> None:
        """Suggests a scheme by a cue, which gives way to whatever the user has chosen."""
        action: Action = "" if self._demo is self._acts[_FIRST] else "recentre"
        self._touring, self._ahead = bool(scheme), self._ahead if scheme else []
        self._cues.send(Cue("puppet_mapper", AT_ONCE, action, {"scheme": scheme} if scheme else {}))

    def _rewind(self, cue: Cue) -> None:
        self._rewinding |= cue.action == "restart"

    def _perform(self, link: Link) -> None:
        link.report(True, "Playing the synthetic demo")
        play(link, map(self._frame, ticks(self.settings.rate)))

    def _frame(self, stamp: int) -> HandFrame:
        # The demo resumes from its start, where its hands settle.
        if not self._shows_hands() or self._rewinding:
            self._opening, self._rewinding = stamp, False
        elif stamp - self._opening > self._demo.duration * SECOND:
            self._opening = stamp
            self.post(self._end_act)
        return self._demo.frame((stamp - self._opening) / SECOND, stamp, self._left_handed)
