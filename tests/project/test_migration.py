"""Projects that earlier releases wrote."""

import shutil
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.pipeline.takes import take_inputs
from hand_puppet_nodes.project.keys import read_keys
from hand_puppet_nodes.project.lock import claim_whole
from hand_puppet_nodes.project.meshes import read_meshes
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot import edits
from tests.support.commands import handpuppet, run, saved
from tests.support.data import ROOT, data_file
from tests.support.deforming import morphed
from tests.support.editor import Editor
from tests.support.motion import Player
from tests.support.projects import EXPORTS, agrees, alter, apart, export, exported, released
from tests.support.shots import beeps

SAMPLES = ROOT / "tests/recordings"


def sample(version, folder):
    return Path(shutil.copyfile(SAMPLES / f"version_{version}.puppet", folder / "old.puppet"))


def claimed(path):
    with ExitStack() as held:
        return claim_whole(path, held)


def test_the_released_project_exports_as_it_did_and_is_left_as_it_is(tmp_path):
    content = (path := released(tmp_path / "a.puppet")).read_bytes()
    assert [name for name in EXPORTS if not agrees(path, name)] == []
    assert (run("inspect", path)["version"], path.read_bytes()) == (2, content)


def test_a_launch_migrates_it_and_shows_and_exports_all_of_it(stepped, tmp_path):
    path = released(tmp_path / "a.puppet")
    ((audio,),) = Store(path).query("SELECT data FROM audio WHERE part = 'file'")
    editor = Editor(stepped, f"project:={path}")
    editor.shows("hero.glb")
    editor.settle()
    assert (editor.names(), editor.project()["undo"]) == (["Première prise", "Take 2"], "")
    names = [joint["name"] for joint in editor.rig()["joints"]]
    placement = np.array(editor.rig()["mesh"]["placement"])

    def shows(name, seconds):
        editor.settle()
        paths = Player(data_file(f"released/{name}.glb").read_bytes()).paths([seconds])
        wanted = [[*paths[joint][0], 1] for joint in names] @ placement.T
        return np.linalg.norm(editor.pose()[:, :3] - wanted[:, :3], axis=1).max() < 1e-3

    for seconds in (0.0, 0.6, 1.2, 1.9, 4.3):
        editor.do("layers/play", at=seconds, paused=True)
        assert shows("layers", seconds)
    editor.set("keyframe_recorder", mode="pose")
    for frame in (0, 17, 63, 131):
        editor.do("timeline/seek", frame=frame)
        assert shows("timeline", frame / 30)
    for name, command, values in [
        ("take1", "export", {"take": 1, "fps": 30}),
        ("take2", "export", {"take": 2, "fps": 30}),
        ("layers", "layers/export", {"fps": 30}),
        ("timeline", "timeline/export", {}),
    ]:
        output = Path(editor.job(command, **values)["output"])
        assert apart(output, data_file(f"released/{name}.glb")) < 1e-3

    editor.set("keyframe_recorder", mode="deform")
    state = stepped.latched(topics.DEFORM)
    stepped.until(lambda: state().shown)
    stepped.do("mesh_deformer/export", path=str(mesh := tmp_path / "mesh.glb"), animation=True)
    stepped.until(lambda: state().export.state == "done")
    for seconds in (0.0, 0.3, 0.6, 1.0, 4.0):
        ours, theirs = (
            morphed(one.read_bytes(), seconds) for one in (mesh, data_file("released/mesh.glb"))
        )
        assert np.linalg.norm(ours - theirs, axis=1).max() < 1e-3

    stepped.close()
    store = Store(path)
    assert (store.version(), store.blob(store.work().shots[0].sound.file.key)) == (4, audio)
    assert [name for name in EXPORTS if not agrees(path, name)] == []


def test_a_version_1_project_opens_whole(tmp_path):
    store = claimed(sample(1, tmp_path))
    (take,) = store.takes()
    assert (take.name, take.trim) == ("Crouch", (0.5, 2.0))
    assert store.load()[0].settings["puppet_mapper"] == {"body_scale": 3.0}
    assert sum(bool(getattr(item, "hands", ())) for item in take_inputs(store, take)) > 60
    places = exported(store.path, "--fps", 30)
    assert (places.shape[1], np.ptp(places[..., 1], axis=1).max() > 0.1) == (45, True)


def test_a_version_2_project_opens_whole(tmp_path):
    store = claimed(path := sample(2, tmp_path))
    timeline = read_keys(store, edits.keys_of(store.work().shots[0].actors[0])[1].source)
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


