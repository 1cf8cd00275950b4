"""Blending poses by their local rotations, so that a part which is left out stays as it was.

A row is a joint of a pose: world x y z, then its local rotation. Only the root's place is read,
and `place_joints` gives the others theirs.
"""

from typing import Any

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    inverse,
    multiply,
    quat,
    rotate,
    slerp,
)
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, lerp, sub, vec
from hand_puppet_nodes.motion.parts import root_of
from hand_puppet_nodes.rig.rig import Rig

LIVE = 7  # a base pose's column for the weight of each joint that is the performer's

_Row = tuple[Vec, Quat]
# Parents; each bone in its parent's axes; the root; its parent's rotation; a scratch array.
Armature = tuple[Indices, Floats, int, Quat, Floats]


def armature_of(rig: Rig) -> Armature:
    skeleton, root = rig.skeleton, root_of(rig)
    rotations = [*map(quat, skeleton.rotations), IDENTITY]
    places = [*map(vec, skeleton.positions), ZERO]
    rest = np.zeros((len(skeleton.names), 7))
    for joint, parent in enumerate(skeleton.parents):
        rest[joint, :3] = rotate(inverse(rotations[parent]), sub(places[joint], places[parent]))
    above = rotations[skeleton.parents[root]]
    return skeleton.parents.astype(np.int64), rest, root, above, np.empty_like(rest)


@kernel
def place_joints(armature: Any, pose: Floats) -> None:
    """Forward kinematics in place: fills a pose's positions from its root and rotations."""
    parents, rest, root, _, world = armature
    for joint in range(len(parents)):
        (own, local), place = _row(pose, joint), _row(rest, joint)[0]
        rotation = local
        if parents[joint] >= 0:
            origin, above = _row(world, parents[joint])
            place, rotation = add(origin, rotate(above, place)), multiply(above, local)
        place = own if joint == root else place
        _put(pose, joint, (place, local))
        _put(world, joint, (place, rotation))


@kernel
def carry(armature: Any, mark: Floats, pose: Floats) -> None:
    """Moves a pose's root, in place, from standing on the origin to standing on `mark`."""
    _, _, root, above, _ = armature
    (place, local), heading = _row(pose, root), quat(mark[3:])
    rotation = multiply(inverse(above), multiply(heading, above))
    _put(pose, root, (add(vec(mark), rotate(heading, place)), multiply(rotation, local)))


@kernel
def compose(armature: Any, before: Floats, after: Floats, fraction: float, pose: Floats) -> None:
    """Blends a live pose, in place, over the pose at `fraction` between two base poses."""
    carry(armature, before[len(pose)], pose)
    for joint in range(len(pose)):
        live = before[joint, LIVE] + fraction * (after[joint, LIVE] - before[joint, LIVE])
        if live < 1.0:
            under = _towards(_row(before, joint), _row(after, joint), fraction)
            _put(pose, joint, _towards(under, _row(pose, joint), live))
    place_joints(armature, pose)


@portable
def _towards(start: _Row, end: _Row, fraction: float) -> _Row:
    """Interpolates two rows. The result is exact at either end, and where they are equal."""
    if fraction >= 1.0:
        return end
    if fraction <= 0.0:
        return start
    rotation = start[1] if start[1] == end[1] else slerp(start[1], end[1], fraction)
    return lerp(start[0], end[0], fraction), rotation


# By index, since numba counts a reference for each slice, which takes longer than the sums do.
@portable
def _row(table: Floats, at: int) -> _Row:
    f = np.float64
    place = f(table[at, 0]), f(table[at, 1]), f(table[at, 2])
    return place, (f(table[at, 3]), f(table[at, 4]), f(table[at, 5]), f(table[at, 6]))


@portable
def _put(table: Floats, at: int, row: _Row) -> None:
    table[at, 0], table[at, 1], table[at, 2] = row[0]
    table[at, 3], table[at, 4], table[at, 5], table[at, 6] = row[1]
