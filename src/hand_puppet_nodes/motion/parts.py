"""The parts of a character that can be armed, as the joints that each one holds."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.face.channels import FACE
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import SIDES, spelling

BODY, ROOT = "body", "root"
FINGERS = ("leftFingers", "rightFingers")
_PAIRS = {"arms": ("leftArm", "rightArm"), "fingers": FINGERS}
_MOST_BRANCHES = 7


def root_of(rig: Rig) -> int:
    """The one joint that travels."""
    return rig.roles["hips"]


class Parts:
    """The named groups of one rig's joints, such as `legs` or `leftArm`."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._skeleton, root = rig, rig.skeleton, root_of(rig)
        self._moving = rig.skeleton.subtree(root)
        own = self._of_a_humanoid() if rig.is_humanoid else {}
        self._groups = {**own, ROOT: [root], BODY: self._moving}
        self._groups |= {FACE: []} if rig.face.links else {}
        self.offered = [*own] or [ROOT, *self._branches()]

    def choose(self, names: str) -> dict[str, list[int]]:
        """The joints for each of some comma-separated names.

        A name is a part, or else a role or a joint, which includes all that hangs from it.
        """
        chosen: dict[str, list[int]] = {}
        groups = {name.lower(): name for name in self._groups}
        for name in filter(None, map(str.strip, names.split(","))):
            key = spelling(name)
            pair = [one for one in _PAIRS.get(key, ()) if one in self._groups]
            if found := pair or ([groups[key]] if key in groups else []):
                chosen |= {group: self._groups[group] for group in found}
            else:
                joint = self._joint(name)
                chosen[self._name(joint)] = self._skeleton.subtree(joint)
        return chosen

    def joints(self, names: Iterable[str]) -> list[int]:
        """The joints of all these parts, ignoring any that this rig lacks."""
        joints: set[int] = set()
        for name in names:
            with suppress(PuppetError):
                joints.update(*self.choose(name).values())
        return sorted(joints)

    def _name(self, joint: int) -> str:
        """A name for a joint that `choose` will resolve to that same joint."""
        name = self._skeleton.names[joint]
        taken = spelling(name) in map(str.lower, (*self._groups, *_PAIRS))
        return f"#{joint}" if taken or "," in name or name != name.strip() else name

    def _joint(self, name: str) -> int:
        names = self._skeleton.names
        try:
            joint = names.index(name) if name in names else self._rig.find(name)
        except PuppetError:
            known = f"the parts are {listing(self._groups)}, and the joints {listing(names)}"
            raise PuppetError(f"there is no part or joint '{name}'; {known}") from None
        if joint not in self._moving:
            raise PuppetError(f"'{name}' does not hang from the root, so it cannot be performed")
        return joint

    def _of_a_humanoid(self) -> dict[str, list[int]]:
        """A humanoid's parts. A joint joins the nearest part above it, so a tail is in `legs`."""
        roles, chest, skeleton = self._rig.roles, self._rig.chest, self._skeleton
        tops = {roles["hips"]: "legs", roles["spine"]: "trunk"}
        for side in SIDES:
            tops[roles.get(side + "Shoulder", roles[side + "UpperArm"])] = side + "Arm"
        neck = skeleton.chain(chest, roles["head"]) or [roles["head"]]
        tops[neck[0]] = "head"
        for side, fingers in zip(SIDES, FINGERS, strict=True):
            if any(re.match(f"{side}(Thumb|Index|Middle|Ring|Little)", role) for role in roles):
                tops |= dict.fromkeys(skeleton.children[roles[side + "Hand"]], fingers)
        groups: dict[str, list[int]] = {name: [] for name in tops.values()}
        for joint in self._moving:
            top = next(one for one in reversed(skeleton.lineage(joint)) if one in tops)
            groups[tops[top]].append(joint)
        return groups

    def _branches(self) -> list[str]:
        """The joints at which a creature's tree forks into limbs, neck and tail."""
        children = self._skeleton.children
        forks = [children[joint] for joint in self._moving if len(children[joint]) > 1]
        branches = [joint for fork in forks or [children[self._moving[0]]] for joint in fork]
        return [self._name(joint) for joint in branches[:_MOST_BRANCHES]]


parts_of = lru_cache(64)(Parts)


def title(parts: Iterable[str]) -> str:
    """A heading for a list of parts, such as "Arms, head"."""
    words = ", ".join(parts)
    words = words.replace("leftArm, rightArm", "arms")
    words = words.replace("leftFingers, rightFingers", "fingers")
    words = re.sub(r"\b(left|right)(Arm|Fingers)\b", lambda m: f"{m[1]} {m[2].lower()}", words)
    return words[:1].upper() + words[1:]
