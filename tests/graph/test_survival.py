"""A node that meets a fault or an impossible message, on either bus."""

from dataclasses import replace

import numpy as np
import pytest

from hand_puppet_nodes.deform.deformation import Deformation, Edit, MeshFile
from hand_puppet_nodes.editor.meshes import MeshKeeper
from hand_puppet_nodes.editor.recorder import RecorderSettings
from hand_puppet_nodes.messages.topics import BALANCE, DEFORM_EDITS, RIG
from hand_puppet_nodes.nodes import find_node
from hand_puppet_nodes.performance.marionette.support import Support
from hand_puppet_nodes.project.meshes import keep_mesh
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.runtime.bag_playback import BagPlayback
from hand_puppet_nodes.runtime.bus import NodeOptions
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.rig_publisher import RigPublisher
from hand_puppet_nodes.studio.protocol import Asked, Gamepad
from hand_puppet_nodes.studio.studio_link import StudioLink
from tests.support.data import ROOT
from tests.support.graph import until
from tests.support.stepped import serve


class Plain(PuppetNode):
    NAME, DEFAULTS = "plain", RecorderSettings()


@pytest.fixture
def node(bus):
    return Plain(bus)


def test_a_fault_in_a_listener_a_job_or_a_service_costs_only_that(node):
    heard, publisher = [], node.publisher(BALANCE)
    node.subscribe(BALANCE, lambda support: support.points[5])
    node.subscribe(BALANCE, heard.append)
    publisher.send(Support(1, np.zeros((1, 3), np.float32)))
    node.post(lambda: 1 / 0)
    node.post(lambda: heard.append("job"))
    node.run_jobs()
    assert (len(heard), node._drops) == (2, 2)

    serve(node, "ask", lambda: {}["x"])
    node.call("plain/ask", None, (replies := []).append)
    (reply,) = until(replies.copy, node.bus.spin_once)
    assert not reply.ok
    assert "KeyError" in reply.message


def test_an_edit_of_an_unknown_mesh_does_not_stop_the_project_from_saving(node, tmp_path):
    meshes = MeshKeeper(node, project := Project(tmp_path / "a.puppet")).meshes
    publisher, spin = node.publisher(DEFORM_EDITS), node.bus.spin_once
    until(lambda: publisher.heard)
    publisher.send(Edit("1", "", Deformation(MeshFile("a", ".obj", "0" * 16))))
    until(lambda: node._drops or meshes.in_use, spin)
    assert meshes.in_use is None
    publisher.send(Edit("2", "", Deformation(keep_mesh("a", ".obj", b"v 0 0 0"))))
    until(lambda: meshes.in_use, spin)
    project.close()


def test_a_flood_from_the_page_does_not_end_its_say_in_posing(node):
    heard = []
    recorder = Plain(node.bus, NodeOptions("keyframe_recorder"))
    serve(recorder, "undo", lambda: heard.append(1))
    obey = StudioLink(node, "/", find_node).puppet.obey
    undo = Asked("keyframe_recorder/undo", {}, lambda *reply: None)
    obey(undo)
    node.run_jobs()
    for _ in range(300):
        obey(Gamepad([], []))
    obey(undo)
    until(lambda: len(heard) == 2, node.bus.spin_once)
    assert node._drops == 45


def test_another_senders_rig_is_overruled_and_the_own_one_is_not(node, mannequin):
    heard, own, spin = [], RigPublisher(node), node.bus.spin_once
    node.subscribe(RIG, lambda rig: heard.append(rig.name))
    own.send(mannequin)
    until(lambda: heard, spin)
    own._insist()
    assert not node._complaint
    node.publisher(RIG).send(replace(mannequin, name="other"))
    until(lambda: heard == ["mannequin", "other", "mannequin"], spin)


def test_a_bag_that_has_fallen_behind_does_not_rush_its_frames_past_their_cues(node):
    playback = BagPlayback(node, ROOT / "tests/recordings/demo", "", as_input=False, clock=False)
    playback._begin()
    for _ in range(40):
        playback._stepped -= 1.0
        playback._step()
    assert 0 < playback._position - playback._next[0] < 0.15e9
