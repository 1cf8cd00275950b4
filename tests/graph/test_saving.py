"""The project in the graph: its history, crashes and a full disk."""

import random
import signal
import threading

import pytest
from rosbags.rosbag2 import Reader

from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.project.chunks import HANDS, POSES
from hand_puppet_nodes.project.keys import read_keys
from hand_puppet_nodes.project.store import Store, is_project
from hand_puppet_nodes.shot import edits
from tests.support.bags import read_mcap
from tests.support.commands import saved
from tests.support.data import data_file
from tests.support.editor import Editor
from tests.support.graph import call, parameters, until
from tests.support.projects import agrees, released
from tests.support.shots import beeps
from tests.support.takes import farthest


def stored(path, take):
    return {pose.stamp: pose.joints for pose in Store(path).read(take, POSES)}


def keyed(path):
    strip = edits.keys_of((store := Store(path)).work().shots[0].actors[0])[1]
    return [key.frame for key in read_keys(store, strip.source).keys]


def test_every_edit_can_be_undone_and_redone_after_a_restart(stepped, tmp_path):
    editor = Editor(stepped, "source:=demo", project := f"project:={tmp_path / 'a'}")
    editor.take(1.0), editor.take(0.3)
    first, second = editor.project()["takes"]
    editor.do("rename", take=1, name=" Bow\n")
    editor.do("trim", take="bow", start=0.5, end=99)
    editor.do("delete", take=1)
    editor.do("rename", name="Undone")
    editor.do("undo")

    editor = Editor(stepped, project)
    assert (editor.project()["takes"], editor.project()["undo"]) == ([second], "Deleted Bow")
    editor.do("redo")
    assert editor.names() == ["Undone"]
    editor.do("undo"), editor.do("undo")
    bow = editor.project()["takes"][0]
    assert (bow["name"], bow["trim"]) == ("Bow", [0.5, (first["end"] - first["start"]) / 1e9])
    editor.do("undo"), editor.do("undo")
    assert editor.project()["takes"] == [first, second]
    assert [editor.do("undo") for _ in range(2)] == [f"Undone: Recorded Take {n}" for n in (2, 1)]
    assert "nothing to undo" in editor.ask("undo").message

    editor = Editor(stepped, project)
    editor.do("redo"), editor.do("redo")
    assert editor.project()["takes"] == [first, second]
    assert editor.job("export", take=1)["state"] == "done"
    assert "1 to 200 characters" in editor.ask("rename", take=1, name=" ").message
    assert "within the take's 1." in editor.ask("trim", take=1, start=5, end=6).message


def test_an_edit_that_was_answered_outlives_a_kill(local_launch, tmp_path):
    path = tmp_path / "a.puppet"
    for commands, frames in [
        ([("timeline/seek", {"frame": 7}), ("timeline/drag", {"z": -0.1})], [0, 7]),
        ([("timeline/seek", {"frame": 9}), ("timeline/key", {}), ("undo", {}), ("undo", {})], []),
        ([("redo", {}), ("redo", {})], [0, 7, 9]),
    ]:
        running = local_launch.headless("source:=none", "mode:=pose", f"project:={path}")
        until(lambda: is_project(path) and Store(path).work().shots[0].actors)
        for command, arguments in commands:
            call(f"keyframe_recorder/{command}", **arguments)
        running.process.kill()
        running.kill()
        assert keyed(path) == frames if frames else not Store(path).work().shots[0].actors[0].tracks


def test_a_slow_disk_holds_up_the_answers_and_no_frame(stepped, tmp_path, monkeypatch):
    editor = Editor(stepped, "source:=demo", f"project:={tmp_path / 'a'}")
    editor.take(0.3)
    ready, save, replies = threading.Event(), Store.save, []
    monkeypatch.setattr(
        Store, "save", lambda *given, **more: ready.wait(30) and save(*given, **more)
    )
    for _ in range(2):  # the second changes nothing, and still may not be answered
        stepped.node.call("keyframe_recorder/rename", {"name": "Bow"}, replies.append)
    stepped.node.call("keyframe_recorder/stop", {}, replies.append)
    before = len(editor.poses)
    stepped.run(1)
    assert (replies, len(editor.poses) > before + 50) == ([], True)
    ready.set()
    stepped.until(lambda: replies[2:])
    assert [take.name for take in Store(tmp_path / "a").takes()] == ["Bow"]


def test_a_change_to_the_audio_waits_for_another_save(stepped, tmp_path):
    editor, replies = Editor(stepped, f"project:={tmp_path / 'a'}"), []
    editor.job("open_audio", path=str(saved(tmp_path / "a.wav", beeps(1, [0]))))
    with (store := Store(tmp_path / "a")).transaction("saved") as database:
        database.execute("BEGIN IMMEDIATE")
        stepped.node.call("keyframe_recorder/adjust_audio", {"offset": 2.0}, replies.append)
        stepped.run(0.5)
    assert stepped.until(replies.copy)[0].ok
    assert store.work().shots[0].sound.offset == 2.0


def test_compacting_gives_back_what_was_deleted_and_nothing_that_is_in_use(stepped, tmp_path):
    path = released(tmp_path / "a.puppet", migrated=True)
    editor = Editor(stepped, "source:=demo", f"project:={path}")
    editor.shows("hero.glb")
    editor.settle()
    editor.do("export", take=1, path=str(tmp_path / "waiting.glb"))
    editor.do("delete", take=1)
    size = path.stat().st_size
    editor.do("compact")
    editor.take(0.5)  # while those jobs go on
    stepped.until(lambda: {job["state"] for job in editor.jobs()["jobs"]} == {"done"})
    assert (tmp_path / "waiting.glb").exists()
    assert not stored(path, 1)
    stepped.close()
    assert path.stat().st_size < size - 500_000
    new = Store(path).takes()[-1]
    assert (min(poses := stored(path, new.id)), max(poses)) == (new.start, new.end)
    assert all(agrees(path, name) for name in ("take2", "layers", "timeline"))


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
