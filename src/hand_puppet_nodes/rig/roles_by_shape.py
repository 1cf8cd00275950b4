"""Roles read from the shape of the tree, for rigs whose names say nothing."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_MOST_BRANCHES = 24  # compared at one fork, longest first


@dataclass(frozen=True)
class _Pair:
    """Two like chains from one fork."""

    fork: int
    chains: tuple[list[int], list[int]]
    length: float


def roles_by_shape(skeleton: Skeleton, skin: Skin, deforming: set[int], hand: int | None) -> Roles:
    """Legs are the pair of chains that ends lowest. Arms are a pair above them: the one with
    a `hand` known by name, or else with fingers, or else the longest."""

    def likeness_to_arms(pair: _Pair) -> tuple[bool, bool, float]:
        fingers = any(len(skeleton.children[joint]) > 1 for joint in pair.chains[0][2:])
        return any(hand in chain for chain in pair.chains), fingers, pair.length

    pairs = sorted(_pairs(skeleton, deforming), key=likeness_to_arms, reverse=True)
    # Upright first; then the other ways that exporters leave a character lying.
    for up in np.array([[0, 0, 1], [1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, -1.0]]):
        roles = _standing(skeleton, skin, pairs, up)
        if roles:
            return roles
    return {}


def _pairs(skeleton: Skeleton, deforming: set[int]) -> list[_Pair]:
    chains: dict[int, list[int]] = {}
    lengths: dict[int, float] = {}
    pairs = []
    shortest = 0.1 * float(np.ptp(skeleton.positions[sorted(deforming)], axis=0).max())
    for joint in sorted(deforming, reverse=True):
        spans = {
            child: lengths[child] + skeleton.distance(joint, child)
            for child in skeleton.children[joint]
            if child in deforming
        }
        branches = sorted(spans, key=spans.__getitem__, reverse=True)[:_MOST_BRANCHES]
        chains[joint] = [joint, *chains[branches[0]]] if branches else [joint]
        lengths[joint] = spans[branches[0]] if branches else 0.0
        for a, b in combinations(branches, 2):
            long_enough = min(len(chains[a]), len(chains[b])) >= 3 and lengths[b] > shortest
            if long_enough and abs(lengths[a] - lengths[b]) < 0.15 * lengths[a]:
                pairs.append(_Pair(joint, (chains[a], chains[b]), lengths[a]))
    return pairs


def _standing(skeleton: Skeleton, skin: Skin, pairs: list[_Pair], up: Floats) -> Roles:
    heights = skeleton.positions @ up

    def end_height(pair: _Pair) -> float:
        return float(max(heights[chain[-1]] for chain in pair.chains))

    hanging = [pair for pair in pairs if heights[pair.fork] - end_height(pair) > 0.5 * pair.length]
    if not hanging:
        return {}
    legs = min(hanging, key=end_height)
    crown = [pair for pair in pairs if heights[pair.fork] > heights[legs.fork] + 0.2 * legs.length]
    for arms in crown:
        necks = set(skeleton.children[arms.fork]) - {chain[0] for chain in arms.chains}
        necks = {neck for neck in necks if heights[neck] > heights[arms.fork]}
        if necks:
            neck = max(necks, key=lambda joint: heights[skeleton.subtree(joint)].max())
            head = _head(skeleton, skin, neck)
            return {"head": head, **_limbs(skeleton, skin, legs, arms, up)}
    return {}


def _head(skeleton: Skeleton, skin: Skin, neck: int) -> int:
    """The joint of the neck's chain that carries most of the mesh, or else the second."""
    line = [neck]
    while len(line) < 3 and len(skeleton.children[line[-1]]) == 1:
        line += skeleton.children[line[-1]]
    if len(line) == 3 and not skeleton.children[line[-1]]:
        line.pop()  # it marks the top of the head
    parts = [*([joint] for joint in line[:-1]), skeleton.subtree(line[-1])]
    carried = [len(skin.points_of(joints)) for joints in parts]
    return line[int(np.argmax(carried))] if any(carried) else line[:2][-1]


def _limbs(skeleton: Skeleton, skin: Skin, legs: _Pair, arms: _Pair, up: Floats) -> Roles:
    at = skeleton.positions
    leg_joints = [_long_bones(skeleton, chain) for chain in legs.chains]
    left = at[leg_joints[0][0]] - at[leg_joints[1][0]]
    ankles = [joints[2] for joints in leg_joints]
    if toe_direction(skeleton, skin, ankles) @ np.cross(left, up) < 0:
        left = -left
    roles: Roles = {}
    for parts, pair in ((LEG, legs), (ARM, arms)):
        limbs = [_long_bones(skeleton, chain) for chain in pair.chains]
        limbs.sort(key=lambda joints: -float(at[joints[0]] @ left))
        for side, joints in zip(SIDES, limbs, strict=True):
            roles.update(zip((side + part for part in parts), joints, strict=True))
    return roles


def _long_bones(skeleton: Skeleton, chain: list[int]) -> list[int]:
    """The three joints of the chain's two longest neighbouring bones."""
    bones = [skeleton.distance(a, b) for a, b in pairwise(chain)]
    start = int(np.argmax([a * b for a, b in pairwise(bones)]))
    return chain[start : start + 3]


def toe_direction(skeleton: Skeleton, skin: Skin, ankles: list[int]) -> Floats:
    """From the ankles to the middle of the feet; a hair forward where nothing tells."""
    direction = np.array([1e-9, 0.0, 0.0])
    for ankle in ankles:
        foot = skeleton.subtree(ankle)
        points = np.vstack([skeleton.positions[foot], skin.points_of(foot)])
        direction += (points.min(axis=0) + points.max(axis=0)) / 2 - skeleton.positions[ankle]
    return direction
