"""Posing through the documented topics and services alone, as another program would."""

import numpy as np
import pytest

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.posing.grab import Event, Grab
from tests.support.editor import Editor
from tests.support.motion import Player


def test_every_action_is_a_service(stepped, tmp_path):
    editor = Editor(stepped, name="posing")
    project, timeline, jobs = editor.project, stepped.json(topics.TIMELINE), editor.jobs
    poses, press = stepped.collect(topics.POSE), editor.do
    roles = {joint["role"]: index for index, joint in enumerate(editor.rig()["joints"])}

    def ask(verb, **values):
        editor.do(f"timeline/{verb}", **values)

    def await_keys(*frames):
        stepped.until(lambda: tuple(key["frame"] for key in project()["keys"]) == frames)

    def await_at(role, place):
        stepped.until(lambda: np.allclose(poses[-1].joints[roles[role], :3], place, atol=1e-3))

    def grab(event, part, place):
        stepped.send(topics.GRABS, Grab(0, "test", event, part, place, (0, 0, 0, 1)))

    stepped.until(lambda: poses and timeline()["on_stage"])
    rest = poses[-1].joints[roles["leftHand"], :3].tolist()
    raised, mirrored = (0.3, 0.4, 1.6), (0.3, -0.4, 1.6)
    head = poses[-1].joints[roles["head"], :3].tolist()
    grab(Event.DOWN, "leftHand", rest)
    grab(Event.MOVE, "leftHand", (0.0, 0.3, 1.9))
    stepped.until(lambda: poses[-1].joints[roles["head"], 1] < head[1] - 0.02)
    grab(Event.MOVE, "leftHand", rest)
    await_at("head", head)
    grab(Event.UP, "leftHand", rest)
    assert stepped.set("keyframe_recorder", whole_body=False).ok
    ask("seek", seconds=1)
    grab(Event.DOWN, "no such part", rest)
    grab(Event.DOWN, "leftHand", rest)
    grab(Event.MOVE, "leftHand", (np.nan, 0.0, 0.0))
    grab(Event.MOVE, "leftHand", raised)
    await_at("leftHand", raised)
    grab(Event.UP, "leftHand", raised)
    await_keys(0, 24)

    press("timeline/copy")
    ask("seek", frame=48)
    ask("paste", flipped=True)
    await_at("rightHand", mirrored)
    ask("move_keys", frames="48", by=12, copy=True)
    press("timeline/next_key")
    ask("reset", parts="rightHand")
    ask("mirror")
    ask("interpolate", frames="0, 24", kind="linear")
    ask("delete_keys", frames="48")
    await_keys(0, 24, 60)
    press("undo")
    await_keys(0, 24, 48, 60)
    press("redo")
    press("timeline/previous_key")
    await_at("leftHand", raised)
    ask("select", parts="head, left hand")
    ask("pin")
    ask("length", seconds=2.5, stretch=True)
    ask("rate", fps=48)
    await_keys(0, 24, 60)
    stepped.until(lambda: (timeline()["fps"], timeline()["length"]) == (48, 120))
    stepped.until(lambda: timeline()["pinned"] == sorted((roles["head"], roles["leftHand"])))
    assert "cannot be deleted" in editor.ask("timeline/delete_keys", frames="0").message
    assert "perform" in editor.ask("record").message

    press("timeline/play")
    stepped.until(lambda: timeline()["playing"])
    press("timeline/pause")
    ask("export", path=str(tmp_path / "wave.glb"))
    stepped.until(lambda: [job["state"] for job in jobs()["jobs"]] == ["done"])
    hand = Player((tmp_path / "wave.glb").read_bytes()).paths([0, 0.5, 2.5])["leftHand"]
    assert hand[:, [2, 0, 1]] == pytest.approx(np.array([rest, raised, rest]), abs=1e-3)
    press("timeline/clear")
    ask("seek", frame=7)
    ask("key")
    ask("seek", frame=9)
    ask("drag", part="hips", z=-0.2)
    await_at("leftHand", np.add(rest, (0, 0, -0.2)))
    await_keys(0, 7, 9)

    editor.set("keyframe_recorder", mode="perform")
    stepped.until(lambda: not timeline()["on_stage"])
    assert "mode" in editor.ask("timeline/play").message
