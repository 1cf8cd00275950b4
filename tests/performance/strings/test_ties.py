import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.performance.hands.frame import HandFrame
from hand_puppet_nodes.performance.hands.held import device_frame
from hand_puppet_nodes.performance.hands.room import Tracked
from tests.support.creatures import creature, surface
from tests.support.data import character
from tests.support.hands import BENT, RAISED, RELAXED, STEP, Script

PAWS = ("leftForepaw", "rightForepaw", "leftHindpaw", "rightHindpaw")


def scripted(rig, *ties, base="", **settings):
    scheme = {"scheme": json.dumps({"version": 1, "base": base, "ties": ties})} if ties else {}
    return Script(rig, {"view": "back"} | scheme | settings, {"settle_time": 0.1})


def tie(source, measure, joint, **more):
    return {"source": source, "input": measure, "joint": joint} | more


def paths(script, *parts):
    return np.array(script.poses, float)[:, [script.rig.parts[part] for part in parts], :3]


def assert_sound(puppet, script):
    """Nothing under the floor, and no joint that jumps."""
    lowest = min(surface(puppet, pose)[:, 2].min() for pose in script.poses[::25])
    jolts = np.linalg.norm(np.diff(np.array(script.poses)[..., :3], 2, axis=0), axis=2)
    assert lowest > -0.004 * puppet.rig.stature
    assert jolts.max() < 0.012 * puppet.rig.stature


@pytest.fixture
def quadruped(request, tmp_path):
    name = request.param
    return character(name) if name == "fox.glb" else creature(tmp_path, name)


@pytest.mark.parametrize("quadruped", ["fox.glb", "lizard"], indirect=True)
def test_the_body_follows_the_palm_over_planted_paws(quadruped):
    script = scripted(quadruped.rig).enter("right").wait(0.3)
    script.move("right", 0.5, 0.6, offset=(0.05, 0.04, -0.07))
    offset = (script.at("hips") - script.at("hips", 0)) / quadruped.rig.leg_length
    assert np.allclose(offset, 1.1 * 2.5 * np.array([0.05, 0.04, -0.07]), atol=0.025)
    script.move("right", 0.8, 0.3, offset=(0, 0, 0.1), angles=(20, -40, 40))
    script.move("right", 1.2, 0.3, offset=(0, 0, -0.18), angles=(0, 50, 0)).leave("right").wait(2.2)
    assert np.ptp(paths(script, *PAWS), axis=0).max() < 0.001
    assert np.allclose(script.poses[-1], script.poses[0], atol=1e-3)
    assert_sound(quadruped, script)


@pytest.mark.parametrize("quadruped", ["fox.glb", "cat"], indirect=True)
def test_a_finger_lifts_one_paw_which_lands_under_the_body_and_steps_home(quadruped):
    script, leg = scripted(quadruped.rig).enter("right").wait(0.3), quadruped.rig.leg_length
    script.move("right", 0.3, 0.3, index=RAISED, offset=(0.06, 0, 0))
    assert (paths(script, "rightForepaw")[[0, -1], 0, 2] @ (-1, 1)) > 0.25 * leg
    script.move("right", 0.3, 0.8, index=RELAXED)
    first, last = paths(script, "rightForepaw")[[0, -1], 0]
    assert (last[0] - first[0] > 0.15 * leg, abs(last[2] - first[2]) < 0.001) == (True, True)
    assert np.ptp(paths(script, "leftForepaw", *PAWS[2:]), axis=0).max() < 0.001
    script.performer.mapper.recentre()
    assert np.allclose(script.wait(2).poses[-1], script.poses[0], atol=1e-3)
    assert_sound(quadruped, script)


def test_a_turn_is_shared_along_a_chain_with_its_gain_and_limits(tmp_path):
    rig = creature(tmp_path, "snake").rig
    script = scripted(rig, tie("left palm", "yaw", "S11", gain=2, limits=[-30, 80], bones=4))
    script.enter("left").wait(0.3).move("left", 0.3, 0.9, angles=(0, 0, 20))
    assert np.allclose([script.rotation(j)[2] for j in range(7, 12)], [0, 10, 20, 30, 40], atol=0.2)
    assert script.move("left", 0.3, 0.9, angles=(0, 0, -50)).rotation(11)[2] == pytest.approx(
        -30, abs=0.1
    )


@pytest.mark.parametrize(("view", "left_handed"), [("back", False), ("front", True)])
def test_a_fingertip_pulls_a_joint(tmp_path, view, left_handed):
    lamp, side = creature(tmp_path, "lamp"), "left" if left_handed else "right"
    ties = tie("right index", "move", "head", gain=2)
    script = scripted(lamp.rig, ties, view=view, left_handed=left_handed).enter(side).wait(0.3)
    script.move(side, 0.4, 0.9, offset=(0.02, 0.04, -0.03), index=BENT)
    tips = [frame.hands[0].joints[10] for frame in (script.frames[0], script.frames[-1])]
    wanted = 2 * 2.5 * lamp.rig.leg_length * (tips[1] - tips[0]) * (1, -1 if left_handed else 1, 1)
    assert np.allclose(script.at("head") - script.at("head", 0), wanted, atol=0.003)


