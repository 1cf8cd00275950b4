"""The body in the arms scheme, which leans, crouches and steps to follow a long reach."""

import math
from typing import NamedTuple

from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    add,
    clamp,
    length,
    moved,
    scale,
    shortened,
)
from hand_puppet_nodes.performance.marionette.arms import bowed
from hand_puppet_nodes.performance.marionette.stance import OUTWARD, Pair, Stance, within_stride

# In arm lengths of reach beyond the arm's own.
_STEPS_OUT, _STEPS_BACK = 0.35, 0.12
_FARTHEST = 0.8
_LEAN = 0.65  # radians per arm length


class Posture(NamedTuple):
    offset: Vec  # of the pelvis
    lean: Vec  # roll, pitch and yaw of the chest
    glance: Vec  # the same of the head, which turns towards a raised hand
    feet: Pair


class Reach:
    def __init__(self, stance: Stance) -> None:
        self._stance, self._feet, self._lunging = stance, stance.home, False

    def wrist(self, arm: int, offset: Vec) -> Vec:
        """A wrist relative to its shoulder, for a hand's `offset`. It may be out of reach."""
        return bowed(self._stance, add(self._stance.hanging[arm], offset))

    def step(self, wrists: dict[int, Vec]) -> Posture:
        stance, pull, twist, gaze = self._stance, ZERO, 0.0, ZERO
        for arm, wrist in wrists.items():
            extension = length(wrist) / stance.arm
            gaze = moved(gaze, wrist, clamp(1.0 + wrist[2] / stance.arm, 0.0, 1.0) / stance.arm)
            if extension > 1.0:
                beyond = scale(wrist, (extension - 1.0) / (extension * stance.arm))
                pull, twist = add(pull, beyond), twist - OUTWARD[arm] * beyond[0]
        x, y, z = shortened(pull, _FARTHEST)
        self._place_feet(x, y)
        low = min(z, 0.0)
        lean = (-_LEAN * y, _LEAN * (max(x, -0.3) - 0.7 * low), math.tanh(twist) * _LEAN)
        glance = (
            0.4 * lean[0],
            0.5 * lean[1] - 0.25 * math.tanh(gaze[2]),
            0.55 * math.tanh(gaze[1]),
        )
        return Posture(scale((x, y, low), 0.5 * stance.arm), lean, glance, self._feet)

    def _place_feet(self, x: float, y: float) -> None:
        """Steps out once, with the foot on the side of the reach, and back when the reach ends."""
        stance, far = self._stance, math.hypot(x, y)
        if self._lunging and far < _STEPS_BACK:
            self._feet, self._lunging = stance.home, False
        elif not self._lunging and far > _STEPS_OUT:
            foot, feet = int(y < 0.0), list(stance.home)
            setpoint = add(feet[foot], scale((x, y, 0.0), 0.8 * stance.stride / far))
            feet[foot] = within_stride(stance, foot, setpoint, feet[1 - foot])
            self._feet, self._lunging = (feet[0], feet[1]), True
