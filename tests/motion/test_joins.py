"""Joins and cycles, measured on the files that they write, by a player of the tests' own."""

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.motion.clip import RigClip
from tests.support.commands import run
from tests.support.data import character, data_file
from tests.support.hands import RAISED, RELAXED, Script
from tests.support.motion import Player, animated_glb

RATE = 100
FEET = ("leftFoot", "rightFoot", "leftToes", "rightToes")


def paths(path, duration, rate=RATE):
    """By name, with y up."""
    player = Player(path.read_bytes())
    return player.paths(np.arange(round(duration * rate) + 1) / rate)


def slide(places):
    """The farthest that it moves along the floor while it is within half a millimetre of it."""
    down = np.r_[False, places[:, 1] < places[:, 1].min() + 0.0005, False]
    spans = np.flatnonzero(np.diff(down)).reshape(-1, 2)
    return max(np.linalg.norm(places[a:b, ::2] - places[a, ::2], axis=1).max() for a, b in spans)


def jolts(tracks, rate=RATE):
    """The greatest change of any joint's speed at each frame, in metres a second."""
    return np.linalg.norm(np.diff([*tracks], 2, axis=1), axis=2).max(axis=0) * rate


@pytest.fixture(scope="module")
def stepped_aside(tmp_path_factory, mannequin):
    """A performance that ends crouching, with its feet in another stance."""
    script = Script(mannequin).enter("right").wait(1.2)
    script.move("right", 0.4, 0.3, index=RAISED).move("right", 0.5, 0.2, offset=(0.08, 0.05, -0.03))
    script.move("right", 0.4, 1.0, index=RELAXED)
    joints = np.array(script.poses[100:])
    clip = RigClip(np.arange(len(joints)) / RATE, joints)
    path = tmp_path_factory.mktemp("seams") / "aside.glb"
    path.write_bytes(animated_glb(character("mannequin"), clip, "Aside"))
    return path, clip.duration


def test_a_join_steps_into_the_next_stance(stepped_aside, tmp_path):
    source, duration = stepped_aside
    report = run("join", source, source, "-o", output := tmp_path / "twice.glb")
    own, both = paths(source, duration), paths(output, 2 * duration)
    assert report["duration"] == pytest.approx(2 * duration)
    assert report["seams"] == [pytest.approx(duration)]
    early = slice(0, round((duration - 0.8) * RATE))
    assert both["leftHand"][early] == pytest.approx(own["leftHand"][early], abs=1e-4)

    for foot in FEET:
        assert slide(both[foot]) < slide(own[foot]) + 0.002
        assert both[foot][:, 1].min() > own[foot][:, 1].min() - 0.001
    transition = round(duration * RATE)
    assert max(np.ptp(both[foot][transition - 30 : transition + 15, 1]) for foot in FEET) > 0.02
    assert jolts(both.values())[transition - 40 : transition + 40].max() < jolts(own.values()).max()


def test_a_cycle_on_the_spot_ends_as_it_begins(stepped_aside, tmp_path):
    source, duration = stepped_aside
    run("cycle", source, "--in-place", "-o", output := tmp_path / "cycle.glb")
    ring = paths(output, duration)
    for name, track in ring.items():
        assert track[-1] == pytest.approx(track[0], abs=1e-4), name
    twice = [np.vstack([track[-3:], track[1:3]]) for track in ring.values()]
    assert jolts(twice).max() < 0.2
    assert np.ptp(jolts(twice)) < 0.02  # the transition is like the frames beside it


def test_a_walk_gives_one_stride_that_keeps_its_pace(tmp_path):
    walk, whole = data_file("bvh/cmu_12_01_walk.bvh"), tmp_path / "whole.glb"
    seconds = run("convert", walk, "-o", whole)["duration"]
    report = run("cycle", walk, "--find", "--fps", 60, "-o", output := tmp_path / "stride.glb")
    own, ring = paths(whole, seconds), paths(output, report["duration"], 60)
    assert 1 < report["duration"] < 1.5
    assert report["added_foot_slide_mm"] < 2
    travel = ring["Hips"][-1] - ring["Hips"][0]
    pace = np.linalg.norm((own["Hips"][-1] - own["Hips"][10])[::2]) / (seconds - 0.1)
    assert np.linalg.norm(travel) / report["duration"] == pytest.approx(pace, rel=0.1)
    joints = [track for track in ring.values() if np.ptp(track, axis=0).max() > 0]
    assert np.array(joints)[:, -1] == pytest.approx(np.array(joints)[:, 0] + travel, abs=1e-4)
    twice = [np.vstack([track[-3:], track[1:3] + travel]) for track in joints]
    # The seam is at a heel's strike, which has a jolt of its own.
    moments = report["from"] + 1 / 120 + np.arange(-4, 5) / 120  # after its calibration frame
    strike = Player(whole.read_bytes()).paths(moments).values()
    assert jolts(twice, 60).max() < jolts(strike, 120).max()


def test_the_next_clip_is_turned_to_go_on_the_same_way(tmp_path):
    turn = data_file("bvh/bandai_walk_turn_left.bvh")
    report = run("join", turn, turn, "-o", output := tmp_path / "round.glb")
    hips, transition = paths(output, report["duration"], 30)["Hips"], round(report["seams"][0] * 30)
    steps = (hips[8:] - hips[:-8])[:, ::2] @ [1, 1j]
    headings = np.degrees(np.unwrap(np.angle(steps)))
    once = headings[transition - 8] - headings[0]
    assert abs(once) > 60
    assert headings[-1] - headings[0] == pytest.approx(2 * once, abs=35)
    assert abs(np.diff(headings)).max() < 8


def test_a_creature_keeps_its_paws_planted_until_they_lift(tmp_path):
    fox = data_file("rigs/fox.glb")
    report = run(
        "join", fox, "--clip", "Survey,Walk", "--blend", 2, "-o", out := tmp_path / "f.glb"
    )
    both, transition = paths(out, report["duration"], 24), round(report["seams"][0] * 24)
    hips = both["b_Hip_01"]
    assert (
        np.ptp(hips[transition - 20 : transition - 6], axis=0).max() > 0.002 * hips[0, 1]
    )  # blending
    for paw in ("b_LeftFoot02_018", "b_RightHand_08"):
        assert (
            np.ptp(both[paw][transition - 20 : transition - 9, ::2], axis=0).max()
            < 0.002 * hips[0, 1]
        )


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("join", "bvh/bandai_run.bvh"), "give two files or more"),
        (("join", "bvh/bandai_run.bvh", "bvh/mixamo.bvh"), "different skeletons; give a --char"),
        (("cycle", "bvh/bandai_run.bvh", "--blend=0"), "'blend' must be a number from 0.05 to 5"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(arguments, complaint, tmp_path):
    words = [data_file(word) if "/" in word else word for word in arguments]
    with pytest.raises(PuppetError, match=complaint):
        run(*words, "-o", tmp_path / "out.glb")
    assert not (tmp_path / "out.glb").exists()
