import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.ik.goals import POSITION_WEIGHT, Goal, Goals
from hand_puppet_nodes.ik.solver import IkSolver
from tests.support.motion import rotation_steps


def solve(solver, *goals):
    return solver.step(Goals.of(0, 0, goals)).joints.astype(float)


def world_rotations(rig, pose):
    rotations = []
    for parent, local in zip(rig.skeleton.parents, Rotation.from_quat(pose[:, 3:]), strict=True):
        rotations.append(rotations[parent] * local if parent >= 0 else local)
    return rotations


def bend(rig, pose, *roles):
    top, middle, end = (pose[rig.roles[role], :3] for role in roles)
    return np.degrees(Rotation.align_vectors(middle - top, end - middle)[0].magnitude())


def test_reachable_goals_are_met_and_the_rotations_rebuild_the_positions(any_rig):
    rig, rest = any_rig, any_rig.skeleton.positions
    hips = rest[rig.roles["hips"]] + np.array([0.05, 0.03, -0.2]) * rig.leg_length
    moved_by = hips - rest[rig.roles["hips"]]
    targets = {"hips": hips}
    for side, y in (("left", 0.3), ("right", -0.4)):
        reach = np.array([0.6, y, -0.35]) * rig.arm_length
        targets[side + "Hand"] = rest[rig.roles[side + "UpperArm"]] + moved_by + reach
        targets[side + "Foot"] = rest[rig.roles[side + "Foot"]]
    head = Rotation.from_euler("z", 0.5) * Rotation.from_quat(
        rig.skeleton.rotations[rig.roles["head"]]
    )
    goals = [Goal(rig.roles[role], tuple(place)) for role, place in targets.items()]
    pose = solve(IkSolver(rig), *goals, Goal(rig.roles["head"], None, tuple(head.as_quat())))

    rotations = world_rotations(rig, pose)
    assert (rotations[rig.roles["head"]] * head.inv()).magnitude() < 1e-5
    for role, place in targets.items():
        assert np.allclose(pose[rig.roles[role], :3], place, atol=1e-5), role
    for joint in rig.skeleton.subtree(rig.roles["hips"])[1:]:
        parent = rig.skeleton.parents[joint]
        offset = (
            Rotation.from_quat(rig.skeleton.rotations[parent])
            .inv()
            .apply(rest[joint] - rest[parent])
        )
        assert np.allclose(
            pose[parent, :3] + rotations[parent].apply(offset), pose[joint, :3], atol=1e-5
        )


def test_knees_bend_forward_and_elbows_back(any_rig):
    rig, at = any_rig, any_rig.skeleton.positions
    ends = {"Foot": ("UpperLeg", rig.leg_length), "Hand": ("UpperArm", rig.arm_length)}
    goals = [
        Goal(rig.roles[side + end], tuple(at[rig.roles[side + top]] - (0, 0, 0.7 * size)))
        for side in ("left", "right")
        for end, (top, size) in ends.items()
    ]
    pose = solve(IkSolver(rig), *goals)
    for part, top, sign in (("LowerLeg", "UpperLeg", 1), ("LowerArm", "UpperArm", -1)):
        ahead = pose[list(rig.pair(part)), 0] - pose[list(rig.pair(top)), 0]
        assert (sign * ahead > 0.2 * ends["Hand"][1] * 0.5).all()


def arc(start, end):
    """Millimetre steps round a shoulder, from one offset to another."""
    rotvec = Rotation.align_vectors(end, start)[0].as_rotvec()
    fractions = np.linspace(0, 1, round(1000 * np.linalg.norm(rotvec) * np.linalg.norm(start)))
    return Rotation.from_rotvec(np.outer(fractions, rotvec)).apply(start)


@pytest.mark.parametrize(
    ("end", "top", "offsets", "most"),
    [
        ("leftHand", "leftUpperArm", np.outer(np.arange(0.3, 0.8, 0.001), (0.8, 0.6, 0)), 1.0),
        ("leftFoot", "leftUpperLeg", np.outer(np.arange(0.5, 1.1, 0.001), (0, 0, -1)), 1.2),
        ("leftHand", "leftUpperArm", arc((0, 0, -0.4), (0.04, 0, 0.398)), 1.0),
        ("leftHand", "leftUpperArm", arc((0.283, 0, -0.283), (-0.39, 0.05, -0.07)), 1.5),
        ("leftHand", "leftUpperArm", arc((0, 0.4, 0), (0.1, -0.387, 0)), 1.0),
        ("leftFoot", "leftUpperLeg", arc((-0.3, 0, -0.52), (0.52, 0, 0.3)), 1.0),
    ],
    ids=[
        "arm past full reach",
        "leg past full reach",
        "overhead",
        "through the pole",
        "across",
        "kick",
    ],
)
def test_no_joint_pops_on_millimetre_steps(mannequin, end, top, offsets, most):
    solver, origin = IkSolver(mannequin), mannequin.skeleton.positions[mannequin.roles[top]]
    poses = [solve(solver, Goal(mannequin.roles[end], tuple(origin + step))) for step in offsets]
    assert rotation_steps(poses).max() < most
    assert abs(np.diff(poses, axis=0)[..., 3:]).max() < 0.1  # nor does a quaternion change sign


@given(st.tuples(*[st.floats(-2, 2)] * 3), st.tuples(*[st.floats(-3, 3)] * 3))
def test_any_goal_gives_a_sound_pose_within_the_joint_limits(mannequin, offset, rotvec):
    rig, rest = mannequin, mannequin.skeleton.positions
    wanted = tuple(Rotation.from_rotvec(rotvec).as_quat())
    pose = solve(
        IkSolver(rig),
        Goal(rig.roles["leftHand"], tuple(rest[rig.roles["leftUpperArm"]] + offset), wanted),
        Goal(rig.roles["leftFoot"], tuple(rest[rig.roles["leftUpperLeg"]] + offset), wanted),
        Goal(rig.roles["head"], None, wanted),
    )
    parents = rig.skeleton.parents[1:]
    lengths = [np.linalg.norm(at[1:, :3] - at[parents, :3], axis=1) for at in (pose, rest)]
    assert np.allclose(*lengths, atol=1e-5)
    assert 1 < bend(rig, pose, "leftUpperArm", "leftLowerArm", "leftHand") < 150.01
    assert 1 < bend(rig, pose, "leftUpperLeg", "leftLowerLeg", "leftFoot") < 150.01
    assert Rotation.from_quat(pose[rig.roles["leftHand"], 3:]).magnitude() < np.radians(100.01)
    assert (
        abs(world_rotations(rig, pose)[rig.roles["head"]].as_rotvec()) < (0.701, 0.901, 1.301)
    ).all()


def test_a_part_fades_from_rest_to_its_goal_with_its_weight(mannequin):
    solver, hand = IkSolver(mannequin), mannequin.roles["leftHand"]
    goals, poses = Goals.of(0, 0, [Goal(hand, (0.3, 0.3, 1.2))]), []
    for weight in np.linspace(0, 1, 101):
        goals.table[0, POSITION_WEIGHT] = weight
        poses.append(solver.step(goals).joints)
    assert np.allclose(poses[0][hand, :3], mannequin.skeleton.positions[hand])
    assert np.allclose(poses[-1][hand, :3], (0.3, 0.3, 1.2))
    assert rotation_steps(poses).max() < 1.5