def test_a_version_3_project_that_crashed_opens_whole(stepped, tmp_path):
    """Its layers are on one character, and another was posed last. Its exports are format 3's."""
    editor = Editor(stepped, f"project:={(path := sample(3, tmp_path))}")
    editor.shows("two.bvh")
    editor.settle()
    assert [(one["name"], one["state"]) for one in editor.project()["takes"]] == [
        ("Recovered 1", "recovered"),  # it was written, and had yet to be listed
        ("Glide", "whole"),
        ("Cut short", "recovered"),
    ]
    assert editor.do("undo") == "Undone: Deleted Gone"
    assert editor.job("export", take="Gone")["state"] == "done"
    editor.do("shot/switch", shot="Layers")
    editor.shows("one.bvh")
    layers = Path(editor.job("layers/export", fps=30)["output"])
    assert apart(layers, SAMPLES / "version_3/layers.glb") < 1e-3
    editor.do("shot/switch", shot="Shot 1")
    stepped.close()

    assert apart(export(path, "--timeline"), SAMPLES / "version_3/timeline.glb") < 1e-3
    assert apart(export(path, "--layers", "--fps", 30), SAMPLES / "version_3/layers.glb") < 1e-3
    take = export(path, "--take", "Cut short", "--fps", 30)
    assert apart(take, SAMPLES / "version_3/take.glb") < 1e-3
    work = (store := Store(path)).work()
    ((_, (track,)),) = work.shots[0].actors[0].former
    assert [key.frame for key in read_keys(store, track.strips[0].source).keys] == [0, 10]
    meshes = [(one.mesh.name, store.blob(one.mesh.digest)[:7]) for one in read_meshes(store, work)]
    assert meshes == [("flag", b"v 0 0 1"), ("sail", b"v 0 0 0")]
    assert work.contacts == {"file 1 00000000": {"leftFoot": [(0.0, 0.25)]}}
    assert ([*work.schemes], [one.original for one in work.corrections]) == (["wag"], [7])
    for sound in (shot.sound for shot in work.shots):
        assert (sound.file.name, sound.offset, sound.volume) == ("a.wav", 0.5, 0.8)
        assert store.blob(sound.file.key) == beeps(0.1, [0], 8000)


@pytest.mark.parametrize("opened", [claimed, open_store])
def test_a_save_that_a_kill_cut_short_is_rolled_back_first(tmp_path, opened):
    (folder := tmp_path / "killed").mkdir()
    with closing(sqlite3.connect(path := sample(3, tmp_path))) as database:
        database.execute("PRAGMA cache_size = 1")
        database.execute("UPDATE catalogue SET json = '{}'")
        database.execute("UPDATE chunks SET data = zeroblob(99999)")
        for file in tmp_path.glob("old*"):
            shutil.copy(file, folder)
    assert (folder / path.name).read_bytes() != path.read_bytes()
    store = opened(folder / path.name)
    assert ([take.name for take in store.takes()[1:]], store.recovery) == (
        ["Glide", "Cut short"],
        "",
    )
    assert store.query("SELECT * FROM chunks") == Store(path).query("SELECT * FROM chunks")
    assert [*folder.iterdir()] == [folder / path.name]


def test_a_link_and_the_files_permissions_stay(tmp_path):
    (path := sample(3, tmp_path)).chmod(0o640)
    (link := tmp_path / "link.puppet").symlink_to(path)
    claimed(link)
    assert (link.is_symlink(), Store(path).version(), path.stat().st_mode & 0o777) == (
        True,
        4,
        0o640,
    )


@pytest.mark.parametrize("mishap", ["full", "read-only"])
def test_one_that_cannot_be_replaced_goes_on_in_a_copy(disk, stepped, mishap, caplog):
    content = (path := sample(3, disk.folder)).read_bytes()
    if mishap == "full":
        disk.fill()
    else:
        subprocess.run(["mount", "-o", "remount,ro", disk.folder], check=True)
    Editor(stepped, f"project:={path}").do("rename", take="Glide", name="Saved")
    stepped.close()
    assert "could not be upgraded, so" in caplog.text
    assert ([*disk.folder.glob("*old*")], path.read_bytes()) == ([path], content)
    assert claimed(path).takes()[1].name == run("inspect", path)["takes"]["4"]["name"] == "Saved"


def test_a_newer_project_is_refused_untouched(tmp_path):
    newer = "PRAGMA user_version = 5", "ALTER TABLE history RENAME TO other"
    content = alter(path := claimed(sample(3, tmp_path)).path, *newer).read_bytes()
    for opened in (claimed, open_store):
        with pytest.raises(PuppetError, match="version 5 project; upgrade Hand Puppet"):
            opened(path)
    assert ([*tmp_path.glob("*old*")], path.read_bytes()) == ([path], content)


def test_an_export_from_a_passing_copy_spares_the_project_and_its_character(tmp_path):
    path = released(tmp_path / "a.glb")
    ((model,),) = Store(path).query("SELECT glb FROM characters")
    hero, content = saved(tmp_path / "hero.glb", model), path.read_bytes()
    for output in (path, hero):
        ended = handpuppet("export", path, "-o", output)
        assert (ended.returncode, "choose another name" in ended.stderr) == (1, True)
    assert (path.read_bytes(), hero.read_bytes()) == (content, model)
