"""Layers of real hands over a real walk, by the editor's services."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.replay import Performance
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.motion.parts import Parts
from hand_puppet_nodes.pipeline.regression import compare
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.project.store import Store
from tests.support.commands import run
from tests.support.data import character, data_file, recording
from tests.support.editor import Editor
from tests.support.graph import until
from tests.support.hands import RAISED, Script
from tests.support.layers import places_in
from tests.support.motion import rotation_steps
from tests.support.shots import add_take, gliding

pytestmark = pytest.mark.usefixtures("quick_jobs")
FPS = 120


class Booth(Editor):
    def __init__(self, stepped, *arguments):
        super().__init__(stepped, "project:=shot.puppet", *arguments)
        self.set("hand_identifier", settle_time=0.1)

    @property
    def layers(self):
        return self.project()["stack"]["layers"]

    def put_walk_under(self):
        """Over three seconds, which end far from the mark, and turned."""
        self.do("open_clip", path=str(data_file("bvh/bandai_walk_turn_left.bvh")))
        clip = self.graph.json(topics.CLIP)
        self.until(lambda: clip()["state"] == "ready")
        self.do("layers/base")
        self.settle()

    def begin(self, parts):
        self.do("layers/arm", parts=parts)
        self.settle()
        self.do("record")

    def layer(self, parts, frames):
        self.begin(parts)
        self.graph.perform(frames)
        if self.transport()["state"] in ("counting", "recording"):
            self.do("stop")
        self.settle()
        return self.layers[-1]


@pytest.fixture(scope="module")
def wave(mannequin):
    script = Script(mannequin).enter("left", index=RAISED, middle=RAISED).enter("right").wait(0.3)
    script.move("left", 0.5, 0, offset=(0, 0.03, 0.1)).move("right", 0.5, 0, angles=(0, 20, 30))
    return script.move("left", 0.5, 0.2, offset=(0.05, -0.03, 0.05)).frames


def others(layer, poses):
    return np.delete(poses, layer["joints"], axis=1)[..., 3:]


def degrees(poses, other):
    return rotation_steps([poses, other])[0]


def test_the_parts_share_out_every_joint_that_moves(any_rig):
    parts, roles = Parts(any_rig), any_rig.roles
    groups = parts.choose(",".join(parts.offered))
    joints = [joint for group in groups.values() for joint in group]
    assert sorted(joints) == sorted(any_rig.skeleton.subtree(roles["hips"]))
    homes = {"hips": "legs", "leftFoot": "legs", "spine": "trunk", "head": "head"}
    homes |= {"rightHand": "rightArm", "leftIndexDistal": "leftFingers"}
    assert all(roles[role] in groups[part] for role, part in homes.items() if role in roles)


def test_a_joint_is_armed_with_what_hangs_from_it(mannequin):
    parts, elbow = Parts(mannequin), mannequin.roles["leftLowerArm"]
    for name in ("left_lower_arm", mannequin.skeleton.names[elbow], f"#{elbow}"):
        assert [*parts.choose(name).values()] == [mannequin.skeleton.subtree(elbow)]
    assert [*parts.choose(" ARMS, left fingers,")] == ["leftArm", "rightArm", "leftFingers"]
    with pytest.raises(PuppetError, match=r"no part or joint 'wing'; the parts are legs, trunk"):
        parts.choose("legs,wing")


@pytest.mark.parametrize(("name", "speed"), [("mannequin", 1.0), ("mixamo.glb", 0.5)])
def test_a_punch_changes_only_its_parts_and_range_and_exports_as_it_was_seen(
    stepped, tmp_path, name, speed
):
    booth = Booth(stepped)
    if name != "mannequin":
        booth.load(name)
    booth.put_walk_under()
    before = booth.sampled()
    booth.do("layers/punch", start=1, end=3)
    booth.do("layers/play", speed=speed)
    booth.set("keyframe_recorder", count_in=2.0)
    booth.begin("arms,head")
    began = booth.poses[-1].stamp + 2 * 10**9
    stepped.perform(recording("two_hands_enter_leave.json")[: round(115 * (2.5 + 2 / speed))])
    seen = [pose for pose in booth.poses if 0 <= pose.stamp - began < 2e9 / speed]
    booth.settle()
    layer, after = booth.layers[-1], booth.sampled()
    assert (layer["name"], layer["first"], layer["last"]) == ("Arms, head", FPS, 3 * FPS)
    assert booth.names() == []
    assert others(layer, after) == pytest.approx(others(layer, before), abs=1e-6)
    outside = np.r_[: FPS + 1, 3 * FPS : len(before)]
    assert np.array_equal(after[outside], before[outside])
    change = degrees(after, before).max(axis=1)
    assert change.max() > 30
    assert max(change[FPS + 1], change[3 * FPS - 1]) < 0.5

    times = [1 + speed * (pose.stamp - began) / 1e9 for pose in seen]
    assert len(times) > 100 / speed
    assert booth.job("layers/export", path=str(tmp_path / "out.glb"))["state"] == "done"
    played = places_in((tmp_path / "out.glb").read_bytes(), booth.rig()["mesh"], times)
    strays = np.linalg.norm(played - [pose.joints[:, :3] for pose in seen], axis=2).max(axis=1)
    assert np.median(strays) < 0.0003
    assert strays.max() < 0.003


def test_legs_that_are_punched_in_stand_where_the_walk_has_come_to(stepped):
    booth = Booth(stepped)
    booth.put_walk_under()
    before = booth.sampled()[3 * FPS, hips := booth.joint("hips")]
    booth.do("layers/punch", start=3)
    booth.begin("legs")
    booth.until(lambda: booth.layers[1:])
    booth.settle()
    after = booth.sampled()[-1, hips]
    assert np.hypot(*before[:2]) > 1
    assert np.abs(after - before)[:2].max() < 0.002
    was, now = Rotation.from_quat([before[3:], after[3:]]).as_euler("ZYX", degrees=True)[:, 0]
    assert abs(was) > 20
    assert abs(now - was) < 2


def test_a_trimmed_base_keeps_its_place_in_the_audio_and_exports_in_place(
    stepped, mannequin, tmp_path
):
    project = Project(path := tmp_path / "shot.puppet")
    add_take(project, mannequin, gliding(mannequin, 2, 1.0))
    project.close()
    booth = Booth(stepped)
    booth.do("trim", start=0.5, end=1.5)
    booth.do("layers/base")
    booth.job("layers/flatten")
    assert booth.project()["takes"][-1]["begins"] == booth.project()["stack"]["begins"] == 0.5
    booth.do("delete", take=1)  # which its strip outlives
    run("export", path, "--layers", "--in-place", "-o", output := tmp_path / "o.glb")
    played = places_in(output.read_bytes(), booth.rig()["mesh"], [0, 0.5, 1])
    assert abs(played[:, booth.joint("hips"), :2]).max() < 0.05
    booth.do("layers/delete")
    assert booth.project()["stack"]["begins"] == booth.state()["shot"]["start"] == 0


def test_the_first_layer_sets_the_length_and_one_stopped_early_fades_out_afterwards(stepped, wave):
    booth = Booth(stepped)
    legs = booth.layer("legs", wave)
    assert legs["last"] / FPS == pytest.approx(1.75, abs=0.1)
    assert booth.transport()["layering"]["armed"] == []
    booth.begin("arms")
    stepped.perform(wave[:100])
    pose = booth.poses[-1].joints
    booth.do("stop")
    booth.settle()
    last = booth.layers[-1]["last"] - 0.25 * FPS
    assert last / FPS == pytest.approx(0.9, abs=0.05)
    assert degrees(booth.sampled()[round(last)], pose).max() < 1
    again = booth.layer("arms", wave + [replace(f, stamp=f.stamp + 2 * 10**9) for f in wave])
    assert (again["name"], again["last"]) == ("Arms 2", legs["last"])


def test_weight_mute_order_name_and_deletion_are_heard_and_undone(stepped, wave):
    booth = Booth(stepped)
    rest = booth.pose()
    low = booth.layer("arms", wave)
    lower = booth.sampled()
    booth.layer("arms", [*wave[50:], replace(wave[-1], stamp=wave[-1].stamp + 10**9)])
    both, layers = booth.sampled(), booth.layers
    assert degrees(both, lower).max() > 20
    booth.do("layers/adjust", place=0)
    assert booth.sampled() == pytest.approx(lower, abs=1e-6)
    booth.do("layers/adjust", layer="arms 2", name="Spare", mute=True)
    for weight in (0.9, 0.5):
        booth.do("layers/adjust", layer=low["id"], weight=weight)
    half = booth.sampled()[FPS]
    assert np.abs(degrees(half, rest) - degrees(lower[FPS], rest) / 2).max() < 0.01
    booth.do("layers/play", at=1.0, paused=True)
    assert booth.pose() == pytest.approx(half, abs=1e-5)
    booth.do("layers/delete", layer="spare")
    booth.do("layers/clear")
    assert [booth.do("undo") for _ in range(5)][2:] == [
        "Undone: Changed the weight of Arms",
        "Undone: Changed the name, mute of Arms 2",
        "Undone: Moved Arms 2",
    ]
    assert booth.layers == layers
    assert np.array_equal(booth.sampled(), both)
    assert booth.do("undo") == "Undone: Recorded Arms 2"
    assert booth.layers == [low]


def test_a_crash_keeps_the_layer_and_a_jump_of_the_clock_ends_it(stepped, wave, tmp_path):
    booth = Booth(stepped)
    booth.begin("arms")
    stamps = stepped.perform(wave[:100])
    assert "being recorded" in booth.ask("layers/punch", start=0.2, end=0.6).message
    assert "being recorded" in booth.ask("undo").message

    def recovered():
        actors = Store(tmp_path / "shot.puppet").work().shots[0].actors
        return actors and actors[0].end > 0.8

    until(recovered)
    stepped.send(topics.RAW_HANDS, replace(wave[100], stamp=stamps[-1] - 10**10))
    booth.settle()
    assert booth.transport()["state"] == "playing"
    assert 0.8 < booth.layers[0]["last"] / FPS < 0.9

    booth.do("layers/play", at=0, paused=True)
    stepped.perform(wave)
    hanging = booth.poses[-1].joints[hand := booth.joint("leftHand"), 2]
    booth.do("stop")
    stepped.perform(wave[-20:])
    assert booth.poses[-1].joints[hand, 2] > hanging + 0.1


def test_a_creature_is_layered_by_its_joints(stepped, wave):
    booth = Booth(stepped, f"character:={data_file('rigs/fox.glb')}")
    booth.layer("body", wave)
    before, tail = booth.sampled(), character("fox.glb").rig.skeleton.find("b_Tail01_012")
    assert "b_Tail01_012" in booth.transport()["layering"]["offered"]
    layer = booth.layer("head", wave[100:])
    after = booth.sampled()
    assert tail not in layer["joints"]
    assert degrees(after, before).max() > 5
    assert others(layer, after) == pytest.approx(others(layer, before), abs=1e-6)


def test_a_bag_of_layers_gives_the_same_poses_with_no_project(stepped, wave, mannequin, tmp_path):
    booth = Booth(stepped, "record:=bag")
    booth.layer("legs,head", wave[:120])
    booth.do("layers/play", at=0.3, speed=0.25)
    booth.layer("arms", wave[120:])
    booth.do("layers/clear")
    booth.load("mixamo.glb")
    booth.layer("head", wave[:60])
    booth.do("stop")
    stepped.perform(wave[:30])
    stepped.close()
    difference = compare(Performance(open_bag(tmp_path / "bag")), mannequin, Tuning())
    assert difference.compared > 260
    assert difference.millimetres < 0.001, difference


def test_what_cannot_be_recorded_is_refused(stepped):
    booth = Booth(stepped)
    assert "within the shot's 0.00 s" in booth.ask("layers/punch", start=1, end=2).message
    assert "no layers yet" in booth.ask("layers/flatten").message
    assert booth.transport()["showing"] == "live"
    for _ in range(32):
        booth.do("shot/add_track")
    booth.do("layers/arm", parts="head")
    assert "at most 32 tracks" in booth.ask("record").message
