"""Takes in the real graph: its services, crashes and a full disk."""

# ruff: noqa: E402
import json
import random
import signal
import time
from importlib.util import find_spec

import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.takes.store import Store
from hand_puppet_nodes.takes.tracks import HANDS, POSES
from tests.support.bags import read_mcap
from tests.support.data import data_file, need
from tests.support.graph import parameters
from tests.support.motion import Player
from tests.support.takes import farthest

need(find_spec("rclpy"), "rclpy")

from sensor_msgs.msg import Joy
from std_msgs.msg import String
from std_srvs.srv import Trigger

from tests.support.probe import joints, stamp


class Recorder:
    def __init__(self, launch, *arguments, count_in=0.5):
        given = parameters(launch.folder, "keyframe_recorder", count_in=count_in)
        self.running, self.probe = launch(given, *arguments), launch.probe()
        self.project, self.transport, self.jobs = map(
            self.probe.latched, ("project", "transport", "jobs")
        )
        self.probe.until(self.probe.collect("pose", qos=1).__len__)

    def press(self, verb):
        return self.probe.call(Trigger, f"keyframe_recorder/{verb}")

    def ask(self, verb, **values):
        return self.probe.ask(f"keyframe_recorder/{verb}", **values)

    def reach(self, state, seconds=0):
        self.probe.until(
            lambda: (t := self.transport())["state"] == state and t["seconds"] >= seconds
        )

    def record(self, seconds):
        self.probe.until(lambda: self.press("record").success)
        self.reach("recording", seconds)

    def job(self, verb, **values):
        key = self.ask(verb, **values).reason.split()[-1]
        jobs = self.jobs
        return self.probe.until(
            lambda: next(
                (j for j in jobs()["jobs"] if j["id"] == key and j["state"] != "running"), None
            )
        )


def stored(path, take):
    return {pose.stamp: pose.joints for pose in Store(path).read(take, POSES)}


def test_recording_playing_editing_solving_and_exporting(launch, tmp_path):
    path = tmp_path / "new/shot.puppet"
    recorder = Recorder(launch, f"project:={path}", count_in=1.5)
    probe, joy = recorder.probe, recorder.probe.publisher("joy", Joy)
    poses, start = probe.collect("pose"), Joy(buttons=[0] * 6 + [1])
    assert "no takes yet" in recorder.ask("play").reason
    told = probe.collect("transport", String)  # every report, so that a stall misses no state

    def has_been(state, seconds=0):
        reports = (json.loads(message.data) for message in told)
        return any(one["state"] == state and one["seconds"] >= seconds for one in reports)

    # Holding it is one press.
    probe.until(lambda: joy.publish(start) or probe.spin(0.02) or has_been("counting"))
    joy.publish(Joy(buttons=[1]))
    recorder.reach("recording", 1)
    assert probe.set("puppet_mapper", body_scale=3).successful
    recorder.reach("recording", 2)
    status, output = launch.command("call", "keyframe_recorder/stop")
    assert (status, output.startswith("Recorded Take 1: ")) == (0, True)

    assert launch.command("call", "keyframe_recorder/rename", "take=1", "name=007")[0] == 0
    assert recorder.ask("trim", take="007", start=0.5, end=2).successful
    assert recorder.ask("delete", take=1).successful
    probe.until(lambda: recorder.project()["undo"] == "Deleted 007")
    assert recorder.press("undo").success
    assert recorder.job("export", fps=24)["output"] == str(tmp_path / "new/007.glb")
    assert len(Player((tmp_path / "new/007.glb").read_bytes()).times) == 37
    assert recorder.job("export")["output"] == str(tmp_path / "new/007 (2).glb")
    take = stored(path, 1)
    probe.until(lambda: stamp(poses[-1]) >= max(take))
    live = {stamp(pose): joints(pose) for pose in poses}
    assert farthest(take, live) == 0

    assert probe.set("puppet_mapper", body_scale=2.4).successful
    probe.until(lambda: recorder.project()["settings"]["puppet_mapper"]["body_scale"] == 2.4)
    assert recorder.job("solve")["state"] == "done"
    assert farthest(take, stored(path, 2)) < 1e-4
    assert probe.set("ik_solver", character=str(data_file("rigs/cesium_man.glb"))).successful
    probe.until(lambda: "ik_solver" in recorder.project()["settings"])
    assert recorder.job("solve", take=1)["message"] == "Solved 007 on cesium_man"

    assert recorder.ask("play", take=1, at=1.0, paused=True).successful  # brings its character back
    held = next(joints for time, joints in take.items() if time >= min(take) + 10**9)
    probe.until(lambda: np.array_equal(joints(poses[-1]), held))
    assert recorder.ask("play", take=1).successful
    assert recorder.project()["settings"]["ik_solver"]["character"].endswith("cesium_man.glb")
    probe.until(lambda: has_been("playing", 1.2))
    recorder.reach("idle")
    probe.until(lambda: not any(np.array_equal(joints(poses[-1]), j) for j in take.values()))

    audio = probe.latched("audio")
    assert recorder.ask("layers/base", take=1).successful
    probe.until(lambda: audio()["lead"] == 0.5)  # where the take was trimmed
    assert recorder.press("stop").success
    probe.until(lambda: audio()["lead"] == 0)

    status, output = launch.command("call", "keyframe_recorder/trim", "start=soon")
    assert (status, output.count("\n"), "'start' must be a number" in output) == (1, 1, True)
    assert "too long" in recorder.ask("export", path=f"/{'long' * 100}/a.glb").reason
    assert "keyframe_recorder/undo" in launch.command("call", "undo", "--timeout", 2)[1]
    assert (
        "is open in another launch"
        in launch.command("launch", "live", f"project:={path}", "port:=0", "namespace:=b")[1]
    )


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_kill_costs_less_than_a_second_and_the_project_reopens(launch, tmp_path, storage):
    hero, path = tmp_path / "hero.glb", tmp_path / "shot.puppet"
    hero.write_bytes(data_file("rigs/kenney_zombie.glb").read_bytes())
    arguments = (f"project:={path}", "record:=bag", f"storage:={storage}", "character:=hero.glb")
    recorder = Recorder(launch, *arguments)
    assert recorder.probe.set("puppet_mapper", left_handed=True).successful
    recorder.record(1.5)
    poses = recorder.probe.collect("pose")
    recorder.probe.until(lambda: poses)
    recorder.probe.spin(random.Random(storage).uniform(0.3, 0.6))
    recorder.running.kill()
    recorder.probe.spin(0.1)
    hero.unlink()

    store, last = Store(path), stamp(poses[-1])
    (take,) = store.takes()
    ends = [[*store.read(take.id, track)][-1].stamp for track in (HANDS, POSES)]
    assert min(*ends, open_bag(tmp_path / "bag").tally.end) > last - 10**9
    if storage == "mcap":
        assert stamp(read_mcap(tmp_path / "bag")["/puppet/pose"][-1][1]) > last - 10**9

    launch.move_on()
    again = Recorder(launch, f"project:={path}")
    assert [take["state"] for take in again.project()["takes"]] == ["recovered"]
    rig, controls = map(again.probe.latched, ("rig", "controls"))
    again.probe.until(lambda: (rig()["name"], controls()["body_hand"]) == ("hero.glb", "left"))


