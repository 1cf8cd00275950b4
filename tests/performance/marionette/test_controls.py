"""The paper's controls, each by itself: this finger moves that limb, that way, and no other."""

import numpy as np
import pytest

from hand_puppet_nodes.geometry.quaternions import from_euler
from hand_puppet_nodes.performance.marionette.mapper import View
from tests.support.data import character
from tests.support.hands import BENT, FLAT, RAISED, RELAXED, Script
from tests.support.motion import rotation_steps

VIEWS = pytest.mark.parametrize(("view", "across"), [("back", 1), ("front", -1)])
OTHER = {"left": "right", "right": "left"}
# The paper's figure 3, for the right hand's legs and the left hand's arms.
LEG = {"back": {"index": "left", "middle": "right"}, "front": {"index": "right", "middle": "left"}}
ARM = {"back": {"index": "right", "middle": "left"}, "front": {"index": "left", "middle": "right"}}


@pytest.fixture(params=["mannequin", "cryptovoxels.vrm"])
def rig(request):
    return character(request.param).rig


def ready(rig, view, **mapper):
    """Both hands in control, holding no limb."""
    body, arms = ("left", "right") if mapper.get("left_handed") else ("right", "left")
    script = Script(rig, {"view": view, **mapper}, balance={"whole_body": False})
    return script.enter(body).enter(arms, index=BENT, middle=BENT).wait()


def moved(script, role, start=140):
    """Since the hands settled; a wrist is measured from its shoulder."""
    offset = script.at(role) - script.at(role, start)
    return offset - moved(script, role.replace("Hand", "UpperArm")) if "Hand" in role else offset


def assert_still(script, *roles, within=1e-4):
    for role in roles:
        assert np.linalg.norm(moved(script, role)) < within, role


@VIEWS
@pytest.mark.parametrize(
    "offset",
    [(0.02, 0, -0.03), (-0.01, 0, -0.03), (0, 0.03, -0.03), (0, -0.03, -0.03), (0, 0, -0.08)],
)
def test_the_right_hand_moves_the_pelvis_by_equation_1(rig, view, across, offset):
    script = ready(rig, view).move("right", offset=offset)
    expected = np.multiply(offset, (1, across, 1)) * 2.4 * rig.leg_length
    assert np.allclose(moved(script, "hips"), expected, atol=0.002)
    assert_still(script, "leftFoot", "rightFoot", "leftHand", "rightHand")
    assert np.allclose(script.rotation(rig.roles["head"]), 0, atol=0.01)


@VIEWS
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("axis", "limit"), [(0, 0.26), (1, 0.35), (2, 0.6)])
def test_the_head_turns_first_and_the_trunk_takes_the_rest(rig, view, across, sign, axis, limit):
    unit = sign * np.eye(3)[axis]
    direction, limit = unit * (across, 1, across), np.degrees(limit)
    script = ready(rig, view, turn_scale=1).move("right", angles=unit * (limit - 3))
    assert np.allclose(script.rotation(rig.roles["head"]), direction * (limit - 3), atol=0.1)
    assert np.allclose(script.rotation(rig.chest), 0, atol=0.1)
    script.move("right", angles=unit * (limit + 15))
    assert np.allclose(script.rotation(rig.roles["head"]), direction * (limit + 15), atol=0.1)
    assert np.allclose(script.rotation(rig.chest), direction * 15, atol=0.1)
    assert_still(script, "leftFoot", "rightFoot")


@pytest.mark.parametrize("view", LEG)
@pytest.mark.parametrize("finger", ["index", "middle"])
def test_a_right_finger_lifts_its_leg_alone(rig, view, finger):
    script, side = ready(rig, view).move("right", **{finger: RAISED}), LEG[view][finger]
    assert moved(script, side + "Foot")[2] > 0.4 * rig.leg_length
    assert_still(script, OTHER[side] + "Foot", "leftHand", "rightHand")
    script.move("right", **{finger: BENT})
    assert_still(script, side + "Foot", within=0.002)


def test_the_foot_follows_equation_2(mannequin):
    script = ready(mannequin, "back").move("right", offset=(0.1, 0, 0))
    start = script.at("leftFoot")
    script.move("right", index=-8.02 + 0.1 * 28.07)  # a flexion of 0.1, so s is a half
    stride = 0.1 * 2.4 * 0.8
    assert np.allclose(script.at("leftFoot") - start, (stride / 2, 0, 0.1 * 0.9 * 0.8), atol=0.003)
    script.move("right", index=RAISED).move("right", index=RELAXED)  # s stays 1 on the way down
    assert np.allclose(script.at("leftFoot") - start, (stride, 0, 0), atol=0.002)