def test_a_tail_lies_along_the_floor_and_does_not_lift_the_body():
    fox = character("fox.glb")
    script = scripted(fox.rig, tie("right palm", "pitch", "tail", gain=-1)).enter("right").wait(0.3)
    script.move("right", 1, 0.3, angles=(0, 30, 0))
    tip = fox.skin.joints == fox.rig.parts["tail"]
    assert surface(fox, script.poses[-1])[tip, 2].min() < 0.05 * fox.rig.stature
    assert np.ptp(script.path("hips"), axis=0).max() < 0.002
    assert_sound(fox, script)


def test_a_tie_over_the_marionette_leaves_the_rest_as_it_was(mannequin):
    plain = scripted(mannequin)
    tied = scripted(mannequin, tie("left palm", "roll", "leftHand"), base="marionette")
    for script in (plain, tied):
        script.enter("right").enter("left").wait(0.3).move("left", 0.2, 0, angles=(30, 0, 0))
        script.move("right", 0.4, 0.4, offset=(0.02, 0.03, -0.06), angles=(0, 20, 30), index=RAISED)
    hand = mannequin.roles["leftHand"]
    others = np.setdiff1d(range(len(plain.poses[0])), mannequin.skeleton.subtree(hand))
    assert np.allclose(*(np.array(one.poses)[:, others] for one in (plain, tied)), atol=2e-4)
    own = [Rotation.from_quat(one.poses[-1][hand, 3:]) for one in (plain, tied)]
    assert np.degrees((own[0].inv() * own[1]).magnitude()) == pytest.approx(30, abs=0.5)


def test_the_sock_bends_a_straight_spine_without_a_jolt_and_lets_go_when_switched():
    puppet = character("mannequin")
    script = scripted(puppet.rig, scheme="sock").enter("right").wait(0.5)
    script.move("right", 0.6, 0.2, offset=(0.08, 0, -0.08), angles=(0, 20, 0))
    assert script.at("head")[0] - script.at("head", 0)[0] > 0.08
    script.move("right", 0.7, 0.2, offset=(0, 0.05, 0.03), angles=(0, -20, 20))
    script.performer.mapper.configure(scripted(puppet.rig).performer.mapper._settings)
    assert abs(script.wait(3).rotation(puppet.rig.roles["head"])).max() < 0.5
    assert_sound(puppet, script)


def test_parting_the_fingers_from_the_thumb_opens_the_jaw(tmp_path):
    rig = creature(tmp_path, "cat").rig
    script = scripted(rig, scheme="sock").enter("right", middle=BENT).wait(0.3)
    script.move("right", 0.2, 0.5, middle=RAISED)
    assert script.rotation(rig.roles["jaw"])[1] - script.rotation(rig.roles["head"])[1] > 15


@pytest.mark.parametrize(("device", "kept"), [("right controller", 0), ("wiimote", 30)])
def test_a_device_works_a_joint_and_is_never_taken_for_a_hand(tmp_path, device, kept):
    rig = creature(tmp_path, "lamp").rig
    script = scripted(rig, tie(device, "turn", "head", bones=1), tie("right palm", "move", "hips"))
    for step, yaw in enumerate(np.clip(np.arange(120.0), 0, 30) + 50):
        rotation = tuple(Rotation.from_euler("z", yaw, degrees=True).as_quat())
        frame = device_frame(device, Tracked(step * STEP, (step / 100, 0, 1), rotation))
        script.poses.append(script.performer.step(frame).joints)
    assert script.rotation(3)[2] == pytest.approx(30, abs=0.1)
    assert np.ptp(script.path("hips"), axis=0).max() == 0
    script.poses += [one.joints for one in script.performer.poses([HandFrame(500 * STEP, "")])]
    assert script.rotation(3)[2] == pytest.approx(kept, abs=0.1)


def test_a_pull_goes_the_way_that_a_walker_has_turned(mannequin):
    solver, hips, hand = IkSolver(mannequin), mannequin.roles["hips"], mannequin.roles["leftHand"]
    turned = Rotation.from_euler("z", 90, degrees=True) * Rotation.from_quat(
        mannequin.skeleton.rotations[hips]
    )
    facing_left, pull = (
        Goal(hips, None, tuple(turned.as_quat())),
        Goal(hand, (0.1, -0.15, 0.05), bones=2),
    )
    before, after = (
        solver.step(Goals.of(0, 0, [facing_left, *more])).joints for more in ([], [pull])
    )
    assert np.allclose(after[hand, :3] - before[hand, :3], (0.15, 0.1, 0.05), atol=1e-3)
