"""A two-bone limb, solved in closed form. The result is continuous in the target.

The elbow's direction is carried from the middle of the limb's range to the target along the
shortest arc, so it has no flip except opposite that middle, which the joint limit keeps out.
"""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.quaternions import Quat, arc, from_axes, inverse, multiply, rotate
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    FORWARD,
    Vec,
    clamp,
    cross,
    dot,
    length,
    moved,
    perpendicular,
    scale,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES

EXACT_ARM_REACH, EXACT_LEG_REACH = 0.96, 0.99  # beyond these shares of its length, a limb eases
_FULL_REACH = 0.9995
_DEEPEST_BEND = math.radians(150)

LIMB = np.dtype(
    [
        *((joint, np.int64) for joint in ("girdle", "upper", "lower", "end")),
        *((size, np.float64) for size in ("upper_length", "lower_length", "shortest", "exact")),
        ("is_arm", np.bool_),
        ("side", np.float64),  # 1 left, -1 right
        ("cone", np.float64),  # how far the limb may swing from `centre`
        ("end_limit", np.float64),  # how far the wrist or ankle may turn
        ("sole", np.float64),  # the foot's length
        ("centre", np.float64, 3),
        ("pole", np.float64, 3),  # where the elbow or knee points when aimed at `centre`
        ("upper_rest", np.float64, 4),  # each bone's frame at rest, inverted
        ("lower_rest", np.float64, 4),
    ],
    align=True,
)


def describe_limbs(rig: Rig) -> Record:
    """Left arm, right arm, left leg, right leg; or none, unless it is a humanoid."""
    kinds = (ARM, LEG) if rig.is_humanoid else ()
    return np.array([_describe(rig, side, parts) for parts in kinds for side in SIDES], LIMB)


def rest_hinge(upper: Vec, lower: Vec, is_arm: bool) -> Vec:
    """Elbows fold forward and knees back, unless the bones' directions plainly show otherwise."""
    fold = rotate(arc(DOWN, upper), scale(FORWARD, 1.0 if is_arm else -1.0))
    if dot(upper, lower) < math.cos(math.radians(35)) and dot(fold, lower) > 0:
        fold = lower
    return cross(upper, fold)


def _describe(rig: Rig, side: str, parts: tuple[str, str, str]) -> tuple[object, ...]:
    joints = [rig.roles[side + part] for part in parts]
    top, middle, end = map(rig.skeleton.position, joints)
    upper, lower = unit(sub(middle, top), DOWN), unit(sub(end, middle), DOWN)
    a, b = length(sub(middle, top)), length(sub(end, middle))
    is_arm, outward = parts == ARM, 1.0 if side == "left" else -1.0
    hinge = rest_hinge(upper, lower, is_arm)
    centre = unit((0.9, 0.45 * outward, 0.0) if is_arm else (0.5, 0.0, -1.0), FORWARD)
    hanging_pole = unit((-1.0, 0.1 * outward, 0.0) if is_arm else (1.0, 0.1 * outward, 0.0), DOWN)
    return (
        rig.roles.get(side + "Shoulder", -1) if is_arm else -1,
        *joints,
        a,
        b,
        math.sqrt(a * a + b * b + 2 * a * b * math.cos(_DEEPEST_BEND)),
        (a + b) * (EXACT_ARM_REACH if is_arm else EXACT_LEG_REACH),
        is_arm,
        outward,
        math.radians(150 if is_arm else 110),
        math.radians(100 if is_arm else 30),
        2 * rig.bulk.left_foot.half[0],
        centre,
        rotate(arc(DOWN, centre), hanging_pole),
        inverse(from_axes(upper, hinge)),
        inverse(from_axes(lower, hinge)),
    )


@portable
def bend(limb: Record, target: Vec) -> tuple[Vec, Vec, Vec]:
    """The middle joint, the end and the hinge's axis, from the limb's top in its body's axes."""
    a, b = limb["upper_length"], limb["lower_length"]
    centre = vec(limb["centre"])
    direction = _within_cone(unit(target, centre), centre, limb["cone"])
    reach = max(length(target), limb["shortest"])
    if reach > limb["exact"]:
        slack = _FULL_REACH * (a + b) - limb["exact"]
        reach = limb["exact"] + slack * (1.0 - math.exp((limb["exact"] - reach) / slack))
    pole = rotate(arc(centre, direction), vec(limb["pole"]))
    along = (a * a - b * b + reach * reach) / (2.0 * reach)
    middle = moved(scale(direction, along), pole, math.sqrt(max(a * a - along * along, 0.0)))
    return middle, scale(direction, reach), cross(pole, direction)


@portable
def bone_turn(bone: Vec, hinge: Vec, rest: Quat) -> Quat:
    return multiply(from_axes(bone, hinge), rest)


@portable
def _within_cone(direction: Vec, centre: Vec, cone: float) -> Vec:
    angle = math.acos(clamp(dot(direction, centre), -1.0, 1.0))
    if angle <= cone:
        return direction
    # Folding back, where a clamp would flip as the target crossed the far side.
    angle = cone * (math.pi - angle) / (math.pi - cone)
    return moved(scale(centre, math.cos(angle)), perpendicular(centre, direction), math.sin(angle))
