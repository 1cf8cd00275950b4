"""Layers of real hands over a real walk, with no graph."""

import shutil
import sqlite3
from contextlib import closing
from functools import cache

import msgspec
import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.replay import Performance
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.rig_motion import clip_of
from hand_puppet_nodes.messages.topics import BASE_POSE, POSE, RAW_HANDS, RIG
from hand_puppet_nodes.motion.clip import Clip
from hand_puppet_nodes.motion.base_pose import BasePose
from hand_puppet_nodes.motion.parts import Parts
from hand_puppet_nodes.motion.layers.stack import FPS, MOST_LAYERS, Layer, Stack
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.pipeline.clips import open_clip
from hand_puppet_nodes.pipeline.layers import flatten
from hand_puppet_nodes.pipeline.regression import compare
from hand_puppet_nodes.pipeline.staging import stage
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.takes import layer_edits as edits
from hand_puppet_nodes.takes.layer_base import Copy, Source
from hand_puppet_nodes.takes.layer_verbs import Adjust, Arm, PlayLayers, Punch, WhichLayer
from hand_puppet_nodes.project.store import Store
from tests.support.bags import TYPES, build
from tests.support.commands import run
from tests.support.data import character, data_file, recording
from tests.support.hands import RAISED, Script
from tests.support.layers import Booth, places_in
from tests.support.motion import turn_steps
from tests.support.shots import add_take, gliding


@pytest.fixture
def booth(tmp_path, mannequin):
    booths = []

    def start(rig=mannequin, **settings):
        booths.append(Booth(tmp_path / "shot.puppet", rig, settle_time=0.1, **settings))
        return booths[-1]

    yield start
    for one in booths:
        one.close()


@cache
def walk(name="mannequin"):
    """Over three seconds at 30 frames a second, which end far from the mark, and turned."""
    opened = open_clip(data_file("bvh/bandai_walk_turn_left.bvh"), Reading())
    clip = clip_of(character(name), stage(opened, character(name), {}).footage.motion)
    return Clip(clip.times, clip.joints.astype(np.float32))


@pytest.fixture(scope="module")
def wave(mannequin):
    script = Script(mannequin).enter("left", index=RAISED, middle=RAISED).enter("right").wait(0.3)
    script.move("left", 0.5, 0, shift=(0, 0.03, 0.1)).move("right", 0.5, 0, turn=(0, 20, 30))
    return script.move("left", 0.5, 0.2, shift=(0.05, -0.03, 0.05)).frames


def others(layer, poses):
    return np.delete(poses, layer.joints, axis=1)[..., 3:]


def degrees(poses, other):
    return turn_steps([poses, other])[0]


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
    booth, tmp_path, name, speed
):
    live = booth(character(name).rig)
    live.put_under(walk(name))
    before = live.flat()
    assert np.abs(before[::4] - walk(name).joints)[..., :3].max() < 1e-4
    live.desk.punch(Punch(1.0, 3.0))
    live.desk.play(PlayLayers(speed=speed))
    layer = live.record("arms,head", recording("two_hands_enter_leave.json"), count_in=2.0)
    after = live.flat()

    assert (layer.name, layer.first, layer.last) == ("Arms, head", FPS, 3 * FPS)
    assert np.array_equal(others(layer, after), others(layer, before))
    outside = np.r_[: FPS + 1, 3 * FPS : len(before)]
    assert np.array_equal(after[outside], before[outside])
    change = degrees(after, before).max(axis=1)
    assert change.max() > 30
    assert max(change[FPS + 1], change[3 * FPS - 1]) < 0.5
    times, seen = map(np.array, zip(*live.seen, strict=True))
    assert len(times) > 100 / speed
    mesh = msgspec.to_builtins(live.rig.mesh)
    played = places_in(live.exported(tmp_path / "out.glb"), mesh, times)
    strays = np.linalg.norm(played - seen[..., :3], axis=2).max(axis=1)
    assert np.median(strays) < 0.0002
    assert strays.max() < 0.003


