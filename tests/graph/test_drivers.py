"""Drivers as programs of their own, over ROS."""

# ruff: noqa: E402
import time
from importlib.util import find_spec

import numpy as np
import pytest

from tests.support.data import need

need(find_spec("rclpy"), "rclpy")

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import Image, Joy
from std_srvs.srv import Trigger

from tests.support.probe import BEST_EFFORT, points, stamp, tracked


def test_steamvr_feeds_the_graph_and_stands_by_for_the_page(launch):
    need(find_spec("openvr"), "openvr")
    driver = launch.stand_in("steamvr", "-p", "rate:=30")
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
    driver, probe = launch.stand_in("leap_module", "-p", "infrared:=true"), launch.probe()
    images = probe.collect("infrared", Image, BEST_EFFORT)
    image = probe.until(lambda: images)[0]
    assert (image.encoding, image.width, bytes(image.data)) == ("mono8", 4, b"left")
    assert abs(stamp(image) - time.time_ns()) < 60e9
    assert driver.stop() == 0
