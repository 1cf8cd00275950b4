"""The character as capsules that a hand can take hold of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.geometry.quaternions import Quat, inverse, multiply, quat, rotate
from hand_puppet_nodes.geometry.vectors import Vec, add, lerp, moved, shortened, sub, vec
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, FINGER_BONES, LEG, SIDES
from hand_puppet_nodes.rig.skeleton import RigPose

_SPINE = ("spine", "chest", "upperChest", "neck", "head")
_CONTROL = re.compile(r"(?<![a-z])ik|ik(?![a-z])|pole|target|ctrl|control|twist|roll", re.I)
_SHORT = 0.85  # a bone stops short of the next joint, so that a grab at the wrist takes the hand
_DEPTH = 0.25  # what depth counts for on a screen, where it is hard to judge

_Capsule = tuple[int, Vec, float]  # a joint, where its bone ends at rest, and its radius


@dataclass(frozen=True)
class Spot:
    """A point on the surface of a part."""

    joint: int
    offset: Vec  # in the joint's frame
    distance: float  # of the hand from the surface


class GrabbableParts:
    def __init__(self, rig: Rig, digits: bool) -> None:
        skeleton = self._skeleton = rig.skeleton
        self._roles = {joint: role for role, joint in rig.roles.items()}
        if rig.is_humanoid:
            capsules = [*_trunk(rig), *_limbs(rig, digits), *_appendages(rig)]
        else:
            capsules = [*_bones(rig)]
        self._joints = [joint for joint, _, _ in capsules]
        self._radii = np.array([max(radius, 1e-6) for _, _, radius in capsules])
        self._bones = [
            rotate(inverse(quat(skeleton.rotations[j])), sub(end, skeleton.position(j)))
            for j, end, _ in capsules
        ]
        self._ancestry = sorted({link for j in self._joints for link in skeleton.lineage(j)})
        self._turned: tuple[RigPose, dict[int, Quat]] | None = None

    def name(self, joint: int) -> str:
        return self._roles.get(joint) or self._skeleton.names[joint]

    def place(self, pose: RigPose, spot: Spot) -> Vec:
        return add(
            vec(pose.joints[spot.joint]), rotate(self._rotations(pose)[spot.joint], spot.offset)
        )

    def nearest(self, pose: RigPose, point: Vec, sight: Vec) -> Spot:
        """The spot nearest to `point`.

        Distance along `sight`, a screen's view or zero, counts less.
        """
        rotations = self._rotations(pose)
        starts = pose.joints[self._joints, :3].astype(float)
        bones = np.array(
            [rotate(rotations[j], b) for j, b in zip(self._joints, self._bones, strict=True)]
        )
        flatten = np.eye(3) - (1.0 - _DEPTH) * np.outer(sight, sight)
        away, along = (point - starts) @ flatten, bones @ flatten
        fractions = ((away * along).sum(1) / np.maximum((along * along).sum(1), 1e-12)).clip(0, 1)
        apart = np.linalg.norm(away - fractions[:, None] * along, axis=1)
        # Inside several, the one whose axis is relatively nearest, or the trunk would hide an arm.
        best = np.where(apart > self._radii, apart - self._radii, apart / self._radii - 1).argmin()
        joint, radius = self._joints[best], float(self._radii[best])
        on_axis = vec(fractions[best] * bones[best])
        outward = shortened(sub(sub(point, vec(starts[best])), on_axis), radius)
        offset = rotate(inverse(rotations[joint]), add(on_axis, outward))
        return Spot(joint, offset, max(float(apart[best]) - radius, 0.0))

    def _rotations(self, pose: RigPose) -> dict[int, Quat]:
        """The world rotation of each joint that has a capsule, cached for the latest pose."""
        if self._turned is None or self._turned[0] is not pose:
            rotations: dict[int, Quat] = {}
            for joint in self._ancestry:
                own, parent = quat(pose.joints[joint, 3:]), int(self._skeleton.parents[joint])
                rotations[joint] = own if parent < 0 else multiply(rotations[parent], own)
            self._turned = pose, rotations
        return self._turned[1]


def _between(rig: Rig, roles: list[str], radius: float) -> Iterator[_Capsule]:
    """A capsule from each of these roles that the rig has to the next one."""
    at = rig.skeleton.position
    for joint, following in pairwise(rig.roles[role] for role in roles if role in rig.roles):
        yield joint, lerp(at(joint), at(following), _SHORT), radius


def _bones(rig: Rig) -> Iterator[_Capsule]:
    """A creature's capsules: one for every bone."""
    at, children = rig.skeleton.position, rig.skeleton.children
    for joint in rig.skeleton.subtree(rig.roles["hips"]):
        for child in children[joint] or [joint]:
            yield joint, lerp(at(joint), at(child), _SHORT), rig.collision_shapes.arm_radius


