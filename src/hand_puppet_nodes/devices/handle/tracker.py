"""Turning inertial readings and buttons into a handle's poses (performance/hands/wiimote.py)."""

import math
from dataclasses import replace

from hand_puppet_nodes.devices.handle.bias import FEW_SAMPLES, Bias
from hand_puppet_nodes.devices.handle.orientation import Paper, Vqf
from hand_puppet_nodes.devices.handle.settings import HandleSettings
from hand_puppet_nodes.devices.imu import Imu
from hand_puppet_nodes.geometry.clock import RESTART, SECOND
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_euler,
    inverse,
    multiply,
    normalised,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import FORWARD, LEFT, ZERO, Vec, moved, sub
from hand_puppet_nodes.performance.hands.room import Tracked
from hand_puppet_nodes.performance.hands.wiimote import CLUTCH, RECENTRE, Button

_PUSHES = ((Button.PLUS, Button.MINUS), (Button.LEFT, Button.RIGHT), (Button.UP, Button.DOWN))
_CREEP, _RUN_UP = 0.2, 0.5  # the fraction of full speed at a press, so that a tap is fine; seconds


class HandleTracker:
    """Tracks a handle. A stroke lasts while the clutch or a direction button is held."""

    def __init__(self, settings: HandleSettings) -> None:
        self.settings, self.bias = settings, Bias()
        self.camera = IDENTITY  # the way that the remote pointed when recentred is into its screen
        self.orientation = IDENTITY  # the sensor's own
        self._handle = Tracked(0, ZERO, IDENTITY)
        self._buttons: frozenset[Button] | None = None
        self._latest: int | None = None
        self._due: int | None = None  # for the next pose, during a stroke
        self._pushed = 0.0
        self._start_filter()

    def configure(self, settings: HandleSettings) -> None:
        before, self.settings = self.settings, settings
        if (before.method, before.dead_band) != (settings.method, settings.dead_band):
            self._start_filter()

    def press(self, buttons: frozenset[Button]) -> None:
        if RECENTRE in buttons - (self._buttons or frozenset()):
            self.recentre()
        self._buttons = buttons

    def recentre(self) -> None:
        self._unturn = from_euler((0.0, 0.0, -_heading(self.orientation)))

    def step(self, imu: Imu) -> Tracked | None:
        """The handle's pose after this reading, or None if no pose is due."""
        dt, before = self._advance(imu.stamp), self.orientation
        if not self.bias.known:
            self.bias.hear(imu.spin)
            if self.bias.known and isinstance(self._filter, Vqf):
                self._filter.forget_bias()
        self._samples += 1
        warming = self._samples <= FEW_SAMPLES  # with no bias yet, and no gravity
        spin = ZERO if warming else sub(imu.spin, self.bias.value)
        self.orientation = self._filter.step(spin, imu.acceleration, dt)
        if warming:
            self.recentre()
            return None

        push, buttons = self._push(dt), self._buttons
        turning = buttons is None or CLUTCH in buttons or not self.settings.clutch
        period = round(SECOND / self.settings.rate)
        if self._due is None:
            if not turning and push == ZERO:
                return None
            self._due = imu.stamp + period
        elif turning or push != ZERO:
            self._move(push, dt, multiply(self.orientation, inverse(before)) if turning else None)
            if imu.stamp < self._due:
                return None
            self._due = max(self._due + period, imu.stamp)
        else:
            self._due = None
        return replace(self._handle, stamp=imu.stamp)

    def _start_filter(self) -> None:
        settings = self.settings
        self._filter = Vqf() if settings.method == "vqf" else Paper(settings.dead_band)
        self._samples, self._due, self._unturn = 0, None, IDENTITY

    def _advance(self, stamp: int) -> float:
        """The seconds since the last reading. A long gap is a new connection, with a new bias."""
        if self._latest is None or abs(stamp - self._latest) > RESTART:
            self._latest = stamp
            self.bias.forget()
            self._start_filter()
        previous, self._latest = self._latest, max(stamp, self._latest)
        return (self._latest - previous) / SECOND

    def _push(self, dt: float) -> Vec:
        held = self._buttons or frozenset()
        away, left, up = (float((on in held) - (back in held)) for on, back in _PUSHES)
        self._pushed = self._pushed + dt if away or left or up else 0.0
        return (away, left, up)

    def _move(self, push: Vec, dt: float, delta: Quat | None) -> None:
        speed = self.settings.speed * min(_CREEP + (1 - _CREEP) * self._pushed / _RUN_UP, 1.0)
        position = moved(self._handle.position, rotate(self.camera, push), speed * dt)
        rotation, to_world = self._handle.rotation, multiply(self.camera, self._unturn)
        if delta:
            delta = multiply(to_world, multiply(delta, inverse(to_world)))
            rotation = normalised(multiply(delta, rotation))
        self._handle = Tracked(0, position, rotation)


def _heading(orientation: Quat) -> float:
    """The compass angle at which the remote points. If it points up or down, its side is used."""
    x, y, z = rotate(orientation, FORWARD)
    if abs(z) > 0.95:
        minus_y, x, _ = rotate(orientation, LEFT)
        y = -minus_y
    return math.atan2(y, x)
