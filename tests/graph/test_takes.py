"""Takes in the graph: its services, crashes and a full disk."""

import numpy as np

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.project.chunks import POSES
from hand_puppet_nodes.project.store import Store
from tests.support.data import data_file
from tests.support.editor import Editor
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
