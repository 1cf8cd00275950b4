"""A driver that faces a flood or a fault, turned by hand in this process."""

import threading

import pytest

from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.runtime.driver import DriverNode
from hand_puppet_nodes.runtime.local_bus import LocalBus
from hand_puppet_nodes.settings import Settings
from tests.support.graph import until


def driven(source, whole=False):
    """A driver that has not turned since its source began."""

    class Driver(DriverNode):
        NAME, DEFAULTS = "driver", Settings()

        def set_up(self):
            self.published = []
            self.publish_hands = self.published.append
            self.drive(source, False, whole)

    (node := Driver(LocalBus())).start()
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
