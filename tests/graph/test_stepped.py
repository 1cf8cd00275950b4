"""Whole graphs on the local bus, with a clock that is stepped."""

import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from tests.support.bags import read_mcap
from tests.support.commands import run
from tests.support.data import ROOT
from tests.support.graph import parameters
from tests.support.hands import RAISED, Script
from tests.support.markers import marker_files
from tests.support.takes import farthest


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
    frames = script.move("right", 1, 0.5, shift=(0.03, 0, -0.08), index=RAISED).frames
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
    recorded = read_mcap(bag := ROOT / "tests/recordings/demo")
    stamps = {topics.RAW_HANDS.decode(cloud).stamp for _, cloud in recorded["/puppet/hands/raw"]}
    live = {
        p.stamp: p.joints
        for _, m in recorded["/puppet/pose"]
        if (p := topics.POSE.decode(m)).stamp in stamps
    }
    poses = stepped.launch(f"bag:={bag}", name="replay").collect(topics.POSE)
    stepped.until(lambda: poses and poses[-1].stamp == max(live))
    assert farthest(live, {pose.stamp: pose.joints for pose in poses}) < 1e-4
