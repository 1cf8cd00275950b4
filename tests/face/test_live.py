"""A live face, and what becomes of it in takes, layers and bags."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.performance.hands.model import synthetic_hand
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.rig.skin import NO_SKIN
from tests.support.commands import run
from tests.support.data import character
from tests.support.editor import Editor
from tests.support.faces import morph_curves, track, weight_at


@pytest.fixture
def editor(stepped):
    return Editor(stepped, "project:=face.puppet")


def face(editor):
    return dict(editor.poses[-1].face)


def yaw_of(editor, role, name="mannequin"):
    rig = character(name).rig
    placed = Body(rig, NO_SKIN).placed(local_poses_of(rig, editor.poses[-1].joints).astype(float))
    return Rotation.from_quat(placed[rig.roles[role], 3:]).as_euler("ZYX")[0]


def test_a_tracker_works_the_face_which_relaxes_when_it_stops(editor):
    track(editor.graph, 0.5, JawOpen=0.7, eyeBlink_L=3.0, headYaw=0.5, nonsense=1.0)
    assert face(editor) == pytest.approx({"jawOpen": 0.7, "eyeBlinkLeft": 1, "headYaw": 0.5}, 0.01)
    assert yaw_of(editor, "head") == pytest.approx(0.5, abs=0.03)
    editor.graph.run(1.2)
    assert face(editor).keys() == {"blink"}
    assert yaw_of(editor, "head") == pytest.approx(0, abs=0.03)
    editor.graph.run(4)
    assert max(pose.face["blink"] for pose in editor.poses[-115:]) > 0.9


def test_the_microphone_shows_on_the_next_pose_beside_a_camera(editor):
    track(editor.graph, 0.3, browInnerUp=0.5)
    track(editor.graph, 1 / 30, "microphone", aa=0.8)
    assert (face(editor)["aa"], face(editor)["browInnerUp"]) == pytest.approx((0.8, 0.5), 0.01)


def test_sliders_keys_and_fingers(editor):
    graph = editor.graph
    graph.do("face_controller/hold", values="Blink_L=1, ou=0.25")
    graph.do("face_controller/trigger", channel="happy")
    graph.run(0.15)
    assert 0.1 < face(editor)["happy"] < 0.95
    graph.run(0.2)
    graph.do("face_controller/trigger", channel="sad")
    graph.run(0.15)
    assert min(face(editor)["happy"], face(editor)["sad"]) > 0.05
    graph.run(0.2)
    assert face(editor) | {"blink": 0} == {"blinkLeft": 1, "ou": 0.25, "sad": 1, "blink": 0}
    graph.do("face_controller/relax")
    graph.do("face_controller/tie", finger="left little", channel="surprised")
    for little, wanted in ((0.0, 0), (-1.0, 1)):
        hand = synthetic_hand(Side.LEFT, (0, 0.1, 0.2), (0, 0, 0, 1), (0, 0, 0, 0, little))
        graph.perform([HandFrame(n * 20_000_000, "test", (hand,)) for n in range(150)])
        assert face(editor)["surprised"] == pytest.approx(wanted, abs=0.05)
    for values, words in (
        ("wings=1", "no channel 'wings'"),
        ("sad=2", "from 0 to 1"),
        ("sad", "="),
    ):
        assert words in graph.ask("face_controller/hold", values=values).message

    Editor(graph, "project:=face.puppet").graph.run(0.3)
    assert graph.json(topics.FACE_STATE)()["ties"] == {"left little": "surprised"}


def test_the_eyes_lead_a_live_gaze_and_the_head_follows(editor):
    editor.load(name := "readyplayerme.glb")
    editor.graph.send(topics.VIEW, View(0, (4.0, 2.0, 1.7), (0, 0, 1, 0)))
    editor.set("face_controller", gaze="camera")
    editor.graph.run(0.14)
    wanted = np.arctan2(2, 4)
    assert yaw_of(editor, "leftEye", name) > 0.8 * wanted
    assert yaw_of(editor, "head", name) < 0.4 * wanted
    editor.graph.run(1.5)
    assert yaw_of(editor, "leftEye", name) == pytest.approx(wanted, abs=0.05)
    assert yaw_of(editor, "head", name) == pytest.approx(0.6 * wanted, abs=0.05)


def test_a_character_with_no_face_says_so_and_has_no_channels(editor):
    editor.graph.do("face_controller/hold", values="happy=1")
    editor.load("cryptovoxels.vrm")
    track(editor.graph, 0.3, jawOpen=1.0)
    assert not face(editor)
    assert "has no face" in editor.graph.ask("face_controller/trigger", channel="happy").message
    assert "has no face" in editor.ask("shot/key_face", values="happy=1").message
    assert "no mouth" in editor.ask("shot/lip_sync").message
    assert "no part or joint 'face'" in editor.ask("layers/arm", parts="face").message


def test_a_take_keeps_its_face_through_a_restart_and_on_another_character(stepped, tmp_path):
    editor = Editor(stepped, "source:=demo", "project:=face.puppet", "record:=bag")
    editor.record(0.1)
    track(stepped, 1.0, jawOpen=0.5, headYaw=0.3)
    editor.do("stop")
    editor = Editor(stepped, "project:=face.puppet")
    editor.do("play", at=0.9, paused=True)
    editor.settle()
    assert face(editor)["jawOpen"] == pytest.approx(0.5, abs=0.01)
    editor.do("stop")
    assert (job := editor.job("solve", take="1"))["state"] == "done", job["message"]
    assert (job := editor.job("join", takes="1,2"))["state"] == "done", job["message"]
    stepped.close()
    for take in ("2", "3"):
        run("export", "face.puppet", "--take", take, "-o", "made.glb")
        assert morph_curves(tmp_path / "made.glb")["Face", "jawOpen"][1].max() > 0.49

    run("export", "face.puppet", "--take", "1", "-o", "take.glb")
    assert weight_at(tmp_path / "take.glb", "Face", "jawOpen", [0, 0.9]) == pytest.approx(
        [0, 0.5], abs=0.01
    )
    assert run("bag", "check", "bag")["frames_compared"] > 50
    godette = character("godette.vrm").rig.mesh.path
    for source in (("face.puppet", "--take", "1"), ("bag",)):
        run("perform", *source, "--character", godette, "-o", "again.glb")
        assert morph_curves(tmp_path / "again.glb")["Face", "ah"][1].max() == pytest.approx(
            0.65, 0.02
        )


def test_a_face_is_layered_over_a_body_and_reduced_to_keys(stepped):
    editor = Editor(stepped, "source:=demo")
    editor.take(2.0)
    editor.do("shot/add_strip", take="1")
    body = editor.seen(1.0)["mannequin"].joints
    editor.do("layers/arm", parts="face")
    editor.record(0.3)
    track(stepped, 1.0, mouthSmileLeft=0.8, headYaw=0.5)
    assert face(editor)["mouthSmileLeft"] == pytest.approx(0.8, abs=0.01)
    editor.do("stop")

    for _ in ("recorded", "reduced"):
        early, late = editor.seen(0.1)["mannequin"], editor.seen(1.0)["mannequin"]
        assert early.face["mouthSmileLeft"] == pytest.approx(0, abs=0.02)
        assert (
            late.face["mouthSmileLeft"]
            == pytest.approx(0.8, abs=0.02)
            == face(editor)["mouthSmileLeft"]
        )
        assert late.joints == pytest.approx(body, abs=1e-5)  # the head was not armed
        if (strip := editor.strips()[-1])["source"]["type"] == "take":
            job = editor.job("shot/reduce", strip=strip["id"])
            assert int(job["message"].split()[-2]) < 20, job
    editor.do("shot/adjust_strip", strip=strip["id"], mirror=True)
    editor.do("shot/adjust_track", track=editor.actor("mannequin")["tracks"][-1]["id"], weight=0.5)
    assert editor.seen(1.0)["mannequin"].face["mouthSmileRight"] == pytest.approx(0.4, abs=0.02)
    assert editor.job("shot/flatten")["state"] == "done"
    assert editor.seen(1.0)["mannequin"].face["mouthSmileRight"] == pytest.approx(0.4, abs=0.02)


def test_a_replay_moves_the_face_as_the_tracker_did(stepped):
    Editor(stepped, "source:=demo", "record:=bag")
    track(stepped, 1.0, mouthPucker=0.6)
    poses = stepped.launch("bag:=bag", "namespace:=again", name="replay").collect(topics.POSE)
    stepped.until(lambda: poses and poses[-1].face.get("mouthPucker", 0) > 0.59)
