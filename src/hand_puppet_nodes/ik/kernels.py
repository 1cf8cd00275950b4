"""The whole-body solve.

Rotations here are away from rest, in the world's axes, so that no rig's bone axes matter:
`rotations` holds each joint's own, and `world` each joint's position and accumulated rotation.
"""

import math
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import (
    Flags,
    Floats,
    Indices,
    Record,
    allocates_nothing,
    inlines_calls,
    kernel,
    portable,
)
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_rotation_vector,
    inverse,
    multiply,
    normalised,
    put_quat,
    quat,
    rotate,
    slerp,
    to_rotation_vector,
)
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    Vec,
    add,
    clamp,
    lerp,
    put,
    scale,
    shortened,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.finger_goals import rotate_fingers
from hand_puppet_nodes.ik.goals import (
    BONES,
    JOINT,
    POSITION,
    POSITION_WEIGHT,
    ROTATION,
    ROTATION_WEIGHT,
)
from hand_puppet_nodes.ik.limb import (
    ANKLE_LIMIT,
    BEARING,
    bend,
    bone_rotations,
    exactly,
    swivel,
    within_wrist,
)

# Roll, pitch and yaw, in radians.
SPINE_LIMITS = (0.7, 1.1, 1.0)
NECK_LIMITS = (0.7, 0.9, 1.3)

_EASY_ANKLE = math.cos(ANKLE_LIMIT / 2)  # a quaternion's w, above which it is within the limit
_SHRUG = 0.35  # radians that a collarbone rises under an arm held straight up
_PALM_TWIST = 1.2  # radians that a raised forearm twists, to show its palm


class SolverSkeleton(NamedTuple):
    parents: Indices
    rest: Floats  # (n, 7) world positions and rotations
    base: Floats  # (n, 4) the rotations of parts that have no goal
    trunk: Indices  # hips, chest and head
    limbs: Record
    rotations: Floats  # (n, 4), filled by a solve
    world: Floats  # (n, 7), likewise


@kernel
@allocates_nothing
@inlines_calls
def solve(body: SolverSkeleton, goals: Floats) -> None:
    parents, rest, base, trunk, limbs, rotations, world = body
    hips, chest, head = trunk[0], trunk[1], trunk[2]
    for joint in range(len(parents)):
        put_quat(rotations[joint], quat(base[joint]))
    place, placed, rotation, turned = goal_of(goals, hips, rest)
    pelvis = lerp(vec(rest[hips]), place, placed)
    put_quat(rotations[hips], slerp(quat(rotations[hips]), rotation, turned))
    _bend_chain(parents, rest, goals, hips, chest, SPINE_LIMITS, rotations)
    _bend_chain(parents, rest, goals, chest, head, NECK_LIMITS, rotations)
    for index in range(len(limbs)):
        _reach(parents, rest, goals, limbs[index], hips, pelvis, rotations)
    place_joints(parents, rest, rotations, hips, pelvis, world)


@portable
def place_joints(
    parents: Indices, rest: Floats, rotations: Floats, hips: int, pelvis: Vec, world: Floats
) -> None:
    for joint in range(len(parents)):
        parent = parents[joint]
        position, rotation = vec(rest[joint]), quat(rotations[joint])
        if parent >= 0:
            above = quat(world[parent, 3:])
            position = add(vec(world[parent]), rotate(above, sub(position, vec(rest[parent]))))
            rotation = multiply(above, rotation)
        _put_pose(world, joint, pelvis if joint == hips else position, rotation)


def packed(body: SolverSkeleton, digits: Flags) -> tuple[Indices, Floats, Floats, Record]:
    """A body in few arrays, since each one that is passed to a kernel takes time.

    Its `digits` keep their `base` rotations unless they have a goal.
    """
    links = np.concatenate([body.trunk, body.parents, digits.astype(np.int64)])
    turns = np.array([body.base, body.rotations, body.base])
    return links, np.array([body.rest, body.world]), turns, body.limbs


