"""Arms from one hand: a finger chooses the arm that follows it, and a second adds the other."""

import math

from hand_puppet_nodes.geometry.vectors import Vec, add, smoothstep
from hand_puppet_nodes.performance.hands.frame import MIDDLE
from hand_puppet_nodes.performance.marionette.stance import OUTWARD, Stance

_TAKES, _DROPS = -0.2, -0.5  # flexions: a finger holds its arm unless it is bent


class Arms:
    """Which arms the second hand holds, and where it puts their wrists. Arm 0 is the left."""

    def __init__(self, stance: Stance) -> None:
        self._stance = stance
        self.held: list[int] = []  # the arm that follows, then the one that mirrors it

    def step(
        self, flexions: tuple[float, float], fingers: tuple[int, int], offset: Vec
    ) -> dict[int, Vec]:
        """The wrist of each held arm, relative to its shoulder."""
        self.held = [arm for arm in self.held if flexions[arm] > _DROPS]
        # If both come at once the middle finger leads, so that moving the hand out spreads them.
        for arm in (0, 1) if fingers[0] == MIDDLE else (1, 0):
            if arm not in self.held and flexions[arm] > _TAKES:
                self.held.append(arm)
        x, y, z = offset
        return {
            arm: self._comfortable(arm, add(self._stance.hanging[arm], (x, sign * y, z)))
            for arm, sign in zip(self.held, (1.0, -1.0), strict=False)
        }

    def _comfortable(self, arm: int, wrist: Vec) -> Vec:
        x, y, z = wrist
        arm_length, outward = self._stance.arm, OUTWARD[arm]
        if len(self.held) == 2:  # hands meet in the middle, and do not pass through each other
            inmost = 0.09 * arm_length - abs(self._stance.shoulder_offsets[arm][1])
            y = outward * max(outward * y, inmost)
        return bowed(self._stance, (x, y, z))


def bowed(stance: Stance, wrist: Vec) -> Vec:
    """Moves a wrist forward as it nears shoulder height, so that it passes in front."""
    (x, y, z), arm_length = wrist, stance.arm
    nearness = 1.0 - smoothstep(math.hypot(y, z), 0.15 * arm_length, 0.92 * arm_length)
    return (x + 0.55 * arm_length * nearness, y, z)
