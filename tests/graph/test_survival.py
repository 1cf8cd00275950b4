"""A node that meets a fault or an impossible message, turned by hand in this process."""

# ruff: noqa: E402
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from hand_puppet_nodes.deform.sculpture import Edit, MeshFile, Sculpture
from hand_puppet_nodes.marionette.support import Support
from hand_puppet_nodes.messages.topics import BALANCE, DEFORM_EDITS, RIG
from hand_puppet_nodes.studio.posing_protocol import PressTimeline
from hand_puppet_nodes.studio.protocol import Gamepad
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.recorder import RecorderSettings
from hand_puppet_nodes.takes.sculpture_record import keep_mesh
from tests.support.data import ROOT, need
from tests.support.graph import until

need(find_spec("rclpy"), "rclpy")

import rclpy
from std_srvs.srv import Trigger

from hand_puppet_nodes.graph.bag_playback import BagPlayback
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.rig_outlet import RigOutlet
from hand_puppet_nodes.graph.sculpture_keeper import SculptureKeeper
from hand_puppet_nodes.graph.spinner import Spinner
from hand_puppet_nodes.graph.studio_link import StudioLink
from hand_puppet_nodes.graph.wires import build, ros_type


class Plain(PuppetNode):
    NAME, DEFAULTS = "plain", RecorderSettings()


@pytest.fixture
def node():
    rclpy.init(domain_id=19, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    yield (node := Plain())
    node.close()
    rclpy.shutdown()


def test_a_fault_in_a_listener_a_job_or_a_service_costs_only_that(node):
    heard, outlet = [], node.outlet(BALANCE)
    node.listen(BALANCE, lambda support: support.points[5])
    node.listen(BALANCE, heard.append)
    outlet.send(Support(1, np.zeros((1, 3), np.float32)))
    node.post(lambda: 1 / 0)
    node.post(lambda: heard.append("job"))
    node.run_jobs()
    assert (len(heard), node._drops) == (2, 2)

    node.verb("ask", lambda: {}["x"])
    (client := node.create_client(Trigger, "plain/ask")).wait_for_service()
    until((reply := client.call_async(Trigger.Request())).done, Spinner([node]).turn)
    assert not reply.result().success
    assert "KeyError" in reply.result().message


def test_an_edit_of_an_unknown_mesh_does_not_stop_the_project_from_saving(node, tmp_path):
    SculptureKeeper(node, project := Project(tmp_path / "a.puppet"))
    outlet, turn = node.outlet(DEFORM_EDITS), Spinner([node]).turn
    until(lambda: outlet.heard)
    outlet.send(Edit("1", "", Sculpture(MeshFile("a", ".obj", "0" * 16))))
    until(lambda: node._drops or project.sculpture, turn)
    assert project.sculpture is None
    outlet.send(Edit("2", "", Sculpture(keep_mesh("a", ".obj", b"v 0 0 0"))))
    until(lambda: project.sculpture, turn)
    project.close()


def test_a_flood_from_the_page_does_not_end_its_say_in_posing(node):
    heard = []
    node.create_service(
        Trigger, "keyframe_recorder/undo", lambda _, reply: heard.append(1) or reply
    )
    obey = StudioLink(node, "/").puppet.obey
    obey(PressTimeline("undo"))
    node.run_jobs()
    for _ in range(300):
        obey(Gamepad([], []))
    obey(PressTimeline("undo"))
    until(lambda: len(heard) == 2, Spinner([node]).turn)
    assert node._drops == 45


def test_another_senders_rig_is_overruled_and_the_own_one_is_not(node, mannequin):
    heard, own, turn = [], RigOutlet(node), Spinner([node]).turn
    node.listen(RIG, lambda rig: heard.append(rig.name))
    own.send(mannequin)
    until(lambda: heard, turn)
    own._insist()
    assert not node._complaint
    node.outlet(RIG).send(replace(mannequin, name="other"))
    until(lambda: heard == ["mannequin", "other", "mannequin"], turn)


def test_a_bag_that_has_fallen_behind_does_not_rush_its_frames_past_their_cues(node):
    playback = BagPlayback(node, ROOT / "tests/recordings/demo", "", as_input=False, clock=False)
    playback._begin()
    for _ in range(40):
        playback._stepped -= 1.0
        playback._step()
    assert 0 < playback._position - playback._next[0] < 0.15e9


def test_echoes_are_not_fetched_until_an_outside_publisher_comes(node):
    heard, outlet, turn = [], node.outlet(BALANCE), Spinner([node]).turn
    inlet = node.listen(BALANCE, lambda support: heard.append(support.stamp))
    kind, points, watched = ros_type(BALANCE.ros_type), np.zeros((1, 3), np.float32), []
    node.create_subscription(kind, BALANCE.name, watched.append, 10)
    until(lambda: outlet._publisher.get_subscription_count() == 2)
    for stamp in (1, 2, 3):
        outlet.send(Support(stamp, points))
    until(lambda: len(watched) == 3, turn)
    assert len(inlet.echoes) == 3

    outside = node.create_publisher(kind, BALANCE.name, 10)
    until(lambda: outside.get_subscription_count() == 2)
    outside.publish(BALANCE.encode(Support(4, points), build))
    until(lambda: 4 in heard, turn)
    assert (heard, node._drops) == ([1, 2, 3, 4], 0)
