"""Posing through the documented topics and services alone, as another program would."""

# ruff: noqa: E402
from importlib.util import find_spec

import numpy as np
import pytest

from tests.support.data import need
from tests.support.motion import Player

need(find_spec("rclpy"), "rclpy")

from std_srvs.srv import Trigger
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from tests.support.probe import joints


def test_every_action_is_a_service(launch, tmp_path):
    launch(name="posing")
    probe = launch.probe()
    project, timeline, jobs, rig = map(probe.latched, ("project", "timeline", "jobs", "rig"))
    poses, grabs = probe.collect("pose", qos=1), probe.publisher("grabs", Feedback, 100)
    roles = {joint["role"]: index for index, joint in enumerate(rig()["joints"])}

    def ask(verb, **values):
        result = probe.ask(f"keyframe_recorder/timeline/{verb}", **values)
        assert result.successful, result.reason

    def press(verb):
        result = probe.call(Trigger, f"keyframe_recorder/{verb}")
        assert result.success, result.message

    def await_keys(*frames):
        probe.until(lambda: tuple(key["frame"] for key in project()["keys"]) == frames)

    def await_at(role, place):
        probe.until(lambda: np.allclose(joints(poses[-1])[roles[role], :3], place, atol=1e-3))

    def grab(event, part, place):
        message = Feedback(client_id="test", marker_name=part, event_type=event)
        message.pose.position.x, message.pose.position.y, message.pose.position.z = place
        grabs.publish(message)

    probe.until(lambda: poses and timeline()["on_stage"])
    rest = joints(poses[-1])[roles["leftHand"], :3].tolist()
    raised, mirrored = (0.3, 0.4, 1.6), (0.3, -0.4, 1.6)
    ask("seek", seconds=1)
    grab(Feedback.MOUSE_DOWN, "no such part", rest)
    grab(Feedback.MOUSE_DOWN, "leftHand", rest)
    grab(Feedback.POSE_UPDATE, "leftHand", (np.nan, 0.0, 0.0))
    grab(Feedback.POSE_UPDATE, "leftHand", raised)
    await_at("leftHand", raised)
    grab(Feedback.MOUSE_UP, "leftHand", raised)
    await_keys(0, 24)

    press("timeline/copy")
    ask("seek", frame=48)
    ask("paste", flipped=True)
    await_at("rightHand", mirrored)
    ask("move_keys", frames="48", by=12, copy=True)
    press("timeline/next_key")
    ask("reset", parts="rightHand")
    ask("mirror")
    ask("interpolate", frames="0, 24", kind="linear")
    ask("delete_keys", frames="48")
    await_keys(0, 24, 60)
    press("undo")
    await_keys(0, 24, 48, 60)
    press("redo")
    press("timeline/previous_key")
    await_at("leftHand", raised)
    ask("select", parts="head, left hand")
    ask("pin")
    ask("length", seconds=2.5, stretch=True)
    ask("rate", fps=48)
    await_keys(0, 24, 60)
    probe.until(lambda: (timeline()["fps"], timeline()["length"]) == (48, 120))
    probe.until(lambda: timeline()["pinned"] == sorted((roles["head"], roles["leftHand"])))
    assert (
        "cannot be deleted"
        in probe.ask("keyframe_recorder/timeline/delete_keys", frames="0").reason
    )
    assert "perform" in probe.call(Trigger, "keyframe_recorder/record").message

    press("timeline/play")
    probe.until(lambda: timeline()["playing"])
    press("timeline/pause")
    ask("export", path=str(tmp_path / "wave.glb"))
    probe.until(lambda: [job["state"] for job in jobs()["jobs"]] == ["done"])
    hand = Player((tmp_path / "wave.glb").read_bytes()).paths([0, 0.5, 2.5])["leftHand"]
    assert hand[:, [2, 0, 1]] == pytest.approx(np.array([rest, raised, rest]), abs=1e-3)
    press("timeline/clear")
    ask("seek", frame=7)
    ask("key")
    ask("seek", frame=9)
    ask("drag", part="hips", z=-0.2)
    await_at("leftHand", np.add(rest, (0, 0, -0.2)))
    await_keys(0, 7, 9)

    assert probe.set("keyframe_recorder", mode="perform").successful
    probe.until(lambda: not timeline()["on_stage"])
    assert "mode" in probe.call(Trigger, "keyframe_recorder/timeline/play").message
