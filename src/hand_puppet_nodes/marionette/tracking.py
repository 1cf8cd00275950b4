"""Following a goal smoothly, under a speed limit."""

import math

from hand_puppet_nodes.geometry.compiled import kernel
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, moved, scale, shortened, sub

_STIFFENING = 0.12  # seconds over which a part goes from slack to taut


class Tracker:
    """A critically damped spring, stepped exactly, so that the frame rate does not change it."""

    def __init__(self, position: Vec, lag: float) -> None:
        self.position, self._velocity, self._rate = position, ZERO, 2.0 / lag

    def follow(self, goal: Vec, lag: float, top_speed: float, dt: float) -> Vec:
        rate = 2.0 / lag
        if rate > self._rate:
            rate += (self._rate - rate) * math.exp(-dt / _STIFFENING)
        self._rate = rate
        self.position, self._velocity = _spring(
            self.position, self._velocity, goal, rate, top_speed, dt
        )
        return self.position


@kernel
def _spring(
    position: Vec, velocity: Vec, goal: Vec, rate: float, top_speed: float, dt: float
) -> tuple[Vec, Vec]:
    # A spring closes a steady gap at half its rate, so bounding the gap bounds the speed
    # without a jolt.
    gap = shortened(sub(position, goal), 2.0 * top_speed / rate)
    drift = moved(velocity, gap, rate)
    decay = math.exp(-rate * dt)
    step = shortened(sub(scale(moved(gap, drift, dt), decay), gap), top_speed * dt)
    return add(position, step), scale(moved(velocity, drift, -rate * dt), decay)
