"""A walk's part in each frame of the balance controller."""

from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.quaternions import (
    from_rotation_vector,
    multiply,
    put_quat,
    quat,
)
from hand_puppet_nodes.geometry.vectors import Vec, add, clamp, lerp, moved, put, sub, vec
from hand_puppet_nodes.ik.goals import JOINT, POSITION, POSITION_WEIGHT, ROTATION, WIDTH
from hand_puppet_nodes.performance.marionette.footing import NEITHER
from hand_puppet_nodes.performance.marionette.stance import Pair, Stance, tethered
from hand_puppet_nodes.performance.marionette.tracking import Pace, follow
from hand_puppet_nodes.performance.marionette.walking import cycle
from hand_puppet_nodes.performance.marionette.walking.carriage import (
    carried_pelvis,
    foot_pose,
    over_bearing_foot,
)
from hand_puppet_nodes.performance.marionette.walking.jump import give, jumping_pelvis
from hand_puppet_nodes.performance.marionette.walking.mark import facing, turned

_DEEPEST_CROUCH, _DEEPEST_STRIDING = 0.36, 0.2  # leg lengths


@portable
def place_feet(gait: Record, stance: Stance, footing: Record, rows: Floats, rests: Floats) -> Pair:
    """Writes the feet into their two goal `rows` and into `footing`, and returns the ankles."""
    for side in range(2):
        (x, y, _), ankle, rotation = foot_pose(gait, stance, side)
        put(footing["right"] if side else footing["left"], (x, y, stance.ankle_height))
        put(rows[side, POSITION:], ankle)
        put_quat(rows[side, ROTATION:], multiply(rotation, quat(rests[int(rows[side, JOINT]), 3:])))
    footing["swinging"] = gait["foot"] if gait["advance"][gait["foot"]] > 0.0 else NEITHER
    return vec(rows[0, POSITION:]), vec(rows[1, POSITION:])


@portable
def walking_pelvis(
    gait: Record,
    stance: Stance,
    spring: Record,
    height: float,
    offset: Vec,
    hips: Pair,
    prints: Pair,
    ankles: Pair,
    pace: Pace,
    dt: float,
) -> Vec:
    """The pelvis's position in a walk or a jump, relative to the mark.

    Only the `height` of its setpoint is used, and `offset` balances the trunk.
    """
    jump, striding = gait["jump"], 1.0 - gait["weights"][cycle.SPOT]
    deepest = stance.leg * (_DEEPEST_CROUCH + (_DEEPEST_STRIDING - _DEEPEST_CROUCH) * striding)
    crouch = clamp(stance.pelvis_height - height, 0.0, deepest)
    x, y, _ = add(stance.pelvis_offset, over_bearing_foot(gait, stance, prints))
    goal = moved((x, y, stance.pelvis_height - crouch), offset, 1.0 - 0.6 * striding)
    pelvis = follow(spring, goal, 0.1, pace.pelvis_speed * stance.leg, dt)
    x, y, z = vec(gait["now"][cycle.TRANSLATION :])
    pelvis = moved(pelvis, (x, y * (1.0 - gait["mood"]["position"][2]), z), stance.leg)
    # It turns about the middle of its hips, wherever the rig has its joint.
    unturned = lerp(stance.hip_offsets[0], stance.hip_offsets[1], 0.5)
    pelvis = add(pelvis, sub(unturned, lerp(hips[0], hips[1], 0.5)))
    if jump["state"] != 0:
        x, y, z = pelvis[0], pelvis[1], jumping_pelvis(gait, stance, pelvis, hips, ankles)
        gait["sag"]["position"][2] = gait["stoop"]["position"][2] = 0.0
    else:
        pelvis = add(pelvis, (0.0, 0.0, give(gait, dt)))
        pelvis = lerp(tethered(stance, pelvis, hips, ankles), pelvis, cycle.running(gait))
        x, y, z = carried_pelvis(gait, stance, pelvis, hips, ankles, dt)
    above = z + gait["level"]["position"][2]
    if dt > 0.0:
        jump["pelvis"][0], jump["pelvis"][1] = above, (above - jump["pelvis"][0]) / dt
    return (x, y, z)


@portable
def carry(gait: Record, sent: Floats, placed: Floats, rests: Floats) -> None:
    """Fills `placed` with the `sent` goals in the world, and adds the elbows' and the toes'.

    The toes' goals do not depend on how their feet are turned.
    """
    x, y, heading = vec(gait["mark"]["position"])
    origin = (x, y, gait["level"]["position"][2])
    for row in range(len(sent)):
        for column in range(WIDTH):
            placed[row, column] = sent[row, column]
        put(placed[row, POSITION:], add(origin, turned(vec(sent[row, POSITION:]), heading)))
        put_quat(placed[row, ROTATION:], multiply(facing(heading), quat(sent[row, ROTATION:])))
    for side in range(2):
        elbow = placed[len(sent) + side]
        put(elbow[POSITION:], add(origin, turned(vec(gait["elbows"][side]), heading)))
        elbow[POSITION_WEIGHT] = gait["elbows"][side, 3]
    for row in range(len(sent) + 2, len(placed)):
        bend = from_rotation_vector((0.0, gait["toe_bends"][row - len(sent) - 2], 0.0))
        put_quat(placed[row, ROTATION:], multiply(bend, quat(rests[int(placed[row, JOINT]), 3:])))
