"""The humanoid in a motion: where its parts are, and how each has turned from standing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import Rotation, inverses, products, units
from hand_puppet_nodes.geometry.signals import norms, slopes, smoothed
from hand_puppet_nodes.geometry.vectors import UP
from hand_puppet_nodes.motion.motion import Motion
from hand_puppet_nodes.motion.standing import skeleton_in
from hand_puppet_nodes.rig.humanoid import placement
from hand_puppet_nodes.rig.roles import LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import NO_SKIN

# The parts that can rest on the ground, and each joint's height when it does, in leg lengths.
_LIMB_PARTS = {"Foot": 0.1, "Toes": 0.03, "LowerLeg": 0.07, "Hand": 0.05, "LowerArm": 0.05}
_RESTING = {side + part: height for side in SIDES for part, height in _LIMB_PARTS.items()}
_RESTING |= {"hips": 0.14, "head": 0.12}
PARTS = tuple(_RESTING)
FOOT_PARTS = tuple(side + part for side in SIDES for part in ("Foot", "Toes"))

# From the ankle, in leg lengths, for a foot with no joint there.
_BALL = np.array([0.16, 0.0, -0.07])
_STEP, _HIGHEST_SEAT = 0.12, 1.0  # leg lengths: the least rise of a stair; feet over the floor
_LEVEL = np.cos(np.radians(35))
_NOISE = 0.02  # seconds


@dataclass(frozen=True, eq=False)
class MocapActor:
    motion: Motion
    roles: Roles
    standing: Skeleton  # facing +x
    carried: Floats  # (frames, 3), added to every position
    tread: Floats | None = None  # from an ankle to its ball, where a mesh tells and no joint does

    @classmethod
    def of(cls, motion: Motion, roles: Roles, standing_pose: Floats) -> "MocapActor":
        """The humanoid in a motion, moved so that its floor is at z = 0."""
        skeleton = skeleton_in(motion, standing_pose)
        standing = skeleton.placed(placement(skeleton, NO_SKIN, roles))
        actor = cls(motion, roles, standing, np.zeros((len(motion.times), 3)))
        return actor.moved(np.array([0, 0, -actor._floor()]))

    def _floor(self) -> float:
        """The height that the actor stands at, or the file's floor if it never stands."""
        leg, rate, lowest = self.leg, self.motion.rate, self.lowest
        feet = np.minimum(self.sole("left"), self.sole("right"))
        speeds = [self.speed(self.at(part)) for part in FOOT_PARTS]
        trunk = units(self.at("head") - self.pelvis)
        upright = (self.pelvis[:, 2] > feet + 0.6 * leg) & (trunk[:, 2] > 0.5)
        flat = self.is_level("left") | self.is_level("right")
        soles = np.sort(feet[upright & flat & (np.min(speeds, axis=0) < 0.3 * leg)])
        if stands := len(soles) > max(0.15 * len(feet), 0.3 * rate):
            bottom_step = soles[soles < soles[int(0.05 * rate)] + _STEP * leg]
            seen = float(np.percentile(bottom_step, 30))
        else:
            seen = float(np.percentile(lowest, 10))

        # The file's floor is kept where the one seen is at least this many leg lengths over it.
        own = self._resting_floor()
        if own is None:
            own, least = 0.0, _STEP if upright.mean() < 0.5 and not stands else np.inf
        elif not stands:
            least = -0.3
        elif abs(lowest[0] - own) < 0.01 * leg:
            least = -0.16
        else:
            least = 0.06 if lowest.min() > own - 0.03 * leg else np.inf
        return own if least < (seen - own) / leg < _HIGHEST_SEAT else seen

    def _resting_floor(self) -> float | None:
        """The height that the rest pose stands at, if that is near the file's floor."""
        at_rest = replace(self.motion, times=np.zeros(1), poses=self.motion.rest[None])
        floor = float(replace(self, motion=at_rest, carried=np.zeros((1, 3))).lowest[0])
        return floor if abs(floor) < _STEP * self.leg else None

    def moved(self, by: Floats) -> "MocapActor":
        return replace(self, carried=self.carried + by)

    @cached_property
    def leg(self) -> float:
        hip, knee, ankle = (self.roles["left" + part] for part in LEG)
        return self.standing.distance(hip, knee) + self.standing.distance(knee, ankle)

    @cached_property
    def pelvis(self) -> Floats:
        """The point between the hip joints on each frame, which is the same on any skeleton."""
        return (self.at("leftUpperLeg") + self.at("rightUpperLeg")) / 2

    @cached_property
    def lowest(self) -> Floats:
        lowest: Floats = np.min([self.clearance(part) for part in PARTS], axis=0)
        return lowest

    def rotation(self, joint: int) -> Rotation:
        now, standing = self.motion.world[:, joint, 3:], self.standing.rotations[joint]
        return Rotation(products(now, inverses(standing)))

    def joint(self, part: str) -> int | None:
        """The joint of a part, if it has one. A foot's end site stands in for its toes."""
        if part in self.roles or not part.endswith("Toes"):
            return self.roles.get(part)
        ankle = self.roles[part.replace("Toes", "Foot")]
        ahead = [
            j
            for j in self.standing.children[ankle]
            if self.standing.distance(j, ankle) > 0.05 * self.leg
        ]
        return ahead[0] if ahead else None

    def ball(self, side: str) -> Floats:
        """The offset from the ankle to the ball of the foot, in the standing pose."""
        joint, at = self.joint(side + "Toes"), self.standing.positions
        if joint is None:
            return self.leg * _BALL if self.tread is None else self.tread
        return cast(Floats, at[joint] - at[self.roles[side + "Foot"]])

    def at(self, part: str) -> Floats:
        if (joint := self.joint(part)) is not None:
            return self.motion.world[:, joint, :3] + self.carried
        side = part.removesuffix("Toes")
        return self.at(side + "Foot") + self.rotation(self.roles[side + "Foot"]).apply(
            self.ball(side)
        )

    def clearance(self, part: str) -> Floats:
        """On each frame, how far a part is above the height at which it rests on the floor."""
        if part.endswith("Foot"):
            rise = -self.ball(part.removesuffix("Foot"))[2]
            return self._height(part) - _RESTING["leftToes"] * self.leg - max(rise, 0.0)
        heights = self.pelvis[:, 2] if part == "hips" else self._height(part)
        return heights - _RESTING[part] * self.leg

    def _height(self, part: str) -> Floats:
        if (joint := self.joint(part)) is None:
            return self.at(part)[:, 2]
        return self.motion.world[:, joint, 2] + self.carried[:, 2]

    def sole(self, side: str) -> Floats:
        """The clearance of a foot's heel or its toes, whichever is lower."""
        return np.minimum(self.clearance(side + "Foot"), self.clearance(side + "Toes"))

    def is_level(self, side: str) -> Flags:
        """On each frame, whether the sole of that side faces down."""
        return cast(Flags, self.rotation(self.roles[side + "Foot"]).apply(UP)[:, 2] > _LEVEL)

    def velocity(self, places: Floats) -> Floats:
        return slopes(smoothed(places, _NOISE * self.motion.rate), self.motion.times)

    def speed(self, places: Floats) -> Floats:
        return norms(self.velocity(places))
