"""One frame of the paper's section 4.3: tracking, relaxing, balancing and avoiding the body."""

import math
from typing import Any

from hand_puppet_nodes.geometry.compiled import Floats, Record, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    from_rotation_vector,
    multiply,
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
from hand_puppet_nodes.ik.goals import (
    HAND_JOINT,
    JOINT,
    POSITION,
    POSITION_WEIGHT,
    ROTATION_WEIGHT,
    SIDE,
)
from hand_puppet_nodes.ik.kernels import Body, goal_of, solve
from hand_puppet_nodes.ik.limb import EXACT_LEG_REACH
from hand_puppet_nodes.performance.marionette.collision import brought_forward, forearm, way_out
from hand_puppet_nodes.performance.marionette.footing import (
    NEITHER,
    attainable,
    feet_of,
    grounds,
    step_feet,
    without,
)
from hand_puppet_nodes.performance.marionette.puppet import (
    CHEST,
    FEET,
    HANDS,
    HEAD,
    HIPS,
    Puppet,
    send_turn,
    wish_for,
)
from hand_puppet_nodes.performance.marionette.stance import (
    Pair,
    Stance,
    highest_pelvis,
    pelvis_over,
    tethered,
)
from hand_puppet_nodes.performance.marionette.support import shift_onto
from hand_puppet_nodes.performance.marionette.tracking import Pace, follow
from hand_puppet_nodes.performance.marionette.walking.carriage import swung, trunk_turns
from hand_puppet_nodes.performance.marionette.walking.control import (
    carry,
    place_feet,
    walking_pelvis,
)
from hand_puppet_nodes.performance.marionette.walking.heel import hold_heel
from hand_puppet_nodes.performance.marionette.walking.travel import travel

_DEEPEST_CROUCH = 0.42  # leg lengths
_PELVIS_SHARE = (0.2, 0.4, 0.3)  # of the trunk's roll, pitch and yaw: people bow from the hips
_PELVIS_INERTIA = 1.6  # times the lag of other parts
# How much of each sole the weight aims for, on one foot and on two, and may ever use.
_ONE_FOOT, _TWO_FEET, _EDGE = 0.45, 0.8, 0.92
_ELBOW_SPEED = 12.0  # radians a second, straightening
_HAND_CLEARANCE = 0.4  # arm lengths from wrist to floor, which leaves room for the fingers
_CORRECTIONS = 4


@kernel
def control(fields: Any, wishes: Floats, speeds: Any, dt: float) -> bool:
    """Move the puppet on by `dt` towards `wishes`, and say whether it is walking.

    A part with no wish relaxes. `fields` is a Puppet, and `speeds` a Pace, as plain tuples,
    which numba takes in far less time.
    """
    puppet, pace = Puppet(Stance(*fields[0]), Body(*fields[1]), *fields[2]), Pace(*speeds)
    stance, sent, gait, rest = puppet.stance, puppet.sent, puppet.gait, puppet.body.rest
    lifts = (_lift(puppet, wishes, 0), _lift(puppet, wishes, 1))
    travel(gait, stance, puppet.footing, puppet.springs[HIPS], wishes, lifts, dt)
    walking: bool = gait["walking"]
    hips = _turn_trunk(puppet, wishes, pace, dt)
    pelvis, held = wish_for(puppet, wishes, HIPS)
    if walking:
        height = pelvis[2] if held else stance.pelvis_height
        ankles = place_feet(gait, stance, puppet.footing, sent[FEET:], rest)
        prints, spring = feet_of(puppet.footing), puppet.springs[HIPS]
        place = walking_pelvis(gait, stance, spring, height, hips, prints, ankles, pace, dt)
        put(sent[HIPS, POSITION:], place)
        if gait["heel_share"] > 0.0:
            _hold_heels(puppet, hips)
    else:
        goals = (_foot_goal(puppet, wishes, 0), _foot_goal(puppet, wishes, 1))
        step_feet(stance, puppet.footing, puppet.springs[FEET], goals, vec(puppet.mass), pace, dt)
        for side in range(2):
            put(sent[FEET + side, POSITION:], feet_of(puppet.footing)[side])
            send_turn(sent, rest, FEET + side, IDENTITY)
    if not held:
        pelvis = pelvis_over(stance, grounds(stance, puppet.footing))
    if not walking:
        _carry_pelvis(puppet, pelvis, pace.track_time if held else pace.relax_time, hips, pace, dt)
    for side in range(2):
        sent[HANDS + side, POSITION_WEIGHT] = sent[HANDS + side, ROTATION_WEIGHT] = 0.0
    solve(puppet.body, sent)
    for side in range(2):
        _place_arm(puppet, wishes, side, pelvis, pace, dt)
    _keep_upright(puppet, hips)
    for side in range(2):
        _turn_wrist(puppet, wishes, side, pace, dt)
    _pass_on_strings(wishes, sent)
    carry(gait, sent, puppet.placed, rest)
    return walking


@portable
def _hold_heels(puppet: Puppet, hips: Pair) -> None:
    sent, rest = puppet.sent, puppet.body.rest
    _, _, pelvis, _ = goal_of(sent, int(sent[HIPS, JOINT]), rest)
    for side in range(2):
        leg, hip = puppet.body.limbs[2 + side], add(vec(sent[HIPS, POSITION:]), hips[side])
        hold_heel(puppet.gait, side, leg, hip, pelvis, sent[FEET + side], rest[leg["end"]])


