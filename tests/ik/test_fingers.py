"""Real hands on rigs' fingers, measured by where the joints end up."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.ik.fingers import FingerIk
from hand_puppet_nodes.performance.hands.frame import PALM, TIPS, Side, unknown
from hand_puppet_nodes.performance.hands.shape import shape_of
from hand_puppet_nodes.rig.mannequin import bare_mannequin
from hand_puppet_nodes.rig.roles import FINGER_BONES
from tests.support.data import HUMANOIDS, character
from tests.support.fingers import XR_POSES, gap, leap_hands, on_side, webcam_hands, xr_hand
from tests.support.motion import rotation_steps

FULL = ["mixamo.glb", "quaternius_male.glb", "cryptovoxels.vrm"]
SIDES = [Side.LEFT, Side.RIGHT]


def posed(skeleton, roles, hand):
    """Every joint's position, with the wrist left where it is."""
    solver = FingerIk(skeleton, roles, hand.side.name.lower())
    own = dict(
        zip(solver.joints, Rotation.from_quat(solver.rotations(shape_of(hand))), strict=True)
    )
    wrist = roles[hand.side.name.lower() + "Hand"]
    places, rotations = skeleton.positions.copy(), {wrist: Rotation.identity()}
    for joint in skeleton.subtree(wrist)[1:]:
        parent = skeleton.parents[joint]
        bone = skeleton.positions[joint] - skeleton.positions[parent]
        places[joint] = places[parent] + rotations[parent].apply(bone)
        rotations[joint] = rotations[parent] * own[joint] if joint in own else rotations[parent]
    return places


def lines(rig, hand):
    """Each finger that it has, from its first joint to its tip."""
    places, side = posed(rig.skeleton, rig.roles, hand), hand.side.name.lower()
    firsts = [rig.roles.get(side + name + bones[0]) for name, bones in FINGER_BONES.items()]
    return {f: places[rig.skeleton.subtree(j)] for f, j in enumerate(firsts) if j is not None}


