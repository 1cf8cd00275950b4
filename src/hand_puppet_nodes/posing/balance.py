"""Whether a humanoid's pose could be held: its centre of mass, over what touches the floor."""

from itertools import pairwise, product

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import quat, rotate
from hand_puppet_nodes.geometry.vectors import Vec, add, clamp, sub, vec
from hand_puppet_nodes.performance.marionette.support import joint_masses
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.state import Balance

_DOWN = 0.035  # leg lengths over the floor
_MOST_CORNERS = 8
_CORNERS = [*product((-1, 1), repeat=2)]


def balance(body: Body, local_pose: Floats) -> Balance:
    rig, world = body.rig, body.placed(local_pose)
    masses, low = joint_masses(rig), _DOWN * rig.leg_length
    centre = vec((masses / masses.sum() @ world[:, :3]).round(4))
    is_down, legs = body.heights(local_pose) < low, body.anatomy.limbs[:2]
    sole, points = rig.collision_shapes.left_foot, list[Vec]()
    middle = sub(sole.centre, rig.skeleton.position(legs[0].end))
    for leg, side in zip(legs, (1, -1), strict=True):
        place, rotation = vec(world[leg.end]), quat(world[leg.end, 3:])
        spots = (add(middle, vec(np.multiply(sole.half, (x, y, -1)))) for x, y in _CORNERS)
        corners = [add(place, rotate(rotation, (x, side * y, z))) for x, y, z in spots]
        if is_down[leg.extremity].any():
            lowest = min(z for _, _, z in corners)
            points += [one for one in corners if one[2] < lowest + low]
        is_down[leg.extremity] = False
    points += map(vec, world[[joint for joint in body.anatomy.joints if is_down[joint]]])
    hull, under = _hull([complex(x, y) for x, y, _ in points]), complex(*centre[:2])
    edges = [*pairwise(hull + hull[:1])]
    is_over = len(hull) > 2 and all(_cross(a, b, under) >= 0 for a, b in edges)
    gaps = (abs(_nearest(a, b, under) - under) for a, b in edges)
    corners = [(round(one.real, 4), round(one.imag, 4), 0.0) for one in hull]
    return Balance(centre, corners, 0.0 if is_over else round(min(gaps, default=0.0), 3))


def _hull(points: list[complex]) -> list[complex]:
    """The convex hull, anticlockwise, simplified to at most `_MOST_CORNERS` corners."""
    ordered, hull = sorted({*points}, key=lambda one: (one.real, one.imag)), []
    for way in (ordered, ordered[::-1]):
        side: list[complex] = []
        for point in way:
            while len(side) > 1 and _cross(side[-2], side[-1], point) <= 0:
                side.pop()
            side.append(point)
        hull += side[:-1]
    while len(hull) > _MOST_CORNERS:
        areas = [_cross(hull[at - 2], hull[at - 1], hull[at]) for at in range(len(hull))]
        del hull[int(np.argmin(areas)) - 1]
    return hull or ordered


def _cross(a: complex, b: complex, point: complex) -> float:
    return ((b - a).conjugate() * (point - a)).imag


def _nearest(a: complex, b: complex, point: complex) -> complex:
    return a + (b - a) * clamp(((point - a) / (b - a)).real, 0, 1) if a != b else a
