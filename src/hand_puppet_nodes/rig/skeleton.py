"""A tree of joints at rest, and a pose of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.quaternions import from_axes, multiply, quat
from hand_puppet_nodes.geometry.vectors import Vec, vec
from hand_puppet_nodes.rig.face import NO_VALUES, Values

MOST_JOINTS = 2000
LIKELY_HEIGHTS = (0.1, 15.0)  # metres


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A tree of named joints in their rest pose."""

    names: tuple[str, ...]
    parents: Indices  # (n,), -1 for a root; in a rig, a parent comes before its children
    positions: Floats  # (n, 3), world
    rotations: Floats  # (n, 4), world

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.names]
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                children[parent].append(joint)
        return children

    def position(self, joint: int) -> Vec:
        return vec(self.positions[joint])

    def distance(self, a: int, b: int) -> float:
        return float(np.linalg.norm(self.positions[a] - self.positions[b]))

    def lineage(self, joint: int) -> list[int]:
        """The joints from the root down to and including `joint`."""
        line = []
        while joint >= 0:
            line.append(joint)
            joint = int(self.parents[joint])
        return line[::-1]

    def chain(self, ancestor: int, joint: int) -> list[int]:
        """The joints below `ancestor`, down to and including `joint`."""
        line = self.lineage(joint)
        return line[line.index(ancestor) + 1 :] if ancestor in line else []

    def fork(self, *joints: int) -> int | None:
        """The lowest joint that all of `joints` hang from."""
        levels = zip(*map(self.lineage, joints), strict=False)
        shared = [level[0] for level in levels if len(set(level)) == 1]
        return shared[-1] if shared else None

    def subtree(self, joint: int) -> list[int]:
        """`joint` and all that hangs from it, parents first."""
        joints = [joint]
        for member in joints:
            joints.extend(self.children[member])
        return joints

    def placed(self, matrix: Floats) -> "Skeleton":
        """The skeleton moved by a rigid 4x4 transform."""
        rotation = from_axes(vec(matrix[:3, 0]), vec(matrix[:3, 2]))
        rotations = np.array([multiply(rotation, quat(own)) for own in self.rotations])
        places = self.positions @ matrix[:3, :3].T + matrix[:3, 3]
        return Skeleton(self.names, self.parents, places, rotations)

    def hung(self, parents: Mapping[int, int]) -> "Skeleton":
        """The skeleton with these joints reparented, and nothing moved.

        If a new parent is below its new child, it first takes that child's place in the tree.
        """
        changed = replace(self, parents=self.parents.copy())
        for joint, parent in ((j, parent) for j, parent in parents.items() if j != parent):
            if joint in changed.lineage(parent):
                changed.parents[parent] = changed.parents[joint]
            changed.parents[joint] = parent
        return changed

    def extended(self, name: str, parent: int, position: Floats) -> "Skeleton":
        """The skeleton with one more joint, which has its parent's axes."""
        return Skeleton(
            (*self.names, name),
            np.append(self.parents, parent),
            np.vstack([self.positions, position]),
            np.vstack([self.rotations, self.rotations[parent]]),
        )

    def find(self, name: str) -> int:
        """The joint with this name. Case is ignored where that leaves only one."""
        if name in self.names:
            return self.names.index(name)
        alike = [j for j, own in enumerate(self.names) if own.casefold() == name.casefold()]
        if len(alike) != 1:
            raise PuppetError(f"no joint is called '{name}'; there are {listing(self.names)}")
        return alike[0]


def parents_first(parents: Sequence[int], members: Sequence[int]) -> list[int]:
    """`members` and their ancestors, reordered only so that parents come first."""
    order: dict[int, None] = {}
    for member in members:
        line = []
        while member >= 0 and member not in order:
            line.append(member)
            member = parents[member]
        order.update(dict.fromkeys(line[::-1]))
    return [*order]


class RigPose(msgspec.Struct, frozen=True, eq=False):  # ten times as quick to make as a dataclass
    """One pose of the rig whose id is `rig`."""

    stamp: int
    rig: int
    joints: Floats  # (n, 7) float32: world x y z, local qx qy qz qw
    face: Values = NO_VALUES  # already applied to the eye and jaw joints
