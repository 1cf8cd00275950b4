"""How a rig stands at ease, and where its size lets its feet and pelvis go."""

import math
from typing import NamedTuple

from hand_puppet_nodes.geometry.compiled import portable
from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    Vec,
    add,
    clamp,
    lerp,
    moved,
    scale,
    shortened,
    sub,
    unit,
)
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import LEG

Pair = tuple[Vec, Vec]  # left, then right

OUTWARD = (1.0, -1.0)  # y, for the left and the right

# In leg lengths.
STANDING_REACH = 0.984  # knees soft, not locked
_TOE_CLEARANCE = 0.003  # a toe joint on the floor would dip under it between keys
_WIDEST = 0.85  # along the floor from a hip to its foot
_SHUFFLE, _STRIDE = 0.15, 0.6
_STAGE_RADIUS = 1.6
_SIDESTEP = 0.6  # of a stride


class Stance(NamedTuple):
    """A rig's standing measurements, in metres. A foot's place is that of its ankle."""

    leg: float
    arm: float
    arm_radius: float
    leg_lengths: tuple[float, float]
    hip_offsets: Pair  # from the pelvis
    shoulder_offsets: Pair
    hanging: Pair  # wrists at rest, from their shoulders
    past_chest: float  # how far forward of its shoulder a wrist must be to cross the body
    home: Pair  # the feet on their mark
    stride: float
    ankle_height: float
    sole_ahead: float  # from the ankle to the sole's middle
    sole_half: tuple[float, float]  # long and wide
    pelvis_offset: Vec  # along the floor, from between the feet
    pelvis_height: float
    pelvis_rotates: bool  # not if the joint that carries legs and spine is a root on the floor


def measure_stance(rig: Rig) -> Stance:
    at = rig.skeleton.position
    shapes = rig.collision_shapes
    leg = rig.leg_length
    arm = rig.arm_length

    def from_pelvis(part: str) -> Pair:
        left, right = (sub(at(joint), at(rig.roles["hips"])) for joint in rig.pair(part))
        return left, right

    hips, shoulders = from_pelvis("UpperLeg"), from_pelvis("UpperArm")
    hip_width, between_hips = hips[0][1] - hips[1][1], lerp(*hips, 0.5)
    drops = [
        at(ankle)[2] - at(j)[2] for ankle in rig.pair("Foot") for j in rig.skeleton.subtree(ankle)
    ]
    floor = max(min(at(ankle)[2] for ankle in rig.pair("Foot")), max(drops) + _TOE_CLEARANCE * leg)
    sole_ahead = shapes.left_foot.centre[0] - at(rig.roles["leftFoot"])[0]
    apart = max(0.6 * hip_width, 1.3 * shapes.left_foot.half[1])

    # Arms hang just clear of the trunk.
    girth = max(shapes.trunk.half[1], 0.5 * hip_width) + 2.2 * shapes.arm_radius
    flare = max(0.12, 1.3 * (girth - abs(shoulders[0][1])) / arm)
    x, y, z = scale(unit((0.1, flare, -1.0), DOWN), 0.96 * arm)
    chest_front = shapes.trunk.centre[0] + shapes.trunk.half[0] + 2 * shapes.arm_radius

    stance = Stance(
        leg=leg,
        arm=arm,
        arm_radius=shapes.arm_radius,
        leg_lengths=(rig.limb_length("left", LEG), rig.limb_length("right", LEG)),
        hip_offsets=hips,
        shoulder_offsets=shoulders,
        hanging=((x, y, z), (x, -y, z)),
        past_chest=min(chest_front - at(rig.roles["leftUpperArm"])[0], 0.7 * arm),
        home=((0.0, apart, floor), (0.0, -apart, floor)),
        # Short legs under a wide body use up most of their reach in standing on one foot.
        stride=clamp(_WIDEST * leg - 2 * apart + hip_width / 2, _SHUFFLE * leg, _STRIDE * leg),
        ankle_height=floor,
        sole_ahead=sole_ahead,
        sole_half=shapes.left_foot.half[:2],
        pelvis_offset=(0.3 * sole_ahead - between_hips[0], -between_hips[1], 0.0),
        pelvis_height=0.0,
        pelvis_rotates=abs(between_hips[2]) < 0.5 * leg,
    )
    height = highest_pelvis(stance, stance.pelvis_offset, hips, stance.home, STANDING_REACH)
    return stance._replace(pelvis_height=height)


@portable
def pelvis_over(stance: Stance, feet: Pair) -> Vec:
    x, y, _ = add(lerp(feet[0], feet[1], 0.5), stance.pelvis_offset)
    return (x, y, stance.pelvis_height)


def foot_under(stance: Stance, foot: int, pelvis: Vec) -> Vec:
    """The place for a foot below its hip, kept within the stage."""
    x, y, _ = sub(pelvis, stance.pelvis_offset)
    return add(shortened((x, y, 0.0), _STAGE_RADIUS * stance.leg), stance.home[foot])


@portable
def within_stride(stance: Stance, foot: int, place: Vec, other: Vec) -> Vec:
    """The nearest place to `place` that is neither too far from the other foot nor across it."""
    apart, outward = stance.home[0][1], OUTWARD[foot]
    beside = (other[0], other[1] + 2 * outward * apart, stance.ankle_height)
    x, y, _ = sub(place, beside)
    squeeze = min(2 * (apart - 1.15 * stance.sole_half[1]), 0.5 * apart)
    y = outward * max(outward * y, -squeeze)
    x, y, _ = shortened((x, y / _SIDESTEP, 0.0), stance.stride)
    return add(beside, (x, y * _SIDESTEP, 0.0))


@portable
def tethered(stance: Stance, pelvis: Vec, hips: Pair, feet: Pair) -> Vec:
    """The pelvis, drawn in until neither leg has to lie flat to reach its foot."""
    for side in range(2):
        x, y, _ = sub(add(pelvis, hips[side]), feet[side])
        across, widest = math.hypot(x, y), _WIDEST * stance.leg_lengths[side]
        if across > widest:
            pelvis = moved(pelvis, (x, y, 0.0), widest / across - 1.0)
    return pelvis


@portable
def highest_pelvis(stance: Stance, pelvis: Vec, hips: Pair, feet: Pair, reach: float) -> float:
    """The greatest height from which both legs reach their feet at `reach` of their length."""
    highest = math.inf
    for side in range(2):
        x, y, _ = sub(add(pelvis, hips[side]), feet[side])
        leg_length = stance.leg_lengths[side]
        drop = math.sqrt(max((reach * leg_length) ** 2 - x * x - y * y, (0.3 * leg_length) ** 2))
        highest = min(highest, feet[side][2] + drop - hips[side][2])
    return highest
