"""Projects whose pages are whole, and whose lists or rows are not."""

import shutil
import zlib
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.motion.parts import parts_of
from hand_puppet_nodes.posing.body import Body, at_rest
from hand_puppet_nodes.project.keys import read_header
from hand_puppet_nodes.project.lock import claim_whole
from hand_puppet_nodes.project.meshes import mesh_path, read_meshes
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.purging import purge
from hand_puppet_nodes.project.salvage import joints_in
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.rig.skin import NO_SKIN
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import TakeSource
from tests.support.commands import run, saved
from tests.support.data import data_file
from tests.support.editor import Editor
from tests.support.projects import (
    alter,
    apart,
    export,
    exported,
    released,
)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return Store(released(tmp_path_factory.mktemp("whole") / "a.puppet", migrated=True))


def use(path):
    """As a launch does, and with `compact`. Returns what it was told, and the project."""
    with ExitStack() as held:
        store = claim_whole(path, held)
        (project := Project(store.path)).forget_history()
        project.close()
    return store.recovery, project


def chunks(path):
    return Store(path).query("SELECT * FROM chunks ORDER BY rowid")


def layers(project):
    return [one for one in project.work.shots[0].actors[0].tracks if one.kind != "keys"]


def played(work, number):
    """What makes a take's poses play where they should."""
    take = work.take(number)
    (start,) = [s.start for s in work.shots[0].actors[0].strips if s.source == TakeSource(number)]
    return take.rig, take.joints or tuple(range(42)), take.start, take.end, start


def setting(place, value):
    return f"json_set(json, '$.stack{place}', {value})"


@pytest.mark.parametrize(
    "damage",
    [
        "substr(json, 1, length(json) - 20)",
        setting(".layers[0].id", 77),
        setting(".layers[0].id", 5),
        setting(".layers[1].id", 1),
        setting(".layers[1].id", "'x'"),
        setting(".layers[1].joints", "json('[999]')"),
        setting(".layers[1].joints", "json('[0, 1, 2, 3]')"),
        setting(".layers[1].parts", "json('[\"tentacle\"]')"),
        setting(".layers[1].first", 500),
        setting(".layers[0].last", -1),
        setting(".layers[0].last", 3),
        setting(".layers[0].weight", 7),
        setting(".begins", "'soon'"),
        "json_set(json, '$.stack.rig', 7, '$.next_id', 1)",
    ],
)
def test_an_old_list_of_layers_is_mended_from_their_poses(tmp_path, whole, damage):
    path = alter(released(tmp_path / "a.puppet"), f"UPDATE catalogue SET json = {damage}")
    before = chunks(path)
    _, project = use(path)
    assert chunks(project.store.path) == before
    assert project.work.shots == whole.work().shots
    assert [played(project.work, n) for n in (4, 5)] == [played(whole.work(), n) for n in (4, 5)]
    assert project.new_take_id() > 5


@pytest.mark.parametrize(
    "damage",
    [
        "''",
        "'{}'",
        "substr(json, 1, instr(json, '\"stack\"'))",
        'substr(json, 1, instr(json, \'"parts":["rightArm\'))',
        "json_remove(json, '$.stack')",
        setting("", 7),
        setting(".layers", "json('[]')"),
        setting(".layers", "json('null')"),
        setting(".layers[1]", "'x'"),
    ],
)
def test_old_layers_that_are_not_listed_come_back(tmp_path, whole, damage):
    path = alter(released(tmp_path / "a.puppet"), f"UPDATE catalogue SET json = {damage}")
    _, project = use(path)
    assert_all_is_back(project, whole)


def assert_all_is_back(project, whole):
    assert chunks(project.store.path) == chunks(whole.path)
    assert [(one.parts, one.muted) for one in layers(project)] == [
        (("body",), False),
        (("rightArm",), False),
    ]
    assert [played(project.work, n) for n in (4, 5)] == [played(whole.work(), n) for n in (4, 5)]
    assert [take.id for take in project.work.listed] == [1, 2]
    assert project.new_take_id() > 5
    assert project.new_id() > max(track.id for track in layers(project))


