"""The timeline in the project: undo, saving, and what is exported."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.takes.posing_desk import PosingDesk
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.editor.recorder import RecorderSettings
from hand_puppet_nodes.project.store import Store
from tests.support.commands import paths_in, run
from tests.support.data import ROOT, character, data_file
from tests.support.motion import Player, validator_errors
from tests.support.posing import Animator


def desk_on(path, rig):
    desk = PosingDesk(project := Project(path), RecorderSettings(mode="pose"))
    desk.hear_rig(rig)
    project.keep_character(rig)
    return project, desk


def shown(desk):
    """(frames, joints, 3), as the studio plays it."""
    editor, poses = desk.editor(), []
    for frame in range(editor.timeline.length + 1):
        editor.seek(frame)
        poses.append(desk.step(1.0).joints[:, :3])
    return np.array(poses)


def test_undo_and_redo_cover_takes_and_keys_and_survive_scrubbing(tmp_path, mannequin):
    path = shutil.copyfile(ROOT / "tests/recordings/version_1.puppet", tmp_path / "old")
    project, desk = desk_on(path, mannequin)
    assert run("inspect", path)["version"] == 1
    posed = Animator().crouch_and_wave().timeline
    edits = [
        lambda: desk.editor().edit("Posed", lambda _: posed),
        lambda: project.rename(project.takes[0], "Bow"),
        lambda: desk.editor().edit("Moved", lambda one: one.moved([24], 5, copy=False)),
        lambda: desk.editor().pin([mannequin.roles["head"]], True),
        lambda: desk.editor().mirror([]),
        lambda: desk.editor().edit("Longer", lambda one: one.lasting(6, stretch=True)),
    ]

    def state():
        return shown(desk).round(5).tolist(), desk.state().pinned, project.takes[0].name

    states = [state()]
    for edit in edits:
        edit()
        states.append(state())
        assert states[-1] != states[-2]
    for step, expected in ((project.undo, states[-2::-1]), (project.redo, states[1:])):
        assert [step() and state() for _ in edits] == expected
        with pytest.raises(PuppetError, match="nothing to"):
            step()

    before = shown(desk)
    project.saver.stop()  # and never closed
    project, desk = desk_on(path, mannequin)
    assert shown(desk) == pytest.approx(before, abs=1e-5)
    assert (project.takes[0].name, run("inspect", path)["version"]) == ("Bow", 3)
    project.close()


def test_looking_at_another_character_changes_no_key(tmp_path, mannequin):
    project, desk = desk_on(tmp_path / "a", mannequin)
    desk.editor().edit("Posed", lambda _: Animator().crouch_and_wave().timeline)
    before, stored = shown(desk), project.timeline
    desk.hear_rig(zombie := character("kenney_zombie.glb").rig)
    assert np.ptp(shown(desk)[:, zombie.roles["hips"], 2]) > 0.2 * zombie.leg_length
    desk.hear_rig(mannequin)
    assert (shown(desk) == before).all()
    assert project.timeline is stored
    project.close()


def test_keys_that_were_carried_over_are_the_same_ones_at_the_next_launch(tmp_path, mannequin):
    project, desk = desk_on(tmp_path / "a", mannequin)
    zombie, knight = (character(name).rig for name in ("kenney_zombie.glb", "kaykit_knight.glb"))
    for rig in (zombie, knight):
        desk.editor().key([])
        desk.hear_rig(rig)
    project.keep_settings("ik_solver", {"character": knight.mesh.path})
    project.close()
    project, desk = desk_on(tmp_path / "a", mannequin)
    desk.hear_rig(knight)
    assert [one.character for one in project.overview().posed if one.shown] == [zombie.name]
    project.close()


@pytest.mark.parametrize(
    ("name", "suffix"),
    [("mixamo.glb", ".glb"), ("mannequin", ".bvh"), ("kaykit_knight.glb", ".fbx")],
)
def test_an_export_plays_as_the_studio_does(name, suffix, tmp_path):
    animator = Animator(name).crouch_and_wave()
    animator.edit("", lambda one: one.interpolated([72], "stepped").interpolated([48], "linear"))
    project, desk = desk_on(tmp_path / "a", rig := animator.body.rig)
    desk.editor().edit("Posed", lambda _: animator.timeline)
    studio = shown(desk)[..., [1, 2, 0]]
    project.close()
    report = run("export", tmp_path / "a", "-o", output := tmp_path / f"out{suffix}")
    if suffix == ".glb":
        paths = Player(output.read_bytes()).paths(np.arange(121) / 24)
        assert (validator_errors(output.read_bytes()), report["keys"] < 80) == ([], True)
    else:
        paths = paths_in(output, t_pose="keep", units="m" if suffix == ".bvh" else "auto")
    joints = [*rig.roles.values()]
    exported = np.stack([paths[rig.skeleton.names[joint]] for joint in joints], axis=1)
    assert exported - exported[0] == pytest.approx((studio - studio[0])[:, joints], abs=7e-4)
    assert np.ptp(paths[rig.skeleton.names[rig.roles["leftFoot"]]], axis=0).max() < 2e-3


def test_a_version_2_project_opens_whole(tmp_path):
    path = shutil.copyfile(ROOT / "tests/recordings/version_2.puppet", tmp_path / "old")
    timeline = Store(path).timeline()
    assert [(mark.frame, mark.interpolation, mark.whole) for mark in timeline.marks] == [
        (0, "eased", True),
        (30, "fitted", True),
        (60, "stepped", True),
        (75, "stepped", False),
    ]
    assert (timeline.fps, timeline.pins) == (30, {timeline.rig.roles["rightHand"]})
    assert timeline.keys[1].slopes[1, -1, 0] == pytest.approx(0.01)
    assert run("export", path, "--timeline", "-o", tmp_path / "a.glb")["duration"] == 5
    hips = Player((tmp_path / "a.glb").read_bytes()).paths([0, 1])["hips"]
    assert hips[0, 1] - hips[1, 1] == pytest.approx(0.35 * timeline.rig.leg_length, abs=1e-3)


def test_a_damaged_timeline_is_named_and_left_as_it_is(tmp_path):
    path = shutil.copyfile(ROOT / "tests/recordings/version_2.puppet", tmp_path / "cut")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE timeline SET data = substr(data, 1, 900)")
    before = path.read_bytes()
    with pytest.raises(PuppetError, match="cut: its timeline is damaged"):
        Project(path)
    assert path.read_bytes() == before


def test_the_timeline_outlives_its_characters_file(tmp_path):
    hero = shutil.copyfile(data_file("rigs/cesium_man.glb"), tmp_path / "hero.glb")
    project, desk = desk_on(tmp_path / "a", rig := load_character(str(hero)).rig)
    desk.editor().seek(12)
    desk.editor().key([])
    project.close()
    hero.unlink()
    assert run("export", tmp_path / "a", "-o", tmp_path / "a.glb")["character"] == rig.name
