"""Nothing is lost or swapped by reopening or by the demo: characters, contacts and meshes."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.project.chunks import HANDS
from hand_puppet_nodes.project.store import Store
from tests.support.commands import run, saved
from tests.support.data import data_file
from tests.support.editor import WAG, Editor

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 {} 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"


def test_each_character_keeps_its_keys_and_a_plain_launch_reopens_as_it_was_left(stepped, tmp_path):
    editor = Editor(stepped, "mode:=pose")

    def keys():
        return [key["frame"] for key in editor.project()["keys"]]

    def pose(frame):
        editor.do("timeline/seek", frame=frame)
        editor.do("timeline/drag", part="hips", z=-0.1)

    pose(10), pose(20)
    editor.load("fox.glb")
    editor.until(lambda: keys() == [0])
    assert "fox.glb has no keys" in editor.ask("timeline/export").message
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
    assert editor.ask("undo").message == "Undone: Changed the character"
    editor.shows("hero.glb")
    assert editor.ask("undo").message == "Undone: Posed frame 30"
    editor.until(lambda: keys() == [0, 10, 20])
    editor.ask("redo")
    editor.set("ik_solver", character=str(hero), roles=str(roles))
    editor.shows("hero.glb")
    editor.set("puppet_mapper", scheme=json.dumps(WAG), left_handed=True)
    editor.set("keyframe_recorder", floor_lock=False)
    editor.until(lambda: editor.project()["settings"].get("puppet_mapper"))
    rig, path = editor.rig()["id"], editor.project()["path"]
    assert rig != usual.id
    stepped.close()
    hero.unlink(), roles.unlink()
    assert run("export", path, "-o", tmp_path / "a.glb")["character"] == "hero.glb"

    editor = Editor(stepped)
    scheme, controls, timeline = map(
        stepped.json, (topics.SCHEME, topics.CONTROLS, topics.TIMELINE)
    )
    editor.until(lambda: editor.rig()["id"] == rig and keys() == [0, 10, 20, 30])
    editor.until(lambda: (scheme()["scheme"]["name"], controls()["body_hand"]) == ("wag", "left"))
    assert (timeline()["floor_lock"], timeline()["mode"]) == (False, "perform")
    editor.set("ik_solver", character=str(data_file("rigs/fox.glb")))  # with no word of roles
    editor.until(lambda: keys() == [0, 5])
    stepped.close()

    editor = Editor(stepped, "character:=mannequin", "scheme:=walk")
    scheme = stepped.json(topics.SCHEME)
    editor.until(lambda: keys() == [0, 10, 20] and scheme()["scheme"]["name"] == "walk")
    assert (editor.rig()["name"], [*editor.project()["schemes"]]) == ("mannequin", ["wag"])


def test_the_demo_keeps_out_of_the_users_takes(stepped):
    editor, mine = Editor(stepped, "source:=demo"), Demo()
    heard, path, node = stepped.collect(topics.RAW_HANDS), editor.project()["path"], stepped.node
    began = node.monotonic()

    def send():
        frame = mine.frame(node.monotonic() - began, node.now())
        stepped.send(topics.RAW_HANDS, replace(frame, frame_id="leap"))

    def perform(until):
        stepped.repeat(send, until)

    def await_the_demo():
        heard.clear()
        editor.until(lambda: sum(one.frame_id == "demo" for one in heard) > 150)

    await_the_demo()
    editor.set("keyframe_recorder", automatic=True)
    stepped.run(1.5)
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
    stepped.close()
    store = Store(Path(path))
    recorded = [store.read(take.id, HANDS) for take in store.takes()]
    sources = [{frame.frame_id for frame in frames if frame.hands} for frames in recorded]
    assert sources == [{"leap"}, {"leap"}]


def test_edited_contacts_and_replaced_meshes_outlast_the_launch(stepped, tmp_path):
    walk, edit = data_file("bvh/bandai_run.bvh"), {"leftFoot": [[0.1, 0.3]]}
    files = [saved(tmp_path / f"{n}.obj", TETRAHEDRON.format(len(n)).encode()) for n in ("a", "bb")]

    def start():
        editor = Editor(stepped)
        return editor, *map(stepped.json, (topics.CLIP, topics.DEFORMATION))

    def shows(contacts):
        stepped.run(0.2)  # or the state might be from before the command
        editor.until(
            lambda: (
                clip()["state"] == "ready"
                and json.loads(clip()["settings"]["contacts"]) == contacts
            )
        )

    def mesh(name):
        editor.until(lambda: (kept()["deformation"] or {}).get("mesh", {}).get("name") == name)
        return kept()["deformation"]

    editor, clip, kept = start()
    editor.do("open_clip", path=str(walk))
    editor.do("adjust_clip", contacts=json.dumps(edit))
    shows(edit)
    editor.do("adjust_clip", contacts="{}")
    assert editor.ask("undo").message == "Undone: Edited the contacts of bandai_run.bvh"
    shows(edit)
    editor.do("adjust_clip", contacts='{"nose": [[0, 1]]}')
    editor.until(lambda: "nose" in clip()["problem"])
    assert editor.project()["undo"] == "Edited the contacts of bandai_run.bvh"
    editor.ask("stop")
    stepped.ask("mesh_deformer/open", path=str(files[0]))
    editor.until(lambda: stepped.ask("mesh_deformer/paint", layer="fixed", vertices="0").ok)
    painted = editor.until(lambda: mesh("a")["marks"])
    stepped.ask("mesh_deformer/open", path=str(files[1]))
    mesh("bb")
    stepped.close()
    shutil.rmtree(tmp_path / "xdg_cache_home")
    files[0].unlink()

    editor, clip, kept = start()
    editor.do("open_clip", path=str(shutil.copyfile(walk, tmp_path / "dropped again.bvh")))
    shows(edit)
    assert np.ravel(clip()["result"]["contacts"]["leftFoot"]) == pytest.approx([0.1, 0.3], abs=0.04)
    editor.ask("stop")
    editor.set("keyframe_recorder", mode="deform")
    assert "a (" in editor.ask("use_mesh", mesh="c").message
    editor.do("use_mesh", mesh="a")
    assert mesh("a")["marks"] == painted
    editor.until(lambda: stepped.ask("mesh_deformer/paint", layer="fixed", vertices="1").ok)
    editor.until(lambda: mesh("a")["marks"] != painted)
    editor.do("delete_mesh", mesh="bb")
    editor.until(lambda: not kept()["others"])
    assert editor.ask("undo").message == "Undone: Deleted bb"


def test_another_programs_wrong_setting_does_not_spoil_the_project(stepped):
    editor, wrong = Editor(stepped), {"character": "mannequin", "roles": 0}
    editor.take(0.2)
    stepped.send(topics.SETTINGS, Cue("ik_solver", settings=wrong, chosen=wrong))
    stepped.run(0.2)
    editor = Editor(stepped)
    assert (editor.names(), "recovered" in editor.project()["path"]) == (["Take 1"], False)
