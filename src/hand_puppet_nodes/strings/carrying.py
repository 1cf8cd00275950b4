"""The balance stage for any character."""

import numpy as np

from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.marionette.balance import BalanceController
from hand_puppet_nodes.marionette.settings import BalanceSettings
from hand_puppet_nodes.marionette.support import Support
from hand_puppet_nodes.rig.rig import Rig


class Unbalanced:
    """A creature's goals are smooth already, and it cannot fall, so they go on as they came."""

    def __init__(self, rig: Rig) -> None:
        self._id = rig.id

    def configure(self, settings: BalanceSettings) -> None:
        """None applies."""

    def restart(self) -> None:
        """It keeps nothing."""

    def step(self, goals: Goals) -> Goals:
        return Goals(goals.stamp, self._id, goals.table)

    def support(self, stamp: int) -> Support:
        return Support(stamp, np.zeros((0, 3), np.float32))


Balancer = BalanceController | Unbalanced


def balancer(rig: Rig, settings: BalanceSettings) -> Balancer:
    return BalanceController(rig, settings) if rig.is_humanoid else Unbalanced(rig)
