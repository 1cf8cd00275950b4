"""A character as the graph knows it: no mesh, only what moving it needs."""

from dataclasses import dataclass
from functools import cached_property

import msgspec

from hand_puppet_nodes.rig.bulk import Bulk
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton


class MeshSource(msgspec.Struct, frozen=True):
    path: str  # a file, or "mannequin"
    nodes: list[int]  # the glTF node of each joint
    placement: list[list[float]]  # 4x4 rows, from the file's space to the world


@dataclass(frozen=True, eq=False)
class Rig:
    """A humanoid that stands on the origin and faces +x."""

    id: int
    name: str
    skeleton: Skeleton
    roles: Roles
    bulk: Bulk
    mesh: MeshSource

    def pair(self, part: str) -> tuple[int, int]:
        """The left and the right joint of a part such as "Hand"."""
        return self.roles["left" + part], self.roles["right" + part]

    @cached_property
    def chest(self) -> int:
        """The top of the spine, which carries the arms and the head."""
        fork = self.skeleton.fork(*self.pair("UpperArm"), self.roles["head"])
        return self.roles["spine"] if fork is None else fork

    @cached_property
    def arm_length(self) -> float:
        return self._shorter(ARM)

    @cached_property
    def leg_length(self) -> float:
        return self._shorter(LEG)

    def limb_length(self, side: str, parts: tuple[str, str, str]) -> float:
        upper, lower, end = (self.roles[side + part] for part in parts)
        return self.skeleton.distance(upper, lower) + self.skeleton.distance(lower, end)

    def _shorter(self, parts: tuple[str, str, str]) -> float:
        return min(self.limb_length(side, parts) for side in SIDES)
