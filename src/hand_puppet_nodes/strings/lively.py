"""The whole of balance_controller's stage: balance for any character, and then life."""

from dataclasses import dataclass

from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.marionette.life import Life
from hand_puppet_nodes.marionette.settings import BalanceSettings
from hand_puppet_nodes.marionette.support import Support
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.settings import setting
from hand_puppet_nodes.strings.carrying import balancer


@dataclass(frozen=True)
class LivelySettings(BalanceSettings):
    follow_through: float = setting(
        0.0, "How much loose arms, tails and ears swing on; 1 is natural.", within=(0, 2)
    )
    breathing: float = setting(
        0.0, "How deeply it breathes when idle; 1 is natural.", within=(0, 2)
    )

    def of_balance(self) -> BalanceSettings:
        return BalanceSettings(**{name: getattr(self, name) for name in BalanceSettings.rules()})


class LivelyBalancer:
    def __init__(self, rig: Rig, settings: LivelySettings) -> None:
        self._balancer, self._life = balancer(rig, settings.of_balance()), Life(rig)
        self._settings = settings

    def configure(self, settings: LivelySettings) -> None:
        self._balancer.configure(settings.of_balance())
        self._settings = settings

    def restart(self) -> None:
        self._balancer.restart()
        self._life.restart()

    def step(self, goals: Goals) -> Goals:
        amounts = self._settings.follow_through, self._settings.breathing
        return self._life.step(self._balancer.step(goals), *amounts)

    def support(self, stamp: int) -> Support:
        return self._balancer.support(stamp)