@kernel
@allocates_nothing
@inlines_calls
def solve_pose(
    links: Indices, poses: Floats, turns: Floats, limbs: Record, goals: Floats, pose: Floats
) -> bool:
    """Fills `pose` with world positions, and rotations in each parent joint's own axes.

    The first arguments are as `packed` gives them. Returns whether any goal is left for `pull`.
    """
    trunk, parents, digits = links[:3], links[3 : 3 + len(pose)], links[3 + len(pose) :]
    body = SolverSkeleton(parents, poses[0], turns[0], trunk, limbs, turns[1], poses[1])
    has_pulls = rotate_fingers(goals, digits, body.rest, turns[2], body.base)
    solve(body, goals)
    as_pose(body.parents, body.rest, body.rotations, body.world, pose)
    return has_pulls


@portable
def as_pose(parents: Indices, rest: Floats, rotations: Floats, world: Floats, pose: Floats) -> None:
    for joint in range(len(parents)):
        x, y, z, w = quat(rotations[joint])
        own = (x, y, z, w) if w >= 0.0 else (-x, -y, -z, -w)  # so that signs do not flicker
        rotation = multiply(own, quat(rest[joint, 3:]))
        if parents[joint] >= 0:
            rotation = multiply(inverse(quat(rest[parents[joint], 3:])), rotation)
        _put_pose(pose, joint, vec(world[joint]), rotation)


@portable
def goal_of(goals: Floats, joint: int, rest: Floats) -> tuple[Vec, float, Quat, float]:
    """A joint's wanted position and rotation, each followed by its weight."""
    for index in range(len(goals)):
        row = goals[index]
        if row[JOINT] == joint and not row[BONES]:
            rotation = multiply(normalised(quat(row[ROTATION:])), inverse(quat(rest[joint, 3:])))
            placed = clamp(np.float64(row[POSITION_WEIGHT]), 0.0, 1.0)
            turned = clamp(np.float64(row[ROTATION_WEIGHT]), 0.0, 1.0)
            return vec(row[POSITION:]), placed, rotation, turned
    return vec(rest[joint]), 0.0, IDENTITY, 0.0


@portable
def _rotation_of(parents: Indices, rotations: Floats, joint: int) -> Quat:
    return _rotation_below(parents, rotations, -1, IDENTITY, joint)


@portable
def _rotation_below(parents: Indices, rotations: Floats, top: int, known: Quat, joint: int) -> Quat:
    """A joint's accumulated rotation, where that of its ancestor `top` is `known`."""
    rotation = IDENTITY
    while joint != top:
        if joint < 0:  # a role map has put it elsewhere
            return rotation
        rotation, joint = multiply(quat(rotations[joint]), rotation), parents[joint]
    return multiply(known, rotation)


@portable
def _from_hips(parents: Indices, rest: Floats, rotations: Floats, hips: int, joint: int) -> Vec:
    offset = (0.0, 0.0, 0.0)
    while joint != hips:
        parent = parents[joint]
        bone = sub(vec(rest[joint]), vec(rest[parent]))
        offset, joint = rotate(quat(rotations[parent]), add(bone, offset)), parent
    return offset


@portable
def _bend_chain(
    parents: Indices,
    rest: Floats,
    goals: Floats,
    root: int,
    tip: int,
    limits: Vec,
    rotations: Floats,
) -> None:
    """Share the rotation that `tip` needs evenly among the joints between it and `root`."""
    _, _, wanted, weight = goal_of(goals, tip, rest)
    if weight <= 0.0 or tip == root:
        return
    x, y, z = to_rotation_vector(multiply(inverse(_rotation_of(parents, rotations, root)), wanted))
    roll, pitch, yaw = limits
    allowed = (clamp(x, -roll, roll), clamp(y, -pitch, pitch), clamp(z, -yaw, yaw))
    count, joint = 0, tip
    while joint != root:
        count, joint = count + 1, parents[joint]
    each, joint = from_rotation_vector(scale(allowed, 1.0 / count)), tip
    while joint != root:
        put_quat(rotations[joint], slerp(quat(rotations[joint]), each, weight))
        joint = parents[joint]


