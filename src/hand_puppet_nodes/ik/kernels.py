"""The whole-body solve.

Rotations here are turns away from rest, in the world's axes, so that no rig's bone axes matter:
`turns` holds each joint's own, and `world` each joint's position and accumulated turn.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, Record, kernel, portable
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
    bone_turn,
    exactly,
    swivel,
    within_wrist,
)

# Roll, pitch and yaw, in radians.
SPINE_LIMITS = (0.7, 1.1, 1.0)
NECK_LIMITS = (0.7, 0.9, 1.3)

_SHRUG = 0.35  # radians that a collarbone rises under an arm held straight up
_PALM_TURN = 1.2  # radians that a raised forearm twists, to show its palm


class SolverSkeleton(NamedTuple):
    parents: Indices
    rest: Floats  # (n, 7) world positions and rotations
    base: Floats  # (n, 4) the turns of parts that have no goal
    trunk: Indices  # hips, chest and head
    limbs: Record
    turns: Floats  # (n, 4), filled by a solve
    world: Floats  # (n, 7), likewise


@kernel
def solve(body: SolverSkeleton, goals: Floats) -> None:
    parents, rest, base, trunk, limbs, turns, world = body
    hips, chest, head = trunk[0], trunk[1], trunk[2]
    for joint in range(len(parents)):
        put_quat(turns[joint], quat(base[joint]))
    place, placed, turn, turned = goal_of(goals, hips, rest)
    pelvis = lerp(vec(rest[hips]), place, placed)
    put_quat(turns[hips], slerp(quat(turns[hips]), turn, turned))
    _bend_chain(parents, rest, goals, hips, chest, SPINE_LIMITS, turns)
    _bend_chain(parents, rest, goals, chest, head, NECK_LIMITS, turns)
    for index in range(len(limbs)):
        _reach(parents, rest, goals, limbs[index], hips, pelvis, turns)
    place_joints(parents, rest, turns, hips, pelvis, world)


@portable
def place_joints(
    parents: Indices, rest: Floats, turns: Floats, hips: int, pelvis: Vec, world: Floats
) -> None:
    for joint in range(len(parents)):
        parent = parents[joint]
        position, turn = vec(rest[joint]), quat(turns[joint])
        if parent >= 0:
            above = quat(world[parent, 3:])
            position = add(vec(world[parent]), rotate(above, sub(position, vec(rest[parent]))))
            turn = multiply(above, turn)
        _put_pose(world, joint, pelvis if joint == hips else position, turn)


@kernel
def solve_pose(fields: Any, goals: Floats, pose: Floats) -> None:
    """Fill `pose` with world positions, and rotations in each parent joint's own axes.

    `fields` is a Body as a plain tuple, which numba takes in less time than the solve does.
    """
    body = SolverSkeleton(*fields)
    solve(body, goals)
    as_pose(body.parents, body.rest, body.turns, body.world, pose)


@portable
def as_pose(parents: Indices, rest: Floats, turns: Floats, world: Floats, pose: Floats) -> None:
    for joint in range(len(parents)):
        x, y, z, w = quat(turns[joint])
        turn = (x, y, z, w) if w >= 0.0 else (-x, -y, -z, -w)  # so that signs do not flicker
        rotation = multiply(turn, quat(rest[joint, 3:]))
        if parents[joint] >= 0:
            rotation = multiply(inverse(quat(rest[parents[joint], 3:])), rotation)
        _put_pose(pose, joint, vec(world[joint]), rotation)


@portable
def goal_of(goals: Floats, joint: int, rest: Floats) -> tuple[Vec, float, Quat, float]:
    """A joint's wanted position and turn, each followed by its weight."""
    for index in range(len(goals)):
        row = goals[index]
        if row[JOINT] == joint and not row[BONES]:
            turn = multiply(normalised(quat(row[ROTATION:])), inverse(quat(rest[joint, 3:])))
            placed = clamp(np.float64(row[POSITION_WEIGHT]), 0.0, 1.0)
            turned = clamp(np.float64(row[ROTATION_WEIGHT]), 0.0, 1.0)
            return vec(row[POSITION:]), placed, turn, turned
    return vec(rest[joint]), 0.0, IDENTITY, 0.0


@portable
def _turn_of(parents: Indices, turns: Floats, joint: int) -> Quat:
    turn = IDENTITY
    while joint >= 0:
        turn, joint = multiply(quat(turns[joint]), turn), parents[joint]
    return turn


@portable
def _from_hips(parents: Indices, rest: Floats, turns: Floats, hips: int, joint: int) -> Vec:
    offset = (0.0, 0.0, 0.0)
    while joint != hips:
        parent = parents[joint]
        bone = sub(vec(rest[joint]), vec(rest[parent]))
        offset, joint = rotate(quat(turns[parent]), add(bone, offset)), parent
    return offset


