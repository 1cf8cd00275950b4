"""One frame of the paper's section 4.3: tracking, relaxing, balancing and avoiding the body."""

import math
from typing import Any

from hand_puppet_nodes.geometry.compiled import Floats, Record, allocates_nothing, kernel, portable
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
    smoothstep,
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
from hand_puppet_nodes.ik.kernels import SolverSkeleton, goal_of, solve
from hand_puppet_nodes.ik.limb import BEARING, EXACT_LEG_REACH
from hand_puppet_nodes.performance.marionette.collision import (
    brought_forward,
    clear_of,
    forearm,
    way_out,
)
from hand_puppet_nodes.performance.marionette.footing import (
    NEITHER,
    attainable,
    feet_of,
    grounds,
    step_feet,
    without,
)
from hand_puppet_nodes.performance.marionette.posture import counterweight, hinge, reaching
from hand_puppet_nodes.performance.marionette.puppet import (
    CHEST,
    FEET,
    HANDS,
    HEAD,
    HIPS,
    Puppet,
    send_rotation,
    setpoint_for,
)
from hand_puppet_nodes.performance.marionette.stance import (
    Pair,
    Stance,
    highest_pelvis,
    pelvis_over,
    tethered,
)
from hand_puppet_nodes.performance.marionette.support import offset_onto
from hand_puppet_nodes.performance.marionette.tracking import Pace, eased_by, follow
from hand_puppet_nodes.performance.marionette.walking.carriage import (
    drawn_up,
    swung,
    trunk_rotations,
)
from hand_puppet_nodes.performance.marionette.walking.control import (
    carry,
    place_feet,
    walking_pelvis,
)
from hand_puppet_nodes.performance.marionette.walking.cycle import running
from hand_puppet_nodes.performance.marionette.walking.heel import hold_heel
from hand_puppet_nodes.performance.marionette.walking.terrain import tilt_under
from hand_puppet_nodes.performance.marionette.walking.travel import travel

_DEEPEST_CROUCH = 0.42  # leg lengths
_PELVIS_WEIGHTS = (0.2, 0.4, 0.3)  # of the trunk's roll, pitch and yaw: people bow from the hips
_PELVIS_INERTIA = 1.6  # times the lag of other parts
# The fraction of each sole that the centre of mass aims for on one foot and on two, and its limit.
_ONE_FOOT, _TWO_FEET, _EDGE = 0.45, 0.8, 0.92
_ELBOW_SPEED = 12.0  # radians a second, straightening
_HAND_CLEARANCE = 0.4  # arm lengths from wrist to floor, which leaves room for the fingers
_CORRECTIONS = 4
_SECOND_ARM_LAG = 0.05  # seconds by which an arm that only mirrors the other trails it


@kernel
@allocates_nothing
def control(fields: Any, setpoints: Floats, speeds: Any, dt: float) -> bool:
    """Advances the puppet by `dt` towards `setpoints`, and returns whether it is walking.

    A part with no setpoint relaxes. `fields` is a Puppet and `speeds` is a Pace, as plain tuples,
    with `footing` and `gait` as arrays of one record. numba takes those in far less time.
    """
    puppet = Puppet(
        Stance(*fields[0]), SolverSkeleton(*fields[1]), fields[2][0], fields[3][0], *fields[4]
    )
    pace = Pace(*speeds)
    stance, sent, gait, rest = puppet.stance, puppet.sent, puppet.gait, puppet.body.rest
    lifts = (_lift(puppet, setpoints, 0), _lift(puppet, setpoints, 1))
    travel(gait, stance, puppet.ground, puppet.footing, puppet.springs[HIPS], setpoints, lifts, dt)
    walking: bool = gait["walking"]
    hips, offset = _rotate_trunk(puppet, setpoints, pace, dt)
    pelvis, held = setpoint_for(puppet, setpoints, HIPS)
    if walking:
        height = pelvis[2] if held else stance.pelvis_height
        ankles = place_feet(gait, stance, puppet.footing, sent[FEET:], rest)
        prints, spring = feet_of(puppet.footing), puppet.springs[HIPS]
        place = walking_pelvis(gait, stance, spring, height, offset, hips, prints, ankles, pace, dt)
        put(sent[HIPS, POSITION:], place)
        for side in range(2):
            hip = add(place, hips[side])
            sent[FEET + side, POSITION + 2] += drawn_up(gait, stance, side, hip, ankles[side])
            sent[FEET + side, ROTATION_WEIGHT] = BEARING
        if gait["heel_weight"] > 0.0:
            _hold_heels(puppet, hips)
    else:
        goals = (_foot_goal(puppet, setpoints, 0), _foot_goal(puppet, setpoints, 1))
        step_feet(stance, puppet.footing, puppet.springs[FEET], goals, vec(puppet.mass), pace, dt)
        for side in range(2):
            _stand_foot(puppet, side)
    if not held:
        pelvis = pelvis_over(stance, grounds(stance, puppet.footing))
    if not walking:
        lag = pace.track_time if held else pace.relax_time
        _carry_pelvis(puppet, add(pelvis, offset), lag, hips, pace, dt)
    for side in range(2):
        sent[HANDS + side, POSITION_WEIGHT] = sent[HANDS + side, ROTATION_WEIGHT] = 0.0
    solve(puppet.body, sent)
    for side in range(2):
        _place_arm(puppet, setpoints, side, pelvis, pace, dt)
    _keep_upright(puppet, hips)
    for side in range(2):
        _rotate_wrist(puppet, setpoints, side, pace, dt)
    _pass_on_strings(setpoints, sent)
    carry(gait, sent, puppet.placed, rest)
    return walking


