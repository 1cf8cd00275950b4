"""One frame of the paper's section 4.3: tracking, relaxing, balancing and avoiding the body."""

import math
from typing import NamedTuple

from hand_puppet_nodes.geometry.compiled import Floats, Record, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_rotation_vector,
    multiply,
    put_quat,
    quat,
    rotate,
    to_rotation_vector,
)
from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    add,
    length,
    moved,
    put,
    shortened,
    sub,
    vec,
)
from hand_puppet_nodes.ik.goals import HAND_JOINT, JOINT, POSITION, POSITION_WEIGHT, ROTATION, SIDE
from hand_puppet_nodes.ik.kernels import Body, goal_of, solve
from hand_puppet_nodes.ik.limb import EXACT_LEG_REACH
from hand_puppet_nodes.marionette.collision import brought_forward, way_out
from hand_puppet_nodes.marionette.footing import (
    NEITHER,
    attainable,
    feet_of,
    grounds,
    step_feet,
    without,
)
from hand_puppet_nodes.marionette.stance import Pair, Stance, highest_pelvis, pelvis_over, tethered
from hand_puppet_nodes.marionette.support import shift_onto
from hand_puppet_nodes.marionette.tracking import Pace, follow

# Rows of the goals sent, and of the springs. The left of a pair is followed by the right.
HIPS, CHEST, HEAD, FEET, HANDS = 0, 1, 2, 3, 5

_DEEPEST_CROUCH = 0.42  # leg lengths
_PELVIS_SHARE = (0.2, 0.4, 0.3)  # of the trunk's roll, pitch and yaw: people bow from the hips
_PELVIS_INERTIA = 1.6  # times the lag of other parts
# How much of each sole the weight aims for, on one foot and on two, and may ever use.
_ONE_FOOT, _TWO_FEET, _EDGE = 0.45, 0.8, 0.92
_ELBOW_SPEED = 12.0  # radians a second, straightening
_HAND_CLEARANCE = 0.4  # arm lengths from wrist to floor, which leaves room for the fingers
_CORRECTIONS = 4


class Puppet(NamedTuple):
    """What does not change from frame to frame, and then what does."""

    stance: Stance
    body: Body
    solids: Record
    masses: Floats
    springs: Record
    footing: Record
    mass: Floats  # the centre of mass
    sent: Floats  # the table of goals


@kernel
def control(puppet: Puppet, wishes: Floats, pace: Pace, dt: float) -> None:
    """Move `puppet.sent` on by `dt` towards `wishes`. A part with no wish relaxes."""
    stance, sent = puppet.stance, puppet.sent
    roll, pitch, yaw = _turn(puppet, wishes, CHEST, pace, dt)
    _turn(puppet, wishes, HEAD, pace, dt)
    share = _PELVIS_SHARE if stance.pelvis_turns else ZERO
    turn = from_rotation_vector((roll * share[0], pitch * share[1], yaw * share[2]))
    _send_turn(puppet, HIPS, turn)
    hips = (rotate(turn, stance.hip_offsets[0]), rotate(turn, stance.hip_offsets[1]))

    goals = (_foot_goal(puppet, wishes, 0), _foot_goal(puppet, wishes, 1))
    step_feet(stance, puppet.footing, puppet.springs[FEET], goals, vec(puppet.mass), pace, dt)
    for side in range(2):
        put(sent[FEET + side, POSITION:], feet_of(puppet.footing)[side])
        sent[HANDS + side, POSITION_WEIGHT] = 0.0

    pelvis, held = _wish(puppet, wishes, HIPS)
    if not held:
        pelvis = pelvis_over(stance, grounds(stance, puppet.footing))
    _carry_pelvis(puppet, pelvis, pace.track_time if held else pace.relax_time, hips, pace, dt)
    solve(puppet.body, sent)
    for side in range(2):
        _place_arm(puppet, wishes, side, pelvis, pace, dt)
    _keep_upright(puppet, hips)
    _pass_on_strings(wishes, sent)


@portable
def _pass_on_strings(wishes: Floats, sent: Floats) -> None:
    for row in range(len(sent)):
        sent[row, SIDE] = sent[row, HAND_JOINT] = 0.0
        for wish in wishes:
            if wish[JOINT] == sent[row, JOINT]:
                sent[row, SIDE], sent[row, HAND_JOINT] = wish[SIDE], wish[HAND_JOINT]


@portable
def _wish(puppet: Puppet, wishes: Floats, row: int) -> tuple[Vec, bool]:
    place, weight, _, _ = goal_of(wishes, int(puppet.sent[row, JOINT]), puppet.body.rest)
    return place, weight > 0.0


@portable
def _turn(puppet: Puppet, wishes: Floats, row: int, pace: Pace, dt: float) -> Vec:
    _, _, wish, weight = goal_of(wishes, int(puppet.sent[row, JOINT]), puppet.body.rest)
    goal, lag = (wish, pace.track_time) if weight > 0.0 else (IDENTITY, pace.relax_time)
    turn = follow(puppet.springs[row], to_rotation_vector(goal), lag, pace.turn_speed, dt)
    _send_turn(puppet, row, from_rotation_vector(turn))
    return turn


