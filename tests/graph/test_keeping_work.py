"""Nothing is lost or swapped by reopening or by the demo: characters, contacts and meshes."""

# ruff: noqa: E402
import json
import shutil
import time
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.takes.store import Store
from hand_puppet_nodes.takes.tracks import HANDS
from tests.graph.test_editing import WAG
from tests.support.commands import run, saved
from tests.support.data import data_file, need

need(find_spec("rclpy"), "rclpy")


from tests.graph.test_takes import Recorder
from tests.support.probe import hand_cloud

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 {} 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"


class Editor(Recorder):
    def __init__(self, launch, *arguments):
        super().__init__(launch, *arguments, count_in=0.0)
        self.rig, self.until = self.probe.latched("rig"), self.probe.until

    def do(self, verb, **values):
        result = self.ask(verb, **values)
        assert result.successful, result.reason

    def set(self, node, **values):
        result = self.probe.set(node, **values)
        assert result.successful, result.reason

    def load(self, name, roles=""):
        self.set("ik_solver", character=str(data_file(f"rigs/{name}")), roles=roles)
        self.shows(name)

    def shows(self, name):
        self.until(lambda: self.rig()["name"] == name)

    def take(self, seconds=0.7):
        self.record(seconds)
        return self.press("stop").message

    def names(self):
        return [take["name"] for take in self.project()["takes"]]


def test_each_character_keeps_its_keys_and_a_plain_launch_reopens_as_it_was_left(launch, tmp_path):
    editor = Editor(launch, "source:=none", "mode:=pose")

    def keys():
        return [key["frame"] for key in editor.project()["keys"]]

    def pose(frame):
        editor.do("timeline/seek", frame=frame)
        editor.do("timeline/drag", part="hips", z=-0.1)

    pose(10), pose(20)
    editor.load("fox.glb")
    editor.until(lambda: keys() == [0])
    assert "fox.glb has no keys" in editor.ask("timeline/export").reason
    pose(5)
    hero = shutil.copyfile(data_file("rigs/cesium_man.glb"), tmp_path / "hero.glb")
    usual = load_character(str(hero)).rig
    head = usual.skeleton.names[usual.roles["neck"]]
    (roles := tmp_path / "roles.yaml").write_text(f"head: {head}")
    editor.set("ik_solver", character=str(hero), roles=str(roles))
    editor.shows("hero.glb")
    editor.until(lambda: keys() == [0, 10, 20])
    pose(30)
    editor.load("fox.glb")
    editor.until(lambda: keys() == [0, 5])
    assert editor.press("undo").message == "Undone: Posed frame 30 on hero.glb"
    editor.press("redo")
    editor.set("ik_solver", character=str(hero), roles=str(roles))
    editor.shows("hero.glb")
    editor.set("puppet_mapper", scheme=json.dumps(WAG), left_handed=True)
    editor.set("keyframe_recorder", floor_lock=False)
    editor.until(lambda: editor.project()["settings"].get("puppet_mapper"))
    rig, path = editor.rig()["id"], editor.project()["path"]
    assert (rig != usual.id, editor.running.stop()) == (True, 0)
    hero.unlink(), roles.unlink()
    assert run("export", path, "-o", tmp_path / "a.glb")["character"] == "hero.glb"

    launch.move_on()
    editor = Editor(launch, "source:=none")
    scheme, controls, timeline = map(editor.probe.latched, ("scheme", "controls", "timeline"))
    editor.until(lambda: editor.rig()["id"] == rig and keys() == [0, 10, 20, 30])
    editor.until(lambda: (scheme()["scheme"]["name"], controls()["body_hand"]) == ("wag", "left"))
    assert (timeline()["floor_lock"], timeline()["mode"]) == (False, "perform")
    editor.set("ik_solver", character=str(data_file("rigs/fox.glb")))  # with no word of roles
    editor.until(lambda: keys() == [0, 5])
    assert editor.running.stop() == 0

    launch.move_on()
    editor = Editor(launch, "source:=none", "character:=mannequin", "scheme:=walk")
    scheme = editor.probe.latched("scheme")
    editor.until(lambda: keys() == [0, 10, 20] and scheme()["scheme"]["name"] == "walk")
    assert (editor.rig()["name"], [*editor.project()["schemes"]]) == ("mannequin", ["wag"])


