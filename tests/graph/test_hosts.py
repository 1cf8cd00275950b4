"""A driver on one host and the graph on another. The hosts are network namespaces."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.data import ROOT, need
from tests.support.graph import HANDPUPPET, await_motion, until

DRIVER = (sys.executable, ROOT / "examples/glove_driver.py", "--ros-args", "-r", "__ns:=/puppet")
SOURCED = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_LOCALHOST_ONLY": "0"}
GRAPH = (HANDPUPPET, "launch", "live", "source:=none", "port:=0", "open_browser:=false")
WATCHER = (sys.executable, "-m", "tests.graph.test_hosts")
# It knows nothing of Hand Puppet, as `ros2` does not.
PLAIN = """
import rclpy, rclpy.qos, std_msgs.msg, std_srvs.srv
rclpy.init()
node, heard = rclpy.create_node("plain"), []
latched = rclpy.qos.QoSProfile(depth=1, durability=rclpy.qos.DurabilityPolicy.TRANSIENT_LOCAL)
node.create_subscription(std_msgs.msg.String, "/puppet/rig", heard.append, latched)
undo = node.create_client(std_srvs.srv.Trigger, "/puppet/keyframe_recorder/undo")
while not (heard and undo.service_is_ready() and "ik_solver" in node.get_node_names()):
    rclpy.spin_once(node, timeout_sec=0.1)
rclpy.spin_until_future_complete(node, reply := undo.call_async(std_srvs.srv.Trigger.Request()))
print(reply.result().message)
"""


class Host:
    def __init__(self, launch):
        self.name, self._launch = f"puppet-{secrets.token_hex(4)}", launch
        made = subprocess.run(["ip", "netns", "add", self.name], capture_output=True)
        need(made.returncode == 0, "the right to make network namespaces")
        launch.callback(subprocess.run, ["ip", "netns", "delete", self.name], check=True)
        (launch.folder / self.name).mkdir()
        self.ip("link set lo up")

    def ip(self, words):
        return subprocess.check_output(["ip", "-n", self.name, *words.split()])

    def plug(self, port, address):
        self.ip(f"link set {port} addrgenmode none")  # or IPv6 would chatter
        self.ip(f"address add {address}/24 dev {port}")
        self.ip(f"link set {port} up")

    def start(self, *command, **variables):
        until(lambda: self.ip("link").count(b"state UP") == self.ip("link").count(b"link/ether"))
        # Shared memory of its own, so that the cable is the only way across.
        script = f'mount --bind {self.name} /dev/shm && exec "$@"'
        inside = ("ip", "netns", "exec", self.name, "sh", "-c", script, "sh")
        return self._launch.start(*inside, *command, environment=variables)

    def packets_sent(self):
        return json.loads(self.ip("-json -stats link show cable"))[0]["stats64"]["tx"]["packets"]


@pytest.fixture
def hosts(launch):
    need(shutil.which("ip") and os.geteuid() == 0, "root and iproute2's ip")
    return Host(launch), Host(launch)


def join_directly(stage, desk):
    stage.ip(f"link add cable type veth peer name cable netns {desk.name}")
    stage.plug("cable", "192.0.2.1")
    desk.plug("cable", "192.0.2.2")


def join_by_router(stage, desk, router):
    """Which passes no multicast."""
    forward = router.start("sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
    assert forward.process.wait() == 0, forward.output
    for host, port, network in ((stage, "left", "192.0.2"), (desk, "right", "198.51.100")):
        router.ip(f"link add {port} type veth peer name cable netns {host.name}")
        router.plug(port, f"{network}.254")
        host.plug("cable", f"{network}.1")
        host.ip(f"route add default via {network}.254")


def perform(stage, desk, on_stage, at_desk, *arguments):
    graph = stage.start(*GRAPH, *arguments, **on_stage)
    desk.start(*DRIVER, **at_desk)
    watcher = stage.start(*WATCHER, PYTHONPATH=f"{ROOT}:{ROOT / 'src'}", **on_stage)
    assert watcher.process.wait(150) == 0, watcher.output + graph.output
    assert desk.packets_sent() > 60  # a hand takes a second to settle
    (listener,) = subprocess.check_output(["ss", "-N", stage.name, "-Hltn"], text=True).splitlines()
    assert listener.split()[3] == graph.wait_for(r"127\.0\.0\.1:\d+")


def test_nothing_crosses_with_ros_sourced_but_this_host_sees_the_graph(hosts):
    stage, desk = hosts
    join_directly(stage, desk)
    stranger = desk.start(sys.executable, "-c", PLAIN, **SOURCED)
    stage.start(*GRAPH, **SOURCED).wait_for("The studio is at")
    stage.start(HANDPUPPET.with_name("demo_driver"), "--ros-args", "-r", "__ns:=/puppet", **SOURCED)
    stage.start(HANDPUPPET, "bag", "record", "-o", "bag", **SOURCED).wait_for("Recording to")
    stage.start(HANDPUPPET, "call", "keyframe_recorder/undo", **SOURCED).wait_for("nothing to undo")
    called = desk.packets_sent()
    until(lambda: desk.packets_sent() > called)
    assert stage.packets_sent() == 0
    listening = subprocess.check_output(["ss", "-N", stage.name, "-Hlun"], text=True)
    assert {line.split()[3].split(":")[0] for line in listening.splitlines()} == {"127.0.0.1"}

    stage.start(sys.executable, "-c", PLAIN, **SOURCED).wait_for("nothing to undo")
    assert stranger.process.poll() is None, stranger.output


def test_the_subnet_range_finds_a_driver_by_multicast(hosts):
    join_directly(*hosts)
    perform(*hosts, SOURCED, SOURCED, "discovery:=subnet")


def test_static_peers_find_each_other_without_multicast(hosts, launch):
    join_by_router(*hosts, Host(launch))
    local = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    perform(
        *hosts,
        {**SOURCED, "ROS_STATIC_PEERS": "198.51.100.1"},
        {**local, "ROS_STATIC_PEERS": "192.0.2.1"},
    )


if __name__ == "__main__":  # the watcher
    from tests.support.probe import Probe

    with closing(Probe(int(os.environ["ROS_DOMAIN_ID"]), "/puppet")) as probe:
        await_motion(probe)
