"""Nodes that face a flood or a fault, turned by hand in this process."""

# ruff: noqa: E402
import socket
import threading
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest

from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.settings import Settings
from tests.support.data import need
from tests.support.graph import until

need(find_spec("rclpy"), "rclpy")

import rclpy

from hand_puppet_nodes.graph.driver import DriverNode
from hand_puppet_nodes.nodes import vmc_sender

pytestmark = pytest.mark.usefixtures("ros")


@pytest.fixture(scope="module")
def ros():
    rclpy.init(domain_id=19, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    yield
    rclpy.shutdown()


def driven(source, whole=False):
    """A driver that has not turned since its source began."""

    class Driver(DriverNode):
        NAME, DEFAULTS = "driver", Settings()

        def set_up(self):
            self.published = []
            self.publish_hands = self.published.append
            self.drive(source, False, whole)

    (node := Driver()).start()
    until(lambda: not node._thread.is_alive())
    node.run_jobs()
    node.close()
    return node


@pytest.mark.parametrize(("whole", "counts"), [(False, range(20, 60)), (True, [256])])
def test_of_a_flood_the_newest_is_published_and_every_other_is_published_or_counted(whole, counts):
    def flood(link):
        link.drop(7)
        for number in range(1200):
            link.send(HandFrame(10**9 + number * 833_333, str(number)))

    node = driven(flood, whole)
    assert len(node.published) in counts
    assert node.published[-1].frame_id == "1199"
    assert len(node.published) + node._drops == 1207


def test_a_source_that_dies_is_not_taken_to_be_working(monkeypatch):
    def dying(link):
        link.report(True, "Tracking")
        raise AttributeError("a newer library")

    monkeypatch.setattr(threading, "excepthook", lambda _: None)
    level, message = driven(dying).state()
    assert level is Level.ERROR
    assert "a newer library" in message


@pytest.mark.parametrize(("rate", "sent"), [(120, 120), (1200, 153)])
def test_vmc_keeps_to_its_rate(monkeypatch, mannequin, rate, sent):
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(vmc_sender, "time", clock)
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        target = f"target:=localhost:{receiver.getsockname()[1]}"
        node = vmc_sender.VmcSenderNode(["--ros-args", "-p", target])
        node._take_rig(mannequin)
        pose = Pose(0, mannequin.id, np.zeros((len(mannequin.skeleton.names), 7), np.float32))
        for number in range(rate):
            clock.monotonic = lambda number=number: 1 + number / rate
            node._send(pose)
        node.close()
    assert rate - node._drops == pytest.approx(sent, abs=1)