def test_layers_with_no_list_at_all_play_in_a_launch(stepped, tmp_path):
    plain = "'$.stack.layers[1].fade_in', 0, '$.stack.layers[1].fade_out', 0"
    plain = f"UPDATE catalogue SET json = json_set(json, '$.stack.layers[1].weight', 1, {plain})"
    wanted = export(alter(released(tmp_path / "b.puppet"), plain), "--layers")
    path = alter(released(tmp_path / "a.puppet"), "UPDATE catalogue SET json = ''")
    editor = Editor(stepped, f"project:={path}")
    editor.shows("hero.glb")
    assert apart(Path(editor.job("layers/export")["output"]), wanted) < 1e-3


def test_the_work_on_a_lost_character_comes_back_with_its_file(stepped, tmp_path, whole):
    ((model,),) = whole.query("SELECT glb FROM characters")
    path = alter(released(tmp_path / "a.puppet", True), "UPDATE characters SET rig = '{'")
    editor = Editor(stepped, f"project:={path}")
    assert editor.names() == ["Première prise", "Take 2"]
    editor.set("ik_solver", character=str(saved(tmp_path / "hero.glb", model)))
    editor.shows("hero.glb")
    editor.settle()
    output = Path(editor.job("layers/export", fps=30)["output"])
    assert apart(output, data_file("released/layers.glb")) < 1e-3


def test_a_layer_that_was_deleted_before_a_crash_is_kept_and_muted(tmp_path):
    removal = "UPDATE catalogue SET json = json_remove(json, '$.stack.layers[1]')"
    told, project = use(alter(released(tmp_path / "a.puppet"), removal))
    assert (told, [one.muted for one in layers(project)]) == ("", [False, True])


def test_the_joints_of_any_part_are_told_from_a_pose(any_rig):
    joints, parts = Body(any_rig, NO_SKIN).pose(at_rest(any_rig)), parts_of(any_rig)
    for names in (*([name] for name in parts.offered), ["arms", "head"], ["root"]):
        own = parts.joints(names)
        assert [*joints_in(any_rig, RigPose(0, any_rig.id, joints[own]))] == own


def repacked(path, old, new):
    """A step that is still well formed."""
    ((work,),) = Store(path).query("SELECT work FROM history")
    text = zlib.decompress(work)
    assert old in text
    return f"UPDATE history SET work = x'{zlib.compress(text.replace(old, new)).hex()}'"


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM history",
        "DROP TABLE history",
        "UPDATE history SET work = substr(work, 1, 200)",
        "UPDATE history SET work = 'text'",
        "UPDATE history SET id = 9",
        "UPDATE catalogue SET json = '{}'",
        "UPDATE catalogue SET json = substr(json, 1, 30)",
        "UPDATE catalogue SET json = json_set(json, '$.next_id', 2, '$.next_take', 1)",
        "DELETE FROM catalogue",
        "PRAGMA user_version = 2",
        (b'"take":5', b'"take":77'),
        (b'"id":5,', b'"id":"x",'),
    ],
)
def test_a_new_project_loses_no_poses_to_its_lists(tmp_path, whole, damage):
    path = shutil.copyfile(whole.path, tmp_path / "a.puppet")
    alter(path, damage if isinstance(damage, str) else repacked(path, *damage))
    content = path.read_bytes()
    told, project = use(path)
    assert ("is damaged" in told, path.read_bytes()) == (True, content)
    assert_all_is_back(project, whole)


@pytest.mark.parametrize(
    ("migrated", "damage"),
    [
        (False, "catalogue SET json = json_set(json, '$.takes[0].id', 77)"),
        (False, "catalogue SET json = json_set(json, '$.takes[0].rig', 7)"),
        (True, "chunks SET take = 77 WHERE take = 1"),
    ],
)
def test_a_take_with_a_wrong_id_comes_back(tmp_path, migrated, damage):
    path = alter(released(tmp_path / "a.puppet", migrated), f"UPDATE {damage}")
    told, project = use(path)
    assert "Première prise" in told.partition("Lost: ")[2]
    (found,) = [take for take in project.work.listed if take.id != 2]
    assert (
        apart(export(path, "--take", found.id, "--fps", 30), data_file("released/take1.glb")) < 1e-3
    )


def test_nothing_is_purged_from_a_project_that_was_damaged_while_it_was_open(tmp_path):
    path = released(tmp_path / "a.puppet", migrated=True)
    before = chunks(alter(path, "DELETE FROM history"))
    with pytest.raises(PuppetError, match="its history is damaged"):
        purge(Store(path))
    assert chunks(path) == before


