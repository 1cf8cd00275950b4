"""A walk's part in each frame of the balance controller."""

from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.quaternions import (
    from_rotation_vector,
    multiply,
    put_quat,
    quat,
)
from hand_puppet_nodes.geometry.vectors import Vec, add, clamp, put, vec
from hand_puppet_nodes.ik.goals import JOINT, POSITION, ROTATION, WIDTH
from hand_puppet_nodes.performance.marionette.footing import NEITHER
from hand_puppet_nodes.performance.marionette.stance import Pair, Stance, tethered
from hand_puppet_nodes.performance.marionette.tracking import Pace, follow
from hand_puppet_nodes.performance.marionette.walking.carriage import (
    carried_pelvis,
    foot_pose,
    sway,
)
from hand_puppet_nodes.performance.marionette.walking.mark import facing, turned

_DEEPEST_CROUCH, _DEEPEST_STRIDING = 0.36, 0.2  # leg lengths
_SITTING_BACK = 0.3  # for each length of crouch


@portable
def place_feet(gait: Record, stance: Stance, footing: Record, rows: Floats, rests: Floats) -> Pair:
    """Fills the two `rows` and `footing`, and returns the ankles."""
    for side in range(2):
        (x, y, _), ankle, turn = foot_pose(gait, stance, side)
        put(footing["right"] if side else footing["left"], (x, y, stance.ankle_height))
        put(rows[side, POSITION:], ankle)
        put_quat(rows[side, ROTATION:], multiply(turn, quat(rests[int(rows[side, JOINT]), 3:])))
    footing["swinging"] = gait["foot"] if gait["advance"] > 0.0 else NEITHER
    return vec(rows[0, POSITION:]), vec(rows[1, POSITION:])


@portable
def walking_pelvis(
    gait: Record,
    stance: Stance,
    spring: Record,
    height: float,
    hips: Pair,
    prints: Pair,
    ankles: Pair,
    pace: Pace,
    dt: float,
) -> Vec:
    """Of the wish for it, only the `height` counts."""
    striding = abs(gait["vigour"])
    deepest = stance.leg * (_DEEPEST_CROUCH + (_DEEPEST_STRIDING - _DEEPEST_CROUCH) * striding)
    crouch = clamp(stance.pelvis_height - height, 0.0, deepest)
    x, y, _ = add(stance.pelvis_offset, sway(gait, stance, prints))
    goal = (x - _SITTING_BACK * crouch * (1.0 - striding), y, stance.pelvis_height - crouch)
    pelvis = follow(spring, goal, 0.1, pace.pelvis_speed * stance.leg, dt)
    return carried_pelvis(gait, stance, tethered(stance, pelvis, hips, ankles), hips, ankles, dt)


@portable
def carry(gait: Record, sent: Floats, placed: Floats, rests: Floats) -> None:
    """From the mark to the world. The toes' goals do not depend on how their feet are turned."""
    x, y, heading = vec(gait["mark"]["position"])
    for row in range(len(sent)):
        for column in range(WIDTH):
            placed[row, column] = sent[row, column]
        put(placed[row, POSITION:], add((x, y, 0.0), turned(vec(sent[row, POSITION:]), heading)))
        put_quat(placed[row, ROTATION:], multiply(facing(heading), quat(sent[row, ROTATION:])))
    for row in range(len(sent), len(placed)):
        bend = from_rotation_vector((0.0, gait["toe_bends"][row - len(sent)], 0.0))
        put_quat(placed[row, ROTATION:], multiply(bend, quat(rests[int(placed[row, JOINT]), 3:])))
