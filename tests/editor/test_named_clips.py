"""A set of clips for an engine, named in the studio and exported in one go."""

import zipfile

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from tests.support.commands import run
from tests.support.data import data_file
from tests.support.editor import Editor
from tests.support.motion import Player, validator_errors
from tests.support.players import three_plays, ufbx_plays


@pytest.fixture
def editor(stepped):
    """A jump in one shot, and a walk in another."""
    editor = Editor(stepped, "project:=set.puppet")
    editor.load("mixamo.glb")
    editor.do("shot/add_strip", path=data_file("bvh/cmu_01_01_jumps.bvh").as_posix())
    editor.do("clips/add", name="Jump", start=1, end=3, travel="hips", tolerance=5)
    editor.do("shot/new")
    editor.do("shot/add_strip", path=data_file("bvh/cmu_12_01_walk.bvh").as_posix())
    editor.do("clips/add", name="Walk", loop="left")
    editor.do("clips/add", name="Walk/still", loop="right", travel="none")
    return editor


def names(editor):
    return [clip["name"] for clip in editor.project()["named_clips"]]


def test_they_are_edited_undone_and_kept(editor, stepped):
    assert "already" in editor.ask("clips/adjust", clip="Walk", name="jump").message
    assert "end after" in editor.ask("clips/adjust", clip="Walk", start=9).message
    editor.do("clips/adjust", clip="Walk", name="Stroll")
    editor.do("clips/delete", clip="Jump")
    assert names(editor) == ["Stroll", "Walk/still"]
    editor.do("undo")
    editor.do("shot/delete")
    assert names(editor) == ["Jump"]
    editor.do("undo")
    editor = Editor(stepped, "project:=set.puppet")
    editor.until(lambda: names(editor) == ["Jump", "Stroll", "Walk/still"])


def test_they_go_into_one_file_or_a_file_each(editor, tmp_path):
    job = editor.job("clips/export", only=True)
    assert job["state"] == "done", job
    content = (output := tmp_path / job["output"]).read_bytes()
    assert validator_errors(content) == []
    jump, walk, still = players = [Player(content, number) for number in range(3)]
    told = {one["name"]: one["extras"] for one in jump.tree["animations"]}
    assert [(name, one["loop"]) for name, one in told.items()] == [
        *(("Jump", False), ("Walk", True), ("Walk/still", True))
    ]
    assert [one["footsteps"][0] for one in told.values()][1:] == [
        {"time": 0, "foot": side} for side in ("left", "right")
    ]
    roots = [one.paths([0, one.times[-1]])["root"] for one in players]
    assert roots[1] == pytest.approx(
        np.outer([0, told["Walk"]["speed"] * walk.times[-1]], (0, 0, 1)), abs=0.002
    )
    assert not np.any([roots[0], roots[2]])
    hips = still.paths(still.times)["mixamorig:Hips"]
    assert abs(hips[:, ::2]).max() < 0.15
    assert hips[-1] == pytest.approx(hips[0], abs=1e-5)
    assert told["Walk/still"]["speed"] == pytest.approx(told["Walk"]["speed"], rel=0.1)

    times = np.arange(round(24 * walk.times[-1]) + 1) / 24
    own, shown = walk.paths(times), three_plays(output, times, 1)
    assert max(abs(shown[name] - own[name]).max() for name in shown) < 1e-4
    exporting = "export", "set.puppet", "--clips"
    run(*exporting, "--curves", "cubic", "-o", fbx := tmp_path / "set.fbx")
    played = ufbx_plays(fbx, "Walk", times)
    assert max(np.linalg.norm(played[name] - own[name], axis=1).max() for name in shown) < 0.02

    report = run(*exporting, "--each", "vrma", "-o", tmp_path / "clips")
    assert sorted(path.name for path in (tmp_path / "clips").iterdir()) == report["files"]
    job = editor.job("clips/export", each=True)
    with zipfile.ZipFile(job["output"]) as archive:
        assert archive.namelist() == ["Jump.glb", "Walk.glb", "Walk_still.glb"]
        assert len(Player(archive.read("Walk.glb")).tree["animations"]) == 1
    with pytest.raises(PuppetError, match=r"writes \.glb"):
        run(*exporting, "-o", tmp_path / "set.bvh")


def test_a_take_and_a_shot_are_exported_with_travel_on_the_root(editor, tmp_path):
    editor.job("shot/flatten")
    editor.job("shot/reduce")
    for service in ("export", "shot/export", "timeline/export"):
        job = editor.job(service, travel="root", path=str(output := tmp_path / "a.glb"))
        assert job["state"] == "done", job
        player = Player(output.read_bytes())
        assert np.ptp(player.paths(player.times)["root"], axis=0).max() > 3, service
