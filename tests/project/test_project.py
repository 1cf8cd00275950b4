import shutil
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import file_name
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.pipeline.takes import export_take, take_inputs
from hand_puppet_nodes.project.characters import stored_settings
from hand_puppet_nodes.project.lock import claim, claim_default
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.takes.playback import Playback
from tests.support.data import HUMANOIDS, ROOT, data_file
from tests.support.hands import Script
from tests.support.takes import Session, farthest


@pytest.fixture(scope="module")
def frames(mannequin):
    return (
        Script(mannequin).enter("right").wait(1.3).move("right", 1, 0, shift=(0, 0, -0.08)).frames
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


def test_every_edit_can_be_undone_even_after_a_crash(tmp_path, mannequin, frames):
    project = recorded(tmp_path / "a", mannequin, frames, 2).project
    first, second = project.takes
    project.rename(first, " Bow\n")
    project.trim(project.find("bow"), 0.5, 99)
    project.delete(project.find("1"))
    project.saver.stop()  # and never closed

    project = Project(tmp_path / "a")
    assert (project.takes, project.overview().undo) == ([second], "Deleted Bow")
    project.undo()
    assert (project.takes[0].name, project.takes[0].trim) == ("Bow", (0.5, first.duration))
    project.undo(), project.undo()
    assert project.takes == [first, second]
    assert [project.undo(), project.undo()] == [
        "Undone: Recorded Take 2",
        "Undone: Recorded Take 1",
    ]
    with pytest.raises(PuppetError, match="nothing to undo"):
        project.undo()
    project.redo(), project.redo()
    assert project.takes == [first, second]
    for refused, message in [
        (lambda: project.rename(first, " "), "1 to 200 characters"),
        (lambda: project.trim(first, 5, 6), "within the take's 2.09 s"),
    ]:
        with pytest.raises(PuppetError, match=message):
            refused()
    size = (tmp_path / "a").stat().st_size
    project.delete(first)
    project.close()
    assert (tmp_path / "a").stat().st_size < size - 20_000
    assert Store(tmp_path / "a").takes() == [second]


def test_odd_stamps_and_cues_cannot_spoil_the_file(tmp_path, mannequin, frames):
    live = Session(tmp_path / "a", mannequin, count_in=0)
    live.stamp = -(2**31) * 10**9
    live.perform(frames[:1])
    live.recorder.record()
    live.recorder.hear_cue(Cue("other", 2**62, settings={"vast": 10**30}))
    live.perform(frames)
    take = live.recorder.stop()
    live.project.close()
    assert Store(tmp_path / "a").takes() == [take]
    assert len([*take_inputs(live.project.store, take)]) == 4 + 210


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
    earlier, take = live.project.takes[0], live.recorder.stop()
    with pytest.raises(PuppetError, match="a: cannot be saved: database or disk is full"):
        live.project.require_saved(take)
    with pytest.raises(PuppetError, match="disk is full"):
        live.recorder.record()
    live.project.require_saved(earlier)
    assert (
        export_take(live.project.store, earlier, tmp_path / "a.glb", 0).duration == earlier.duration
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
    take = live.recorder.stop()
    with pytest.raises(PuppetError, match=r"what was unsaved is in .*a-rescued-") as refusal:
        live.project.close()
    store = Store(Path(str(refusal.value).split()[-1]))
    assert len(store.takes()) == 1 + (mishap == "full")
    assert export_take(store, take, tmp_path / "a.glb", 0).duration == take.duration


def test_another_releases_mannequin_is_played_from_its_copy(tmp_path, mannequin):
    project = Project(tmp_path / "a")
    for rig in (mannequin, replace(mannequin, id=5)):
        project.keep_character(rig)
    project.saver.stop()
    assert stored_settings(project.store, mannequin.id)["character"] == "mannequin"
    assert Path(stored_settings(project.store, 5)["character"]).is_file()


@pytest.mark.parametrize("name", HUMANOIDS)
def test_the_character_outlives_its_file(tmp_path, name):
    hero = (
        shutil.copytree(data_file("rigs"), tmp_path / "rigs", copy_function=shutil.copyfile) / name
    )
    project, rig = Project(tmp_path / "a"), load_character(str(hero)).rig
    project.keep_character(rig)
    project.keep_settings("ik_solver", {"character": str(hero), "roles": ""})
    project.close()
    for gone in (False, True, True):
        project = Project(tmp_path / "a")
        settings = project.overview().settings["ik_solver"]
        assert (settings["character"] != str(hero)) == gone
        project.keep_character(again := load_character(*settings.values()).rig)
        project.close()
        assert (again.id, again.name, again.roles) == (rig.id, rig.name, rig.roles)
        hero.unlink(missing_ok=True)
    assert project.store.catalogue().settings["ik_solver"]["character"] == str(hero)


def test_playback_keeps_to_the_trim_and_scrubs_outside_it(tmp_path, mannequin, frames):
    live = recorded(tmp_path / "a", mannequin, frames)
    live.project.trim(live.project.find(""), 1.0, 2.0)
    store, take = live.project.store, live.project.find("")
    playback = Playback(store, take, -1, paused=False, loop=False)
    stamps = [playback.step(0.25).stamp - take.start for _ in range(5)]
    assert (stamps, playback.finished) == ([1.25e9, 1.5e9, 1.75e9, 2e9, 2e9], True)
    assert Playback(store, take, 1.9, paused=False, loop=True).step(0.2).stamp == take.start + 10**9
    held = Playback(store, take, 99, paused=True, loop=False).step(0.2)
    assert np.array_equal(held.joints, live.poses[take.end])
    live.project.close()


def test_a_version_1_project_opens_whole(tmp_path):
    store = Store(shutil.copyfile(ROOT / "tests/recordings/version_1.puppet", tmp_path / "old"))
    (take,) = store.takes()
    assert (take.name, take.trim) == ("Crouch", (0.5, 2.0))
    assert store.catalogue().settings["puppet_mapper"] == {"body_scale": 3.0}
    assert sum(bool(getattr(item, "hands", ())) for item in take_inputs(store, take)) > 60
    motion = export_take(store, take, tmp_path / "a.glb", 30)
    assert (len(motion.times), np.ptp(motion.world[..., 2], axis=0).max() > 0.1) == (45, True)


def test_what_is_not_ours_to_open_is_left_as_it_is(tmp_path, mannequin, frames):
    recorded(tmp_path / "newer", mannequin, frames).project.close()
    whole = (tmp_path / "newer").read_bytes()
    with closing(sqlite3.connect(tmp_path / "newer")) as database:
        database.execute("PRAGMA user_version = 4")
    (tmp_path / "notes").write_text("Dear diary")
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    for name, message in [
        ("newer", "version 4 project; upgrade"),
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
