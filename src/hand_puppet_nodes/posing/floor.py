"""Keeping a pose above the floor. Hands and feet give way, and other parts hold the body up."""

import math
from collections.abc import Callable

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import arc, multiply, quat, rotate, slerp
from hand_puppet_nodes.geometry.vectors import DOWN, UP, Vec, moved, sub, vec
from hand_puppet_nodes.posing.anatomy import Limb
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.reaching import folded_reach

SUNK = 2e-4  # metres under the floor that are tolerated
TOUCHING = 0.015  # leg lengths above the floor that count as touching it

_HAND = 0.2  # arm lengths into the floor by which a hand has turned to lie flat
_HALVINGS = 10


def bottom(body: Body, local_pose: Floats, limb: Limb) -> float:
    return body.lowest(local_pose, limb.extremity)


def touches(body: Body, local_pose: Floats, limb: Limb) -> bool:
    return bottom(body, local_pose, limb) < TOUCHING * body.rig.leg_length


def uprooted(body: Body, before: Floats, after: Floats) -> list[int]:
    """The joints of each limb that was on the floor, and whose end has moved or turned since."""
    start, end = body.placed(before), body.placed(after)
    distances = np.linalg.norm(end[:, :3] - start[:, :3], axis=1)
    alike = abs((start[:, 3:] * end[:, 3:]).sum(axis=1))
    stirred = (distances > SUNK) | (alike < 1 - 1e-8)
    limbs = [one for one in body.anatomy.limbs if stirred[one.end] and touches(body, before, one)]
    return [joint for limb in limbs for joint in (*limb.bones, limb.end)]


def raise_end(body: Body, local_pose: Floats, limb: Limb) -> bool:
    """Lifts a hand or a foot out of the floor, in place. Returns whether it had to."""
    if (depth := -bottom(body, local_pose, limb)) <= SUNK:
        return False
    if not limb.is_leg:
        _lay_palm(body, local_pose, limb, depth)
    for _ in range(3):  # its skin follows the bone above it too
        if (depth := -bottom(body, local_pose, limb)) > SUNK / 2:
            end = body.placed(local_pose)[limb.end]
            body.put(local_pose, limb, moved(vec(end), UP, depth), quat(end[3:]))
    return True


def overfolded(world: Floats, leg: Limb, ankle: Vec) -> float:
    """How far a hip must rise so that it sits on its heel, and does not pass through it."""
    x, y, z = sub(vec(world[leg.top]), ankle)
    room = folded_reach(world, leg) ** 2 - x * x - y * y
    return math.sqrt(room) - z if room > 0 else 0.0


def lowest_clear(attempt: Callable[[float], Floats], depth_of: Callable[[Floats], float]) -> Floats:
    """The pose `attempt(lift)` for the least lift that leaves nothing under the floor."""
    local_pose, low = attempt(0.0), 0.0
    if (high := depth_of(local_pose)) <= SUNK:
        return local_pose
    for _ in range(20):
        if depth_of(local_pose := attempt(high)) <= SUNK:
            break
        low, high = high, 2 * high
    while high - low > SUNK:
        middle = (low + high) / 2
        if depth_of(trial := attempt(middle)) <= SUNK:
            high, local_pose = middle, trial
        else:
            low = middle
    return local_pose


def grounded(
    body: Body, local_pose: Floats, plant: Callable[[Floats], None] = lambda _: None
) -> Floats:
    """A copy of a pose with nothing under the floor. `plant` puts planted limbs back in place."""

    def attempt(lift: float) -> Floats:
        lifted = local_pose.astype(float)
        lifted[-1, 2] += lift
        plant(lifted)
        heights = body.heights(lifted)
        for limb in body.anatomy.limbs:
            if heights[limb.extremity].min() < -SUNK:
                raise_end(body, lifted, limb)
        return lifted

    return lowest_clear(attempt, lambda one: -body.lowest(one))


def _lay_palm(body: Body, local_pose: Floats, limb: Limb, depth: float) -> None:
    rotation = body.facing(local_pose, limb.end)
    flat, low = multiply(arc(rotate(rotation, limb.underside), DOWN), rotation), 0.0
    fraction = high = min(depth / (_HAND * body.rig.arm_length), 1.0)
    for _ in range(_HALVINGS):  # no further than lets it clear the floor
        body.face(local_pose, limb.end, slerp(rotation, flat, fraction))
        low, high = (fraction, high) if bottom(body, local_pose, limb) < 0 else (low, fraction)
        if low == high:
            return
        fraction = (low + high) / 2
