"""The clean-up tools and the check, by the editor's services."""

import numpy as np
import pytest

from tests.support.data import data_file
from tests.support.editor import Editor

pytestmark = pytest.mark.usefixtures("quick_jobs")


@pytest.fixture
def editor(stepped):
    return Editor(stepped, "project:=shot.puppet")


def add_walk(editor, **how):
    editor.do("shot/add_strip", path=str(data_file("bvh/mixamo.bvh")), **how)
    editor.do("shot/seek", seconds=0)
    editor.settle()


def places(editor, fps=30):
    return editor.sampled(fps)[..., :3]


def apart(a, b):
    return np.linalg.norm(a - b, axis=-1)


def test_a_clip_is_cleaned_in_the_shots_seconds_undone_and_restored(editor):
    add_walk(editor, start=1)
    editor.do("shot/adjust_strip", first=0.2, speed=0.5, mirror=True)
    before, hand = places(editor), editor.joint("leftHand")
    editor.do("shot/clean/offset", start=2, end=3.2, parts=["leftHand"], move=[0, 0, 0.1])
    moves = places(editor) - before
    assert apart(moves[68:88, hand], (0, 0, 0.1)).max() < 0.002
    assert abs(moves[:59]).max() < 1e-5
    assert abs(moves[98:]).max() < 1e-5
    assert abs(moves[:, editor.joint("rightHand")]).max() < 1e-5
    assert editor.names() == []

    editor.do("shot/clean/retime", start=2, end=3, stretch=2)
    longer = places(editor)
    assert len(longer) == len(before) + 30
    assert abs(longer[-20:] - before[-20:]).max() < 1e-4
    editor.do("undo")
    assert abs(places(editor) - before - moves).max() < 1e-6
    editor.do("shot/restore")
    assert np.array_equal(places(editor), before)

    for command, values, message in [
        ("smooth", {"start": 0.2}, "from 1.000 to 5.133 s"),
        ("smooth", {"parts": "wing"}, "the parts are"),
        ("plant", {"parts": "head"}, "only a hand or a foot"),
    ]:
        reply = editor.ask(f"shot/clean/{command}", **values)
        assert (reply.ok, message in reply.message) == (False, True), reply.message
    editor.do("shot/clean/trim", start=2, end=3)
    (strip,) = editor.strips()
    assert [strip[name] for name in ("start", "first", "last")] == pytest.approx([2, 0.7, 1.2])


def test_findings_follow_their_strip_and_go_when_they_are_mended(editor):
    add_walk(editor)
    editor.do("shot/clean/offset", start=0.6, end=1.6, parts="leftFoot", move="0,0,-0.07")
    editor.do("shot/clean/offset", start=0.6, end=1.6, parts="leftArm", move="-0.05,-0.25,0.2")
    assert "Found" in editor.do("shot/check")

    def found():
        (own,) = editor.state()["findings"].values()
        return [one for one in own if one["kind"] == "limb_through_trunk"]

    first = found()[0]
    editor.do("shot/adjust_strip", start=2)
    assert found()[0]["start"] == pytest.approx(first["start"] + 2)
    count = len(found())
    editor.do(f"shot/clean/{first['tool']}", **found()[0]["arguments"])
    assert len(found()) < count
    editor.do("undo")
    assert len(found()) == count


@pytest.mark.parametrize("per_part", [False, True])
def test_keys_stay_keys_and_are_refitted_only_where_they_change(editor, per_part):
    add_walk(editor)
    dense = places(editor, 24)
    assert editor.job("shot/reduce", per_part=per_part)["state"] == "done"
    before, keys = places(editor, 24), editor.project()["keys"]
    assert apart(before[: len(dense) - 1], dense[:-1]).max() < 0.015
    assert all(key["whole"] for key in keys) != per_part

    editor.do("shot/clean/offset", start=0.75, end=1.5, parts="leftArm", move="0,0,0.1")
    assert editor.strips()[0]["source"]["type"] == "keys"
    moves = places(editor, 24) - before
    assert apart(moves[24:31, editor.joint("leftHand")], (0, 0, 0.1)).max() < 0.003
    assert abs(moves[[*range(18), *range(37, len(moves))]]).max() < 0.002
    assert abs(moves[:, [editor.joint("leftFoot"), editor.joint("rightHand")]]).max() < 1e-5
    editor.do("undo")

    editor.do("shot/clean/retime", stretch=1 / 3)  # which puts keys on each other's frames
    quick = places(editor, 24)
    assert len(quick) == pytest.approx(len(before) / 3, abs=1)
    assert apart(quick[0], before[0]).max() < 0.002


def test_posed_keys_and_a_cameras_are_cleaned(editor):
    editor.set("keyframe_recorder", mode="pose")
    editor.settle()
    for frame, part, by in ((24, "leftHand", {"z": 0.3}), (48, "hips", {"z": -0.2})):
        editor.do("timeline/seek", frame=frame)
        editor.do("timeline/drag", part=part, **by)
    before = places(editor, 24)
    editor.do("shot/clean/offset", start=0.5, end=1.5, parts="head", rotate="0,0,40")
    assert abs(places(editor, 24) - before)[:, editor.joint("leftHand")].max() < 1e-5
    editor.do("shot/clean/mirror")
    image = places(editor, 24)[:, editor.joint("rightHand")] * (1, -1, 1)
    assert apart(image, before[:, editor.joint("leftHand")]).max() < 0.005

    editor.do("shot/add_actor", kind="camera", name="Eye")
    editor.do("shot/seek", seconds=2)
    editor.do("shot/place", x=7, heading=2, field_of_view=0.3, key=True)
    was = editor.seen(2)["Eye"]
    editor.do("shot/clean/retime", actor="Eye", stretch=0.5)
    now = editor.seen(1)["Eye"]
    assert abs(now.joints) == pytest.approx(abs(was.joints), abs=0.002)
    assert now.field_of_view == pytest.approx(0.3)


def test_a_take_is_not_altered_and_its_cleaned_copy_is_there_after_a_restart(stepped):
    editor = Editor(stepped, "project:=shot.puppet", "source:=demo")
    editor.take(1.0)
    editor.do("shot/add_strip")
    editor.do("shot/seek", seconds=0)
    editor.settle()
    takes, before = editor.project()["takes"], places(editor)
    editor.do("shot/clean/mirror")
    image = places(editor)
    left, right = editor.joint("leftHand"), editor.joint("rightHand")
    assert apart(image[:, left], before[:, right] * (1, -1, 1)).max() < 1e-4
    assert editor.project()["takes"] == takes
    editor.graph.close()

    editor = Editor(stepped, "project:=shot.puppet")
    editor.do("shot/seek", seconds=0)
    editor.settle()
    assert np.array_equal(places(editor), image)
