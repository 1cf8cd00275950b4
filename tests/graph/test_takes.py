"""Takes in the graph: its services, crashes and a full disk."""

import random
import signal

import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.project.chunks import HANDS, POSES
from hand_puppet_nodes.project.store import Store, is_project
from tests.support.bags import read_mcap
from tests.support.data import data_file
from tests.support.editor import Editor
from tests.support.graph import call, parameters, until
from tests.support.motion import Player
from tests.support.takes import farthest


def stored(path, take):
    return {pose.stamp: pose.joints for pose in Store(path).read(take, POSES)}


def test_recording_playing_editing_solving_and_exporting(stepped, tmp_path):
    path = tmp_path / "new/shot.puppet"
    recorder = Editor(stepped, "source:=demo", f"project:={path}", count_in=1.5)
    poses = stepped.collect(topics.POSE)
    assert "no takes yet" in recorder.ask("play").message

    for _ in range(10):  # holding it is one press
        stepped.send(topics.JOY, Joy(0, [], [0] * 6 + [1]))
        stepped.run(0.02)
    assert recorder.transport()["state"] == "counting"
    stepped.send(topics.JOY, Joy(0, [], [1]))
    recorder.reach("recording", 1)
    recorder.set("puppet_mapper", body_scale=3)
    recorder.reach("recording", 2)
    assert recorder.do("stop").startswith("Recorded Take 1: ")

    recorder.do("rename", take=1, name="007")
    assert recorder.ask("trim", take="007", start=0.5, end=2).ok
    assert recorder.ask("delete", take=1).ok
    stepped.until(lambda: recorder.project()["undo"] == "Deleted 007")
    assert recorder.ask("undo").ok
    assert recorder.job("export", fps=24)["output"] == str(tmp_path / "new/007.glb")
    assert len(Player((tmp_path / "new/007.glb").read_bytes()).times) == 37
    assert recorder.job("export")["output"] == str(tmp_path / "new/007 (2).glb")
    take = stored(path, 1)
    stepped.until(lambda: poses[-1].stamp >= max(take))
    live = {pose.stamp: pose.joints for pose in poses}
    assert farthest(take, live) == 0

    recorder.set("puppet_mapper", body_scale=2.4)
    stepped.until(lambda: recorder.project()["settings"]["puppet_mapper"]["body_scale"] == 2.4)
    assert recorder.job("solve")["state"] == "done"
    assert farthest(take, stored(path, 2)) < 1e-4
    recorder.set("ik_solver", character=str(data_file("rigs/cesium_man.glb")))
    stepped.until(lambda: "ik_solver" in recorder.project()["settings"])
    assert recorder.job("solve", take=1)["message"] == "Solved 007 on cesium_man"

    at, held = next((time, joints) for time, joints in take.items() if time >= min(take) + 10**9)
    recorder.do("play", take=1, at=(at - min(take)) / 1e9, paused=True)  # brings its character back
    recorder.shows("mannequin")
    stepped.until(lambda: len(poses[-1].joints) == len(held))
    stepped.until(lambda: np.allclose(poses[-1].joints[:, :3], held[:, :3], atol=1e-5))
    assert recorder.ask("play", take=1).ok
    assert recorder.project()["settings"]["ik_solver"]["character"].endswith("cesium_man.glb")
    recorder.reach("playing", 1.2)
    recorder.reach("idle")
    recorder.shows("cesium_man.glb")

    audio = stepped.json(topics.AUDIO)
    assert recorder.ask("layers/base", take=1).ok
    stepped.until(lambda: audio()["lead"] == 0.5)  # where the take was trimmed
    assert recorder.ask("stop").ok
    stepped.until(lambda: audio()["lead"] == 0)

    assert "too long" in recorder.ask("export", path=f"/{'long' * 100}/a.glb").message


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_kill_costs_less_than_a_second_and_the_project_reopens(
    launch, stepped, tmp_path, storage
):
    from std_srvs.srv import Trigger

    from tests.support.probe import stamp

    hero, path = tmp_path / "hero.glb", tmp_path / "shot.puppet"
    hero.write_bytes(data_file("rigs/kenney_zombie.glb").read_bytes())
    arguments = (f"project:={path}", "record:=bag", f"storage:={storage}", "character:=hero.glb")
    running = launch(parameters(tmp_path, "keyframe_recorder", count_in=0.5), *arguments)
    probe = launch.probe()
    transport = probe.latched("transport")
    assert probe.set("puppet_mapper", left_handed=True).successful
    probe.until(lambda: probe.call(Trigger, "keyframe_recorder/record").success)
    probe.until(lambda: transport()["state"] == "recording" and transport()["seconds"] >= 1.5)
    poses = probe.collect("pose")
    probe.until(lambda: poses)
    probe.spin(random.Random(storage).uniform(0.3, 0.6))
    running.kill()
    probe.spin(0.1)
    hero.unlink()

    store, last = Store(path), stamp(poses[-1])
    (take,) = store.takes()
    ends = [[*store.read(take.id, track)][-1].stamp for track in (HANDS, POSES)]
    assert min(*ends, open_bag(tmp_path / "bag").tally.end) > last - 10**9
    if storage == "mcap":
        assert stamp(read_mcap(tmp_path / "bag")["/puppet/pose"][-1][1]) > last - 10**9

    again = Editor(stepped, f"project:={path}")
    assert [take["state"] for take in again.project()["takes"]] == ["recovered"]
    controls = stepped.json(topics.CONTROLS)
    again.until(lambda: (again.rig()["name"], controls()["body_hand"]) == ("hero.glb", "left"))


