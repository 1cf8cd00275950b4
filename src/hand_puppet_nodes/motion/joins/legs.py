"""The legs of any skeleton, and bending one to put its foot somewhere else."""

from dataclasses import dataclass, replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import Rotation, arcs, dots, units
from hand_puppet_nodes.geometry.signals import slopes, smoothed, tidied
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.ik.limb import rest_hinge
from hand_puppet_nodes.motion.motion import ROTATION, Motion
from hand_puppet_nodes.rig.build import build_of
from hand_puppet_nodes.rig.roles import Roles
from hand_puppet_nodes.rig.skeleton import Skeleton

_STRAIGHTEST = 0.995  # beyond it, a knee pops
_LOCKED = 0.15  # leg lengths by which a knee may be out of line, and yet be near straight
_NEAR, _SLOW = 0.08, 0.35  # a resting foot's greatest height and speed, in leg lengths (a second)
_NOISE, _SHORTEST = 0.02, 0.05  # seconds


@dataclass(frozen=True, eq=False)
class MotionLeg:
    """A two-bone limb among a motion's nodes: hip, knee and ankle, or the same of an arm."""

    top: int
    middle: int
    end: int
    toes: list[int]
    length: float
    ball: Floats  # from the end, in its frame
    rise: float  # the end's height above the ball, when standing
    hinge: Floats  # in the top's frame
    side: str = ""

    def foot(self, motion: Motion) -> tuple[Floats, Rotation]:
        """The end joint's world positions, (frames, 3), and rotations."""
        world = motion.world[:, self.end].astype(float)
        return world[:, :3], Rotation.from_quat(world[:, 3:])

    def paths(self, motion: Motion) -> Floats:
        """(frames, 2, 3): the world positions of the end joint and of the ball."""
        places, rotations = self.foot(motion)
        return np.stack([places, places + rotations.apply(self.ball)], axis=1)

    def sole(self, rotations: Rotation) -> Floats:
        """The height of the heel or the ball, whichever is lower, relative to the end joint."""
        return np.minimum(rotations.apply(self.ball)[:, 2], -self.rise)

    def longest(self, motion: Motion) -> Floats:
        """The farthest that the leg may reach on each frame without its knee popping."""
        span = motion.world[:, self.end, :3] - motion.world[:, self.top, :3]
        longest: Floats = np.maximum(np.linalg.norm(span, axis=1), _STRAIGHTEST * self.length)
        return longest

    def reach(self, motion: Motion, places: Floats, rotations: Rotation, poses: Floats) -> None:
        """Two-bone IK to these places and rotations on every frame, written into `poses`."""
        joints = [self.top, self.middle, self.end]
        top, middle, end = motion.world[:, joints, :3].astype(float).transpose(1, 0, 2)
        worlds = [Rotation.from_quat(motion.world[:, joint, 3:]) for joint in joints]
        upper, lower, line = middle - top, end - middle, units(end - top)
        a, b, wanted = (np.sqrt(dots(one, one)) for one in (upper, lower, places - top))
        longest = np.minimum(self.longest(motion)[:, None], a + b)
        reach = np.clip(wanted, abs(a - b) + 1e-3 * b, longest)
        along = (a * a - b * b + reach * reach) / (2 * reach)
        out, bulge = np.sqrt(np.maximum(a * a - along * along, 0)), upper - line * dots(upper, line)
        # Any further bend goes the way that the hinge allows, which a straight leg does not show.
        further = np.maximum(out - np.sqrt(dots(bulge, bulge)), 1e-9)
        ahead = units(np.cross(line, worlds[0].apply(self.hinge)))
        pole = bulge + 2 * further * ahead
        # A knee that is locked backwards must pass through straight, though its foot then lags.
        locked = (dots(bulge, ahead) < 0) & (out < _LOCKED * self.length) & (along > a / 2)
        out = np.where(locked, np.minimum(out, np.sqrt(dots(pole, pole))), out)
        thigh, shin = (np.sqrt(np.maximum(bone * bone - out * out, 0)) for bone in (a, b))
        along, reach = np.where(locked, thigh, along), np.where(locked, thigh + shin, reach)
        knee, swing = line * along + units(pole) * out, arcs(line, places - top)
        changes = [swing * arcs(upper, knee), swing * arcs(lower, line * reach - knee)]
        carried = Rotation.identity(len(poses))
        for joint, world, change in zip(
            joints, worlds, [*changes, rotations * worlds[2].inv()], strict=True
        ):
            own = world.inv() * carried.inv() * change * world
            poses[:, joint, ROTATION] = (
                Rotation.from_quat(poses[:, joint, ROTATION]) * own
            ).as_quat()
            carried = change


def leg_of(standing: Skeleton, joints: list[int], ball: Floats, is_arm: bool = False) -> MotionLeg:
    top, middle, end = joints
    bones, rotations = np.diff(standing.positions[joints], axis=0), standing.rotations
    hinge = rest_hinge(vec(units(bones[0])), vec(units(bones[1])), is_arm)
    return MotionLeg(
        *(top, middle, end, standing.subtree(end)[1:]),
        float(np.linalg.norm(bones, axis=1).sum()),
        Rotation.from_quat(rotations[end]).inv().apply(ball),
        max(-float(ball[2]), 0.0),
        Rotation.from_quat(rotations[top]).inv().apply(hinge),
    )


def creature_legs(standing: Skeleton, roles: Roles) -> list[MotionLeg]:
    """A creature's legs. Each bends at its two longest bones, and the rest is its foot."""
    legs, at = [], standing.positions
    for leg in build_of(standing, roles).legs:
        chain = [*dict.fromkeys([*leg.bones, leg.paw])]
        if len(bones := np.linalg.norm(np.diff(at[chain], axis=0), axis=1)) >= 2:
            joints = chain[int(np.argmax(bones[1:] * bones[:-1])) :][:3]
            upper, lower = np.diff(at[joints], axis=0)
            has_elbow = np.cross(upper, lower)[1] < 0  # it points backwards
            ball = at[leg.paw] + leg.sole - at[joints[2]]
            legs.append(replace(leg_of(standing, joints, ball, bool(has_elbow)), side=leg.side))
    return legs


def resting(motion: Motion, leg: MotionLeg) -> Flags:
    """(frames, 2): whether the end and the ball are still, with the foot near its lowest."""
    (places, rotations), rate = leg.foot(motion), motion.rate
    soles = places[:, 2] + leg.sole(rotations)
    low = soles < np.percentile(soles, 5) + _NEAR * leg.length
    flags = []
    for path in leg.paths(motion).transpose(1, 0, 2):
        speeds = np.linalg.norm(slopes(smoothed(path, _NOISE * rate), motion.times), axis=1)
        flags.append(tidied(low & (speeds < _SLOW * leg.length), *[_SHORTEST * rate] * 2))
    return np.column_stack(flags)
