from dataclasses import replace

import numpy as np
import pytest

from hand_puppet_nodes.performance.hands.flexion import flexions
from hand_puppet_nodes.performance.hands.frame import INDEX, HandFrame, Side, unknown
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier
from hand_puppet_nodes.performance.hands.model import synthetic_hand
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from tests.support.data import recording
from tests.support.hands import BENT, RAISED, RELAXED, STEP, hand


def identify(frames, **settings):
    """Each frame's hands by side. A frame may be given as just its hands, at 100 Hz."""
    identifier = HandIdentifier(IdentifierSettings().updated(settings), {})
    frames = [
        f if isinstance(f, HandFrame) else HandFrame(n * STEP, "", tuple(f))
        for n, f in enumerate(frames)
    ]
    return [{one.side.name.lower(): one for one in identifier.step(f).hands} for f in frames]


def sideless(one):
    return replace(one, side=Side.UNKNOWN)


@pytest.mark.parametrize("known", [True, False])
@pytest.mark.parametrize("order", [("left", "right"), ("right", "left")])
def test_sides_never_follow_arrival_or_list_order(order, known):
    first, second = (hand(side) if known else sideless(hand(side)) for side in order)
    seen = identify([[first]] * 20 + [[first, second]] * 20 + [[second, first]] * 20)
    assert all(frame[order[0]].id == first.id for frame in seen)
    assert all(frame[order[1]].id == second.id for frame in seen[20:])


def test_a_hand_keeps_its_first_side_when_it_crosses_the_sensor():
    seen = identify([[sideless(hand("left", (0, -0.003 * n, 0)))] for n in range(100)])
    assert all(list(frame) == ["left"] for frame in seen)


def test_a_guessed_side_is_corrected_when_the_other_hand_comes():
    middle, outer = sideless(hand("right", (0, 0.17, 0))), sideless(hand("left", (0, 0.1, 0)))
    seen = identify([[middle]] * 10 + [[middle, outer]] * 60)
    assert seen[0]["left"].id == seen[-1]["right"].id == middle.id
    assert seen[-1]["left"].id == outer.id


@pytest.mark.parametrize(("lateral", "frames"), [(0.05, 10), (0.0, 100)])
def test_a_ghost_changes_neither_a_doubtful_guess_in_passing_nor_a_sure_one_ever(lateral, frames):
    real, ghost = (
        sideless(hand("right", (0, lateral, 0))),
        sideless(hand("right", (0, -0.25, 0), track=7)),
    )
    seen = identify([[real]] * 120 + [[real, ghost]] * frames + [[real]] * 50)
    assert all(frame["right"].id == real.id for frame in seen)


def test_the_unlabelled_real_take_has_a_right_and_a_left_hand():
    sides = {
        (side, one.id)
        for f in identify(recording("v1_two_hands_unlabelled.json"))
        for side, one in f.items()
    }
    assert sides == {("right", 2), ("left", 8)}


def test_a_hand_settles_after_one_second():
    settled = [frame["right"].settled for frame in identify([[hand("right")]] * 120)]
    assert settled.index(1.0) == 100
    assert settled[50] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("velocity", "discarded"),
    [((-0.25, 0, 0), True), ((-0.15, 0, 0), False), ((0.6, 0.6, 0), False)],
)
def test_only_a_quick_pull_towards_the_user_is_withdrawal(velocity, discarded):
    seen = identify([[hand("right", np.multiply(velocity, n / 100))] for n in range(30)])
    assert [frame["right"].withdrawing for frame in seen[5:]] == [discarded] * 25


def test_bunched_stamps_and_noise_are_not_withdrawal():
    random = np.random.default_rng(1)
    stamps = np.cumsum(random.choice([0, 200_000, 25_000_000], 400)).tolist()
    frames = [HandFrame(at, "", (hand("right", random.normal(0, 0.0008, 3)),)) for at in stamps]
    seen = [frame["right"] for frame in identify(frames)]
    assert not any(one.withdrawing for one in seen)
    assert max(abs(one.joints[0, 0]) for one in seen) < 0.003


