"""The step that balances the puppet and makes it walk: `goals/raw` to `goals`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import BALANCE, GOALS, GROUND, RAW_GOALS, RIG
from hand_puppet_nodes.motion.cues import Action
from hand_puppet_nodes.performance.marionette.walking.ground import FLAT, Ground
from hand_puppet_nodes.performance.marionette.walking.style import read_style
from hand_puppet_nodes.performance.strings.lively import LivelyBalancer, LivelySettings
from hand_puppet_nodes.pipeline.styles import settled_style
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.step_node import StepNode
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class UseStyle(Settings):
    style: str = setting(
        "neutral", "A preset's name, or a learnt stride as the parameter `style` holds it."
    )


class BalanceControllerNode(StepNode[LivelySettings]):
    NAME, DEFAULTS = "balance_controller", LivelySettings()

    def set_up(self) -> None:
        self.settings = replace(self.settings, style=settled_style(self.settings.style))
        super().set_up()
        LivelyBalancer(bare_mannequin(), self.settings)  # compile before frames flow
        self._balancer: LivelyBalancer | None = None
        self._goals, self._balance = self.publisher(GOALS), self.publisher(BALANCE)
        self._ground = FLAT
        self.subscribe(GROUND, self._take_ground)
        self.subscribe(RIG, self._take_rig)
        self.subscribe(RAW_GOALS, self._step)

    def change(self, values: Mapping[str, object]) -> None:
        if isinstance(given := values.get("style"), str):
            values = {**values, "style": settled_style(given)}
        super().change(values)

    def apply(self, settings: LivelySettings) -> None:
        read_style(settings.style)  # so that it is refused now, on any rig or none
        if self._balancer:
            self._balancer.configure(settings)

    def act(self, action: Action) -> None:
        if self._balancer and action == "restart":
            self._balancer.restart()

    def state(self) -> tuple[Level, str]:
        return (Level.OK, "Balancing") if self._balancer else (Level.WARN, "Waiting for the rig")

    def _take_rig(self, rig: Rig) -> None:
        self._balancer, self._rig = LivelyBalancer(rig, self.prompter.settings, self._ground), rig

    def _take_ground(self, ground: Ground) -> None:
        self._ground = ground
        if self._balancer:
            self._balancer.stand_on(ground)

    @command("use_style")
    def _use_style(self, arguments: UseStyle) -> str:
        """Sets `style` to a preset or a learnt stride. It does not accept a file."""
        style = read_style(arguments.style)
        self.set_parameters({"style": arguments.style})
        return f"The style is {style if isinstance(style, str) else style.name}"

    def _step(self, raw: Goals) -> None:
        self.reach(raw.stamp)
        if self._balancer and raw.fit(self._rig):
            goals = self._balancer.step(raw)
            self.count_frame(goals.stamp)
            self._goals.send(goals)
            self._balance.send(self._balancer.support(goals.stamp))
