import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.posing.grab import CANCEL, ROTATE, Event, Grab
from tests.support.data import HUMANOIDS
from tests.support.posing import UNTURNED, Animator

RIGS = ["mannequin", *HUMANOIDS]
FEET = ("leftFoot", "rightFoot")
MM = 1e-3  # of a leg's length


def near(expected, tolerance=MM):
    return pytest.approx(np.array(expected), abs=tolerance)


def turned_joints(animator, before):
    """The roles of those that differ from a local pose."""
    changed = abs(animator.local_pose() - before).max(axis=1)[:-1] > 1e-6
    return {role for role, joint in animator.body.rig.roles.items() if changed[joint]}


def skin_height(animator):
    """Of its lowest vertex, of all of them and not only the outline's."""
    skin, world = animator.body.skin, animator.body.placed(animator.local_pose())
    ups, rest = Rotation.from_quat(world[:, 3:]).as_matrix()[:, 2], animator.body.rig.skeleton
    offsets = skin.points[:, None] - rest.positions[skin.carriers]
    heights = (ups[skin.carriers] * offsets).sum(axis=2) + world[skin.carriers, 2]
    return (heights * skin.weights).sum(axis=1).min() / animator.leg


@pytest.mark.parametrize(
    ("part", "by", "spot", "chain"),
    [
        ("leftHand", (0.2, -0.2, 0.2), None, {"leftUpperArm", "leftLowerArm"}),
        ("rightFoot", (0.2, 0, 0.3), None, {"rightUpperLeg", "rightLowerLeg", "rightFoot"}),
        ("head", (0.04, 0, -0.02), (0, 0, 0.1), {"neck", "head"}),
        ("chest", (0.08, 0, -0.03), (0, 0, 0.1), {"spine", "chest"}),
    ],
)
def test_a_part_goes_where_it_is_dragged_by_its_own_chain(part, by, spot, chain):
    animator = Animator()
    before, start = animator.local_pose(), animator.at(part) + (spot or 0)
    animator.drag(part, by, spot=spot)
    assert animator.at(part) + animator.facing(part).apply(spot or (0, 0, 0)) == near(start + by)
    assert turned_joints(animator, before) == chain


def test_a_turn_twists_the_chain_and_a_ring_turns_one_joint():
    animator = Animator()
    animator.drag("leftHand", (0, -0.2, 0))
    elbow, hand, shoulder = map(animator.at, ("leftLowerArm", "leftHand", "leftUpperArm"))
    twist = 60 * (hand - shoulder) / np.linalg.norm(hand - shoulder)
    animator.drag("leftHand", angles=twist)
    expected = shoulder + Rotation.from_rotvec(twist, degrees=True).apply(elbow - shoulder)
    assert [animator.at("leftHand"), animator.at("leftLowerArm")] == near([hand, expected])
    before = animator.local_pose()
    animator.drag("rightLowerArm", (1, 1, 1), (0, 0, 40), control=ROTATE)
    assert turned_joints(animator, before) == {"rightLowerArm"}
    assert animator.facing("rightHand").as_rotvec(degrees=True) == near((0, 0, 40))


def test_several_grabs_make_one_key_and_one_step_of_undo():
    animator = Animator()
    moves = {"hips": (0, 0, -0.2), "leftHand": (0.3, -0.4, -0.2), "rightHand": (0.2, 0.4, 0.1)}
    wanted = [animator.at(part) + by for part, by in moves.items()]
    animator.seek(10)
    for act in (lambda part, _: animator.take(part), animator.carry, animator.let_go):
        for part, by in moves.items():
            act(part, by)
    assert [*map(animator.at, moves)] == near(wanted)
    assert (animator.player.frames, len(animator.edits)) == ([0, 10], 1)


def test_letting_go_of_one_part_does_not_move_another_that_fell_short():
    animator = Animator()
    moves = {"hips": (0, 0, -0.5), "leftLowerLeg": (0, 0.1, -0.3)}
    for part in moves:
        animator.take(part)
    held = [animator.carry(*move) for move in moves.items()][-1]
    for move in moves.items():
        animator.let_go(*move)
    assert animator.local_pose() == near(held)


def test_the_spine_bends_smoothly_against_a_pinned_head():
    animator = Animator("mixamo.glb")
    animator.pin(animator.joints("head"), True)
    local_poses = animator.drag("spine", (-0.1, -0.1, 0), spot=(0.03, 0, 0.08), steps=20)
    places = np.array([animator.body.placed(one)[:, :3] for one in local_poses]) / animator.leg
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 0.05


