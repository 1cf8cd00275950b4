"""The installed program, from outside and with no ROS, on whichever system this is."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress

import numpy as np
import psutil
import pytest

from hand_puppet_nodes.project.store import Store, is_project
from tests.support.data import ROOT, data_file
from tests.support.graph import HANDPUPPET, PATIENCE, parameters, until
from tests.support.markers import GLOVE
from tests.support.motion import Player


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """With a name that no one code page holds, and that a URI must escape."""
    (folder := tmp_path / "é 手 #1 100%").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HAND_PUPPET_BUS", "local")
    return folder


def run(*arguments, status=0):
    command = [HANDPUPPET, *map(str, arguments)]
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    assert ended.returncode == status, ended.stderr.decode(errors="replace")
    return (ended.stderr if status else ended.stdout).decode()


def report(*arguments):
    return json.loads(run(*arguments, "--json"))


def travel(path):
    """Metres, of the joint that moves most."""
    player = Player(path.read_bytes())
    times = np.linspace(0, player.times[-1], 500)  # the track with the most keys may be a blink
    return max(np.ptp(one, axis=0).max() for one in player.paths(times).values())


@contextmanager
def launched(folder, name, *arguments):
    """It is killed at the end, and its workers must then end by themselves."""
    command = [HANDPUPPET, "launch", name, "port:=0", "open_browser:=false", *arguments]
    with (log := folder / "launch.log").open("wb") as file:
        started = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        until(lambda: re.search(rb"http://127", log.read_bytes()) or started.poll() is not None)
        assert started.poll() is None, log.read_bytes()
        yield
    finally:
        family = [started, *started.children(recursive=True)]
        # On Windows, the program starts the environment's Python, which starts the real one.
        for process in [one for one in family if "-P" not in one.cmdline()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    until(lambda: all(map(has_ended, family)))
    assert b"Traceback" not in log.read_bytes()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE or not process.is_running()
    return True


def call(service, *arguments):
    return run("call", "--timeout", PATIENCE, service, *arguments)


def test_a_take_survives_a_kill_and_is_exported_and_reduced(folder):
    project = folder / "舞台.puppet"
    quick = parameters(folder, "keyframe_recorder", count_in=0.0)

    def seconds_saved():
        takes = Store(project).takes() if is_project(project) else []
        return sum(take.end - take.start for take in takes) / 1e9

    with launched(folder, "live", f"project:={project}", quick):
        call("keyframe_recorder/record")
        until(lambda: seconds_saved() > 3)
    with launched(folder, "live", f"project:={project}", "source:=none"):
        assert "手" in call("keyframe_recorder/rename", "name=手")
        call("keyframe_recorder/export")
        until((folder / "手.glb").exists)
        call("keyframe_recorder/open_clip", f"path={folder / '手.glb'}")
        call("keyframe_recorder/export_clip", "path=keys.glb")
        until((folder / "keys.glb").exists)
    assert Player((folder / "手.glb").read_bytes()).times[-1] == pytest.approx(
        seconds_saved(), 0.05
    )
    assert travel(folder / "keys.glb") == pytest.approx(travel(folder / "手.glb"), abs=0.02)
    assert travel(folder / "keys.glb") > 0.02


def test_a_mesh_is_solved_and_a_bag_is_recorded(folder):
    with launched(folder, "deform", "project:=mesh.puppet", f"record:={folder / 'bag'}"):
        export = [HANDPUPPET, "call", "mesh_deformer/export", "path=shape.obj"]
        until(lambda: not subprocess.run(export).returncode)  # once the mesh is open
        until((folder / "shape.obj").exists)
    assert report("inspect", "shape.obj")["vertices"] > 100
    assert report("bag", "repair", "bag", "-o", "mended")["recovered_messages"] > 10


def test_a_bag_from_linux_gives_the_same_poses():
    run("bag", "check", ROOT / "tests/recordings/demo")


def test_names_outside_the_code_page_are_printed(folder):
    assert str(folder / "無.bvh") in run("inspect", folder / "無.bvh", status=1)
    shutil.copy(ROOT / "tests/recordings/version_1.puppet", folder / "舞台.puppet")
    assert "舞台.glb" in run("export", "舞台.puppet", "-o", "舞台.glb")


def test_real_hands_become_keys(folder):
    hero = shutil.copy(data_file("rigs/kaykit_knight.glb"), folder / "騎士.glb")
    hands = data_file("leap/two_hands_flapping.json")
    run("perform", hands, "--character", hero, "-o", "take.glb")
    assert report("keys", "take.glb", "-o", "keys.glb")["worst_error_mm"] <= 10
    assert travel(folder / "keys.glb") > 0.2
    run("identify", hands, "-o", "tips.csv")
    assert len((folder / "tips.csv").read_bytes().splitlines()) > 1000


def test_real_clips_are_retargeted_joined_and_read_from_fbx(folder):
    walk = data_file("bvh/cmu_12_01_walk.bvh")
    run("retarget", walk, "--character", data_file("rigs/mixamo.glb"), "-o", "walk.fbx")
    run("convert", "walk.fbx", "-o", "walk.glb")
    run("cycle", "walk.glb", "-o", "cycle.glb")
    run("join", "cycle.glb", "cycle.glb", "-o", "twice.glb")
    assert travel(folder / "twice.glb") > 1.5 * travel(folder / "cycle.glb") > 0.5


def test_real_markers_and_a_real_mesh(folder):
    (folder / "hand.yaml").write_text(json.dumps({"right": GLOVE}))
    run("fingers", data_file("markers/glove_qualisys.tsv"), "--map", "hand.yaml", "-o", "hand.glb")
    assert travel(folder / "hand.glb") > 0.01
    lift = [[1, 0, 0, 0], [0, 1, 0, 0.5], [0, 0, 1, 0], [0, 0, 0, 1]]
    handles = {"fixed": [0, 1, 2], "handles": [{"vertices": [300], "transform": lift}]}
    (folder / "lift.json").write_text(json.dumps(handles))
    run("deform", mesh := data_file("meshes/cactus.off"), "--handles", "lift.json", "-o", "up.off")
    before, after = (np.loadtxt(one, skiprows=302, max_rows=1)[:3] for one in (mesh, "up.off"))
    assert after - before == pytest.approx([0, 0.5, 0], abs=1e-4)


@pytest.mark.skipif(sys.platform != "win32", reason="other systems allow these")
def test_what_windows_refuses_is_said_plainly_and_nothing_is_lost(folder):
    export = ("export", ROOT / "tests/recordings/version_1.puppet", "-o")
    for name in ("nul.glb", "take:1.glb"):
        assert "Windows does not allow this name" in run(*export, folder / name, status=1)
    with (folder / "open.glb").open("wb", buffering=0) as file:
        file.write(b"before")
        assert "open in another program" in run(*export, "open.glb", status=1)
    assert [*folder.iterdir()] == [folder / "open.glb"]
    assert (folder / "open.glb").read_bytes() == b"before"
