"""Bags recorded from the real graph, and played into it."""

# ruff: noqa: E402
import json
import signal
from importlib.util import find_spec

import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from tests.support.bags import TYPES, read_mcap
from tests.support.commands import handpuppet
from tests.support.data import ROOT, data_file, need
from tests.support.graph import HANDPUPPET, parameters
from tests.support.takes import farthest

need(find_spec("rclpy"), "rclpy")

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import ParameterDescriptor
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger

from hand_puppet_nodes.ros.bags import _defined
from hand_puppet_nodes.ros.interfaces import installed
from tests.support.probe import BEST_EFFORT, LATCHED, joints, stamp

KEPT = ROOT / "tests/recordings/demo"


def passes(poses, stamps):
    """The poses with these stamps, apart for each time that they came round."""
    found, latest = [], 2**63
    for pose in poses:
        if stamp(pose) in stamps:
            found += [{}] * (stamp(pose) < latest)
            found[-1][latest := stamp(pose)] = joints(pose)
    return found


def recorded_poses(bag):
    topics = read_mcap(bag)
    stamps = {stamp(cloud) for _, cloud in topics["/puppet/hands/raw"]}
    return {
        stamp(pose): joints(pose) for _, pose in topics["/puppet/pose"] if stamp(pose) in stamps
    }


@pytest.mark.parametrize(
    "kind",
    [
        *("sensor_msgs/msg/PointCloud2", "sensor_msgs/msg/Imu", "std_msgs/msg/Empty"),
        *("diagnostic_msgs/msg/DiagnosticArray", "rcl_interfaces/msg/ParameterDescriptor"),
        *("shape_msgs/msg/Mesh", "type_description_interfaces/msg/TypeDescription"),
    ],
)
def test_a_type_is_defined_with_the_hash_that_ros_gives_it(kind):
    assert _defined(kind)[1] == TYPES.hash_rihs01(kind)


@pytest.mark.parametrize(
    "name", ["antigravity/msg/X", "os/path/join", "std_msgs/msg/None", "", "x"]
)
def test_a_bag_cannot_name_what_is_not_a_message(name):
    assert not installed(name)


@pytest.mark.parametrize("flags", [[], ["--isolate"]], ids=["together", "isolated"])
def test_a_replay_gives_the_live_poses_with_every_change_and_again_on_a_second_loop(
    launch, tmp_path, flags
):
    take, hero = data_file("leap/v1_two_hands_unlabelled.json"), data_file("rigs/mixamo.glb")
    # Nine processes on a busy machine drop frames at a device's rate, so they get a slow demo.
    source, pace = ("demo", 0.25) if flags else (take, 1)
    given = parameters(tmp_path, "demo_driver", rate=20)
    probe, bag = launch.probe(), tmp_path / "bag"
    raw = probe.collect("hands/raw")
    running = launch(f"source:={source}", f"character:={hero}", f"record:={bag}", given, *flags)
    view = probe.publisher("view", PoseStamped)
    for count, change in [
        (180, lambda: probe.set("puppet_mapper", body_scale=4.5)),
        (260, lambda: view.publish(PoseStamped())),
        (330, lambda: probe.call(Trigger, "puppet_mapper/recentre")),
        (380, lambda: probe.set("hand_identifier", filter="moving_average")),
        (440, lambda: None),
    ]:
        probe.until(lambda least=count * pace: sum(cloud.width > 0 for cloud in raw) > least)
        change()
    assert running.stop() == 0
    live = recorded_poses(bag)
    assert np.ptp([*live.values()], axis=0).max() > 0.3
    assert handpuppet("bag", "check", bag).returncode == 0

    probe = launch.probe("/again")
    poses, clock = probe.collect("pose"), probe.collect("/clock", Clock, BEST_EFFORT)
    launch(
        f"bag:={bag}",
        "loop:=true",
        "namespace:=again",
        f"rate:={1 if flags else 2}",
        *flags,
        name="replay",
    )
    ends, last = [], max(live)
    probe.node.create_subscription(
        PointCloud2, "pose", lambda pose: stamp(pose) == last and ends.append(pose), 5000
    )
    probe.until(lambda: ends)
    probe.publisher("view", PoseStamped).publish(PoseStamped())  # a camera must change nothing
    probe.until(lambda: len(ends) == 2)
    probe.until(lambda: sum(stamp(pose) == last for pose in poses) >= 2)
    found = passes(poses, live)[:2]
    assert len(found) == 2
    for replayed in found:
        assert len(replayed) > 0.8 * len(live)  # this probe may be found late
        assert farthest(replayed, live) < 1e-4
    seconds = np.array([tick.clock.sec + tick.clock.nanosec / 1e9 for tick in clock])
    assert abs(seconds - min(live) / 1e9).max() < 60
    assert (np.diff(seconds) < 0).sum() in (1, 2)  # as each loop ends