@portable
def _reach(
    parents: Indices,
    rest: Floats,
    goals: Floats,
    limb: Record,
    hips: int,
    pelvis: Vec,
    rotations: Floats,
) -> None:
    girdle, upper, lower, end = limb["girdle"], limb["upper"], limb["lower"], limb["end"]
    place, placed, wanted, turned = goal_of(goals, end, rest)
    bears = turned == 1.0 and not limb["is_arm"] and _bears(goals, end)
    trunk = parents[girdle if girdle >= 0 else upper]
    body = _rotation_of(parents, rotations, trunk)
    if placed > 0.0:
        target = sub(place, pelvis)
        aim = rotate(inverse(body), sub(target, _from_hips(parents, rest, rotations, hips, upper)))
        height = aim[2] / (limb["upper_length"] + limb["lower_length"])
        if girdle >= 0:
            shrug = limb["side"] * _SHRUG * smoothstep(height, -0.1, 1.0)
            _blend(rotations, girdle, from_rotation_vector((shrug, 0.0, 0.0)), placed)
            aim = rotate(
                inverse(body), sub(target, _from_hips(parents, rest, rotations, hips, upper))
            )
        middle, tip, hinge = bend(limb, exactly(limb, aim) if bears else aim)
        pole, poled, _, _ = goal_of(goals, lower, rest)
        if poled > 0.0:
            rotation = swivel(middle, tip, add(aim, rotate(inverse(body), sub(pole, place))), poled)
            middle, hinge = rotate(rotation, middle), rotate(rotation, hinge)
        upper_rotation, lower_rotation = bone_rotations(limb, middle, tip, hinge)
        upper_rotation, lower_rotation = (
            multiply(body, upper_rotation),
            multiply(body, lower_rotation),
        )
        twist = IDENTITY
        if limb["is_arm"]:
            forearm = unit(sub(vec(rest[end]), vec(rest[lower])), DOWN)
            angle = -limb["side"] * _PALM_TWIST * smoothstep(height, -0.6, 0.3)
            twist = from_rotation_vector(scale(forearm, angle / 2.0))
            _blend(rotations, end, twist, placed)
        above = _rotation_below(parents, rotations, trunk, body, parents[upper])
        _blend(rotations, upper, multiply(inverse(above), upper_rotation), placed)
        above = _rotation_below(parents, rotations, trunk, body, parents[lower])
        _blend(rotations, lower, multiply(inverse(above), multiply(lower_rotation, twist)), placed)
    if turned <= 0.0:
        return
    own = multiply(inverse(_rotation_below(parents, rotations, trunk, body, parents[end])), wanted)
    if limb["is_arm"]:
        roll, own = within_wrist(quat(limb["palm"]), own)
        _blend(rotations, lower, multiply(quat(rotations[lower]), roll), turned)
    elif not bears and abs(own[3]) < _EASY_ANKLE:  # the floor outranks the ankle's limit
        limit, lift = ANKLE_LIMIT, place[2] - rest[end, 2] if placed > 0.0 else 0.0
        limit += (math.pi / 2 - limit) * (1.0 - smoothstep(lift, 0.0, 1.5 * limb["sole"]))
        limit += math.pi / 2 * (1.0 - smoothstep(lift, 0.0, 0.5 * limb["sole"]))
        own = from_rotation_vector(shortened(to_rotation_vector(own), limit))
    _blend(rotations, end, own, turned)


@portable
def _bears(goals: Floats, foot: int) -> bool:
    for index in range(len(goals)):
        if goals[index, JOINT] == foot and not goals[index, BONES]:
            return bool(goals[index, ROTATION_WEIGHT] >= BEARING)
    return False


@portable
def _blend(rotations: Floats, joint: int, rotation: Quat, weight: float) -> None:
    put_quat(rotations[joint], slerp(quat(rotations[joint]), rotation, weight))


@portable
def _put_pose(poses: Floats, joint: int, position: Vec, rotation: Quat) -> None:
    put(poses[joint], position)
    put_quat(poses[joint, 3:], rotation)
