"""Each driver in a graph on the local bus, which is the only one that Windows and macOS have."""

from contextlib import closing
from importlib.util import find_spec

import numpy as np
import pytest

from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import HEAD, POSE, RAW_HANDS
from hand_puppet_nodes.runtime.timer import Clock
from tests.support.data import need
from tests.support.graph import parameters
from tests.support.hand_model import hand_model
from tests.support.hands import RAISED, Script, leap_frame
from tests.support.leap_service import LeapService
from tests.support.stepped import SteppedGraph
from tests.support.video import pictures, save_video
from tests.support.xr import in_room, track


@pytest.fixture
def graph(tmp_path, monkeypatch):
    """In real time, which a driver's thread keeps."""
    monkeypatch.chdir(tmp_path)
    with closing(SteppedGraph(Clock())) as running:
        yield running


def test_the_leap_service_lifts_a_foot_and_says_why_it_is_silent(graph, tmp_path, mannequin, capfd):
    script = Script(mannequin).enter("right").wait(1.2).move("right", 0.3, 1, index=RAISED)
    with LeapService([leap_frame(frame) for frame in script.frames]) as service:
        graph.launch("source:=leap_ws", parameters(tmp_path, "leap_driver", url=service.url))
        poses, foot = graph.collect(POSE), mannequin.roles["rightFoot"]
        statuses, driver = graph.statuses(), "/puppet/leap_driver"
        graph.until(lambda: poses and driver in statuses and statuses[driver].level == Level.ERROR)
        assert "Nothing answers" in statuses[driver].message
        service.start()
        graph.until(lambda: poses and poses[-1].joints[foot, 2] > 0.3)
        graph.close()
    assert poses[0].joints[foot, 2] < 0.15
    assert "Traceback" not in capfd.readouterr().err


def test_a_video_gives_hands_that_move_the_puppet(graph, tmp_path):
    graph.launch(
        f"source:={save_video(tmp_path / 'hand.avi', pictures()[:8])}",
        f"hand_model:={hand_model()}",
        "accept_mediapipe_metrics:=true",
        parameters(tmp_path, "hand_identifier", settle_time=0.0),
    )
    frames, poses = graph.collect(RAW_HANDS), graph.collect(POSE)
    graph.until(lambda: poses and abs(poses[-1].joints - poses[0].joints)[:, :3].max() > 0.005)
    assert any(frame.hands for frame in frames)


def test_steamvr_gives_the_head(graph, monkeypatch):
    need(find_spec("openvr"), "openvr")
    import openvr

    from tests.support.steamvr import SteamVr

    monkeypatch.setenv("VR_OVERRIDE", "stand-in")
    monkeypatch.setattr(openvr, "_openvr", SteamVr(np.full(100_000, 500), "knuckles").library)
    graph.launch("openvr:=true", name="vr")
    _, positions, rotations = track("camera")
    height = in_room(positions[[500]], rotations[[500]])[0][0, 2]
    assert graph.latched(HEAD)().position == pytest.approx((-0.4, 0, height), abs=1e-5)  # centred