def test_legs_that_are_punched_in_stand_where_the_walk_has_come_to(booth, mannequin):
    live, hips = booth(), mannequin.roles["hips"]
    live.put_under(walk())
    before = live.flat()[3 * FPS, hips]
    live.desk.punch(Punch(3.0))
    live.desk.arm(Arm("legs"))
    live.desk.record(0.0)
    live.wait(1.2)
    after = live.flat()[-1, hips]
    assert np.hypot(*before[:2]) > 1
    assert np.abs(after - before)[:2].max() < 0.002
    was, now = Rotation.from_quat([before[3:], after[3:]]).as_euler("ZYX", degrees=True)[:, 0]
    assert abs(was) > 20
    assert abs(now - was) < 2


def test_a_trimmed_base_keeps_its_place_in_the_audio_and_exports_in_place(
    booth, mannequin, tmp_path
):
    project, hips = (live := booth()).project, mannequin.roles["hips"]
    project.trim(add_take(project, mannequin, gliding(mannequin, 2, 1.0)), 0.5, 1.5)
    Copy(project, live.desk.shelf, Source.of_take(project, project.find(""))).put_under()
    project.saver.save_now()
    assert flatten(project.store, project.stack, 9, id).begins == 0.5

    run("export", project.store.path, "--layers", "--in-place", "-o", output := tmp_path / "o.glb")
    played = places_in(output.read_bytes(), msgspec.to_builtins(mannequin.mesh), [0, 0.5, 1])
    assert abs(played[:, hips, :2]).max() < 0.05
    edits.delete(project, WhichLayer())
    assert project.stack.begins == 0


def test_the_first_layer_sets_the_length_and_one_stopped_early_fades_out_afterwards(booth, wave):
    live = booth()
    legs = live.record("legs", wave)
    assert abs(legs.duration - 2) < 0.1
    assert live.desk.armed == {}
    arms = live.record("arms", wave[:100])
    seconds, pose = live.seen[-1]
    assert abs(arms.duration - seconds - 0.25) < 0.01
    assert degrees(live.flat()[int(seconds * FPS)], pose).max() < 0.5
    assert live.record("arms", wave * 2).name == "Arms 2"
    assert live.project.stack.last == legs.last


def test_weight_mute_order_name_and_deletion_are_heard_and_undone(booth, wave):
    live = booth()
    project, rest = live.project, live.pose.joints
    low = live.record("arms", wave)
    lower = live.flat()
    live.record("arms", wave[50:])
    both, stack = live.flat(), project.stack
    assert degrees(both, lower).max() > 20

    edits.adjust(project, Adjust(place=0))
    assert np.array_equal(live.flat(), lower)
    edits.adjust(project, Adjust("arms 2", name="Spare", mute="true"))
    for weight in (0.9, 0.5):
        edits.adjust(project, Adjust(str(low.id), weight=weight))
    assert np.abs(degrees(live.flat()[FPS], rest) - degrees(lower[FPS], rest) / 2).max() < 0.01
    live.desk.play(PlayLayers(1.0, paused=True))
    live.wait(0.2)
    assert np.array_equal(live.pose.joints, live.flat()[FPS])
    edits.delete(project, WhichLayer("spare"))
    edits.clear(project)
    assert [project.undo() for _ in range(5)][2:] == [
        "Undone: Changed the weight of Arms",
        "Undone: Renamed Arms 2 to Spare; Muted Spare",
        "Undone: Moved Arms 2",
    ]
    assert project.stack == stack
    assert np.array_equal(live.flat(), both)
    assert project.undo() == "Undone: Recorded Arms 2"
    assert project.stack.layers == [low]


def test_a_crash_keeps_the_layer_and_closing_keeps_only_those_listed(booth, wave, tmp_path):
    live = booth()
    gone = live.record("head", wave[:50])
    edits.clear(live.project)
    live.settle()
    live.desk.arm(Arm("arms"))
    live.desk.record(0.0)
    live.perform(wave)
    live.project.saver.save_now()
    (kept,) = (
        Store(shutil.copy(live.project.store.path, tmp_path / "crash")).catalogue().stack.layers
    )
    assert 0 <= live.desk.stop().duration - kept.duration <= 0.2
    whole = live.flat()
    live.project.close()
    again = booth()
    assert np.array_equal(again.flat(), whole)
    assert not again.project.store.query("SELECT 1 FROM chunks WHERE take = ?", gone.id)

    again.desk.close()
    with closing(sqlite3.connect(again.project.store.path)) as database, database:
        database.execute("DELETE FROM chunks")
    again.desk.open()
    again.settle()
    assert again.problems == ["Arms: its poses are damaged; delete that layer"]


