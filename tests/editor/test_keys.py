"""Keys in the shot: undo, other characters, keys over other motion, and what is exported."""

import shutil

import numpy as np
import pytest

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.rig.roles import SIDES
from tests.support.commands import paths_in, run
from tests.support.data import character, data_file
from tests.support.editor import Editor
from tests.support.fingers import xr_hand
from tests.support.layers import places_in
from tests.support.motion import Player, validator_errors

pytestmark = pytest.mark.usefixtures("quick_jobs")


class Poser(Editor):
    def __init__(self, stepped, *arguments):
        super().__init__(stepped, "project:=shot.puppet", "mode:=pose", *arguments)
        self.timeline = stepped.json(topics.TIMELINE)
        self.settle()

    def drag(self, frame, part, **by):
        self.do("timeline/seek", frame=frame)
        self.do("timeline/drag", part=part, **by)

    def crouch_and_wave(self, leg=0.9):
        self.drag(24, "hips", x=-0.1 * leg, z=-0.35 * leg, pitch=0.3, yaw=0.4)
        for frame, sideways in ((48, 0.1), (72, -0.2), (96, 0.2)):
            self.drag(frame, "leftHand", y=sideways * leg, z=0.5 * leg * (frame == 48))

    def frames(self):
        return [key["frame"] for key in self.project()["keys"]]

    def show(self, seconds=0.1, **poses):
        hands = tuple(xr_hand(pose, Side[side.upper()]) for side, pose in poses.items())
        for _ in range(round(20 * seconds)):
            self.graph.send(topics.RAW_HANDS, HandFrame(self.graph.node.now(), "world", hands))
            self.graph.run(0.05)

    def fists(self):
        at = self.pose()[:, :3]
        spans = {s: at[self.joint(s + "MiddleDistal")] - at[self.joint(s + "Hand")] for s in SIDES}
        return [side for side, span in spans.items() if np.linalg.norm(span) < 0.12]


def test_undo_and_redo_cover_every_edit_and_survive_a_restart(stepped):
    poser = Poser(stepped)
    poser.crouch_and_wave()
    edits = [
        ("timeline/move_keys", {"frames": 24, "by": 5}),
        ("timeline/pin", {"parts": "head"}),
        ("shot/place", {"x": 2}),
        ("timeline/mirror", {}),
        ("timeline/length", {"seconds": 6, "stretch": True}),
    ]

    def state():
        poser.settle()
        place = poser.state()["shot"]["actors"][0]["placement"]
        return poser.sampled(4).round(4).tolist(), poser.timeline()["pinned"], place

    states = [state()]
    for name, arguments in edits:
        poser.do(name, **arguments)
        states.append(state())
        assert states[-1] != states[-2]
    assert [poser.do("undo") and state() for _ in range(2)] == states[-2:-4:-1]
    poser = Poser(stepped)
    assert (poser.project()["undo"], poser.project()["redo"][:8]) == ("Moved mannequin", "Mirrored")
    assert [poser.do("undo") and state() for _ in range(3)] == states[2::-1]
    assert [poser.do("redo") and state() for _ in edits] == states[1:]
    assert "nothing to redo" in poser.ask("redo").message


def test_playing_loops_or_stops_and_the_keys_can_be_stepped_through(stepped):
    poser = Poser(stepped)
    poser.crouch_and_wave()
    poser.do("timeline/play")
    stepped.run(1.5)
    assert (poser.timeline()["frame"], poser.timeline()["playing"]) == (
        pytest.approx(12, abs=1),
        True,
    )
    poser.set("keyframe_recorder", loop=False)
    stepped.run(6)
    assert (poser.timeline()["frame"], poser.timeline()["playing"]) == (120, False)
    steps = [poser.do(f"timeline/{way}_key") for way in ("previous", "previous", "next")]
    assert steps[1:] == ["At frame 72", "At frame 96"]
    assert "no later key" in poser.ask("timeline/next_key").message


def test_looking_at_another_character_changes_no_key(stepped):
    poser = Poser(stepped)
    poser.crouch_and_wave()
    before, strips = poser.sampled(4), poser.strips()
    poser.load("kenney_zombie.glb")
    poser.settle()
    leg = character("kenney_zombie.glb").rig.leg_length
    assert np.ptp(poser.sampled(4)[:, poser.joint("hips"), 2]) > 0.2 * leg
    assert [one["character"] for one in poser.project()["posed"] if one["shown"]] == ["mannequin"]
    poser.set("ik_solver", character="mannequin")
    poser.settle()
    assert (poser.strips(), poser.project()["undo"]) == (strips, "Posed frame 96")
    assert np.array_equal(poser.sampled(4), before)


@pytest.mark.parametrize(
    ("name", "suffix"),
    [("mixamo.glb", ".glb"), ("mannequin", ".bvh"), ("kaykit_knight.glb", ".fbx")],
)
def test_an_export_plays_as_the_studio_does_with_the_characters_file_gone(
    stepped, name, suffix, tmp_path
):
    own = (
        name if name == "mannequin" else shutil.copyfile(data_file(f"rigs/{name}"), tmp_path / name)
    )
    poser, rig = Poser(stepped, f"character:={own}"), character(name).rig
    poser.crouch_and_wave(rig.leg_length)
    poser.do("timeline/interpolate", frames=72, kind="stepped")
    poser.do("timeline/interpolate", frames=48, kind="linear")
    studio = poser.sampled(24)[..., [1, 2, 0]]
    stepped.close()
    (tmp_path / name).unlink(missing_ok=True)
    report = run("export", tmp_path / "shot.puppet", "-o", output := tmp_path / f"out{suffix}")
    if suffix == ".glb":
        paths = Player(output.read_bytes()).paths(np.arange(121) / 24)
        assert (validator_errors(output.read_bytes()), report["keys"] < 80) == ([], True)
    else:
        paths = paths_in(output, t_pose="keep", units="m" if suffix == ".bvh" else "auto")
    joints = [*rig.roles.values()]
    exported = np.stack([paths[rig.skeleton.names[joint]] for joint in joints], axis=1)[:120]
    assert exported - exported[0] == pytest.approx((studio - studio[0])[:, joints], abs=7e-4)
    assert np.ptp(paths[rig.skeleton.names[rig.roles["leftFoot"]]], axis=0).max() < 2e-3


