"""Pairing each joint with its counterpart on the other side of the body."""

import re
from collections import defaultdict

import numpy as np

from hand_puppet_nodes.rig.names import parse_name
from hand_puppet_nodes.rig.skeleton import Skeleton

_NEAR = 0.004  # of the skeleton's size


def twins_of(skeleton: Skeleton) -> list[int]:
    """Each joint's counterpart, by name or else by its mirror image in y; -1 if unclear."""
    named, groups = dict[int, int](), defaultdict(list)
    for joint, text in enumerate(skeleton.names):
        if (name := parse_name(text)).side:
            groups[name.words, *re.findall(r"\d+", text)].append(joint)
    for group in groups.values():
        if len(group) == len({parse_name(skeleton.names[joint]).side for joint in group}) == 2:
            named |= dict(zip(group, group[::-1], strict=True))
    at = skeleton.positions
    near = _NEAR * np.ptp(at, axis=0).max()
    depths = np.array([len(skeleton.lineage(joint)) for joint in range(len(at))])

    def opposite(joint: int) -> int:
        is_there = np.linalg.norm(at - at[joint] * (1, -1, 1), axis=1) < near
        found = np.flatnonzero(is_there & (depths == depths[joint]))
        return int(found[0]) if len(found) == 1 and abs(at[joint, 1]) > near else -1

    return [named[joint] if joint in named else opposite(joint) for joint in range(len(at))]
