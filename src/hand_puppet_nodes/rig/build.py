"""Finding any body's legs, chest and tail from its shape, as it stands facing +x."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.geometry.vectors import ZERO, Vec
from hand_puppet_nodes.rig.roles import LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton

_OFF_CENTRE = 0.015  # of the body's size
_PAW, _KNEE = 0.2, 0.62  # the greatest height of each, over that of the leg's top


@dataclass(frozen=True, eq=False)
class Leg:
    bones: list[int]  # the joints that bend it, from its top down
    paw: int  # the last of `bones`, if the leg has no joint at the floor
    sole: Vec  # in that case, the offset from the paw to the floor; otherwise zero
    side: str
    length: float


@dataclass(frozen=True, eq=False)
class Build:
    """The legs, chest and tail of a humanoid or a creature."""

    legs: list[Leg]  # from the front
    chest: int  # the joint that carries the front legs
    tail: int | None  # its last joint

    @property
    def parts(self) -> dict[str, int]:
        """The tail and the paws, by the part names that are accepted wherever a role is."""
        parts = {} if self.tail is None else {"tail": self.tail}
        for side in SIDES:
            paws = [leg.paw for leg in self.legs if leg.side == side]
            parts |= {side + "Hindpaw": paws[-1]} if paws else {}
            parts |= {side + "Forepaw": paws[0]} if paws[1:] else {}
        return parts


def build_of(skeleton: Skeleton, roles: Roles) -> Build:
    hips, at = roles["hips"], skeleton.positions
    if "leftFoot" in roles:
        chains = ([roles[side + part] for part in LEG] for side in SIDES)
        legs = [_leg(skeleton, chain[:2], chain[2], ZERO) for chain in chains]
    else:
        legs = sorted(find_legs(skeleton, hips, roles.get("head")), key=lambda leg: -at[leg.paw, 0])
    chest = skeleton.fork(*(leg.bones[0] for leg in legs[:2])) if legs[2:] else None
    taken = {
        j for end in (*roles.values(), *(leg.paw for leg in legs)) for j in skeleton.lineage(end)
    }
    taken |= set(skeleton.subtree(roles["head"]) if "head" in roles else ())
    behind = [j for j in centre_line(skeleton, hips) if j not in taken and at[j, 0] < at[hips, 0]]
    tail = max(behind, key=lambda j: skeleton.distance(hips, j), default=None)
    return Build(legs, hips if chest is None else chest, tail)


def centre_line(skeleton: Skeleton, hips: int) -> list[int]:
    """The joints of the body that are not in a limb on one side of it."""
    sides = _sides(skeleton, hips)
    line = [hips]
    for joint in line:
        line += [child for child in skeleton.children[joint] if not sides[child]]
    return line


def find_legs(skeleton: Skeleton, hips: int, head: int | None) -> list[Leg]:
    """The legs of a creature: side branches that go down towards the floor."""
    heights, line = skeleton.positions[:, 2], set(centre_line(skeleton, hips))
    face = set(() if head is None else skeleton.subtree(head))
    legs = []
    for top in (
        j for mount in sorted(line - face) for j in skeleton.children[mount] if j not in line
    ):
        chain = [top, *skeleton.chain(top, min(skeleton.subtree(top), key=heights.__getitem__))]
        while len(chain) > 3 and _is_girdle(skeleton, chain):
            chain.pop(0)
        if len(chain) < 2 or heights[chain[-1]] > _KNEE * heights[chain[0]]:
            continue
        low = [at for at, joint in enumerate(chain) if heights[joint] < _PAW * heights[chain[0]]]
        if low and low[0]:
            legs.append(_leg(skeleton, chain[: low[0]], chain[low[0]], ZERO))
        elif not low:
            legs.append(_leg(skeleton, chain, chain[-1], (0.0, 0.0, -float(heights[chain[-1]]))))
    return legs


def _is_girdle(skeleton: Skeleton, chain: list[int]) -> bool:
    """Whether a chain's first bone is short and goes sideways, as a collarbone does."""
    first, whole = skeleton.positions[[chain[1], chain[-1]]] - skeleton.positions[chain[0]]
    return bool(-first[2] < 0.5 * np.linalg.norm(first) < 0.2 * np.linalg.norm(whole))


def _leg(skeleton: Skeleton, bones: list[int], paw: int, sole: Vec) -> Leg:
    length = sum(skeleton.distance(*pair) for pair in pairwise([*bones, paw])) - sole[2]
    return Leg(bones, paw, sole, SIDES[int(skeleton.positions[paw, 1] < 0)], length)


def _sides(skeleton: Skeleton, hips: int) -> list[bool]:
    """For each joint, whether it begins a side branch that has a partner on the other side."""
    body = skeleton.subtree(hips)
    across = skeleton.positions[:, 1] - skeleton.positions[hips, 1]
    margin = _OFF_CENTRE * np.ptp(skeleton.positions[body], axis=0).max()
    low, high = across.copy(), across.copy()
    for joint in body[:0:-1]:
        parent = skeleton.parents[joint]
        low[parent], high[parent] = min(low[parent], low[joint]), max(high[parent], high[joint])
    lefts, rights = (high > margin) & (low > -margin), (low < -margin) & (high < margin)
    sides = [False] * len(across)
    for joint in body:
        if lefts[children := skeleton.children[joint]].any() and rights[children].any():
            for child in children:
                sides[child] = bool(lefts[child] or rights[child])
    return sides
