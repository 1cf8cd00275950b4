"""Short moves that each show one part of a rig, so that a wrong role is plain to see."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from hand_puppet_nodes.geometry.quaternions import arc, from_rotation_vector, multiply, quat, rotate
from hand_puppet_nodes.geometry.vectors import DOWN, LEFT, UP, Vec, add, cross, scale, sub, unit
from hand_puppet_nodes.ik.goals import POSITION_WEIGHT, ROTATION_WEIGHT, Goal, Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, FINGER_BONES, LEG, SIDES
from hand_puppet_nodes.rig.skeleton import RigPose

_STEPS = 7  # poses from rest to the end of a move
_CURL = 1.1  # radians a finger joint


@dataclass(frozen=True)
class Move:
    name: str
    roles: list[str]  # the roles that the move shows
    goals: list[Goal]
    planted: list[Goal] = field(default_factory=list)


def trial_moves(rig: Rig) -> Iterator[tuple[Move, list[RigPose]]]:
    """Each move with its poses, starting from rest."""
    solver = IkSolver(rig)
    for move in _moves(rig):
        poses = []
        for weight in np.linspace(0, 1, _STEPS):
            goals = Goals.of(0, rig.id, move.goals + move.planted)
            goals.table[: len(move.goals), [POSITION_WEIGHT, ROTATION_WEIGHT]] *= weight
            poses.append(solver.step(goals))
        if move.goals:
            yield move, poses


def _moves(rig: Rig) -> Iterator[Move]:
    at, roles = rig.skeleton.position, rig.roles
    looking = [_turned(rig, rig.parts["head"], (0.0, -0.3, 1.0))]
    yield Move("The head turns to its left", ["neck", "head", "jaw"], looking)
    if not rig.is_humanoid:
        return
    bowing = [_turned(rig, rig.chest, (0.35, 0.7, 0.0))]
    yield Move("The spine bows", ["spine", "chest", "upperChest"], bowing)
    for side, out in zip(SIDES, (1.0, -1.0), strict=True):
        arm, leg = ([side + part for part in parts] for parts in (ARM, LEG))
        hand = add(at(roles[arm[0]]), scale((0.2, 0.5 * out, 0.5), rig.limb_length(side, ARM)))
        yield Move(f"The {side} hand rises", [side + "Shoulder", *arm], [Goal(roles[arm[2]], hand)])
        foot = add(at(roles[leg[2]]), scale((0.3, 0.15 * out, 0.45), rig.limb_length(side, LEG)))
        step = [_turned(rig, roles[leg[2]], (0.0, 0.4, 0.0))._replace(position=foot)]
        if (toes := roles.get(side + "Toes")) is not None:
            step.append(_turned(rig, toes, (0.0, -0.7, 0.0)))
        yield Move(f"The {side} knee rises", [*leg, side + "Toes"], step)
    hips = Goal(roles["hips"], add(at(roles["hips"]), scale((-0.1, 0.0, -0.35), rig.leg_length)))
    feet = [Goal(j, at(j), quat(rig.skeleton.rotations[j])) for j in rig.pair("Foot")]
    yield Move("The hips sink, and the feet stay", ["hips"], [hips], feet)
    for finger, bones in FINGER_BONES.items():
        shown = [side + finger + bone for side in SIDES for bone in bones]
        curls = [_turned(rig, roles[role], _curl(rig, role)) for role in shown if role in roles]
        name = "thumbs" if finger == "Thumb" else f"{finger.lower()} fingers"
        yield Move(f"The {name} curl", shown, curls)


def _turned(rig: Rig, joint: int, rotvec: Vec) -> Goal:
    rest = quat(rig.skeleton.rotations[joint])
    return Goal(joint, None, multiply(from_rotation_vector(rotvec), rest))


def _curl(rig: Rig, role: str) -> Vec:
    side, out = ("left", 1.0) if role.startswith("left") else ("right", -1.0)
    elbow, wrist = (rig.skeleton.position(rig.roles[side + part]) for part in ARM[1:])
    forearm = unit(sub(wrist, elbow), DOWN)
    if "Thumb" in role:
        return scale(forearm, out * _CURL / 2)
    return scale(cross(rotate(arc(scale(LEFT, out), forearm), UP), forearm), _CURL)
