"""Hands, controllers, a gamepad and a headset's driver, in the real graph."""

# ruff: noqa: E402
import json
import os
import sys
import time
from importlib.util import find_spec

import numpy as np
import pytest

from hand_puppet_nodes.performance.hands.frame import HandFrame
from tests.support.bags import read_mcap
from tests.support.data import ROOT, need
from tests.support.grabbing import OPEN, SHUT, pinching
from tests.support.graph import children
from tests.support.joy import joy

need(find_spec("rclpy"), "rclpy")

from geometry_msgs.msg import Point, PoseStamped, Twist
from sensor_msgs.msg import Image, Joy, PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger

from tests.support.probe import BEST_EFFORT, LATCHED, hand_cloud, joints, points, stamp

PULL = np.array([0.15, 0.15, 0.1])


def tracked(place, when=0):
    message = PoseStamped()
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(when, 10**9)
    message.pose.position = Point(**dict(zip("xyz", map(float, place), strict=True)))
    return message


def stand_in(launch, module, parameter):
    """A driver's own node, with that module's device behind it."""
    paths = os.pathsep.join([str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = (sys.executable, "-m", f"tests.support.{module}", "--ros-args", "-r", "__ns:=/puppet")
    return launch.start(*command, "-p", parameter, environment={"PYTHONPATH": paths})


class Animator:
    def __init__(self, probe, rig):
        self.probe, self.rig, self.poses = probe, rig, probe.collect("pose", qos=BEST_EFFORT)
        self.timeline, self.project = probe.latched("timeline"), probe.latched("project")
        self._pointers = probe.collect("pointers", String, BEST_EFFORT)
        probe.until(lambda: self.poses and self.timeline()["on_stage"])
        probe.until(lambda: self.is_at("rightHand", rig.skeleton.position(rig.roles["rightHand"])))

    def at(self, role):
        return joints(self.poses[-1])[self.rig.roles[role], :3]

    def is_at(self, role, place):
        return np.linalg.norm(self.at(role) - place) < 0.003

    def held(self):
        return [one["client"] for one in self.timeline()["held"]]

    def keys(self):
        return [key["frame"] for key in self.project()["keys"]]

    def aim(self):
        hands = json.loads(self._pointers[-1].data)["hands"] if self._pointers else []
        return hands[0]["joint"] if hands else None

    def repeat(self, send, condition):
        """As a device does."""
        timer = self.probe.node.create_timer(0.01, send)
        self.probe.until(condition)
        self.probe.node.destroy_timer(timer)


def test_every_device_makes_keys_and_none_leaves_a_part_held(launch, tmp_path, mannequin):
    running = launch("--isolate", f"record:={tmp_path / 'bag'}", name="vr")
    probe, roles = launch.probe(), mannequin.roles
    statuses, moves = probe.statuses(), probe.collect("navigation", Twist, BEST_EFFORT)
    raw, head, pad, tip, trigger = (
        probe.node.create_publisher(kind, topic, BEST_EFFORT)
        for topic, kind in [
            *(("hands/raw", PointCloud2), ("head", PoseStamped)),
            *(
                ("joy", Joy),
                ("controllers/right/pose", PoseStamped),
                ("controllers/right/joy", Joy),
            ),
        ]
    )
    animator = Animator(probe, mannequin)
    wrist = np.array(mannequin.skeleton.position(roles["rightHand"]))
    repeat = animator.repeat

    def press(*buttons, **axes):
        axes, buttons = joy(*buttons, **axes)
        return lambda: pad.publish(Joy(axes=axes, buttons=buttons))

    def seek(frame):
        assert probe.ask("keyframe_recorder/timeline/seek", frame=frame).successful
        probe.until(lambda: animator.timeline()["frame"] == frame)

    def worn(place, gap):
        """A Leap on a head that sways."""

        def send():
            now = time.time_ns()
            eyes = np.array([-0.4, 0.2 * np.sin(now / 3e8), 1.5])
            head.publish(tracked(eyes, now))
            hand = pinching("right", place - eyes - (0.08, 0, 0), gap)
            raw.publish(hand_cloud(HandFrame(now, "head", (hand,))))

        return send

    def controller(place, pulled):
        return lambda: (tip.publish(tracked(place)), trigger.publish(Joy(buttons=[pulled])))

    assert probe.set("grabber", dropout_time=60).successful  # however this process stalls
    seek(10)
    repeat(worn(wrist, OPEN), animator.aim)
    repeat(worn(wrist, SHUT), animator.held)
    repeat(worn(wrist + PULL, SHUT), lambda: animator.is_at("rightHand", wrist + PULL))
    repeat(worn(wrist + PULL, OPEN), lambda: animator.keys() == [0, 10] and not animator.held())
    assert animator.is_at("rightHand", wrist + PULL)
    probe.until(lambda: animator.aim() is None)

    # A controller, in a room that stands a metre away, whose messages simply stop.
    seek(20)
    room = probe.node.create_publisher(String, "room", LATCHED)
    room.publish(String(data='{"position": [1, 0, 0]}'))
    start = wrist + PULL - (1, 0, 0)
    repeat(controller(start, 0), lambda: animator.aim() == roles["rightHand"])
    repeat(controller(start, 1), animator.held)
    repeat(
        controller(start + np.array((0, 0, 0.1)), 1),
        lambda: animator.at("rightHand")[2] > start[2] + 0.099,
    )
    assert probe.set("grabber", dropout_time=0.3).successful
    probe.until(lambda: animator.keys() == [0, 10, 20] and not animator.held())

    repeat(press(left_y=1), lambda: moves and moves[-1].linear.x == 1)
    repeat(press(), lambda: moves[-1].linear.x == 0)
    repeat(press("y"), lambda: animator.keys() == [0, 10])
    repeat(press("b"), lambda: animator.keys() == [0, 10, 20])
    repeat(press("left"), lambda: animator.timeline()["frame"] == 10)
    repeat(press("right_click"), lambda: not animator.timeline()["floor_lock"])
    repeat(press("x"), lambda: animator.timeline()["selected"] == [roles["rightLowerArm"]])
    repeat(press(lt=-1, left_x=-1), lambda: animator.timeline()["frame"] == 120)
    repeat(press("up"), lambda: animator.keys() == [0, 12, 24])

    # The grabber itself is killed while the sticks hold a part.
    seek(60)
    hips, lower = animator.at("hips")[2], press(rt=-1, left_y=-0.7)

    def takes_the_hips():
        """The grabber may hear of the selection late, take the old part, and so select that."""
        repeat(press(), lambda: not animator.held())
        assert probe.ask("keyframe_recorder/timeline/select", parts="hips").successful
        repeat(press(), lambda: animator.timeline()["selected"] == [roles["hips"]])
        probe.spin(0.2)
        repeat(lower, animator.held)
        return animator.timeline()["held"][0]["joint"] == roles["hips"]

    probe.until(takes_the_hips)
    repeat(lower, lambda: animator.held() and animator.at("hips")[2] < hips - 0.05)
    children(running)["grabber"].kill()
    probe.until(lambda: animator.keys() == [0, 12, 24, 60] and not animator.held())

    probe.until(lambda: statuses["/puppet/hmd_driver"].level == b"\1")
    assert "not installed" in statuses["/puppet/hmd_driver"].message
    assert running.stop() == 0
    assert "Traceback" not in running.output
    assert read_mcap(tmp_path / "bag")["/puppet/head"]


def test_steamvr_feeds_the_graph_and_stands_by_for_the_page(launch):
    need(find_spec("openvr"), "openvr")
    driver = stand_in(launch, "steamvr", "rate:=30")
    launch("source:=none")
    probe = launch.probe()
    statuses, hands = probe.statuses(), probe.collect("hands", qos=BEST_EFFORT)
    heads, tips = (
        probe.collect(t, PoseStamped, BEST_EFFORT) for t in ("head", "controllers/left/pose")
    )
    joys = probe.collect("controllers/right/joy", Joy, BEST_EFFORT)

    def says(words):
        return words in getattr(statuses.get("/puppet/hmd_driver"), "message", "")

    probe.until(
        lambda: heads and tips and joys and hands and hands[-1].width and says("Headset tracked")
    )
    assert (heads[-1].pose.position.x, heads[-1].pose.position.y) == pytest.approx((-0.4, 0))
    assert [*joys[-1].axes] == [0, 0, 0.25, -0.5]
    table, tip = points(hands[-1]), tips[-1].pose.position
    (wrist,) = table[(table["side"] == 1) & (table["joint"] == 1)]
    assert np.allclose([wrist[axis] for axis in "xyz"], (tip.x, tip.y, tip.z), atol=1e-4)
    assert probe.call(Trigger, "hmd_driver/recentre").success

    page = probe.node.create_publisher(PoseStamped, "head", BEST_EFFORT)
    timer = probe.node.create_timer(0.02, lambda: page.publish(tracked((0, 0, 1), 7)))
    probe.until(
        lambda: says("Standing by") and {*map(stamp, heads[-20:])} == {7} and not hands[-1].width
    )
    probe.node.destroy_timer(timer)
    probe.until(lambda: stamp(heads[-1]) != 7 and hands[-1].width)
    assert driver.stop() == 0
    assert "Traceback" not in driver.output

    def heard_by_the_grabber():
        found = probe.node.get_subscriber_names_and_types_by_node("grabber", "/puppet")
        return {name.removeprefix("/puppet/") for name, _ in found}

    for mode in ("perform", "pose", "perform"):
        assert probe.set("keyframe_recorder", mode=mode).successful
        streams = {"hands", "pose", "controllers/left/pose"} if mode == "pose" else set()
        probe.until(
            lambda s=streams: (
                heard_by_the_grabber() & {"hands", "pose", "controllers/left/pose", "rig"}
                == {"rig", *s}
            )
        )


def test_the_leaps_image_reaches_a_subscriber(launch):
    driver, probe = stand_in(launch, "leap_module", "infrared:=true"), launch.probe()
    images = probe.collect("infrared", Image, BEST_EFFORT)
    image = probe.until(lambda: images)[0]
    assert (image.encoding, image.width, bytes(image.data)) == ("mono8", 4, b"left")
    assert abs(stamp(image) - time.time_ns()) < 60e9
    assert driver.stop() == 0
