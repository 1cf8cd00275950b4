"""Keeping arms out of the trunk and head, by moving each hand outwards until its arm is clear."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Record, kernel, portable
from hand_puppet_nodes.geometry.quaternions import inverse, quat, rotate
from hand_puppet_nodes.geometry.vectors import (
    FORWARD,
    Vec,
    add,
    clamp,
    lerp,
    moved,
    shortened,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.limb import bend
from hand_puppet_nodes.rig.rig import Rig

_ROUNDS = 16
_FOREARM_POINTS = (0.0, 0.33, 0.67, 1.0, 1.4)  # elbow to wrist, and on to the fingers

# An upright capsule of elliptical section, as it is at rest, from the joint that carries it.
_SOLID = np.dtype(
    [("joint", np.int64), ("centre", np.float64, 3), ("radii", np.float64, 3), ("shaft", np.float64)]
)


def describe_solids(rig: Rig) -> Record:
    """The hips and thighs, the chest and the head, each swollen by the arm's thickness."""
    at, bulk, skin = rig.skeleton.position, rig.bulk, rig.bulk.arm_radius
    hips, head = rig.roles["hips"], rig.roles["head"]
    x, y, _ = bulk.trunk.centre
    depth, width = bulk.trunk.half[0] + skin, bulk.trunk.half[1] + skin
    shoulder = at(rig.roles["leftUpperArm"])[2]
    waist = (at(hips)[2] + shoulder) / 2
    cap = min(depth, width, shoulder - waist)

    def trunk(joint: int, low: float, high: float) -> tuple[object, ...]:
        centre = sub((x, y, (low + high) / 2), at(joint))
        return (joint, centre, (depth, width, cap), max(high - low, 0.0) / 2)

    skull = (head, sub(bulk.head.centre, at(head)), add(bulk.head.half, (skin, skin, skin)), 0.0)
    thighs = at(hips)[2] - 0.2 * rig.leg_length
    return np.array(
        [trunk(hips, thighs, waist), trunk(rig.chest, waist, shoulder - cap / 2), skull], _SOLID
    )


@kernel
def cleared(limbs: Record, arm: int, chest: int, solids: Record, world: Floats, wrist: Vec) -> Vec:
    """The nearest `wrist`, from its shoulder, that leaves the arm clear of the solved `world`.

    The way out depends only on where the wrist is wanted, sideways at the body's side and
    forwards in front of it, so that a hand drawn across the body slides round without a jump.
    """
    limb = limbs[arm]
    shoulder, body = vec(world[limb["upper"]]), quat(world[chest, 3:])
    size = limb["upper_length"] + limb["lower_length"]
    local = shortened(rotate(inverse(body), wrist), size)
    across = smoothstep(-limb["side"] * local[1], -0.25 * size, 0.3 * size)
    out = unit((across, limb["side"] * (1.0 - 0.8 * across), 0.0), FORWARD)
    for _ in range(_ROUNDS):
        elbow, end, _hinge = bend(limb, local)
        depth = 0.0
        for share in _FOREARM_POINTS:
            point = add(shoulder, rotate(body, lerp(elbow, end, share)))
            for index in range(len(solids)):
                depth = max(depth, _depth(solids[index], world, point))
        if depth <= 0.0:
            break
        local = shortened(moved(local, out, depth), size)
    return rotate(body, local)


@portable
def _depth(solid: Record, world: Floats, point: Vec) -> float:
    """Roughly how far inside the solid a point is; negative outside."""
    carrier = world[solid["joint"]]
    local = rotate(inverse(quat(carrier[3:])), sub(point, vec(carrier)))
    x, y, z = sub(local, vec(solid["centre"]))
    z -= clamp(z, -solid["shaft"], solid["shaft"])
    a, b, c = vec(solid["radii"])
    return (1.0 - math.sqrt((x / a) ** 2 + (y / b) ** 2 + (z / c) ** 2)) * min(a, b)