@portable
def _stand_foot(puppet: Puppet, side: int) -> None:
    """Sets a standing foot's goal: as on a flat floor, and then moved onto the ground."""
    gait, sole, row = puppet.gait, puppet.stance.ankle_height, puppet.sent[FEET + side]
    (x, y, z), tilt = feet_of(puppet.footing)[side], tilt_under(gait, side)
    floor = gait["under"][side, 0] - gait["level"]["position"][2]
    put(row[POSITION:], add((x, y, z - sole + floor), rotate(tilt, (0.0, 0.0, sole))))
    send_rotation(puppet.sent, puppet.body.rest, FEET + side, tilt)
    raised = gait["under"][side, 0] > 1e-4 and puppet.footing["swinging"] != side
    row[ROTATION_WEIGHT] = BEARING if raised else 1.0


@portable
def _hold_heels(puppet: Puppet, hips: Pair) -> None:
    sent, rest = puppet.sent, puppet.body.rest
    _, _, pelvis, _ = goal_of(sent, int(sent[HIPS, JOINT]), rest)
    for side in range(2):
        leg, hip = puppet.body.limbs[2 + side], add(vec(sent[HIPS, POSITION:]), hips[side])
        hold_heel(puppet.gait, side, leg, hip, pelvis, sent[FEET + side], rest[leg["end"]])


@portable
def _pass_on_strings(setpoints: Floats, sent: Floats) -> None:
    """Copies which hand holds each joint, so that the studio can draw the strings."""
    for row in range(len(sent)):
        sent[row, SIDE] = sent[row, HAND_JOINT] = 0.0
        for setpoint in setpoints:
            if setpoint[JOINT] == sent[row, JOINT]:
                sent[row, SIDE], sent[row, HAND_JOINT] = setpoint[SIDE], setpoint[HAND_JOINT]


