"""The example of a new device's driver, which docs/ros2.md offers for copying."""

import os
import signal
import sys

import numpy as np
import pytest

from tests.support.data import ROOT

EXAMPLE = ROOT / "examples/glove_driver.py"


def test_it_is_short_and_needs_nothing_of_ours():
    assert len(EXAMPLE.read_text().splitlines()) < 60
    assert "hand_puppet" not in EXAMPLE.read_text()


def test_it_replaces_the_source_and_moves_the_body_and_a_foot(launch, mannequin):
    from tests.support.probe import joints

    running, probe = launch(f"driver:={EXAMPLE}"), launch.probe()
    poses, parts = probe.collect("pose"), [mannequin.roles[r] for r in ("hips", "rightFoot")]

    def both_moved():
        probe.spin(0.3)
        return poses and (np.ptp([joints(pose)[parts, 2] for pose in poses], axis=0) > 0.06).all()

    probe.until(both_moved)
    assert {"hand_driver", "demo_driver"} & {*probe.node.get_node_names()} == {"hand_driver"}
    _, driver = running.processes
    assert {link.laddr.ip for link in driver.net_connections()} == {"127.0.0.1"}
    assert running.stop() == 0
    assert not driver.is_running()
    assert running.output == f"The studio is at {running.url}\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_ends_cleanly_when_run_alone(launch, number):
    probe = launch.probe("/")
    raw = probe.collect("hands/raw")
    running = launch.start(sys.executable, EXAMPLE, environment=os.environ)  # on loopback
    probe.until(lambda: len(raw) > 3)
    assert running.stop(number) == 0
    assert running.output == ""
