"""The curve editor's services, the tween and the pose library."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.messages import topics
from tests.support.data import data_file
from tests.support.editor import Editor

pytestmark = pytest.mark.usefixtures("quick_jobs")

FEET = ("leftFoot", "rightFoot")


class Curves(Editor):
    def __init__(self, stepped):
        super().__init__(stepped, "project:=shot.puppet")

    def pose_mode(self):
        self.set("keyframe_recorder", mode="pose")
        self.settle()
        return self

    def add(self, clip, reduced=True, **how):
        self.do("shot/add_strip", path=str(data_file(f"bvh/{clip}.bvh")))
        self.do("shot/seek", seconds=0)
        self.settle()
        assert not reduced or self.job("shot/reduce", **how)["state"] == "done"
        return self.pose_mode()

    def drag(self, frame, part, **how):
        self.do("timeline/seek", frame=frame)
        self.do("timeline/drag", part=part, **how)

    def read(self, *curves, rows=(), **how):
        how = {"strip": self.state()["strip"] or self.state()["keys"]} | how
        text = self.do("curves/read", curves=json.dumps(curves), rows=json.dumps(rows), **how)
        return json.loads(text)

    def curve(self, name, **how):
        (curve,) = self.read(name, points=2000, **how)["curves"]
        return curve

    def value(self, name, frame):
        curve = self.curve(name)
        return np.interp(frame, curve["frames"], curve["values"])

    def frames(self, row):
        return self.read(rows=[row])["keys"][row]

    def edit(self, command, keys, **values):
        return self.do(f"curves/{command}", keys=json.dumps(keys), **values)

    def paths(self, *roles):
        return self.sampled(24)[:, [*map(self.joint, roles)], :3]


@pytest.fixture
def editor(stepped):
    return Curves(stepped)


def turning(editor):
    editor.pose_mode()
    for frame, yaw in ((20, 20), (40, 40), (60, -30)):
        editor.drag(frame, "head", yaw=np.radians(yaw), alone=True)


def test_angles_carry_on_through_a_spin_wherever_the_view_starts(editor):
    editor.add("pirouette_daz", reduced=False)
    whole = editor.curve("hips.rotation.z")
    assert np.ptp(whole["values"]) > 360
    assert not whole["keys"]
    for curve in editor.read("hips.rotation", "leftLowerLeg.rotation", points=2000)["curves"]:
        assert abs(np.diff(curve["values"])).max() < 25, curve["name"]
    late = editor.curve("hips.rotation.z", start=4.0, end=4.5)
    assert 55 < len(late["values"]) < 70
    assert late["values"] == pytest.approx(
        np.interp(late["frames"], whole["frames"], whole["values"]), abs=0.01
    )


def test_each_kind_of_tangent_and_a_handle_shape_the_curve_and_outlive_the_graph(stepped):
    turning(editor := Curves(stepped))
    name, others = "head.rotation.z", editor.paths("leftHand")
    assert [key["value"] for key in editor.curve(name)["keys"]] == pytest.approx([0, 20, 60, 30])
    # From 20 at frame 20 to 60 at frame 40. An auto slope is 60 / 40 there, and level at the top.
    for kind, quarter in (("flat", 26.25), ("linear", 30), ("stepped", 20), ("auto", 30.47)):
        editor.edit("tangents", {name: [20, 40]}, kind=kind)
        assert editor.value(name, 25) == pytest.approx(quarter, abs=0.25), kind
        assert max(editor.curve(name)["values"]) == pytest.approx(60, abs=1e-3)
    editor.edit("move", {name: [40]}, add=20)
    assert editor.curve(name)["keys"][1]["into"] == pytest.approx(2, abs=0.2)

    editor.do("curves/handles", curve=name, frame=20, into=0, out_of=-2)
    key = editor.curve(name)["keys"][1]
    assert [key["into"], key["out_of"]] == pytest.approx([0, -2], abs=0.01)
    assert key["tangent"] == "free"
    shown = editor.curve(name)
    head = Rotation.from_quat(editor.seen(25 / 24)["mannequin"].joints[editor.joint("head"), 3:])
    assert np.degrees(head.magnitude()) == pytest.approx(editor.value(name, 25), abs=0.05)
    assert editor.paths("leftHand") == pytest.approx(others, abs=1e-6)
    editor.graph.close()
    assert Curves(stepped).pose_mode().curve(name)["values"] == pytest.approx(
        shown["values"], abs=2e-3
    )


def test_some_channels_keys_are_moved_scaled_copied_and_deleted_alone(editor):
    turning(editor)
    name, steps = "head.rotation.z", editor.project()["undo"]
    editor.edit("move", {name: [20, 40]}, by=5, add=10, preview=True)
    assert (editor.value(name, 25), editor.project()["undo"]) == (pytest.approx(30), steps)
    editor.do("shot/discard")
    editor.edit("move", {"head": [20, 40, 60]}, stretch=1.5, about=20)
    editor.edit("move", {name: [50]}, by=50, add=5, copy=True)
    editor.edit("move", {name: [20]}, scale=0, level=-15)
    editor.edit("delete", {"head": [0, 80]})
    keys = [(key["frame"], round(key["value"])) for key in editor.curve(name)["keys"]]
    assert keys == [(0, 0), (20, -15), (50, 60), (100, 65)]
    assert editor.frames("legs") == [0, 20, 40, 60]
    editor.edit("key", {"head": [70]})
    assert editor.frames("body") == [0, 20, 40, 50, 60, 70, 100]
    for command, values, message in [
        ("move", {"keys": '{"head": [20]}', "by": -21}, "before the start"),
        ("move", {"keys": '{"head": [20]}', "add": 1}, "no one value"),
        ("delete", {"keys": '{"head": [0]}'}, "cannot be deleted"),
        ("delete", {"keys": '{"head": [40]}'}, "no key at frame 40"),
        ("delete", {"keys": '{"wing": [20]}'}, "the parts are"),
        ("delete", {"keys": "20"}, "must be JSON"),
        ("read", {"curves": '["head.position"]', "strip": "Keys"}, "a hand or a foot"),
    ]:
        reply = editor.ask(f"curves/{command}", **values)
        assert (reply.ok, message in reply.message) == (False, True), reply.message


@pytest.mark.parametrize("mirror", [False, True])
def test_a_walks_hand_and_hips_are_edited_as_places_in_the_world(editor, mirror):
    editor.add("cmu_12_01_walk", per_part=True)
    editor.do("shot/adjust_strip", mirror=mirror)
    editor.do("shot/place", x=2, heading=1)
    watched = "leftHand", "rightHand", "hips", *FEET
    before, name = editor.paths(*watched), "leftHand.position.x"
    key = editor.curve(name)["keys"][3]
    x, y, _ = before[key["frame"], 0]
    assert key["value"] == pytest.approx(100 * (2 + x * np.cos(1) - y * np.sin(1)), abs=0.01)
    editor.edit("move", {"leftHand.position.z": [key["frame"]]}, add=12)
    editor.do("curves/handles", curve=name, frame=key["frame"], out_of=0.5)
    assert editor.curve(name)["keys"][3]["out_of"] == pytest.approx(0.5, abs=0.25)
    moves = editor.paths(*watched) - before
    assert moves[key["frame"], 0] == pytest.approx((0, 0, 0.12), abs=0.002)
    assert abs(moves[:, 1:]).max() < 1e-5

    editor.do("timeline/delete_keys", frames=editor.frames("leftArm")[1:-1], parts="leftHand")
    assert len(editor.frames("leftHand.position")) == 2
    assert editor.paths(*watched[1:]) == pytest.approx(before[:, 1:], abs=1e-5)
    frames = editor.frames("legs")
    editor.edit("move", {"hips.position.z": frames}, add=-6)
    moves = (editor.paths(*watched) - before)[frames[:-1]]
    assert moves[:, 2, 2] == pytest.approx(-0.06, abs=0.003)
    assert np.linalg.norm(moves[:, 3:], axis=2).min(axis=1).max() < 0.003


def test_a_field_of_view_is_a_curve_like_any_other(editor):
    editor.do("shot/add_actor", kind="camera", name="Eye")
    for seconds, degrees in ((0, 30), (1, 40), (2, 60)):
        editor.do("shot/seek", seconds=seconds)
        editor.do("shot/place", x=4 + seconds, field_of_view=np.radians(degrees), key=True)
    rows = [row["name"] for row in editor.read()["rows"]]
    name = "field_of_view.value"
    assert rows == ["#0.position", "#0.rotation", name]
    editor.edit("tangents", {name: [0, 24]}, kind="linear")
    editor.edit("move", {name: [24]}, by=12, add=5)
    assert np.degrees(editor.seen(0.75)["Eye"].field_of_view) == pytest.approx(37.5)
    editor.edit("move", {"#0.position.z": [24]}, add=-300)
    assert editor.value("#0.position.z", 24) == pytest.approx(-180)
    editor.do("curves/handles", curve=name, frame=36, out_of=-1)
    assert editor.value(name, 42) == pytest.approx(45 + 7.5 - 12 / 8, abs=0.01)
    assert (editor.frames(name), editor.frames("#0.position")) == ([0, 36, 48], [0, 24, 48])


def test_an_expression_is_a_curve_and_a_drag_does_not_go_into_the_faces_keys(editor):
    editor.load("readyplayerme.glb")
    editor.pose_mode()
    for seconds, weight in ((0, 0), (1, 1)):
        editor.do("shot/seek", seconds=seconds)
        editor.do("shot/key_face", values=f"jawOpen={weight}")
    (face,) = [t for t in editor.actor(editor.state()["lead"])["tracks"] if t["parts"] == ["face"]]
    editor.do("shot/select", strip=face["strips"][0]["id"])
    editor.settle()
    assert [row["name"] for row in editor.read()["rows"]] == ["jawOpen.value"]
    editor.edit("tangents", {"jawOpen": [0]}, kind="linear")
    editor.edit("move", {"jawOpen": [24]}, by=24, add=-0.2)
    (shown,) = editor.seen(1).values()
    assert shown.face["jawOpen"] == pytest.approx(0.4)
    hand = shown.joints[editor.joint("leftHand"), :3]
    editor.drag(24, "leftHand", z=0.2)
    assert editor.pose()[editor.joint("leftHand"), 2] == pytest.approx(hand[2] + 0.2, abs=0.01)


def test_a_creatures_paw_is_a_curve_and_its_pose_is_saved(editor):
    editor.load("fox.glb")
    editor.pose_mode().drag(20, "hips", z=-0.05)
    paw = [row["name"] for row in editor.read()["rows"] if row["kind"] == "position"][1] + ".z"
    height = editor.value(paw, 20)
    editor.edit("move", {paw: [20]}, add=8)
    assert editor.value(paw, 20) == pytest.approx(height + 8, abs=0.1)
    editor.do("poses/save")
    editor.do("timeline/seek", frame=0)
    editor.do("poses/apply", pose="Pose")
    assert editor.value(paw, 0) == pytest.approx(height + 8, abs=0.1)
    editor.load("mixamo.glb")
    assert "unlike" in editor.ask("poses/apply", pose="Pose").message


def test_a_drag_goes_to_every_selected_key_and_a_paste_leaves_a_walk_where_it_is(editor):
    editor.add("cmu_12_01_walk")
    watched, frames = ("leftHand", "hips", *FEET), editor.frames("body")
    before, chosen = editor.paths(*watched), frames[5:15]
    editor.set("keyframe_recorder", whole_body=False)
    editor.do("timeline/select_keys", frames=chosen)
    editor.drag(chosen[4], "leftHand", z=0.2)
    moves = editor.paths(*watched) - before
    assert editor.frames("body") == frames
    assert abs(moves[chosen, 0] - (0, 0, 0.2)).max() < 0.003
    assert abs(moves[chosen[0] : chosen[-1], 0, 2] - 0.2).max() < 0.04
    assert abs(moves[:, 1:]).max() < 0.002
    editor.do("undo")

    editor.do("timeline/select_keys")
    editor.do("timeline/select")
    editor.do("timeline/seek", frame=10)
    editor.do("timeline/copy")
    editor.do("timeline/seek", frame=90)
    assert np.linalg.norm(before[90, 1] - before[10, 1]) > 2
    for command in ("paste", "reset", "mirror"):
        editor.do(f"timeline/{command}")
        now = editor.paths(*watched)[90]
        assert now[1, :2] == pytest.approx(before[90, 1, :2], abs=1e-4), command
        assert np.linalg.norm(now[0] - before[90, 0]) > 0.03
        editor.do("undo")
    editor.do("timeline/paste", parts="leftHand")
    moves = editor.paths(*watched) - before
    assert (abs(moves[90, 0]).max() > 0.02, abs(moves[:, 1:]).max() < 1e-5) == (True, True)


def test_what_is_read_is_what_is_in_sight(editor):
    editor.add("perfume_dance", reduced=False)
    near, far = (editor.read("hips.position.x", end=end, points=100) for end in (2, 30))
    assert [len(one["curves"][0]["values"]) for one in (near, far)] == pytest.approx(
        [90, 90], abs=12
    )
    assert near["curves"][0]["frames"][-1] == pytest.approx(2, abs=0.06)


def test_a_dances_keys_are_squeezed_onto_fewer_frames_and_land_on_other_parts_harmlessly(editor):
    editor.add("cmu_05_20_dance", per_part=True)
    arm, legs = map(editor.frames, ("leftArm", "legs"))
    watched, length = [*map(editor.joint, ("leftHand", *FEET))], legs[-1] // 3
    before = editor.sampled(24 * length / legs[-1])[:length, watched, :3]
    alone = next(frame for frame in arm if frame not in legs and frame + 1 in legs)
    editor.do("timeline/move_keys", frames=alone, by=1)
    assert editor.frames("legs") == legs
    editor.do("undo")
    editor.do("timeline/length", seconds=length / 24, stretch=True)
    assert editor.paths("leftHand", *FEET)[:length] == pytest.approx(before, abs=0.004)
    editor.do("timeline/rate", fps=12)
    assert editor.state()["shot"]["fps"] == 12
    assert editor.frames("body")[-1] == pytest.approx(length / 2, abs=0.5)


def test_deleting_the_only_part_that_a_key_changes_takes_the_key(editor):
    editor.pose_mode().drag(20, "head", yaw=0.4, alone=True)
    editor.do("timeline/delete_keys", frames=20, parts="head")
    assert editor.frames("body") == [0]


def test_the_tween_pulls_towards_either_key_over_feet_that_stay(editor):
    editor.pose_mode().drag(40, "hips", z=-0.3)
    (hips, *feet) = editor.paths("hips", *FEET)[0]
    editor.do("timeline/seek", frame=20)
    for amount, depth in ((0.5, 0.225), (-1, 0), (1, 0.3)):
        editor.do("timeline/tween", amount=amount)
        now = editor.paths("hips", *FEET)[20]
        assert now == pytest.approx(np.array([hips - (0, 0, depth), *feet]), abs=1e-3)
        editor.do("undo")
    assert editor.frames("body") == [0, 40]


def test_a_saved_pose_blends_onto_some_parts_of_another_character_after_a_restart(stepped):
    def forearm(editor, side):
        joints = editor.pose()[[editor.joint(side + "LowerArm"), editor.joint(side + "Hand")], :3]
        return np.diff(joints, axis=0)[0] / np.linalg.norm(np.diff(joints, axis=0))

    editor = Curves(stepped).pose_mode()
    editor.drag(0, "leftLowerArm", roll=1.2, alone=True)
    editor.drag(0, "rightLowerArm", roll=-1.2, alone=True)
    editor.do("poses/save", name="Cheer")
    wanted = forearm(editor, "left")
    editor.do("timeline/clear")
    editor.graph.close()

    editor = Curves(stepped).pose_mode()
    editor.load("mixamo.glb")
    editor.settle()
    (saved,) = json.loads(editor.do("poses/list"))
    assert (saved["name"], len(saved["strokes"]) > 10) == ("Cheer", True)
    left, right = forearm(editor, "left"), forearm(editor, "right")
    editor.do("poses/apply", pose="cheer", parts="leftHand", amount=0.5)
    assert np.arccos(forearm(editor, "left") @ left) == pytest.approx(0.6, abs=0.06)
    editor.do("poses/apply", pose="cheer", parts="leftHand")
    assert forearm(editor, "left") == pytest.approx(wanted, abs=0.06)
    assert forearm(editor, "right") == pytest.approx(right, abs=1e-5)
    editor.do("poses/delete", pose="Cheer")
    assert "there are none" in editor.ask("poses/apply", pose="Cheer").message


def test_a_pose_is_said_to_be_off_balance_once_its_weight_leaves_its_feet(stepped):
    editor, timeline = Curves(stepped).pose_mode(), stepped.json(topics.TIMELINE)
    editor.drag(0, "hips", z=-0.3)
    assert timeline()["balance"]["outside"] == 0
    editor.drag(0, "hips", x=-0.4)
    balance = timeline()["balance"]
    heels = min(x for x, _, _ in balance["support"])
    assert balance["outside"] == pytest.approx(heels - balance["centre"][0], abs=0.002)
    assert balance["outside"] > 0.1