def test_bag_play_feeds_a_running_graph_and_bag_record_keeps_that(launch, tmp_path):
    launch("source:=none")
    probe = launch.probe()
    controls = probe.latched("controls")
    recorder = launch.start(HANDPUPPET, "bag", "record", "-o", "new", "--storage", "SQLite3")
    probe.until(lambda: probe.node.count_subscribers("/puppet/joy") == 2)
    assert launch.command("bag", "play", KEPT, "--rate", 1.5)[0] == 0
    probe.until(lambda: controls()["view"] == "front")  # the bag's settings are given up again
    assert recorder.stop(signal.SIGTERM) == 0
    with Reader(tmp_path / "new") as reader:
        rows = reader.messages([c for c in reader.connections if c.topic == "/puppet/pose"])
        poses = [TYPES.deserialize_cdr(data, c.msgtype) for c, _, data in rows]
    live = recorded_poses(KEPT)
    assert sum(stamp(pose) in live for pose in poses) == len(live)
    assert farthest(live, passes(poses, live)[0]) < 1e-4
    assert handpuppet("bag", "check", tmp_path / "new").returncode == 0


def test_any_topic_is_recorded_with_its_definition_and_qos_and_a_late_viewer_gets_it(
    launch, tmp_path
):
    probe = launch.probe()
    probe.node.create_publisher(String, "rig", LATCHED).publish(String(data="early"))
    recorder = launch.start(HANDPUPPET, "bag", "record", "--all", "-o", "bag")
    publisher = probe.publisher("/odd", ParameterDescriptor, BEST_EFFORT)

    def saved():
        publisher.publish(ParameterDescriptor(name="é", read_only=True))
        probe.spin(0.05)
        listed = (tmp_path / "bag/metadata.yaml").read_text()
        return "/odd" in listed and "/puppet/rig" in listed

    probe.until(saved)
    assert recorder.stop() == 0
    topics = read_mcap(tmp_path / "bag")
    assert {(m.name, m.read_only) for _, m in topics["/odd"]} == {("é", True)}
    with Reader(tmp_path / "bag") as reader:
        stored = {c.topic: c for c in reader.connections}
    offers = {t: stored[t].ext.offered_qos_profiles[0] for t in ("/odd", "/puppet/rig")}
    assert offers["/odd"].reliability.name == "BEST_EFFORT"
    assert offers["/puppet/rig"].durability.name == "TRANSIENT_LOCAL"
    (own,) = probe.node.get_publishers_info_by_topic("/odd")
    assert stored["/odd"].digest == str(own.topic_type_hash)

    launch.move_on()
    player = launch.start(HANDPUPPET, "bag", "play", "bag", "--loop")
    first = launch.probe()
    first.until(first.collect("rig", String, LATCHED).__len__)
    late = launch.probe()
    assert late.until(late.collect("rig", String, LATCHED).copy)[0].data == "early"
    assert player.stop() == 0


@pytest.mark.parametrize("name", ["talker_sqlite3", "talker_mcap"])
def test_ros_bags_are_played(launch, name):
    probe = launch.probe()
    words = probe.collect("/topic", String)
    player = launch.start(HANDPUPPET, "bag", "play", data_file(f"bags/{name}"), "-r", "5", "--loop")
    probe.until(lambda: len(words) >= 20)
    assert "0123456789" in "".join(word.data.removeprefix("Hello, world! ") for word in words)
    assert player.stop() == 0


def test_types_that_are_not_installed_are_skipped_by_name(launch):
    probe = launch.probe()
    odometry, places = probe.collect("/odom", Odometry), probe.collect("/amcl_pose", String)
    status, output = launch.command("bag", "play", data_file("bags/topics_and_services_mcap"))
    assert status == 0
    assert "Skipped /test_topic1: its type test_msgs/msg/Strings is not installed" in output
    nav2 = data_file("bags/nav2_turtlebot.mcap")
    player = launch.start(HANDPUPPET, "bag", "play", nav2, "-r", "20", "--topics", "odom,/tf")
    probe.until(lambda: len(odometry) > 300)
    assert (probe.node.count_publishers("/amcl_pose"), places) == (0, [])
    assert ("Skipped /tf:" in player.output) != installed("tf2_msgs/msg/TFMessage")
    assert json.loads(handpuppet("inspect", nav2, "--json").stdout)["messages"] == 8197
