"""Rotating a figure's joints to match an actor's, whatever pose each of them rests in."""

from itertools import pairwise
from typing import cast

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, arcs, bases, blend, twists, units
from hand_puppet_nodes.geometry.vectors import LEFT, vec
from hand_puppet_nodes.ik.limb import rest_hinge
from hand_puppet_nodes.ik.solver import relaxed_fingers
from hand_puppet_nodes.motion.actor import MocapActor
from hand_puppet_nodes.motion.retargeting.figure import Figure
from hand_puppet_nodes.rig.roles import ARM, FINGER_BONES, LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton

_FLAT = np.array([1.0, 1.0, 0.0])
_WIDE = 1.3  # times as wide as the actor's, for their legs, from which hips count as wide
_SWAY = 0.4  # the sine of a roll beyond which it is no mere sway
_DOUBT = 0.05  # how much the usual hinge counts, against the sine of the mean bend that is seen


def match(actor: MocapActor, figure: Figure) -> None:
    facing = arcs(
        _across(figure.rig.skeleton, figure.rig.roles), _across(actor.standing, actor.roles)
    )
    _match_trunk(actor, figure, facing)
    for side in SIDES:
        for role in (side + "Shoulder", side + "Eye", "jaw"):
            _follow(actor, figure, role, facing)
        _match_limb(actor, figure, [side + part for part in ARM])
        _match_limb(actor, figure, [side + part for part in LEG])
        _match_hand(actor, figure, side)
        splay = arcs(figure.rig.ball(side) * _FLAT, actor.ball(side) * _FLAT)
        _follow(actor, figure, side + "Foot", splay)
        _follow(actor, figure, side + "Toes", splay)
    _share_twists(figure)


def _share_twists(figure: Figure) -> None:
    """Gives each forearm part of its hand's twist, so that neither end of it is wrung."""
    for elbow, wrist in zip(figure.rig.pair("LowerArm"), figure.rig.pair("Hand"), strict=True):
        axis, forearm = units(figure.rest[wrist] - figure.rest[elbow]), figure.rotations[elbow]
        # A glitch may wind a hand right round, which the forearm must not keep.
        twist = twists(forearm.inv() * figure.rotations[wrist], axis)
        figure.rotations[elbow] = forearm * Rotation.from_rotvec(
            np.outer(0.6 * np.sin(twist), axis)
        )


def _follow(actor: MocapActor, figure: Figure, role: str, fit: Rotation) -> None:
    """Copies a role's rotation. `fit` takes the figure's part from rest to the actor's stance."""
    if role in actor.roles and role in figure.rig.roles:
        figure.rotations[figure.rig.roles[role]] = actor.rotation(actor.roles[role]) * fit


def _across(skeleton: Skeleton, roles: Roles) -> Floats:
    left, right = (
        skeleton.positions[[roles[side + ARM[0]], roles[side + LEG[0]]]] for side in SIDES
    )
    return cast(Floats, (left - right).sum(axis=0) * _FLAT)


def _match_trunk(actor: MocapActor, figure: Figure, facing: Rotation) -> None:
    """Rotates each joint of the spine as the actor's is at the same fraction of its length."""
    pairs = ((actor.standing, actor.roles), (figure.rig.skeleton, figure.rig.roles))
    (their_pelvis, *theirs), (pelvis, *ours) = (_trunk(*pair) for pair in pairs)
    for their_line, line in zip(theirs, ours, strict=True):
        stations = _stations(actor.standing, their_line)
        for joint, station in zip(line, _stations(figure.rig.skeleton, line), strict=True):
            place = float(np.interp(station, stations, np.arange(len(stations))))
            below, above = their_line[int(place)], their_line[int(np.ceil(place))]
            figure.rotations[joint] = (
                blend(actor.rotation(below), actor.rotation(above), place % 1) * facing
            )
    figure.rotations[pelvis] = _rolled_less(actor, figure, actor.rotation(their_pelvis)) * facing


def _rolled_less(actor: MocapActor, figure: Figure, pelvis: Rotation) -> Rotation:
    """The pelvis's rotation, with less roll for wide hips, which would drive a foot underground."""
    theirs = (
        actor.standing.distance(*(actor.roles[side + "UpperLeg"] for side in SIDES)) / actor.leg
    )
    ours = figure.rig.skeleton.distance(*figure.rig.pair("UpperLeg")) / figure.rig.leg_length
    left = pelvis.apply(LEFT)
    upright = np.exp(-((left[:, 2:] / _SWAY) ** 2))
    weight = max(1 - _WIDE * theirs / ours, 0) * upright
    return Rotation.from_rotvec(arcs(left, left * _FLAT).as_rotvec() * weight) * pelvis


