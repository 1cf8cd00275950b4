"""A character's vertices and skin weights at rest, for measuring its body."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices


@dataclass(frozen=True, eq=False)
class Skin:
    points: Floats  # (v, 3), world
    carriers: Indices  # (v, 4), the joints that move each point
    weights: Floats  # (v, 4)

    @classmethod
    def rigid(cls, points: Floats, joints: Indices) -> "Skin":
        """A skin in which each point follows just one joint."""
        return cls(
            points,
            np.outer(joints, np.ones(4, np.int64)),
            np.tile([1.0, 0, 0, 0], (len(joints), 1)),
        )

    @classmethod
    def joined(cls, skins: list["Skin"]) -> "Skin":
        parts = [(skin.points, skin.carriers, skin.weights) for skin in (NO_SKIN, *skins)]
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def joints(self) -> Indices:
        """(v,), the joint that moves each point most."""
        return cast(
            Indices, self.carriers[np.arange(len(self.points)), self.weights.argmax(axis=1)]
        )

    def points_of(self, joints: list[int]) -> Floats:
        rows = [self._rows[joint] for joint in set(joints) if joint in self._rows]
        return cast(Floats, self.points[np.sort(np.concatenate([np.zeros(0, np.int64), *rows]))])

    def renumbered(self, joints: Indices) -> "Skin":
        """The skin for another skeleton. `joints` maps each old index to its new one, or to -1."""
        kept = joints[self.joints] >= 0
        carriers, main = joints[self.carriers[kept]], joints[self.joints[kept], None]
        return Skin(self.points[kept], np.where(carriers < 0, main, carriers), self.weights[kept])

    def moved(self, matrix: Floats) -> "Skin":
        return Skin(self.points @ matrix[:3, :3].T + matrix[:3, 3], self.carriers, self.weights)

    def far_end(self, joints: list[int], origin: Floats) -> Floats:
        """Where a bone from `origin` would end, if it ran right through these joints' skin."""
        offsets = self.points_of(joints) - origin
        if not len(offsets):
            return origin
        middle = (offsets.min(axis=0) + offsets.max(axis=0) + 2 * offsets.mean(axis=0)) / 4
        along = middle / max(float(np.linalg.norm(middle)), 1e-12)
        return cast(Floats, origin + along * (offsets @ along).max())

    @cached_property
    def _rows(self) -> dict[int, Indices]:
        order = np.argsort(self.joints, kind="stable")
        joints, starts = np.unique(self.joints[order], return_index=True)
        return dict(zip(joints.tolist(), np.split(order, starts[1:]), strict=False))


NO_SKIN = Skin.rigid(np.zeros((0, 3)), np.zeros(0, np.int64))


def directions(steps: int) -> Floats:
    """Unit vectors from a cube's middle to the points of a grid on its faces, `steps` each way."""
    grid = np.array([*np.ndindex((2 * steps + 1,) * 3)], float) - steps
    outer = grid[abs(grid).max(axis=1) == steps]
    return np.asarray(outer / np.sqrt((outer * outer).sum(axis=1, keepdims=True)))


def outermost(points: Floats, towards: Floats) -> Indices:
    """The indices of the points that are the farthest in any of these directions."""
    return np.unique((points @ towards.T).argmax(axis=0))
