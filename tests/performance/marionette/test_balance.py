from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.marionette.tracking import SPRING, follow, hold
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import recording
from tests.support.hands import BENT, FLAT, RAISED, RATE, STEP, Script
from tests.support.motion import foot_slide, rotation_steps

# Segment ends and mass shares after Winter, "Biomechanics and Motor Control of Human Movement".
SEGMENTS = [("head", "head", 0.081)] + [
    (side + start, side + end, weight)
    for side in ("left", "right")
    for start, end, weight in (
        *(
            ("UpperLeg", "UpperArm", 0.497 / 2),
            ("UpperArm", "LowerArm", 0.028),
            ("LowerArm", "Hand", 0.022),
        ),
        *(("UpperLeg", "LowerLeg", 0.1), ("LowerLeg", "Foot", 0.0465), ("Foot", "Toes", 0.0145)),
    )
]


def wild(rig, seed):
    """Both hands thrown about at random, faster and farther than anyone would."""
    random, script = np.random.default_rng(seed), Script(rig).enter("right").enter("left").wait()
    for _ in range(36):
        index, middle = random.choice([BENT, FLAT, RAISED], 2)
        state = {"offset": random.uniform(-0.2, 0.2, 3), "angles": random.uniform(-70, 70, 3)}
        seconds, rest = random.uniform(0.1, 0.6), random.choice([0, 0.5])
        script.move(
            random.choice(["left", "right"]), seconds, rest, index=index, middle=middle, **state
        )
    return script


@pytest.mark.parametrize("seed", [1, 2])
def test_wild_hands_leave_the_puppet_planted_balanced_and_smooth(any_rig, seed):
    rig, script = any_rig, wild(any_rig, seed)
    poses, size = np.array(script.poses, float), any_rig.leg_length
    assert poses[:, rig.skeleton.subtree(rig.roles["hips"]), 2].min() > -1e-5
    assert rotation_steps(poses).max() * RATE < 2000  # degrees a second
    for ankle in rig.pair("Foot"):
        foot = poses[:, rig.skeleton.subtree(ankle), :3]
        assert np.ptp(foot[:, 0, 2]) > 0.1 * size
        assert foot_slide(foot, foot[:, 0, 2], 0.01 * size) < 0.001

    mass = sum(weight * (script.path(a) + script.path(b)) / 2 for a, b, weight in SEGMENTS)
    sole = rig.collision_shapes.left_foot
    ahead = sole.centre[0] - rig.skeleton.positions[rig.roles["leftFoot"], 0]
    corners = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * sole.half[:2] + (ahead, 0)
    for ankles, centre in zip(poses[::5, list(rig.pair("Foot"))], mass[::5], strict=True):
        planted = ankles[ankles[:, 2] < ankles[:, 2].min() + 1e-4]
        edges = ConvexHull(np.vstack([ankle[:2] + corners for ankle in planted])).equations
        assert (edges[:, :2] @ centre[:2] + edges[:, 2]).max() < 0.02 * size


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_arms_stay_out_of_the_trunk(mannequin, seed):
    script = wild(mannequin, seed)
    low, axis = script.path("hips"), script.path("neck") - script.path("hips")
    for side in ("left", "right"):
        elbow, wrist = script.path(side + "LowerArm"), script.path(side + "Hand")
        for point in (elbow, (elbow + wrist) / 2, wrist):
            along = np.clip(((point - low) * axis).sum(1) / (axis * axis).sum(1), 0, 0.9)
            assert np.linalg.norm(point - low - along[:, None] * axis, axis=1).min() > 0.095


def test_a_hand_drawn_across_the_body_passes_in_front_of_it(mannequin):
    script = Script(mannequin, {"view": "back"}).enter("left", index=BENT).wait()
    script.move("left", offset=(-0.02, -0.06, 0.02))
    x, y, _ = script.at("leftHand") - script.at("hips")
    assert x > 0.1
    assert y < 0.08


def test_a_dropped_frame_is_invisible(mannequin):
    script = Script(mannequin).enter("right").enter("left").wait()
    script.move("right", offset=(0, 0.03, -0.06), index=RAISED).move("left", offset=(0, 0.04, 0.15))
    frames = [
        replace(f, hands=()) if n in (190, 300, 390) else f for n, f in enumerate(script.frames)
    ]
    poses = Performer(mannequin, Tuning()).perform(frames).joints
    assert abs(poses - script.poses)[..., :3].max() < 0.004


