"""The path of the mark: steered by a hand, paced by two fingers, or on its way home."""

import math
from typing import NamedTuple

from hand_puppet_nodes.geometry.vectors import ZERO, Vec, clamp, scale, shortened, smoothstep, sub
from hand_puppet_nodes.ik.goals import Goal
from hand_puppet_nodes.performance.marionette.grip import HandGrip
from hand_puppet_nodes.performance.marionette.walking.gait import BACKWARDS, RUNS, SIDEWAYS
from hand_puppet_nodes.performance.marionette.walking.jump import HIGHEST, flight_time
from hand_puppet_nodes.performance.marionette.walking.mark import (
    STANDS_AT,
    WALKS_TO,
    Place,
    into,
    mark_goal,
    out_of,
)

# Metres of the hand from where it settled.
DEAD_ZONE, FULL_TRAVEL, RUN_TRAVEL = 0.015, 0.08, 0.14
FLICK_SPEED, FLICK_HEIGHT = 0.45, 0.03
TILT_FROM, FULL_TILT = math.radians(18), math.radians(38)  # of the hand, to step sideways

_SPEEDING_UP, _TURNING_UP = 1.6, 0.8  # steps from rest to the top rate
_SHUFFLE = 0.12  # of the top speed
_SNEAKING = 0.45  # the share of its pace that a deep crouch loses
_FINGER_LIFTS, _FINGER_LANDS = 0.45, 0.25  # how much more extended it is than the other
_FINGER_STEP = 0.75  # of the longest step
_FINGERS_REST = 0.9  # seconds
_JUMP_SIGNAL = 0.15  # seconds, so that a dropped frame does not lose it
_LOWEST_JUMP, _JUMP = 0.12, 0.42  # leg lengths; and more for each metre a second of the flick
_LEAP = 2.2  # top speeds along the ground, for each metre a second of the flick


class Paces(NamedTuple):
    """What steering needs to know of a body."""

    leg: float
    step_time: float
    top_speed: float  # of a walk
    top_yaw_rate: float


def deflection(offset: float) -> float:
    """From -1 to 1, and 0 in the dead zone."""
    if -DEAD_ZONE <= offset <= DEAD_ZONE:
        return 0.0
    return clamp((offset - math.copysign(DEAD_ZONE, offset)) / (FULL_TRAVEL - DEAD_ZONE), -1.0, 1.0)


def pace_at(offset: float) -> float:
    """The pace for a hand's forward offset: as `deflection`, and then on up to a full run."""
    if offset <= FULL_TRAVEL:
        return deflection(offset)
    return 1.0 + (RUNS - 1.0) * min((offset - FULL_TRAVEL) / (RUN_TRAVEL - FULL_TRAVEL), 1.0)


class Route:
    """Where the mark is, and how it is moving.

    `pace` is in multiples of a walk's top speed. `turn` and `sidle` are fractions of the top rates
    of turning and of stepping sideways.
    """

    def __init__(self, paces: Paces, jumps: bool = True) -> None:
        self.place: Place = ZERO
        self.pace = self.turn = self.sidle = 0.0
        self.homing = False
        self._paces, self.step_time, self._jumps = paces, paces.step_time, jumps
        # A jump's height, and the seconds since it began and still to go.
        self._jump = self._since_jump = self._aloft = 0.0

    @property
    def moving(self) -> bool:
        return bool(self.pace or self.turn or self.sidle or self.homing or self._aloft)

    @property
    def jump(self) -> float:
        """The height of a jump that has just been asked for, or 0."""
        return self._jump if self._aloft and self._since_jump < _JUMP_SIGNAL else 0.0

    def goals(self, walks: bool) -> list[Goal]:
        """The mark's goal. There is none while the puppet stands at the origin."""
        if walks or self.moving:
            return [mark_goal(WALKS_TO, self.place, self.jump)]
        return [mark_goal(STANDS_AT, self.place)] if self.place != ZERO else []

    def flick(self, velocity: Vec) -> None:
        """Starts a jump.

        The mark goes straight to the landing, and cannot be steered until then.
        """
        if self._aloft or not self._jumps:
            return
        paces, (ahead, left, up) = self._paces, velocity
        self._jump = paces.leg * min(_LOWEST_JUMP + _JUMP * (up - FLICK_SPEED), HIGHEST)
        self._since_jump, self._aloft, self.homing = 0.0, flight_time(self._jump) + 0.15, False
        x, y, _ = shortened((ahead, 0.5 * left, 0.0), 1.0)
        distance = _LEAP * paces.top_speed * self._aloft * smoothstep(math.hypot(x, y), 0.05, 0.2)
        self.place = out_of(self.place, scale((x, y, 0.0), distance / max(self.pace, 1.0)))

    def step(self, pace: float, turn: float, dt: float, sidle: float = 0.0) -> None:
        """Eases the rates towards these, and moves the mark. Any steering cancels going home."""
        if not (pace or turn or sidle or self.moving):
            return
        paces, steps = self._paces, dt / self._paces.step_time
        self.homing = self.homing and not (pace or turn or sidle)
        if self.homing:
            pace, turn = self._homewards(steps)
        elif pace < 0.0:
            pace *= BACKWARDS
        if self._aloft:
            self._since_jump, self._aloft = self._since_jump + dt, max(self._aloft - dt, 0.0)
        else:
            most, fast, braking, haste = steps / _SPEEDING_UP, 1.0, 1.0, 1.0
            if self.pace > 1.0 or pace > 2.0:  # it runs, or is about to
                fast = max(self.pace, 1.0)
                braking, haste = min(fast, 2.6), min(max(fast, 0.5 * pace), 2.0)
            self.pace += clamp(pace - self.pace, -most * braking, most * haste)
            if sidle or self.sidle:
                self.sidle += clamp(sidle / fast - self.sidle, -1.5 * most, 1.5 * most)
            turn /= math.sqrt(fast)  # a runner's turn is wider
            self.turn += clamp(turn - self.turn, -steps / _TURNING_UP, steps / _TURNING_UP)
        angle, distance = self.turn * paces.top_yaw_rate * dt, self.pace * paces.top_speed * dt
        aside = self.sidle * SIDEWAYS * paces.top_speed * dt
        self.place = out_of(self.place, (distance, aside + distance * angle / 2, angle))

    def _homewards(self, steps: float) -> tuple[float, float]:
        """The pace and turn that walk to the origin and face the front, ending in a shuffle."""
        x, y, heading = into(self.place, ZERO)
        step_length = self._paces.top_speed * self.step_time
        away = math.hypot(x, y) / step_length  # steps
        if away > 0.3:
            bearing = math.atan2(y, x)
            pace = min(0.8, 0.45 * away) * max(1.0 - abs(bearing) / 0.9, 0.0)
            return pace, clamp(2.0 * bearing, -1.0, 1.0)
        if away < 0.01 and abs(heading) < 0.02 and abs(self.pace) + abs(self.turn) < 0.4:
            self.place, self.pace, self.turn, self.homing = ZERO, 0.0, 0.0, False
            return 0.0, 0.0
        self.place = out_of(self.place, shortened((x, y, 0.0), _SHUFFLE * step_length * steps))
        return 0.0, math.copysign(min(math.sqrt(abs(heading) / 0.45), 1.0), heading)