def test_a_new_track_id_in_the_same_place_stays_settled_and_one_elsewhere_does_not():
    start = [[hand("right")]] * 120 + [[]] * 3
    assert identify([*start, [hand("right", track=9)]])[-1]["right"].settled == 1.0
    assert identify(start + [[hand("right", (0, 0, 0.2), track=9)]] * 20)[-1]["right"].settled < 0.3


def test_the_ghost_in_the_real_take_is_never_followed():
    assert {frame["left"].id for frame in identify(recording("orion_three_hands.json"))} == {22}


def test_a_ghost_neither_keeps_out_the_real_hand_nor_takes_a_dropped_frame():
    real, ghost = hand("right"), hand("right", (-0.3, 0, 0.25), track=7)
    seen = identify([[ghost]] * 30 + [[ghost, real]] * 130 + [[ghost]] * 2 + [[ghost, real]])
    assert {frame["right"].id for frame in seen[50:] if frame} == {real.id}
    assert seen[-1]["right"].settled == 1.0


def test_a_message_replaces_only_its_own_sources_hands():
    frames = [
        HandFrame(n * STEP, *(("a", (hand("left"),)), ("b", (hand("right"),)))[n % 2])
        for n in range(20)
    ]
    frames += [HandFrame(20 * STEP, "b"), HandFrame(60 * STEP, "b")]
    assert [len(frame) for frame in identify(frames)] == [1] + [2] * 19 + [1, 0]


@pytest.mark.parametrize(
    ("frame_id", "expected"),
    [("", (0.1, -0.12, 0.95)), ("world", (0.1, -0.12, 0.2)), ("shelf", (1.12, 0.1, 2.2))],
)
def test_mounts_carry_hands_into_the_world(frame_id, expected):
    frame = HandFrame(0, frame_id, (hand("right", (0.1, 0, 0)),))
    (seen,) = identify([frame], mounts=["shelf 1 0 2 0 0 1.5707963"])
    assert np.allclose(seen["right"].joints[0], expected, atol=1e-6)


def test_the_four_points_of_flexion():
    heights = [-0.09, -0.05, -0.03, 0.01, np.nan]
    ranges = np.tile([-0.06, -0.04, -0.01, 0.03], (5, 1))
    values = flexions(np.array([(0, 0, z) for z in heights]), ranges, False)
    np.testing.assert_allclose(values, [-1, -0.5, 0, 0.5, np.nan])


@pytest.mark.parametrize("measure", ["angle", "height"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_flexion_does_not_depend_on_how_the_hand_is_turned(side, measure):
    for rise, expected in ((BENT, -1), (RELAXED, 0), (RAISED, 1)):
        (seen,) = identify(
            [[hand(side, angles=(40, -30, 70), index=rise)]], flexion_measure=measure
        )
        assert seen[side].flexion[INDEX] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("side", [Side.LEFT, Side.RIGHT])
def test_an_unknown_rotation_is_found_from_the_knuckles(side):
    one = synthetic_hand(side, (0, 0, 0.2), (0.0, 0.0, 0.6, 0.8), [0.0] * 5)
    (seen,) = identify([[replace(one, rotation=unknown(4))]])
    assert abs(seen[side.name.lower()].rotation @ one.rotation) > np.cos(np.radians(12) / 2)


@pytest.mark.parametrize("low_pass", ["one_euro", "moving_average"])
def test_filters_calm_noise_and_ignore_a_quaternions_sign(low_pass):
    random = np.random.default_rng(2)
    hands = [hand("right", random.normal(0, 0.001, 3), (0, 0, 40)) for _ in range(300)]
    frames = [[replace(one, rotation=one.rotation * (-1) ** n)] for n, one in enumerate(hands)]
    seen = [frame["right"] for frame in identify(frames, filter=low_pass)]
    assert np.std([one.joints[0, 0] for one in seen[50:]]) < 0.0005
    assert all(abs(one.rotation @ hands[0].rotation) > 0.9999 for one in seen)
