"""A tree of joints at rest, and a pose of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.vectors import Vec, vec

MOST_JOINTS = 2000
LIKELY_HEIGHTS = (0.1, 15.0)  # metres


@dataclass(frozen=True, eq=False)
class Skeleton:
    names: tuple[str, ...]
    parents: Indices  # (n,), -1 for a root; a parent comes before its children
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
        """From the root down to `joint`."""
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
        joints = [joint]
        for member in joints:
            joints.extend(self.children[member])
        return joints

    def find(self, name: str) -> int:
        if name in self.names:
            return self.names.index(name)
        alike = [j for j, own in enumerate(self.names) if own.casefold() == name.casefold()]
        if len(alike) != 1:
            raise PuppetError(f"no joint is called '{name}'; there are {listing(self.names)}")
        return alike[0]


@dataclass(frozen=True, eq=False, slots=True)
class Pose:
    stamp: int
    rig: int
    joints: Floats  # (n, 7) float32: world x y z, local qx qy qz qw