def test_of_two_extended_fingers_only_the_higher_lifts_its_foot(rig):
    script = ready(rig, "back").move("right", index=5, middle=RAISED)
    assert moved(script, "rightFoot")[2] > 0.4 * rig.leg_length
    script.move("right", index=RAISED, middle=5)
    assert moved(script, "leftFoot")[2] > 0.4 * rig.leg_length
    lifts = [script.path(foot)[:, 2] - script.at(foot, 0)[2] for foot in ("leftFoot", "rightFoot")]
    assert np.minimum(*lifts).max() < 1e-5


def test_a_hand_that_settles_flat_keeps_both_feet_down(mannequin):
    script = Script(mannequin).enter("right", index=FLAT, middle=FLAT).wait(2.5)
    assert_still(script, "leftFoot", "rightFoot", "hips")


@VIEWS
@pytest.mark.parametrize("finger", ["index", "middle"])
def test_a_left_finger_chooses_the_arm_that_follows(rig, view, across, finger):
    side, script = ARM[view][finger], ready(rig, view).move("left", **{finger: FLAT})
    outward = (1 if side == "left" else -1) * np.array([0, 1, 0])
    script.move("left", offset=np.array([0.02, 0, 0.05]) + 0.03 * across * outward)
    for direction in ([1, 0, 0], outward, [0, 0, 1]):
        before, offset = script.at(side + "Hand"), script.hands["left"]["offset"]
        script.move("left", offset=offset + 0.01 * np.multiply(direction, (1, across, 1)))
        step = script.at(side + "Hand") - before
        assert step @ direction > 0.75 * np.linalg.norm(step) > 0.02 * rig.arm_length
    assert_still(script, OTHER[side] + "Hand", "leftFoot", "rightFoot", "hips", "head")
    script.move("left", rest=3, **{finger: BENT})
    assert_still(script, side + "Hand", within=0.001)


@VIEWS
@pytest.mark.parametrize(("first", "second"), [("index", "middle"), ("middle", "index")])
def test_the_second_finger_adds_the_other_arm_mirrored(mannequin, view, across, first, second):
    side = ARM[view][first]
    outward = 1 if side == "left" else -1
    script = ready(mannequin, view).move("left", **{first: FLAT})
    script.move("left", offset=(0.02, 0.05 * outward * across, 0.08))
    leader = script.at(side + "Hand")
    script.move("left", **{second: FLAT})
    assert outward * moved(script, side + "Hand")[1] > 0.15
    assert np.allclose(script.at(side + "Hand"), leader, atol=1e-4)
    assert np.allclose(script.at(OTHER[side] + "Hand"), leader * (1, -1, 1), atol=1e-4)


@pytest.mark.parametrize("view", LEG)
def test_left_handed_control_is_the_mirror_image(mannequin, view):
    right = ready(mannequin, view).move(
        "right", offset=(0, 0.03, 0), angles=(0, 0, 20), index=RAISED
    )
    right.move("left", offset=(0, 0.04, 0.1), middle=FLAT)
    left = ready(mannequin, view, left_handed=True)
    left.move("left", offset=(0, -0.03, 0), angles=(0, 0, -20), index=RAISED)
    left.move("right", offset=(0, -0.04, 0.1), middle=FLAT)
    for part in ("Foot", "Hand", "LowerLeg"):
        for side in OTHER:
            assert np.allclose(
                left.at(side + part), right.at(OTHER[side] + part) * (1, -1, 1), atol=1e-3
            )


def test_the_mapping_follows_the_camera_and_holds_from_the_side(mannequin):
    mapper, views = Script(mannequin).performer.mapper, []
    for yaw in (180, 100, 80, 50, 0, 80, 100, 130):
        mapper.look(View(0, (0, 0, 0), from_euler((0, 0.3, np.radians(yaw)))))
        views.append(mapper.controls().view)
    assert views == ["front"] * 3 + ["back"] * 4 + ["front"]


def test_the_puppet_stays_as_it_is_when_the_camera_goes_round(mannequin):
    script = ready(mannequin, "camera").move("right", offset=(0, 0.03, -0.02), angles=(10, 10, 30))
    script.performer.mapper.look(View(0, (0, 0, 0), from_euler((0, 0, 0))))
    assert rotation_steps(script.wait(1).poses[-101:]).max() < 0.01
    before = script.at("hips")
    assert (script.move("right", offset=(0, 0.05, -0.02)).at("hips") - before)[1] > 0.03


def test_recentring_steps_back_to_the_mark(mannequin):
    script = ready(mannequin, "back").move("right", offset=(0.2, 0, 0))
    for finger in ("index", "middle"):
        script.move("right", **{finger: RAISED}).move("right", **{finger: RELAXED})
    assert min(moved(script, foot)[0] for foot in ("leftFoot", "rightFoot")) > 0.35
    script.performer.mapper.recentre()
    assert_still(script.wait(4), "leftFoot", "rightFoot", "hips", within=0.01)
