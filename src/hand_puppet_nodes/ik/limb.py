"""A two-bone limb, solved in closed form. The result is continuous in the target.

The elbow's direction is carried from the middle of the limb's range to the target along the
shortest arc, so it has no flip except opposite that middle, which the joint limit keeps out.
"""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.quaternions import (
    Quat,
    arc,
    from_axes,
    from_rotation_vector,
    inverse,
    multiply,
    normalised,
    quat,
    rotate,
    to_rotation_vector,
)
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    FORWARD,
    UP,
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

EXACT_ARM_REACH, EXACT_LEG_REACH = 0.96, 0.99  # beyond these fractions of its length, a limb eases
BEARING = 2.0  # a rotation weight for a foot: it goes exactly as asked, with no easing or limit
ANKLE_LIMIT = math.radians(30)
# A wrist's bend towards the palm or its back, and to either side; and the forearm's roll under it.
_FLEXION, _DEVIATION, _ROLL = math.radians(65), math.radians(28), math.radians(100)
_WRUNG = 0.6  # radians of that roll that the wrist takes
_FULL_REACH = 0.9995
_DEEPEST_BEND = math.radians(150)

LIMB = np.dtype(
    [
        *((joint, np.int64) for joint in ("girdle", "upper", "lower", "end")),
        *((name, np.float64) for name in ("upper_length", "lower_length", "shortest", "exact")),
        ("is_arm", np.bool_),
        ("side", np.float64),  # 1 left, -1 right
        ("cone", np.float64),  # how far the limb may swing from `centre`
        ("sole", np.float64),  # the foot's length
        ("centre", np.float64, 3),
        ("pole", np.float64, 3),  # where the elbow or knee points when aimed at `centre`
        ("palm", np.float64, 4),  # at rest: x along the forearm, and z out of the back of the hand
        ("upper_rest", np.float64, 4),  # each bone's frame at rest, inverted
        ("lower_rest", np.float64, 4),
    ],
    align=True,
)


def describe_limbs(rig: Rig) -> Record:
    """The records of a humanoid's left arm, right arm, left leg and right leg; none for others."""
    kinds = (ARM, LEG) if rig.is_humanoid else ()
    return np.array([_describe(rig, side, parts) for parts in kinds for side in SIDES], LIMB)


def rest_hinge(upper: Vec, lower: Vec, is_arm: bool) -> Vec:
    """The axis of an elbow or a knee at rest.

    Unless the bones are plainly bent, it is the usual.
    """
    fold = rotate(arc(DOWN, upper), scale(FORWARD, 1.0 if is_arm else -1.0))
    if dot(upper, lower) < math.cos(math.radians(35)) and dot(fold, lower) > 0:
        fold = lower
    return cross(upper, fold)


def palm_frame(forearm: Vec, outward: float) -> Quat:
    return from_axes(forearm, rotate(arc((0.0, outward, 0.0), forearm), UP))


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
        2 * rig.collision_shapes.left_foot.half[0],
        centre,
        rotate(arc(DOWN, centre), hanging_pole),
        palm_frame(lower, outward),
        inverse(from_axes(upper, hinge)),
        inverse(from_axes(lower, hinge)),
    )


@portable
def bend(limb: Record, target: Vec) -> tuple[Vec, Vec, Vec]:
    """Solves a limb. Returns its middle joint, its end and its hinge's axis, in the body's axes."""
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
def overshoot(limb: Record, reach: float) -> float:
    """How much farther a target must be, for the eased limb to reach this far."""
    slack = _FULL_REACH * (limb["upper_length"] + limb["lower_length"]) - limb["exact"]
    fraction = clamp((reach - limb["exact"]) / slack, 0.0, 0.95)
    return float(-slack * (math.log(1.0 - fraction) + fraction))


@portable
def exactly(limb: Record, target: Vec) -> Vec:
    return moved(target, unit(target, DOWN), overshoot(limb, length(target)))


@portable
def swivel(middle: Vec, tip: Vec, towards: Vec, weight: float) -> Quat:
    """The rotation about the line to its `tip` that aims its `middle` joint `towards` a place."""
    line = unit(tip, DOWN)
    now, wanted = moved(middle, line, -dot(middle, line)), moved(towards, line, -dot(towards, line))
    angle = math.atan2(dot(cross(now, wanted), line), dot(now, wanted))
    angle = math.copysign(min(abs(angle), 2.0 * (math.pi - abs(angle))), angle)  # so as not to flip
    return from_rotation_vector(scale(line, weight * angle))


@portable
def within_wrist(palm: Quat, rotation: Quat) -> tuple[Quat, Quat]:
    """Splits a hand's `rotation` into forearm roll and wrist rotation, each within its range."""
    x, y, z, w = multiply(inverse(palm), multiply(rotation, palm))
    twist = 2.0 * math.atan2(x if w >= 0.0 else -x, abs(w))
    _, y, z = to_rotation_vector(multiply(from_rotation_vector((-twist, 0.0, 0.0)), (x, y, z, w)))
    # Each folds back towards half a turn, where a clamp would flip.
    fold = min((math.pi - math.hypot(y, z)) / (math.pi / 3), 1.0)
    factor = fold / max(math.hypot(y / _FLEXION, z / _DEVIATION), 1.0)
    twist = fold * math.copysign(min(abs(twist), _ROLL, 2.0 * (math.pi - abs(twist))), twist)
    kept = clamp(twist, -_WRUNG, _WRUNG)
    roll, wrung, bent = (twist - kept, 0.0, 0.0), (kept, 0.0, 0.0), (0.0, factor * y, factor * z)
    own = multiply(
        from_rotation_vector(rotate(palm, wrung)), from_rotation_vector(rotate(palm, bent))
    )
    return from_rotation_vector(rotate(palm, roll)), own


@portable
def bone_rotations(limb: Record, middle: Vec, tip: Vec, hinge: Vec) -> tuple[Quat, Quat]:
    """The upper and lower bones' rotations, for what `bend` gives."""
    upper, lower = from_axes(middle, hinge), sub(tip, middle)
    whole = limb["upper_length"] * limb["lower_length"]
    fold = normalised((0.0, 0.0, dot(cross(middle, lower), hinge), whole + dot(middle, lower)))
    lower_rest = multiply(fold, quat(limb["lower_rest"]))
    return multiply(upper, quat(limb["upper_rest"])), multiply(upper, lower_rest)


@portable
def _within_cone(direction: Vec, centre: Vec, cone: float) -> Vec:
    cosine = dot(direction, centre)
    angle = math.acos(max(cosine, -1.0)) if cosine < 0.0 else 0.0  # no cone is under 90°
    if angle <= cone:
        return direction
    # Folding back, where a clamp would flip as the target crossed the far side.
    angle = cone * (math.pi - angle) / (math.pi - cone)
    return moved(scale(centre, math.cos(angle)), perpendicular(centre, direction), math.sin(angle))
