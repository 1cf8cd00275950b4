"""A character for posing, with forward and inverse kinematics on local poses.

kernels.py describes a local pose.
"""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, quat, rotate
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, sub, vec
from hand_puppet_nodes.posing import kernels, reaching
from hand_puppet_nodes.posing.anatomy import Anatomy, Limb
from hand_puppet_nodes.rig.outline import outline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import Skin


class Body:
    """A rig with its skin. `face`, `reach` and `put` change a local pose in place."""

    def __init__(self, rig: Rig, skin: Skin) -> None:
        self.rig, self.skin, self.anatomy = rig, skin, Anatomy(rig)
        self._parents = rig.skeleton.parents.astype(np.int64)
        self._rest = np.ascontiguousarray(rig.skeleton.positions, float)
        self._rotations = np.ascontiguousarray(rig.skeleton.rotations, float)
        surface = outline(rig, skin)
        self._surface = (surface.points, surface.carriers, surface.weights, surface.joints)

    def placed(self, local_pose: Floats) -> Floats:
        """(n, 7): each joint's world position, and its world rotation from rest."""
        return kernels.placed(self._parents, self._rest, self.anatomy.hips, local_pose)

    def pose(self, local_pose: Floats) -> Floats:
        """(n, 7): the local pose in the form of a `RigPose`'s joints."""
        pose, hips = np.empty((len(self._parents), 7), np.float32), self.anatomy.hips
        kernels.as_pose(self._parents, self._rest, self._rotations, hips, local_pose, pose)
        return pose

    def heights(self, local_pose: Floats) -> Floats:
        """(n,): the height of each joint's lowest point."""
        return kernels.lowest(self._rest, self.placed(local_pose), *self._surface)

    def lowest(self, local_pose: Floats, joints: list[int] | None = None) -> float:
        heights = self.heights(local_pose)
        return float((heights if joints is None else heights[joints]).min(initial=np.inf))

    def facing(self, local_pose: Floats, joint: int) -> Quat:
        """A joint's world rotation from rest."""
        return quat(self.placed(local_pose)[joint, 3:])

    def face(self, local_pose: Floats, joint: int, rotation: Quat) -> None:
        """Gives a joint this world rotation from rest, whatever its parent's."""
        reaching.face(self._parents, local_pose, joint, rotation)

    def reach(
        self, local_pose: Floats, bones: list[int], joint: int, target: Vec, spot: Vec = ZERO
    ) -> Vec:
        """Bends `bones` to bring a joint to `target`, and returns the shortfall.

        `spot` is an offset from the joint, at rest, to bring there instead.
        """
        world = self.placed(local_pose)
        if not bones:
            return sub(target, add(vec(world[joint]), rotate(quat(world[joint, 3:]), spot)))
        limb = self.anatomy.tops.get(bones[0])
        nearest = reaching.folded_reach(world, limb) if limb and joint == limb.end else 0.0
        ways = target, spot, self.anatomy.hinge(bones[0]), limb.front if limb else ZERO
        chain = np.array(bones, np.int64)
        return reaching.reach(
            self._parents, world, local_pose, chain, joint, np.array(ways, float), nearest
        )

    def put(self, local_pose: Floats, limb: Limb, place: Vec, rotation: Quat) -> None:
        """Puts a limb's end at a place, with this world rotation from rest."""
        self.reach(local_pose, limb.bones, limb.end, place)
        self.face(local_pose, limb.end, rotation)


def at_rest(rig: Rig) -> Floats:
    local_pose = np.tile(IDENTITY, (len(rig.skeleton.names) + 1, 1))
    local_pose[-1] = (*rig.skeleton.positions[rig.roles["hips"]], 0)
    return local_pose