def test_the_demo_keeps_out_of_the_users_takes(launch):
    editor = Editor(launch)
    probe, mine, began = editor.probe, Demo(), time.time()
    raw, heard = probe.publisher("hands/raw"), probe.collect("hands/raw")

    def perform(until):
        def send():
            frame = mine.frame(time.time() - began, time.time_ns())
            raw.publish(hand_cloud(replace(frame, frame_id="leap")))
            probe.spin(0.01)
            return until()

        editor.until(send)

    def await_the_demo():
        heard.clear()
        editor.until(lambda: sum(one.header.frame_id == "demo" for one in heard) > 150)

    await_the_demo()
    editor.set("keyframe_recorder", automatic=True)
    probe.spin(1.5)
    assert editor.transport()["state"] == "idle"
    perform(
        lambda: editor.transport()["state"] == "recording" and editor.transport()["seconds"] > 0.2
    )
    editor.reach("idle")
    editor.set("keyframe_recorder", automatic=False)
    await_the_demo()  # as after a reload of the page that had the hands
    editor.record(0.2)
    perform(lambda: editor.transport()["seconds"] > 0.5)
    editor.reach("recording", editor.transport()["seconds"] + 3.5)  # longer than the demo waits
    assert editor.running.stop() == 0
    store = Store(launch.folder / "xdg_data_home/hand_puppet/puppet.puppet")
    sources = [{frame.frame_id for frame in store.read(take.id, HANDS)} for take in store.takes()]
    assert sources == [{"leap"}, {"leap"}]


def test_edited_contacts_and_replaced_meshes_outlast_the_launch(launch, tmp_path):
    walk, edit = data_file("bvh/bandai_run.bvh"), {"leftFoot": [[0.1, 0.3]]}
    files = [saved(tmp_path / f"{n}.obj", TETRAHEDRON.format(len(n)).encode()) for n in ("a", "bb")]

    def start():
        editor = Editor(launch, "source:=none")
        return editor, *map(editor.probe.latched, ("clip", "deform/sculpture"))

    def shows(contacts):
        editor.until(
            lambda: (
                clip()["state"] == "ready"
                and json.loads(clip()["settings"]["contacts"]) == contacts
            )
        )

    def mesh(name):
        editor.until(lambda: (kept()["sculpture"] or {}).get("mesh", {}).get("name") == name)
        return kept()["sculpture"]

    editor, clip, kept = start()
    editor.do("open_clip", path=str(walk))
    editor.do("adjust_clip", contacts=json.dumps(edit))
    shows(edit)
    editor.do("adjust_clip", contacts="{}")
    assert editor.press("undo").message == "Undone: Edited the contacts of bandai_run.bvh"
    shows(edit)
    editor.do("adjust_clip", contacts='{"nose": [[0, 1]]}')
    editor.until(lambda: "nose" in clip()["problem"])
    assert editor.project()["undo"] == "Edited the contacts of bandai_run.bvh"
    editor.press("stop")
    editor.probe.ask("mesh_deformer/open", path=str(files[0]))
    editor.until(
        lambda: editor.probe.ask("mesh_deformer/paint", layer="fixed", vertices="0").successful
    )
    painted = editor.until(lambda: mesh("a")["marks"])
    editor.probe.ask("mesh_deformer/open", path=str(files[1]))
    mesh("bb")
    assert editor.running.stop() == 0
    shutil.rmtree(tmp_path / "xdg_cache_home")
    files[0].unlink()

    launch.move_on()
    editor, clip, kept = start()
    editor.do("open_clip", path=str(shutil.copyfile(walk, tmp_path / "dropped again.bvh")))
    shows(edit)
    assert np.ravel(clip()["result"]["contacts"]["leftFoot"]) == pytest.approx([0.1, 0.3], abs=0.04)
    editor.press("stop")
    editor.set("keyframe_recorder", mode="deform")
    assert "a (" in editor.ask("use_mesh", mesh="c").reason
    editor.do("use_mesh", mesh="a")
    assert mesh("a")["marks"] == painted
    editor.until(
        lambda: editor.probe.ask("mesh_deformer/paint", layer="fixed", vertices="1").successful
    )
    editor.until(lambda: mesh("a")["marks"] != painted)
    editor.do("delete_mesh", mesh="bb")
    editor.until(lambda: not kept()["others"])
    assert editor.press("undo").message == "Undone: Deleted bb"
