"""The rig: all that the nodes need to move a character, without its mesh."""

import re
from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.build import Build, build_of
from hand_puppet_nodes.rig.collision_shapes import CollisionShapes
from hand_puppet_nodes.rig.face import NO_FACE, FaceRig
from hand_puppet_nodes.rig.followers import Follower
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES, Roles, spelling
from hand_puppet_nodes.rig.skeleton import Skeleton

NOT_HUMANOID = "not a humanoid; name the joints in a role map if it is one"
_PEG = 0.005  # leg lengths
_LONG = 1.4  # a long body's stature, over half of its length


class MeshSource(msgspec.Struct, frozen=True):
    """Where a rig's mesh is, and how the nodes of that file follow the rig's joints."""

    path: str  # a file, or "mannequin"
    nodes: list[int]  # the glTF node of each joint, or -1 if it has none
    placement: list[list[float]]  # 4x4 rows, from the file's space to the world
    followers: list[Follower] = []  # twist bones, copies of the armature, and the like
    springs: list[int] = []  # the nodes at which a VRM's spring bones begin
    # None in a rig that was stored without one; the model then gives it.
    face: FaceRig | None = None

    @property
    def carried(self) -> dict[int, int]:
        """The joint that moves each node."""
        own = {node: joint for joint, node in enumerate(self.nodes) if node >= 0}
        return own | {follower.node: follower.joint for follower in self.followers}


@dataclass(frozen=True, eq=False)
class Rig:
    """A character at rest on the origin, facing +x. A creature may have no role but hips."""

    id: int
    name: str
    skeleton: Skeleton
    roles: Roles
    collision_shapes: CollisionShapes
    mesh: MeshSource
    problem: str = ""  # why it is not a humanoid

    @property
    def is_humanoid(self) -> bool:
        return not self.problem

    @property
    def face(self) -> FaceRig:
        return self.mesh.face or NO_FACE

    @property
    def nearly_humanoid(self) -> bool:
        """Whether it seems meant as a humanoid, in which case `problem` says what it lacks."""
        return self.problem not in ("", NOT_HUMANOID)

    def require_humanoid(self, purpose: str) -> None:
        if self.problem:
            raise PuppetError(f"{purpose} needs a humanoid, and {self.name} is {self.problem}")

    @cached_property
    def build(self) -> Build:
        return build_of(self.skeleton, self.roles)

    @cached_property
    def parts(self) -> dict[str, int]:
        """Its roles, plus the parts found by shape: `chest`, `tail`, `leftForepaw` and so on."""
        whole = {"head": self.roles["hips"], "chest": self.chest}
        return whole | self.build.parts | self.roles

    def find(self, name: str) -> int:
        """The joint with this role, name, index (`#12`) or part name, tried in that order."""
        if name in self.roles:
            return self.roles[name]
        if name not in self.skeleton.names:
            if re.fullmatch(r"#\d{1,4}", name):
                return int(name[1:])
            for part, joint in self.parts.items():
                if part.lower() == spelling(name):
                    return joint
        return self.skeleton.find(name)

    @cached_property
    def stature(self) -> float:
        """Its height in metres. A long, low body gets a height in proportion to its length."""
        if self.is_humanoid:
            return self.collision_shapes.head.centre[2] + self.collision_shapes.head.half[2]
        whole = self.collision_shapes.trunk
        return max(whole.centre[2] + whole.half[2], _LONG * max(whole.half[:2]))

    def pair(self, part: str) -> tuple[int, int]:
        """The left and the right joint of a part such as "Hand"."""
        return self.roles["left" + part], self.roles["right" + part]

    @cached_property
    def chest(self) -> int:
        """The top of the spine, which carries the arms and the head."""
        if not self.is_humanoid:
            return self.build.chest
        fork = self.skeleton.fork(*self.pair("UpperArm"), self.roles["head"])
        return self.roles["spine"] if fork is None else fork

    @cached_property
    def arm_length(self) -> float:
        return self._shorter(ARM)

    @cached_property
    def leg_length(self) -> float:
        return self._shorter(LEG)

    def ball(self, side: str) -> Floats:
        """The offset at rest from an ankle to the toe joint, or else to the front of the sole."""
        at = self.skeleton.positions
        ankle = self.roles[side + "Foot"]
        sole = self.collision_shapes.left_foot
        if side + "Toes" in self.roles:
            return np.asarray(at[self.roles[side + "Toes"]] - at[ankle])
        ahead = sole.centre[0] + 0.8 * sole.half[0] - at[ankle, 0]
        is_peg = self.mesh.nodes[ankle : ankle + 1] == [-1]  # which has nothing to roll over
        return np.array([_PEG * self.leg_length if is_peg else ahead, 0, -at[ankle, 2]])

    def limb_length(self, side: str, parts: tuple[str, str, str]) -> float:
        upper, lower, end = (self.roles[side + part] for part in parts)
        return self.skeleton.distance(upper, lower) + self.skeleton.distance(lower, end)

    def _shorter(self, parts: tuple[str, str, str]) -> float:
        if not self.is_humanoid:
            return min((leg.length for leg in self.build.legs), default=self.stature / 2)
        return min(self.limb_length(side, parts) for side in SIDES)
