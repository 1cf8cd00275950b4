import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import file_name
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.clip_settings import ExportOptions, Naming
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.pipeline.takes import export_take, take_inputs
from hand_puppet_nodes.project import history
from hand_puppet_nodes.project.characters import reachable, stored_settings
from hand_puppet_nodes.project.lock import claim, claim_default
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.store import Store, is_project
from tests.support.data import HUMANOIDS, data_file
from tests.support.hands import Script
from tests.support.projects import alter
from tests.support.takes import Session, farthest


@pytest.fixture(scope="module")
def frames(mannequin):
    return (
        Script(mannequin).enter("right").wait(1.3).move("right", 1, 0, offset=(0, 0, -0.08)).frames
    )


def recorded(path, rig, frames, takes=1):
    live = Session(path, rig, count_in=0)
    live.perform(frames[:1])
    for _ in range(takes):
        live.recorder.record()
        live.perform(frames)
        live.recorder.stop()
    live.project.saver.save_now()
    return live


def seconds_exported(store, take, output):
    return export_take(store, output, take, ExportOptions(0.0, False, Naming()))["duration"]


def test_what_falls_out_of_the_history_gives_its_space_back(
    tmp_path, mannequin, frames, monkeypatch
):
    monkeypatch.setattr(history, "MOST_STEPS", 3)
    live = recorded(path := tmp_path / "a", mannequin, frames, 2)
    project, size, (_, second) = live.project, path.stat().st_size, live.takes
    project.edit("Deleted Take 1", structs.replace(project.work, takes=(second,)))
    for name in "abc":
        project.close()
        assert path.stat().st_size >= size
        live.project = project = Project(path)
        live.edit(name=name)
    project.close()
    assert path.stat().st_size < size - 20_000
    assert Store(path).takes() == [structs.replace(second, name="c")]
    assert len(Store(path).load()[1].steps) == 4
    assert [*tmp_path.glob("a*")] == [path]


def test_a_look_at_the_file_leaves_a_save_its_lock(tmp_path):
    (store := Store(tmp_path / "a")).create()
    other = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 0).execute('BEGIN IMMEDIATE')"
    with store.transaction("saved") as database:
        database.execute("BEGIN IMMEDIATE")
        assert is_project(store.path)
        ended = subprocess.run([sys.executable, "-c", other, store.path], capture_output=True)
    assert b"database is locked" in ended.stderr


def test_odd_stamps_and_cues_cannot_spoil_the_file(tmp_path, mannequin, frames):
    live = Session(tmp_path / "a", mannequin, count_in=0)
    live.stamp = -(2**31) * 10**9
    live.perform(frames[:1])
    live.recorder.record()
    live.recorder.hear_cue(Cue("other", 2**62, settings={"vast": 10**30}))
    live.perform(frames)
    take = live.stop()
    live.project.close()
    assert Store(tmp_path / "a").takes() == [take]
    assert len([*take_inputs(live.project.store, take)]) == 4 + 2 + 210  # with the restart's cues


def test_a_take_under_way_is_recovered(tmp_path, mannequin, frames):
    live = recorded(tmp_path / "a", mannequin, frames)
    live.recorder.record()
    live.perform(frames)
    live.project.saver.stop()
    _, take = Store(tmp_path / "a").takes()
    assert (take.state, take.end) == ("recovered", live.stamp)


def test_a_full_disk_loses_nothing_once_there_is_room(disk, tmp_path, mannequin, frames):
    live = recorded(disk.folder / "a", mannequin, frames)
    live.recorder.record()
    disk.fill()
    live.perform(frames)
    earlier, take = live.takes[0], live.stop()
    with pytest.raises(PuppetError, match="a: cannot be saved: database or disk is full"):
        live.project.require_saved()
    with pytest.raises(PuppetError, match="disk is full"):
        live.recorder.record()
    assert seconds_exported(live.project.store, earlier, tmp_path / "a.glb") == round(
        earlier.duration, 3
    )
    disk.free()
    assert farthest(live.stored(take), live.poses) == 0
    assert (min(live.stored(take)), max(live.stored(take))) == (take.start, take.end)
    live.project.close()


@pytest.mark.parametrize("mishap", ["full", "moved"])
def test_what_cannot_be_saved_at_the_end_is_rescued(disk, tmp_path, mannequin, frames, mishap):
    live = recorded(disk.folder / "a", mannequin, frames)
    disk.fill() if mishap == "full" else (disk.folder / "a").rename(disk.folder / "b")
    live.recorder.record()
    live.perform(frames)
    take = live.stop()
    with pytest.raises(PuppetError, match=r"what was unsaved is in .*a-rescued-") as refusal:
        live.project.close()
    store = Store(Path(str(refusal.value).split()[-1]))
    assert len(store.takes()) == 1 + (mishap == "full")
    assert seconds_exported(store, take, tmp_path / "a.glb") == round(take.duration, 3)


def test_another_releases_mannequin_is_played_from_its_copy(tmp_path, mannequin):
    project = Project(tmp_path / "a")
    for rig in (mannequin, replace(mannequin, id=5)):
        project.keep_rig(rig)
    project.saver.stop()
    assert stored_settings(project.store, mannequin.id)["character"] == "mannequin"
    assert Path(stored_settings(project.store, 5)["character"]).is_file()


@pytest.mark.parametrize("name", HUMANOIDS)
def test_the_character_outlives_its_file(tmp_path, name):
    hero = (
        shutil.copytree(data_file("rigs"), tmp_path / "rigs", copy_function=shutil.copyfile) / name
    )
    project, rig = Project(tmp_path / "a"), load_character(str(hero)).rig
    project.keep_rig(rig)
    project.keep_settings("ik_solver", {"character": str(hero), "roles": ""})
    project.close()
    for gone in (False, True, True):
        project = Project(tmp_path / "a")
        settings = reachable(project.store, project.catalogue.settings["ik_solver"])
        assert (settings["character"] != str(hero)) == gone
        project.keep_rig(again := load_character(*settings.values()).rig)
        project.close()
        assert (again.id, again.name, again.roles) == (rig.id, rig.name, rig.roles)
        hero.unlink(missing_ok=True)
    assert project.store.load()[0].settings["ik_solver"]["character"] == str(hero)


def test_what_is_not_ours_to_open_is_left_as_it_is(tmp_path, mannequin, frames):
    recorded(tmp_path / "newer", mannequin, frames).project.close()
    whole = (tmp_path / "newer").read_bytes()
    alter(tmp_path / "newer", "PRAGMA user_version = 5")
    (tmp_path / "notes").write_text("Dear diary")
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    for name, message in [
        ("newer", "version 5 project; upgrade"),
        ("notes", "is not a"),
        ("cut", "cannot be read"),
    ]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(PuppetError, match=message):
            Project(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_two_recorders_never_share_a_project(tmp_path):
    with ExitStack() as held:
        assert [claim(tmp_path / "new/a", held) for _ in range(2)] == [True, False]
        names = [claim_default("/stage/left", held).name for _ in range(2)]
        assert names == ["stage.left.puppet", "stage.left-2.puppet"]
    assert [*(tmp_path / "new").iterdir()] == []


@pytest.mark.parametrize("name", ["../../up", "..", "a/b\\c:d", "é" * 200, "\0\n"])
def test_a_takes_name_is_one_file_name(tmp_path, name):
    (tmp_path / f"{file_name(name)}.glb").touch()
    assert len([*tmp_path.iterdir()]) == 1
