"""Keeping arms out of the trunk, the head and each other, by moving each hand until it is clear."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.quaternions import Quat, inverse, quat, rotate
from hand_puppet_nodes.geometry.vectors import (
    FORWARD,
    UP,
    ZERO,
    Vec,
    add,
    clamp,
    dot,
    length,
    lerp,
    moved,
    scale,
    shortened,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.limb import bend
from hand_puppet_nodes.performance.marionette.stance import Pair, Stance
from hand_puppet_nodes.rig.rig import Rig

_ROUNDS = 12
_FINGERS = 1.4  # forearms from the elbow
_FOREARM_POINTS = (0.0, 0.33, 0.67, 1.0, _FINGERS)

# An upright capsule of elliptical section, as it is at rest, from the joint that carries it.
_SOLID = np.dtype(
    [
        ("joint", np.int64),
        ("centre", np.float64, 3),
        ("radii", np.float64, 3),
        ("shaft", np.float64),
    ]
)


def describe_solids(rig: Rig) -> Record:
    """Capsules for the hips and thighs, the chest and the head, padded by the arm's radius."""
    at, shapes = rig.skeleton.position, rig.collision_shapes
    skin = shapes.arm_radius
    hips, head = rig.roles["hips"], rig.roles["head"]
    x, y, _ = shapes.trunk.centre
    depth, width = shapes.trunk.half[0] + skin, shapes.trunk.half[1] + skin
    shoulder = at(rig.roles["leftUpperArm"])[2]
    seat = at(rig.roles["leftUpperLeg"])[2]
    waist = (seat + shoulder) / 2
    cap = min(depth, width, shoulder - waist)

    def trunk(joint: int, low: float, high: float) -> tuple[object, ...]:
        centre = sub((x, y, (low + high) / 2), at(joint))
        return (joint, centre, (depth, width, cap), max(high - low, 0.0) / 2)

    skull = (head, sub(shapes.head.centre, at(head)), add(shapes.head.half, (skin,) * 3), 0.0)
    thighs = seat - 0.15 * rig.leg_length
    return np.array(
        [trunk(hips, thighs, waist), trunk(rig.chest, waist, shoulder - cap / 2), skull], _SOLID
    )


@portable
def brought_forward(limb: Record, body: Quat, past_chest: float, wrist: Vec) -> Vec:
    """Moves a wrist forward, off its shoulder and from behind the back, so arms cross in front.

    The wrist is relative to its shoulder, and `body` is the chest's rotation.
    """
    arm_length = limb["upper_length"] + limb["lower_length"]
    x, y, z = rotate(inverse(body), shortened(wrist, arm_length))
    dome = 0.45 - 0.95 * smoothstep(length((0.0, y, z)), 0.15 * arm_length, arm_length)
    across = smoothstep(-limb["side"] * y, -0.35 * arm_length, 0.1 * arm_length)
    x = max(x, arm_length * dome, across * past_chest - (1.0 - across) * 0.5 * arm_length)
    return rotate(body, shortened((x, y, z), arm_length))


@portable
def forearm(limb: Record, body: Quat, world: Floats, wrist: Vec) -> Pair:
    """The world positions of the elbow and the fingers, for a wrist relative to its shoulder."""
    shoulder = vec(world[limb["upper"]])
    elbow, end, _hinge = bend(limb, rotate(inverse(body), wrist))
    fingers = lerp(elbow, end, _FINGERS)
    return add(shoulder, rotate(body, elbow)), add(shoulder, rotate(body, fingers))


@portable
def way_out(
    stance: Stance,
    limb: Record,
    body: Quat,
    solids: Record,
    world: Floats,
    shoulder: Vec,
    other: Pair,
    wrist: Vec,
) -> Vec:
    """The offset that takes an arm clear of the `solids` and of the other arm.

    `wrist` is relative to its own shoulder. `shoulder` is the other arm's, and `other` is that
    arm's elbow and fingers. An arm enters only a little way in one frame, so the nearest way out is
    the way it came, and a hand drawn across the body slides round it.
    """
    moved_by = sub(brought_forward(limb, body, stance.past_chest, wrist), wrist)
    for _ in range(_ROUNDS):
        elbow, fingers = forearm(limb, body, world, add(wrist, moved_by))
        push, deepest = ZERO, 0.0
        lower, upper = (elbow, fingers), (vec(world[limb["upper"]]), elbow)
        for gap in (_gap(lower, other), _gap(lower, (shoulder, other[0])), _gap(upper, other)):
            depth = max(2 * stance.arm_radius - length(gap), 0.0)
            push, deepest = moved(push, unit(gap, UP), depth), max(deepest, depth)
        for fraction in _FOREARM_POINTS:
            point = lerp(elbow, fingers, fraction / _FINGERS)
            for index in range(len(solids)):
                exit_ = _exit(solids[index], world, point)
                push, deepest = add(push, exit_), max(deepest, length(exit_))
        if deepest == 0.0:
            break
        moved_by = add(moved_by, shortened(push, 0.6 * deepest))
    return moved_by


@portable
def clear_of(limb: Record, body: Quat, solids: Record, world: Floats, wrist: Vec) -> Vec:
    """Rotates a swinging wrist about its shoulder until the forearm is out of the trunk."""
    for _ in range(4):
        (elbow, fingers), push = forearm(limb, body, world, wrist), ZERO
        for index in range(2):
            for fraction in (0.5, 0.9):
                push = add(push, _exit(solids[index], world, lerp(elbow, fingers, fraction)))
        if length(push) == 0.0:
            break
        wrist = scale(unit(moved(wrist, push, 0.45), wrist), length(wrist))
    return wrist


@portable
def _gap(own: Pair, other: Pair) -> Vec:
    """The shortest vector from the line segment `other` to the segment `own`."""
    a, b, between = sub(own[1], own[0]), sub(other[1], other[0]), sub(own[0], other[0])
    aa, ab, bb = dot(a, a), dot(a, b), dot(b, b)
    skew = max(aa * bb - ab * ab, 1e-9 * aa * bb)
    along = clamp((ab * dot(b, between) - bb * dot(a, between)) / skew, 0.0, 1.0)
    from_other = moved(between, b, -clamp(dot(b, moved(between, a, along)) / bb, 0.0, 1.0))
    return moved(from_other, a, clamp(-dot(a, from_other) / aa, 0.0, 1.0))


@portable
def _exit(solid: Record, world: Floats, point: Vec) -> Vec:
    """Roughly the shortest move that takes a point out of the solid."""
    carrier = world[solid["joint"]]
    rotation = quat(carrier[3:])
    x, y, z = sub(rotate(inverse(rotation), sub(point, vec(carrier))), vec(solid["centre"]))
    z -= clamp(z, -solid["shaft"], solid["shaft"])
    a, b, c = vec(solid["radii"])
    depth = (1.0 - length((x / a, y / b, z / c))) * min(a, b)
    if depth <= 0.0:
        return ZERO
    return scale(rotate(rotation, unit((x / a**2, y / b**2, z / c**2), FORWARD)), depth)
