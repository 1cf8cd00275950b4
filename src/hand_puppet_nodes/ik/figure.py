"""Any rig as the flat arrays that the kernel in pulls.py works on."""

from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.geometry.vectors import DOWN, LEFT, ZERO, Vec, scale, sub, unit, vec
from hand_puppet_nodes.ik.limb import rest_hinge
from hand_puppet_nodes.rig.build import Leg
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, SIDES
from hand_puppet_nodes.rig.skin import directions

_AROUND = directions(1)
_BALL = 0.3  # a joint within this fraction of its hull's radius from its middle is in a ball
_ANKLE = 0.12  # leg lengths from a paw, within which raising the body would not clear the floor


class IkFigure(NamedTuple):
    """A rig's joints, limbs and hulls. A hull is the points that may touch the floor."""

    parents: Indices
    rest: Floats  # (n, 7)
    hips: int
    head: int
    stature: float
    is_posed: bool  # whether it is solved before it is pulled; a rest pose's legs may be straight
    legs: Indices  # (k, 2): the paw, and how many bones bend for it
    leg_lengths: Floats
    arms: Indices  # (k, 2): the upper arm and the hand
    tips: Floats  # (n, 3): the offset of the point by which each joint is pulled
    hinges: Floats  # (n, 3): the axis about which a limb folds, at its top joint; otherwise zero
    lifts: Floats  # (n, 3): the axis about which each joint turns to rise from the floor
    loose: Flags  # joints that give way to the floor; the others hold the body up
    paws: Flags
    hull: Floats  # (m, 3), each relative to its joint
    starts: Indices  # (n + 1,): each joint's rows of `hull`


def describe_figure(rig: Rig) -> IkFigure:
    skeleton, legs, hips = rig.skeleton, rig.build.legs, rig.roles["hips"]
    at, body, hulls = skeleton.positions, skeleton.subtree(hips), _hulls(rig)
    tips, hinges = np.zeros((len(at), 3)), np.zeros((len(at), 3))
    for joint in body[1:]:
        if begins_branch(rig, joint):
            tips[joint] = max(hulls[joint], key=np.linalg.norm)
    for leg in legs:
        tips[leg.paw], hinges[leg.bones[0]] = leg.sole, leg_hinge(rig, leg)
    arms = [[rig.roles[side + part] for part in ARM] for side in SIDES if rig.is_humanoid]
    for arm in arms:
        top, elbow, wrist = map(skeleton.position, arm)
        upper, lower = unit(sub(elbow, top), DOWN), unit(sub(wrist, elbow), DOWN)
        hinges[arm[0]] = rest_hinge(upper, lower, is_arm=True)
    firm = {hips}.union(*(skeleton.lineage(leg.paw) + skeleton.subtree(leg.paw) for leg in legs))
    loose = _thicken(rig, hulls, set(body) - firm)
    counts = [len(skeleton.chain(leg.bones[0], leg.paw)) + (leg.sole != ZERO) for leg in legs]
    return IkFigure(
        skeleton.parents.astype(np.int64),
        np.ascontiguousarray(np.hstack([at, skeleton.rotations])),
        hips,
        rig.parts["head"],
        float(rig.stature),
        rig.is_humanoid,
        np.array([[leg.paw for leg in legs], counts], np.int64).T.copy(),
        np.array([leg.length for leg in legs], float),
        np.array([arm[::2] for arm in arms], np.int64).reshape(-1, 2),
        tips,
        hinges,
        np.array([*map(_lift, hulls)]),
        np.isin(np.arange(len(at)), loose),
        np.isin(np.arange(len(at)), [leg.paw for leg in legs]),
        np.array([point for hull in hulls for point in hull], float).reshape(-1, 3),
        np.cumsum([0, *map(len, hulls)], dtype=np.int64),
    )


def begins_branch(rig: Rig, joint: int) -> bool:
    """Whether a joint is the first of a branch, such as an ear or a jaw.

    Only its own bone can then move it without moving other parts.
    """
    parent = int(rig.skeleton.parents[joint])
    return parent == rig.roles["hips"] or len(rig.skeleton.children[parent]) > 1


def leg_hinge(rig: Rig, leg: Leg) -> Vec:
    """The axis that bends a straight leg: a foreleg's elbow back, and any other knee forward."""
    paws = (rig.parts.get(side + "Forepaw") for side in SIDES)
    return scale(LEFT, -1.0 if leg.paw in paws else 1.0)


def _lift(hull: list[Vec]) -> Vec:
    """The axis that raises a hull. One that hangs straight down swings backwards."""
    x, y, z = np.mean(hull or [ZERO], axis=0).tolist()
    return unit((y, 0.1 * abs(z) - x, 0.0), LEFT)


def _hulls(rig: Rig) -> list[list[Vec]]:
    """Each joint's outermost points and children, relative to it. A paw includes its toes."""
    skeleton, at = rig.skeleton, rig.skeleton.positions
    hulls: list[list[Vec]] = [[] for _ in at]
    for joint, point in rig.collision_shapes.hull:
        hulls[joint].append(vec(point - at[joint]))
    for joint in skeleton.subtree(rig.roles["hips"]):
        hulls[joint] += [vec(at[child] - at[joint]) for child in skeleton.children[joint]]
        hulls[joint] = hulls[joint] or [ZERO]
    for leg in rig.build.legs:
        sole = at[leg.paw] + leg.sole
        for bone in set(skeleton.chain(leg.bones[0], leg.paw)) - {leg.paw} | {leg.bones[0]}:
            far = [
                p for p in hulls[bone] if np.linalg.norm(at[bone] + p - sole) > _ANKLE * leg.length
            ]
            hulls[bone] = far or [ZERO]
        for toe in skeleton.subtree(leg.paw)[1:]:
            hulls[leg.paw] += [vec(at[toe] + point - at[leg.paw]) for point in hulls[toe]]
            hulls[toe] = []
    return hulls


def _thicken(rig: Rig, hulls: list[list[Vec]], free: set[int]) -> list[int]:
    """Adds a ball round each `free` joint to its parent's hull, since it cannot raise that itself.

    Returns those of the `free` joints whose rotation can raise anything.
    """
    skeleton, at, loose = rig.skeleton, rig.skeleton.positions, []
    for joint in sorted(free):
        radii = np.linalg.norm(hulls[joint] or [ZERO], axis=1)
        is_ball = np.linalg.norm(np.mean(hulls[joint] or [ZERO], axis=0)) <= _BALL * radii.max()
        girth = radii.max() if is_ball else min(radii.min(), at[joint, 2])
        if (parent := int(skeleton.parents[joint])) in free:
            hulls[parent] += map(vec, at[joint] - at[parent] + girth * _AROUND)
        loose += [] if is_ball else [joint]
    return loose
