"""Keeping a heel still on the floor when its skin is partly weighted to the shin."""

from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.quaternions import (
    Quat,
    from_rotation_vector,
    inverse,
    multiply,
    put_quat,
    quat,
    rotate,
    to_rotation_vector,
)
from hand_puppet_nodes.geometry.vectors import (
    FORWARD,
    Vec,
    add,
    put,
    scale,
    smoothstep,
    sub,
    vec,
)
from hand_puppet_nodes.ik.goals import POSITION, ROTATION
from hand_puppet_nodes.ik.limb import bend, bone_rotations, exactly

_HEEL_CLEAR = 0.04  # radians of the shin's lean
_ON_THE_BALL = 0.3  # the sine of a foot's pitch


@portable
def heel_rise(gait: Record, pitch: float, behind: float) -> float:
    """The least that `hold_heel` raises an ankle that is so many leg lengths `behind` its hip."""
    weight = gait["mood"]["position"][0] * gait["heel_weight"] * smoothstep(behind, 0.0, 0.08)
    weight *= (1.0 - smoothstep(pitch, 0.0, _ON_THE_BALL)) * smoothstep(pitch, -_HEEL_CLEAR, 0.0)
    return float(0.4 * weight * _HEEL_CLEAR * (gait["ball_ahead"] + gait["toes"]))


@portable
def hold_heel(
    gait: Record, side: int, leg: Record, hip: Vec, pelvis: Quat, row: Floats, rest: Floats
) -> None:
    """Adjusts the foot's goal in `row`, since the heel's skin moves as the shin turns over it.

    Until the shin is upright, the foot pivots on that skin and moves to cancel its slide. After
    that, the foot stands on its toes with the heel just clear.
    """
    rotation, ankle = multiply(quat(row[ROTATION:]), inverse(quat(rest[3:]))), vec(row[POSITION:])
    knee, end, hinge = bend(leg, exactly(leg, rotate(inverse(pelvis), sub(ankle, hip))))
    shin = multiply(pelvis, bone_rotations(leg, knee, end, hinge)[1])
    shin, tip = multiply(inverse(rotation), shin), rotate(rotation, FORWARD)[2]
    most = _HEEL_CLEAR * (1.0 - smoothstep(tip, 0.0, _HEEL_CLEAR))  # none until the toes are down
    lean, alive = min(to_rotation_vector(shin)[1], most), gait["mood"]["position"][0]
    weight = alive * gait["heel_weight"] * (1.0 - smoothstep(-tip, 0.0, _ON_THE_BALL))

    # Sideways it gives way only while the heel bears, and takes that back in the air.
    heel = (-gait["soft_heel"], 0.0, -rest[2])
    swerve, aside = rotate(shin, heel)[1], gait["heels"][side, 1]
    if gait["advance"][side] > 0.0:
        aside *= 1.0 - gait["advance"][side]
    elif lean < 0.0 or tip > _HEEL_CLEAR / 2:
        aside -= weight * (swerve - gait["heels"][side, 0])
    gait["heels"][side, 0], gait["heels"][side, 1] = swerve, aside

    pitch, pivot = (0.0, weight * lean, 0.0), (gait["ball_ahead"] + gait["toes"], 0.0, -rest[2])
    swing = pitch
    if lean < 0.0:  # the heel turns with the foot, and by its weight with the shin too
        pivot, swing = heel, scale(pitch, 2.0 - gait["heel_weight"])
    x, _, z = sub(pivot, rotate(from_rotation_vector(swing), pivot))
    put(row[POSITION:], add(ankle, rotate(rotation, (x, alive * aside, z))))
    put_quat(
        row[ROTATION:], multiply(multiply(rotation, from_rotation_vector(pitch)), quat(rest[3:]))
    )
