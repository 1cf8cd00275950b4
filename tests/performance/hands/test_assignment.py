import numpy as np
from scipy.optimize import linear_sum_assignment

from hand_puppet_nodes.performance.hands.frame import MOST_TIPS
from hand_puppet_nodes.performance.hands.labelling import cheapest_labels


def test_the_cheapest_labels_are_scipys():
    for seed in range(200):
        costs = np.random.default_rng(seed).random((seed % (MOST_TIPS + 1), 5))
        expected, (tips, fingers) = np.full(len(costs), -1), linear_sum_assignment(costs)
        expected[tips] = fingers
        assert cheapest_labels(costs).tolist() == expected.tolist()
