"""Roles read from joint names."""

from collections.abc import Iterable
from itertools import product

from hand_puppet_nodes.rig.names import parse_name
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES, Roles
from hand_puppet_nodes.rig.roles_by_shape import limb_joints
from hand_puppet_nodes.rig.skeleton import Skeleton


class NamedJoints:
    """The joints that move the mesh, searched by what their names say."""

    def __init__(self, skeleton: Skeleton, joints: Iterable[int]) -> None:
        """Where two joints have the same name, the earlier in `joints` wins."""
        self._skeleton = skeleton
        names = {joint: parse_name(skeleton.names[joint]) for joint in joints}
        self._names = {joint: name for joint, name in names.items() if not name.is_helper}

    def first(self, part: str, side: str = "", among: Iterable[int] | None = None) -> int | None:
        """The joint whose name best matches a part on a side, if any does."""
        return next(iter(self._called(part, side, among)), None)

    def below(self, joint: int) -> list[int]:
        return [member for member in self._skeleton.subtree(joint)[1:] if member in self._names]

    def extremities(self) -> Roles:
        """The head, hands and feet. The hierarchy then gives the joints above them."""
        found = {"head": self.first("Head")}
        for side in SIDES:
            found[side + "Hand"] = self.first("Hand", side)
            # Where a rig has both an ankle and a foot, the foot is its ball.
            feet = self._called("Foot", side)
            ankles = [j for j in feet if set(feet).isdisjoint(self._skeleton.lineage(j)[:-1])]
            found[side + "Foot"] = next(iter(ankles), None)
        return present(found)

    def ends_below(self, roles: Roles) -> Roles:
        """The hand or foot below each limb's top in `roles`, whichever side it is named for."""
        found = {}
        for side, (upper, _, end) in product(SIDES, (ARM, LEG)):
            if side + upper in roles and side + end not in roles:
                below = set(self.below(roles[side + upper])) - set(roles.values())
                ends = [joint for own in SIDES for joint in self._called(end, own, below)]
                found[side + end] = min(ends, default=None)
        return present(found)

    def limbs(self, roles: Roles) -> Roles:
        """Adds the upper and lower bones for each hand and foot in `roles`."""
        found: dict[str, int | None] = {}
        for side, other in (SIDES, SIDES[::-1]):
            for upper, lower, end in (ARM, LEG):
                if side + end in roles:
                    ends = (roles.get(role) for role in (other + end, "head"))
                    trunk = {j for one in ends if one is not None for j in self._line(one)}
                    known = (roles.get(side + upper), roles.get(side + lower))
                    bones = self._bones(side, (upper, lower), roles[side + end], known, trunk)
                    found[side + upper], found[side + lower] = bones
        return present(found) | roles

    def open_limbs(self, parts: tuple[str, str, str]) -> Roles:
        """A pair of limbs whose hands or feet are not named, cut to the same number of joints."""
        tops = [self._top(parts[0], side) for side in SIDES]
        chains = [self._chain(top) for top in tops if top is not None]
        if len(chains) < len(SIDES):
            return {}
        count, found = min(map(len, chains)), Roles()  # only one hand may hold a weapon
        chains = [chain[:count] for chain in chains]
        shaped = limb_joints(self._skeleton, chains) if count > 2 else chains
        for side, chain, joints in zip(SIDES, chains, shaped, strict=True):
            if (lower := self.first(parts[1], side, chain[1:])) is not None:
                beyond = self._past(chain[chain.index(lower) :])
                joints = [chain[0], lower, *([] if self._is_digit(beyond) else beyond)]
            found |= dict(zip((side + part for part in parts), joints, strict=False))
        return found

    def details(self, roles: Roles) -> Roles:
        """The jaw, the eyes and the toes."""
        face = self.below(roles["head"])
        found = {"jaw": self.first("Jaw", among=face)}
        for side in SIDES:
            found[side + "Eye"] = self.first("Eye", side, face)
            foot = self.below(roles[side + "Foot"])
            named = [joint for joint in foot if self._names[joint].rank("Toes") is not None]
            found[side + "Toes"] = next(iter(named or foot), None)
        return present(found)

    def _bones(
        self,
        side: str,
        parts: tuple[str, str],
        end: int,
        known: tuple[int | None, int | None],
        trunk: set[int],
    ) -> tuple[int | None, int | None]:
        """A limb's upper and lower joints: by name, or else the nearest above its end.

        A one-bone limb has only the upper.
        """
        upper, lower = known
        line = [joint for joint in self._line(end)[:-1] if joint not in trunk]
        top = self._top(parts[0], side) if upper is None else upper
        hangs = top in line or any(self.first(part, side, line) is not None for part in parts)
        if top is not None and not hangs:
            upper, line = top, self._chain(top)
        upper = self.first(parts[0], side, line) if upper is None else upper
        lower = self.first(parts[1], side, line if hangs else None) if lower is None else lower
        if lower is None:
            below = line[line.index(upper) + 1 :] if upper in line else line[1:]
            others = self._past([top, *below]) if top is not None and not hangs else []
            lower = next(iter(others or below[::-1]), None)
        if upper is None:
            above = line if lower is None else self._line(lower)[:-1]
            upper = next((joint for joint in above[::-1] if joint not in trunk), top)
        return upper, lower

    def _is_digit(self, chain: list[int]) -> bool:
        """Whether a chain is a finger or a toe that hangs directly from its limb."""
        skeleton = self._skeleton
        branches = skeleton.children[skeleton.parents[chain[0]]] if chain else []
        return sum(bool(skeleton.children[branch]) for branch in branches) > 1 or any(
            parse_name(skeleton.names[joint]).finger for joint in chain[:1]
        )

    def _top(self, part: str, side: str) -> int | None:
        top = self.first(part, side)
        return self.first("Leg", side) if top is None and part == LEG[0] else top

    def _line(self, joint: int) -> list[int]:
        return [one for one in self._skeleton.lineage(joint) if one in self._names or one == joint]

    def _chain(self, top: int) -> list[int]:
        """The joints from `top` to its farthest end, which may be a mere end marker."""
        joints = [j for j in self._skeleton.subtree(top) if j in self._names or self._marks(j)]
        end = max(joints, key=lambda joint: self._skeleton.distance(top, joint), default=top)
        return [top, *(joint for joint in self._skeleton.chain(top, end) if joint in joints)]

    def _marks(self, joint: int) -> bool:
        words = parse_name(self._skeleton.names[joint]).words
        return not self._skeleton.children[joint] and words[-1:] in (("end",), ("tip",), ("nub",))

    def _past(self, chain: list[int]) -> list[int]:
        """A chain without its first bone, or any further segment of the same name."""
        words = [parse_name(self._skeleton.names[joint]).words for joint in chain]
        return [joint for joint, own in zip(chain, words, strict=True) if own != words[0]]

    def _called(self, part: str, side: str, among: Iterable[int] | None = None) -> list[int]:
        wanted = self._names.keys() if among is None else set(among)
        ranks = {
            joint: rank
            for joint, name in self._names.items()
            if joint in wanted and name.side == side and (rank := name.rank(part)) is not None
        }
        return sorted(ranks, key=ranks.__getitem__)


def present(found: dict[str, int | None]) -> Roles:
    return {role: joint for role, joint in found.items() if joint is not None}
