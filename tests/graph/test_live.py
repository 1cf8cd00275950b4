"""The real graph in real processes, watched by a plain rclpy node."""

# ruff: noqa: E402
import signal
import time
from importlib.util import find_spec

import numpy as np
import psutil
import pytest

from hand_puppet_nodes.performance.hands.frame import HandFrame
from tests.support.data import need
from tests.support.graph import HANDPUPPET, parameters, until
from tests.support.hands import Script, hand
from tests.support.performance import Performance
from tests.support.rigs import Variant

need(find_spec("rclpy"), "rclpy")

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger

from tests.support.probe import BEST_EFFORT, LATCHED, hand_cloud, joints, points, stamp

ARRANGEMENTS = pytest.mark.parametrize("flags", [[], ["--isolate"]], ids=["together", "isolated"])
STEPS = [
    "face_controller",
    "hand_identifier",
    "puppet_mapper",
    "balance_controller",
    "grabber",
    "mesh_deformer",
    "ik_solver",
    "renderer",
    "keyframe_recorder",
]


def repeat(probe, publisher, message, condition):
    """A best-effort message is lost until the other end has found its sender."""
    probe.until(lambda: publisher.publish(message) or probe.spin(0.02) or condition())


def send(probe, publisher, frames):
    """In step with the graph, so that no frame is dropped however busy the machine is."""
    poses = probe.collect("pose")
    probe.until(lambda: poses)
    # With its clock stopped, a stall of this process is not taken for a silent source.
    assert probe.set("hand_identifier", use_sim_time=True).successful
    greeting = HandFrame(time.time_ns() + 10**10, "")
    repeat(probe, publisher, hand_cloud(greeting), lambda: stamp(poses[-1]) == greeting.stamp)
    for frame in frames:
        publisher.publish(hand_cloud(frame))
        probe.until(lambda f=frame: any(stamp(pose) == f.stamp for pose in poses[-9:]))
    assert probe.set("hand_identifier", use_sim_time=False).successful
    return poses


def test_isolated_nodes_and_perform_give_the_same_poses(launch, tmp_path):
    performance, probe = Performance(tmp_path), launch.probe()
    raw, poses = probe.collect("hands/raw"), probe.collect("pose")
    launch(*performance.arguments, "--isolate")
    probe.until(lambda: raw and not raw[-1].width and any(cloud.width for cloud in raw))
    first = stamp(probe.until(lambda: poses)[0])
    stamps = [stamp(cloud) for cloud in raw if cloud.width and stamp(cloud) >= first]
    probe.until(lambda: stamp(poses[-1]) >= stamps[-1])
    heard = [(stamp(pose), points(pose)["rig"][0], joints(pose)) for pose in poses]
    performance.check(stamps, heard, probe.latched("rig")())


def test_an_outside_best_effort_driver_is_heard_and_each_message_arrives_once(launch, mannequin):
    launch("source:=none", "namespace:=stage/left")
    probe = launch.probe("/stage/left")
    streams = [probe.collect(topic) for topic in ("hands", "goals/raw", "goals", "balance")]
    script = (
        Script(mannequin).enter("right").wait(1.1).move("right", 0.3, 0.3, offset=(0, 0, -0.08))
    )
    probe.until(lambda: all(streams))
    poses = send(probe, probe.publisher("hands/raw"), script.frames)
    stamps = [frame.stamp for frame in script.frames if frame.stamp]  # 0 is the stopped clock's too
    for stream in (*streams, poses):
        probe.until(lambda clouds=stream: stamps[-1] in map(stamp, clouds))
        assert [stamp(cloud) for cloud in stream if stamp(cloud) in stamps] == stamps
    last = next(pose for pose in poses if stamp(pose) == stamps[-1])
    assert np.allclose(joints(last), script.poses[-1], atol=1e-3)
    assert set(points(last)["rig"]) == {probe.latched("rig")()["id"]}

    # The source has now died: poses keep coming, and the puppet stands up again.
    probe.until(lambda: abs(joints(poses[-1]) - script.poses[0]).max() < 0.002)
    assert np.median(np.diff([stamp(pose) for pose in poses[-20:]])) < 0.1e9


