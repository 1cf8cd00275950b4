"""Random commands, between features: none is a fault, and the history leads back through them."""

import random

import pytest

from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.runtime.local_bus import LocalBus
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


@pytest.mark.parametrize("seed", range(20))
def test_random_commands_undos_and_reopenings_lose_nothing(stepped, tmp_path, monkeypatch, seed):
    pick, faults, store = random.Random(seed), [], Store(tmp_path / "a.puppet")
    monkeypatch.setattr(
        LocalBus,
        "log",
        lambda bus, node, text, level: faults.extend([text] * ("Traceback" in text)),
    )
    editor, cup = Editor(stepped, "project:=a.puppet"), tmp_path / "cup.glb"
    cup = props.saved(props.block(), cup)

    def finish():
        editor.until(lambda: all(job["state"] != "running" for job in editor.jobs()["jobs"]))

    def work():
        finish()
        assert "fault" not in str([editor.jobs(), editor.state()["problems"]])
        editor.do("shot/adjust", aspect=pick.uniform(1, 2))  # which waits for the disk
        editor.do("undo")
        return store.work()

    first = work()
    editor.take(0.4)
    for count in (pick.randrange(10, 40), pick.randrange(60, 90), 50):
        for _ in range(count):
            name, arguments = pick.choice([*commands(pick, editor.state(), cup).items()])
            reply = editor.ask(name, **arguments)
            stepped.run(0.05)
            assert not faults, (name, arguments, reply, faults[0])
            finish()
        editor.do("stop")
        editor.do("stop")
        last = work()
        editor = Editor(stepped, "project:=a.puppet")
        assert work() == last
    undos = 0
    while editor.project()["undo"]:
        editor.do("undo")
        undos += 1
        finish()
    assert store.work() == first
    for _ in range(undos):
        editor.do("redo")
        finish()
    assert store.work() == last
    assert not faults, faults[0]
