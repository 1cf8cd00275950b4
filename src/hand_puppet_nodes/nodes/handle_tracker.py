"""The node that tracks a Wiimote: `wiimote/imu` and `wiimote/joy` to `handles/wiimote`."""

import math
from dataclasses import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.devices.handle.settings import HandleSettings
from hand_puppet_nodes.devices.handle.tracker import HandleTracker
from hand_puppet_nodes.devices.imu import Imu
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.performance.hands.wiimote import Button
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.runtime.node import PuppetNode

_SILENCE = 2.0  # seconds


class HandleTrackerNode(PuppetNode[HandleSettings]):
    NAME, DEFAULTS = "handle_tracker", HandleSettings()

    def set_up(self) -> None:
        self._tracker, self._heard = HandleTracker(self.settings), -math.inf
        self._handle = self.publisher(topics.WIIMOTE_HANDLE)
        self.subscribe(topics.WIIMOTE_JOY, self._press)
        self.subscribe(topics.WIIMOTE_IMU, self._step)
        self.subscribe(topics.VIEW, self._look)

    def apply(self, settings: HandleSettings) -> None:
        self._tracker.configure(settings)

    def state(self) -> tuple[Level, str]:
        if self.monotonic() - self._heard > _SILENCE:
            return Level.WARN, "Waiting for wiimote/imu"
        if not self._tracker.bias.known:
            return Level.WARN, "Lay the remote down for three seconds, or the handle will drift"
        return Level.OK, "Tracking"

    def _step(self, imu: Imu) -> None:
        self._heard, imu = self.monotonic(), imu if imu.stamp else replace(imu, stamp=self.now())
        if handle := self._tracker.step(imu):
            self._handle.send(handle)
        self.count_frame(imu.stamp)

    def _press(self, joy: Joy) -> None:
        self._tracker.press(frozenset(filter(joy.pressed, Button)))

    def _look(self, view: View) -> None:
        self._tracker.camera = view.rotation

    @command("recentre")
    def _recentre(self) -> str:
        """Treats the direction in which the remote points as straight into the screen."""
        self._tracker.recentre()
        return "Where the remote points is now into the screen"

    @command("calibrate")
    def _calibrate(self) -> str:
        """Measures the gyroscope's bias again, when the remote next lies still."""
        self._tracker.bias.forget()
        return "Lay the remote down for three seconds"