def test_a_late_viewer_gets_the_state_and_settings_the_view_and_the_character_change_live(
    launch, tmp_path
):
    launch(parameters(tmp_path, "demo_driver", rate=60))
    probe = launch.probe()
    controls, rig, poses = probe.latched("controls"), probe.latched("rig"), probe.collect("pose")
    root, statuses = rig()["joints"][0], probe.statuses()
    assert (rig()["version"], root["role"], root["parent"]) == (1, "hips", -1)
    probe.until(lambda: poses and sum(s.level == b"\0" for s in statuses.values()) > len(STEPS))
    assert statuses.keys() == {f"/puppet/{node}" for node in (*STEPS, "demo_driver")}
    probe.until(
        lambda: any(pair.key == "latency_ms" for pair in statuses["/puppet/ik_solver"].values)
    )

    assert probe.set("puppet_mapper", body_scale=3, left_handed=True).successful
    probe.until(lambda: controls()["body_hand"] == "left")
    for refused in (
        {"body_scale": -1},
        {"body_scale": 99.0},
        {"view": "above"},
        {"left_handed": 3.5},
    ):
        result = probe.set("puppet_mapper", **refused)
        assert not result.successful
        assert next(iter(refused)) in result.reason
    assert not probe.set("renderer", port=1).successful

    view = probe.node.create_publisher(PoseStamped, "view", BEST_EFFORT)
    repeat(probe, view, PoseStamped(), lambda: controls()["view"] == "back")  # looking along +x

    assert "no such file" in probe.set("ik_solver", character="absent.glb").reason
    giant = Variant().under(scale=(3, 3, 3)).save(tmp_path / "giant.glb")
    assert probe.set("ik_solver", character=giant).successful
    probe.until(lambda: rig()["name"] == "giant.glb" and points(poses[-1])["rig"][0] == rig()["id"])
    assert joints(poses[-1])[0, 2] > 2
    assert probe.call(Trigger, "puppet_mapper/recentre").success


def test_malformed_messages_end_no_node_and_outside_senders_are_heard_after_them(launch):
    running, probe = launch("source:=none"), launch.probe()
    statuses = probe.statuses()
    hands, goals, poses = map(probe.collect, ("hands", "goals", "pose"))
    probe.until(lambda: hands and goals and poses)
    streams = {
        topic: probe.node.create_publisher(PointCloud2, topic, BEST_EFFORT)
        for topic in ("hands/raw", "hands", "goals/raw", "goals", "pose", "balance")
    }
    for topic in ("rig", "deform/sculpture"):
        probe.node.create_publisher(String, topic, LATCHED).publish(String(data="{"))

    def drops(node):
        status = statuses.get(f"/puppet/{node}")
        return status and int({pair.key: pair.value for pair in status.values}["drops"])

    def all_have_dropped():
        for publisher in streams.values():
            publisher.publish(PointCloud2(height=1, width=3, point_step=4, data=b"123"))
        probe.spin(0.1)
        return all(map(drops, STEPS))

    probe.until(all_have_dropped)

    # Between two nodes of one process.
    mine = goals[0]
    mine.header.stamp.sec, table = 7, points(mine).copy()
    table["z"][0] = 0.7
    mine.data = table.tobytes()
    repeat(probe, streams["goals"], mine, lambda: stamp(mine) in map(stamp, poses))
    assert joints(next(p for p in poses if stamp(p) == stamp(mine)))[0, 2] == pytest.approx(0.7)

    unstamped = hand_cloud(HandFrame(0, "", (hand("left"),)))
    repeat(
        probe,
        streams["hands/raw"],
        unstamped,
        lambda: hands[-1].width and points(hands[-1])["settled"][0] == 1,
    )
    assert all(np.isfinite(joints(pose)).all() for pose in poses)
    assert "Traceback" not in running.output


@ARRANGEMENTS
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_everything_cleanly_and_all_was_on_loopback(launch, flags, number):
    running, probe = launch(*flags), launch.probe()
    poses = probe.collect("pose")
    probe.until(lambda: len(poses) > 20)
    processes = running.processes
    assert len(processes) == (len(STEPS) + 2 if flags else 1)
    assert {link.laddr.ip for one in processes for link in one.net_connections()} == {"127.0.0.1"}
    assert running.stop(number) == 0
    assert not any(process.is_running() for process in processes)
    assert "Traceback" not in running.output


@pytest.mark.parametrize(
    ("delay", "flags"), [(0.3, []), (0.8, []), (1.5, []), (2.5, ["--isolate"])]
)
def test_ctrl_c_during_start_up_is_clean_too(launch, delay, flags):
    running = launch.start(HANDPUPPET, "launch", "live", "port:=0", "open_browser:=false", *flags)
    until(lambda: sum(running.process.cpu_times()[:2]) > 0.25)  # past Python's own start
    time.sleep(delay)
    processes = running.processes
    assert running.stop() == 0
    assert not any(process.is_running() for process in processes)
    assert "Traceback" not in running.output


def test_nodes_do_not_outlive_a_killed_launcher(launch):
    running = launch("--isolate")
    nodes = running.processes[1:]
    running.process.kill()
    assert until(
        lambda: all(not n.is_running() or n.status() == psutil.STATUS_ZOMBIE for n in nodes)
    )


def test_a_node_runs_by_its_own_name_with_ros_arguments(launch):
    program = HANDPUPPET.with_name("demo_driver")
    running = launch.start(program, "--ros-args", "-r", "__ns:=/solo", "-p", "rate:=60")
    probe = launch.probe("/solo")
    raw = probe.collect("hands/raw")
    probe.until(lambda: len(raw) > 10)
    assert np.median(np.diff([stamp(cloud) for cloud in raw])) == pytest.approx(1e9 / 60)
    assert running.stop(signal.SIGTERM) == 0
    refused = launch.start(program, "--ros-args", "-p", "rate:=5.0")
    assert refused.process.wait(60) == 1
    assert (
        refused.output
        == "handpuppet: demo_driver: parameter 'rate' must be a number from 10 to 1000\n"
    )
