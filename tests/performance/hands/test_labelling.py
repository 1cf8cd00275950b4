import numpy as np
import pytest

from hand_puppet_nodes.performance.hands.labelling import Labeller, label_greedily
from tests.support.data import LABELLED
from tests.support.labels import fraction_right


@pytest.mark.parametrize("keep_bent", [False, True])
@pytest.mark.parametrize("name", LABELLED)
def test_extended_fingers_are_labelled_right_with_the_labels_hidden(tmp_path, name, keep_bent):
    assert fraction_right(name, tmp_path, keep_bent=keep_bent) >= 0.97


def test_the_greedy_method_takes_the_likeliest_pair_first():
    # Both tips are nearest the index finger's line; the nearer wins it, and the other settles.
    assert label_greedily(np.array([(0.09, 0.016, 0), (0.09, 0.027, 0)])) == [2, 1]


@pytest.mark.parametrize("label", [label_greedily, lambda tips: Labeller().label(tips, (0,) * 7)])
def test_tips_beyond_five_are_left_over(label):
    tips = np.array([(0.09, y, -0.02) for y in np.linspace(-0.07, 0.09, 7)])
    assert sorted(label(tips)) == [-1, -1, 0, 1, 2, 3, 4]
