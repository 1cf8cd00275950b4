"""The open clip, by the editor's services."""

import os
import shutil
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.clip_request import Choices
from hand_puppet_nodes.project.store import Store
from tests.support.data import data_file
from tests.support.editor import Editor
from tests.support.layers import places_in

quick = pytest.mark.usefixtures("quick_jobs")


class Clipper(Editor):
    def __init__(self, stepped, *arguments):
        super().__init__(stepped, "project:=shot.puppet", *arguments)
        self.clip, self.originals = stepped.json(topics.CLIP), stepped.collect(topics.ORIGINAL_POSE)

    def ready(self):
        self.until(lambda: self.clip()["state"] != "working")
        self.settle()
        return self.clip()

    def opened(self, path, **choices):
        self.do("open_clip", path=str(path), **choices)
        return self.ready()

    def adjusted(self, **choices):
        self.do("adjust_clip", **choices)
        return self.ready()

    def original(self, seconds):
        self.do("play_clip", at=seconds, paused=True)
        self.pose()
        return self.originals[-1].joints[:, :3]


@pytest.fixture
def walk():
    return data_file("bvh/cmu_12_01_walk.bvh")


@quick
def test_the_newest_tolerance_wins_and_the_stage_plays_what_is_exported(stepped, walk):
    editor = Clipper(stepped)
    first = editor.opened(walk)
    assert [first["result"]["report"][key] for key in ("tolerance_mm", "t_pose")] == [10, "dropped"]
    for tolerance in (1, 2, 3, 40):
        editor.do("adjust_clip", tolerance=tolerance)
    state = editor.ready()
    report, frames = state["result"]["report"], range(0, 520, 13)
    assert (state["revision"], report["tolerance_mm"]) == (first["revision"] + 4, 40)
    assert report["keys"] < first["result"]["report"]["keys"]

    keyed = editor.sampled()[frames, :, :3]
    errors = 1000 * np.linalg.norm(keyed - [editor.original(f / 120) for f in frames], axis=2).max(
        1
    )
    assert 20 < errors.max() <= 40.1
    assert errors == pytest.approx(np.array(state["result"]["curve"])[frames], abs=1)
    job = editor.job("export_clip")
    assert job["message"].startswith(f"Exported {job['output']}: {report['keys']} keys")
    played = places_in(
        Path(job["output"]).read_bytes(), editor.rig()["mesh"], np.divide(frames, 120)
    )
    assert played == pytest.approx(keyed, abs=1e-3)


@quick
def test_the_clip_and_its_settings_are_saved_and_undone_with_its_file_gone(stepped, walk, tmp_path):
    editor = Clipper(stepped)
    editor.opened(copy := shutil.copyfile(walk, tmp_path / "walk.bvh"))
    adjusted = editor.adjusted(tolerance=30)
    copy.unlink()
    editor = Clipper(stepped)
    assert editor.ready()["result"] == adjusted["result"]
    editor.do("stop")
    assert editor.do("undo") == "Undone: Adjusted walk.bvh"
    assert editor.ready()["result"]["report"]["tolerance_mm"] == 10
    assert editor.do("undo") == "Undone: Opened walk.bvh"
    assert (editor.ready()["state"], editor.transport()["showing"]) == ("closed", "live")


@quick
def test_bad_input_leaves_the_clip_and_the_history_as_they_were(stepped, walk, tmp_path):
    editor = Clipper(stepped)
    good = editor.opened(walk, tolerance=20)
    (cut := tmp_path / "cut.bvh").write_bytes(walk.read_bytes()[:900])
    for fail, message in [
        (lambda: editor.opened(cut), "cut.bvh: "),
        (lambda: editor.opened(data_file("rigs/fox.glb")), "fox.glb: not a humanoid"),
        (lambda: editor.adjusted(contacts='{"tail": []}'), "contacts: 'tail' is not a part"),
        (lambda: editor.adjusted(contacts_file=str(tmp_path / "no.yaml")), "no.yaml: no such file"),
    ]:
        state = fail()
        assert state["problem"].startswith(message)
        assert [state[k] for k in ("state", "result", "settings")] == [
            "ready",
            good["result"],
            good["settings"],
        ]
        assert editor.project()["undo"] == "Opened cmu_12_01_walk.bvh"
    state = editor.adjusted(tolerance=5)
    assert (state["problem"], state["result"]["report"]["tolerance_mm"]) == ("", 5)


@quick
def test_contacts_are_edited_saved_loaded_and_reset(stepped, walk, tmp_path):
    editor = Clipper(stepped)

    def contacts(**choices):
        return editor.adjusted(**choices)["result"]["contacts"]

    detected = editor.opened(walk)["result"]["contacts"]
    edited = contacts(contacts='{"leftToes": [[1, 1.25]]}')
    assert edited == detected | {"leftToes": [[1.0, 1.25]]} != detected
    editor.job("export_clip", path=str(saved := tmp_path / "contacts.yaml"))
    assert contacts(contacts="{}") == detected
    editor.do("undo")  # and before that is shown, an edit that fails
    assert contacts(contacts='{"nose": [[0, 1]]}') == edited
    assert contacts(contacts="{}") == detected
    assert contacts(contacts_file=str(saved)) == edited
    saved.unlink()
    assert (contacts(tolerance=30), editor.clip()["problem"]) == (edited, "")