@portable
def _rotate_trunk(puppet: Puppet, setpoints: Floats, pace: Pace, dt: float) -> tuple[Pair, Vec]:
    """Sets the goals for the rotations of the pelvis, the chest and the head.

    Returns the hip joints relative to the pelvis, and the pelvis's offset that balances the trunk.
    """
    stance, sent, rest, gait = puppet.stance, puppet.sent, puppet.body.rest, puppet.gait
    chest = _followed_rotation(
        puppet.springs[CHEST], setpoints, int(sent[CHEST, JOINT]), rest, pace, dt
    )
    head = _followed_rotation(
        puppet.springs[HEAD], setpoints, int(sent[HEAD, JOINT]), rest, pace, dt
    )
    pelvis = (
        chest[0] * _PELVIS_WEIGHTS[0],
        chest[1] * _PELVIS_WEIGHTS[1],
        chest[2] * _PELVIS_WEIGHTS[2],
    )
    reach = reaching(stance, puppet.springs[HANDS:]) if gait["whole_body"] else ZERO
    reach = follow(gait["posture"], reach, 0.1, pace.turn_speed, dt)
    lean = (
        hinge(stance, _crouch(puppet), chest[1]) if gait["whole_body"] or gait["walking"] else 0.0
    )
    lean = follow(gait["hinge"], (0.0, lean, 0.0), 0.09, pace.turn_speed, dt)[1]
    pelvis = add(pelvis, (0.2 * reach[0], 0.2 * reach[1] + 0.6 * lean, 0.35 * reach[2]))
    chest = add(chest, (reach[0], reach[1] + lean, reach[2]))
    head = add(head, (0.4 * reach[0], 0.6 * reach[1] + 0.3 * lean, 0.2 * reach[2]))
    if gait["walking"]:
        rotations = trunk_rotations(gait)
        pelvis = add(pelvis, rotations[0])
        chest = add(chest, rotations[1])
        head = add(head, rotations[2])
    rotation = from_rotation_vector(pelvis if stance.pelvis_rotates else ZERO)
    for row, own in enumerate((rotation, from_rotation_vector(chest), from_rotation_vector(head))):
        send_rotation(sent, rest, row, own)
    hips = rotate(rotation, stance.hip_offsets[0]), rotate(rotation, stance.hip_offsets[1])
    return hips, counterweight(stance, reach, lean)


@portable
def _crouch(puppet: Puppet) -> float:
    """How far the pelvis is below standing, in leg lengths, with any jump included."""
    jump, height = puppet.gait["jump"], puppet.springs[HIPS]["position"][2]
    jumped = jump["pelvis"][0] - puppet.gait["level"]["position"][2] - height
    if jump["state"] == 0:
        jumped = jump["give"]["position"][2]
    height += jumped * (0.85 - 0.6 * running(puppet.gait))
    return float(puppet.stance.pelvis_height - height) / puppet.stance.leg


@portable
def _followed_rotation(
    spring: Record, setpoints: Floats, joint: int, rest: Floats, pace: Pace, dt: float
) -> Vec:
    _, _, setpoint, weight = goal_of(setpoints, joint, rest)
    goal, lag = (setpoint, pace.track_time) if weight > 0.0 else (IDENTITY, pace.relax_time)
    return follow(spring, to_rotation_vector(goal), lag, pace.turn_speed, dt)


@portable
def _rotate_wrist(puppet: Puppet, setpoints: Floats, side: int, pace: Pace, dt: float) -> None:
    """Adds a wrist's setpoint, which is for an arm at rest, to its rotation on the solved arm."""
    sent, rest, joint = puppet.sent, puppet.body.rest, int(puppet.sent[HANDS + side, JOINT])
    rotation = _followed_rotation(puppet.gait["wrists"][side], setpoints, joint, rest, pace, dt)
    if length(rotation) > 1e-4:
        usual = quat(puppet.body.world[joint, 3:])
        send_rotation(sent, rest, HANDS + side, multiply(usual, from_rotation_vector(rotation)))
        sent[HANDS + side, ROTATION_WEIGHT] = 1.0


@portable
def _lift(puppet: Puppet, setpoints: Floats, side: int) -> float:
    """How high a foot is asked to be, in metres; -1 if it has no setpoint."""
    setpoint, held = setpoint_for(puppet, setpoints, FEET + side)
    lift = setpoint[2] - puppet.stance.ankle_height
    return (lift if lift > 1e-3 * puppet.stance.leg else 0.0) if held else -1.0


@portable
def _foot_goal(puppet: Puppet, setpoints: Floats, side: int) -> Vec:
    setpoint, held = setpoint_for(puppet, setpoints, FEET + side)
    if not held:
        return grounds(puppet.stance, puppet.footing)[side]
    crouch = puppet.stance.pelvis_height - vec(puppet.sent[HIPS, POSITION:])[2]
    return attainable(puppet.stance, puppet.footing, side, setpoint, crouch)


