"""Feet from two fingers: the paper's equation 2, one foot at a time."""

from hand_puppet_nodes.geometry.vectors import UP, Vec, lerp, moved
from hand_puppet_nodes.performance.marionette.stance import Pair, Stance, foot_under, within_stride

_LIFTS, _LANDS = 0.06, 0.02  # flexions
_OUTPULLS = 0.12  # how much farther the other finger must extend to take over
_FULLY_UNDER_HIP = 0.2  # the flexion at which s reaches 1


class Legs:
    """Lifts the foot whose finger is extended, and plants it under its hip."""

    def __init__(self, stance: Stance) -> None:
        self._stance = stance
        self.planted = list(stance.home)
        self.lifted: int | None = None
        self._ground, self._s = self.planted[0], 0.0

    def step(self, theta: tuple[float, float], pelvis: Vec, full_height: float) -> Pair:
        """Both ankles, for the left and right fingers' flexions `theta`."""
        foot = self.lifted
        if foot is not None and (theta[foot] < _LANDS or theta[1 - foot] > theta[foot] + _OUTPULLS):
            self.planted[foot], foot = self._ground, None
        if foot is None and max(theta) > _LIFTS:
            foot, self._s = theta.index(max(theta)), 0.0
        self.lifted, feet = foot, list(self.planted)
        if foot is not None:
            under_hip = foot_under(self._stance, foot, pelvis)
            target = within_stride(self._stance, foot, under_hip, self.planted[1 - foot])
            self._s = max(self._s, min(theta[foot] / _FULLY_UNDER_HIP, 1.0))
            self._ground = lerp(self.planted[foot], target, self._s)
            feet[foot] = moved(self._ground, UP, theta[foot] * full_height)
        return feet[0], feet[1]
