"""A motion prepared for joining, with its hips, its legs and their contacts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import Rotation, twists
from hand_puppet_nodes.geometry.vectors import UP
from hand_puppet_nodes.motion.actor import MocapActor
from hand_puppet_nodes.motion.contacts import detect
from hand_puppet_nodes.motion.joins.legs import MotionLeg, creature_legs, leg_of, resting
from hand_puppet_nodes.motion.kinematics import world_matrices
from hand_puppet_nodes.motion.motion import ROTATION, TRANSLATION, Motion
from hand_puppet_nodes.motion.standing import skeleton_in
from hand_puppet_nodes.rig.creature import stand_creature
from hand_puppet_nodes.rig.roles import LEG, REQUIRED, SIDES, Roles
from hand_puppet_nodes.rig.skin import NO_SKIN

Plane = NDArray[np.complexfloating[Any, Any]]  # points on the floor


@dataclass(frozen=True)
class FloorMove:
    """A rigid move along the floor: a yaw about the origin, and then an offset as x + iy."""

    yaw: float = 0.0
    offset: complex = 0j

    def undone(self) -> "FloorMove":
        return FloorMove(-self.yaw, -self.offset * np.exp(-1j * self.yaw))

    def steadily(self, fractions: Floats) -> tuple[Floats, Plane]:
        """The yaws and offsets at these fractions of the way along its line or arc."""
        yaws = self.yaw * fractions
        along = np.expm1(1j * yaws) / np.expm1(1j * self.yaw) if self.yaw else fractions
        return yaws, np.asarray(self.offset * along)


@dataclass(frozen=True, eq=False)
class JoinMotion:
    """An evenly sampled motion, with the legs and contacts that a transition must respect."""

    motion: Motion  # on even frames
    hips: int
    legs: list[MotionLeg]
    down: Flags  # (frames, legs, 2): whether each heel and each ball is planted
    size: float  # a leg's length in metres, or half of a legless body's
    floor: float
    slid: float = 0.0  # the most foot slide that its transitions have added
    is_humanoid: bool = False

    @classmethod
    def of(cls, motion: Motion, roles: Roles, standing: Floats) -> "JoinMotion":
        """Finds a motion's legs and contacts.

        `roles` may be a humanoid's, a creature's or empty.
        """
        if set(REQUIRED) <= roles.keys():
            actor = MocapActor.of(motion, roles, standing)
            legs = [
                replace(
                    leg_of(actor.standing, [roles[side + p] for p in LEG], actor.ball(side)),
                    side=side,
                )
                for side in SIDES
            ]
            contacts = detect(actor)
            down = np.array([[contacts[s + "Foot"], contacts[s + "Toes"]] for s in SIDES])
            floor = -float(actor.carried[0, 2])
            down = down.transpose(2, 0, 1)
            return cls(motion, roles["hips"], legs, down, actor.leg, floor, is_humanoid=True)
        skeleton = skeleton_in(motion, standing)
        roles, matrix = stand_creature(skeleton, NO_SKIN, roles)
        legs = creature_legs(stood := skeleton.placed(matrix), roles)
        places = stood.positions[stood.subtree(hips := roles["hips"])]
        size = max([leg.length for leg in legs] or [np.ptp(places, axis=0).max() / 2, 1e-3])
        down = np.zeros((len(motion.times), len(legs), 2), bool)
        for number, leg in enumerate(legs):
            down[:, number] = resting(motion, leg)
        return cls(motion, hips, legs, down, size, 0.0)

    @property
    def rate(self) -> float:
        return self.motion.rate

    @property
    def last(self) -> int:
        return len(self.motion.times) - 1

    def with_poses(self, poses: Floats, down: Flags, rate: float = 0.0) -> "JoinMotion":
        times = np.arange(len(poses)) / (rate or self.rate)
        return replace(self, motion=replace(self.motion, times=times, poses=poses), down=down)

    def part(self, first: int, last: int) -> "JoinMotion":
        return self.with_poses(self.motion.poses[first : last + 1], self.down[first : last + 1])

    def heading(self, frame: int, other: "JoinMotion", its_frame: int, joint: int) -> float:
        """The yaw that best turns `joint` at the other motion's frame onto it at this one's."""
        own, its = self.motion.world[[frame], joint, 3:], other.motion.world[[its_frame], joint, 3:]
        return float(
            twists(Rotation.from_quat(own) * Rotation.from_quat(its).inv(), np.array(UP))[0]
        )

    def moved(
        self, yaws: Floats | float, offsets: Plane | complex, rise: Floats | float
    ) -> "JoinMotion":
        """The motion moved as by a `FloorMove`, and raised.

        Each may be one value or one a frame.
        """
        motion, poses = self.motion, self.motion.poses.copy()
        matrices = world_matrices(motion.parents, motion.space, poses[0])
        for root in self._roots():
            axes, origin = np.split(matrices[motion.parents[root]], [3])
            places = poses[:, root, TRANSLATION] @ axes + origin
            places[:, :2] = as_points(as_complex(places) * np.exp(1j * yaws) + offsets)
            places[:, 2] += rise
            poses[:, root, TRANSLATION] = (places - origin) @ np.linalg.pinv(axes)
            world = Rotation.from_quat(motion.world[:, root, 3:])
            rotation = world.inv() * about_vertical(yaws) * world
            poses[:, root, ROTATION] = (
                Rotation.from_quat(poses[:, root, ROTATION]) * rotation
            ).as_quat()
        return replace(self, motion=replace(motion, poses=poses))

    def _roots(self) -> list[int]:
        """The nodes that carry the travel: the hips or a moving ancestor, and any IK feet."""
        motion, parents = self.motion, self.motion.parents.tolist()
        lineage = [self.hips]
        while parents[lineage[-1]] >= 0:
            lineage.append(parents[lineage[-1]])
        displaced = ~np.isclose(
            motion.poses[0, :, TRANSLATION], motion.rest[:, TRANSLATION], atol=1e-5
        )
        goes = motion.moving[:, TRANSLATION.start] | displaced.any(axis=1)
        goes[lineage] = motion.moving[lineage].any(axis=1)
        goes[self.hips] = True
        roots, carried = [], {-1: False}
        for node, parent in enumerate(parents):
            carried[node] = carried[parent] or bool(goes[node])
            roots += [node] if goes[node] and not carried[parent] else []
        return roots


def about_vertical(angles: Floats | float) -> Rotation:
    return Rotation.from_rotvec(np.multiply.outer(angles, UP))


def as_complex(points: Floats) -> Plane:
    numbers: Plane = points[..., 0] + 1j * points[..., 1].astype(float)
    return numbers


def as_points(numbers: Plane) -> Floats:
    return np.stack([numbers.real, numbers.imag], axis=-1)
