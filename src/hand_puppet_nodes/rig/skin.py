"""A character's surface at rest, as far as measuring it needs."""

from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices


@dataclass(frozen=True, eq=False)
class Skin:
    points: Floats  # (v, 3), world
    joints: Indices  # (v,), the joint that moves each point most

    def points_of(self, joints: list[int]) -> Floats:
        return self.points[np.isin(self.joints, joints)]


NO_SKIN = Skin(np.zeros((0, 3)), np.zeros(0, np.int64))
