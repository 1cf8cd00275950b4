"""The feet as they really move: one at a time, unweighted first, and never along the floor."""

import math

from hand_puppet_nodes.geometry.vectors import Vec, lerp, smoothstep
from hand_puppet_nodes.marionette.settings import BalanceSettings
from hand_puppet_nodes.marionette.stance import Stance
from hand_puppet_nodes.marionette.support import shift_onto
from hand_puppet_nodes.marionette.tracking import Tracker

# In leg lengths.
_GROUNDED = 0.004  # a goal this low is on the floor
_NEAR = 0.03  # a foot this near its goal does not step again
_FREE_FROM, _FREE_BY = 0.03, 0.065  # heights over which a foot becomes free to travel
_CLEARANCE = 0.1
_PRESS = 0.02  # a landing foot aims this far under the floor, so that it arrives
_HIGHEST = 0.55


class Footing:
    def __init__(self, stance: Stance) -> None:
        self._stance = stance
        self.feet = list(stance.home)
        self._swinging: int | None = None
        self._unloading: int | None = None  # about to swing, once its weight is off it
        self._travelling = False
        self._last = 1
        self._path = Tracker(self.feet[0], 1.0)

    @property
    def planted(self) -> list[Vec]:
        return [place for foot, place in enumerate(self.feet) if foot != self._swinging]

    @property
    def bearing(self) -> list[Vec]:
        """The feet that the weight should go to."""
        free = (self._swinging, self._unloading)
        return [place for foot, place in enumerate(self.feet) if foot not in free]

    @property
    def grounds(self) -> list[Vec]:
        """Where each foot would be if it came straight down."""
        return [(x, y, self._stance.ankle_height) for x, y, _ in self.feet]

    def step(
        self, wishes: list[Vec | None], mass: Vec, crouch: float, tuning: BalanceSettings, dt: float
    ) -> None:
        """`mass` is the centre of mass, and `crouch` how far the pelvis is below standing."""
        goals = [self._attainable(foot, wish, crouch) for foot, wish in enumerate(wishes)]
        if self._swinging is None:
            foot = self._unloading = self._next_foot(goals)
            if foot is not None and not any(shift_onto(self._stance, self.bearing, mass, 0.85)):
                self._swinging, self._last, self._unloading = foot, foot, None
                self._path = Tracker(self.feet[foot], tuning.track_time)
        if self._swinging is not None:
            self._swing(self._swinging, goals[self._swinging], tuning, dt)

    def _attainable(self, foot: int, wish: Vec | None, crouch: float) -> Vec:
        stance = self._stance
        if wish is None:
            return self.grounds[foot]
        x, y, floor = stance.within_stride(foot, wish, self.feet[1 - foot])
        headroom = max(_HIGHEST * stance.leg - crouch, _CLEARANCE * stance.leg)
        lift = headroom * math.tanh((wish[2] - floor) / headroom)
        return (x, y, floor + (lift if lift > _GROUNDED * stance.leg else 0.0))

    def _next_foot(self, goals: list[Vec]) -> int | None:
        order = (1 - self._last, self._last)
        highest = max(order, key=lambda foot: goals[foot][2])
        if goals[highest][2] > self._stance.ankle_height:
            return highest
        return next((foot for foot in order if self._distance(foot, goals[foot]) > _NEAR), None)

    def _distance(self, foot: int, goal: Vec) -> float:
        x, y, _ = self.feet[foot]
        return math.hypot(goal[0] - x, goal[1] - y) / self._stance.leg

    def _swing(self, foot: int, goal: Vec, tuning: BalanceSettings, dt: float) -> None:
        leg, floor, before = self._stance.leg, self._stance.ankle_height, self.feet[foot]
        self._travelling = self._distance(foot, goal) > _NEAR * (0.5 if self._travelling else 0.9)
        height = max(goal[2], floor + _CLEARANCE * leg) if self._travelling else goal[2]
        landing = height <= floor
        freedom = smoothstep((before[2] - floor) / leg, _FREE_FROM, _FREE_BY)
        x, y, _ = lerp(before, goal, freedom)
        aim = (x, y, floor - _PRESS * leg if landing else height)
        place = self._path.follow(aim, 1.5 * tuning.track_time, tuning.foot_speed * leg, dt)
        freedom = smoothstep((min(before[2], place[2]) - floor) / leg, _FREE_FROM, _FREE_BY)
        x, y, _ = lerp(before, place, freedom)
        self.feet[foot] = self._path.position = (x, y, max(place[2], floor))
        if landing and place[2] <= floor:
            self._swinging = None
