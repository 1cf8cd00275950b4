"""How well fingers are named when a recording's own labels are hidden."""

import json
import random

from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.performance.hands.frame import FINGERS
from hand_puppet_nodes.pipeline.fingertips import fingertips
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import service_frames


def fraction_right(name, folder, labelling="assignment", keep_bent=False):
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
