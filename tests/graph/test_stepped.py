"""Whole graphs on the local bus, with a clock that is stepped."""

import json

import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.fields import Points
from hand_puppet_nodes.performance.hands.frame import HandFrame
from tests.support.bags import build, read_mcap
from tests.support.commands import run
from tests.support.data import ROOT, data_file
from tests.support.graph import parameters
from tests.support.hands import BENT, FLAT, RAISED, RELAXED, STEP, Script, hand
from tests.support.markers import marker_files
from tests.support.performance import Performance
from tests.support.takes import farthest

KEPT = ROOT / "tests/recordings/demo"


def kept_poses():
    recorded = read_mcap(KEPT)
    stamps = {topics.RAW_HANDS.decode(cloud).stamp for _, cloud in recorded["/puppet/hands/raw"]}
    poses = (topics.POSE.decode(cloud) for _, cloud in recorded["/puppet/pose"])
    return {pose.stamp: pose.joints for pose in poses if pose.stamp in stamps}


@pytest.mark.parametrize("name", ["live", "posing", "vr", "deform", "duet"])
def test_a_launch_file_runs_and_every_node_reports(stepped, name):
    given = {"duet": ["port:=0", "open_browser:=false"]}.get(name, [])
    statuses, poses = stepped.launch(*given, name=name).statuses(), stepped.collect(topics.POSE)
    stepped.run(2.1)
    assert poses
    assert statuses.keys() == {node.name for node in stepped.bus.nodes}
    assert {(one.level < Level.ERROR, one.values["drops"]) for one in statuses.values()} == {
        (True, "0")
    }


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_bag_gives_the_live_poses_again_with_every_change(stepped, tmp_path, mannequin, storage):
    everything = parameters(tmp_path, "bag_recorder", topics="all")
    poses = stepped.launch("record:=bag", f"storage:={storage}", everything).collect(topics.POSE)
    script = Script(mannequin).enter("right").wait(1.1)
    frames = script.move("right", 1, 0.5, offset=(0.03, 0, -0.08), index=RAISED).frames
    stepped.run(0.5)
    stamps = stepped.perform(frames[:-90])
    assert stepped.set("puppet_mapper", body_scale=4.5).ok
    stepped.send(topics.VIEW, topics.View(stepped.node.now(), (0.0,) * 3, (0.0, 0.0, 0.0, 1.0)))
    stamps += stepped.perform(frames[-90:])
    live = {pose.stamp: pose.joints for pose in poses if pose.stamp in stamps}
    assert (len(live), np.ptp([*live.values()], axis=0).max() > 0.2) == (len(frames), True)

    replayed = stepped.launch("bag:=bag", "namespace:=again", name="replay").collect(topics.POSE)
    stepped.until(lambda: replayed and replayed[-1].stamp == stamps[-1])
    assert farthest(live, {pose.stamp: pose.joints for pose in replayed}) < 1e-4
    assert run("bag", "check", tmp_path / "bag")["frames_compared"] >= len(frames)
    with Reader(tmp_path / "bag") as reader:
        assert {"/tf", "/diagnostics", "/puppet/rig", "/puppet/goals"} <= reader.topics.keys()
    if storage == "mcap":  # as another library reads it
        names = {s.name for _, m in read_mcap(tmp_path / "bag")["/diagnostics"] for s in m.status}
        assert "/puppet/ik_solver" in names


def test_the_fingers_launch_file_runs_and_the_skeleton_can_be_recorded(stepped, tmp_path):
    named = parameters(tmp_path, "bag_recorder", topics="markers,skeleton")
    stepped.launch(*marker_files(tmp_path), "record:=bag", named, name="fingers")
    hands = stepped.collect(topics.HANDS)
    stepped.until(lambda: hands and hands[-1].hands)
    stepped.run(0.1)
    stepped.close()
    recorded = read_mcap(tmp_path / "bag")
    assert recorded["/puppet/markers"][-1][1].width == 24
    lines, spheres = recorded["/puppet/skeleton"][-1][1].markers
    assert len(lines.points) == 2 * (len(spheres.points) - 1) > 20


def test_a_bag_that_ros_recorded_plays(stepped):
    live = kept_poses()
    poses = stepped.launch(f"bag:={KEPT}", name="replay").collect(topics.POSE)
    stepped.until(lambda: poses and poses[-1].stamp == max(live))
    assert farthest(live, {pose.stamp: pose.joints for pose in poses}) < 1e-4


def test_a_bag_as_the_source_and_on_another_character(stepped):
    live, poses = kept_poses(), stepped.launch(f"source:={KEPT}").collect(topics.POSE)
    stepped.until(lambda: poses and poses[-1].stamp == max(live))
    assert farthest(live, {pose.stamp: pose.joints for pose in poses}) < 1e-4
    assert stepped.set("ik_solver", character=str(data_file("rigs/kenney_zombie.glb"))).ok
    rig, later = stepped.json(topics.RIG), sorted(live)[60:70]
    stepped.until(lambda: poses[-1].stamp in later)  # the next loop keeps it
    assert (rig()["name"], poses[-1].rig) == ("kenney_zombie.glb", rig()["id"])


def test_the_poses_through_a_sources_silence_are_the_same_offline(stepped, tmp_path, mannequin):
    poses = stepped.launch("record:=bag").collect(topics.POSE)
    crouch = (
        Script(mannequin).enter("right").wait(1.1).move("right", 0.3, 0.1, offset=(0, 0, -0.08))
    )
    for _ in range(2):
        stepped.perform(crouch.frames[::5])
        stepped.run(0.8)
    stepped.close()
    assert np.ptp([pose.joints for pose in poses], axis=0).max() > 0.1
    compared = run("bag", "check", tmp_path / "bag")["frames_compared"]
    assert compared > 2 * len(crouch.frames[::5]) + 10


def test_the_live_graph_and_perform_give_the_same_poses(stepped, tmp_path):
    stepped.launch(*(performance := Performance(tmp_path)).arguments)
    raw, poses = map(stepped.collect, (topics.RAW_HANDS, topics.POSE))
    stepped.until(lambda: raw and not raw[-1].hands and any(frame.hands for frame in raw))
    heard = [(pose.stamp, pose.rig, pose.joints) for pose in poses]
    performance.check([one.stamp for one in raw if one.hands], heard, stepped.json(topics.RIG)())


def test_guided_calibration_is_saved_and_used(stepped, tmp_path):
    stepped.launch(parameters(tmp_path, "hand_identifier", calibration_file="c.json"))
    progress, hands = stepped.json(topics.CALIBRATION), stepped.collect(topics.HANDS)
    stepped.do("hand_identifier/calibrate")
    rises = [RELAXED] * 60 + [FLAT] * 60 + [BENT] * 63 + [FLAT] * 20
    shapes = [(hand("right", index=rise, middle=rise),) for rise in rises]
    stepped.perform([HandFrame(5 * n * STEP, "", shape) for n, shape in enumerate(shapes)])
    assert progress()["step"] == "done"
    assert json.loads((tmp_path / "c.json").read_text())["version"] == 1
    sent = Points(topics.HANDS.encode(hands[-1], build), ()).columns(["joint", "flexion"])
    assert dict(sent)[10] == pytest.approx(1, abs=0.02)