def test_posing_over_a_clip_adds_a_fix_that_moves_only_what_was_dragged(stepped, tmp_path):
    poser = Poser(stepped)
    poser.do("shot/add_strip", path=str(data_file("bvh/cmu_12_01_walk.bvh")))
    poser.settle()
    before, hand = poser.sampled(24), poser.joint("leftHand")
    for frame in (24, 72):
        poser.do("timeline/seek", frame=frame)
        poser.do("timeline/key")
    poser.drag(48, "leftHand", x=0.1, z=0.3)
    after = poser.sampled(24)[: len(before)]
    assert [track["additive"] for track in poser.actor("mannequin")["tracks"]] == [False, True]
    assert after[48, hand, :3] - before[48, hand, :3] == pytest.approx((0.1, 0, 0.3), abs=2e-3)
    changed = abs(after - before)[..., :3].max(axis=2) > 1e-4
    assert np.flatnonzero(changed.any(axis=1))[[0, -1]].tolist() == [25, 71]
    assert not changed[:, poser.joint("leftFoot")].any()
    assert poser.job("timeline/export", path=str(tmp_path / "a.glb"))["state"] == "done"
    played = places_in((tmp_path / "a.glb").read_bytes(), poser.rig()["mesh"], np.arange(100) / 24)
    assert played == pytest.approx(after[:100, :, :3], abs=1e-3)


def test_a_reduced_strip_is_posed_where_it_plays_and_can_go_back(stepped):
    poser = Poser(stepped)
    for name in ("bandai_walk_turn_left.bvh", "cmu_12_01_walk.bvh"):
        poser.do("shot/add_strip", path=str(data_file(f"bvh/{name}")))
    poser.do("shot/adjust_strip", mirror=True, start=3.0, first=0.5, last=3.5)
    poser.settle()
    before, strips = poser.sampled(24), poser.strips()
    assert "Reduced" in poser.job("shot/reduce", tolerance=5)["message"]
    poser.settle()
    reduced = poser.sampled(24)
    assert 5 < len(poser.frames()) < 60
    assert 1e-4 < np.linalg.norm((reduced - before)[..., :3], axis=2).max() < 0.03
    poser.drag(frame := poser.frames()[-4], "leftHand", z=0.2)
    moved = (poser.sampled(24) - reduced)[72 + frame, poser.joint("leftHand"), :3]
    assert moved == pytest.approx((0, 0, 0.2), abs=2e-3)
    poser.do("shot/restore")
    assert poser.strips() == strips


@pytest.mark.parametrize(
    ("hands", "side", "selected", "fists"),
    [
        ({"left": "fist"}, "auto", "", ["left"]),
        ({"left": "flat", "right": "fist"}, "auto", "head", ["right"]),
        ({"left": "fist"}, "auto", "rightLowerArm", ["right"]),
        ({"left": "fist", "right": "fist"}, "left", "rightHand", ["left"]),
        ({"left": "fist", "right": "flat"}, "right", "", []),
        ({"right": "fist"}, "both", "", ["left", "right"]),
    ],
)
def test_the_chosen_hands_fingers_are_keyed_with_undo(stepped, hands, side, selected, fists):
    poser = Poser(stepped)
    poser.set("grabber", pinch=False)
    poser.do("timeline/seek", frame=12)
    poser.do("timeline/select", parts=selected)
    poser.show(**hands)
    assert poser.do("timeline/fingers", side=side) == "Shaped the fingers at frame 12"
    assert (poser.fists(), poser.frames()) == (fists, [0, 12])
    poser.do("undo")
    assert (poser.fists(), poser.frames()) == ([], [0])


def test_a_countdown_previews_and_runs_only_while_a_hand_is_in_view(stepped):
    poser = Poser(stepped)
    poser.do("timeline/seek", frame=12)
    poser.do("timeline/fingers", delay=1.0)
    poser.show(2.0)
    poser.show(0.5, right="fist")
    assert poser.fists() == ["right"]
    assert {held["client"] for held in poser.timeline()["held"]} == {"fingers"}
    poser.show(0.5)
    poser.show(0.5, left="fist")
    assert (poser.fists(), poser.frames()) == (["left"], [0])
    poser.show(0.6, left="fist")
    assert (poser.fists(), poser.timeline()["held"], poser.frames()) == (["left"], [], [0, 12])


def test_keying_fingers_can_be_cancelled_and_needs_a_hand_and_fingers(stepped):
    poser = Poser(stepped)
    poser.set("grabber", pinch=False)
    poser.do("timeline/fingers", delay=0.5)
    poser.show(right="fist")
    poser.do("timeline/fingers", cancel=True)
    poser.show(1.0, right="fist")
    assert (poser.fists(), poser.project()["undo"]) == ([], "")
    poser.show(0.4)
    assert "no hand is in view" in poser.ask("timeline/fingers").message
    poser.load("cesium_man.glb")
    assert "has no finger joints" in poser.ask("timeline/fingers", delay=1.0).message