def test_a_signal_while_recording_keeps_the_take_and_the_settings(launch):
    recorder = Recorder(launch, "source:=none")
    assert recorder.probe.set("puppet_mapper", left_handed=True).successful
    recorder.record(0.5)
    assert recorder.running.stop(signal.SIGTERM) == 0
    assert "Traceback" not in recorder.running.output
    again = Recorder(launch, "source:=none")
    assert [take["state"] for take in again.project()["takes"]] == ["whole"]
    assert again.project()["settings"]["puppet_mapper"] == {"left_handed": True}


def test_a_full_disk_is_reported_and_the_show_goes_on(disk, launch):
    recorder = Recorder(launch, f"project:={disk.folder}/a", f"record:={disk.folder}/bag")
    probe, statuses = recorder.probe, recorder.probe.statuses()
    recorder.record(1)
    recorder.press("stop")
    recorder.record(0.5)
    earlier = stored(disk.folder / "a", 1)

    def failing(node):
        disk.fill()
        return (status := statuses.get(f"/puppet/{node}")) and status.level == b"\2"

    probe.until(lambda: failing("keyframe_recorder") and failing("bag_recorder"))
    assert "disk is full" in recorder.transport()["problem"]
    assert "No space left on device" in statuses["/puppet/bag_recorder"].message
    poses, full = probe.collect("pose"), time.time_ns()
    probe.until(lambda: len({bytes(pose.data) for pose in poses}) > 60)
    recorder.press("stop")
    assert "disk is full" in recorder.press("record").message
    assert farthest(earlier, stored(disk.folder / "a", 1)) == 0
    with Reader(disk.folder / "bag") as reader:
        assert len([*reader.messages()]) > 300

    disk.free()
    probe.until(lambda: not recorder.transport()["problem"])
    assert max(stored(disk.folder / "a", 2)) > full
    assert recorder.running.stop() == 0
    assert "Traceback" not in recorder.running.output