def _trunk(rig: Rig) -> Iterator[_Capsule]:
    shapes = rig.collision_shapes
    at = rig.skeleton.position
    girth = min(rig.collision_shapes.trunk.half[:2])
    left, right = rig.pair("UpperLeg")
    yield rig.roles["hips"], lerp(at(left), at(right), 0.5), girth
    for joint, end, radius in _between(rig, list(_SPINE), girth):
        yield joint, end, radius / 2 if joint == rig.roles.get("neck") else radius
    yield rig.roles["head"], shapes.head.centre, min(shapes.head.half)


def _limbs(rig: Rig, digits: bool) -> Iterator[_Capsule]:
    at = rig.skeleton.position
    thin = rig.collision_shapes.arm_radius
    shoe = rig.collision_shapes.left_foot
    shoe_radius = min(shoe.half)
    x, y, z = sub(shoe.centre, at(rig.roles["leftFoot"]))
    for side, outward in zip(SIDES, (1.0, -1.0), strict=True):
        yield from _between(rig, [side + part for part in ("Shoulder", *ARM)], thin)
        yield from _between(rig, [side + part for part in LEG], 1.5 * thin)

        hand, foot = rig.roles[side + "Hand"], rig.roles[side + "Foot"]
        knuckle = rig.roles.get(side + "MiddleProximal")
        forearm = sub(at(hand), at(rig.roles[side + "LowerArm"]))
        palm_end = moved(at(hand), forearm, 0.3) if knuckle is None else at(knuckle)
        fingers = list(_fingers(rig, side)) if digits else []
        yield hand, lerp(at(hand), palm_end, 0.6 if fingers else 1.6), thin
        yield from fingers

        toe_end = add(at(foot), (x + shoe.half[0] - shoe_radius, outward * y, z))
        if digits and (toes := rig.roles.get(side + "Toes")) is not None:
            yield from _between(rig, [side + "Foot", side + "Toes"], shoe_radius)
            yield toes, toe_end, shoe_radius
        else:
            yield foot, toe_end, shoe_radius


def _fingers(rig: Rig, side: str) -> Iterator[_Capsule]:
    at, radius = rig.skeleton.position, rig.collision_shapes.arm_radius / 3
    for finger, bones in FINGER_BONES.items():
        roles = [role for bone in bones if (role := side + finger + bone) in rig.roles]
        yield from _between(rig, roles, radius)
        if roles:
            last = rig.roles[roles[-1]]
            yield last, lerp(at(int(rig.skeleton.parents[last])), at(last), 1.7), radius


def _appendages(rig: Rig) -> Iterator[_Capsule]:
    """Capsules for tails, wings and plaits. Leaf joints and controls get none."""
    skeleton = rig.skeleton
    body = {link for joint in rig.roles.values() for link in skeleton.lineage(joint)}
    controls = {j for j, name in enumerate(skeleton.names) if _CONTROL.search(name)} - body
    ignored = body.union(*map(skeleton.subtree, (*rig.pair("Hand"), *rig.pair("Foot"), *controls)))
    for joint in skeleton.subtree(rig.roles["hips"]):
        if joint not in ignored and (children := skeleton.children[joint]):
            end = lerp(skeleton.position(joint), skeleton.position(children[0]), _SHORT)
            yield joint, end, rig.collision_shapes.arm_radius / 2