def with_edits(path):
    """Renames a take, and then deletes a key in each of two steps."""
    project = Project(released(path, migrated=True))
    project.edit("Renamed", project.work.with_take(replace(project.work.take(2), name="Bow")))
    sources = []
    for _ in range(2):
        actor = (shot := project.work.shots[0]).actors[0]
        track, strip = edits.keys_of(actor)
        timeline = project.keys(strip.source)
        sources.append(project.keep_keys(timeline.deleted([timeline.keys[-1].frame])))
        track = edits.with_strip(track, replace(strip, source=sources[-1]))
        shot = edits.with_actor(shot, edits.with_track(actor, track))
        project.edit("Deleted a key", project.work.with_shot(shot))
    project.close()
    return sources


@pytest.mark.parametrize(
    ("damage", "keys", "lost", "undo"),
    [
        ("history SET work = x'00' WHERE id = 3", 31, "what was done after 'Deleted a key'", 2),
        ("history SET work = x'00' WHERE id > 1", 32, "what was done after 'Renamed'", 1),
        ("history SET work = x'00' WHERE id = 2", 30, "1 of the steps of undo", 2),
        ("blobs SET data = x'00' WHERE key = '{header}'", 31, "some keys", 3),
        ("blobs SET key = 'other' WHERE key = '{header}'", 31, "some keys", 3),
        ("blobs SET data = x'00' WHERE key = '{keys[5]}'", 29, "some keys", 3),
        ("blobs SET data = x'00' WHERE key = '{keys[0]}'", 30, "some keys", 3),
    ],
)
def test_a_damaged_step_or_key_costs_only_itself(tmp_path, damage, keys, lost, undo):
    source = with_edits(path := tmp_path / "a.puppet")[-1]
    names = read_header(Store(path), source).keys
    alter(path, f"UPDATE {damage.format(header=source.key, keys=names)}")
    report = run("inspect", path)
    assert f"{keys} keys on hero.glb" in report["recovery"]
    assert report["recovery"].endswith(f"Lost: {lost}.")
    assert report["takes"]["2"]["name"] == "Bow"
    assert np.isfinite(exported(path, "--timeline")).all()
    (copy,) = tmp_path.glob("*recovered*")
    assert Store(copy).load()[1].place == undo


@pytest.mark.parametrize(
    ("migrated", "damage", "lost"),
    [
        (False, "timeline SET data = substr(data, 1, 900)", "a timeline's keys"),
        (
            False,
            "sculpture SET json = substr(json, 1, length(json) - 9)",
            "a mesh's paint and keys",
        ),
        (False, "meshes SET file = CAST('v 0 0 0' AS BLOB)", "the mesh cactus"),
        (False, "meshes SET file = 'v 0 0 0'", "the mesh cactus"),
        (False, "audio SET data = substr(data, 9) WHERE part = 'file'", "the audio"),
        (False, "audio SET data = '{\"volume\": 1e30}' WHERE part = 'track'", ""),
        (True, "blobs SET data = substr(data, 1, 900) WHERE length(key) = 16", "the mesh cactus"),
    ],
)
def test_nothing_is_lost_to_damage_elsewhere(tmp_path, whole, migrated, damage, lost):
    path = alter(released(tmp_path / "a.puppet", migrated), f"UPDATE {damage}")
    told, project = use(path)
    assert told.endswith(f"Lost: {lost}.") if lost else not told
    store, sound = project.store, project.work.shots[0].sound
    assert chunks(store.path) == chunks(whole.path)
    assert [played(project.work, n) for n in (4, 5)] == [played(whole.work(), n) for n in (4, 5)]
    assert project.work.listed == whole.takes()
    assert "timeline" in lost or {*project.work.sources()} == {*whole.work().sources()}
    if lost != "the audio":
        assert 0 <= sound.volume <= 2
        assert store.blob(sound.file.key) == whole.blob(whole.work().shots[0].sound.file.key) != b""
    if "mesh" not in lost:
        shutil.rmtree(tmp_path / "xdg_cache_home", ignore_errors=True)
        (kept,) = read_meshes(store, project.work)
        assert mesh_path(kept.mesh, str(store.path)).read_bytes() == whole.blob(kept.mesh.digest)
