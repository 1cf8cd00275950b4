"""A headset, its controllers and their hands, from SteamVR."""

import math
from collections import deque
from functools import partial

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.devices.centring import Centring
from hand_puppet_nodes.devices.openvr_session import VrFrame
from hand_puppet_nodes.devices.openvr_stream import stream_openvr
from hand_puppet_nodes.devices.settings import HmdSettings
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.messages.topics import CONTROLLERS, HEAD
from hand_puppet_nodes.performance.hands.frame import WORLD, HandFrame
from hand_puppet_nodes.performance.hands.room import Tracked
from hand_puppet_nodes.runtime.driver import DriverNode

_YIELD_SECONDS = 2.0  # that it stands by after another source's last head pose


class HmdDriverNode(DriverNode[HmdSettings]):
    NAME, DEFAULTS = "hmd_driver", HmdSettings()
    device = "openvr"

    def set_up(self) -> None:
        self._centring, self._had_hands = Centring(), False
        self._own_stamps: deque[int] = deque(maxlen=1024)
        self._rival_heard = -math.inf
        self._head = self.publisher(HEAD)
        self._controllers = {
            side: (self.publisher(pose), self.publisher(joy))
            for side, (pose, joy) in CONTROLLERS.items()
        }
        self.subscribe(HEAD, self._hear_head)
        self.drive(partial(stream_openvr, rate=self.settings.rate), False)

    def state(self) -> tuple[Level, str]:
        if self._yielding and self.is_on:
            return Level.OK, "Standing by while another source publishes the head"
        level, message = super().state()
        return min(level, Level.WARN), message  # a headset in the browser needs no SteamVR

    def publish_hands(self, frame: HandFrame) -> None:
        if self._yielding or not isinstance(frame, VrFrame):
            return
        stamp, frame = frame.stamp, self._centring.step(frame)
        self.count_frame(stamp)
        if frame.head:
            self._own_stamps.append(stamp)
            self._head.send(Tracked(stamp, *frame.head))
        for side, controller in frame.controllers.items():
            poses, joys = self._controllers[side]
            if controller.tip:
                poses.send(Tracked(stamp, *controller.tip))
            joys.send(Joy(stamp, controller.axes, controller.buttons))
        # No stream of empty frames, which would double the graph's work beside a Leap.
        hands = frame.hands if self.settings.hands else ()
        if hands or self._had_hands:
            self._hands.send(HandFrame(stamp, WORLD, hands))
        self._had_hands = bool(hands)

    @property
    def _yielding(self) -> bool:
        return self.monotonic() - self._rival_heard < _YIELD_SECONDS

    def _hear_head(self, head: Tracked) -> None:
        if head.stamp not in reversed(self._own_stamps):
            self._rival_heard = self.monotonic()

    @command("recentre")
    def _recentre(self) -> str:
        """Moves the room so that the head is over (-0.4, 0), facing +x."""
        self._centring.due = True
        return "The room will face where the head does"
