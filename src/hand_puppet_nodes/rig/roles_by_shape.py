"""Roles read from the shape of the tree, for rigs whose names say nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.vectors import ZERO, unit, vec
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton, parents_first
from hand_puppet_nodes.rig.skin import Skin

_MOST_BRANCHES = 24  # compared at one fork, longest first
_ALIKE, _IN_LINE = 0.8, 0.97  # the least length ratio and cosine between two segments of one bone
_NECK = 0.6  # of the head's height and width, at most
_GIRDLE = 0.45  # collarbones start this much nearer each other than the arms do
# A foot's greatest part of its leg's length, and greatest cosine with the leg.
_FOOT, _BENT = 0.35, 0.8


@dataclass(frozen=True)
class _Pair:
    """Two chains of similar length from one fork."""

    fork: int
    chains: tuple[list[int], list[int]]
    length: float


def roles_by_shape(skeleton: Skeleton, skin: Skin, deforming: set[int], hand: int | None) -> Roles:
    """Finds the head and the limbs from the skeleton's shape alone.

    The legs are the pair of chains that ends lowest. The arms are a pair above them: the one that
    contains `hand`, or else the one with fingers, or else the longest.
    """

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
    for joint in parents_first(skeleton.parents.tolist(), sorted(deforming))[::-1]:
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

    def top_height(pair: _Pair) -> float:
        return float(max(heights[chain[0]] for chain in pair.chains))

    hanging = [pair for pair in pairs if top_height(pair) - end_height(pair) > 0.5 * pair.length]
    if not hanging:
        return {}
    legs = min(hanging, key=end_height)
    for arms in (pair for pair in pairs if top_height(pair) > top_height(legs) + 0.2 * legs.length):
        head = head_above(skeleton, skin, arms.fork, [chain[0] for chain in arms.chains], up)
        if head is not None:
            return {"head": head, **_limbs(skeleton, skin, legs, arms, up)}
    return {}


def head_above(
    skeleton: Skeleton, skin: Skin, chest: int, limbs: list[int], up: Floats
) -> int | None:
    """Guesses the head: the joint with the largest skin on the way up from the chest.

    With no skin, it is the second joint.
    """
    heights, taken = skeleton.positions @ up, {j for one in limbs for j in skeleton.lineage(one)}
    line = [chest]
    while rising := [
        child
        for child in skeleton.children[line[-1]]
        if child not in taken and heights[child] > heights[line[-1]]
    ]:
        line.append(max(rising, key=lambda joint: heights[skeleton.subtree(joint)].max()))
    line = line[1:]
    skins = [points if len(points := skin.points_of([j])) else np.zeros((1, 3)) for j in line]
    sizes = [np.ptp(points, axis=0).sum() for points in skins]
    if not any(sizes):
        return next(iter(line[:2][::-1]), None)
    head = int(np.argmax(sizes))
    while head > 1 and not _is_neck(skins[head - 1], skins[head], up):  # it is hair, or a crown
        head -= 1
    return line[head]


def _is_neck(below: Floats, above: Floats, up: Floats) -> bool:
    """Whether the vertices `below` are a neck: much shorter than `above`, and not a slice of it."""
    heights = [np.ptp(points @ up) / np.linalg.norm(up) for points in (below, above)]
    widths = [np.median(np.ptp(points, axis=0)) for points in (below, above)]
    is_slice = widths[0] > max(_NECK * widths[1], 2 * heights[0])
    return bool(0 < heights[0] < _NECK * heights[1] and not is_slice)


def _limbs(skeleton: Skeleton, skin: Skin, legs: _Pair, arms: _Pair, up: Floats) -> Roles:
    at = skeleton.positions
    leg_joints = limb_joints(skeleton, legs.chains)
    left = at[leg_joints[0][0]] - at[leg_joints[1][0]]
    ankles = [joints[2] for joints in leg_joints]
    if toe_direction(skeleton, skin, ankles) @ np.cross(left, up) < 0:
        left = -left
    roles: Roles = {}
    for parts, limbs in ((LEG, leg_joints), (ARM, limb_joints(skeleton, arms.chains))):
        limbs.sort(key=lambda joints: -float(at[joints[0]] @ left))
        for side, joints in zip(SIDES, limbs, strict=True):
            roles.update(zip((side + part for part in parts), joints, strict=True))
    return roles


def limb_joints(skeleton: Skeleton, chains: Sequence[list[int]]) -> list[list[int]]:
    """The top, middle and end joints of each of a pair of limbs."""
    first, second = (skeleton.distance(chains[0][at], chains[1][at]) for at in (0, 1))
    return [_limb(skeleton, chain, int(first < _GIRDLE * second)) for chain in chains]


def _limb(skeleton: Skeleton, chain: list[int], top: int) -> list[int]:
    """A limb's three joints: those of its two longest adjacent bones.

    If the bones are split into segments, the limb is divided in half instead.
    """
    bones = np.diff(skeleton.positions[chain], axis=0)
    lengths = np.linalg.norm(bones, axis=1)
    start, reach = int(np.argmax(lengths[1:] * lengths[:-1])), np.r_[0, np.cumsum(lengths)]
    line = np.array(unit(vec(bones[top:].sum(axis=0)), ZERO))
    ends = (
        at
        for at in range(top + 2, len(bones))
        if sum(bool(skeleton.children[child]) for child in skeleton.children[chain[at]]) > 1
        or (reach[at] > (1 - _FOOT) * reach[-1] and bones[at] @ line < _BENT * lengths[at])
    )
    end = next(ends, len(bones))  # where fingers branch, or a foot turns off
    if not any(
        top <= at < end
        and lengths[at] > _ALIKE * lengths[beside]
        and bones[at] @ bones[beside] > _IN_LINE * lengths[at] * lengths[beside]
        for at, beside in ((start - 1, start), (start + 2, start + 1))
    ):
        return chain[start : start + 3]
    middle = top + 1 + int(np.argmin(abs(reach[top + 1 : end] - (reach[top] + reach[end]) / 2)))
    return [chain[top], chain[middle], chain[end]]


def toe_direction(skeleton: Skeleton, skin: Skin, ankles: list[int]) -> Floats:
    """The direction from the ankles to the middle of the feet; +x if nothing shows it."""
    direction = np.array([1e-9, 0.0, 0.0])
    for ankle in ankles:
        foot = skeleton.subtree(ankle)
        points = np.vstack([skeleton.positions[foot], skin.points_of(foot)])
        direction += (points.min(axis=0) + points.max(axis=0)) / 2 - skeleton.positions[ankle]
    return direction
