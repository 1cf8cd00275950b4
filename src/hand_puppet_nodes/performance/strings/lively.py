"""The step of the node balance_controller: balance or gait, and then secondary motion."""

from dataclasses import dataclass, replace

import numpy as np

from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.performance.marionette.balance import BalanceController
from hand_puppet_nodes.performance.marionette.life import Life
from hand_puppet_nodes.performance.marionette.settings import BalanceSettings
from hand_puppet_nodes.performance.marionette.support import Support
from hand_puppet_nodes.performance.marionette.walking.ground import FLAT, Ground
from hand_puppet_nodes.performance.strings.gaits import Trotter, can_walk
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.settings import setting


@dataclass(frozen=True)
class LivelySettings(BalanceSettings):
    follow_through: float = setting(
        0.0, "How much loose arms, tails and ears swing on; 1 is natural.", within=(0, 2)
    )
    breathing: float = setting(
        0.0, "How deeply the character breathes when idle; 1 is natural.", within=(0, 2)
    )


class LivelyBalancer:
    """Balances a humanoid or walks a quadruped, and adds follow-through and breathing."""

    def __init__(self, rig: Rig, settings: LivelySettings, ground: Ground = FLAT) -> None:
        self._id, self._settings, self._life = rig.id, settings, Life(rig)
        self._balance = BalanceController(rig, settings, ground) if rig.is_humanoid else None
        self._trotter = Trotter(rig) if can_walk(rig) and not rig.is_humanoid else None

    def configure(self, settings: LivelySettings) -> None:
        if self._balance:
            self._balance.configure(settings)
        self._settings = settings

    def stand_on(self, ground: Ground) -> None:
        if self._balance:
            self._balance.stand_on(ground)

    def restart(self) -> None:
        self._life.restart()
        if mover := self._balance or self._trotter:
            mover.restart()

    def step(self, goals: Goals) -> Goals:
        if self._balance:
            own = self._balance.step(goals)
        else:
            own = replace(self._trotter.step(goals) if self._trotter else goals, rig=self._id)
        return self._life.step(own, self._settings.follow_through, self._settings.breathing)

    def support(self, stamp: int) -> Support:
        if self._balance:
            return self._balance.support(stamp)
        return Support(stamp, np.zeros((0, 3), np.float32))