def test_lost_hands_ease_to_rest_and_return_elsewhere_with_no_jump(mannequin):
    script = Script(mannequin).enter("right").enter("left").wait()
    script.move("right", offset=(0, 0, -0.08), angles=(0, 40, 0), index=RAISED)
    script.move("left", offset=(0, 0.04, 0.15))
    lost = len(script.poses)
    script.leave("right").leave("left").wait(2)
    assert abs(script.poses[-1] - script.poses[0])[:, :3].max() < 0.01
    script.enter("right", offset=(0.1, -0.1, 0.1), angles=(20, 0, 30)).enter(
        "left", offset=(0, 0.1, -0.1)
    )
    assert abs(script.wait(2).poses[-1] - script.poses[0])[:, :3].max() < 0.03
    assert np.linalg.norm(np.diff(script.path("head")[lost:], axis=0), axis=1).max() * RATE < 1.5
    before = script.at("hips")
    assert (script.move("right", offset=(0.1, -0.1, 0.05)).at("hips") - before)[2] < -0.09


def test_a_hand_pulled_out_does_not_drag_the_puppet_with_it(mannequin):
    script = Script(mannequin).enter("right").wait().move("right", 0.4, 0, offset=(-0.25, 0, -0.1))
    assert np.ptp(script.leave("right").wait().path("hips"), axis=0).max() < 0.012


def test_after_time_runs_backwards_the_second_pass_equals_the_first(mannequin):
    performer, frames = Performer(mannequin, Tuning()), recording("v1_two_hands_unlabelled.json")
    assert np.array_equal(performer.perform(frames).joints, performer.perform(frames).joints)


def test_a_late_frame_or_a_long_stall_causes_no_jump(mannequin):
    script = Script(mannequin).enter("right").wait().move("right", offset=(0, 0, -0.1))
    last = script.frames[-1]
    for stamp in (last.stamp - 5 * STEP, last.stamp, last.stamp + STEP):
        assert np.allclose(
            script.performer.step(replace(last, stamp=stamp)).joints, script.poses[-1], atol=1e-3
        )
    after_stall = script.performer.step(HandFrame(last.stamp + 10**12, "")).joints
    assert abs(after_stall - script.poses[-1])[0, 2] < 0.03


def test_tracking_keeps_to_its_speed_limit_and_its_pace_at_any_frame_rate():
    ends = []
    for rate in (30, 240):
        near, far = np.zeros(2, SPRING)
        for spring in (near, far):
            hold(spring, (0.0, 0.0, 0.0), 0.1)
        ends.append([follow(near, (0.05, 0, 0), 0.1, 2.0, 1 / rate) for _ in range(rate // 10)][-1])
        path = [follow(far, (9.0, 0.0, 0.0), 0.1, 2.0, 1 / rate)[0] for _ in range(rate)]
        assert 1.5 < np.diff(path).max() * rate <= 2.0 + 1e-9
    assert np.allclose(ends, (0.05 * (1 - 3 * np.exp(-2)), 0, 0))


def test_the_demo_does_all_it_promises_and_ends_where_it_began(mannequin):
    demo, script = Demo(), Script(mannequin)
    yaws = []
    for frame in range(round(Demo().duration * RATE)):
        script.poses.append(script.performer.step(demo.frame(frame / RATE, frame * STEP)).joints)
        yaws += [script.rotation(mannequin.roles["head"])[2]] if frame % 20 == 0 else []
    raised = [
        script.path(hand)[:, 2] > script.path("head")[:, 2] for hand in ("leftHand", "rightHand")
    ]
    assert min(yaws) < -40 < 40 < max(yaws)
    assert (raised[0] != raised[1]).sum() > RATE
    assert (raised[0] & raised[1]).sum() > RATE
    for foot in ("leftFoot", "rightFoot"):
        assert (np.ptp(script.path(foot), axis=0)[[0, 2]] > 0.15).all()
    assert (script.path("head") - script.path("hips"))[:, 0].max() > 0.3
    assert abs(script.poses[-1] - script.poses[0])[:, :3].max() < 0.04
