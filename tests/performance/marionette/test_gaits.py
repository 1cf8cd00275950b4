"""Walking, running and jumping with weight, on the flat and off it."""

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.performance.marionette.walking.ground import ground_of
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.performance.marionette import gait
from tests.performance.marionette.strides import curves, jumps, strides
from tests.performance.marionette.test_walking import require_sound
from tests.support.data import character
from tests.support.hands import RATE
from tests.support.walks import course, flick, going, height_of_course, measured, push_for, steered

# Of three captured walks on the mannequin, whose leg is 0.8 m long.
CAPTURED = {
    "pelvis rise": (41, 59),
    "pelvis surge": (20, 46),
    "pelvis tilt": (2, 5),
    "chest pitch": (2.6, 3.7),
    "head pitch": (2, 4.5),
    "yaw correlation": (-0.7, 0.2),
    "least knee bend": (9, 14),
    "step": (0.75, 0.83),
}


def flights(script):
    return [*jumps(script.rig, np.arange(len(script.poses)) / RATE, script.poses)]


@pytest.mark.parametrize(
    ("name", "speed"), [("mannequin", 1), ("kenney_zombie.glb", 1), ("kaykit_knight.glb", 0.7)]
)
def test_the_walk_is_within_the_ranges_of_captured_ones(name, speed):
    rig = character(name).rig
    found = measured(going(rig, speed))
    for measure, (low, high) in CAPTURED.items():
        size = rig.leg_length / 0.8 if measure in ("pelvis rise", "pelvis surge") else 1
        high += 2 * (
            measure == "least knee bend" and rig.collision_shapes.heel[1] > 0
        )  # a soft heel gives
        assert low <= found[measure] / size <= high, measure