@portable
def _carry_pelvis(puppet: Puppet, goal: Vec, lag: float, hips: Pair, pace: Pace, dt: float) -> None:
    """Moves a standing pelvis towards `goal`, keeping the weight over the supporting feet."""
    stance, footing = puppet.stance, puppet.footing
    free, margin = footing["unloading"], _TWO_FEET
    if free != NEITHER:
        lag, margin = pace.track_time, _ONE_FOOT
    mass = add(goal, sub(vec(puppet.mass), vec(puppet.sent[HIPS, POSITION:])))
    x, y, z = add(goal, offset_onto(stance, without(footing, free), mass, margin))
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
    puppet: Puppet, setpoints: Floats, side: int, pelvis: Vec, pace: Pace, dt: float
) -> None:
    """Sets a wrist's goal. It is tracked from its shoulder, so that it moves with the body."""
    stance, world, limb = puppet.stance, puppet.body.world, puppet.body.limbs[side]
    spring, chest = puppet.springs[HANDS + side], quat(world[puppet.body.trunk[CHEST], 3:])
    setpoint, held = setpoint_for(puppet, setpoints, HANDS + side)
    goal, lag, speed = stance.hanging[side], pace.relax_time, pace.hand_speed * stance.arm
    if held:
        goal = sub(setpoint, add(pelvis, stance.shoulder_offsets[side]))
        goal, lag = brought_forward(limb, chest, stance.past_chest, goal), pace.track_time
        if puppet.gait["whole_body"] and _mirrors(setpoints, puppet.sent, side):
            goal, lag = _less_than(stance, side, goal), lag + _SECOND_ARM_LAG
    free = 1.0 - smoothstep(length(sub(goal, stance.hanging[side])) / stance.arm, 0.1, 0.6)
    puppet.gait["free"][side] += (free - puppet.gait["free"][side]) * eased_by(dt, 1.5 * lag)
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
        wrist = swung(puppet.gait, stance, side, limb, vec(world[limb["upper"]]), wrist)
        wrist = clear_of(limb, chest, puppet.solids, world, wrist)
    x, y, z = add(vec(world[limb["upper"]]), wrist)
    put(puppet.sent[HANDS + side, POSITION:], (x, y, max(z, _HAND_CLEARANCE * stance.arm)))
    puppet.sent[HANDS + side, POSITION_WEIGHT] = 1.0


@portable
def _mirrors(setpoints: Floats, sent: Floats, side: int) -> bool:
    """Whether this arm only mirrors the other, which the same hand took first."""
    leader = 0.0
    for setpoint in setpoints:
        if setpoint[JOINT] == sent[HANDS + 1 - side, JOINT]:
            leader = setpoint[SIDE]
        elif setpoint[JOINT] == sent[HANDS + side, JOINT]:
            return bool(leader > 0.0 and setpoint[SIDE] == leader)
    return False


@portable
def _less_than(stance: Stance, side: int, wrist: Vec) -> Vec:
    """A mirroring arm's wrist, made a little lower and more bent so that the two differ."""
    away = min(length(sub(wrist, stance.hanging[side])), 1.2 * stance.arm)
    return moved(moved(wrist, wrist, -0.03 * away / stance.arm), (0.5, 0.0, -0.8), 0.07 * away)


@portable
def _keep_upright(puppet: Puppet, hips: Pair) -> None:
    """Moves the pelvis back if lag has left the centre of mass outside the feet."""
    stance, sent, spring = puppet.stance, puppet.sent, puppet.springs[HIPS]
    planted = without(puppet.footing, puppet.footing["swinging"])
    for _ in range(_CORRECTIONS):
        solve(puppet.body, sent)
        mass = ZERO
        for joint in range(len(puppet.masses)):
            mass = moved(mass, vec(puppet.body.world[joint]), puppet.masses[joint])
        put(puppet.mass, mass)
        offset, pelvis = offset_onto(stance, planted, mass, _EDGE), vec(sent[HIPS, POSITION:])
        if length(offset) < 1e-4 * stance.leg or puppet.gait["walking"]:  # a walk is a fall
            return
        x, y, z = sub(_in_reach(puppet, moved(pelvis, offset, 1.15), hips), pelvis)
        for row in (HIPS, HANDS, HANDS + 1):
            put(sent[row, POSITION:], add(vec(sent[row, POSITION:]), (x, y, z)))
        put(spring["position"], add(vec(spring["position"]), (x, y, 0.0)))
