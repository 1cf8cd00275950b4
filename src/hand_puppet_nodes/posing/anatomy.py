"""Which bones move for each joint that is held, and which joints make a part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Indices
from hand_puppet_nodes.geometry.quaternions import arc, rotate
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    FORWARD,
    LEFT,
    ZERO,
    Vec,
    cross,
    dot,
    length,
    moved,
    scale,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.figure import leg_hinge
from hand_puppet_nodes.ik.limb import rest_hinge
from hand_puppet_nodes.rig.build import Leg
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES

_MOST_BONES = 8
_AT_THE_JOINT, _LEAST_LEVER = 0.3, 0.5  # fractions of a bone


@dataclass(frozen=True, eq=False)
class Limb:
    """An arm or a leg, as posing needs it."""

    bones: list[int]  # the joints that bend it, from the top down
    end: int
    extremity: list[int]  # the hand or the foot, with all its joints
    toes: int | None
    is_leg: bool
    hinge: Vec
    front: Vec  # at rest, the side of its top by which a long swing passes
    underside: Vec  # where its palm or its sole faces, at rest

    @property
    def top(self) -> int:
        return self.bones[0]

    @property
    def middle(self) -> int:
        return self.bones[1]


class Anatomy:
    """A rig's limbs, and the chain of bones that moves each of its joints."""

    def __init__(self, rig: Rig) -> None:
        self.rig, self.hips, self._skeleton = rig, rig.roles["hips"], rig.skeleton
        self.joints = rig.skeleton.subtree(self.hips)
        self.head = rig.parts["head"]
        if rig.is_humanoid:
            self.limbs = [self._limb(side, parts) for parts in (LEG, ARM) for side in SIDES]
        else:
            jointed = (leg for leg in rig.build.legs if leg.bones[1:] and leg.sole == ZERO)
            self.limbs = [*map(self._leg, jointed)]
        self.ends = {limb.end: limb for limb in self.limbs}
        self.tops = {limb.top: limb for limb in self.limbs}
        self._owners = {j: limb for limb in self.limbs for j in rig.skeleton.subtree(limb.top)}
        # A chain starts below one of these.
        mounts = (int(self._skeleton.parents[top]) for top in self.tops)
        self._anchors = {self.hips, rig.chest, self.head, *mounts, *self.ends}

    def find(self, name: str) -> int:
        if (joint := self.rig.find(name)) not in self.joints:
            raise PuppetError(f"'{name}' does not hang from the hips, so it cannot be posed")
        return joint

    def find_all(self, names: str) -> list[int]:
        """The joints for some comma-separated names."""
        listed = filter(None, map(str.strip, names.split(",")))
        return [*dict.fromkeys(map(self.find, listed))]

    def chain(self, joint: int, with_own: bool) -> list[int]:
        """The bones that move a joint, top first.

        Empty if only the hips can move it. `with_own` includes the joint itself, for a point on its
        own bone.
        """
        line = self._skeleton.chain(self.hips, joint)
        inside = {j for one in self.limbs for j in self._skeleton.chain(one.top, one.end)[:-1]}
        twists = inside.difference(*(limb.bones for limb in self.limbs))
        bones: list[int] = []
        for link in (line if with_own else line[:-1])[::-1]:
            if link in self._anchors and bones and link != joint:
                break
            if link not in twists:
                bones.append(link)
        return bones[:_MOST_BONES][::-1]

    def bone(self, joint: int) -> Vec:
        """The vector from a joint to its farthest child at rest.

        A leaf continues its parent's bone.
        """
        at, children = self._skeleton.positions, self._skeleton.children[joint]
        came = vec(at[joint] - at[self._skeleton.parents[joint]])
        return max((vec(at[child] - at[joint]) for child in children), key=length, default=came)

    def handle(self, joint: int, skin: Vec) -> Vec:
        """The point by which a part is dragged when it is grabbed at `skin`.

        Both are relative to the joint, at rest. On a limb the point is on the bone, or a shin would
        bend its knee backwards. It is never just beside the joint, where a small move would whip
        the part round.
        """
        if limb := self.limb_of(joint):
            bone = self.bone(joint)
            fraction = dot(skin, bone) / max(dot(bone, bone), 1e-12)
            is_joint = fraction < _AT_THE_JOINT and joint != limb.top
            return ZERO if is_joint else scale(bone, max(fraction, _LEAST_LEVER))
        head, at = self.head, self._skeleton.position
        is_spine = joint in self._skeleton.chain(self.hips, head)[:1]
        if not is_spine or joint == head:
            return skin
        trunk = sub(at(head), at(joint))
        fraction = dot(skin, trunk) / max(dot(trunk, trunk), 1e-12)
        return moved(skin, trunk, max(_LEAST_LEVER - fraction, 0.0))

    def hinge(self, bone: int) -> Vec:
        """The axis about which a straight chain bends from this bone, so that a finger curls."""
        if (limb := self.limb_of(bone)) is None:
            return LEFT
        return cross(self.bone(bone), limb.underside) if bone in limb.extremity else limb.hinge

    def limb_of(self, joint: int) -> Limb | None:
        return self._owners.get(joint)

    def part(self, joints: list[int]) -> list[int]:
        """These joints, the bones that move them, and all below them up to a limb or the head."""
        members, starts = set(), {*self.tops, self.head}
        for joint in joints:
            below = [joint]
            for one in below if joint != self.hips else ():
                below += [child for child in self._skeleton.children[one] if child not in starts]
            members |= {*below, *self.chain(joint, with_own=False)}
        return sorted(members)

    @cached_property
    def twins(self) -> Indices:
        """Each joint's mirror image, by role or else by position; itself if it has none."""
        at, roles = self._skeleton.positions, self.rig.roles
        unpaired, lefts = np.arange(len(at)), [role for role in roles if role.startswith("left")]
        twins = unpaired.copy()
        by_role = {roles[role]: roles.get(role.replace("left", "right")) for role in lefts}
        by_role |= {twin: joint for joint, twin in by_role.items() if twin is not None}
        for joint in self.joints[1:]:
            parent = self._skeleton.parents[joint]
            image = at[twins[parent]] + (at[joint] - at[parent]) * (1, -1, 1)
            itself = [joint] if twins[parent] == parent else []  # first, so that it wins a tie
            others = itself + self._skeleton.children[twins[parent]]
            nearest = min(others, key=lambda j: np.linalg.norm(at[j] - image), default=joint)
            twins[joint] = twin if (twin := by_role.get(joint)) is not None else nearest
        return np.where(twins[twins] == unpaired, twins, unpaired)

    def _limb(self, side: str, parts: tuple[str, str, str]) -> Limb:
        top, middle, end = (self.rig.roles[side + part] for part in parts)
        at, is_leg = self._skeleton.position, parts == LEG
        upper, lower = unit(sub(at(middle), at(top)), DOWN), unit(sub(at(end), at(middle)), DOWN)
        toes = self.rig.roles.get(side + "Toes") if is_leg else None
        hinge, extremity = rest_hinge(upper, lower, not is_leg), self._skeleton.subtree(end)
        outward = 1.0 if side == "left" else -1.0
        front = (0.96, 0.28 * outward, 0.0)
        underside = DOWN if is_leg else rotate(arc((0.0, outward, 0.0), lower), DOWN)
        return Limb([top, middle], end, extremity, toes, is_leg, hinge, front, underside)

    def _leg(self, leg: Leg) -> Limb:
        paw, hinge = self._skeleton.subtree(leg.paw), leg_hinge(self.rig, leg)
        return Limb(leg.bones, leg.paw, paw, None, True, hinge, FORWARD, DOWN)


def namesakes(old: Rig, new: Rig) -> dict[int, int]:
    """Maps each joint under the new rig's hips to the old rig's joint of the same name."""
    places = {old.skeleton.names[j]: j for j in old.skeleton.subtree(old.roles["hips"])}
    named = ((j, new.skeleton.names[j]) for j in new.skeleton.subtree(new.roles["hips"]))
    return {joint: places[name] for joint, name in named if name in places}


def keys_carry_over(old: Rig, new: Rig) -> bool:
    """Whether keys can move to the new rig: both are humanoids, or most joint names match."""
    if old.is_humanoid and new.is_humanoid:
        return True
    return 2 * len(namesakes(old, new)) > len(new.skeleton.subtree(new.roles["hips"]))
