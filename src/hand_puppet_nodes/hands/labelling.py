"""Which finger is each unlabelled fingertip? Tips are in a right hand's palm frame.

Both labellers return a finger for each tip, or -1 for a tip left over.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.hands.frame import TIPS
from hand_puppet_nodes.hands.model import local_joints

_FLEXIONS = np.array([-1.0, -0.6, -0.3, 0.0, 0.5])
_CENTRES = np.array([local_joints([flexion] * 5)[list(TIPS)] for flexion in _FLEXIONS])

# Fingertips vary most along and through the palm, and the thumb varies every way.
_RADII = np.array([(0.018, 0.018, 0.022), *[(0.012, 0.010, 0.020)] * 4])
# A bent finger is less often seen, and the middle and ring fingers seldom extend alone.
_RARITY = np.maximum(-_FLEXIONS, 0.0)[:, None] + (0.0, 0.0, 1.0, 1.0, 0.5)
_HAND_SIZES = np.array([0.75, 0.87, 1.0, 1.15, 1.32])
_SIZED_CENTRES = _HAND_SIZES[:, None, None, None] * _CENTRES
_SIZED_RADII = _HAND_SIZES[:, None, None, None] * _RADII
_SIZE_MEMORY, _TIP_MEMORY = 0.97, 0.8  # per frame


def label_greedily(tips: Floats) -> list[int]:
    """The paper's method: one radial basis function of lateral position per finger, and the
    likeliest remaining pair taken again and again."""
    distances = abs(tips[:, 1:2] - _CENTRES[_FLEXIONS == 0.0][0, :, 1]) / _RADII[:, 1]
    labels = [-1] * len(tips)
    for _ in range(min(distances.shape)):
        tip, finger = np.unravel_index(distances.argmin(), distances.shape)
        labels[tip] = int(finger)
        distances[tip], distances[:, finger] = np.inf, np.inf
    return labels


class Labeller:
    """Radial basis functions on all three axes, along each finger's curl, with the best joint
    assignment. It learns the hand's size, and remembers each tip while its id lasts."""

    def __init__(self) -> None:
        self._size_costs = np.zeros(len(_HAND_SIZES))
        self._tip_costs: dict[int, Floats] = {}

    def label(self, tips: Floats, ids: tuple[int, ...]) -> list[int]:
        offsets = (tips[:, None, None, None] - _SIZED_CENTRES) / _SIZED_RADII
        costs = (np.einsum("...k,...k", offsets, offsets) / 2 + _RARITY).min(axis=2)
        self._size_costs = _SIZE_MEMORY * self._size_costs + costs.min(axis=2).sum(axis=0)
        now = costs[:, self._size_costs.argmin()]
        remembered = now.copy()
        if len(set(ids)) == len(ids):
            for row, tip in enumerate(ids):
                if tip in self._tip_costs:
                    remembered[row] += _TIP_MEMORY * np.minimum(self._tip_costs[tip], 2.0)
        self._tip_costs = dict(zip(ids, remembered - remembered.min(axis=1)[:, None], strict=True))
        labels = [-1] * len(tips)
        for tip, finger in zip(*linear_sum_assignment(remembered), strict=True):
            labels[tip] = int(finger)
        return labels
