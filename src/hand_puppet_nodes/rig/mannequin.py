"""The built-in character: a wooden marionette, turned on a lathe by code."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.vectors import Vec, moved
from hand_puppet_nodes.rig.collision_shapes import measure_collision_shapes
from hand_puppet_nodes.rig.lathe import LathedMesh, ball, turned
from hand_puppet_nodes.rig.rig import MeshSource, Rig
from hand_puppet_nodes.rig.roles import FINGER_BONES
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import NO_SKIN

# Linear RGB, laid over the wood grain, and roughness.
FINISHES = {
    "maple": ((0.80, 0.54, 0.29), 0.45),
    "walnut": ((0.20, 0.085, 0.035), 0.35),
    "ebony": ((0.012, 0.009, 0.008), 0.2),
    "lacquer": ((0.50, 0.045, 0.03), 0.3),
    "ivory": ((0.95, 0.92, 0.85), 0.3),
    "iris": ((0.03, 0.22, 0.26), 0.25),
    "blush": ((0.80, 0.33, 0.21), 0.5),
}

# Role: parent and position, in a T-pose. The right side mirrors the left.
_JOINTS: dict[str, tuple[str, Vec]] = {
    "hips": ("", (0, 0, 0.95)),
    "spine": ("hips", (0, 0, 1.05)),
    "chest": ("spine", (0, 0, 1.17)),
    "neck": ("chest", (0, 0, 1.44)),
    "head": ("neck", (0, 0, 1.51)),
    "leftShoulder": ("chest", (0, 0.06, 1.38)),
    "leftUpperArm": ("leftShoulder", (0, 0.19, 1.38)),
    "leftLowerArm": ("leftUpperArm", (0, 0.47, 1.38)),
    "leftHand": ("leftLowerArm", (0, 0.72, 1.38)),
    "leftUpperLeg": ("hips", (0, 0.088, 0.89)),
    "leftLowerLeg": ("leftUpperLeg", (0, 0.088, 0.49)),
    "leftFoot": ("leftLowerLeg", (0, 0.088, 0.09)),
    "leftToes": ("leftFoot", (0.115, 0.088, 0.028)),
}
# Finger: knuckle, and the step from each joint to the next.
_FINGERS: dict[str, tuple[Vec, Vec]] = {
    "Thumb": ((0.026, 0.75, 1.372), (0.021, 0.02, -0.005)),
    "Index": ((0.032, 0.82, 1.38), (0.002, 0.028, 0)),
    "Middle": ((0.011, 0.824, 1.38), (0, 0.031, 0)),
    "Ring": ((-0.01, 0.821, 1.38), (-0.001, 0.028, 0)),
    "Little": ((-0.03, 0.813, 1.38), (-0.003, 0.023, 0)),
}


@dataclass(frozen=True)
class Piece:
    joint: str
    finish: str
    surface: LathedMesh


def mannequin_skeleton() -> Skeleton:
    joints = dict(_JOINTS)
    for finger, (knuckle, step) in _FINGERS.items():
        parent = "leftHand"
        for count, bone in enumerate(FINGER_BONES[finger]):
            joints[f"left{finger}{bone}"] = (parent, moved(knuckle, step, count))
            parent = f"left{finger}{bone}"
    for name, (parent, (x, y, z)) in list(joints.items()):
        if name.startswith("left"):
            joints[_right(name)] = (_right(parent), (x, -y, z))
    names = tuple(joints)
    return Skeleton(
        names,
        np.array([names.index(parent) if parent else -1 for parent, _ in joints.values()]),
        np.array([position for _, position in joints.values()], float),
        np.tile([0.0, 0.0, 0.0, 1.0], (len(names), 1)),
    )


def bare_mannequin() -> Rig:
    """The mannequin's rig without its mesh, which is quick to make."""
    skeleton = mannequin_skeleton()
    roles = {name: joint for joint, name in enumerate(skeleton.names)}
    collision_shapes = measure_collision_shapes(skeleton, NO_SKIN, roles)
    return Rig(0, "mannequin", skeleton, roles, collision_shapes, MeshSource("mannequin", [], []))


def mannequin_pieces() -> list[Piece]:
    left = [*_face(), *_arm(), *_fingers(), *_leg()]
    right = [Piece(_right(piece.joint), piece.finish, piece.surface.mirrored()) for piece in left]
    return [*_body(), *left, *right]


@cache
def skull() -> LathedMesh:
    return turned((0.022, 0, 1.505), (0, 0, 1.75), (0.045, 0.076, 0.091, 0.094, 0.076), 1.06, 0.35)


