"""Finding a hand's fingers by their names, or else their numbers, or else their places."""

import re

import numpy as np

from hand_puppet_nodes.rig.names import parse_name
from hand_puppet_nodes.rig.roles import FINGER_BONES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton

_IN_THE_PALM = 0.55  # of the way from the wrist to the next joint


def finger_roles(
    skeleton: Skeleton, hand: int, joints: list[int], carriers: set[int], side: str
) -> Roles:
    """The roles of one hand's fingers. `joints` are the candidates below the hand."""

    def chain_of(members: list[int]) -> list[int]:
        """The finger's chain, preferring deforming bones to controls of the same name."""
        chains = ([j for j in skeleton.chain(hand, tip) if j in members] for tip in members)
        return max(chains, key=lambda one: (len(carriers.intersection(one)), len(one)), default=[])

    named = {
        finger: chain_of([j for j in joints if parse_name(skeleton.names[j]).finger == finger])
        for finger in FINGER_BONES
    }
    if not any(named.values()):
        named = dict(zip(FINGER_BONES, _in_order(skeleton, hand, joints), strict=False))
    roles: Roles = {}
    for finger, chain in named.items():
        if finger != "Thumb" and len(chain) > 3:
            first, second = (skeleton.distance(hand, joint) for joint in chain[:2])
            chain = chain[first < _IN_THE_PALM * second :]  # a metacarpal
        roles.update(zip((side + finger + b for b in FINGER_BONES[finger]), chain, strict=False))
    return roles


def _in_order(skeleton: Skeleton, hand: int, joints: list[int]) -> list[list[int]]:
    """The fingers' chains, thumb first. Empty unless there are two to five of them."""
    lines = {tip: [j for j in skeleton.chain(hand, tip) if j in joints] for tip in joints}
    inner = {joint for line in lines.values() for joint in line[:-1]}
    lines = {tip: line for tip, line in lines.items() if tip not in inner}
    shared = [joint for line in lines.values() for joint in line]
    chains = [[joint for joint in line if shared.count(joint) == 1] for line in lines.values()]
    numbered = [c for c in chains if "finger" in parse_name(skeleton.names[c[-1]]).words]
    if len(numbered) > 1 and len({_number(skeleton, c) for c in numbered}) == len(numbered):
        return sorted(numbered, key=lambda chain: _number(skeleton, chain))
    chains = [chain for chain in chains if chain[1:]]
    if not 2 <= len(chains) <= len(FINGER_BONES):
        return []
    wrist, at = skeleton.positions[hand], skeleton.positions
    middles = np.array([at[chain].mean(axis=0) - wrist for chain in chains])
    along = middles.mean(axis=0)
    thumb = int(np.argmin(middles @ along))
    if len(chains) > 3:  # a short little finger may lie no farther out, but it lies in the row
        gaps = np.sort(np.linalg.norm(middles[:, None] - middles, axis=2), axis=1)[:, 1]
        thumb = int(np.argmax(gaps))
    across = middles - np.outer(middles @ along, along) / max(along @ along, 1e-12)
    order = np.argsort(np.linalg.norm(across - across[thumb], axis=1))
    return [chains[number] for number in order]


def _number(skeleton: Skeleton, chain: list[int]) -> str:
    """The digit after "finger" in a chain's name: 2 for `Finger21` and `finger2-1`."""
    found = re.search(r"finger\D*(\d)", skeleton.names[chain[-1]], re.IGNORECASE)
    return found[1] if found else ""
