from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.formats.rig_motion import footage_of, roles_in
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.motion.actor import FOOT_PARTS, MocapActor
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.motion.contacts import detect, foot_slide, in_seconds
from hand_puppet_nodes.motion.in_place import without_travel
from hand_puppet_nodes.performance.hands.frame import PALM, Hand, HandFrame, Side, unknown
from hand_puppet_nodes.performance.marionette.balance import BalanceController
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.performance.marionette.settings import BalanceSettings
from hand_puppet_nodes.performance.marionette.walking.mark import STANDS_AT, mark_goal
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.performance.marionette import gait
from tests.support.data import HUMANOIDS, character
from tests.support.hands import BENT, RAISED, RATE, RELAXED, STEP, Script
from tests.support.motion import Player, animated_glb, rotation_steps
from tests.support.steering_hand import FigureOfEight

AHEAD, LEFT, CENTRE = (0.08, 0, 0), (0, 0.08, 0), (0, 0, 0)

# Their skin bends as the ankle or the toes do.
SOFT_SOLES = {
    "cryptovoxels.vrm": 0.0022,
    "kenney_zombie.glb": 0.003,
    "quaternius_male.glb": 0.002,
    "kaykit_knight.glb": 0.002,
}


@cache
def figure_of_eight(name):
    rig = character(name).rig
    hand, performer = FigureOfEight(rig), Performer(rig, Tuning().choosing({"scheme": "walk"}))
    frames = range(round(hand.duration * RATE))
    return performer.perform(hand.frame(frame / RATE, frame * STEP) for frame in frames)


def scripted(rig, scheme="walk", **settings):
    script = Script(rig, {"scheme": scheme, **settings}, {"settle_time": 0.1})
    script.settings = Tuning().mapper.updated({"scheme": scheme, **settings})
    return script.enter("right").wait(0.3)


def configure(script, **settings):
    script.settings = script.settings.updated(settings)
    script.performer.mapper.configure(script.settings)
    return script


def heading(script):
    return gait.headings(script.rig, gait.matrices(script.rig, np.array(script.poses, float)))[-1]


def require_sound(name, poses, fastest_knee=700):
    """No slide, nothing under the floor, legs apart, and no pop."""
    rig, poses = character(name).rig, np.array(poses, float)
    moves = gait.matrices(rig, poses)
    most = SOFT_SOLES.get(name, 0.001)
    for sole in gait.soles(character(name), moves):
        assert gait.contact_slide(sole) < most
        assert sole[..., 2].min() > -0.0015
    for sole in gait.soles(character(name), moves, bound=0.97):
        assert sole[..., 2].min() > -0.0005
    assert poses[:, rig.skeleton.subtree(rig.roles["hips"]), 2].min() > 0
    assert gait.leg_gap(rig, poses, moves) > 1.8 * rig.collision_shapes.left_foot.half[1]
    knees = gait.knee_angles(rig, poses)
    assert knees.min() > (5 if name in SOFT_SOLES else 9)
    assert abs(np.diff(knees, axis=0)).max() * RATE < fastest_knee
    assert rotation_steps(poses).max() * RATE < max(fastest_knee, 1500)


