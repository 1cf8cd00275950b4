"""A character that can be posed. Methods that are given a posture change it in place."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    inverse,
    multiply,
    normalised,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import DOWN, ZERO, Vec, add, length, moved, sub, unit, vec
from hand_puppet_nodes.ik.chain import solve_chain
from hand_puppet_nodes.posing import kernels
from hand_puppet_nodes.posing.anatomy import Anatomy, Limb
from hand_puppet_nodes.rig.outline import outline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import Skin

_DEEPEST_BEND = math.radians(160)


class Body:
    def __init__(self, rig: Rig, skin: Skin) -> None:
        self.rig, self.skin, self.anatomy = rig, skin, Anatomy(rig)
        self._parents = rig.skeleton.parents.astype(np.int64)
        self._rest = np.ascontiguousarray(rig.skeleton.positions, float)
        self._rotations = np.ascontiguousarray(rig.skeleton.rotations, float)
        surface = outline(rig, skin)
        self._surface = (surface.points, surface.carriers, surface.weights, surface.joints)

    def placed(self, posture: Floats) -> Floats:
        return kernels.placed(self._parents, self._rest, self.anatomy.hips, posture)

    def pose(self, posture: Floats) -> Floats:
        return kernels.as_pose(self._parents, self._rotations, self.placed(posture))

    def heights(self, posture: Floats) -> Floats:
        """Of each joint's lowest point."""
        return kernels.lowest(self._rest, self.placed(posture), *self._surface)

    def face(self, posture: Floats, joint: int, turn: Quat) -> None:
        """Gives a joint this whole turn from rest, whatever its parent's."""
        parent = self._parents[joint]
        above = quat(self.placed(posture)[parent, 3:]) if parent >= 0 else IDENTITY
        posture[joint] = normalised(multiply(inverse(above), turn))

    def reach(
        self, posture: Floats, bones: list[int], joint: int, target: Vec, spot: Vec = ZERO
    ) -> Vec:
        """Brings a joint, or a spot from it at rest, to the target. Returns the shortfall."""
        world = self.placed(posture)
        tip = add(vec(world[joint]), rotate(quat(world[joint, 3:]), spot))
        if not bones:
            return sub(target, tip)
        points, before = (
            np.vstack([world[bones, :3], tip]),
            [quat(world[bone, 3:]) for bone in bones],
        )
        aim = (
            _unfolded(points, target) if joint in self.anatomy.ends and len(bones) == 2 else target
        )
        turns = solve_chain(points, aim, rotate(before[0], self.anatomy.hinge(bones[0])))
        reached = vec(points[0])
        for index, bone in enumerate(bones):
            self.face(posture, bone, multiply(quat(turns[index]), before[index]))
            reached = add(
                reached, rotate(quat(turns[index]), vec(points[index + 1] - points[index]))
            )
        return sub(target, reached)

    def put(self, posture: Floats, limb: Limb, place: Vec, turn: Quat) -> None:
        self.reach(posture, [limb.top, limb.middle], limb.end, place)
        self.face(posture, limb.end, turn)


def at_rest(rig: Rig) -> Floats:
    posture = np.tile(IDENTITY, (len(rig.skeleton.names) + 1, 1))
    posture[-1] = (*rig.skeleton.positions[rig.roles["hips"]], 0)
    return posture


def _unfolded(points: Floats, target: Vec) -> Vec:
    """No nearer than a knee or an elbow can fold, unless it is nearer already."""
    top, middle, end = map(vec, points)
    a, b = length(sub(middle, top)), length(sub(end, middle))
    nearest = min(
        math.sqrt(a * a + b * b + 2 * a * b * math.cos(_DEEPEST_BEND)), length(sub(end, top))
    )
    way = sub(target, top)
    return target if length(way) > nearest else moved(top, unit(way, DOWN), nearest)
