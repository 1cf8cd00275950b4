"""A face in the shot: keys, lip sync, gaze, and the files that they become."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.formats.gltf_mannequin import mannequin_body
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.rig.skin import NO_SKIN
from tests.support.blender import blender_imports
from tests.support.commands import run
from tests.support.data import character, data_file
from tests.support.editor import Editor
from tests.support.faces import morph_curves, weight_at
from tests.support.motion import validator_errors
from tests.support.speech import closures_met, spoken, write_wav


@pytest.fixture
def editor(stepped):
    editor = Editor(stepped, "project:=face.puppet")
    editor.do("shot/open")
    return editor


def face_at(editor, seconds):
    return next(iter(editor.seen(seconds).values())).face


def test_keys_are_previewed_undone_kept_and_carried_to_another_character(editor, tmp_path):
    editor.do("shot/key_face", values="happy=1", at=1.0)
    editor.do("shot/key_face", values="happy=0, aa=0.5", at=2.0)
    assert face_at(editor, 0.5) == pytest.approx({"happy": 0.5, "aa": 0.078}, abs=0.001)
    editor.do("shot/key_face", values="happy=0.9", preview=True)
    editor.settle()
    assert editor.poses[-1].face["happy"] == 0.9
    editor.do("shot/discard")
    editor.do("undo")
    assert face_at(editor, 1.0) == {"happy": 1}
    editor.do("redo")

    editor = Editor(editor.graph, "project:=face.puppet")
    editor.load("godette.vrm")
    editor.do("shot/open")
    assert face_at(editor, 2.0) == {"happy": 0, "aa": 0.5}
    editor.do("shot/key_face", values="HideBlush=1", at=2.0)
    editor.set("keyframe_recorder", mode="pose")
    editor.do("timeline/key")
    assert [track["parts"] for track in editor.actor(editor.state()["lead"])["tracks"]].count(
        ["face"]
    ) == 1
    assert face_at(editor, 2.0) == {"happy": 0, "aa": 0.5, "HideBlush": 1} == editor.poses[-1].face
    editor.job("timeline/export", path=str(tmp_path / "keys.glb"))
    assert weight_at(tmp_path / "keys.glb", "Face", "HideBlush", 2.0) == 1


def test_lip_sync_keys_the_shots_audio_where_that_begins(editor, tmp_path):
    speech = spoken()
    assert "no audio" in editor.ask("shot/lip_sync").message
    editor.job("open_audio", path=str(write_wav(tmp_path / "a.wav", speech.samples)), offset=1.0)
    editor.do("shot/adjust", fps=30.0)
    assert editor.job("shot/lip_sync")["state"] == "done"
    editor.job("shot/export", path=str(path := tmp_path / "shot.glb"))
    times, press = morph_curves(path)["Face", "mouthPressLeft"]
    start = editor.state()["shot"]["start"]
    assert np.mean(closures_met(speech, times[press > 0.49] + start - 1.0)) >= 0.8

    assert editor.job("shot/lip_sync", start=2.0, end=3.0)["state"] == "done"
    spans = [(one["start"], one["start"] + one["last"] - one["first"]) for one in editor.strips()]
    assert np.ravel(spans)[:5] == pytest.approx([1, 2, 2, 3, 3])
    editor.do("undo")
    editor.job("open_audio", path=str(write_wav(tmp_path / "b.wav", np.zeros(16000))))
    assert "no speech" in editor.job("shot/lip_sync")["message"]
    assert len(editor.strips()) == 1


def test_eyes_lead_a_gaze_and_the_head_follows(editor):
    editor.load(name := "readyplayerme.glb")
    rig, lead = character(name).rig, str(editor.state()["lead"])
    editor.do("shot/add_actor", kind="camera", x=4.0, y=2.0, z=1.7)
    editor.do("shot/adjust", length=9.0)
    editor.do("shot/gaze", actor=lead, target="Camera", start=1.0, end=8.0)

    def yaws(seconds):
        pose = editor.seen(seconds)[editor.actor(int(lead))["name"]]
        placed = Body(rig, NO_SKIN).placed(local_poses_of(rig, pose.joints).astype(float))
        rotations = Rotation.from_quat(placed[[rig.roles["leftEye"], rig.roles["head"]], 3:])
        return rotations.as_euler("ZYX")[:, 0] / np.arctan2(2, 4)

    assert yaws(0.5) == pytest.approx([0, 0], abs=0.02)
    eyes, head = yaws(0.7)
    assert eyes > 0.9
    assert head < 0.15
    held = np.array([yaws(seconds) for seconds in (2.0, 3.0, 4.0)])
    assert held == pytest.approx(np.tile([1, 0.6], (3, 1)), abs=0.07)
    assert np.ptp(held[:, 0]) > 0.005  # saccades
    assert yaws(2.0) == pytest.approx(held[0])
    assert "itself" in editor.ask("shot/gaze", actor=lead, target=lead).message
    editor.do("shot/gaze", actor=lead, target=lead, target_part="rightHand", start=5.0)
    assert face_at(editor, 6.0)["gazePitch"] > 0.2


def test_morph_weights_are_exported_and_read_back(editor, tmp_path):
    editor.load("readyplayerme.glb")
    editor.do("shot/key_face", values="jawOpen=0.8, pp=0.25", at=1.0)
    editor.do("shot/add_actor", path="mannequin", name="Pip", y=1.0)
    editor.until(lambda: len(editor.state()["shot"]["actors"]) == 2)
    editor.do("shot/key_face", actor="Pip", values="blinkLeft=1", at=0.5)
    glb, fbx, alone = (tmp_path / name for name in ("a.glb", "a.fbx", "alone.fbx"))
    lead = str(editor.state()["shot"]["actors"][0]["id"])
    for path, actor in ((glb, ""), (fbx, ""), (alone, lead)):
        assert editor.job("shot/export", path=str(path), actor=actor)["state"] == "done"
    assert validator_errors(glb.read_bytes()) == []
    opened = [
        node
        for (node, name), (_, one) in morph_curves(glb).items()
        if name == "jawOpen" and one.any()
    ]
    assert len(opened) == 4
    assert weight_at(glb, "Pip:Face", "eyeBlinkLeft", 0.25) == pytest.approx(0.5, abs=0.01)

    run("convert", fbx, "-o", "by_ufbx.glb")
    curves = morph_curves(tmp_path / "by_ufbx.glb").items()
    weights = sorted(np.interp(0.5, *one) for (_, name), one in curves if name == "jawOpen")
    assert weights == pytest.approx([0, 0.4, 0.4, 0.4, 0.4], abs=0.01)
    small = [tmp_path / f"pip.{suffix}" for suffix in ("glb", "fbx")]
    for path in small:
        editor.job("shot/export", path=str(path), actor="Pip")
    for seen in blender_imports(dict.fromkeys(small, (0.25, 0.5))).values():
        assert seen.shapes["eyeBlinkLeft"] == pytest.approx([0.5, 1], abs=0.01)

    run("retarget", alone, "--character", data_file("rigs/godette.vrm"), "-o", "godette.glb")
    assert weight_at(tmp_path / "godette.glb", "Face", "ah", 0.5) == pytest.approx(0.52, abs=0.01)
    editor.do("shot/add_strip", actor="Pip", path=str(alone), start=2.0)
    editor.until(lambda: len(editor.strips("Pip")) == 2)
    assert editor.seen(2.5)["Pip"].face["jawOpen"] == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize(("name", "target"), [("mannequin", "jawOpen"), ("godette.vrm", "ah")])
def test_a_character_that_was_stored_before_faces_has_its_face(editor, tmp_path, name, target):
    if name != "mannequin":
        editor.load(name)
    editor.do("shot/key_face", values="jawOpen=1", at=1.0)
    editor.graph.close()
    with closing(sqlite3.connect("face.puppet")) as database, database:
        database.execute("UPDATE characters SET rig = json_remove(rig, '$.mesh.face')")
        body = mannequin_body().to_glb()
        database.execute("UPDATE characters SET glb = ? WHERE source = 'mannequin'", [body])
    run("export", "face.puppet", "--shot", "-o", "old.glb")
    assert weight_at(tmp_path / "old.glb", "Face", target, 1) == 1


def test_an_unnamed_morph_target_is_played_from_its_own_clip_and_keyed(editor, tmp_path):
    path = data_file("reported/morph_keys.glb")
    editor.set("ik_solver", character=str(path))
    editor.shows(path.name)
    editor.do("shot/add_strip", path=str(path))
    (times, weights), name = next(iter(morph_curves(path).values())), "characterMedium 1"
    peak = float(times[weights.argmax()] - times[0])
    assert face_at(editor, peak)[name] == pytest.approx(weights.max(), abs=0.01)
    editor.do("shot/key_face", values=f"{name}=0.25", at=0.0)
    editor.job("layers/export", path=str(tmp_path / "a.glb"))
    assert weight_at(tmp_path / "a.glb", "characterMedium", 0, peak) == 0.25
