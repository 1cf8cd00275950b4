"""Grouping a file's armatures into characters, each with its copies and accessories."""

import re
from dataclasses import dataclass, field

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_SAME_PLACE = 0.01  # of an armature's size
_COPY = 0.7  # the least fraction of a copy's joints that coincide with the original's
_WORN, _MARGIN = 0.7, 0.25  # an accessory's greatest size and distance, over its wearer's size


@dataclass(eq=False)
class Armature:
    name: str
    joints: list[int]
    twins: dict[int, int] = field(default_factory=dict)  # a copy's joint to the original's


def characters_of(skeleton: Skeleton, skin: Skin, armatures: list[Armature]) -> list[Armature]:
    """One armature for each character, with the joints of its copies and accessories."""
    characters: list[Armature] = []
    for armature in sorted(armatures, key=lambda one: -len(one.joints)):
        for character in characters:
            twins = _twins(skeleton, armature.joints, character.joints)
            is_copy = len(twins) >= _COPY * len(armature.joints)
            if is_copy or _wears(skeleton, skin, character.joints, armature.joints):
                character.twins |= twins if is_copy else {}
                character.joints += [j for j in armature.joints if j not in character.twins]
                break
        else:
            characters.append(Armature(armature.name, [*armature.joints]))
    return sorted(characters, key=lambda one: min(one.joints))


def choose(characters: list[Armature], wanted: str, joints: set[int]) -> Armature:
    """The character with the `wanted` name or number, or with `joints`, or the only one."""
    for number, character in enumerate(characters, 1):
        if wanted.strip().casefold() in (character.name.casefold(), str(number)):
            return character
    holders = [one for one in characters if not joints.isdisjoint([*one.joints, *one.twins])]
    if not wanted and len(found := holders or characters) == 1:
        return found[0]
    choices = listing(f"{number} ({one.name})" for number, one in enumerate(characters, 1))
    if wanted:
        raise PuppetError(f"has no character '{wanted}'; there are {choices}")
    raise SeveralCharactersError(
        f"holds {len(characters)} characters: {choices}; "
        'choose one with a role map, such as --roles "character: 1"',
        [one.name for one in characters],
    )


class SeveralCharactersError(PuppetError):
    """A file holds several characters, and nothing says which to use."""

    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(message)
        self.names = names


def _twins(skeleton: Skeleton, joints: list[int], others: list[int]) -> dict[int, int]:
    """Maps each of `joints` to the one of `others` that is in the same place.

    Where several are, the one with the same name wins, and then the one with the same parent.
    """
    places, twins = skeleton.positions[others], dict[int, int]()
    near = _SAME_PLACE * np.ptp(places, axis=0).max()
    for joint in joints:
        gaps = np.linalg.norm(places - skeleton.positions[joint], axis=1)
        name, above = _stem(skeleton.names[joint]), twins.get(int(skeleton.parents[joint]), -1)
        ranks = {
            other: (_stem(skeleton.names[other]) != name, skeleton.parents[other] != above, gap)
            for other, gap in zip(others, gaps.tolist(), strict=True)
            if gap <= near
        }
        if ranks:
            twins[joint] = min(ranks, key=ranks.__getitem__)
    return twins


def _stem(name: str) -> str:
    """A joint's name without the prefix or number that an exporter adds to make it unique."""
    return re.sub(r"^.*[:|]|(\.\d{3}|_\d+)$", "", name)


def _wears(skeleton: Skeleton, skin: Skin, wearer: list[int], worn: list[int]) -> bool:
    """Whether `worn` is an accessory: parented to `wearer`, or small and close to it."""

    def bounds(joints: list[int]) -> Floats:
        points = skin.points_of(joints)
        points = points if len(points) else skeleton.positions[joints]
        return np.array([points.min(axis=0), points.max(axis=0)])

    (low, high), (start, end) = bounds(wearer), bounds(worn)
    if not set(wearer).isdisjoint(skeleton.lineage(worn[0])):
        return True
    size = (high - low).max()
    gaps = np.linalg.norm(skeleton.positions[wearer] - (start + end) / 2, axis=1)
    return bool((end - start).max() < _WORN * size and gaps.min() < _MARGIN * size)