def test_a_jump_of_the_clock_or_an_undo_ends_the_layer_and_closing_frees_the_puppet(booth, wave):
    live = booth()
    live.desk.arm(Arm("head"))
    live.desk.record(0.0)
    live.perform(wave[:100])
    live.stamp -= 10**10
    live.wait(0.2)
    assert not live.desk.recording
    assert 0.9 < live.project.stack.last / FPS < 1
    live.desk.arm(Arm("arms"))
    live.desk.record(0.0)
    live.perform(wave[:60])
    with pytest.raises(PuppetError, match="being recorded"):
        live.desk.punch(Punch(0.2, 0.6))
    live.project.undo()
    live.perform(wave[60:])
    assert [layer.name for layer in live.project.stack.layers] == ["Head"]
    live.desk.arm(Arm())
    hand = live.rig.roles["leftHand"]
    live.perform(wave)
    hanging = live.pose.joints[hand, 2]
    live.desk.close()
    live.perform(wave[-10:])
    assert live.pose.joints[hand, 2] > hanging + 0.1


def test_a_creature_is_layered_by_its_joints(booth, wave):
    live = booth(rig := character("fox.glb").rig)
    live.record("body", wave)
    before, tail = live.flat(), rig.skeleton.find("b_Tail01_012")
    assert "b_Tail01_012" in live.desk.state().offered
    layer = live.record("head", wave[100:])
    after = live.flat()
    assert tail not in layer.joints
    assert degrees(after, before).max() > 5
    assert np.array_equal(others(layer, after), others(layer, before))


def test_a_bag_gives_the_same_poses_though_its_backdrops_were_late_and_its_character_changed(
    booth, wave, mannequin, tmp_path
):
    live = booth()
    live.record("legs,head", wave[:120])
    live.desk.play(PlayLayers(0.3, speed=0.25))
    live.record("arms", wave[120:])
    edits.clear(live.project)
    live.log.append(other := character("mixamo.glb").rig)
    live.performer.change_rig(other)
    live.desk.hear_rig(other)
    live.settle()
    live.record("head", wave[:60])
    live.perform(wave[:30])
    live.desk.close()
    live.perform(wave[:30])
    topics, time = {HandFrame: RAW_HANDS, Pose: POSE, BasePose: BASE_POSE, type(other): RIG}, 0
    with Writer(tmp_path / "bag", version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        ends = {
            kind: writer.add_connection(f"/puppet/{topic.name}", topic.ros_type, typestore=TYPES)
            for kind, topic in topics.items()
        }
        for value in live.log:
            kind, topic = type(value), topics[type(value)]
            time = value.stamp if kind is HandFrame else time + 1
            data = TYPES.serialize_cdr(topic.encode(value, build), topic.ros_type)
            writer.write(ends[kind], time + 2 * 10**9 * (kind is BasePose), data)
    tuning = Tuning().choosing({"settle_time": 0.1})
    difference = compare(Performance(open_bag(tmp_path / "bag")), mannequin, tuning)
    assert difference.compared == sum(isinstance(value, Pose) for value in live.log)
    assert difference.millimetres < 0.001


def test_what_cannot_be_recorded_is_refused(booth):
    with pytest.raises(PuppetError, match="nothing is armed"):
        (desk := booth().desk).record(0.0)
    with pytest.raises(PuppetError, match=r"within the layers' 0\.00 s"):
        desk.punch(Punch(1, 2))
    with pytest.raises(PuppetError, match="flatten or delete"):
        Stack(1, [Layer(n, "", [], [0], 0, 1) for n in range(MOST_LAYERS)]).room(1)
