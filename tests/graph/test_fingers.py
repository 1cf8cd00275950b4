"""From a file of markers to the character's fingers, in the graph."""

import numpy as np

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.fields import Points
from tests.support.bags import build
from tests.support.markers import marked, marker_files


def test_markers_open_and_close_the_characters_hand(stepped, tmp_path):
    stepped.launch(*marker_files(tmp_path), name="fingers")
    at = {joint["role"]: n for n, joint in enumerate(stepped.json(topics.RIG)()["joints"])}
    markers, poses = map(stepped.collect, (topics.MARKERS, topics.POSE))
    statuses = stepped.statuses()

    def reach(side):
        places = np.array([pose.joints[:, :3] for pose in poses[::5]])
        return np.linalg.norm(
            places[:, at[side + "MiddleDistal"]] - places[:, at[side + "Hand"]], axis=1
        )

    def says(words):
        return words in getattr(statuses.get("/puppet/finger_solver"), "message", "")

    stepped.until(lambda: stepped.run(0.2) or (poses and np.ptp(reach("right")) > 0.04))
    assert np.ptp(reach("left")) < 1e-4
    assert stepped.json(topics.MARKER_NAMES)()["names"] == [*marked("grab.json")[0].names]
    sent = Points(topics.MARKERS.encode(markers[-1], build), ["marker"])
    assert sent.columns(["marker"]).ravel().tolist() == [*range(24)]
    assert stepped.set("finger_solver", set="8F-4T", calibration_time=1.5).ok
    stepped.do("finger_solver/calibrate")
    stepped.until(lambda: says("Calibrating"))
    stepped.until(lambda: says("Solving"))
