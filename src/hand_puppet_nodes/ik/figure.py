"""Any skeleton, as the kernel that pulls it takes one."""

from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.geometry.vectors import DOWN, LEFT, ZERO, Vec, scale, sub, unit, vec
from hand_puppet_nodes.ik.limb import rest_hinge
from hand_puppet_nodes.rig.build import Leg
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, SIDES


class Figure(NamedTuple):
    parents: Indices
    rest: Floats  # (n, 7)
    hips: int
    head: int
    stature: float
    legs: Indices  # (k, 2): the paw, and how many bones bend for it
    leg_lengths: Floats
    tips: Floats  # (n, 3): by where a joint is pulled; zero for its own place
    hinges: Floats  # (n, 3): about which a straight chain from it bends
    loose: Flags  # it gives way to the floor; any other holds the body up
    hull: Floats  # (m, 3), from its joint
    starts: Indices  # (n + 1,): each joint's rows of `hull`


def describe_figure(rig: Rig) -> Figure:
    skeleton, legs, hips = rig.skeleton, rig.build.legs, rig.roles["hips"]
    at, body, hulls = skeleton.positions, skeleton.subtree(hips), _hulls(rig)
    tips, hinges = np.zeros((len(at), 3)), np.tile(LEFT, (len(at), 1))
    for joint in body[1:]:
        if begins_branch(rig, joint):
            tips[joint] = max(hulls[joint], key=np.linalg.norm)
    for leg in legs:
        tips[leg.paw], hinges[leg.bones[0]] = leg.sole, leg_hinge(rig, leg)
    for side in SIDES if rig.is_humanoid else ():
        top, elbow, wrist = (skeleton.position(rig.roles[side + part]) for part in ARM)
        upper, lower = unit(sub(elbow, top), DOWN), unit(sub(wrist, elbow), DOWN)
        hinges[rig.roles[side + ARM[0]]] = rest_hinge(upper, lower, is_arm=True)
    firm = {hips}.union(*(skeleton.lineage(leg.paw) + skeleton.subtree(leg.paw) for leg in legs))
    counts = [len(skeleton.chain(leg.bones[0], leg.paw)) + (leg.sole != ZERO) for leg in legs]
    return Figure(
        skeleton.parents.astype(np.int64),
        np.ascontiguousarray(np.hstack([at, skeleton.rotations])),
        hips,
        rig.parts["head"],
        float(rig.stature),
        np.array([[leg.paw for leg in legs], counts], np.int64).T.copy(),
        np.array([leg.length for leg in legs], float),
        tips,
        hinges,
        np.isin(np.arange(len(at)), [*set(body) - firm]),
        np.array([point for hull in hulls for point in hull], float).reshape(-1, 3),
        np.cumsum([0, *map(len, hulls)], dtype=np.int64),
    )


def begins_branch(rig: Rig, joint: int) -> bool:
    """Then only its own bone can move it without moving others, as with an ear or a jaw."""
    parent = int(rig.skeleton.parents[joint])
    return parent == rig.roles["hips"] or len(rig.skeleton.children[parent]) > 1


def leg_hinge(rig: Rig, leg: Leg) -> Vec:
    """Where it is straight at rest, a foreleg's elbow goes back and any other knee forward."""
    paws = (rig.parts.get(side + "Forepaw") for side in SIDES)
    return scale(LEFT, -1.0 if leg.paw in paws else 1.0)


def _hulls(rig: Rig) -> list[list[Vec]]:
    """Each joint's outermost points and its children, from it; and itself, if it has none."""
    skeleton, at = rig.skeleton, rig.skeleton.positions
    hulls: list[list[Vec]] = [[] for _ in at]
    for joint, point in rig.bulk.hull:
        hulls[joint].append(vec(point - at[joint]))
    for joint in skeleton.subtree(rig.roles["hips"]):
        hulls[joint] += [vec(at[child] - at[joint]) for child in skeleton.children[joint]]
        hulls[joint] = hulls[joint] or [ZERO]
    return hulls