def wood_grain(size: int = 256) -> Floats:
    """Brightness from 0 to 1, seamless round a turned piece."""
    around, along = np.meshgrid(*[np.linspace(0, 2 * np.pi, size, endpoint=False)] * 2)
    wander = 2.2 * np.sin(2 * around + 0.6 * along) + 1.1 * np.sin(3 * around - along + 1)
    rings = (0.5 + 0.5 * np.sin(15 * around + 1.6 * wander)) ** 3
    fibres = np.random.default_rng(7).random(size)
    grain: Floats = 1.0 - 0.085 * rings - 0.04 * fibres - 0.025 * (1 + np.sin(around + wander))
    return grain


def _body() -> list[Piece]:
    pelvis = turned((0, 0, 0.865), (0, 0, 1.045), (0.06, 0.128, 0.14, 0.125, 0.098), depth=0.72)
    ribs = turned((0, 0, 1.14), (0, 0, 1.44), (0.095, 0.122, 0.146, 0.16, 0.125), depth=0.66)
    nose = turned((0.08, 0, 1.622), (0.135, 0, 1.606), (0.017, 0.014, 0.011))
    return [
        Piece("hips", "maple", pelvis),
        Piece("spine", "walnut", ball((0, 0, 1.092), 0.092, depth=0.85)),
        Piece("chest", "maple", ribs),
        Piece("neck", "walnut", turned((0, 0, 1.41), (0, 0, 1.55), (0.042, 0.033, 0.037))),
        Piece("head", "maple", skull()),
        Piece("head", "maple", nose),
        Piece("chest", "lacquer", ball((0.066, 0, 1.435), 0.014)),
    ]


def _face() -> list[Piece]:
    bow = turned((0.066, 0.004, 1.435), (0.06, 0.062, 1.437), (0.008, 0.017, 0.026), depth=0.4)
    return [
        Piece("head", "ebony", ball((0.0935, 0.035, 1.648), 0.0115, depth=0.6)),  # under its eye
        Piece("head", "maple", ball((0.005, 0.088, 1.625), 0.017, depth=0.8)),
        Piece("chest", "lacquer", bow),
    ]


def _arm() -> list[Piece]:
    def at(y: float) -> Vec:
        return (0, y, 1.38)

    palm = turned(at(0.732), at(0.826), (0.013, 0.018, 0.017, 0.014), depth=2.6)
    return [
        Piece("leftUpperArm", "walnut", ball(at(0.185), 0.047)),
        Piece("leftUpperArm", "maple", turned(at(0.212), at(0.455), (0.04, 0.046, 0.04, 0.031))),
        Piece("leftLowerArm", "walnut", ball(at(0.47), 0.032)),
        Piece("leftLowerArm", "maple", turned(at(0.485), at(0.708), (0.032, 0.038, 0.03, 0.022))),
        Piece("leftHand", "walnut", ball(at(0.72), 0.022)),
        Piece("leftHand", "maple", palm),
    ]


def _fingers() -> list[Piece]:
    pieces = []
    for finger, (knuckle, step) in _FINGERS.items():
        for count, bone in enumerate(FINGER_BONES[finger]):
            radius = (0.0115 if finger == "Thumb" else 0.0098) - 0.0006 * count
            start, end = moved(knuckle, step, count), moved(knuckle, step, count + 1)
            phalanx = turned(start, end, (radius, radius, 0.92 * radius), rounding=0.3, sides=10)
            pieces.append(Piece(f"left{finger}{bone}", "maple", phalanx))
            pieces.append(Piece(f"left{finger}{bone}", "walnut", ball(start, 0.85 * radius, 1, 8)))
    return pieces


def _leg() -> list[Piece]:
    def at(z: float, x: float = 0) -> Vec:
        return (x, 0.088, z)

    thigh = turned(at(0.865), at(0.512), (0.06, 0.07, 0.064, 0.053, 0.043))
    shin = turned(at(0.468), at(0.108), (0.042, 0.054, 0.047, 0.035, 0.028))
    heel = turned(at(0.032, -0.06), at(0.018, 0.135), (0.036, 0.048, 0.046, 0.04), 1, 0.2)
    toes = turned(at(0.016, 0.095), at(0.012, 0.195), (0.04, 0.04, 0.03), 1, 0.4)
    return [
        Piece("leftUpperLeg", "walnut", ball(at(0.885), 0.056)),
        Piece("leftUpperLeg", "maple", thigh),
        Piece("leftLowerLeg", "walnut", ball(at(0.49), 0.043)),
        Piece("leftLowerLeg", "maple", shin),
        Piece("leftFoot", "walnut", ball(at(0.09), 0.029)),
        Piece("leftFoot", "maple", heel.planed()),
        Piece("leftToes", "maple", toes.planed()),
    ]


def _right(name: str) -> str:
    return name.replace("left", "right")
