"""A file's armatures: which are copies of another, which are worn, and which are someone else."""

import re
from dataclasses import dataclass, field

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_SAME_PLACE = 0.01  # of its size
_COPY = 0.7  # of its joints, that lie where the other's do
_WORN, _MARGIN = 0.7, 0.25  # of its wearer's size: the most that it measures, and stands out


@dataclass(eq=False)
class Armature:
    name: str
    joints: list[int]
    twins: dict[int, int] = field(default_factory=dict)  # each joint of its copies, to its own


def characters_of(skeleton: Skeleton, skin: Skin, armatures: list[Armature]) -> list[Armature]:
    """Each with the joints of its copies, and of whatever it wears."""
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
    """By its name or number; or else the one with `joints`; or else the only one."""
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
    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(message)
        self.names = names


def _twins(skeleton: Skeleton, joints: list[int], others: list[int]) -> dict[int, int]:
    """Of several in one place, the one with its name, or else with its parent."""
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
    """Without the prefix or the number that keeps it apart from its twin's."""
    return re.sub(r"^.*[:|]|(\.\d{3}|_\d+)$", "", name)


def _wears(skeleton: Skeleton, skin: Skin, wearer: list[int], worn: list[int]) -> bool:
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
