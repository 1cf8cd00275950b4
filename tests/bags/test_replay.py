"""Bags as performances, offline."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from hand_puppet_nodes.bags.programme import Programme
from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.replay import Performance, timed
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.regression import compare
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.rig.skeleton import RigPose
from tests.support.bags import write_hands
from tests.support.commands import handpuppet
from tests.support.data import ROOT, data_file, recording
from tests.support.graph import parameters
from tests.support.hands import Script
from tests.support.motion import Player

BAGS = sorted(path.parent for path in (ROOT / "tests/recordings").glob("*/metadata.yaml"))


@pytest.fixture(scope="module")
def crouch(mannequin):
    return Script(mannequin).enter("right").wait(1.1).move("right", 0.3, 0.3, offset=(0, 0, -0.08))


def test_the_kept_bags_still_give_their_poses():
    assert BAGS
    for bag in BAGS:
        result = handpuppet("bag", "check", bag, "--json")
        assert result.returncode == 0, result.stderr
        assert json.loads(result.stdout)["frames_compared"] > 100


def test_a_check_fails_and_says_where_when_the_poses_differ(tmp_path):
    other = parameters(tmp_path, "balance_controller", track_time=0.061).partition(":=")[2]
    result = handpuppet("bag", "check", BAGS[0], "--params-file", other)
    assert (result.returncode, "mm from where it was recorded" in result.stderr) == (1, True)


def test_a_pose_that_is_not_a_number_fails_a_check(mannequin, monkeypatch):
    nan = np.full((len(mannequin.skeleton.names), 7), np.nan)
    monkeypatch.setattr(IkSolver, "step", lambda _, goals: RigPose(goals.stamp, 0, nan))
    assert compare(Performance(open_bag(BAGS[0])), mannequin, Tuning()).millimetres == np.inf


@pytest.mark.parametrize("command", ["perform x -o {}/a.glb", "inspect {}", "bag repair x -o {}"])
def test_a_path_that_the_system_refuses_gets_one_line(command):
    (line,) = handpuppet(*command.format("long" * 100).split()).stderr.splitlines()
    assert line.endswith("File name too long")


def test_perform_gives_the_same_from_a_bag_as_from_its_leap_recording(tmp_path):
    name = "v1_two_hands_unlabelled.json"
    bag = write_hands(tmp_path / "bag", recording(name))
    for source, output in ((bag, "a.glb"), (data_file(f"leap/{name}"), "b.glb")):
        assert handpuppet("perform", source, "-o", tmp_path / output).returncode == 0
    a, b = (Player((tmp_path / output).read_bytes()) for output in ("a.glb", "b.glb"))
    assert np.array_equal(a.times, b.times)
    ours, theirs = a.matrices(a.times), b.matrices(b.times)
    assert max(abs(ours[node] - theirs[node]).max() for node in ours) < 1e-5


def test_identify_takes_a_bag_too(tmp_path):
    frames = [replace(frame, stamp=frame.stamp + 10**18) for frame in recording("pinch.json")]
    bag = write_hands(tmp_path / "bag", frames)
    for source, output in ((bag, "a.csv"), (data_file("leap/pinch.json"), "b.csv")):
        assert handpuppet("identify", source, "-o", tmp_path / output).returncode == 0
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_the_puppet_relaxes_through_a_gap_and_a_looped_recording_goes_on(mannequin, crouch):
    later = [replace(frame, stamp=frame.stamp + 6 * 10**9) for frame in crouch.frames]
    clip = Performer(mannequin, Tuning()).perform([*crouch.frames, *later, *crouch.frames])
    hips = clip.joints[:, mannequin.roles["hips"], 2]
    assert 0 < np.diff(clip.times).min() < np.diff(clip.times).max() < 0.3
    assert hips[np.searchsorted(clip.times, [1.69, 5.9])] == pytest.approx(
        [hips[-1], hips[0]], abs=1e-3
    )
    assert hips[0] - hips[-1] > 0.1


@pytest.mark.parametrize("offset", [0, -(10**13)])
def test_two_clocks_at_once_do_not_set_off_a_flood_of_idle_frames(mannequin, crouch, offset):
    early = [replace(frame, stamp=frame.stamp + offset) for frame in crouch.frames]
    later = [replace(frame, stamp=frame.stamp + 100 * 10**9) for frame in crouch.frames]
    mixed = [frame for pair in zip(early, later, strict=True) for frame in pair]
    assert len([*Performer(mannequin, Tuning()).poses([*later, *mixed])]) == 3 * len(later)


def test_a_stall_of_the_recorder_is_not_replayed_as_silence(tmp_path, crouch):
    def stall(frame):
        return 1_500_000_000 - frame.stamp if 10**9 < frame.stamp < 1_500_000_000 else 0

    bag = open_bag(write_hands(tmp_path / "bag", crouch.frames, delay=stall))
    times = [time for time, _ in timed(bag, [], bag.channels)]
    assert (len(times), max(b - a for a, b in pairwise(times)) < 0.15e9) == (170, True)


def test_a_cue_that_was_recorded_late_is_sent_by_its_frames_stamp():
    bag = open_bag(ROOT / "tests/recordings/demo")

    def read(wanted):
        for entry in bag.read(wanted):
            late = entry.channel.topic.endswith("/settings")
            yield entry._replace(time=entry.time + late * 10**9)

    prompt, late = Performance(bag), Performance(replace(bag, read=read))
    assert prompt.changes
    for (time, _), (again, _) in zip(prompt.changes, late.changes, strict=True):
        assert abs(again - time) < 0.1e9


def test_whose_hands_and_which_topics(tmp_path, crouch):
    topics = ["/a/hands/raw", "/b/c/hands/raw", "/b/c/pose", "/other"]
    bag = open_bag(write_hands(tmp_path / "bag", crouch.frames[:2], topics))
    with pytest.raises(PuppetError, match="several puppets; give the namespace of one: /a/, /b/c/"):
        Performance(bag)
    with pytest.raises(PuppetError, match="has no topic 'x'; there are /a/hands/raw"):
        Programme(bag, "x", None)
    with pytest.raises(PuppetError, match=r"has no hands/raw; its topics are .*/topic"):
        Performance(open_bag(data_file("bags/talker_mcap")))

    def played(chosen="", namespace=None, running=False):
        return sorted(Programme(bag, chosen, namespace).names(lambda _: running).values())

    assert played() == topics
    assert played(running=True) == played(namespace="/a") == [*topics[:2], "/other"]
    assert played("pose,/other", running=True) == topics[2:]
    single = open_bag(write_hands(tmp_path / "one", crouch.frames[:2], topics[1:]))
    assert [*Programme(single, "", "/new").names(bool).values()] == ["/new/hands/raw", "/other"]
