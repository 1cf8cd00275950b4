"""The character's fingers in the real graph: following live, and keyed by the service."""

# ruff: noqa: E402
from importlib.util import find_spec
from itertools import count

import numpy as np

from hand_puppet_nodes.hands.frame import HandFrame, Side
from hand_puppet_nodes.ik.finger_goals import finger_flags
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import need
from tests.support.fingers import framed, gap, leap_hands, xr_hand

need(find_spec("rclpy"), "rclpy")

from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from tests.support.probe import hand_cloud, joints


def test_they_follow_as_they_do_offline_and_are_keyed(launch, mannequin):
    launch("source:=none")
    probe, chosen = launch.probe(), {"fingers": True, "move_body": False, "view": "back"}
    project, timeline, controls = map(probe.latched, ("project", "timeline", "controls"))
    poses, raw = probe.collect("pose"), probe.publisher("hands/raw")
    assert probe.set("puppet_mapper", **chosen).successful
    probe.until(lambda: poses and controls()["move_fingers"])

    stamps, fingers = count(10**9, 2 * 10**7), finger_flags(mannequin)

    def while_showing(hand, condition):
        def show():
            raw.publish(hand_cloud(HandFrame(next(stamps), "world", (hand,))))
            return condition()

        probe.until(show)

    pinch, fist = min(leap_hands("pinch.json"), key=gap), xr_hand("fist", Side.RIGHT)
    offline = Performer(mannequin, Tuning().choosing(chosen)).perform(framed([pinch] * 99)).joints
    assert abs(offline[-1] - offline[0])[fingers].max() > 0.3
    while_showing(pinch, lambda: abs(joints(poses[-1]) - offline[-1]).max() < 1e-4)

    def reach():
        at = joints(poses[-1])[:, :3]
        return np.linalg.norm(
            at[mannequin.roles["leftMiddleDistal"]] - at[mannequin.roles["leftHand"]]
        )

    def key(**values):
        return probe.ask("keyframe_recorder/timeline/fingers", side="left", **values)

    assert probe.set("keyframe_recorder", mode="pose").successful
    probe.until(lambda: timeline()["on_stage"] and reach() > 0.16)
    grabs = probe.publisher("grabs", Feedback, 100)
    assert probe.ask("keyframe_recorder/timeline/seek", frame=5).successful
    assert key(delay=60.0).successful
    while_showing(fist, lambda: reach() < 0.12)
    for client in ("right", "mouse"):  # a hand's pinch is no grab meanwhile
        grabs.publish(
            Feedback(client_id=client, marker_name="head", event_type=Feedback.MOUSE_DOWN)
        )
    probe.until(lambda: [held["client"] for held in timeline()["held"]] == ["mouse", "fingers"])
    grabs.publish(Feedback(client_id="mouse", marker_name="head", event_type=Feedback.MOUSE_UP))
    assert key(cancel=True).successful
    probe.until(lambda: reach() > 0.16 and not timeline()["held"])
    assert key(delay=0.2).successful
    while_showing(fist, lambda: [key["frame"] for key in project()["keys"]] == [0, 5])
    probe.until(lambda: reach() < 0.12 and not timeline()["held"])
