"""The collarbone, the spine and the hips taking their share when a hand is dragged."""

import math

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import (
    Quat,
    from_rotation_vector,
    inverse,
    multiply,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    add,
    cross,
    dot,
    length,
    moved,
    scale,
    shortened,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.performance.marionette.posture import reach_rotation
from hand_puppet_nodes.posing.anatomy import Limb
from hand_puppet_nodes.posing.body import Body

_FARTHEST_LEAN, _DEEPEST_CROUCH = 0.9, 0.4  # radians, and leg lengths
_LAST_LEAN = 0.07  # radians, in each of three rounds
_HIPS, _HEAD = 0.3, 0.5  # shares of the chest's rotation
_SHRUG, _PROTRACTION = 0.35, 0.25  # radians of a collarbone


def share_reach(
    body: Body, local_pose: Floats, world: Floats, wrists: dict[Limb, Vec], legs: list[Limb]
) -> None:
    """Turns the collarbones, spine and hips in `local_pose` to help the arms reach `wrists`.

    They move by how far the wrists are from their places in `world`, so nothing moves until those
    do. The hips join in only if there are standing `legs`.
    """
    rig, hips = body.rig, body.anatomy.hips
    frame, rotation, offset = quat(world[hips, 3:]), ZERO, ZERO
    for limb, target in wrists.items():
        outward, shoulder = math.copysign(1.0, limb.front[1]), vec(world[limb.top])
        before, after = (
            scale(rotate(inverse(frame), sub(place, shoulder)), 1 / rig.arm_length)
            for place in (vec(world[limb.end]), target)
        )
        beyond = scale(unit(after, ZERO), max(length(after) - max(length(before), 1.0), 0.0))
        before, after = shortened(before, 1.0), shortened(after, 1.0)
        rotation = add(
            rotation, sub(reach_rotation(after, outward), reach_rotation(before, outward))
        )
        lever = scale(rotate(inverse(frame), sub(shoulder, vec(world[hips]))), 1 / rig.arm_length)
        lean = scale(cross(lever, beyond), 1 / dot(lever, lever))
        rotation = add(rotation, (lean[0], lean[1] - 0.9 * min(beyond[2], 0.0), 0.5 * lean[2]))
        offset = moved(
            offset, (0.2 * beyond[0], 0.2 * beyond[1], min(beyond[2], 0)), 0.6 * rig.arm_length
        )
        if (girdle := rig.roles.get(("left" if outward > 0 else "right") + "Shoulder")) is not None:
            raised = sub(_collarbone(after, outward), _collarbone(before, outward))
            local_pose[girdle] = multiply(from_rotation_vector(raised), quat(local_pose[girdle]))
    rotation = scale(
        unit(rotation, ZERO), _FARTHEST_LEAN * math.tanh(length(rotation) / _FARTHEST_LEAN)
    )

    def turned(joint: int, weight: float) -> Quat:
        return multiply(
            from_rotation_vector(rotate(frame, scale(rotation, weight))), quat(world[joint, 3:])
        )

    low, spine = _HIPS if legs else 0.0, rig.skeleton.chain(hips, rig.chest)
    body.face(local_pose, hips, turned(hips, low))
    for count, joint in enumerate(spine, 1):
        body.face(local_pose, joint, turned(joint, low + (1 - low) * count / len(spine)))
    body.face(local_pose, body.anatomy.head, turned(body.anatomy.head, _HEAD))
    if legs:  # they go the other way from the chest, and so keep its balance
        back = scale(
            (-rotation[1], rotation[0], 0.0), 0.3 * rig.skeleton.distance(hips, body.anatomy.head)
        )
        deepest = _DEEPEST_CROUCH * rig.leg_length
        offset = scale(unit(offset, ZERO), deepest * math.tanh(length(offset) / deepest))
        local_pose[-1, :3] += rotate(frame, add(offset, back))
        local_pose[-1, 2] -= max(_overreach(world, body.placed(local_pose), leg) for leg in legs)
    for limb, target in 3 * [*wrists.items()]:  # none of that may take a shoulder out of reach
        now = body.placed(local_pose)
        way, lever = sub(target, vec(now[limb.top])), vec(now[limb.top] - now[spine[0]])
        short = scale(unit(way, ZERO), max(length(way) - _span(body, limb), 0.0))
        lean = shortened(scale(cross(lever, short), 1 / dot(lever, lever)), _LAST_LEAN)
        body.face(
            local_pose, spine[0], multiply(from_rotation_vector(lean), quat(now[spine[0], 3:]))
        )


def _span(body: Body, limb: Limb) -> float:
    distance = body.rig.skeleton.distance
    return distance(limb.top, limb.middle) + distance(limb.middle, limb.end)


def _collarbone(wrist: Vec, outward: float) -> Vec:
    ahead = smoothstep(wrist[0], 0.3, 1.0)
    return (outward * _SHRUG * smoothstep(wrist[2], 0.0, 1.0), 0.0, -outward * _PROTRACTION * ahead)


def _overreach(before: Floats, now: Floats, leg: Limb) -> float:
    """How far a hip must come down for its foot to stay where it was."""
    span = length(sub(vec(before[leg.top]), vec(before[leg.end])))
    x, y, z = sub(vec(now[leg.top]), vec(before[leg.end]))
    return max(z - math.sqrt(max(span * span - x * x - y * y, 0.25 * span * span)), 0.0)
