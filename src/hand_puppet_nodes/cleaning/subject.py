"""What a clean-up tool acts on: a motion with its limbs and contacts, and a scope within it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hand_puppet_nodes.cleaning.settings import Tool
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.easing import eased
from hand_puppet_nodes.geometry.rotations import Rotation, dots, inverses, products, units, unroll
from hand_puppet_nodes.geometry.signals import smoothed
from hand_puppet_nodes.geometry.vectors import LEFT
from hand_puppet_nodes.motion.actor import FOOT_PARTS, MocapActor
from hand_puppet_nodes.motion.contacts import Contacts, detect
from hand_puppet_nodes.motion.joins.legs import MotionLeg, creature_legs, leg_of, resting
from hand_puppet_nodes.motion.kinematics import world_matrices
from hand_puppet_nodes.motion.motion import ROTATION, TRANSLATION, Motion
from hand_puppet_nodes.motion.parts import BODY, Parts
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES

_BALL_HEIGHT = 0.03  # leg lengths over the floor, on a skeleton that does not stand on it
_SWAY = 0.15  # seconds, over which the hips' swing is no turn of the body


@dataclass(frozen=True, eq=False)
class Subject:
    """A motion to be cleaned, with its rig, its limbs, their contacts and its floor."""

    motion: Motion
    rig: Rig  # of the motion's nodes
    standing: Floats  # the pose of the motion that the rig stands in
    legs: list[MotionLeg]
    arms: list[MotionLeg]
    down: Flags  # (frames, legs, 2): whether each heel and each ball is planted
    propped: Flags  # whether any other part rests on the floor
    floor: float
    level: float  # the height of a sole that is on the floor
    origins: Floats  # the time at which each frame was, before it was retimed
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        motion: Motion,
        rig: Rig,
        standing: Floats,
        contacts: Contacts | None = None,
        on_stage: bool = False,
    ) -> "Subject":
        """Finds a motion's limbs and contacts.

        The floor is detected too, but is z = 0 `on_stage`.
        """
        frames, arms, skeleton = len(motion.times), [], rig.skeleton
        if rig.is_humanoid:
            actor = MocapActor.of(motion, rig.roles, standing)
            legs = [leg_of(skeleton, _joints(rig, s, LEG), actor.ball(s)) for s in SIDES]
            arms = [leg_of(skeleton, _joints(rig, s, ARM), np.zeros(3), True) for s in SIDES]
            contacts = contacts or detect(actor)
            flags = [np.column_stack([contacts[s + "Foot"], contacts[s + "Toes"]]) for s in SIDES]
            propped = np.any([on for part, on in contacts.items() if part not in FOOT_PARTS], 0)
            floor = -float(actor.carried[0, 2])
            level = floor + _BALL_HEIGHT * actor.leg
        else:
            legs, propped = creature_legs(skeleton, rig.roles), np.zeros(frames, bool)
            flags = [resting(motion, leg) for leg in legs]
            level = min((float(np.percentile(soles(motion, leg), 20)) for leg in legs), default=0.0)
            floor = min(level, 0.0)
        if on_stage:
            heights = (float(skeleton.positions[leg.end, 2]) - leg.rise for leg in legs)
            floor, level = 0.0, min(heights, default=0.0)
        down = np.stack(flags, axis=1) if legs else np.zeros((frames, 0, 2), bool)
        return cls(motion, rig, standing, legs, arms, down, propped, floor, level, motion.times)

    @property
    def hips(self) -> int:
        return self.rig.roles["hips"]

    @property
    def size(self) -> float:
        """A leg's length in metres, or half the stature of a body with no legs."""
        return max((leg.length for leg in self.legs), default=self.rig.stature / 2)

    @property
    def planted(self) -> Flags:
        """(legs, frames): whether any part of each foot is planted."""
        return np.asarray(self.down.any(axis=2)).T

    @cached_property
    def headings(self) -> Floats:
        """The body's smoothed heading on each frame, in radians from +x."""
        left = smoothed(self.rotation(self.hips).apply(LEFT), _SWAY * self.motion.rate)
        return np.unwrap(np.arctan2(-left[:, 0], left[:, 1]))

    def rotation(self, joint: int) -> Rotation:
        """A joint's world rotation from its standing pose, on each frame."""
        own = Rotation.from_quat(self.rig.skeleton.rotations[joint])
        return facing(self.motion, joint) * own.inv()

    def posed(self, poses: Floats, **changes: Any) -> "Subject":
        unroll(poses[..., ROTATION])
        return replace(self, motion=replace(self.motion, poses=poses), **changes)

    def noting(self, note: str) -> "Subject":
        return replace(self, notes=(*self.notes, note))

    def scope(self, tool: Tool) -> "Scope":
        parts = Parts(self.rig)
        first, last = self.motion.frames_between(tool.start, tool.end)
        chosen = parts.choose(tool.parts) or parts.choose(BODY)
        return Scope(self.motion.times, first, last, chosen, tool.ease)