def test_a_click_or_a_cancelled_drag_makes_no_key():
    animator = Animator()
    animator.seek(10)
    start = animator.at("leftHand")
    for part in ("hips", "leftFoot", "leftHand"):
        animator.drag(part)
    animator.take("leftHand")
    animator.carry("leftHand", (0.3, -0.3, 0))
    animator.hear(Grab(0, "leftHand", Event.UP, "", (0, 0, 0), UNTURNED, control=CANCEL))
    assert (animator.edits, animator.selected) == ([], animator.joints("leftHand"))
    assert animator.at("leftHand") == near(start)
    with pytest.raises(PuppetError, match="paw"):
        animator.hear(Grab(0, "mouse", Event.DOWN, "paw", (0, 0, 0), UNTURNED))
    assert animator.gesture is None


@pytest.mark.parametrize("name", RIGS)
def test_knees_bend_forward_and_locked_feet_stay_as_the_hips_come_down(name):
    animator = Animator(name)
    feet, knee = [*map(animator.at, FEET)], animator.at("leftLowerLeg")
    local_poses = animator.drag("hips", (-0.1, 0.05, -0.3), (0, 10, 20), steps=40)
    places = np.array([animator.body.placed(one)[:, :3] for one in local_poses]) / animator.leg
    assert places[:, animator.joints(*FEET)] == near([feet] * len(places), 2 * MM)
    assert animator.facing("leftFoot").magnitude() < 1e-6
    assert animator.at("leftLowerLeg")[0] > knee[0] + 0.1
    knees = places[:, animator.joints("leftLowerLeg", "rightLowerLeg")]
    assert np.linalg.norm(np.diff(knees, axis=0), axis=2).max() < 0.08


@pytest.mark.parametrize(
    ("part", "by", "lock", "lifted"),
    [
        ("hips", (0, 0, -1.2), True, 0),
        ("hips", (0, 0, -1.2), False, 0),
        ("hips", (0, 0, -1.5), True, 0.3),
        ("leftFoot", (0, 0, 1.8), True, 0),
        ("leftHand", (0, -1.3, 0), True, 0),
    ],
)
def test_a_limb_whose_top_and_end_are_dragged_through_each_other_never_flips(
    part, by, lock, lifted
):
    animator = Animator()
    animator.floor_lock = lock
    animator.drag("hips", (0, 0, lifted))
    rotations = np.array(animator.drag(part, by, steps=80))[:, :-1]
    assert abs((rotations[1:] * rotations[:-1]).sum(axis=2)).min() > np.cos(np.radians(30) / 2)


@pytest.mark.parametrize(
    ("name", "by", "angles"),
    [
        ("mixamo.glb", (-0.07, -0.05, -1.18), (65, -11, -4)),
        ("mixamo.glb", (0, -0.3, -1.05), (36, 29, 45)),
        ("kenney_zombie.glb", (0.82, 0.05, -1.1), (-58, 66, -60)),
    ],
)
def test_a_chest_dragged_through_the_hips_never_jumps(name, by, angles):
    slow, sudden = Animator(name), Animator(name)
    local_poses = slow.drag("chest", by, angles, steps=100, spot=(0.02, 0, 0.08))
    places = np.array([slow.body.placed(one)[:, :3] for one in local_poses]) / slow.leg
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 0.2
    sudden.drag("chest", by, angles, steps=1, spot=(0.02, 0, 0.08))
    assert slow.at("head") == near(sudden.at("head"))


def test_a_shin_taken_by_its_skin_bends_the_knee_forward_and_a_finger_curls():
    animator = Animator()
    animator.drag("leftLowerLeg", (0, 0, 0.15), spot=(0.05, 0, -0.25))
    assert animator.at("leftLowerLeg")[0] > animator.at("leftUpperLeg")[0] + 0.15
    animator = Animator("mixamo.glb")
    knuckle = animator.at("leftIndexIntermediate")
    animator.drag("leftIndexDistal", (0, -0.015, 0))
    ahead, _, up = animator.at("leftIndexIntermediate") - knuckle
    assert up > 5 * abs(ahead)


@pytest.mark.parametrize("part", ["leftUpperArm", "leftLowerArm", "spine"])
def test_a_part_taken_just_beside_its_joint_is_not_whipped_round(part):
    animator = Animator()
    hand = animator.at("leftHand")
    animator.drag(part, (0.02, -0.02, 0), spot=(0, 0.02, 0.02))
    assert 0.01 < np.linalg.norm(animator.at("leftHand") - hand) < 0.15