@pytest.mark.parametrize("name", ["mannequin", *HUMANOIDS])
def test_a_synthetic_hand_walks_a_figure_of_eight(name):
    rig, poses = character(name).rig, figure_of_eight(name).joints.astype(float)
    require_sound(name, poses)
    # cmu_12_01_walk.bvh, on the mannequin, has 45,000. Shorter legs step more quickly.
    assert abs(np.diff(gait.knee_angles(rig, poses), 2, axis=0)).max() * RATE**2 < 45_000 * max(
        0.8 / rig.leg_length, 1
    )
    path = poses[:: RATE // 2, rig.roles["hips"], :2]
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() == pytest.approx(10, abs=0.4)
    assert np.linalg.norm(path[-1] - path[0]) < 0.25
    assert (path[:, 1].min(), path[:, 1].max()) == pytest.approx((-1.6, 1.6), abs=0.25)
    headings = gait.headings(rig, gait.matrices(rig, poses))
    assert (headings.max(), headings[-1]) == pytest.approx((2 * np.pi, 0), abs=0.35)


def test_the_export_walks_as_planted():
    mannequin, clip = character("mannequin"), figure_of_eight("mannequin")
    player, rig = Player(animated_glb(mannequin, clip, "Eight")), mannequin.rig
    between = clip.times[:-1] + 0.5 / RATE
    world, placement = player.matrices(between), np.array(rig.mesh.placement)
    first = Player(mannequin.gltf.to_glb()).matrices([0])
    moves = [placement @ world[n] @ np.linalg.inv(placement @ first[n]) for n in rig.mesh.nodes]
    for sole in gait.soles(mannequin, np.stack(moves, axis=1)[:, :, :3]):
        assert np.ptp(sole[..., 1]) > 3
        assert gait.contact_slide(sole) < 0.002


@pytest.mark.parametrize("name", ["mannequin", "quaternius_male.glb"])
def test_in_place_keeps_the_gait_and_loses_the_travel(name):
    rig, clip = character(name).rig, figure_of_eight(name)
    poses = without_travel(rig, clip).joints.astype(float)
    assert abs(poses[:, rig.roles["hips"], :2]).max() < 0.15
    assert 0.05 < abs(gait.headings(rig, gait.matrices(rig, poses))).max() < 0.4
    assert np.ptp(poses[:, rig.roles["leftFoot"], 0]) > 0.5
    assert poses[..., 2] == pytest.approx(clip.joints[..., 2], abs=1e-6)
    shin, ankle = rig.roles["leftLowerLeg"], rig.roles["leftFoot"]
    carried = gait.matrices(rig, poses)[:, shin] @ [*rig.skeleton.positions[ankle], 1]
    assert carried == pytest.approx(poses[:, ankle, :3], abs=1e-4)


def test_it_has_the_marks_of_a_walk(mannequin):
    """The ranges are wide, round what cmu_12_01_walk.bvh does on the mannequin."""
    script = scripted(mannequin).move("right", 0.2, 4.5, offset=AHEAD)
    poses = np.array(script.poses[-212:], float)  # two strides
    at = {role: poses[:, joint, :3] for role, joint in mannequin.roles.items()}
    rotations = gait.matrices(mannequin, poses)[..., :3]
    pitch = Rotation.from_matrix(rotations[:, mannequin.roles["leftFoot"]]).as_euler("ZYX", True)[
        :, 1
    ]
    assert -25 < pitch.min() < -10
    assert 50 < pitch.max() < 85
    assert 55 < gait.knee_angles(mannequin, poses).max() < 78
    assert 0.02 < np.ptp(at["hips"][:, 2]) < 0.06
    assert 0.025 < np.ptp(at["hips"][:, 1]) < 0.07
    foot, hand = ((at[part] - at["hips"])[:, 0] for part in ("leftFoot", "leftHand"))
    assert np.corrcoef(foot, hand)[0, 1] < -0.8
    assert np.corrcoef(foot, (at["leftUpperLeg"] - at["hips"])[:, 0])[0, 1] > 0.8
    assert np.corrcoef(at["hips"][:, 1], at["rightFoot"][:, 2] - at["leftFoot"][:, 2])[0, 1] > 0.6


def test_a_palm_alone_walks_it_beyond_a_dead_zone(mannequin):
    performer, places = Performer(mannequin, Tuning().choosing({"scheme": "walk"})), []
    for frame, ahead in enumerate(np.repeat([0, 0.012, 0.04, 0.08], 3 * RATE // 2)):
        joints = unknown(26, 3)
        joints[PALM] = (ahead, 0, 0.2)
        hand = Hand(1, Side.RIGHT, joints, np.array(IDENTITY, np.float32))
        pose = performer.step(HandFrame(frame * STEP, "", (hand,)))
        places.append(pose.joints[mannequin.roles["hips"], 0])
    speeds = np.diff(np.reshape(places, (4, -1))[:, [-51, -1]])[:, 0] * 2
    assert speeds == pytest.approx([0, 0, 0.45, 1.17], abs=0.05)


@pytest.mark.parametrize("name", ["mannequin", "kaykit_knight.glb"])
def test_it_turns_on_the_spot_backs_up_and_stops_when_the_hand_leaves(name):
    script = scripted(character(name).rig).move("right", 0.2, 2.5, offset=LEFT)
    script.move("right", 0.2, 1.5, offset=CENTRE)
    assert np.linalg.norm(script.at("hips") - script.at("hips", 0)) < 0.1
    assert (turned := heading(script)) > 1.5
    script.move("right", 0.5, 1.5, offset=(-0.08, 0, 0)).leave("right").wait(2.5)
    assert (script.at("hips") - script.at("hips", 0)) @ (np.cos(turned), np.sin(turned), 0) < -0.5
    assert np.ptp(script.poses[-20:], axis=0).max() < 1e-3
    require_sound(name, script.poses)


def test_lowering_crouches_and_only_a_flick_jumps(mannequin):
    script = scripted(mannequin).move("right", 0.4, 0.5, offset=(0, 0, -0.1))
    assert script.at("hips")[2] < script.at("hips", 0)[2] - 0.2
    script.move("right", 1.0, 0.2, offset=(0, 0, 0.06)).move("right", 0.3, 0, offset=CENTRE)
    assert np.ptp(script.path("leftFoot"), axis=0).max() < 1e-4
    for offset, flick in ((CENTRE, 0.01), (AHEAD, 0.1)):  # a key, and a hand
        start = len(script.move("right", 0.2, 1.2, offset=offset).poses)
        script.move("right", flick, 0.1, offset=np.add(offset, (0, 0, 0.07)))
        script.move("right", 0.2, 1.0, offset=offset)
        assert np.minimum(*map(script.path, ("leftToes", "rightToes")))[start:, 2].max() > 0.15
    require_sound("mannequin", script.poses, 2000)


def test_two_fingers_walk_it_and_a_held_one_keeps_its_foot_up(mannequin):
    script = scripted(mannequin, view="back")  # so the index is the left leg
    script.move("right", 0.15, 1.2, index=RAISED)
    assert script.at("leftFoot")[2] > script.at("rightFoot")[2] + 0.05
    for index, middle, up, down in 3 * [
        (BENT, RELAXED, "right", "left"),
        (RELAXED, BENT, "left", "right"),
    ]:
        script.move("right", 0.25, 0.35, index=index, middle=middle)
        assert script.at(up + "Foot")[2] > script.at(down + "Foot")[2] + 0.02
    script.move("right", 0.2, 3, index=RELAXED, middle=RELAXED)
    assert script.at("hips")[0] == pytest.approx(6 * 0.45, abs=0.3)
    assert script.at("leftFoot")[0] == pytest.approx(script.at("rightFoot")[0], abs=0.08)
    require_sound("mannequin", script.poses)


def test_the_marionette_goes_on_from_where_a_walk_ended_and_recentre_walks_home(mannequin):
    script = scripted(mannequin).move("right", 0.2, 2.6, offset=(0.08, 0.08, 0))
    configure(script, scheme="marionette").wait(3)
    there, turned = script.at("hips"), heading(script)
    assert np.linalg.norm(there[:2]) > 1.5
    assert script.performer.mapper.controls().view == "front"
    script.performer.mapper.look(View(0, (6, 0, 1), (0, 0, 1, 0)))
    assert script.performer.mapper.controls().view == "back"
    script.move("right", 0.3, 0.6, offset=(0.2, 0.08, 0), index=RAISED)
    script.move("right", 0.3, 1, index=RELAXED)
    stepped = script.at("leftFoot") - script.at("rightFoot")
    assert stepped @ (np.cos(turned), np.sin(turned), 0) > 0.15

    script.performer.mapper.recentre()
    script.leave("right").wait(12)
    assert script.poses[-1][:, :3] == pytest.approx(script.poses[0][:, :3], abs=0.02)
    require_sound("mannequin", script.poses)


def test_balance_walks_to_a_mark_that_anyone_sends(mannequin):
    balance, solver = BalanceController(mannequin, BalanceSettings()), IkSolver(mannequin)
    marks = [(0.0, 0.0, 0.0)] + [(1.5, -0.6, 2.0)] * 8 * RATE
    setpoints = (Goals.of(n * STEP, None, [mark_goal(STANDS_AT, m)]) for n, m in enumerate(marks))
    clip = RigClip.of(solver.step(balance.step(goals)) for goals in setpoints)
    assert clip.joints[-1, mannequin.pair("Foot"), :2].mean(0) == pytest.approx(
        (1.5, -0.6), abs=0.03
    )
    assert balance.support(0).points[:, :2].mean(axis=0) == pytest.approx((1.5, -0.6), abs=0.1)
    require_sound("mannequin", clip.joints, 900)  # it stops short


def test_each_hand_has_an_arm_a_wrist_and_fingers(mannequin):
    script = scripted(mannequin, "arms", view="back").enter("left").wait(0.3)
    script.move("right", 0.4, 0, offset=(0.02, -0.03, 0.16)).move(
        "left", 0.4, 0.6, offset=(0.06, 0, 0.09)
    )
    assert script.at("rightHand")[2] > script.at("head")[2]
    assert script.at("leftHand")[0] > 0.4
    wrist, finger = (mannequin.roles[role] for role in ("leftHand", "leftIndexProximal"))
    before = script.poses[-1]
    script.move("left", 0.3, 0.6, angles=(0, -40, 0), index=BENT)
    rotations = rotation_steps([before, script.poses[-1]])[0]
    assert rotations[wrist] == pytest.approx(40, abs=3)
    assert rotations[finger] > 20
    assert rotations[mannequin.roles["rightIndexProximal"]] < 1
    knuckle = mannequin.roles["leftMiddleProximal"]  # its back is outwards, as it hung
    assert script.poses[-1][knuckle, 1] > before[knuckle, 1] + 0.03


@pytest.mark.parametrize("seed", [0, 2, 4])
def test_a_hand_does_not_pass_through_the_other_upper_arm(mannequin, seed):
    random, script = np.random.default_rng(seed), scripted(mannequin, "arms", view="back")
    script.enter("left").wait(0.3)
    for _ in range(10):
        side, seconds = random.choice(["left", "right"]), random.uniform(0.3, 0.8)
        offset = random.uniform((-0.02, 0, 0.02), (0.08, 0.13, 0.14))
        script.move(side, seconds, 0.2, offset=offset * (1, -1 if side == "left" else 1, 1))
    gaps = []
    for own, other in (("left", "right"), ("right", "left")):
        elbow, wrist = script.path(own + "LowerArm"), script.path(own + "Hand")
        forearm = np.linspace(elbow, elbow + 1.4 * (wrist - elbow), 15, axis=1)
        arm = np.linspace(
            script.path(other + "UpperArm"), script.path(other + "LowerArm"), 12, axis=1
        )
        gaps.append(np.linalg.norm(forearm[:, :, None] - arm[:, None], axis=3).min())
    assert min(gaps) / (2 * mannequin.collision_shapes.arm_radius) == pytest.approx(1, abs=0.1)


def test_a_long_reach_leans_and_steps_and_a_pace_walks(mannequin):
    script = scripted(mannequin, "arms", view="back")
    script.move("right", 0.6, 1.5, offset=(0.1, -0.15, 0.1))
    assert script.at("rightFoot")[1] < script.at("rightFoot", 0)[1] - 0.12
    assert script.at("head")[1] < script.at("hips")[1] - 0.08
    script.move("right", 0.6, 1.5, offset=(0, -0.03, 0.16))
    assert script.at("rightFoot") == pytest.approx(script.at("rightFoot", 0), abs=0.03)
    configure(script, pace=0.6, turn=-0.3).wait(3)
    assert script.at("hips")[0] > 1
    assert heading(script) == pytest.approx(-1, abs=0.2)
    assert script.at("rightHand")[2] > script.at("head")[2]
    configure(script, move_body=False).wait(3)
    assert np.ptp(script.path("leftFoot")[-30:], axis=0).max() < 1e-3
    require_sound("mannequin", script.poses)


def test_the_report_tells_a_rolling_foot_from_a_sliding_one():
    hero = character("mannequin")
    footage = footage_of(hero, figure_of_eight("mannequin"), "walk")
    actor = MocapActor.of(footage.motion, roles_in(hero, footage), footage.motion.rest)
    contacts = detect(actor)
    assert foot_slide(actor, contacts) < 0.002  # though its ankles roll some 30 mm
    spans = in_seconds(contacts, footage.motion.times)
    longest = max(np.diff(spans[part]).max() for part in FOOT_PARTS)
    dragged = actor.moved(np.outer(footage.motion.times, (0, 0.02, 0)))
    assert foot_slide(dragged, contacts) == pytest.approx(0.02 * longest, rel=0.1)


def test_two_free_arms_slide_past_each_other(mannequin):
    script = scripted(mannequin, "arms", view="back").enter("left").wait(0.3)
    script.move("left", 0.3, 0, offset=(0.02, -0.05, 0.08))
    script.move("right", 0.3, 0, offset=(0.02, 0.05, 0.05))
    script.move("right", 0.6, 0.2, offset=(0.02, 0.05, 0.11))
    elbows, wrists = (
        np.array(script.poses)[:, mannequin.pair(p), :3] for p in ("LowerArm", "Hand")
    )
    left, right = np.linspace(elbows, wrists + 0.4 * (wrists - elbows), 20).transpose(2, 1, 0, 3)
    gap = np.linalg.norm(left[:, :, None] - right[:, None], axis=3).min()
    assert gap == pytest.approx(2 * mannequin.collision_shapes.arm_radius, rel=0.1)
    script.move("left", 0.3, 0, offset=(0, 0.03, 0)).move("right", 0.3, 0.5, offset=(0, -0.03, 0))
    assert script.at("leftHand")[1] > 0.3 > -0.3 > script.at("rightHand")[1]