@quick
def test_another_clip_of_the_file_starts_afresh(stepped):
    editor = Clipper(stepped)
    result = editor.opened(data_file("rigs/kaykit_knight.glb"), contacts='{"head": [[0, 1]]}')[
        "result"
    ]
    assert (bool(result["contacts"]["head"]), "Walking_A" in result["clips"][1:]) == (True, True)
    editor.do("play_clip", at=0.3, paused=True)
    editor.adjusted(method="line-of-action")
    assert (editor.transport()["seconds"], editor.transport()["state"]) == (0.3, "paused")
    result = editor.adjusted(clip="Walking_A")["result"]
    assert (result["report"]["clip"], result["contacts"]["head"]) == ("Walking_A", [])
    assert editor.transport()["state"] == "playing"


@quick
def test_a_take_is_retargeted_only_to_another_character(stepped, tmp_path):
    editor = Clipper(stepped, "source:=demo")
    editor.take(1.0)
    editor.do("open_clip")
    state, poses = editor.ready(), [*Store(tmp_path / "shot.puppet").read(1, POSES)]
    assert (state["take"], "character" in state["result"]["report"]) == (1, False)
    for pose in poses[::30]:
        seconds = (pose.stamp - poses[0].stamp) / 1e9
        assert editor.original(seconds) == pytest.approx(pose.joints[:, :3], abs=1e-4)
    editor.load("kenney_zombie.glb")
    stepped.run(0.2)
    assert editor.ready()["result"]["report"]["character"] == "kenney_zombie.glb"
    assert len(editor.pose()) == len(editor.rig()["joints"])


def test_a_dead_worker_is_replaced_and_closing_ends_it_after_its_exports(stepped, walk):
    def workers():
        alive = (one for one in psutil.Process().children() if one.status() != psutil.STATUS_ZOMBIE)
        return [child for child in alive if "jobs.worker" in " ".join(child.cmdline())]

    editor = Clipper(stepped)
    editor.opened(walk)
    (worker,) = workers()
    worker.kill()
    if hasattr(os, "waitid"):  # which leaves its status for the queue
        os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOWAIT)
    else:
        worker.wait()
    editor.do("export_clip", kind="picture")
    editor.do("stop")
    assert editor.clip()["state"] == "closed"
    (job,) = editor.until(lambda: [j for j in editor.jobs()["jobs"] if j["state"] != "running"])
    assert Image.open(job["output"]).format == "PNG"
    editor.until(lambda: not workers())


def test_what_can_be_refused_at_once_is(stepped, tmp_path):
    editor = Clipper(stepped)
    for command, arguments, message in [
        ("adjust_clip", {}, "no clip is open"),
        ("export_clip", {}, "no clip is open"),
        ("open_clip", {}, "no takes yet"),
        ("open_clip", {"path": str(tmp_path)}, "no such file"),
        ("open_clip", {"path": "a.bvh", "take": 1}, "not both"),
        ("open_clip", {"contacts": "leftFoot"}, "must be JSON such as"),
        ("open_clip", {"fps": 0.5}, "must be 0, or from 1"),
    ]:
        assert message in editor.ask(command, **arguments).message
    assert editor.clip()["state"] == "closed"


def test_the_repeated_settings_agree_with_the_commands():
    for name in ("tolerance", "method", "curves"):
        ours, theirs = Choices.rules()[name], Keying.rules()[name]
        assert (ours.default, ours.constraint) == (theirs.default, theirs.constraint)


@quick
def test_its_keys_go_on_the_timeline_and_play_there_within_the_tolerance(stepped, walk, tmp_path):
    editor = Clipper(stepped)
    editor.opened(walk, tolerance=10)
    original = [editor.original(frame / 30) for frame in range(0, 130, 5)]
    assert editor.job("timeline/load", fps=30)["message"].startswith("Put ")
    editor.settle()
    frames, before = [key["frame"] for key in editor.project()["keys"]], editor.sampled(30)[..., :3]
    assert (len(frames) < 45, frames[-1]) == (True, pytest.approx(130, abs=1))
    assert np.linalg.norm(before[:130:5] - original, axis=2).max() < 0.013
    editor.job("timeline/export", path=str(tmp_path / "a.glb"), in_place=True)
    hips = places_in((tmp_path / "a.glb").read_bytes(), editor.rig()["mesh"], [0, 2, 4])[:, 0, :2]
    assert abs(hips).max() < 0.3 < np.ptp(before[:, 0, :2], axis=0).max() / 5

    editor.do("timeline/seek", frame=frames[10])
    editor.do("timeline/drag", part="leftHand", y=0.1, z=0.2)
    changed = np.flatnonzero(abs(editor.sampled(30)[..., :3] - before).max(axis=(1, 2)) > 1e-4)
    assert (changed[0], changed[-1]) == (frames[9] + 1, frames[11] - 1)
