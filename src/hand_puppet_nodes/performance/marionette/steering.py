"""The path of the mark: steered by a hand, paced by two fingers, or on its way home."""

import math

from hand_puppet_nodes.geometry.vectors import ZERO, clamp, shortened
from hand_puppet_nodes.performance.marionette.grip import Grip
from hand_puppet_nodes.performance.marionette.walking.gait import BACKWARDS, Build
from hand_puppet_nodes.performance.marionette.walking.mark import Place, into, out_of

DEAD_ZONE, FULL_TRAVEL = 0.015, 0.08  # metres of the hand from where it settled
FLICK_SPEED, FLICK_HEIGHT = 0.45, 0.03

_SPEEDING_UP, _TURNING_UP = 1.6, 0.8  # steps from rest to the top rate
_SHUFFLE = 0.12  # of the top speed
_FINGER_LIFTS, _FINGER_LANDS = 0.45, 0.25  # how much more extended it is than the other
_FINGER_STEP = 0.75  # of the longest
_FINGERS_REST = 0.9  # seconds
_HOP_SIGNAL = 0.15  # seconds, so that a dropped frame does not lose it


def deflection(offset: float) -> float:
    """From -1 to 1, and 0 in the dead zone."""
    share = (abs(offset) - DEAD_ZONE) / (FULL_TRAVEL - DEAD_ZONE)
    return math.copysign(min(share, 1.0), offset) if share > 0.0 else 0.0


class Route:
    """`pace` and `turn` are shares of the top speed and of the top rate of turning."""

    def __init__(self, build: Build) -> None:
        self.place: Place = ZERO
        self.pace = self.turn = 0.0
        self.homing = False
        self._build, self.step_time = build, build.step_time

    @property
    def moving(self) -> bool:
        return bool(self.pace or self.turn or self.homing)

    def step(self, pace: float, turn: float, dt: float) -> None:
        """Any steering ends the way home."""
        if not (pace or turn or self.moving):
            return
        build, steps = self._build, dt / self._build.step_time
        self.homing = self.homing and not (pace or turn)
        if self.homing:
            pace, turn = self._homewards(steps)
        elif pace < 0.0:
            pace *= BACKWARDS
        self.pace += clamp(pace - self.pace, -steps / _SPEEDING_UP, steps / _SPEEDING_UP)
        self.turn += clamp(turn - self.turn, -steps / _TURNING_UP, steps / _TURNING_UP)
        angle, distance = self.turn * build.top_turn * dt, self.pace * build.top_speed * dt
        self.place = out_of(self.place, (distance, distance * angle / 2, angle))

    def _homewards(self, steps: float) -> tuple[float, float]:
        """Face the origin, walk there and turn to the front. The last of it is a shuffle."""
        (x, y, heading), size = into(self.place, ZERO), self._build.top_speed * self.step_time
        away = math.hypot(x, y) / size  # steps
        if away > 0.3:
            bearing = math.atan2(y, x)
            pace = min(0.8, 0.45 * away) * max(1.0 - abs(bearing) / 0.9, 0.0)
            return pace, clamp(2.0 * bearing, -1.0, 1.0)
        if away < 0.01 and abs(heading) < 0.02 and abs(self.pace) + abs(self.turn) < 0.4:
            self.place, self.pace, self.turn, self.homing = ZERO, 0.0, 0.0, False
            return 0.0, 0.0
        self.place = out_of(self.place, shortened((x, y, 0.0), _SHUFFLE * size * steps))
        return 0.0, math.copysign(min(math.sqrt(abs(heading) / 0.45), 1.0), heading)


class Reins:
    """What the steering hand asks for. At the centre, its fingers may walk instead."""

    def __init__(self, grip: Grip) -> None:
        self.grip = grip
        self.lifted: int | None = None  # the foot whose finger is up
        self.lift = 0.0  # from 0 to 1
        self._last: int | None = None
        self._beat = self._since = 0.0  # seconds between the fingers' steps, and since the last
        self._idle, self._hopped = _FINGERS_REST, math.inf  # seconds since
        self._height, self._was_low = grip.shift[2], True
        left, right = grip.flexions
        self._level = left - right

    @property
    def fingers_lead(self) -> bool:
        return self._idle < _FINGERS_REST

    @property
    def hops(self) -> bool:
        return self._hopped < _HOP_SIGNAL

    def step(self, step_time: float, dt: float) -> tuple[float, float]:
        """The pace and the turn. Left is the puppet's own left, from wherever it is seen."""
        ahead, left, height = self.grip.offset
        self._watch_flick(height, dt)
        pace = 0.0 if self.grip.withdrawing else deflection(ahead)
        if pace:
            self.lifted, self._beat, self._idle = None, 0.0, _FINGERS_REST
            return pace, deflection(left)
        self._watch_fingers(step_time, dt)
        if self._since < 1.1 * self._beat:
            pace = _FINGER_STEP * step_time / self._beat
        return pace, deflection(left)

    def _watch_flick(self, height: float, dt: float) -> None:
        self._hopped += dt
        if height < FLICK_HEIGHT:
            self._was_low = True
        elif self._was_low and height - self._height > FLICK_SPEED * dt > 0.0:
            self._hopped, self._was_low = 0.0, False
        self._height = height

    def _watch_fingers(self, step_time: float, dt: float) -> None:
        """Fingers that take turns set the pace by their beat, for as long as they keep it."""
        left, right = self.grip.flexions
        lead = left - right - self._level
        higher = int(lead < 0.0)
        self._since += dt
        if abs(lead) < _FINGER_LANDS or higher != self.lifted:
            self.lifted = None
        if self.lifted is None and abs(lead) > _FINGER_LIFTS:
            strides = self.fingers_lead and higher != self._last
            self._beat = clamp(self._since, 0.8 * step_time, 1.5 * step_time) if strides else 0.0
            self._since = 0.0
            self.lifted = self._last = higher
        self.lift = min(abs(lead) / 2.0, 1.0)
        self._idle = self._idle + dt if self.lifted is None else 0.0
