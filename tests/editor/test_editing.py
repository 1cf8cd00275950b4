"""Undo, borrowed characters and layers through the editor's commands, on a stepped clock."""

import json

import numpy as np

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.performance.marionette.mapper import View
from tests.support.commands import saved
from tests.support.editor import WAG, Editor
from tests.support.shots import beeps


def test_undo_takes_back_the_last_thing_done_and_says_what(stepped, tmp_path):
    editor = Editor(stepped, "source:=demo")
    audio, scheme = map(stepped.json, (topics.AUDIO, topics.SCHEME))
    editor.do("layers/arm", parts="legs")
    editor.take()
    assert editor.job("layers/export")["state"] == "done"  # which is no step
    assert editor.ask("layers/flatten").ok
    assert "under way" in editor.ask("undo").message
    editor.until(editor.names)
    editor.ask("stop")
    editor.record(0.7)
    assert "being recorded" in editor.ask("undo").message
    editor.ask("stop")
    for verb, values in [("solve", {}), ("join", {"blend": 0.1}), ("cycle", {"blend": 0.1})]:
        assert (job := editor.job(verb, **values))["state"] == "done", job
    editor.job("open_audio", path=str(saved(tmp_path / "line.wav", beeps(0.2, [0]))))
    editor.ask("remove_audio")
    editor.set("puppet_mapper", scheme=json.dumps(WAG))
    editor.until(lambda: "wag" in editor.project()["schemes"])
    flat, take, solved, joined, cycle = names = editor.names()

    def undo(said):
        assert editor.ask("undo").message == f"Undone: {said}"
        editor.until(lambda: editor.project()["stepped"][1] == f"Undone: {said}")

    undo("Edited the scheme wag")
    editor.until(lambda: scheme()["scheme"]["name"] == "marionette")
    undo("Removed the audio")
    editor.until(lambda: audio()["name"] == "line.wav")
    undo("Opened line.wav")
    editor.until(lambda: not audio()["name"])
    made = [
        f"Made {flat}",
        f"Recorded {take}",
        f"Solved {solved}",
        f"Made {joined}",
        f"Made {cycle}",
    ]
    for left in range(5)[::-1]:
        undo(made[left])
        assert (editor.names(), len(editor.project()["stack"]["layers"])) == (names[:left], 1)
    undo("Recorded Legs")
    assert all(editor.ask("redo").ok for _ in range(9))
    editor.until(lambda: editor.names() == names and scheme()["scheme"]["name"] == "wag")
    assert editor.job("export", take=take)["state"] == "done"


def test_an_old_take_only_borrows_the_stage(stepped):
    editor = Editor(stepped, "source:=demo")
    editor.take()
    editor.do("layers/base")
    editor.until(lambda: editor.project()["stack"]["layers"])
    editor.ask("stop")
    editor.load(hero := "kenney_zombie.glb")
    editor.do("play", paused=True)
    editor.shows("mannequin")
    editor.do("layers/play")  # whose strips go along to the new character
    editor.shows(hero)
    editor.until(lambda: editor.transport()["seconds"] > 0.2)
    assert editor.project()["stack"]["rig"] == editor.rig()["id"]
    editor.ask("stop")
    editor.do("play", take=1, loop=True)
    editor.shows("mannequin")
    assert editor.job("solve")["message"] == "Solved Take 1 on kenney_zombie"
    editor.take()
    editor.until(lambda: len(editor.names()) == 3)
    assert [take["character"] for take in editor.project()["takes"]] == ["mannequin", hero, hero]

    editor.do("play", take=1, loop=True)
    editor.shows("mannequin")
    editor.load("cesium_man.glb")  # the user's new choice, which ends the playing and stays
    editor.reach("idle")
    editor.take(0.2)
    editor.until(lambda: len(editor.names()) == 4)
    assert editor.project()["takes"][-1]["character"] == "cesium_man.glb"
    assert editor.project()["settings"]["ik_solver"]["character"].endswith("cesium_man.glb")


def test_the_mapping_follows_the_heading_of_the_layers_that_are_seen(stepped):
    editor = Editor(stepped, "scheme:=arms")
    controls, poses = stepped.json(topics.CONTROLS), stepped.collect(topics.POSE)
    roles = [joint["role"] for joint in editor.rig()["joints"]]

    def heading():
        places = editor.until(lambda: poses)[-1].joints
        x, y, *_ = places[roles.index("leftUpperLeg")] - places[roles.index("rightUpperLeg")]
        return np.arctan2(-x, y)

    def await_side(side, looking):
        """With a camera that looks along the heading that this function gives."""

        def look():
            half = float(looking()) / 2
            stepped.send(topics.VIEW, View(0, (0, 0, 0), (0, 0, np.sin(half), np.cos(half))))
            stepped.run(0.05)
            return controls()["view"] == side

        editor.until(look)

    editor.do("layers/arm", parts="legs")
    editor.record(0.3)
    editor.set("puppet_mapper", turn=0.6)
    await_side("back", lambda: np.pi)
    editor.set("puppet_mapper", turn=0.0)
    turned = editor.transport()["seconds"]
    editor.reach("recording", turned + 1.2)
    editor.ask("stop")
    editor.do("layers/arm", parts="arms")
    editor.do("layers/play", at=0, paused=True)
    editor.until(lambda: controls()["view"] == "front")  # though the camera is still
    editor.do("layers/play", at=turned + 1, paused=True)
    await_side("back", lambda: np.pi)
    editor.do("layers/punch", start=turned + 0.8)
    editor.do("layers/arm", parts="legs")  # the live puppet's turn, on top of the layers'
    stepped.run(0.5)
    await_side("front", lambda: heading() + np.pi)
    await_side("back", heading)
