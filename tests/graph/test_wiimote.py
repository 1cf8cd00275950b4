"""From HID reports to a key on the timeline."""

# ruff: noqa: E402
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.runtime.launch_file import find_launch_file, read_launch_file
from tests.support.data import data_file, need
from tests.support.graph import HANDPUPPET, parameters

need(find_spec("rclpy"), "rclpy")

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import Imu, Joy, JoyFeedback

from tests.support.probe import BEST_EFFORT, joints, stamp


@pytest.mark.parametrize(
    ("given", "log"),
    [("", None), ("false", None), ("True", ""), ("it's a log.csv", "it's a log.csv")],
)
def test_the_launch_argument(given, log):
    nodes = {n.name: n for n in read_launch_file(find_launch_file("live"), {"wiimote": given})}
    assert ("handle_tracker" in nodes) == ("wiimote_driver" in nodes) == (log is not None)
    assert log is None or ("log", log) in nodes["wiimote_driver"].parameters


def test_a_log_turns_the_character(stepped, mannequin, tmp_path):
    lines = data_file("imu/wiimote_yaw.csv").read_text().splitlines()
    (log := tmp_path / "a turn.csv").write_text("\n".join(lines[:230]))
    once = parameters(tmp_path, "wiimote_driver", loop=False)
    stepped.launch(f"wiimote:={log}", once, name="posing")
    project, timeline = map(stepped.json, (topics.PROJECT, topics.TIMELINE))
    statuses, poses = stepped.statuses(), stepped.collect(topics.POSE)

    def driver_says():
        return getattr(statuses.get("/puppet/wiimote_driver"), "message", "")

    stepped.until(lambda: driver_says() == "Finished a turn.csv" and project()["undo"])
    stepped.until(lambda: not timeline()["held"])
    speeds = np.loadtxt(lines[1:230], delimiter=",", usecols=3)
    heading = Rotation.from_quat(poses[-1].joints[mannequin.roles["hips"], 3:]).as_rotvec(True)[2]
    assert heading == pytest.approx(-(speeds - speeds[:50].mean()).sum() / 100, abs=3)


def test_a_remote_in_another_process_poses_the_character(launch, mannequin):
    launch(name="posing")
    launch.start(HANDPUPPET.with_name("handle_tracker"), "--ros-args", "-r", "__ns:=/puppet")
    probe, roles = launch.probe(), mannequin.roles
    handles = probe.collect("handles/wiimote", PoseStamped, BEST_EFFORT)
    poses, timeline = probe.collect("pose", qos=BEST_EFFORT), probe.latched("timeline")
    statuses = probe.statuses()
    probe.until(lambda: poses and timeline()["on_stage"] and "/puppet/handle_tracker" in statuses)
    assert probe.ask("keyframe_recorder/timeline/select", parts="leftHand").successful
    assert "no joint" in probe.set("grabber", handle_joint="wing").reason
    launch.stand_in("wiimote")
    readings = probe.collect("wiimote/imu", Imu, BEST_EFFORT)
    buttons = probe.collect("wiimote/joy", Joy, BEST_EFFORT)
    probe.until(lambda: len(readings) > 350 and statuses["/puppet/handle_tracker"].level == b"\0")
    assert readings[-1].linear_acceleration.z == pytest.approx(9.80665)
    assert readings[-1].orientation_covariance[0] == -1

    def light(number, intensity, condition):
        def done():
            feedback.publish(JoyFeedback(type=JoyFeedback.TYPE_LED, id=number, intensity=intensity))
            return condition()

        probe.until(done)

    def height():
        return joints(poses[-1])[roles["leftHand"], 2]

    feedback, low = probe.publisher("wiimote/set_feedback", JoyFeedback), height()
    handles.clear()
    light(1, 1.0, lambda: height() > low + 0.1)
    assert [*buttons[-1].buttons] == [0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0]
    light(1, 0.0, lambda: not timeline()["held"])
    assert height() > low + 0.1
    assert {stamp(handle) for handle in handles} & {stamp(imu) for imu in readings}
    light(2, 1.0, lambda: height() == pytest.approx(low, abs=1e-4))