@portable
def _send_turn(puppet: Puppet, row: int, turn: Quat) -> None:
    rest = quat(puppet.body.rest[int(puppet.sent[row, JOINT]), 3:])
    put_quat(puppet.sent[row, ROTATION:], multiply(turn, rest))


@portable
def _foot_goal(puppet: Puppet, wishes: Floats, side: int) -> Vec:
    wish, held = _wish(puppet, wishes, FEET + side)
    if not held:
        return grounds(puppet.stance, puppet.footing)[side]
    crouch = puppet.stance.pelvis_height - vec(puppet.sent[HIPS, POSITION:])[2]
    return attainable(puppet.stance, puppet.footing, side, wish, crouch)


@portable
def _carry_pelvis(puppet: Puppet, goal: Vec, lag: float, hips: Pair, pace: Pace, dt: float) -> None:
    stance, footing = puppet.stance, puppet.footing
    free, margin = footing["unloading"], _TWO_FEET
    if free != NEITHER:
        lag, margin = pace.track_time, _ONE_FOOT
    mass = add(goal, sub(vec(puppet.mass), vec(puppet.sent[HIPS, POSITION:])))
    x, y, z = add(goal, shift_onto(stance, without(footing, free), mass, margin))
    # A little short of full reach, and of the lifted foot's place on the floor, ready to land.
    top = highest_pelvis(stance, (x, y, z), hips, grounds(stance, footing), EXACT_LEG_REACH - 0.003)
    goal = (x, y, min(max(z, stance.pelvis_height - _DEEPEST_CROUCH * stance.leg), top))
    speed = pace.pelvis_speed * stance.leg
    pelvis = follow(puppet.springs[HIPS], goal, _PELVIS_INERTIA * lag, speed, dt)
    put(puppet.sent[HIPS, POSITION:], _in_reach(puppet, pelvis, hips))


@portable
def _in_reach(puppet: Puppet, pelvis: Vec, hips: Pair) -> Vec:
    stance, feet = puppet.stance, feet_of(puppet.footing)
    x, y, z = tethered(stance, pelvis, hips, feet)
    return (x, y, min(z, highest_pelvis(stance, (x, y, z), hips, feet, EXACT_LEG_REACH)))


@portable
def _place_arm(
    puppet: Puppet, wishes: Floats, side: int, pelvis: Vec, pace: Pace, dt: float
) -> None:
    """A wrist is tracked from its shoulder, so that it goes along with a balancing body."""
    stance, world, limb = puppet.stance, puppet.body.world, puppet.body.limbs[side]
    spring, chest = puppet.springs[HANDS + side], quat(world[puppet.body.trunk[CHEST], 3:])
    wish, held = _wish(puppet, wishes, HANDS + side)
    goal, lag, speed = stance.hanging[side], pace.relax_time, pace.hand_speed * stance.arm
    if held:
        goal = sub(wish, add(pelvis, stance.shoulder_offsets[side]))
        goal, lag = brought_forward(limb, chest, stance.past_chest, goal), pace.track_time
    # Near full reach a small move of the wrist is a large one of the elbow.
    half_bend = math.acos(min(length(vec(spring["position"])) / stance.arm, 1.0))
    longest = stance.arm * math.cos(max(half_bend - _ELBOW_SPEED * dt / 2, 0.0))
    wrist = follow(spring, goal, lag, speed, dt)
    push = way_out(limb, chest, puppet.solids, world, stance.past_chest, wrist)
    wrist = shortened(add(wrist, shortened(push, 2 * speed * dt)), longest)
    put(spring["position"], wrist)
    x, y, z = add(vec(world[limb["upper"]]), wrist)
    put(puppet.sent[HANDS + side, POSITION:], (x, y, max(z, _HAND_CLEARANCE * stance.arm)))
    puppet.sent[HANDS + side, POSITION_WEIGHT] = 1.0


@portable
def _keep_upright(puppet: Puppet, hips: Pair) -> None:
    """Tracking lags, so whatever of the mass still hangs over the edge is moved back."""
    stance, sent, spring = puppet.stance, puppet.sent, puppet.springs[HIPS]
    planted = without(puppet.footing, puppet.footing["swinging"])
    for _ in range(_CORRECTIONS):
        solve(puppet.body, sent)
        mass = ZERO
        for joint in range(len(puppet.masses)):
            mass = moved(mass, vec(puppet.body.world[joint]), puppet.masses[joint])
        put(puppet.mass, mass)
        shift, pelvis = shift_onto(stance, planted, mass, _EDGE), vec(sent[HIPS, POSITION:])
        if length(shift) < 1e-4 * stance.leg:
            return
        x, y, z = sub(_in_reach(puppet, moved(pelvis, shift, 1.15), hips), pelvis)
        for row in (HIPS, HANDS, HANDS + 1):
            put(sent[row, POSITION:], add(vec(sent[row, POSITION:]), (x, y, z)))
        put(spring["position"], add(vec(spring["position"]), (x, y, 0.0)))