def test_no_two_strides_are_alike_and_a_seed_repeats_them(mannequin):
    first, again, other = (np.array(going(mannequin, 1, seed=seed).poses) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert abs(first - other)[..., :3].max() > 0.01
    each = [*strides(mannequin, np.arange(450) / RATE, first[-450:])]
    left, right = (
        np.array([np.ptp(s[f"{side} arm"][:, 0]) for s in each]) for side in ("left", "right")
    )
    assert np.ptp(left) > 0.002
    assert left.mean() > 1.05 * right.mean()


def test_it_leans_into_a_start_a_turn_and_a_stop(mannequin):
    script = steered(mannequin).move("right", 0.1, 0.5, offset=(0.08, 0, 0))
    assert script.rotation(mannequin.chest)[1] > 6
    script.wait(1).move("right", 0.1, 0.5, offset=(0, 0, 0))
    assert script.rotation(mannequin.chest)[1] < -3
    script.move("right", 0.3, 4, offset=(0.14, 0.08, 0))
    assert curves(mannequin, script.poses[-70:])["chest roll"].mean() < -7


@pytest.mark.parametrize("name", ["mannequin", "mixamo.glb"])
def test_pushing_farther_goes_from_a_walk_to_a_run_with_no_pop(name):
    rig = character(name).rig
    script = steered(rig).move("right", 5, 1.5, offset=(0.14, 0, 0))
    assert measured(script, 1.4)["speed"] == pytest.approx(4.15, abs=0.2)
    toes = np.minimum(script.path("leftToes"), script.path("rightToes"))[:, 2]
    aloft = toes > toes[0] + 0.04
    assert not aloft[:250].any()
    assert 0.25 < aloft[-140:].mean() < 0.55
    script.move("right", 0.1, 4, offset=(0, 0, 0))
    assert abs(np.diff(script.path("hips"), 2, axis=0)).max() * RATE**2 < 45
    assert np.ptp(script.poses[-10:], axis=0).max() < 0.002
    require_sound(name, script.poses, 1500)


def test_a_tilt_steps_sideways_and_a_low_hand_sneaks(mannequin):
    script = steered(mannequin).move("right", 0.3, 2.5, angles=(-40, 0, 0))
    assert script.at("hips")[1] > 0.7 > 0.1 > abs(script.at("hips")[0])
    assert (script.path("leftFoot") - script.path("rightFoot"))[:, 1].min() > 0.11
    script.move("right", 0.5, 5, angles=(0, 0, 0), offset=(0.08, 0, -0.07))
    found = measured(script)
    assert (found["speed"] < 0.75, found["lean"] > 20, found["elbow bend"] > 70) == (True,) * 3
    assert curves(mannequin, script.poses[-200:])["foot pitch"].min() > 0  # on its toes
    require_sound("mannequin", script.poses)


def test_a_jump_takes_its_crouch_height_and_distance_from_the_hand(mannequin):
    script, ends = steered(mannequin), []
    for depth, seconds, ahead in ((0, 0.18, 0), (0.08, 0.2, 0), (0.08, 0.12, 0), (0.08, 0.2, 0.07)):
        ends.append(flick(script.move("right", 0.4, 0.4, offset=(0, 0, -depth)), seconds, ahead))
    hop, jump, high, long = found = flights(script)
    assert hop["height"] + 100 < jump["height"] < high["height"] - 150
    assert hop["crouch"] < 60 < 180 < jump["crouch"]
    assert max(hop["distance"], jump["distance"]) < 150 < 700 < long["distance"]
    for one, ended in zip(found, ends, strict=True):
        assert one["gravity"] == pytest.approx(9.81, abs=0.1)
        assert one["take-off"] - ended < 0.1
        assert one["give"] > 100
    require_sound("mannequin", script.poses, 2000)


def test_it_jumps_from_a_run_and_runs_on(mannequin):
    flick(script := going(mannequin, 4, 2.5), 0.1)
    (leap,) = flights(script)
    assert (leap["gravity"], leap["distance"] / leap["flight"]) == pytest.approx(
        (9.81, 4000), rel=0.06
    )
    assert np.diff(script.path("hips")[-200:, 0]).min() * RATE > 3.2
    require_sound("mannequin", script.poses, 2000)


def over_the_course(script):
    """Each sole, (frames, points, 3), with its heights from the ground."""
    moves = gait.matrices(script.rig, np.array(script.poses, float))
    for sole in gait.soles(character("mannequin"), moves):
        sole[..., 2] -= height_of_course(sole[..., 0])
        yield sole


@pytest.mark.parametrize("speed", [0.8, 1.1, 2.5])
def test_feet_land_on_stairs_and_slopes(mannequin, speed):
    script = steered(mannequin)
    script.performer.balance.stand_on(ground_of(course()))
    script.move("right", 0.2, 9.5 / speed + 1, offset=push_for(mannequin, speed))
    assert script.path("hips")[:, 2].max() > script.at("hips", 0)[2] + 0.55
    for sole in over_the_course(script):
        lowest = sole[..., 2].min(axis=1)
        assert lowest.min() > -0.002
        assert np.diff(np.flatnonzero(lowest < 0.002)).max() < 0.9 * RATE  # it never hovers
        assert gait.contact_slide(sole) < 0.0015


@pytest.mark.parametrize("seconds", [2.3, 7.3])
def test_it_stands_on_a_stair_or_a_slope_as_a_marionette_too(mannequin, seconds):
    script = steered(mannequin)
    script.performer.balance.stand_on(ground_of(course()))
    script.move("right", 0.2, seconds, offset=push_for(mannequin, 0.8))
    script.performer.mapper.configure(Tuning().mapper)
    script.wait(6)
    assert height_of_course(script.at("hips")[0]) > 0.1
    for sole in over_the_course(script):
        assert abs(sole[-100:, :, 2].min(axis=1)).max() < 0.003


def test_ground_that_cannot_be_stood_on_is_left_out_and_too_much_is_refused():
    wall, broken = [(0, 0, 0), (0, 1, 0), (0, 0, 1)], [(0, 0, 0), (1, 0, np.nan), (0, 1, 0)]
    floor = [(0, 0, 0), (0, 1, 0), (1, 0, 0)]
    assert len(ground_of(np.array([wall, broken, floor, [(0, 0, 0)] * 3])).triangles) == 1
    for count in (60_000, 1000):
        with pytest.raises(PuppetError, match="triangles"):
            ground_of(np.array([floor] * count))