def test_a_signal_while_recording_keeps_the_take_and_the_settings(local_launch, stepped, tmp_path):
    path, given = tmp_path / "shot.puppet", parameters(tmp_path, "keyframe_recorder", count_in=0.0)
    running = local_launch.headless("source:=none", f"project:={path}", given)
    call("puppet_mapper/set_parameters_atomically", left_handed=True)
    call("keyframe_recorder/record")
    until(lambda: is_project(path) and Store(path).takes() and len(stored(path, 1)) > 15)
    assert running.stop(signal.SIGTERM) == 0
    assert "Traceback" not in running.output
    again = Editor(stepped, f"project:={path}")
    assert [take["state"] for take in again.project()["takes"]] == ["whole"]
    assert again.project()["settings"]["puppet_mapper"] == {"left_handed": True}


def test_a_full_disk_is_reported_and_the_show_goes_on(disk, stepped, capfd):
    recorder = Editor(
        stepped, "source:=demo", f"project:={disk.folder}/a", f"record:={disk.folder}/bag"
    )
    statuses = stepped.statuses()
    recorder.record(1)
    recorder.ask("stop")
    recorder.record(0.5)
    earlier = stored(disk.folder / "a", 1)

    def failing(node):
        disk.fill()
        return (status := statuses.get(f"/puppet/{node}")) and status.level == Level.ERROR

    stepped.until(lambda: failing("keyframe_recorder") and failing("bag_recorder"))
    assert "disk is full" in recorder.transport()["problem"]
    assert "No space left on device" in statuses["/puppet/bag_recorder"].message
    poses, full = stepped.collect(topics.POSE), stepped.node.now()
    stepped.until(lambda: len({pose.joints.tobytes() for pose in poses}) > 60)
    recorder.ask("stop")
    assert "disk is full" in recorder.ask("record").message
    assert farthest(earlier, stored(disk.folder / "a", 1)) == 0
    with Reader(disk.folder / "bag") as reader:
        assert len([*reader.messages()]) > 300

    disk.free()
    stepped.until(lambda: not recorder.transport()["problem"])
    assert max(stored(disk.folder / "a", 2)) > full
    stepped.close()
    assert "Traceback" not in capfd.readouterr().err