def degrees(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


@cache
def pinches():
    """Real hands at their closest, and the finger that the thumb meets."""
    leap = ("pinch.json", "orion_pinch.json", "pinch_packed.json")
    found = [(min(leap_hands(name), key=gap), 1) for name in leap]
    return found + [(min(webcam_hands(), key=lambda h: gap(h, f)), f) for f in (1, 3, 4)]


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("name", FULL)
def test_bones_point_as_the_performers_do(name, side):
    rig = character(name).rig
    wrist = rig.skeleton.positions[rig.roles[side.name.lower() + "Hand"]]
    errors = []
    for pose in ("flat", "point", "relax"):
        hand = xr_hand(pose, side)
        ours = lines(rig, hand)
        palms = [
            [np.mean(row, axis=0) - start, row[0] - row[-1]]
            for row, start in (
                (hand.joints[7::5], hand.joints[1]),
                ([ours[finger][0] for finger in range(1, 5)], wrist),
            )
        ]
        rotation = Rotation.align_vectors(*palms, [np.inf, 1])[0]
        for finger, tip in enumerate(TIPS):
            bones = rotation.apply(np.diff(ours[finger], axis=0))
            theirs = np.diff(hand.joints[tip - 3 : tip + 1], axis=0)[: len(bones)]
            errors += [*degrees(bones, theirs)]
    assert np.median(errors) < 8
    assert max(errors) < 25  # a real little finger rolls as it curls, and hinges cannot


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("name", ["mixamo.glb", "quaternius_male.glb", "kenney_zombie.glb"])
def test_a_pinch_closes_and_an_open_hand_stays_open(name, side):
    rig = character(name).rig

    def apart(hand, finger):
        ours = lines(rig, on_side(hand, side))
        line = ours.get(finger, ours[1])
        size = np.linalg.norm(np.diff(line, axis=0), axis=1).sum()
        return np.linalg.norm(line[-1] - ours[0][-1]) / size

    for hand, finger in pinches():
        assert apart(hand, finger) < 0.12
    assert apart(max(leap_hands("pinch.json"), key=gap), 1) > 0.6


@pytest.mark.parametrize("name", ["mannequin", *HUMANOIDS])
def test_no_pops(name):
    """In steps of a degree from one real shape to the next, no joint turns much."""
    rig = character(name).rig
    solver = FingerIk(rig.skeleton, rig.roles, "right")
    assert len(solver.joints) == sum(
        role.startswith(tuple("right" + finger for finger in FINGER_BONES)) for role in rig.roles
    )
    rotations = [np.pad(solver.rotations(shape), ((0, 0), (3, 0))) for shape in slowed_shapes()]
    assert rotation_steps(rotations).max(initial=0) < 5


@cache
def slowed_shapes():
    hands = [*leap_hands("grab.json")[::10], *leap_hands("pinch.json")[::10], *webcam_hands()[::10]]
    return [
        shape
        for a, b in pairwise(map(shape_of, hands))
        for shape in np.linspace(a, b, int(np.degrees(abs(a - b).max())) + 1, endpoint=False)
    ]


@pytest.mark.parametrize("side", SIDES)
def test_rest_pose_and_bone_axes_do_not_matter(side):
    rig, random = character("mixamo.glb").rig, np.random.default_rng(1)
    skeleton, hand = rig.skeleton, xr_hand("horns", side)
    wrist = rig.roles[side.name.lower() + "Hand"]
    joints, rotation = skeleton.subtree(wrist), Rotation.random(rng=random)
    curled = posed(skeleton, rig.roles, xr_hand("fist", side))
    other = replace(
        skeleton,
        positions=7 * rotation.apply(curled),
        rotations=Rotation.random(len(curled), rng=random).as_quat(),
    )
    expected = posed(skeleton, rig.roles, hand)[joints]
    found = rotation.inv().apply(posed(other, rig.roles, hand)[joints]) / 7
    assert abs(found - expected).max() < 0.001


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("fingers", [("Index",), ("Thumb", "Middle"), ("Thumb", "Index", "Ring")])
@pytest.mark.parametrize("bones", [1, 2])
def test_reduced_hands_close_towards_the_palm(fingers, bones, side):
    rig, name = bare_mannequin(), side.name.lower()
    dropped = {
        name + finger + bone
        for finger, own in FINGER_BONES.items()
        for bone in own[bones if finger in fingers else 0 :]
    }
    roles = {role: joint for role, joint in rig.roles.items() if role not in dropped}
    knuckle, end = (rig.roles[name + fingers[-1] + bone] for bone in ("Proximal", "Distal"))
    flat, fist = (posed(rig.skeleton, roles, xr_hand(pose, side)) for pose in ("flat", "fist"))
    assert abs(flat[end, 2] - flat[knuckle, 2]) < 0.015
    forward, outward, up = fist[end] - fist[knuckle]
    assert up < -0.02
    assert abs(forward) < 0.015
    assert outward * (1 if side is Side.LEFT else -1) < 0.01


def test_fingertips_or_flexions_alone_shape_the_hand():
    rig = character("mixamo.glb").rig

    def straightness(hand):
        return [
            np.linalg.norm(line[-1] - line[0]) / np.linalg.norm(np.diff(line, axis=0), axis=1).sum()
            for line in [*lines(rig, hand).values()][1:]
        ]

    whole = xr_hand("horns", Side.RIGHT)
    tips, lost, palm = unknown(3, 26, 3)
    for joints, kept in ((tips, [PALM, *TIPS]), (lost, [PALM, 10, 25]), (palm, [PALM])):
        joints[kept] = whole.joints[kept]
    flexed = replace(whole, joints=palm, flexion=np.float32([0, 1, -1, -1, 1]))
    for hand in (whole, replace(whole, joints=tips), replace(whole, joints=lost), flexed):
        index, middle, ring, little = straightness(hand)
        assert min(index, little) > 0.93
        assert max(middle, ring) < 0.8
    assert min(straightness(replace(whole, joints=palm))) > 0.93


def test_a_bone_that_swings_right_round_does_not_flip_its_joint():
    hand, bends = xr_hand("flat", Side.RIGHT), []
    rotation = Rotation.from_quat(hand.rotation)
    for angle in np.radians(range(361)):
        hand.joints[10] = hand.joints[9] + 0.02 * rotation.apply([np.cos(angle), 0, np.sin(angle)])
        bends.append(shape_of(hand)[1, 4])
    assert np.degrees(np.ptp(bends)) > 90
    assert np.degrees(abs(np.diff(bends))).max() < 15


def test_garbage_stays_within_human_limits():
    rig, random = character("mixamo.glb").rig, np.random.default_rng(2)
    for pose in XR_POSES * 8:
        hand = xr_hand(pose, Side.RIGHT)
        joints = hand.joints + random.normal(0, 0.03, (26, 3)).astype(np.float32)
        joints[random.integers(1, 26, 3)] = np.nan
        joints[random.integers(1, 26, 3)] = joints[PALM]
        for line in lines(rig, replace(hand, joints=joints)).values():
            bones = np.diff(line, axis=0)
            assert (degrees(bones[:-1], bones[1:]) < (115.1, 85.2)).all()
