"""Roles read from joint names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from hand_puppet_nodes.files import SHARE
from hand_puppet_nodes.rig.roles import ARM, FINGER_BONES, LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.yaml_files import read_yaml

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_GLUED = re.compile("^(left|right)")  # as in Lefthand


@cache
def _vocabulary() -> Any:
    return read_yaml(SHARE / "config" / "bone_names.yaml")


@dataclass(frozen=True)
class _Name:
    side: str
    words: tuple[str, ...]
    is_helper: bool


def _parse(name: str) -> _Name:
    known = _vocabulary()
    words = [word.lower() for word in _WORD.findall(re.split("[:|]", name)[-1])]
    words = [part for word in words for part in _GLUED.sub(r"\1 ", word).split()]
    side = next((side for side in SIDES if set(words) & set(known[side])), "")
    dropped = {*known["left"], *known["right"], *known["filler"]}
    kept = tuple(word for word in words if word not in dropped)
    helpers = known["helpers"] + ([] if "thumb" in words else known["palm_bones"])
    return _Name(side, kept, bool(set(words) & set(helpers)))


class NamedJoints:
    """The joints that move the mesh, searched by what their names say."""

    def __init__(self, skeleton: Skeleton, deforming: set[int]) -> None:
        self._skeleton = skeleton
        names = {joint: _parse(skeleton.names[joint]) for joint in sorted(deforming)}
        self._names = {joint: name for joint, name in names.items() if not name.is_helper}

    def extremities(self) -> Roles:
        """The head, hands and feet, from which the tree gives the rest."""
        everything = list(self._names)
        found = {"head": self._first("Head", "", everything)}
        for side in SIDES:
            found[side + "Hand"] = self._first("Hand", side, everything)
            # Where a rig has both an ankle and a foot, the foot is its ball.
            found[side + "Foot"] = min(self._called("Foot", side, everything), default=None)
        return _present(found)

    def jaw(self, head: int) -> int | None:
        return self._first("Jaw", "", self._below(head))

    def limbs(self, roles: Roles) -> Roles:
        """The two bones above each hand and foot: by name, or else the next that is no helper."""
        found = dict(roles)
        for side in SIDES:
            for upper, lower, end in (ARM, LEG):
                for part, below in ((lower, end), (upper, lower)):
                    if side + part in found or side + below not in found:
                        continue
                    line = self._skeleton.lineage(found[side + below])[:-1]
                    above = [joint for joint in line if joint in self._names]
                    named = self._first(part, side, above)
                    if above:
                        found[side + part] = above[-1] if named is None else named
        return found

    def details(self, roles: Roles) -> Roles:
        """Jaw, eyes, toes and fingers."""
        face = self._below(roles["head"])
        found = {"jaw": self.jaw(roles["head"])}
        for side in SIDES:
            found[side + "Eye"] = self._first("Eye", side, face)
            found[side + "Toes"] = next(iter(self._below(roles[side + "Foot"])), None)
            hand = self._below(roles[side + "Hand"])
            for finger, bones in FINGER_BONES.items():
                joints = [joint for joint in hand if _finger(self._names[joint]) == finger]
                found.update(zip((side + finger + bone for bone in bones), joints, strict=False))
        return _present(found)

    def _below(self, joint: int) -> list[int]:
        return [member for member in self._skeleton.subtree(joint)[1:] if member in self._names]

    def _first(self, part: str, side: str, joints: list[int]) -> int | None:
        return next(self._called(part, side, joints), None)

    def _called(self, part: str, side: str, joints: list[int]) -> Iterator[int]:
        for word in _vocabulary()["parts"][part]:
            for joint in joints:
                name = self._names[joint]
                if name.side == side and "".join(name.words) == word:
                    yield joint


def _finger(name: _Name) -> str:
    """The last that it names, so that a RingPinky is a little finger."""
    fingers = _vocabulary()["fingers"]
    return ["", *(one for word in name.words for one in fingers if word in fingers[one])][-1]


def _present(found: dict[str, int | None]) -> Roles:
    return {role: joint for role, joint in found.items() if joint is not None}
