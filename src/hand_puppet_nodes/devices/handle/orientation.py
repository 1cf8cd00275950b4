"""Filters that find a sensor's orientation from its angular velocity and from gravity.

Each takes the angular velocity (`spin`) with its bias removed. It gives the rotation from the
sensor's axes to level ones, whose heading is arbitrary.
"""

import math

import numpy as np
from vqf import VQF

from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_euler,
    from_rotation_vector,
    inverse,
    multiply,
    normalised,
    rotate,
    to_euler,
)
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, length, lerp, moved, scale
from hand_puppet_nodes.performance.hands.wiimote import GRAVITY

_TICK = 0.005  # seconds
_MEASURED = math.radians(0.05)  # a second: how far a measured bias may be out
_STILL_SPIN, _STILL_PULL = math.radians(5), 0.1 * GRAVITY
_STILL_TIME, _SMOOTHING = 0.25, 0.1  # seconds
_UPRIGHT = math.radians(80)  # of elevation, beyond which the face has no heading to keep


class Vqf:
    """Laidig and Seel's filter. It needs even steps, so uneven samples are pooled into ticks."""

    def __init__(self) -> None:
        self._filter = VQF(_TICK)
        self._turned, self._waited = ZERO, 0.0

    def step(self, spin: Vec, acceleration: Vec, dt: float) -> Quat:
        self._turned, self._waited = moved(self._turned, spin, dt), self._waited + dt
        if self._waited >= _TICK:
            mean = scale(self._turned, 1 / self._waited)
            ticks, self._waited = divmod(self._waited, _TICK)
            if acceleration == ZERO:  # it refines the bias at rest only if it is given gravity
                acceleration = rotate(inverse(self._at_tick()), (0.0, 0.0, GRAVITY))
            for _ in range(int(ticks)):
                self._filter.update(np.array(mean), np.array(acceleration, float))
            self._turned = scale(mean, self._waited)
        return multiply(self._at_tick(), from_rotation_vector(self._turned))

    def forget_bias(self) -> None:
        """Clears the filter's own estimate of the bias, once `Bias` has measured and removed it."""
        self._filter.setBiasEstimate(np.zeros(3), _MEASURED)

    def _at_tick(self) -> Quat:
        w, x, y, z = self._filter.getQuat6D().tolist()
        return (x, y, z, w)


class Paper:
    """The paper's method: integrates the angular velocity outside a dead band.

    While the sensor is still, gravity sets its elevation and roll.
    """

    def __init__(self, dead_band: float) -> None:
        self._dead_band, self._orientation = dead_band, IDENTITY
        self._gravity, self._still = ZERO, _STILL_TIME

    def step(self, spin: Vec, acceleration: Vec, dt: float) -> Quat:
        x, y, z = (dt * speed * (abs(speed) > self._dead_band) for speed in spin)
        self._orientation = normalised(multiply(self._orientation, from_rotation_vector((x, y, z))))
        self._gravity = lerp(self._gravity, acceleration, -math.expm1(-dt / _SMOOTHING))
        is_still = length(spin) < _STILL_SPIN and abs(length(acceleration) - GRAVITY) < _STILL_PULL
        self._still = self._still + dt if is_still else 0.0
        if self._still >= _STILL_TIME:
            self._level()
        return self._orientation

    def _level(self) -> None:
        forward, left, up = self._gravity
        elevation = math.atan2(forward, math.hypot(left, up))
        if abs(elevation) < _UPRIGHT:
            heading = to_euler(self._orientation)[2]
            self._orientation = from_euler((math.atan2(left, up), -elevation, heading))
