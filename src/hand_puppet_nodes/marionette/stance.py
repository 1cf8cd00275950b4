"""How a rig stands at ease, and the distances that follow from its size."""

import math

from hand_puppet_nodes.geometry.vectors import (
    DOWN,
    Vec,
    add,
    lerp,
    moved,
    scale,
    shortened,
    sub,
    unit,
)
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import LEG, SIDES

OUTWARD = (1.0, -1.0)  # y, for the left and the right

_STANDING_REACH = 0.984  # of a leg's length: knees soft, not locked
_TOE_CLEARANCE = 0.003  # leg lengths; a toe joint on the floor would dip under it between keys
_WIDEST = 0.85  # leg lengths along the floor from a hip to its foot
_STRIDE = 0.6  # leg lengths
_SIDESTEP = 0.6  # of a stride
_STAGE_RADIUS = 1.6  # leg lengths


class Stance:
    """Pairs are left then right. A foot's place is its ankle's, when it stands flat."""

    def __init__(self, rig: Rig) -> None:
        at, foot = rig.skeleton.position, rig.bulk.left_foot
        self.leg, self.arm = rig.leg_length, rig.arm_length
        self.leg_lengths = [rig.limb_length(side, LEG) for side in SIDES]
        hips = at(rig.roles["hips"])
        self.hip_offsets = [sub(at(joint), hips) for joint in rig.pair("UpperLeg")]
        self.shoulder_offsets = [sub(at(joint), hips) for joint in rig.pair("UpperArm")]

        ankle = at(rig.roles["leftFoot"])
        lowest = min(at(joint)[2] for joint in rig.skeleton.subtree(rig.roles["leftFoot"]))
        self.ankle_height = min(at(joint)[2] for joint in rig.pair("Foot"))
        self.ankle_height += max(_TOE_CLEARANCE * self.leg - lowest, 0.0)
        self.sole_ahead = foot.centre[0] - ankle[0]  # from the ankle to the sole's middle
        self.sole_half = foot.half[:2]
        hip_width = self.hip_offsets[0][1] - self.hip_offsets[1][1]
        self._half_width = max(0.6 * hip_width, 1.3 * self.sole_half[1])
        self.home = [(0.0, side * self._half_width, self.ankle_height) for side in OUTWARD]

        between_hips = lerp(self.hip_offsets[0], self.hip_offsets[1], 0.5)
        self._pelvis_offset = (0.3 * self.sole_ahead - between_hips[0], -between_hips[1], 0.0)
        self.pelvis_height = self.highest_pelvis(
            self._pelvis_offset, self.hip_offsets, self.home, _STANDING_REACH
        )
        chest_front = rig.bulk.trunk.centre[0] + rig.bulk.trunk.half[0] + 2 * rig.bulk.arm_radius
        shoulder = at(rig.roles["leftUpperArm"])
        self.past_chest = min(chest_front - shoulder[0], 0.7 * self.arm)  # forward, from a shoulder
        # Arms hang just clear of the trunk.
        girth = max(rig.bulk.trunk.half[1], 0.5 * hip_width) + 2.2 * rig.bulk.arm_radius
        flare = max(0.12, (girth - abs(self.shoulder_offsets[0][1])) / self.arm * 1.3)
        self.hanging = [
            scale(unit((0.1, side * flare, -1.0), DOWN), 0.96 * self.arm) for side in OUTWARD
        ]

    def pelvis_over(self, feet: list[Vec]) -> Vec:
        x, y, _ = add(lerp(feet[0], feet[1], 0.5), self._pelvis_offset)
        return (x, y, self.pelvis_height)

    def foot_under(self, foot: int, pelvis: Vec) -> Vec:
        """Below its hip, but on the stage."""
        x, y, _ = sub(pelvis, self._pelvis_offset)
        return add(shortened((x, y, 0.0), _STAGE_RADIUS * self.leg), self.home[foot])

    def within_stride(self, foot: int, place: Vec, other: Vec) -> Vec:
        """The nearest place that is neither too far from the other foot nor across it."""
        beside = (other[0], other[1] + 2 * OUTWARD[foot] * self._half_width, self.ankle_height)
        x, y, _ = sub(place, beside)
        squeeze = 2 * (self._half_width - 1.15 * self.sole_half[1])
        y = OUTWARD[foot] * max(OUTWARD[foot] * y, -min(squeeze, 0.5 * self._half_width))
        x, y, _ = shortened((x, y / _SIDESTEP, 0.0), _STRIDE * self.leg)
        return add(beside, (x, y * _SIDESTEP, 0.0))

    def tethered(self, pelvis: Vec, hips: list[Vec], feet: list[Vec]) -> Vec:
        """Drawn in until neither leg has to lie flat to reach its foot."""
        for hip, foot, size in zip(hips, feet, self.leg_lengths, strict=True):
            x, y = pelvis[0] + hip[0] - foot[0], pelvis[1] + hip[1] - foot[1]
            if (across := math.hypot(x, y)) > _WIDEST * size:
                pelvis = moved(pelvis, (x, y, 0.0), _WIDEST * size / across - 1.0)
        return pelvis

    def highest_pelvis(self, pelvis: Vec, hips: list[Vec], feet: list[Vec], reach: float) -> float:
        """The height from which both legs reach their feet at `reach` of their length."""
        heights = []
        for hip, foot, size in zip(hips, feet, self.leg_lengths, strict=True):
            across = math.hypot(pelvis[0] + hip[0] - foot[0], pelvis[1] + hip[1] - foot[1])
            drop = math.sqrt(max((reach * size) ** 2 - across**2, (0.3 * size) ** 2))
            heights.append(foot[2] + drop - hip[2])
        return min(heights)