@dataclass(frozen=True, eq=False)
class Scope:
    """The frames and the joints that a tool acts on."""

    times: Floats
    first: int
    last: int
    parts: dict[str, list[int]]
    ease: float

    @cached_property
    def joints(self) -> list[int]:
        return sorted(set[int]().union(*self.parts.values()))

    @property
    def frames(self) -> slice:
        return slice(self.first, self.last + 1)

    @property
    def is_whole(self) -> bool:
        return self.first == 0 and self.last == len(self.times) - 1

    @cached_property
    def inside(self) -> Flags:
        """The frames that a tool may change."""
        return self.weights(0.0) > 0

    def weights(self, ease: float | None = None) -> Floats:
        """The tool's weight on each frame.

        It eases to 0 at the range's ends, except the motion's own.
        """
        times, (start, end) = self.times, self.times[[self.first, self.last]]
        ease = max(min(self.ease if ease is None else ease, (end - start) / 2), 1e-9)
        weights = eased((times - start) / ease) if self.first else np.ones(len(times))
        return weights * eased((end - times) / ease) if self.last < len(times) - 1 else weights

    def blended(self, old: Floats, new: Floats, ease: float | None = None) -> Floats:
        """Poses that ease into `new` within the scope, and are exactly `old` outside it."""
        poses, weights = old.copy(), self.weights(ease)
        poses[self.frames, self.joints] = new[self.frames, self.joints]
        edges = np.flatnonzero(weights[self.frames] < 1) + self.first
        cells = np.ix_(edges, np.array(self.joints, np.int64))
        poses[cells] = mixed(old[cells], new[cells], weights[edges])
        return poses


def mixed(old: Floats, new: Floats, weights: Floats) -> Floats:
    """Blends (frames, joints, 10) poses from `old` to `new`, with a weight for each frame."""
    new, weights = new.copy(), weights[:, None, None]
    new[..., ROTATION] *= np.where(dots(old[..., ROTATION], new[..., ROTATION]) < 0, -1, 1)
    poses = old + (new - old) * weights
    poses[..., ROTATION] = units(poses[..., ROTATION])
    return np.where(weights > 0, poses, old)


def facing(motion: Motion, joint: int) -> Rotation:
    return Rotation.from_quat(motion.world[:, joint, 3:])


def path(motion: Motion, joint: int) -> Floats:
    return motion.world[:, joint, :3].astype(float)


def soles(motion: Motion, leg: MotionLeg) -> Floats:
    """The height of a foot's heel or ball, whichever is lower, on each frame."""
    places, rotations = leg.foot(motion)
    return places[:, 2] + leg.sole(rotations)


def translate(motion: Motion, joint: int, by: Floats, poses: Floats) -> None:
    """Moves a joint `by` world offsets, in `poses`. Its parent must be as in `motion`."""
    matrices = world_matrices(motion.parents, motion.space, motion.poses[0])
    parent = int(motion.parents[joint])
    if parent >= 0:
        above = facing(motion, parent)
        by = (above[0] * above.inv()).apply(by)
    poses[:, joint, TRANSLATION] += by @ np.linalg.pinv(matrices[parent, :3])


def swing(motion: Motion, joint: int, by: Rotation, poses: Floats) -> None:
    """Turns a joint `by` world rotations, in `poses`. Its parent must be as in `motion`."""
    world = motion.world[:, joint, 3:].astype(float)
    poses[:, joint, ROTATION] = products(
        poses[:, joint, ROTATION], inverses(world), by.as_quat(), world
    )


def _joints(rig: Rig, side: str, limb: tuple[str, ...]) -> list[int]:
    return [rig.roles[side + part] for part in limb]