@portable
def _pass_on_strings(wishes: Floats, sent: Floats) -> None:
    for row in range(len(sent)):
        sent[row, SIDE] = sent[row, HAND_JOINT] = 0.0
        for wish in wishes:
            if wish[JOINT] == sent[row, JOINT]:
                sent[row, SIDE], sent[row, HAND_JOINT] = wish[SIDE], wish[HAND_JOINT]


@portable
def _turn_trunk(puppet: Puppet, wishes: Floats, pace: Pace, dt: float) -> Pair:
    """Returns the hip joints, from the pelvis."""
    stance, sent, rest = puppet.stance, puppet.sent, puppet.body.rest
    chest = _turn(puppet.springs[CHEST], wishes, int(sent[CHEST, JOINT]), rest, pace, dt)
    head = _turn(puppet.springs[HEAD], wishes, int(sent[HEAD, JOINT]), rest, pace, dt)
    pelvis = (chest[0] * _PELVIS_SHARE[0], chest[1] * _PELVIS_SHARE[1], chest[2] * _PELVIS_SHARE[2])
    if puppet.gait["walking"]:
        crouch = stance.pelvis_height - puppet.springs[HIPS]["position"][2]
        turns = trunk_turns(puppet.gait, stance, crouch / stance.leg)
        pelvis, chest, head = add(pelvis, turns[0]), add(chest, turns[1]), add(head, turns[2])
    turn = from_rotation_vector(pelvis if stance.pelvis_turns else ZERO)
    for row, own in enumerate((turn, from_rotation_vector(chest), from_rotation_vector(head))):
        send_turn(sent, rest, row, own)
    return rotate(turn, stance.hip_offsets[0]), rotate(turn, stance.hip_offsets[1])


@portable
def _turn(spring: Record, wishes: Floats, joint: int, rest: Floats, pace: Pace, dt: float) -> Vec:
    _, _, wish, weight = goal_of(wishes, joint, rest)
    goal, lag = (wish, pace.track_time) if weight > 0.0 else (IDENTITY, pace.relax_time)
    return follow(spring, to_rotation_vector(goal), lag, pace.turn_speed, dt)


@portable
def _turn_wrist(puppet: Puppet, wishes: Floats, side: int, pace: Pace, dt: float) -> None:
    """Its wish is as if the arm were at rest, and is added to how the solved arm holds it."""
    sent, rest, joint = puppet.sent, puppet.body.rest, int(puppet.sent[HANDS + side, JOINT])
    turn = _turn(puppet.gait["wrists"][side], wishes, joint, rest, pace, dt)
    if length(turn) > 1e-4:
        usual = quat(puppet.body.world[joint, 3:])
        send_turn(sent, rest, HANDS + side, multiply(usual, from_rotation_vector(turn)))
        sent[HANDS + side, ROTATION_WEIGHT] = 1.0


@portable
def _lift(puppet: Puppet, wishes: Floats, side: int) -> float:
    wish, held = wish_for(puppet, wishes, FEET + side)
    lift = wish[2] - puppet.stance.ankle_height
    return (lift if lift > 1e-3 * puppet.stance.leg else 0.0) if held else -1.0


@portable
def _foot_goal(puppet: Puppet, wishes: Floats, side: int) -> Vec:
    wish, held = wish_for(puppet, wishes, FEET + side)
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
    wish, held = wish_for(puppet, wishes, HANDS + side)
    goal, lag, speed = stance.hanging[side], pace.relax_time, pace.hand_speed * stance.arm
    if held:
        goal = sub(wish, add(pelvis, stance.shoulder_offsets[side]))
        goal, lag = brought_forward(limb, chest, stance.past_chest, goal), pace.track_time
    # Near full reach a small move of the wrist is a large one of the elbow.
    half_bend = math.acos(min(length(vec(spring["position"])) / stance.arm, 1.0))
    longest = stance.arm * math.cos(max(half_bend - _ELBOW_SPEED * dt / 2, 0.0))
    wrist = follow(spring, goal, lag, speed, dt)
    other_wrist = vec(puppet.springs[HANDS + 1 - side]["position"])
    other = forearm(puppet.body.limbs[1 - side], chest, world, other_wrist)
    shoulder = vec(world[puppet.body.limbs[1 - side]["upper"]])
    push = way_out(stance, limb, chest, puppet.solids, world, shoulder, other, wrist)
    wrist = shortened(add(wrist, shortened(push, 2 * speed * dt)), longest)
    put(spring["position"], wrist)
    if puppet.gait["walking"]:
        wrist = swung(puppet.gait, stance, side, wrist)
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
        if length(shift) < 1e-4 * stance.leg or puppet.gait["walking"]:  # a walk is a fall
            return
        x, y, z = sub(_in_reach(puppet, moved(pelvis, shift, 1.15), hips), pelvis)
        for row in (HIPS, HANDS, HANDS + 1):
            put(sent[row, POSITION:], add(vec(sent[row, POSITION:]), (x, y, z)))
        put(spring["position"], add(vec(spring["position"]), (x, y, 0.0)))
