"""Blending a character towards another pose, at the place where it stands."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.quaternions import Quat, from_euler, multiply, quat, rotate, slerp
from hand_puppet_nodes.geometry.vectors import LEFT, lerp, vec
from hand_puppet_nodes.posing import floor
from hand_puppet_nodes.posing.body import Body

_NEAR, _SAME_PLACE = 0.35, 0.03  # leg lengths
_ALIKE = math.radians(60)


def heading(body: Body, local_pose: Floats) -> float:
    """The yaw that a pose faces, from the line between its hips, which a bow leaves level."""
    x, y, _ = rotate(quat(local_pose[body.anatomy.hips]), LEFT)
    return math.atan2(-x, y)


def rotation_between(body: Body, start: Floats, end: Floats) -> Quat:
    return from_euler((0.0, 0.0, heading(body, end) - heading(body, start)))


def is_near(body: Body, local_pose: Floats, other: Floats) -> bool:
    """Whether two poses are so near in place and heading that the difference is only sway."""
    angle = math.remainder(heading(body, local_pose) - heading(body, other), math.tau)
    apart = math.dist(local_pose[-1, :2], other[-1, :2])
    return abs(angle) < _ALIKE and apart < _NEAR * body.rig.leg_length


def in_place_of(body: Body, local_pose: Floats, other: Floats) -> Floats:
    """The pose `other`, moved to the place and the heading of `local_pose`."""
    moved, hips = other.copy(), body.anatomy.hips
    moved[hips] = multiply(rotation_between(body, other, local_pose), quat(other[hips]))
    moved[-1, :2] = local_pose[-1, :2]
    return moved


def blended(body: Body, local_pose: Floats, other: Floats, rows: Flags, weight: float) -> Floats:
    """Blends these rows towards `other`. A planted foot stays unless `other` moves it."""
    mixed = local_pose.astype(float)
    for row in np.flatnonzero(rows[:-1]):
        mixed[row] = slerp(quat(local_pose[row]), quat(other[row]), weight)
    mixed[-1] += (other[-1] - mixed[-1]) * weight * rows[-1]
    start, end = body.placed(local_pose), body.placed(other)
    for leg in body.anatomy.limbs if rows[body.anatomy.hips] else ():
        if leg.is_leg and floor.touches(body, local_pose, leg):
            was, goal = start[leg.end], (end if rows[leg.top] else start)[leg.end]
            if math.dist(was[:3], goal[:3]) < _SAME_PLACE * body.rig.leg_length:
                rotation = slerp(quat(was[3:]), quat(goal[3:]), weight)
                body.put(mixed, leg, lerp(vec(was), vec(goal), weight), rotation)
    return mixed
