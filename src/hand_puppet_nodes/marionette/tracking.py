"""Following a goal smoothly, under a speed limit."""

import math

from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, moved, scale, shortened, sub

_STIFFENING = 0.12  # seconds over which a part goes from slack to taut


class Tracker:
    """A critically damped spring, stepped exactly, so that the frame rate does not change it."""

    def __init__(self, position: Vec, lag: float) -> None:
        self.position, self._velocity, self._rate = position, ZERO, 2.0 / lag

    def follow(self, goal: Vec, lag: float, top_speed: float, dt: float) -> Vec:
        wanted = 2.0 / lag
        if wanted > self._rate:
            wanted += (self._rate - wanted) * math.exp(-dt / _STIFFENING)
        rate = self._rate = wanted
        # A spring closes a steady gap at half its rate, so bounding the gap bounds the speed
        # without a jolt.
        gap = shortened(sub(self.position, goal), 2.0 * top_speed / rate)
        drift = moved(self._velocity, gap, rate)
        decay = math.exp(-rate * dt)
        step = sub(scale(moved(gap, drift, dt), decay), gap)
        self._velocity = scale(moved(self._velocity, drift, -rate * dt), decay)
        self.position = add(self.position, shortened(step, top_speed * dt))
        return self.position

    def stop_at(self, position: Vec) -> None:
        self.position, self._velocity = position, ZERO
