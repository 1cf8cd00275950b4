"""A shot with several actors, a prop and a camera, by the editor's services."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.performance.hands.room import Tracked
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.shot.model import Placement
from hand_puppet_nodes.shot.transform import Transform
from tests.support import props
from tests.support.data import data_file
from tests.support.editor import Editor
from tests.support.hands import Script
from tests.support.motion import Player, validator_errors

pytestmark = pytest.mark.usefixtures("quick_jobs")


@pytest.fixture
def editor(stepped):
    return Editor(stepped, "project:=shot.puppet")


@pytest.fixture
def cup(tmp_path):
    return props.saved(props.block(), tmp_path / "cup.glb")


def walk():
    return str(data_file("bvh/cmu_12_01_walk.bvh"))


def in_world(editor, name, pose):
    place, rotation = Transform.of(Placement(**editor.actor(name)["placement"]))
    return Rotation.from_quat(rotation).apply(pose[name].joints[:, :3]) + place


def test_a_hand_over_is_exported_as_the_stage_plays_it_with_every_file_gone(
    stepped, editor, cup, tmp_path
):
    files = [shutil.copy(one, tmp_path) for one in (data_file("rigs/mixamo.glb"), walk())]
    editor.do("shot/add_strip", path=files[1])
    editor.do("shot/add_actor", path=files[0], name="Bo", x=0.3, y=-0.8, heading=0.1)
    editor.do("shot/add_strip", actor="bo", path=files[1], start=0.2)
    editor.do("shot/add_actor", path=cup, x=1.0, y=-0.3, z=0.9)
    editor.do("shot/hold", actor="mannequin", start=1.0, snap=True)
    editor.do("shot/reach", actor="Bo", part="leftHand", target="cup", start=2.0, end=2.0)
    editor.do("shot/hold", actor="Bo", prop="cup", part="leftHand", start=2.0)
    editor.do("shot/put_down", at=3.5)
    editor.do("shot/look_at", actor="Bo", target="cup", start=1.0)
    editor.do("shot/add_actor", kind="camera")
    editor.do("shot/seek", seconds=4)
    editor.do("shot/place", x=7, z=2, field_of_view=0.3, key=True)
    shown = editor.state()["shot"]
    for file in [*files, cup]:
        Path(file).unlink()
    shutil.rmtree(tmp_path / "xdg_cache_home")

    editor, times = Editor(stepped, "project:=shot.puppet"), [0.0, 1.5, 2.0, 3.0, 4.0]
    assert editor.state()["shot"] == shown
    seen = [editor.seen(seconds) for seconds in times]
    assert [pose["camera"].field_of_view for pose in seen[::2]] == pytest.approx([0.6, 0.45, 0.3])
    assert in_world(editor, "camera", seen[-1])[0] == pytest.approx((7, 0, 2), abs=1e-5)
    assert in_world(editor, "Bo", seen[0])[editor.joint("hips"), :2] == pytest.approx(
        (0.3, -0.8), abs=0.25
    )
    job = editor.job("shot/export")
    glb = Path(job["output"]).read_bytes()
    assert validator_errors(glb) == []
    played = np.array([*Player(glb).paths(times).values()])[..., [2, 0, 1]]
    for name in ("mannequin", "Bo", "cup", "camera"):
        stage = np.array([in_world(editor, name, pose) for pose in seen]).transpose(1, 0, 2)
        assert abs(stage[:, None] - played).max(axis=(2, 3)).min(axis=1).max() < 1e-3


def test_one_actor_is_performed_while_another_plays(stepped, editor, mannequin):
    editor.do("shot/add_strip", path=walk())
    editor.do("shot/add_actor", path=str(data_file("rigs/kenney_zombie.glb")), y=2)
    editor.do("shot/open")
    editor.settle()
    assert editor.rig()["name"] == "kenney_zombie.glb"
    live = stepped.collect(topics.SHOT_POSES)
    editor.do("record")
    stepped.perform(
        Script(mannequin)
        .enter("right")
        .wait(0.5)
        .move("right", 0.5, 0.5, offset=(0, 0, -0.06))
        .frames
    )
    assert editor.do("stop").startswith("Recorded Take 1: 1.")
    rehearsed = [pose for pose in live if 1.1 < pose.seconds < 1.2][-1]
    seen, start = editor.seen(rehearsed.seconds), editor.seen(0.0)
    for name, pose in seen.items():
        assert pose.joints[:, :3] == pytest.approx(
            rehearsed.actors[editor.actor(name)["id"]].joints[:, :3], abs=0.005
        )
        assert abs(pose.joints - start[name].joints)[:, :3].max() > 0.05
    assert editor.job("solve")["state"] == "done"
    editor.do("timeline/export", actor="mannequin")
    editor.do("shot/select", actor="mannequin")
    editor.shows("mannequin")
    assert editor.project()["undo"].startswith("Solved")


@pytest.mark.parametrize("device", ["hand", "wiimote"])
def test_a_prop_is_performed_as_the_viewer_sees_it(stepped, editor, cup, mannequin, device):
    editor.do("shot/add_actor", path=cup, x=1, z=1, heading=1)
    editor.do("layers/arm", parts="body")
    editor.settle()
    stepped.send(topics.VIEW, View(0, (5, 0, 1), (0, 0, 1, 0)))  # from the front
    script = Script(mannequin).enter("right").wait(1.2)
    stepped.perform(script.frames[:] if device == "hand" else script.frames[:1])
    editor.do("record")
    if device == "hand":
        before = len(script.frames)
        stepped.perform(
            script.wait(0.4)
            .move("right", 0.5, 0.8, offset=(0, 0.1, 0), angles=(0, 0, 30))
            .frames[before:]
        )
    else:
        stepped.run(0.4)
        for fraction in np.linspace(0, 1, 30):
            rotation = Rotation.from_euler("z", 30 * fraction, degrees=True).as_quat()
            stepped.send(
                topics.WIIMOTE_HANDLE,
                Tracked(stepped.node.now(), (0, 0.4 * fraction, 0), tuple(rotation)),
            )
            stepped.run(0.02)
        stepped.run(0.1)
    editor.do("stop")
    for reduced in (False, True):
        first, last = editor.seen(0.0), editor.seen(editor.state()["end"])
        assert in_world(editor, "cup", first)[0] == pytest.approx((1, 0, 1), abs=0.01)
        assert in_world(editor, "cup", last)[0] == pytest.approx((1, -0.4, 1), abs=0.01)
        assert 2 * math.asin(last["cup"].joints[0, 5]) == pytest.approx(math.radians(30), abs=0.02)
        assert reduced or editor.job("shot/reduce", tolerance=1)["state"] == "done"
    assert editor.names() == []


def test_two_performers_are_recorded_into_one_shot(stepped):
    stepped.launch(
        "left_source:=demo", "right_source:=demo", "port:=0", "open_browser:=false", name="duet"
    )
    state = stepped.json(topics.SHOT)

    def do(command, **values):
        return stepped.do(f"keyframe_recorder/{command}", **values)

    assert "no other puppet" in stepped.ask("keyframe_recorder/shot/link", puppet="left").message
    do("shot/add_actor", path=str(data_file("rigs/cesium_man.glb")), y=1)
    do("shot/link", puppet="right")
    do("shot/select", actor="mannequin")
    stepped.until(lambda: stepped.latched(topics.RIG.under("/right/"))().name == "cesium_man.glb")
    stepped.until(lambda: stepped.ask("keyframe_recorder/record").ok)
    stepped.run(5)
    assert do("stop").count("Recorded") == 2
    ends = [actor["tracks"][0]["strips"][0]["last"] for actor in state()["shot"]["actors"]]
    assert ends == pytest.approx([2.1, 2.1], abs=0.1)
    assert do("undo").count("Take") == 2


def test_shots_are_duplicated_and_undo_goes_to_the_shot_that_it_changes(editor):
    editor.do("shot/add_strip", path=walk())
    editor.do("shot/duplicate")
    editor.do("shot/adjust_strip", speed=2)
    editor.do("shot/switch", shot="shot 1")
    assert (editor.strips()[0]["speed"], [one["name"] for one in editor.state()["shots"]]) == (
        1,
        ["Shot 1", "Shot 1 copy"],
    )
    assert editor.do("undo") == "Undone: Changed the speed of cmu_12_01_walk"
    assert editor.state()["shot"]["name"] == "Shot 1 copy"
    editor.do("shot/delete")
    assert "only shot" in editor.ask("shot/delete").message
    editor.do("shot/new", name="Close-up")
    assert (editor.strips(), "no motion yet" in editor.ask("shot/export").message) == ([], True)


def test_a_new_shot_begins_at_its_start(editor):
    editor.do("shot/seek", seconds=3)
    editor.do("shot/new")
    assert editor.do("shot/pause") == "At 0.00 s"


def test_naming_the_selected_strips_actor_still_means_that_strip(editor):
    editor.do("shot/add_keys")
    editor.do("shot/duplicate_strip")
    first, second = (strip["id"] for strip in editor.strips())
    editor.do("shot/select", strip=first)
    editor.do("shot/delete_strip", actor="mannequin")
    assert [strip["id"] for strip in editor.strips()] == [second]


def test_a_drag_is_previewed_and_is_one_step_or_none(stepped, editor):
    editor.do("shot/add_strip", path=walk())
    for ending, start in [("discard", 0), ("lapse", 0), ("commit", 2)]:
        for seconds in (1, 2):
            editor.do("shot/adjust_strip", start=seconds, preview=True)
        assert (editor.strips()[0]["start"], editor.project()["undo"][:5]) == (2, "Added")
        if ending == "discard":
            editor.do("shot/discard")
        elif ending == "lapse":
            stepped.run(11)
        else:
            editor.do("shot/adjust_strip", start=2)
        assert editor.strips()[0]["start"] == start
    assert editor.do("undo") == "Undone: Moved cmu_12_01_walk"
    assert editor.strips()[0]["start"] == 0


def test_flattened_tracks_play_alike_and_come_back(editor):
    editor.do("shot/add_strip", path=walk())
    editor.do("shot/add_track", parts=["arms"])
    editor.do("shot/add_strip", path=str(data_file("bvh/bandai_run.bvh")), track="arms", start=1)
    editor.do("shot/open")
    editor.settle()
    tracks, before = editor.actor("mannequin")["tracks"], editor.sampled(24)
    assert editor.job("shot/flatten")["message"] == "Flattened mannequin"
    editor.settle()
    assert (len(editor.strips()), editor.sampled(24)[..., :3]) == (
        1,
        pytest.approx(before[..., :3], abs=1e-4),
    )
    editor.do("shot/restore")
    assert editor.actor("mannequin")["tracks"] == tracks


def test_bad_input_is_named_and_changes_nothing(editor, cup, tmp_path):
    editor.do("shot/add_actor", path=cup)
    editor.do("shot/add_strip", path=walk())
    (junk := tmp_path / "junk.glb").write_bytes(b"glTF and no more")
    before = editor.state()["shot"], editor.project()["undo"]
    for command, arguments, message in [
        ("add_actor", {"path": str(junk)}, "junk.glb"),
        ("add_actor", {"path": "absent.glb"}, "no such file"),
        ("add_actor", {"name": "CUP"}, "already"),
        ("add_actor", {"x": "far"}, "parameter 'x'"),
        ("add_strip", {"actor": "nobody", "path": walk()}, "no actor 'nobody'; there are"),
        ("add_strip", {"actor": "cup", "path": walk()}, "cup is a prop"),
        ("add_strip", {"path": str(data_file("rigs/fox.glb"))}, "not a humanoid"),
        ("add_strip", {"path": walk(), "start": 3599}, "at most 60 minutes"),
        ("adjust_strip", {"first": 9}, "would leave nothing"),
        ("adjust_strip", {"last": 9}, "has only 4.35 s"),
        ("adjust_strip", {}, "give something to change"),
        ("split_strip", {"at": 9}, "not within"),
        ("restore", {}, "neither reduced nor flattened"),
        ("place", {"actor": "mannequin", "roll": 1}, "stands upright"),
        ("put_down", {"at": 1}, "nobody holds cup"),
        ("hold", {"part": "wing"}, "no joint is called 'wing'"),
        ("reach", {"part": "head", "target": "cup"}, "no hand or foot"),
        ("look_at", {"target": "mannequin"}, "cannot follow itself"),
        ("delete_actor", {"actor": "mannequin"}, "only character"),
    ]:
        reply = editor.ask(f"shot/{command}", **arguments)
        assert (reply.ok, message in reply.message) == (False, True), reply.message
    assert (editor.state()["shot"], editor.project()["undo"]) == before
