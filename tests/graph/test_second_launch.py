"""Two launches on one machine never make one graph."""

import os
import sys

from tests.support.data import ROOT
from tests.support.graph import HANDPUPPET, PATIENCE, until

QUIET = ("port:=0", "open_browser:=false")
REFUSAL = "is already running in another launch"
BAG = ROOT / "tests/recordings/demo"
DRIVER = "launch: [node: {pkg: hand_puppet_nodes, exec: demo_driver, namespace: puppet}]"
TWINS = """
import rclpy, std_srvs.srv
rclpy.init()
node = rclpy.create_node("keyframe_recorder", namespace="puppet")
node.create_service(std_srvs.srv.Trigger, "~/record", lambda _, reply: print("called") or reply)
print("ready")
rclpy.spin(node)
"""


def program(launch, name, namespace="/puppet", part_of=""):
    """As `ros2 run` starts it, or `ros2 launch` if it is part of a launch."""
    words = (HANDPUPPET.with_name(name), "--ros-args", "-r", f"__ns:={namespace}")
    return launch.start(*words, environment={"HAND_PUPPET_LAUNCH": part_of})


def is_refused(running):
    return running.process.wait(PATIENCE) == 1 and REFUSAL in running.output


def test_of_two_at_one_moment_one_runs_and_only_a_driver_joins_it(launch, tmp_path):
    both = [launch.start(HANDPUPPET, "launch", "live", "source:=none", *QUIET) for _ in "ab"]
    (loser,) = until(lambda: [one for one in both if one.process.poll() is not None])
    assert is_refused(loser)
    assert "namespace:=second" in loser.output
    (winner,) = {*both} - {loser}
    winner.wait_for("The studio is at")

    others = [
        launch.start(HANDPUPPET, "launch", "replay", f"bag:={BAG}", "--isolate", *QUIET),
        program(launch, "keyframe_recorder"),
        program(launch, "demo_driver", part_of="another"),
    ]
    assert all(map(is_refused, others))
    assert len([*tmp_path.rglob("*.puppet")]) == 1

    (tmp_path / "driver.yaml").write_text(DRIVER)
    launch.start(HANDPUPPET, "launch", tmp_path / "driver.yaml")
    probe = launch.probe()
    hands = probe.collect("hands")
    probe.until(lambda: any(frame.width for frame in hands))

    winner.kill()
    launch("source:=none")


def test_a_duet_is_refused_if_either_puppet_is_running(launch):
    probe = launch.probe()
    statuses = probe.statuses()
    first = [program(launch, name, "/right", "one") for name in ("grabber", "ik_solver")]
    probe.until(lambda: len(statuses) == len(first))
    duet = launch.start(HANDPUPPET, "launch", "duet", *QUIET)
    assert is_refused(duet)
    assert "/right " in duet.output


def test_two_bags_cannot_both_be_the_clock(launch):
    both = [launch.start(HANDPUPPET, "bag", "play", BAG, "--clock", "--loop") for _ in "ab"]
    (loser,) = until(lambda: [one for one in both if one.process.poll() is not None])
    assert "another bag is playing its time" in loser.output


def test_call_does_not_choose_between_two_that_offer_a_service(launch):
    loopback = os.environ | {"ROS_DOMAIN_ID": str(launch.domain)}
    twins = [launch.start(sys.executable, "-uc", TWINS, environment=loopback) for _ in "ab"]
    for twin in twins:
        twin.wait_for("ready")
    status, output = launch.command("call", "keyframe_recorder/record")
    assert (status, "2 nodes offer /puppet/keyframe_recorder/record" in output) == (1, True)
    assert not any("called" in twin.output for twin in twins)
