"""Rearranging a file's joints into a humanoid's hierarchy, and adding any that it lacks."""

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.names import parse_name
from hand_puppet_nodes.rig.roles import ARM, FINGER_BONES, LEG, LIMBS, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_WRIST, _ANKLE = 0.8, 0.99  # where an added end goes, as a fraction of the limb's last bone
_SIMPLE = 12  # the most deforming bones that a simple character has
_FOREARM = 0.7  # a hand longer than this fraction of its arm is really the forearm
_NEAR, _FAR = 0.15, 0.5  # the most leg lengths from the pelvis to hips with no skin, and with one


@dataclass(eq=False)
class BodyTree:
    """A skeleton in a humanoid's hierarchy. Added joints are numbered after the file's."""

    skeleton: Skeleton
    roles: Roles
    # Limbs that the file has as one bone.
    rigid_limbs: list[list[str]] = field(default_factory=list)
    trunk: int | None = None  # a bone that is both the hips and the spine

    @classmethod
    def of(cls, skeleton: Skeleton, skin: Skin, carriers: set[int], roles: Roles) -> "BodyTree":
        """Completes the limbs and the trunk, given `roles` with at least the top of each limb.

        A role that cannot be worked out stays missing.
        """
        anatomy = cls(skeleton, dict(roles))
        if len(set(roles.values())) < len(roles):
            return anatomy
        for limb in LIMBS:
            anatomy._complete_limb(skin, limb)
        anatomy._part_limbs()
        if all(limb[-1] in anatomy.roles for limb in LIMBS):
            anatomy._complete_trunk(skin, carriers)
        return anatomy

    def hang_details(self) -> None:
        """Reparents each optional joint (chest, neck, toes, fingers) under the one before it."""
        self._descend("spine", "chest", "upperChest")
        top = next(role for role in ("upperChest", "chest", "spine") if role in self.roles)
        self._descend(top, "neck", "head", "jaw")
        for side in SIDES:
            self._descend(top, side + "Shoulder", side + "UpperArm")
            self._descend("head", side + "Eye")
            self._descend(side + "Foot", side + "Toes")
            for finger, bones in FINGER_BONES.items():
                self._descend(side + "Hand", *(side + finger + bone for bone in bones))

    def _complete_limb(self, skin: Skin, limb: list[str]) -> None:
        upper, lower, end = limb
        roles, at = self.roles, self.skeleton.positions
        if lower not in roles and end in roles and end.endswith("Hand"):
            hand = np.linalg.norm(skin.far_end([roles[end]], at[roles[end]]) - at[roles[end]])
            if hand > _FOREARM * self.skeleton.distance(roles[upper], roles[end]):
                roles[lower] = roles.pop(end)
        self._descend(*limb)
        digits = self.skeleton.children[roles[lower]] if lower in roles else []
        digits = [joint for joint in digits if self.skeleton.children[joint]]
        if end not in roles and digits[1:]:
            self._supply(end, roles[lower], at[digits].mean(axis=0))
            self.skeleton = self.skeleton.hung(dict.fromkeys(digits, roles[end]))
        if end not in roles:
            last = roles.get(lower, roles[upper])
            tip = skin.far_end([last], at[last])
            if np.array_equal(tip, at[last]):  # it has no skin: as long again as the bone above
                tip = 2 * at[last] - at[roles[upper]]
            if np.array_equal(tip, at[last]):
                return
            fraction = _WRIST if end.endswith("Hand") else _ANKLE
            self._supply(end, last, at[last] + fraction * (tip - at[last]))
        if lower not in roles:
            at = self.skeleton.positions
            self._supply(lower, roles[upper], (at[roles[upper]] + at[roles[end]]) / 2)
            self._descend(lower, end)
            self.rigid_limbs.append(limb)

    def _part_limbs(self) -> None:
        """Reparents any limb, head or trunk that hangs from a limb or from the head."""
        names = (*(limb[0] for limb in LIMBS), "head", "spine", "hips")
        joints = [self.roles[role] for role in names if role in self.roles]
        tops = set(joints) - {self.roles.get("spine"), self.roles.get("hips")}
        for joint in joints:
            if above := [j for j in self.skeleton.lineage(joint)[:-1] if j in tops]:
                self.skeleton = self.skeleton.hung({joint: int(self.skeleton.parents[above[0]])})

    def _complete_trunk(self, skin: Skin, carriers: set[int]) -> None:
        roles = self.roles
        arms, legs = ([roles[side + parts[0]] for side in SIDES] for parts in (ARM, LEG))
        chest = self.skeleton.fork(*arms)
        if chest is None or self._is_low(chest, carriers):
            return
        if "head" not in roles:
            limbs = {j for top in arms + legs for j in self.skeleton.subtree(top)}
            others = carriers.intersection(self.skeleton.subtree(chest)) - limbs
            if others != {chest}:  # one of them may be a head that was not recognised
                return
            shoulders = self.skeleton.positions[arms].mean(axis=0)
            self._supply("head", chest, shoulders + 0.1 * (shoulders - self._pelvis()))
        fork = self.skeleton.fork(chest, roles["head"])
        if fork is None or self._is_low(fork, carriers) or self._is_pelvis(fork, chest):
            neck = next(j for j in self.skeleton.lineage(roles["head"]) if self._is_neck(j))
            self.skeleton = self.skeleton.hung({neck: self._bearer(skin, neck, chest, arms)})
        elif fork != roles["head"]:
            chest = fork
        # A Biped's collarbones hang from its neck.
        if self._is_neck(chest) and self.skeleton.parents[chest] >= 0 and chest != roles["head"]:
            neck, chest = chest, int(self.skeleton.parents[chest])
            collars = [self.skeleton.chain(neck, arm)[0] for arm in arms]
            self.skeleton = self.skeleton.hung(dict.fromkeys(collars, chest))
        hips = roles["hips"] if "hips" in roles else self._hips(chest, legs, carriers)
        roles["hips"] = hips
        if hips not in self.skeleton.lineage(chest):
            shared = self.skeleton.lineage(hips)
            waist = next((j for j in self.skeleton.lineage(chest) if j not in shared), None)
            self.skeleton = self.skeleton.hung({chest if waist is None else waist: hips})
        if "spine" not in roles and (spine := self.skeleton.chain(hips, chest)):
            roles["spine"] = spine[0]
        if "spine" not in roles:
            self._split(hips, arms)
        self._descend("hips", "spine", "head")
        for side, leg in zip(SIDES, legs, strict=True):
            self._descend("spine", side + ARM[0])
            self._descend("hips", side + LEG[0])
            if roles["spine"] in self.skeleton.lineage(leg):
                trunk = self.skeleton.lineage(roles["head"])
                girdle = next((j for j in self.skeleton.lineage(leg) if j not in trunk), leg)
                self.skeleton = self.skeleton.hung({girdle: hips})

    def _bearer(self, skin: Skin, joint: int, chest: int, arms: list[int]) -> int:
        """The bone, of the chest and any neck on it, whose end is nearest to `joint`."""
        skeleton, at = self.skeleton, self.skeleton.positions
        limbs = {j for arm in arms for j in skeleton.subtree(arm) + skeleton.chain(chest, arm)}
        bones = [j for j in skeleton.subtree(chest) if j not in limbs]
        return min(bones, key=lambda j: math.dist(skin.far_end([j], at[j]), at[joint]))

    def _hips(self, chest: int, legs: list[int], carriers: set[int]) -> int:
        """The joint that the legs and the spine hang from, passing over a root or a control."""
        skeleton, leg = self.skeleton, self._leg_length()
        fork = skeleton.fork(chest, *legs)
        if fork is not None:
            # A Biped's legs hang from its spine, above the pelvis that is skinned.
            near = (j for j in skeleton.lineage(fork) if skeleton.distance(j, fork) < 0.3 * leg)
            fork = next((j for j in near if j in carriers and not self._is_low(j, carriers)), fork)
            name = parse_name(skeleton.names[fork])
            limit = _FAR if fork in carriers or name.rank("Hips") is not None else _NEAR
            if self._from_pelvis(fork) < limit * leg:
                return fork
        line = [j for j in (skeleton.fork(*legs), *skeleton.lineage(chest)) if j is not None]
        return min(line, key=lambda joint: self._from_pelvis(joint) + 0.1 * leg * (joint == fork))

    def _split(self, hips: int, arms: list[int]) -> None:
        """Adds a spine joint to a character whose trunk is a single bone.

        That bone then turns as the spine does, while the legs hang from the hips.
        """
        self.trunk, pelvis = hips, self._pelvis()
        if self._from_pelvis(hips) > _FAR * self._leg_length():
            positions = self.skeleton.positions.copy()
            positions[hips] = pelvis
            self.skeleton = replace(self.skeleton, positions=positions)
        legs = {j for side in SIDES for j in self.skeleton.lineage(self.roles[side + LEG[0]])}
        carried = [child for child in self.skeleton.children[hips] if child not in legs]
        shoulders = self.skeleton.positions[arms].mean(axis=0)
        self._supply("spine", hips, pelvis + 0.1 * (shoulders - pelvis))
        self.skeleton = self.skeleton.hung(dict.fromkeys(carried, self.roles["spine"]))

    def _is_low(self, joint: int, carriers: set[int]) -> bool:
        """Whether a joint is a root on the floor rather than a part of the body.

        A simple character's trunk may be skinned to such a root, but in any other character it
        holds only stray vertices.
        """
        feet = self.skeleton.positions[[self.roles[side + "Foot"] for side in SIDES]].mean(axis=0)
        is_near = np.linalg.norm(self.skeleton.positions[joint] - feet) < self._from_pelvis(joint)
        return bool(is_near) and (joint not in carriers or len(carriers) > _SIMPLE)

    def _is_pelvis(self, joint: int, chest: int) -> bool:
        return self._from_pelvis(joint) < self.skeleton.distance(joint, chest) / 2

    def _is_neck(self, joint: int) -> bool:
        name = parse_name(self.skeleton.names[joint])
        return (
            joint in (self.roles["head"], self.roles.get("neck")) or name.rank("Neck") is not None
        )

    def _pelvis(self) -> Floats:
        tops = self.skeleton.positions[[self.roles[side + LEG[0]] for side in SIDES]]
        return np.asarray(tops.mean(axis=0))

    def _from_pelvis(self, joint: int) -> float:
        return float(np.linalg.norm(self.skeleton.positions[joint] - self._pelvis()))

    def _leg_length(self) -> float:
        return self.skeleton.distance(self.roles["leftUpperLeg"], self.roles["leftFoot"])

    def _supply(self, role: str, parent: int, position: Floats) -> None:
        self.roles[role] = len(self.skeleton.names)
        self.skeleton = self.skeleton.extended(f"{role} (supplied)", parent, position)

    def _descend(self, *roles: str) -> None:
        """Reparents each of these roles that exists under the one before, if need be."""
        for above, below in pairwise(self.roles[role] for role in roles if role in self.roles):
            if above != below and above not in self.skeleton.lineage(below):
                self.skeleton = self.skeleton.hung({below: above})