def _trunk(skeleton: Skeleton, roles: Roles) -> tuple[int, list[int], list[int]]:
    """The joint where the legs fork, the chain from the hips to the arms, and that to the head."""
    hips, head = roles["hips"], roles["head"]
    pelvis = skeleton.fork(*(roles[side + "UpperLeg"] for side in SIDES))
    top = skeleton.fork(*(roles[side + "UpperArm"] for side in SIDES), head)
    pelvis, top = (hips if joint is None else joint for joint in (pelvis, top))
    return pelvis, [hips, *skeleton.chain(hips, top)], [top, *skeleton.chain(top, head)]


def _stations(skeleton: Skeleton, line: list[int]) -> Floats:
    lengths = np.cumsum([0, *(skeleton.distance(a, b) + 1e-6 for a, b in pairwise(line))])
    return cast(Floats, lengths / max(lengths[-1], 1e-6))


def _match_limb(actor: MocapActor, figure: Figure, roles: list[str]) -> None:
    """Points both bones of a limb as the actor's, with a hinge between them."""
    is_arm, joints = roles[-1].endswith("Hand"), [figure.rig.roles[role] for role in roles]
    upper, lower = units(np.diff([actor.at(role) for role in roles], axis=0))
    their_rotation = actor.rotation(actor.roles[roles[0]])
    their_bones = units(np.diff(actor.standing.positions[[actor.roles[r] for r in roles]], axis=0))
    usual = units(np.array(rest_hinge(vec(their_bones[0]), vec(their_bones[1]), is_arm)))
    seen = their_rotation.inv().apply(np.cross(upper, lower)).mean(axis=0)
    bones = units(np.diff(figure.rest[joints], axis=0))
    hinge = np.array(rest_hinge(vec(bones[0]), vec(bones[1]), is_arm))
    rotation = (
        bases(upper, their_rotation.apply(seen + _DOUBT * usual)) * bases(bones[0], hinge).inv()
    )
    figure.rotations[joints[0]] = rotation
    figure.rotations[joints[1]] = _folded(rotation, bones, units(hinge), lower)


def _folded(upper: Rotation, bones: Floats, hinge: Floats, wanted: Floats) -> Rotation:
    """The lower bone's rotation.

    It hinges first, as an arc is unsteady for a limb folded double.
    """
    aim = upper.inv().apply(wanted)
    angles = np.arctan2(np.cross(bones[1], aim) @ hinge, aim @ bones[1])
    hinged = upper * Rotation.from_rotvec(np.outer(angles, hinge))
    return arcs(hinged.apply(bones[1]), wanted) * hinged


def _match_hand(actor: MocapActor, figure: Figure, side: str) -> None:
    pairs = ((actor.standing, actor.roles), (figure.rig.skeleton, figure.rig.roles))
    knuckles = [
        role
        for finger in ("Index", "Middle", "Ring", "Little")
        if (role := f"{side}{finger}Proximal") in actor.roles and role in figure.rig.roles
    ]
    theirs, ours = (_palm(skeleton, roles, side, knuckles) for skeleton, roles in pairs)
    _follow(actor, figure, side + "Hand", palm := theirs * ours.inv())
    relaxed = Rotation.from_quat(relaxed_fingers(figure.rig))
    for finger, bones in FINGER_BONES.items():
        roles, fit = [side + finger + bone for bone in bones], palm
        captured = sum(role in actor.roles for role in roles) > 1  # a lone joint is a stump
        for role in (role for role in roles if role in figure.rig.roles):
            joint = figure.rig.roles[role]
            if captured and role in actor.roles:
                their_bone, bone = (_bone(skeleton, found[role]) for skeleton, found in pairs)
                if their_bone.any() and bone.any():
                    fit = arcs(fit.apply(bone), their_bone) * fit
                _follow(actor, figure, role, fit)
            else:
                figure.bends[joint] = relaxed[joint]


def _palm(skeleton: Skeleton, roles: Roles, side: str, knuckles: list[str]) -> Rotation:
    """The palm's axes at rest: x along the hand, and z towards the thumb or else forward."""
    elbow, wrist, *row = skeleton.positions[
        [roles[r] for r in (side + "LowerArm", side + "Hand", *knuckles)]
    ]
    if len(row) > 1:
        return bases(np.mean(row, axis=0) - wrist, row[0] - row[-1])
    outward = np.array([0, 1.0 if side == "left" else -1.0, 0])
    return arcs(outward, wrist - elbow) * bases(outward, np.eye(3)[0])


def _bone(skeleton: Skeleton, joint: int) -> Floats:
    end = next(iter(skeleton.children[joint]), joint)
    return cast(Floats, (skeleton.positions[end] - skeleton.positions[joint]).round(6))