@portable
def _bend_chain(
    parents: Indices, rest: Floats, goals: Floats, root: int, tip: int, limits: Vec, turns: Floats
) -> None:
    """Share the turn that `tip` needs evenly among the joints between it and `root`."""
    _, _, wanted, weight = goal_of(goals, tip, rest)
    if weight <= 0.0 or tip == root:
        return
    x, y, z = to_rotation_vector(multiply(inverse(_turn_of(parents, turns, root)), wanted))
    roll, pitch, yaw = limits
    allowed = (clamp(x, -roll, roll), clamp(y, -pitch, pitch), clamp(z, -yaw, yaw))
    count, joint = 0, tip
    while joint != root:
        count, joint = count + 1, parents[joint]
    share, joint = from_rotation_vector(scale(allowed, 1.0 / count)), tip
    while joint != root:
        put_quat(turns[joint], slerp(quat(turns[joint]), share, weight))
        joint = parents[joint]


@portable
def _reach(
    parents: Indices,
    rest: Floats,
    goals: Floats,
    limb: Record,
    hips: int,
    pelvis: Vec,
    turns: Floats,
) -> None:
    girdle, upper, lower, end = limb["girdle"], limb["upper"], limb["lower"], limb["end"]
    place, placed, wanted, turned = goal_of(goals, end, rest)
    bears = turned == 1.0 and not limb["is_arm"] and _bears(goals, end)
    if placed > 0.0:
        body = _turn_of(parents, turns, parents[girdle if girdle >= 0 else upper])
        target = sub(place, pelvis)
        aim = rotate(inverse(body), sub(target, _from_hips(parents, rest, turns, hips, upper)))
        height = aim[2] / (limb["upper_length"] + limb["lower_length"])
        if girdle >= 0:
            shrug = limb["side"] * _SHRUG * smoothstep(height, -0.1, 1.0)
            _blend(turns, girdle, from_rotation_vector((shrug, 0.0, 0.0)), placed)
            aim = rotate(inverse(body), sub(target, _from_hips(parents, rest, turns, hips, upper)))
        middle, tip, hinge = bend(limb, exactly(limb, aim) if bears else aim)
        pole, poled, _, _ = goal_of(goals, lower, rest)
        if poled > 0.0:
            turn = swivel(middle, tip, add(aim, rotate(inverse(body), sub(pole, place))), poled)
            middle, hinge = rotate(turn, middle), rotate(turn, hinge)
        upper_turn = multiply(body, bone_turn(middle, hinge, quat(limb["upper_rest"])))
        lower_turn = multiply(body, bone_turn(sub(tip, middle), hinge, quat(limb["lower_rest"])))
        twist = IDENTITY
        if limb["is_arm"]:
            forearm = unit(sub(vec(rest[end]), vec(rest[lower])), DOWN)
            angle = -limb["side"] * _PALM_TURN * smoothstep(height, -0.6, 0.3)
            twist = from_rotation_vector(scale(forearm, angle / 2.0))
            _blend(turns, end, twist, placed)
        _turn_to(parents, turns, upper, upper_turn, placed)
        _turn_to(parents, turns, lower, multiply(lower_turn, twist), placed)
    if turned <= 0.0:
        return
    own = multiply(inverse(_turn_of(parents, turns, parents[end])), wanted)
    if limb["is_arm"]:
        roll, own = within_wrist(quat(limb["palm"]), own)
        _blend(turns, lower, multiply(quat(turns[lower]), roll), turned)
    elif not bears:  # the floor outranks the ankle's limit
        limit, lift = ANKLE_LIMIT, place[2] - rest[end, 2] if placed > 0.0 else 0.0
        limit += (math.pi / 2 - limit) * (1.0 - smoothstep(lift, 0.0, 1.5 * limb["sole"]))
        limit += math.pi / 2 * (1.0 - smoothstep(lift, 0.0, 0.5 * limb["sole"]))
        own = from_rotation_vector(shortened(to_rotation_vector(own), limit))
    _blend(turns, end, own, turned)


@portable
def _bears(goals: Floats, foot: int) -> bool:
    for index in range(len(goals)):
        if goals[index, JOINT] == foot and not goals[index, BONES]:
            return bool(goals[index, ROTATION_WEIGHT] >= BEARING)
    return False


@portable
def _turn_to(parents: Indices, turns: Floats, joint: int, wanted: Quat, weight: float) -> None:
    own = multiply(inverse(_turn_of(parents, turns, parents[joint])), wanted)
    _blend(turns, joint, own, weight)


@portable
def _blend(turns: Floats, joint: int, turn: Quat, weight: float) -> None:
    put_quat(turns[joint], slerp(quat(turns[joint]), turn, weight))


@portable
def _put_pose(poses: Floats, joint: int, position: Vec, turn: Quat) -> None:
    put(poses[joint], position)
    put_quat(poses[joint, 3:], turn)
