"""The character's own fingers, following the performer's."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.geometry.vectors import ZERO, smoothstep
from hand_puppet_nodes.ik.finger_goals import goals_of_rotations
from hand_puppet_nodes.ik.fingers import FingerIk
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.performance.hands.frame import GRACE, Hand, Side
from hand_puppet_nodes.performance.hands.model import synthetic_hand
from hand_puppet_nodes.performance.hands.shape import SteadyShape
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import SIDES

_TAKE_UP, _RELAX = 0.25, 0.6  # seconds


@dataclass
class Following:
    """The state of one of the character's hands, while it follows a performer's."""

    steady: SteadyShape
    presence: float = 0.0  # its weight, from 0 (relaxed) to 1
    unseen: float = 0.0  # seconds


class FingerControl:
    """Adds finger goals. Its only state is `following`, which can be passed on to another rig."""

    def __init__(self, rig: Rig, following: dict[str, Following]) -> None:
        self._rig, self.following = rig, following

    def step(self, goals: Goals, hands: tuple[Hand, ...], mirror: bool, dt: float) -> Goals:
        """`goals` plus those of the fingers.

        With `mirror`, each hand works the one that it faces.
        """
        if not (hands or self.following):
            return goals
        seen = {(h.side.other if mirror else h.side).name.lower(): h for h in hands if h.side}
        tables = [goals.table]
        for side in SIDES:
            if own := self._follow(side, seen.get(side), dt):
                solver, weight = self._solvers[side], smoothstep(own.presence, 0.0, 1.0)
                rotations, rests = solver.rotations(own.steady.shape), self._rig.skeleton.rotations
                tables.append(goals_of_rotations(solver.joints, rotations, rests, weight))
        return replace(goals, table=np.concatenate(tables))

    @cached_property
    def _solvers(self) -> dict[str, FingerIk]:
        return {side: FingerIk(self._rig.skeleton, self._rig.roles, side) for side in SIDES}

    def _follow(self, side: str, hand: Hand | None, dt: float) -> Following | None:
        own = self.following.get(side)
        if hand and hand.settled >= 1.0:
            own = self.following[side] = own or Following(SteadyShape(hand))
            own.steady.follow(hand, dt)
            own.presence, own.unseen = min(own.presence + dt / _TAKE_UP, 1.0), 0.0
        elif own:
            own.unseen += dt
            own.presence -= dt / _RELAX if own.unseen > GRACE else 0.0
            if own.presence <= 0.0:
                del self.following[side]
        return self.following.get(side)


def warm_up() -> None:
    """Compile before a live hand comes."""
    hand = synthetic_hand(Side.RIGHT, ZERO, IDENTITY, [0.0] * 5)
    FingerControl(bare_mannequin(), {}).step(Goals.of(0, 0, []), (hand,), False, 0.0)
