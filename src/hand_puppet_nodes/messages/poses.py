"""Goals, poses, the support polygon and the camera, as messages."""

import math
from functools import lru_cache

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, normalised
from hand_puppet_nodes.ik import goals as table
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.messages.fields import (
    POSE_FIELDS,
    Build,
    Message,
    Points,
    cloud,
    stamp_of,
)
from hand_puppet_nodes.performance.hands.frame import WORLD
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.performance.marionette.support import Support
from hand_puppet_nodes.rig.skeleton import RigPose

_WEIGHTS, _STRING = ("position_weight", "rotation_weight"), ("side", "hand_joint", "bones")
_COLUMNS = ("joint", *POSE_FIELDS, *_WEIGHTS, *_STRING)  # of a table of goals
_GOAL = np.dtype(
    [
        ("joint", "<u4"),
        *((name, "<f4") for name in (*POSE_FIELDS, *_WEIGHTS)),
        *((name, "u1") for name in _STRING),
        ("rig", "<u4"),
    ],
    align=True,
)
_JOINT = np.dtype([*((name, "<f4") for name in POSE_FIELDS), ("rig", "<u4")])
_POINT = np.dtype([(name, "<f4") for name in "xyz"])
_FARTHEST = 1e7  # characters may be modelled in millimetres
_SLACK = 0.1  # in a quaternion's squared length


def encode_goals(goals: Goals, build: Build) -> Message:
    points = np.zeros(len(goals.table), _GOAL)
    for name, column in zip(_COLUMNS, goals.table.T, strict=True):
        points[name] = column
    points["rig"] = goals.rig or 0
    return cloud(build, goals.stamp, WORLD, points)


def decode_goals(message: Message) -> Goals:
    points = Points(message, ("joint", *POSE_FIELDS, *_WEIGHTS))
    rows = points.columns(_COLUMNS, 0.0)
    # A sender may leave the half of a pose that has no weight unknown.
    rows[rows[:, table.POSITION_WEIGHT] == 0, table.POSITION : table.ROTATION] = 0.0
    rows[rows[:, table.ROTATION_WEIGHT] == 0, table.ROTATION : table.POSITION_WEIGHT] = IDENTITY
    return Goals(stamp_of(message), _rig(points), _sound(rows))


def encode_pose(pose: RigPose, build: Build) -> Message:
    points = _blank_pose(pose.rig, len(pose.joints)).copy()
    points[:, :7] = pose.joints
    return cloud(build, pose.stamp, WORLD, np.frombuffer(points, _JOINT))


@lru_cache
def _blank_pose(rig: int, count: int) -> Floats:
    return np.full((count, 8), rig, "<u4").view("<f4")


def decode_pose(message: Message) -> RigPose:
    points = Points(message, (*POSE_FIELDS, "rig"))
    joints = _sound(points.columns(POSE_FIELDS))
    if not (abs(np.square(joints[:, 3:]).sum(axis=1) - 1) < _SLACK).all():
        raise PuppetError("a joint's quaternion is not of length 1")
    return RigPose(stamp_of(message), _rig(points) or 0, joints)


def encode_support(support: Support, build: Build) -> Message:
    return cloud(build, support.stamp, WORLD, support.points.view(_POINT).ravel())


def decode_support(message: Message) -> Support:
    return Support(stamp_of(message), _sound(Points(message, "xyz").columns("xyz")))


def decode_view(message: Message) -> View:
    p, q = message.pose.position, message.pose.orientation
    _sound(np.array([p.x, p.y, p.z, q.x, q.y, q.z, q.w]))
    return View(stamp_of(message), (p.x, p.y, p.z), normalised((q.x, q.y, q.z, q.w)))


def _rig(points: Points) -> int | None:
    ids = points.columns(["rig"])
    return int(ids[0, 0]) if len(ids) and math.isfinite(ids[0, 0]) else None


def _sound(numbers: Floats) -> Floats:
    if not (abs(numbers) < _FARTHEST).all():
        raise PuppetError("a number is not finite, or is far too large")
    return numbers.astype(np.float32)
