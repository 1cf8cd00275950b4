from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.posing.grab import ROTATE
from hand_puppet_nodes.posing.motions import refitted
from hand_puppet_nodes.posing.timeline import MOST_KEYS
from tests.support.data import HUMANOIDS
from tests.support.posing import Animator, body_of


def test_it_starts_at_rest_and_a_release_makes_or_edits_the_key_at_the_cursor():
    animator = Animator()
    timeline, rest = animator.timeline, animator.body.rig.skeleton.positions
    assert (timeline.length / timeline.fps, animator.player.frames) == (5, [0])
    assert animator.body.pose(animator.local_pose())[:, :3] == pytest.approx(rest, abs=1e-6)
    animator.seek(30)
    start = animator.at("leftHand")
    for _ in range(2):
        animator.drag("leftHand", (0.1, -0.1, 0))
    assert animator.player.frames == [0, 30]
    assert animator.at("leftHand", 0) == pytest.approx(start)
    assert animator.at("leftHand", 120) == pytest.approx(np.add(start, (0.2, -0.2, 0)), abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "fraction"), [("stepped", 0), ("linear", 0.25), ("eased", 0.15625)]
)
def test_each_key_has_its_own_interpolation(kind, fraction):
    animator = Animator()
    for frame, angles in ((20, (0, 0, 70)), (40, (80, 30, 0)), (60, (0, 50, 0))):
        animator.seek(frame)
        animator.drag("head", angles=angles, control=ROTATE)
    animator.edit("", lambda timeline: timeline.interpolated([20], kind))

    def head(frame):
        return Rotation.from_quat(animator.player.local_pose(frame)[animator.joints("head")[0]])

    for frame, part in ((20, fraction), (40, 0.15625)):
        slerp = Slerp([0, 1], Rotation.concatenate([head(frame), head(frame + 20)]))
        assert head(frame + 5).approx_equal(slerp(part), 1e-6)


@pytest.mark.parametrize("name", ["mannequin", *HUMANOIDS])
def test_planted_feet_stay_between_keys_and_a_lifted_one_travels(name):
    animator = Animator(name).crouch_and_wave()
    animator.seek(120)
    animator.drag("rightFoot", (0.3, 0, 0.2))
    left, right = (
        np.array([animator.at(foot, frame) for frame in range(0, 121, 2)])
        for foot in ("leftFoot", "rightFoot")
    )
    assert max(np.ptp(left, axis=0).max(), np.ptp(right[:49], axis=0).max()) < 1e-3
    assert 0.05 < right[54, 0] - right[0, 0] < 0.25


def test_a_key_of_the_selected_parts_leaves_the_others_moving():
    animator = Animator()
    animator.seek(40)
    animator.drag("leftHand", (0.3, -0.3, 0))
    path = np.array([animator.at("leftHand", frame) for frame in range(41)])
    animator.key_selected = True
    animator.seek(10)
    animator.drag("rightHand", (0.3, 0.3, 0))
    assert [mark.whole for mark in animator.timeline.marks] == [True, False, True]
    assert [animator.at("leftHand", frame) for frame in range(41)] == pytest.approx(path)


@pytest.mark.parametrize(
    ("part", "by", "angles", "control"),
    [("hips", (0.3, 0, 0), (0, 0, 0), ""), ("spine", (0, 0, 0), (0, 40, 0), ROTATE)],
)
def test_a_partial_key_between_two_alike_plays_as_it_was_held(part, by, angles, control):
    animator = Animator()
    animator.seek(40)
    animator.key([])
    animator.key_selected, animator.floor_lock = True, False
    animator.seek(20)
    held = animator.drag(part, by, angles, control=control)[-1]
    assert animator.local_pose() == pytest.approx(held, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        (lambda t: t.deleted([24, 72]), ([0, 48, 96], 120)),
        (lambda t: t.moved([24, 48], 24, copy=False), ([0, 48, 72, 96], 120)),
        (lambda t: t.moved([0], 130, copy=True), ([0, 24, 48, 72, 96, 130], 130)),
        (lambda t: t.moved([24], -24, copy=False), ([0, 48, 72, 96], 120)),
        (lambda t: t.lasting(10, stretch=True), ([0, 48, 96, 144, 192], 240)),
        (lambda t: t.lasting(4, stretch=False), ([0, 24, 48, 72, 96], 96)),
        (lambda t: t.at_rate(30), ([0, 30, 60, 90, 120], 150)),
        (lambda t: t.deleted([0]), "cannot be deleted"),
        (lambda t: t.deleted([24, 25]), "no key at frame 25"),
        (lambda t: t.moved([0], 1, copy=False), "cannot be moved"),
        (lambda t: t.moved([24], -25, copy=False), "before the start"),
        (lambda t: t.moved([24], 10**6, copy=False), "at most 60 minutes"),
        (lambda t: t.lasting(3, stretch=False), "there is a key at 4.00 s"),
        (lambda t: t.lasting(0.1, stretch=True), "would land on the one before"),
        (lambda t: replace(t, keys=t.keys[:1] * (MOST_KEYS + 1)), "at most 10,000 keys"),
    ],
)
def test_an_edit_of_the_keys_is_made_or_refused_whole(change, outcome):
    animator = Animator().crouch_and_wave()
    if isinstance(outcome, str):
        with pytest.raises(PuppetError, match=outcome):
            animator.edit("", change)
        outcome = [0, 24, 48, 72, 96], 120
    else:
        animator.edit("", change)
    assert (animator.player.frames, animator.timeline.length) == outcome


def test_onion_skins_and_paths_show_the_keys_round_the_cursor():
    animator = Animator().crouch_and_wave()
    animator.seek(72)
    (hand,) = animator.selected
    (guides,) = filter(None, (animator.guide.news(72, [hand]) for _ in range(20)))
    assert [[one.frame for one in side] for side in (guides.before, guides.after)] == [
        [48, 24],
        [96],
    ]
    place = pytest.approx(animator.at("leftHand", 48) * animator.leg, abs=1e-3)
    assert np.reshape(guides.before[0].joints, (-1, 7))[hand, :3] == place
    assert guides.paths[0].points[guides.paths[0].frames.index(48)] == place


@pytest.mark.parametrize("name", ["mixamo.glb", "kenney_zombie.glb"])
def test_keys_carry_over_to_another_character(name):
    first = Animator().crouch_and_wave()
    second = Animator(name, refitted(first.timeline, first.body, body_of(name)))
    assert second.player.frames == first.player.frames
    for frame in first.player.frames:
        a, b = (
            one.at("leftHand", frame) - one.at("leftLowerArm", frame) for one in (first, second)
        )
        assert a @ b / np.linalg.norm(a) / np.linalg.norm(b) > np.cos(np.radians(2))
        assert second.at("leftFoot", frame) == pytest.approx(second.at("leftFoot", 0), abs=1e-3)
    assert second.at("hips", 24)[2] < second.at("hips", 0)[2] - 0.2
    kneeling = refitted(Animator().kneel().timeline, first.body, second.body)
    assert Animator(name, kneeling).lowest() == pytest.approx(0, abs=1e-3)