def test_unlocked_feet_slide_and_a_locked_foot_moves_when_it_is_grabbed():
    animator = Animator()
    start = animator.at("leftFoot")
    animator.floor_lock = False
    animator.drag("hips", (0.4, 0, -0.3))
    assert animator.at("leftFoot") == near(np.add(start, (0.4, 0, 0)))
    animator.floor_lock, other = True, animator.at("rightFoot")
    animator.drag("leftFoot", (0.3, 0, -0.2))
    assert [*map(animator.at, FEET)] == near([np.add(start, (0.7, 0, 0)), other])


@pytest.mark.parametrize("name", ["mannequin", "mixamo.glb", "cesium_man.glb", "cryptovoxels.vrm"])
def test_a_kneel_with_one_hand_on_the_floor(name):
    animator = Animator(name).kneel()
    assert animator.lowest("leftUpperLeg", "leftLowerLeg") < MM
    animator.drag("hips", (0, 0, -0.2), (0, 80, 0))
    animator.drag("rightHand", animator.at("rightUpperArm") - animator.at("rightHand") - (0, 0, 1))
    hand = animator.body.anatomy.limbs[3].extremity
    assert abs(animator.body.heights(animator.local_pose())[hand].min() / animator.leg) < MM
    assert animator.lowest("leftUpperLeg", "leftLowerLeg") < MM
    assert animator.facing("rightHand").apply((0, 0, 1))[2] > 0.5  # palm down
    assert skin_height(animator) > -5 * MM
    place = animator.at("rightHand")
    animator.drag("hips", (0.03, -0.03, 0))
    assert animator.at("rightHand")[:2] == near(place[:2])


drags = st.tuples(
    st.sampled_from(["hips", "head", "spine", "leftHand", "rightLowerArm", "leftLowerLeg", *FEET]),
    st.tuples(*[st.floats(-1.5, 1.5)] * 3),
    st.tuples(*[st.floats(-100, 100)] * 3),
    st.sampled_from([{}, {"control": ROTATE}, {"spot": (0.02, 0.0, 0.05)}]),
)


@settings(max_examples=40)
@given(st.sampled_from(RIGS), st.booleans(), st.lists(drags, min_size=1, max_size=4))
def test_nothing_sinks_whatever_is_dragged_nor_between_the_keys(name, lock, moves):
    animator = Animator(name)
    animator.floor_lock, local_poses = lock, []
    for part, by, angles, how in moves:
        animator.seek(animator.frame + 4)
        local_poses += animator.drag(part, by, angles, steps=2, **how)
    local_poses += map(animator.player.local_pose, range(animator.frame))
    assert min(animator.body.heights(one).min() for one in local_poses) > -3e-4


def test_a_pinned_part_stays_and_holds_the_hips_back():
    animator = Animator()
    animator.drag("leftHand", (0.3, -0.3, 0))
    animator.pin(animator.joints("leftHand"), True)
    place, facing = animator.at("leftHand"), animator.facing("leftHand")
    for part, by in (("hips", (0, 0, -0.2)), ("chest", (0.05, 0, 0)), ("hips", (-1, -1, 0))):
        animator.drag(part, by)
        assert animator.at("leftHand") == near(place)
        assert animator.facing("leftHand").approx_equal(facing, 1e-6)
    animator.pin(animator.joints("leftHand"), False)
    animator.drag("hips", (0, 0, -0.1))
    assert animator.at("leftHand") == near(place - (0, 0, 0.1))


@pytest.mark.parametrize("name", ["mannequin", "mixamo.glb", "kaykit_knight.glb"])
def test_mirror_copy_paste_and_reset(name):
    animator = Animator(name)
    rest, parts = animator.local_pose(), ("leftHand", "rightHand", "leftFoot", "rightFoot")
    animator.drag("hips", (0, 0.05, -0.1), (0, 0, 20))
    animator.drag("leftHand", (0.2, -0.2, 0.2))
    places = np.array([*map(animator.at, parts)])
    mirrored = places[[1, 0, 3, 2]] * (1, -1, 1)
    animator.copy()
    for frame, act, expected in (
        (10, lambda: animator.mirror([]), mirrored),
        (20, lambda: animator.paste([], flipped=False), places),
        (30, lambda: animator.paste([], flipped=True), mirrored),
    ):
        animator.seek(frame)
        act()
        assert [*map(animator.at, parts)] == near(expected, 10 * MM)
    animator.reset(animator.joints("rightHand"))
    assert not any("Arm" in role for role in turned_joints(animator, rest))
    assert "hips" in turned_joints(animator, rest)
    assert animator.player.frames == [0, 10, 20, 30]
