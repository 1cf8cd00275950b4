"""Random commands, between features: none is a fault, and the history leads back through them."""

import random

import pytest

from hand_puppet_nodes.project.store import Store
from tests.support import props
from tests.support.data import data_file
from tests.support.editor import Editor

pytestmark = pytest.mark.usefixtures("quick_jobs")


def commands(pick, state, cup):
    actors = state["shot"]["actors"]
    actor, other = (pick.choice(actors)["id"] for _ in range(2))
    tracks = [track for one in actors for track in one["tracks"]]
    track, strip, constraint = (
        pick.choice([one["id"] for one in things] or [0])
        for things in (
            tracks,
            [strip for track in tracks for strip in track["strips"]],
            [constraint for one in actors for constraint in one["constraints"]],
        )
    )
    time, flag = round(pick.uniform(0, 1.5), 2), pick.random() < 0.5
    clip = str(data_file("bvh/bandai_run.bvh"))
    shot = {
        "add_actor": pick.choice([{"path": cup}, {"kind": "camera"}, {"like": actor}]),
        "delete_actor": {"actor": actor},
        "select": pick.choice([{"actor": actor}, {"strip": strip}]),
        "place": {"actor": actor, "x": time, "key": flag, "preview": pick.random() < 0.2},
        "add_strip": {"actor": actor, "start": time} | ({"path": clip} if flag else {}),
        "add_keys": {"actor": actor, "additive": flag},
        "add_track": {"actor": actor, "parts": pick.choice(["arms", "legs", "body"])},
        "adjust_strip": {"strip": strip}
        | pick.choice([{"start": time}, {"repeats": 2}, {"speed": 2}, {"mirror": flag}]),
        "adjust_track": {"track": track, pick.choice(["mute", "solo", "additive", "hold"]): flag},
        **{
            name: {"strip": strip}
            for name in ["duplicate_strip", "delete_strip", "restore", "reduce"]
        },
        "split_strip": {"strip": strip, "at": time},
        "flatten": {"actor": actor},
        "hold": {"actor": actor, "start": time, "snap": flag},
        "put_down": {"at": time},
        "reach": {"actor": actor, "target": other, "start": time, "snap": flag},
        "look_at": {"actor": actor, "target": other},
        "delete_constraint": {"constraint": constraint},
        "seek": {"seconds": time},
        "switch": {"shot": pick.choice(state["shots"])["id"]},
        **{name: {} for name in ["play", "open", "duplicate", "delete", "pause"]},
    }
    return {f"shot/{name}": arguments for name, arguments in shot.items()} | {
        **{name: {} for name in ["record", "stop", "undo", "redo", "play", "delete", "open_clip"]},
        **{
            name: {} for name in ["layers/base", "timeline/load", "timeline/key", "timeline/mirror"]
        },
        "timeline/drag": {"actor": actor, "part": "leftHand", "z": 0.2},
        "layers/arm": {"actor": actor, "parts": pick.choice(["arms", "body"])},
        "layers/punch": {"start": time},
        "set_parameters_atomically": {"mode": pick.choice(["perform", "pose"])},
    }


@pytest.mark.parametrize("seed", range(2))
def test_no_command_is_a_fault_and_undo_and_reopening_lose_nothing(stepped, tmp_path, seed):
    editor, pick = Editor(stepped, "project:=a.puppet"), random.Random(seed)
    cup, faults = props.saved(props.block(), tmp_path / "cup.glb"), []
    stepped.bus.log = lambda node, text, level: faults.extend([text] * ("Traceback" in text))

    def work():
        editor.do("shot/adjust", aspect=pick.uniform(1, 2))  # which waits for the disk
        editor.do("undo")
        return Store(tmp_path / "a.puppet").work()

    def finish():
        editor.until(lambda: all(job["state"] != "running" for job in editor.jobs()["jobs"]))

    first = work()
    editor.take(0.4)
    for _ in range(150):
        name, arguments = pick.choice([*commands(pick, editor.state(), cup).items()])
        reply = editor.ask(name, **arguments)
        stepped.run(0.05)
        assert not faults, (name, arguments, reply, faults[0])
        finish()
    editor.do("stop")
    editor.do("stop")
    finish()
    assert "fault" not in str([editor.jobs(), editor.state()["problems"]])
    last = work()
    editor = Editor(stepped, "project:=a.puppet")
    finish()
    assert work() == last
    while editor.project()["undo"]:
        finish()
        editor.do("undo")
    assert work() == first
