"""Assigning unlabelled fingertips to fingers. Tips are in a right hand's palm frame.

Both labellers return a finger for each tip, or -1 for a tip left over.
"""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel, portable
from hand_puppet_nodes.performance.hands.frame import TIPS
from hand_puppet_nodes.performance.hands.model import local_joints

_FLEXIONS = np.array([-1.7, -1.0, -0.6, -0.3, 0.0, 0.5])
_CENTRES = np.array([local_joints(np.full(5, flexion))[list(TIPS)] for flexion in _FLEXIONS])

# Fingertips vary most along and through the palm, and the thumb varies every way.
_RADII = np.array([(0.018, 0.018, 0.022), *[(0.012, 0.010, 0.020)] * 4])
# A bent finger is less often seen, and the middle and ring fingers seldom extend alone.
_RARITY = np.clip(-_FLEXIONS, 0.0, 1.0)[:, None] + (0.0, 0.0, 1.0, 1.0, 0.5)
_HAND_SCALES = np.array([0.75, 0.87, 1.0, 1.15, 1.32])
_SCALE_MEMORY, _TIP_MEMORY = 0.97, 0.8  # per frame
_MOST_DOUBT = 2.0  # the most cost that one frame passes on to the next


def label_greedily(tips: Floats) -> list[int]:
    """The paper's method, which repeatedly takes the likeliest remaining tip and finger.

    Each finger has one radial basis function of lateral position.
    """
    distances = abs(tips[:, 1:2] - _CENTRES[_FLEXIONS == 0.0][0, :, 1]) / _RADII[:, 1]
    labels = [-1] * len(tips)
    for _ in range(min(distances.shape)):
        tip, finger = np.unravel_index(distances.argmin(), distances.shape)
        labels[tip] = int(finger)
        distances[tip], distances[:, finger] = np.inf, np.inf
    return labels


class Labeller:
    """Labels tips by the best joint assignment, with 3D basis functions along each finger's curl.

    It learns the hand's size, and remembers each tip for as long as its id lasts.
    """

    def __init__(self) -> None:
        self._scale_costs = np.zeros(len(_HAND_SCALES))
        self._ids: tuple[int, ...] = ()
        self._doubts: Floats = np.zeros((0, 5))  # (tips, fingers) costs from the last frame

    def label(self, tips: Floats, ids: tuple[int, ...]) -> list[int]:
        known = self._ids if len(set(ids)) == len(ids) else ()
        rows = np.array([known.index(tip) if tip in known else -1 for tip in ids])
        self._ids, self._doubts = ids, _doubts(tips, self._scale_costs, self._doubts, rows)
        return [*map(int, cheapest_labels(self._doubts))]


@kernel
def cheapest_labels(costs: Floats) -> Indices:
    """The cheapest assignment for (tips, 5) costs. Importing scipy's would slow every launch."""
    count, sets = len(costs), 1 << 5  # a set of fingers has a bit for each
    least, last = np.full((count + 1, sets), np.inf), np.full((count, sets), -1)
    least[0, 0] = 0.0
    for tip in range(count):
        for taken in range(sets):
            best = least[tip, taken] if count > 5 else np.inf  # with this tip left over
            for finger in range(5):
                cost = least[tip, taken ^ 1 << finger] + costs[tip, finger]
                if taken >> finger & 1 and cost < best:
                    best, last[tip, taken] = cost, finger
            least[tip + 1, taken] = best
    labels, taken = np.full(count, -1), sets - 1 if count > 5 else _least(least[count])
    for tip in range(count - 1, -1, -1):
        labels[tip] = last[tip, taken]
        taken ^= 1 << labels[tip] if labels[tip] >= 0 else 0
    return labels


@kernel
def _doubts(tips: Floats, scale_costs: Floats, before: Floats, rows: Indices) -> Floats:
    """(tips, fingers) costs at the likeliest hand size. `rows` finds each tip in `before`."""
    costs = _costs(tips)
    for scale in range(len(scale_costs)):
        scale_costs[scale] *= _SCALE_MEMORY
        for tip in range(len(tips)):
            scale_costs[scale] += costs[tip, scale, _least(costs[tip, scale])]
    doubts = costs[:, _least(scale_costs)].copy()
    for tip, finger in np.ndindex(doubts.shape):
        if rows[tip] >= 0:
            doubt = before[rows[tip], finger] - before[rows[tip], _least(before[rows[tip]])]
            doubts[tip, finger] += _TIP_MEMORY * min(doubt, _MOST_DOUBT)
    return doubts


@portable
def _least(values: Floats) -> int:
    """The index of the least value. A kernel that used `argmin` would import scipy to load."""
    found = 0
    for index in range(len(values)):
        found = index if values[index] < values[found] else found
    return found


@portable
def _costs(tips: Floats) -> Floats:
    """(tips, hand sizes, fingers): minus the logarithm of the strongest basis function."""
    costs = np.full((len(tips), len(_HAND_SCALES), 5), np.inf)
    for tip, scale, finger in np.ndindex(costs.shape):
        for shape in range(len(_FLEXIONS)):
            cost = _RARITY[shape, finger]
            for axis in range(3):
                offset = tips[tip, axis] / _HAND_SCALES[scale] - _CENTRES[shape, finger, axis]
                cost += (offset / _RADII[finger, axis]) ** 2 / 2
            costs[tip, scale, finger] = min(costs[tip, scale, finger], cost)
    return costs
