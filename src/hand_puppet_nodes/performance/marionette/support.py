"""The centre of mass, and the patch of floor that must stay under it."""

import math
from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, portable
from hand_puppet_nodes.geometry.vectors import Vec, clamp
from hand_puppet_nodes.performance.marionette.stance import Pair, Stance
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import SIDES

# Shares of an adult's mass, each segment's split between the joints at its ends.
_TRUNK_MASSES = {"hips": 0.22, "head": 0.07}
_PAIRED_MASSES = {
    "UpperArm": 0.12,  # with half of the chest
    "LowerArm": 0.022,
    "Hand": 0.013,
    "UpperLeg": 0.08,
    "LowerLeg": 0.085,
    "Foot": 0.035,
}


@dataclass(frozen=True, eq=False)
class Support:
    stamp: int
    points: Floats  # (1 + k, 3): the centre of mass, then the polygon's corners, anticlockwise


def joint_masses(rig: Rig) -> Floats:
    masses = np.zeros(len(rig.skeleton.names))
    paired = {side + part: mass for side in SIDES for part, mass in _PAIRED_MASSES.items()}
    for role, mass in (_TRUNK_MASSES | paired).items():
        masses[rig.roles[role]] = mass
    return masses


@portable
def offset_onto(stance: Stance, feet: Pair, point: Vec, margin: float) -> Vec:
    """How far `point` must move to be over `feet`, each sole shrunk to `margin` of its size.

    Soles count as their inscribed ellipses. The region is then a capsule inside the support
    polygon, whose nearest point is simple to find and never jumps.
    """
    long, wide = stance.sole_half
    first, last = feet
    x, y = (point[0] - first[0] - stance.sole_ahead) / long, (point[1] - first[1]) / wide
    dx, dy = (last[0] - first[0]) / long, (last[1] - first[1]) / wide
    along = clamp((x * dx + y * dy) / (dx * dx + dy * dy + 1e-12), 0.0, 1.0)
    x, y = x - along * dx, y - along * dy
    excess = 1.0 - margin / max(math.hypot(x, y), margin)
    return (-excess * x * long, -excess * y * wide, 0.0)


def support_polygon(stance: Stance, feet: Pair) -> list[Vec]:
    """The convex hull of the planted soles, anticlockwise."""
    (long, wide), ahead = stance.sole_half, stance.sole_ahead
    back, front = sorted(feet)
    right, left = (back, front) if back[1] <= front[1] else (front, back)
    edges = [(front, long, -wide), (front, long, wide), (left, long, wide), (left, -long, wide)]
    edges += [
        (back, -long, wide),
        (back, -long, -wide),
        (right, -long, -wide),
        (right, long, -wide),
    ]
    corners = [(foot[0] + ahead + x, foot[1] + y, 0.0) for foot, x, y in edges]
    return list(dict.fromkeys(corners))
