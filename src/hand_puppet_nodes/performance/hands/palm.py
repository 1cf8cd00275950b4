"""A right hand's palm frame, in which either hand's fingers are measured."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel
from hand_puppet_nodes.geometry.quaternions import inverse, quat, rotate
from hand_puppet_nodes.geometry.vectors import put, sub, vec
from hand_puppet_nodes.performance.hands.frame import PALM, Side

_LEFT = Side.LEFT.value


@kernel
def from_palm(joints: Floats, rotation: Floats, side: int, points: Floats) -> Floats:
    """(k, 3) points in a hand's palm frame. A left hand's are mirrored into a right hand's."""
    local = np.empty(points.shape)
    for index in range(len(points)):
        x, y, z = rotate(inverse(quat(rotation)), sub(vec(points[index]), vec(joints[PALM])))
        put(local[index], (x, -y if side == _LEFT else y, z))
    return local
