"""A character's surface at rest, as far as measuring it needs."""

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
        return self.points[np.isin(self.joints, joints)]


NO_SKIN = Skin.rigid(np.zeros((0, 3)), np.zeros(0, np.int64))


def directions(steps: int) -> Floats:
    """Unit vectors from a cube's middle to the points of a grid on its faces, `steps` each way."""
    grid = np.array([*np.ndindex((2 * steps + 1,) * 3)], float) - steps
    outer = grid[abs(grid).max(axis=1) == steps]
    return np.asarray(outer / np.sqrt((outer * outer).sum(axis=1, keepdims=True)))


def outermost(points: Floats, towards: Floats) -> Indices:
    """Which points are the farthest in any of these directions."""
    return np.unique((points @ towards.T).argmax(axis=0))
