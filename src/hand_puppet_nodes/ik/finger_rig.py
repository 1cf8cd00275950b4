"""Measuring a rig's hand from the positions of its joints, whatever its bones' axes."""

from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.quaternions import (
    Quat,
    arc,
    from_axes,
    from_rotation_vector,
    inverse,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    UP,
    Vec,
    add,
    cross,
    dot,
    length,
    scale,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.finger_angles import angles_to, bent, seat
from hand_puppet_nodes.rig.roles import FINGER_BONES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton

_LAST_BONE = 0.9  # of the bone before, where no joint marks a fingertip
_LONE_BONE = 0.8  # the same for a one-bone finger, of its distance from the wrist
_THUMB_DROOP = 0.3  # radians below the palm's plane, as thumbs are modelled


class FingerRig(NamedTuple):
    """One hand's measurements, thumb first, in the palm frame of finger_angles.py."""

    joints: Indices  # (5, 3); -1 after a finger's last
    counts: Indices  # (5,), of bones
    knuckles: Floats  # (5, 3), from the wrist
    lengths: Floats  # (5, 3)
    rest: Floats  # (5, 3, 2) angles
    stand_ins: Indices  # (5,): the finger that acts for each of the performer's, or -1
    palm: Floats  # (4,), its rotation in the world at rest
    handedness: float  # 1 for a right hand, and -1 for a left


def measure_fingers(skeleton: Skeleton, roles: Roles, side: str) -> FingerRig:
    wrist, handedness = roles[side + "Hand"], 1.0 if side == "right" else -1.0
    chains = [_chain(skeleton, roles, side, finger) for finger in FINGER_BONES]
    lines = [_line(skeleton, wrist, chain) for chain in chains]
    forearm = sub(skeleton.position(wrist), skeleton.position(roles[side + "LowerArm"]))
    palm = _palm(lines, unit(forearm, DOWN), handedness)
    joints, knuckles = np.full((5, 3), -1), np.zeros((5, 3))
    lengths, rest = np.zeros((5, 3)), np.zeros((5, 3, 2))
    for finger, line in enumerate(lines):
        if not line:
            continue
        points = np.array([rotate(inverse(palm), point) for point in line]) * (1, handedness, 1)
        knuckles[finger], frame = points[0], seat(finger)
        for bone, step in enumerate(map(vec, np.diff(points, axis=0))):
            joints[finger, bone], lengths[finger, bone] = chains[finger][bone], length(step)
            rest[finger, bone] = angles = angles_to(frame, step)
            frame = bent(frame, *angles)
    counts = (joints >= 0).sum(axis=1)
    present = [finger for finger in range(4, 0, -1) if counts[finger]]
    nearest = [min(present, key=lambda one: abs(one - f), default=-1) for f in range(1, 5)]
    stand_ins = np.array([0 if counts[0] else -1, *nearest])
    return FingerRig(joints, counts, knuckles, lengths, rest, stand_ins, np.array(palm), handedness)


def _chain(skeleton: Skeleton, roles: Roles, side: str, finger: str) -> list[int]:
    """A finger's joints, each hanging from the one before."""
    chain = [roles[side + "Hand"]]
    for bone in FINGER_BONES[finger]:
        joint = roles.get(side + finger + bone)
        if joint is not None and skeleton.chain(chain[-1], joint):
            chain.append(joint)
    return chain[1:]


def _line(skeleton: Skeleton, wrist: int, chain: list[int]) -> list[Vec]:
    """A finger's joints and tip, relative to the wrist. Empty if it has no length."""
    if not chain:
        return []
    line = [sub(skeleton.position(joint), skeleton.position(wrist)) for joint in chain]
    line.append(add(line[-1], _last_bone(skeleton, wrist, chain)))
    return line if length(sub(line[-1], line[0])) > 1e-6 else []


def _last_bone(skeleton: Skeleton, wrist: int, chain: list[int]) -> Vec:
    *_, before, last = wrist, *chain
    end = max(skeleton.subtree(last), key=lambda joint: skeleton.distance(last, joint))
    if skeleton.distance(last, end) > 0.1 * skeleton.distance(before, last):
        return sub(skeleton.position(end), skeleton.position(last))
    bone = sub(skeleton.position(last), skeleton.position(before))
    bone = scale(bone, _LAST_BONE if len(chain) > 1 else _LONE_BONE)
    # Where bones lie along one of their own axes, that tells of a curl in the last joint.
    own = rotate(inverse(quat(skeleton.rotations[before])), bone)
    curled = rotate(quat(skeleton.rotations[last]), own)
    is_axial = max(map(abs, own)) > 0.999 * length(own)
    return curled if is_axial and dot(curled, bone) > 0.6 * dot(bone, bone) else bone


def _palm(lines: list[list[Vec]], forearm: Vec, handedness: float) -> Quat:
    """The palm's rotation at rest, from the knuckles, or a mitten's thumb, or as in a T-pose."""
    thumb, row = lines[0], [line[0] for line in lines[1:] if line]
    along = unit(vec(np.sum(row, axis=0)), forearm) if row else forearm
    if len(row) > 1:
        across = sub(row[0], row[-1])
    elif thumb:
        lift = from_rotation_vector(scale(along, handedness * _THUMB_DROOP))
        across = rotate(lift, add(thumb[0], thumb[1]))
    else:
        return from_axes(along, rotate(arc((0.0, -handedness, 0.0), along), UP))
    return from_axes(along, scale(cross(along, across), handedness))
