"""hands to goals/raw."""

from typing import Any

from hand_puppet_nodes.animation.cues import Action
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.stage import StageNode
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.marionette.fingers import warm_up
from hand_puppet_nodes.marionette.mapper import Controls, PuppetMapper, View
from hand_puppet_nodes.marionette.settings import MapperSettings
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import CONTROLS, HANDS, RAW_GOALS, RIG, VIEW
from hand_puppet_nodes.rig.rig import Rig


class PuppetMapperNode(StageNode[MapperSettings]):
    NAME, DEFAULTS = "puppet_mapper", MapperSettings()

    def set_up(self) -> None:
        super().set_up()
        warm_up()
        self._stage: PuppetMapper | None = None
        self._shown: Controls | None = None
        self._goals, self._controls = self.outlet(RAW_GOALS), self.outlet(CONTROLS)
        self.listen(RIG, self._take_rig)
        self.listen(VIEW, self._look)
        self.listen(HANDS, self._step)
        self.verb("recentre", self._recentre)

    def apply(self, settings: MapperSettings) -> None:
        if self._stage:
            self._stage.configure(settings)
            self._show_controls(self._stage)

    def act(self, action: Action) -> None:
        if self._stage and action:
            (self._stage.restart if action == "restart" else self._stage.recentre)()

    def describe(self, settings: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
        # The side, not "camera", so that watching a replay from elsewhere leaves it as it was.
        side = {"view": self._shown.view} if self._shown else {}
        return super().describe(settings | side, chosen)

    def state(self) -> tuple[Level, str]:
        if self._shown is None:
            return Level.WARN, "Waiting for the rig"
        return Level.OK, f"Mapping for the {self._shown.view} view"

    def _take_rig(self, rig: Rig) -> None:
        if self._stage:
            self._stage.change_rig(rig)
        else:
            self._stage = PuppetMapper(rig, self.prompter.settings)
            self._show_controls(self._stage)
            self.announce()

    def _look(self, view: View) -> None:
        if self._stage:
            self._stage.look(view)
            if self._stage.controls() != self._shown:
                self._show_controls(self._stage)
                self.announce()

    def _step(self, frame: HandFrame) -> None:
        self.reach(frame.stamp)
        if self._stage:
            goals = self._stage.step(frame)
            self.count_frame(goals.stamp)
            self._goals.send(goals)

    def _recentre(self) -> str:
        if self._stage is None:
            raise PuppetError("there is no rig yet")
        self._stage.recentre()
        self.announce("recentre")
        return "Returning to the mark"

    def _show_controls(self, stage: PuppetMapper) -> None:
        if (controls := stage.controls()) != self._shown:
            self._shown = controls
            self._controls.send(controls)
