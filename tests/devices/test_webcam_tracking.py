"""From landmarks to hands, with no detector."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.devices.webcam.shape import JOINT_OF
from hand_puppet_nodes.devices.webcam.sightings import Landmarks, Sighting
from hand_puppet_nodes.devices.webcam.tracking import WebcamTracker
from hand_puppet_nodes.performance.hands.frame import INDEX, PALM, TIPS, Side
from hand_puppet_nodes.performance.hands.model import synthetic_hand
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import data_file

STEP = 10**9 // 30
CAMERA = np.array([0.55, 0, 0.25])
FOCAL = 640 / np.tan(np.radians(65 / 2))
RAISED = Rotation.from_euler("y", -90, degrees=True)  # fingers up, and the palm to the camera
VOTES = {Side.LEFT: -0.9, Side.RIGHT: 0.9}


def posed(side, place, rotation=RAISED, flexion=(0,) * 5):
    return synthetic_hand(side, tuple(place), tuple(rotation.as_quat()), flexion)


def filmed(hand, vote=None, shrunk=1.0):
    """As a pinhole camera that faces the user sees it; the user's left is the picture's right."""
    seen = hand.joints[JOINT_OF].astype(float)
    back, left, up = (seen[0] + (seen - seen[0]) * shrunk - CAMERA).T
    ranges = np.linalg.norm([back, left, up], axis=0)
    depth = (ranges - ranges[0]) * FOCAL / -back.mean()
    points = np.stack([640 + FOCAL * left / -back, 360 - FOCAL * up / -back, depth], axis=1)
    return Landmarks(VOTES[hand.side] if vote is None else vote, points.tolist())


def tracked(sightings, step=STEP, picture=(1280, 720)):
    tracker = WebcamTracker(65, 0.55)
    return [tracker.step(Sighting(n * step, *picture, hands)) for n, hands in enumerate(sightings)]


@pytest.mark.parametrize("side", VOTES)
@pytest.mark.parametrize("place", [(0, 0, 0.25), (0.2, 0.12, 0.2), (-0.4, -0.4, 0.45)])
@pytest.mark.parametrize("angles", [(0, -90, 0), (0, 0, 0), (40, -50, 70), (180, -80, 0)])
def test_a_hand_is_found_where_it_is_and_as_it_is_turned(side, place, angles):
    rotation = Rotation.from_euler("xyz", angles, degrees=True)
    truth = posed(side, place, rotation, (0.5, -1, 0, 1, -1.5))
    (hand,) = tracked([[filmed(truth)]])[0].hands
    assert hand.side is side
    errors = hand.joints - truth.joints
    assert np.linalg.norm(errors[PALM]) < 0.04 * np.linalg.norm(place - CAMERA)
    assert np.abs(errors - errors[PALM]).max() < 0.008
    assert np.degrees((Rotation.from_quat(hand.rotation) * rotation.inv()).magnitude()) < 2


def test_depth_follows_a_hand_that_moves_and_not_one_that_only_looks_smaller_as_it_closes():
    path = np.r_[np.linspace(0, 0.2, 20), [0.2] * 15]
    moving = tracked([[filmed(posed(Side.RIGHT, (x, 0, 0.25)))] for x in path])
    assert moving[-1].hands[0].joints[PALM, 0] == pytest.approx(0.2, abs=0.01)

    closing = tracked(
        [filmed(posed(Side.RIGHT, (0, 0, 0.25), flexion=[-1.7 * shut] * 5), shrunk=1 - 0.2 * shut)]
        for shut in np.r_[np.linspace(0, 1, 8), [1] * 15]
    )
    assert max(abs(frame.hands[0].joints[PALM, 0]) for frame in closing) < 0.025  # not 0.14
    identifier = Tuning().new_identifier()
    assert not any(identifier.step(frame).hands[0].withdrawing for frame in closing)


def test_pulling_a_hand_away_quickly_still_lets_go():
    identifier, path = Tuning().new_identifier(), np.r_[[0] * 5, np.linspace(0, -0.2, 10)]
    frames = tracked([[filmed(posed(Side.RIGHT, (x, 0, 0.25)))] for x in path])
    assert [identifier.step(frame).hands[0].withdrawing for frame in frames][-6:] == [True] * 6


@pytest.mark.parametrize("first", VOTES)
def test_hands_keep_their_ids_and_sides_whatever_their_order_and_labels(first):
    hands = {side: posed(side, (0, 0.15 if side is Side.LEFT else -0.15, 0.25)) for side in VOTES}
    one, two = filmed(hands[first]), filmed(hands[first.other])
    misnamed = filmed(hands[first.other], vote=0.7 * VOTES[first])
    swapped = [filmed(hand, vote=-VOTES[side]) for side, hand in hands.items()]
    script = (
        [[one]] * 9 + [[misnamed, one]] * 2 + [[one, two]] * 9 + [[two, one], swapped, [two]] * 3
    )
    seen = {
        (hand.id, hand.side, Side.LEFT if hand.joints[PALM, 1] > 0 else Side.RIGHT)
        for frame in tracked(script)
        for hand in frame.hands
    }
    assert seen == {(1, first, first), (2, first.other, first.other)}


def test_a_dropout_keeps_the_id_and_a_wrong_first_label_is_outvoted():
    hand = posed(Side.LEFT, (0, 0, 0.25))
    here = [filmed(hand)]
    frames = tracked([[filmed(hand, 0.5)], here, [], [], here, *[[]] * 60, here])
    found = [(hand.id, hand.side) for frame in frames for hand in frame.hands]
    assert found == [(1, Side.RIGHT), (1, Side.LEFT), (1, Side.LEFT), (2, Side.LEFT)]


def test_landmarks_on_one_spot_are_no_hand():
    assert tracked([[Landmarks(1, [(5, 5, 0)] * 21)]])[0].hands == ()


@pytest.mark.parametrize("name", ["holistic_two_hands.json", "holistic_right_hand.json"])
def test_real_signing_keeps_its_sides_and_bends_its_fingers_towards_the_palm(name):
    take = json.loads(data_file(f"webcam/{name}").read_text())
    size, chance = (take["width"], take["height"]), np.random.default_rng(0)
    truths, sightings = [], []
    for number, frame in enumerate(take["frames"]):
        sides = [Side[word.upper()] for word in chance.permutation([*frame]) if frame[word]]
        # Every seventh picture is labelled the wrong way round, unless a hand has just come.
        wrong = -1 if number % 7 == 3 and truths[-1] and len(sides) == len(truths[-2]) else 1
        points = [np.multiply(frame[side.name.lower()], (1, 1, size[0])) for side in sides]
        sightings.append([*map(Landmarks, (wrong * VOTES[side] for side in sides), points)])
        truths.append(sides)
    frames = tracked(sightings, round(1e9 / take["fps"]), size)
    found = [[hand.side for hand in frame.hands] for frame in frames]
    # Once, the file puts both labels on one hand just before a wrong label; that is soon mended.
    assert sum(map(list.__ne__, found, truths)) <= 3
    assert found[-5:] == truths[-5:]
    for side in {side for sides in truths for side in sides}:
        hands = [hand for frame in frames for hand in frame.hands if hand.side is side]
        tips = [
            Rotation.from_quat(hand.rotation)
            .inv()
            .apply(hand.joints[list(TIPS[INDEX:])] - hand.joints[PALM])
            for hand in hands
        ]
        assert np.median(np.array(tips)[..., 2]) < -0.01  # the other side's would be above
        assert len({hand.id for hand in hands}) <= 3
