"""The editor as another ROS program meets it. What it does is tested on the stepped clock."""

# ruff: noqa: E402
import json
from importlib.util import find_spec

import numpy as np

from tests.support.bags import read_mcap
from tests.support.data import need
from tests.support.graph import children, parameters
from tests.support.joy import joy
from tests.support.motion import Player

need(find_spec("rclpy"), "rclpy")

from geometry_msgs.msg import PoseStamped, Twist
from sensor_msgs.msg import Joy
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import InteractiveMarkerFeedback as Feedback

from tests.support.probe import BEST_EFFORT, LATCHED, joints, tracked


def test_a_take_is_recorded_by_a_gamepad_and_edited_by_call(launch, tmp_path):
    path = tmp_path / "shot.puppet"
    running = launch(f"project:={path}", parameters(tmp_path, "keyframe_recorder", count_in=0.0))
    probe = launch.probe()
    project, transport, jobs = map(probe.latched, ("project", "transport", "jobs"))
    pad = probe.node.create_publisher(Joy, "joy", BEST_EFFORT)
    probe.repeat(
        lambda: pad.publish(Joy(buttons=[0] * 6 + [1])), lambda: transport()["seconds"] > 1
    )
    unknown = launch.command("call", "undo", "--timeout", 5)[1]
    assert "keyframe_recorder/undo" in unknown
    status, output = launch.command("call", "keyframe_recorder/stop")
    assert (status, output.startswith("Recorded Take 1: ")) == (0, True)
    assert launch.command("call", "keyframe_recorder/rename", "take=1", "name=007")[0] == 0
    status, output = launch.command("call", "keyframe_recorder/trim", "start=soon")
    assert (status, output.count("\n"), "'start' must be a number" in output) == (1, 1, True)
    probe.until(lambda: [take["name"] for take in project()["takes"]] == ["007"])
    assert probe.ask("keyframe_recorder/trim", take="007", start=0.25, end=0.75).successful
    assert probe.ask("keyframe_recorder/export", fps=24).successful
    refusal = launch.command("launch", "live", f"project:={path}", "port:=0", "namespace:=b")[1]
    assert "is open in another launch" in refusal
    probe.until(lambda: [job["state"] for job in jobs()["jobs"]] == ["done"])
    assert Player((tmp_path / "007.glb").read_bytes()).times[-1] == 0.5
    assert running.stop() == 0
    assert "Traceback" not in running.output


def test_grabs_and_devices_pose_it_across_processes(launch, tmp_path, mannequin):
    running, probe = launch("--isolate", "record:=bag", name="vr"), launch.probe()
    project, timeline = map(probe.latched, ("project", "timeline"))
    statuses, moves = probe.statuses(), probe.collect("navigation", Twist, BEST_EFFORT)
    poses, pointers = probe.collect("pose", qos=1), probe.collect("pointers", String, BEST_EFFORT)
    head, pad, tip, trigger = (
        probe.node.create_publisher(kind, topic, BEST_EFFORT)
        for topic, kind in [
            *(("head", PoseStamped), ("joy", Joy)),
            *(("controllers/right/pose", PoseStamped), ("controllers/right/joy", Joy)),
        ]
    )
    probe.node.create_publisher(String, "room", LATCHED).publish(
        String(data='{"position": [1, 0, 0]}')
    )
    grabs, hand = probe.publisher("grabs", Feedback, 100), mannequin.roles["rightHand"]
    rest, raised = mannequin.skeleton.position(hand), np.array((0.3, -0.4, 1.6))

    def keys():
        return [key["frame"] for key in project()["keys"]] if not timeline()["held"] else None

    def is_at(place):
        return np.allclose(joints(poses[-1])[hand, :3], place, atol=3e-3)

    def controller(place, pulled):
        def send():
            head.publish(tracked((0, 0, 1.5)))
            tip.publish(tracked(place - (1, 0, 0)))
            trigger.publish(Joy(buttons=[pulled]))

        return send

    def aims():
        return pointers and [one["joint"] for one in json.loads(pointers[-1].data)["hands"]]

    probe.until(lambda: poses and timeline()["on_stage"] and is_at(rest))
    assert probe.ask("keyframe_recorder/timeline/seek", seconds=1).successful
    for event, place in [
        *((Feedback.MOUSE_DOWN, rest), (Feedback.POSE_UPDATE, raised), (Feedback.MOUSE_UP, raised))
    ]:
        where = tracked(place).pose
        grabs.publish(
            Feedback(client_id="a", marker_name="rightHand", event_type=event, pose=where)
        )
    probe.until(lambda: keys() == [0, 24] and is_at(raised))
    assert "perform" in probe.call(Trigger, "keyframe_recorder/record").message
    axes, buttons = joy(left_y=1)
    probe.repeat(
        lambda: pad.publish(Joy(axes=axes, buttons=buttons)),
        lambda: moves and moves[-1].linear.x == 1,
    )

    assert probe.set("grabber", dropout_time=60).successful  # however this process stalls
    assert probe.ask("keyframe_recorder/timeline/seek", frame=60).successful
    lowered = raised - (0, 0, 0.1)
    probe.repeat(controller(raised, 0), lambda: aims() == [hand])
    probe.repeat(controller(raised, 1), lambda: timeline()["held"])
    probe.repeat(controller(lowered, 1), lambda: is_at(lowered))
    children(running)["grabber"].kill()
    probe.until(lambda: keys() == [0, 24, 60])

    probe.until(lambda: getattr(statuses.get("/puppet/hmd_driver"), "level", None) == b"\1")
    assert "not installed" in statuses["/puppet/hmd_driver"].message
    assert running.stop() == 0
    assert "Traceback" not in running.output
    assert read_mcap(tmp_path / "bag")["/puppet/head"]
