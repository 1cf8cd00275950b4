"""An actor's channels by name, as a tree of parts, joints, and their rotations and positions."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Flags
from hand_puppet_nodes.motion.parts import BODY, ROOT, parts_of
from hand_puppet_nodes.posing.anatomy import Anatomy
from hand_puppet_nodes.posing.key import Channels
from hand_puppet_nodes.posing.state import Row

AXES, VALUES = "xyz", "values"  # VALUES is the part that holds the scalar channels

Kind = Literal["rotation", "position", "value"]

_OF_A_JOINT = re.compile(r"(.+)\.(rotation|position)(?:\.([xyz]))?", re.DOTALL)


class Channel(NamedTuple):
    """A joint's rotation or position, or a named scalar."""

    kind: Kind
    joint: int = -1
    name: str = ""  # of a value
    axis: int | None = None  # None for all three

    @property
    def axes(self) -> list[int]:
        return [0] if self.kind == "value" else [0, 1, 2] if self.axis is None else [self.axis]

    @property
    def whole(self) -> "Channel":
        return self._replace(axis=None)


class ChannelTree:
    def __init__(self, anatomy: Anatomy, values: Iterable[str], played: Flags | None) -> None:
        """If `played` is given, only the joints that it flags are listed."""
        self._anatomy, self._values, rig = anatomy, [*values], anatomy.rig
        parts, owners = parts_of(rig), dict.fromkeys(anatomy.joints, ROOT)
        for name in parts.offered:
            owners |= dict.fromkeys(parts.joints([name]), name)
        owners = {j: name for j, name in owners.items() if played is None or played[j]}
        self._parts = {
            name: [joint for joint, owner in owners.items() if owner == name]
            for name in parts.offered
            if name in owners.values()
        }
        self._roles = {joint: role for role, joint in rig.roles.items() if rig.is_humanoid}

    def rows(self) -> list[Row]:
        """The tree's rows, each after its parent."""
        anatomy, rows = self._anatomy, list[Row]()
        for part, joints in self._parts.items():
            parent = part if anatomy.joints[1:] else BODY
            rows += [Row(part, part, BODY, "part")] * (parent != BODY)
            for joint in joints:
                title = self._roles.get(joint) or anatomy.rig.skeleton.names[joint]
                has_place = joint == anatomy.hips or joint in anatomy.ends
                kinds: list[Kind] = ["position", "rotation"] if has_place else ["rotation"]
                rows += [Row(f"#{joint}.{kind}", title, parent, kind, joint) for kind in kinds]
        parent = VALUES if self._values[1:] else BODY
        rows += [Row(VALUES, VALUES, BODY, "part")] * (parent != BODY)
        return rows + [Row(f"{name}.value", name, parent, "value") for name in self._values]

    def channel(self, name: str) -> Channel:
        if name.removesuffix(".value") in self._values:
            return Channel("value", name=name.removesuffix(".value"))
        if not (found := _OF_A_JOINT.fullmatch(name)):
            values = "".join(f"{one}, " for one in self._values[:8])
            raise PuppetError(
                f"there is no curve '{name}'; the curves are {values}a joint's such as "
                f"head.rotation.z, and the parts are {listing([BODY, *self._parts])}"
            )
        anatomy, (_, kind, axis) = self._anatomy, found.groups()
        joint = anatomy.find(found[1])
        if kind == "position" and joint != anatomy.hips and joint not in anatomy.ends:
            raise PuppetError(f"only the hips, a hand or a foot has a position, not {found[1]}")
        return Channel(cast(Kind, kind), joint, axis=AXES.index(axis) if axis else None)

    def is_part(self, name: str) -> bool:
        return name in (BODY, VALUES, *self._parts)

    def is_end(self, name: str) -> bool:
        """Whether a name is that of the position of a hand or a foot."""
        channel = None if self.is_part(name) else self.channel(name)
        return bool(channel and channel.kind == "position" and channel.joint in self._anatomy.ends)

    def keyed(self, name: str) -> Channels:
        """The rows and scalars that hold a name's keys.

        A position's are the joints that it bends.
        """
        anatomy = self._anatomy
        rows: Flags = np.full(len(anatomy.rig.skeleton.names) + 1, name == BODY)
        if self.is_part(name):
            rows[self._parts.get(name, [])] = True
            rows[-1] = rows[anatomy.hips]
            return Channels(rows, frozenset(self._values if name in (BODY, VALUES) else ()))
        kind, joint, value, _ = self.channel(name)
        if kind == "value":
            return Channels(rows, frozenset([value]))
        if kind == "rotation":
            rows[joint] = True
        elif limb := anatomy.ends.get(joint):
            rows[[*limb.bones, joint]] = True
        else:
            legs = (limb for limb in anatomy.limbs if limb.is_leg)
            rows[[-1, *(one for leg in legs for one in (*leg.bones, leg.end))]] = True
        return Channels(rows)

    def euler_order(self, joint: int) -> str:
        """A joint's extrinsic Euler order. Its least used axis is in the middle, where it locks."""
        role = self._roles.get(joint, "")
        if role.endswith(("UpperArm", "Shoulder")):
            return "zyx"
        if role.endswith(("Leg", "Foot", "Toes")):
            return "zxy"
        if re.search("Index|Middle|Ring|Little", role):
            return "yzx"
        return "yxz" if self._anatomy.joints[1:] else "xyz"
