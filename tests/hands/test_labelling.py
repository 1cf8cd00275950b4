import json
import random

import numpy as np
import pytest

from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.hands.frame import FINGERS
from hand_puppet_nodes.hands.labelling import Labeller, label_greedily
from hand_puppet_nodes.pipeline.fingertips import fingertips
from hand_puppet_nodes.pipeline.performance import Tuning
from tests.support.data import LABELLED, service_frames


def share_right(name, folder, labelling="assignment", keep_bent=False):
    """With only bare fingertips left, shuffled, and with new ids in every frame."""
    shuffler, frames, truth = random.Random(0), service_frames(name), {}
    ids = iter(shuffler.sample(range(10**6), 20_000))
    for frame in frames:
        tips = []
        for finger in frame["pointables"]:
            new_id, extended = next(ids), finger.get("extended", True)
            if extended:
                truth[new_id] = FINGERS[finger.get("type", finger["id"] % 10)]
            if extended or keep_bent:
                tips.append(
                    {"id": new_id} | {key: finger[key] for key in ("handId", "tipPosition")}
                )
        frame["pointables"] = shuffler.sample(tips, len(tips))
    (folder / name).write_text(json.dumps(frames))
    identifier = Tuning(Tuning().identifier.updated({"labelling": labelling})).new_identifier()
    rows = fingertips(read_recording(folder / name), identifier)
    return sum(truth.get(row.finger_id) == row.finger for row in rows) / len(truth)


@pytest.mark.parametrize("keep_bent", [False, True])
@pytest.mark.parametrize("name", LABELLED)
def test_extended_fingers_are_labelled_right_with_the_labels_hidden(tmp_path, name, keep_bent):
    assert share_right(name, tmp_path, keep_bent=keep_bent) >= 0.97


def test_the_greedy_method_takes_the_likeliest_pair_first():
    # Both tips are nearest the index finger's line; the nearer wins it, and the other settles.
    assert label_greedily(np.array([(0.09, 0.016, 0), (0.09, 0.027, 0)])) == [2, 1]


@pytest.mark.parametrize("label", [label_greedily, lambda tips: Labeller().label(tips, (0,) * 7)])
def test_tips_beyond_five_are_left_over(label):
    tips = np.array([(0.09, y, -0.02) for y in np.linspace(-0.07, 0.09, 7)])
    assert sorted(label(tips)) == [-1, -1, 0, 1, 2, 3, 4]
