"""A character that can be posed. Methods that are given a posture change it in place."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    arc,
    inverse,
    multiply,
    normalised,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    ZERO,
    Vec,
    add,
    dot,
    length,
    lerp,
    moved,
    scale,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.chain import solve_chain
from hand_puppet_nodes.posing import kernels
from hand_puppet_nodes.posing.anatomy import Anatomy, Limb
from hand_puppet_nodes.rig.outline import outline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import Skin

_DEEPEST_BEND = math.radians(160)
_BEHIND = 0.7  # of a folded limb's reach: whence a target that is too near is pushed away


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

    def lowest(self, posture: Floats, joints: list[int] | None = None) -> float:
        heights = self.heights(posture)
        return float((heights if joints is None else heights[joints]).min(initial=np.inf))

    def facing(self, posture: Floats, joint: int) -> Quat:
        """Its whole turn from rest."""
        return quat(self.placed(posture)[joint, 3:])

    def face(self, posture: Floats, joint: int, turn: Quat) -> None:
        """Gives a joint this whole turn from rest, whatever its parent's."""
        parent = self._parents[joint]
        above = self.facing(posture, parent) if parent >= 0 else IDENTITY
        posture[joint] = normalised(multiply(inverse(above), turn))

    def reach(
        self, posture: Floats, bones: list[int], joint: int, target: Vec, spot: Vec = ZERO
    ) -> Vec:
        """Brings a joint, or a spot from it at rest, to the target. Returns the shortfall."""
        world = self.placed(posture)
        tip = add(vec(world[joint]), rotate(quat(world[joint, 3:]), spot))
        if not bones:
            return sub(target, tip)
        root, swing = vec(world[bones[0]]), IDENTITY
        links = [*map(vec, np.diff([*world[bones, :3], tip], axis=0))]
        way = sub(target, root)
        if limb := self.anatomy.tops.get(bones[0]):
            front = rotate(quat(world[self._parents[limb.top], 3:]), limb.front)
            if joint == limb.end:
                way = _unfolded(way, folded_reach(world, limb), front)
            swing = _by_the_front(unit(sub(tip, root), DOWN), unit(way, DOWN), front)
        links = [rotate(swing, link) for link in links]
        facings = [multiply(swing, quat(world[bone, 3:])) for bone in bones]
        hinge = rotate(facings[0], self.anatomy.hinge(bones[0]))
        turns = map(quat, solve_chain(np.cumsum([ZERO, *links], axis=0), way, hinge))
        reached = root
        for bone, link, facing, turn in zip(bones, links, facings, turns, strict=True):
            self.face(posture, bone, multiply(turn, facing))
            reached = add(reached, rotate(turn, link))
        return sub(target, reached)

    def put(self, posture: Floats, limb: Limb, place: Vec, turn: Quat) -> None:
        self.reach(posture, limb.bones, limb.end, place)
        self.face(posture, limb.end, turn)


def at_rest(rig: Rig) -> Floats:
    posture = np.tile(IDENTITY, (len(rig.skeleton.names) + 1, 1))
    posture[-1] = (*rig.skeleton.positions[rig.roles["hips"]], 0)
    return posture


def folded_reach(world: Floats, limb: Limb) -> float:
    """As near as its knee or elbow lets its end come to its top, unless it is nearer already."""
    top, middle, end = (vec(world[joint]) for joint in (limb.top, limb.middle, limb.end))
    a, b = length(sub(middle, top)), length(sub(end, middle))
    folded = math.sqrt(a * a + b * b + 2 * a * b * math.cos(_DEEPEST_BEND))
    return min(folded, length(sub(end, top)))


def _unfolded(way: Vec, nearest: float, front: Vec) -> Vec:
    """Pushed out from behind the top, so that a target through the top passes in front of it."""
    if length(way) >= nearest:
        return way
    origin = scale(front, -_BEHIND * nearest)
    push = unit(sub(way, origin), front)
    along = dot(origin, push)
    return moved(origin, push, math.sqrt(along**2 + nearest**2 - dot(origin, origin)) - along)


def _by_the_front(start: Vec, end: Vec, front: Vec) -> Quat:
    """The first part of a long swing. The shortest arc would spin a limb as it points backwards."""
    share = smoothstep(-dot(start, end), 0.0, 1.0)
    return arc(start, unit(lerp(start, front, share), start))
