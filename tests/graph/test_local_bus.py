"""Real launches with no ROS: each would end at once if it imported rclpy."""

import json
import socket
import stat
import sys
import threading
from contextlib import suppress

import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.runtime.channel import call_service, running_namespaces
from hand_puppet_nodes.runtime.claims import running_folder
from hand_puppet_nodes.runtime.local_bus import LocalBus
from tests.support.bags import read_mcap
from tests.support.commands import handpuppet
from tests.support.data import ROOT
from tests.support.graph import HANDPUPPET, PATIENCE, call, parameters, until


def test_importing_ros_would_be_noticed(local_launch):
    assert local_launch.start(sys.executable, "-c", "import rclpy").process.wait(PATIENCE) == 70


def test_a_take_and_a_bag_are_recorded_by_call_with_no_studio(local_launch, tmp_path):
    given = parameters(tmp_path, "keyframe_recorder", count_in=0.0)
    running = local_launch.headless("project:=a.puppet", "record:=bag", given)

    def command(*words):
        return local_launch.command("call", *words, "--timeout", PATIENCE)

    setting = "puppet_mapper/set_parameters_atomically"
    assert command(setting, "body_scale=3", "left_handed=true") == (0, "Done\n")
    until(lambda: command("keyframe_recorder/record")[0] == 0)
    until(lambda: len(read_mcap(tmp_path / "bag", indexed=False)["/puppet/hands/raw"]) > 300)
    assert call("keyframe_recorder/stop").startswith("Recorded Take 1")
    status, output = command("keyframe_recorder/trim", "start=soon")
    assert (status, output.count("\n"), "'start' must be a number" in output) == (1, 1, True)
    assert "keyframe_recorder/undo" in local_launch.command("call", "undo", "--timeout", 0)[1]
    report = json.loads(local_launch.command("doctor", "--json", "--port", 0)[1])
    assert (report["ros"]["ok"], report["ros"]["message"].endswith(": /puppet")) == (True, True)
    assert {link.laddr.ip for link in running.process.net_connections()} == {"127.0.0.1"}

    assert running.stop() == 0
    assert "Traceback" not in running.output
    assert running_namespaces() == []
    assert handpuppet("bag", "check", tmp_path / "bag").returncode == 0
    assert handpuppet("export", tmp_path / "a.puppet", "-o", tmp_path / "a.glb").returncode == 0


def test_a_namespace_holds_one_graph_and_only_its_user_calls_it(local_launch):
    both = [local_launch.headless("source:=none") for _ in "ab"]
    (loser,) = until(lambda: [one for one in both if one.process.poll() is not None])
    assert "/puppet is already running in another launch" in loser.output
    (winner,) = {*both} - {loser}
    assert call("hand_identifier/cancel_calibration") == "Not calibrating"

    (file,) = running_folder().glob("*.json")
    assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700
    port = json.loads(file.read_text())["port"]
    request = b'["/puppet/hand_identifier/calibrate", {}]\n'
    for opening in (b"", b'"' + b"0" * 64 + b'"\n', b"POST / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"):
        with socket.create_connection(("127.0.0.1", port)) as link, suppress(ConnectionError):
            link.sendall(opening + request)
            assert link.recv(1) == b""

    second = local_launch.headless("source:=none", "namespace:=second")
    assert call_service("/second/puppet_mapper/recentre", {}, PATIENCE)
    assert running_namespaces() == ["/puppet", "/second"]
    winner.kill()
    with pytest.raises(PuppetError, match=r"no service /puppet/.*the nearest are /second/"):
        call_service("/puppet/puppet_mapper/recentre", {}, 0)
    with socket.create_server(("127.0.0.1", 0)) as stranger:  # as if it now had that port
        file.write_text(
            json.dumps(json.loads(file.read_text()) | {"port": stranger.getsockname()[1]})
        )
        assert running_namespaces() == ["/second"]
    local_launch.headless("source:=none")
    assert call("puppet_mapper/recentre")
    assert second.stop() == 0


@pytest.mark.parametrize(
    "words",
    [
        (HANDPUPPET, "launch", "live", "--isolate"),
        (HANDPUPPET, "launch", "live", f"driver:={ROOT / 'examples/glove_driver.py'}"),
        (HANDPUPPET, "launch", "live", "discovery:=subnet"),
        (HANDPUPPET, "bag", "record", "-o", "bag"),
        (HANDPUPPET, "bag", "play", ROOT / "tests/recordings/demo"),
        (HANDPUPPET.with_name("ik_solver"),),
    ],
    ids=["isolate", "driver", "subnet", "record", "play", "program"],
)
def test_what_needs_ros_says_so_in_one_line(local_launch, words):
    running = local_launch.start(*words)
    assert running.process.wait(PATIENCE) == 1
    (line,) = running.output.splitlines()
    assert line.endswith("needs ROS 2, and HAND_PUPPET_BUS is local")


def test_the_shortest_waits_end():
    """Some of these run out between two steps of the wait, which must not make it endless."""
    bus = LocalBus()

    def spin():
        for nanoseconds in range(1, 3000):
            bus.wake()
            bus.spin_once(0)
            bus.spin_once(nanoseconds / 1e9)

    (thread := threading.Thread(target=spin, daemon=True)).start()
    thread.join(30)
    assert not thread.is_alive()
