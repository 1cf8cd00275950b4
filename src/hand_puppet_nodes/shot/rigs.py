"""An actor's rig, with all that evaluating a shot needs of it."""

from functools import cached_property

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.geometry.vectors import DOWN, ZERO, Vec, moved, scale, sub, unit
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.motion.parts import parts_of
from hand_puppet_nodes.performance.strings.lively import LivelyBalancer, LivelySettings
from hand_puppet_nodes.posing.body import Body, at_rest
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.rig.collision_shapes import Box, CollisionShapes
from hand_puppet_nodes.rig.rig import NOT_HUMANOID, MeshSource, Rig
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_PALM = 0.15, 0.07  # arm lengths from the wrist: along the hand, and out of its palm


def rigid_rig(number: int, name: str, box: Box, mesh: MeshSource) -> Rig:
    """The rig of a prop or a camera: one joint, which carries its whole model."""
    skeleton = Skeleton(("root",), np.array([-1]), np.zeros((1, 3)), np.array([IDENTITY]))
    return Rig(
        number, name, skeleton, {"hips": 0}, CollisionShapes(box, box, box, 0.0), mesh, NOT_HUMANOID
    )


CAMERA = rigid_rig(1, "camera", Box(ZERO, (0.1,) * 3), MeshSource("camera", [], np.eye(4).tolist()))


class ActorRig:
    """A rig with its body, its parts and its standing pose."""

    def __init__(self, rig: Rig, skin: Skin) -> None:
        self.rig, self.body, self.parts = rig, Body(rig, skin), parts_of(rig)
        self.hips, self.is_rigid = rig.roles["hips"], len(rig.skeleton.names) == 1
        self._masks: dict[tuple[str, ...], Flags] = {}

    @cached_property
    def standing(self) -> Floats:
        """The local pose below all tracks, which is how the puppet stands with no hands on it."""
        rig = self.rig
        if self.is_rigid:
            return at_rest(rig)
        goals = LivelyBalancer(rig, LivelySettings()).step(Goals.of(0, rig.id, []))
        return local_poses_of(rig, IkSolver(rig).step(goals).joints).astype(float)

    def mask(self, parts: tuple[str, ...]) -> Flags:
        """Flags, (n + 1,), for the local pose's rows in these parts. Unknown parts are ignored."""
        if parts not in self._masks:
            self._masks[parts] = rows = np.zeros(len(self.rig.skeleton.names) + 1, bool)
            rows[self.parts.joints(parts)] = True
            rows[-1] = rows[self.hips]
        return self._masks[parts]

    def joint(self, part: str) -> int:
        """A part's joint, or the hips if the part is empty or this rig lacks it."""
        try:
            return self.body.anatomy.find(part) if part else self.hips
        except PuppetError:
            return self.hips

    def middle(self, joint: int) -> Vec:
        """The offset at rest from a joint to a hand's grip, or to the middle of a head or prop."""
        rig, limb, at = self.rig, self.body.anatomy.ends.get(joint), self.rig.skeleton.position
        if self.is_rigid or joint == rig.roles.get("head"):
            return sub(rig.collision_shapes.head.centre, at(joint))
        if limb is None or limb.is_leg:
            return ZERO
        along = scale(unit(sub(at(joint), at(limb.middle)), DOWN), _PALM[0] * rig.arm_length)
        return moved(along, limb.underside, _PALM[1] * rig.arm_length)
