"""From a file of markers to the character's fingers, in the real graph."""

# ruff: noqa: E402
from importlib.util import find_spec

import numpy as np

from tests.support.data import need
from tests.support.markers import marked, marker_files

need(find_spec("rclpy"), "rclpy")

from std_srvs.srv import Trigger

from tests.support.probe import BEST_EFFORT, joints, points


def test_markers_open_and_close_the_characters_hand(launch, tmp_path):
    launch(*marker_files(tmp_path), name="fingers")
    probe = launch.probe()
    at = {joint["role"]: n for n, joint in enumerate(probe.latched("rig")()["joints"])}
    markers, poses = (probe.collect(topic, qos=BEST_EFFORT) for topic in ("markers", "pose"))
    statuses = probe.statuses()

    def reach(side):
        places = np.array([joints(pose)[:, :3] for pose in poses[::5]])
        return np.linalg.norm(
            places[:, at[side + "MiddleDistal"]] - places[:, at[side + "Hand"]], axis=1
        )

    def says(words):
        return words in getattr(statuses.get("/puppet/finger_solver"), "message", "")

    probe.until(lambda: probe.spin(0.2) or (poses and np.ptp(reach("right")) > 0.04))
    assert np.ptp(reach("left")) < 1e-4
    assert probe.latched("markers/names")()["names"] == [*marked("grab.json")[0].names]
    assert points(markers[-1])["marker"].tolist() == [*range(24)]
    assert probe.set("finger_solver", set="8F-4T", calibration_time=1.5).successful
    assert probe.call(Trigger, "finger_solver/calibrate").success
    probe.until(lambda: says("Calibrating"))
    probe.until(lambda: says("Solving"))
