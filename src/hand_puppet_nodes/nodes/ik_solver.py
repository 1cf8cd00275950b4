"""goals to pose. It owns the character, and publishes its rig."""

from dataclasses import dataclass

from hand_puppet_nodes.formats.character import MANNEQUIN, load_character
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import GOALS, POSE, RIG
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class SolverSettings(Settings):
    character: str = setting(MANNEQUIN, "A glTF, GLB or VRM file, or mannequin.")
    roles: str = setting("", "A YAML map of `role: joint name` that overrides the roles found.")


class IkSolverNode(PuppetNode[SolverSettings]):
    NAME, DEFAULTS = "ik_solver", SolverSettings()

    def set_up(self) -> None:
        self._pose, self._description = self.outlet(POSE), self.outlet(RIG)
        self.apply(self.settings)
        self.listen(GOALS, self._step)

    def apply(self, settings: SolverSettings) -> None:
        self._rig = load_character(settings.character, settings.roles).rig
        self._stage = IkSolver(self._rig)
        self._description.send(self._rig)

    def state(self) -> tuple[Level, str]:
        return Level.OK, f"Posing {self._rig.name}"

    def _step(self, goals: Goals) -> None:
        if goals.fit(self._rig):
            self._pose.send(self._stage.step(goals))
            self.count_frame(goals.stamp)