class Reins:
    """Reads steering from a hand. While it is centred, two fingers can walk instead."""

    def __init__(self, grip: HandGrip) -> None:
        self.grip = grip
        self.lifted: int | None = None  # the foot whose finger is up
        self.lift = 0.0  # from 0 to 1
        self._last: int | None = None
        self._beat = self._since = 0.0  # seconds between the fingers' steps, and since the last
        self._idle = _FINGERS_REST  # seconds since
        self._offset, self._was_low, self._still = grip.offset, True, 0.0
        self._velocity = self._flick = ZERO  # the hand's, and its fastest on this way up
        self._asked, self.offset = ZERO, grip.offset  # the hand's, when it last steered
        left, right = grip.flexions
        self._level = left - right

    @property
    def fingers_lead(self) -> bool:
        return self._idle < _FINGERS_REST

    def steer(self, route: Route, dt: float) -> None:
        """Advances the route. Left is the puppet's own left, wherever it is seen from."""
        offset = self.offset = self.grip.offset
        if flick := self._watch_flick(offset, dt):
            route.flick(flick)
        if self._flick[2] < FLICK_SPEED:  # the forward part of a flick is not a push
            self._asked = self._setpoints(offset, route.step_time, dt)
        route.step(self._asked[0], self._asked[1], dt, self._asked[2])

    def _setpoints(self, offset: Vec, step_time: float, dt: float) -> Vec:
        (ahead, left, height), roll, sidle = offset, self.grip.tilt, 0.0
        if (beyond := abs(roll) - TILT_FROM) > 0.0:
            sidle = -math.copysign(min(beyond / (FULL_TILT - TILT_FROM), 1.0), roll)
        pace = 0.0 if self.grip.withdrawing else pace_at(ahead)
        if pace or sidle:
            self.lifted, self._beat, self._idle = None, 0.0, _FINGERS_REST
            if height < -0.03 and pace > 0.0:
                pace *= 1.0 - _SNEAKING * smoothstep(-height, 0.03, 0.07)
        else:
            self._watch_fingers(step_time, dt)
            if self._since < 1.1 * self._beat:
                pace = _FINGER_STEP * step_time / self._beat
        return (pace, deflection(left), sidle)

    def _watch_flick(self, offset: Vec, dt: float) -> Vec | None:
        """The hand's velocity in an upward flick, once that has peaked; otherwise None."""
        self._still += dt
        if self._still < 0.012:  # over less, a tracker's noise would pass for speed
            return None
        before, self._velocity = self._velocity, scale(sub(offset, self._offset), 1 / self._still)
        self._offset, self._still, rising = offset, 0.0, self._velocity[2]
        if rising > self._flick[2]:
            self._flick = self._velocity
        flick = self._flick
        if rising < 0.25 * FLICK_SPEED:
            self._flick = ZERO
        has_peaked = rising < 1.05 * before[2] or offset[2] > 3 * FLICK_HEIGHT
        if offset[2] < FLICK_HEIGHT:
            self._was_low = True
        elif self._was_low and flick[2] > FLICK_SPEED and has_peaked:
            self._was_low = False
            return flick
        return None

    def _watch_fingers(self, step_time: float, dt: float) -> None:
        """Times the beat of two fingers that lift in turn, which sets the pace."""
        left, right = self.grip.flexions
        lead = left - right - self._level
        higher, size = (1, -lead) if lead < 0.0 else (0, lead)
        self._since += dt
        if size < _FINGER_LANDS or higher != self.lifted:
            self.lifted = None
        if self.lifted is None and size > _FINGER_LIFTS:
            strides = self.fingers_lead and higher != self._last
            self._beat = clamp(self._since, 0.8 * step_time, 1.5 * step_time) if strides else 0.0
            self._since = 0.0
            self.lifted = self._last = higher
        self.lift = clamp(size / 2.0, 0.0, 1.0)
        self._idle = self._idle + dt if self.lifted is None else 0.0
