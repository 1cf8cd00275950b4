"""goals/raw to goals."""

from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import BALANCE, GOALS, RAW_GOALS, RIG
from hand_puppet_nodes.motion.cues import Action
from hand_puppet_nodes.performance.strings.lively import LivelyBalancer, LivelySettings
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.stage_node import StageNode


class BalanceControllerNode(StageNode[LivelySettings]):
    NAME, DEFAULTS = "balance_controller", LivelySettings()

    def set_up(self) -> None:
        super().set_up()
        LivelyBalancer(bare_mannequin(), self.settings)  # compile before frames flow
        self._stage: LivelyBalancer | None = None
        self._goals, self._balance = self.publisher(GOALS), self.publisher(BALANCE)
        self.subscribe(RIG, self._take_rig)
        self.subscribe(RAW_GOALS, self._step)

    def apply(self, settings: LivelySettings) -> None:
        if self._stage:
            self._stage.configure(settings)

    def act(self, action: Action) -> None:
        if self._stage and action == "restart":
            self._stage.restart()

    def state(self) -> tuple[Level, str]:
        return (Level.OK, "Balancing") if self._stage else (Level.WARN, "Waiting for the rig")

    def _take_rig(self, rig: Rig) -> None:
        self._stage, self._rig = LivelyBalancer(rig, self.prompter.settings), rig

    def _step(self, raw: Goals) -> None:
        self.reach(raw.stamp)
        if self._stage and raw.fit(self._rig):
            goals = self._stage.step(raw)
            self.count_frame(goals.stamp)
            self._goals.send(goals)
            self._balance.send(self._stage.support(goals.stamp))
