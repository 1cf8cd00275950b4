"""The step that turns goals into a pose. It keeps nothing from one frame to the next."""

from functools import cached_property

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, arc, from_rotation_vector, rotate
from hand_puppet_nodes.geometry.vectors import DOWN, LEFT, cross, scale, sub, unit
from hand_puppet_nodes.ik.figure import describe_figure
from hand_puppet_nodes.ik.finger_goals import finger_flags
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.ik.kernels import SolverSkeleton, packed, solve_pose
from hand_puppet_nodes.ik.limb import describe_limbs
from hand_puppet_nodes.ik.pulls import pull
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import FINGER_BONES, SIDES
from hand_puppet_nodes.rig.skeleton import RigPose

_RELAXED_CURL = {"Index": 0.16, "Middle": 0.24, "Ring": 0.3, "Little": 0.36}  # radians a joint


class IkSolver:
    def __init__(self, rig: Rig) -> None:
        digits = finger_flags(rig)  # toes take the same kind of goal
        digits[[joint for role, joint in rig.roles.items() if role.endswith("Toes")]] = True
        self._rig, self._id, self._body = rig, rig.id, packed(describe_body(rig), digits)
        self._blank = np.zeros((len(rig.skeleton.names), 7), np.float32)
        self.step(Goals.of(0, rig.id, []))  # compile now, not on the first frame

    def step(self, goals: Goals) -> RigPose:
        joints = self._blank.copy()
        links, poses, turns, limbs = self._body
        if solve_pose(links, poses, turns, limbs, goals.table, joints):
            pull(self._figure, goals.table, turns[1], poses[1], joints)  # from where that left off
        return RigPose(goals.stamp, self._id, joints)

    @cached_property
    def _figure(self) -> tuple[object, ...]:
        return tuple(describe_figure(self._rig))


def describe_body(rig: Rig) -> SolverSkeleton:
    rest, base = np.hstack([rig.skeleton.positions, rig.skeleton.rotations]), relaxed_fingers(rig)
    hips, head = rig.roles["hips"], rig.parts["head"]
    # On a creature, the head need not hang from the chest.
    chest = rig.chest if rig.chest in rig.skeleton.lineage(head) else hips
    trunk = np.array([hips, chest, head], np.int64)
    parents, rest = rig.skeleton.parents.astype(np.int64), np.ascontiguousarray(rest)
    return SolverSkeleton(parents, rest, base, trunk, describe_limbs(rig), base.copy(), rest.copy())


def relaxed_fingers(rig: Rig) -> Floats:
    """(n, 4) rotations that curl the fingers a little, since flat hands look stiff in motion."""
    rotations = np.tile(IDENTITY, (len(rig.skeleton.names), 1))
    if not rig.is_humanoid:
        return rotations
    at = rig.skeleton.position
    for side, outward in zip(SIDES, (LEFT, scale(LEFT, -1.0)), strict=True):
        forearm = unit(sub(at(rig.roles[side + "Hand"]), at(rig.roles[side + "LowerArm"])), DOWN)
        palm = rotate(arc(outward, forearm), DOWN)
        for finger, curl in _RELAXED_CURL.items():
            for bone in FINGER_BONES[finger]:
                if (joint := rig.roles.get(side + finger + bone)) is not None:
                    rotations[joint] = from_rotation_vector(scale(cross(forearm, palm), curl))
    return rotations
