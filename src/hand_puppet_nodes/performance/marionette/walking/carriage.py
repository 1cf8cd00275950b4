"""The walking body over its footprints: the roll of the feet, the pelvis, trunk and arms."""

import math

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.quaternions import Quat, from_rotation_vector, multiply, rotate
from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    add,
    clamp,
    cross,
    length,
    lerp,
    moved,
    put,
    scale,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.ik.limb import overshoot
from hand_puppet_nodes.performance.marionette.stance import OUTWARD, Pair, Stance, highest_pelvis
from hand_puppet_nodes.performance.marionette.tracking import follow
from hand_puppet_nodes.performance.marionette.walking import cycle
from hand_puppet_nodes.performance.marionette.walking.cycle import LIFT_OFF, foot_phase, running
from hand_puppet_nodes.performance.marionette.walking.heel import heel_rise
from hand_puppet_nodes.performance.marionette.walking.mark import Place, facing, into, turned
from hand_puppet_nodes.performance.marionette.walking.steps import footprint
from hand_puppet_nodes.performance.marionette.walking.terrain import tilt_under

_LOOK_AHEAD = 0.35  # radians, in the sharpest turn
_LEAN = 0.3  # radians, at the end of the lean slider
_RECOVERY = 0.12  # seconds
_STRAIGHTEST = 0.9964  # of a leg's length, at which its knee is bent by 10 degrees
_EASY, _DEEPEST_STOOP, _STANDING_TALL = 0.98, 0.25, 0.012  # leg lengths
_SOFTNESS = 0.007  # leg lengths over which a straightening leg begins to hold the pelvis down


@portable
def _in_the_air(gait: Record, foot: int) -> float:
    phase = foot_phase(gait, foot)
    return smoothstep(phase, LIFT_OFF, 0.72) * (1.0 - smoothstep(phase, 0.8, 1.0))


@portable
def foot_pose(gait: Record, stance: Stance, foot: int) -> tuple[Place, Vec, Quat]:
    """Returns a foot's footprint, ankle and rotation, relative to the mark.

    It bends the toes too.
    """
    print_ = into(vec(gait["mark"]["position"]), footprint(gait, foot))
    (alive, asked, _), swing = vec(gait["mood"]["position"]), _in_the_air(gait, foot)
    pitch, clear, _ = vec(gait["now"][cycle.FEET + 3 * foot :])
    pitch *= alive
    pitch += max(0.75 * gait["push"] - pitch, 0.0) * gait["jump"]["tiptoe"] * (1.0 - 0.5 * alive)
    clear = stance.leg * clear + swing * asked
    # The foot pivots on its heel, or on its ball as that pivots on the tip, which stays still.
    sole, toe_pitch = gait["soles"][foot], gait["toe_fraction"] * max(pitch, 0.0)
    ahead, rise = _rolled(-gait["heel"], sole, min(pitch, 0.0))
    on_ball = _rolled(gait["ball_ahead"], gait["ball_below"], max(pitch, 0.0))
    on_tip = _rolled(gait["toes"], sole - gait["ball_below"], toe_pitch)
    x, y, _ = turned((ahead + on_ball[0] + on_tip[0], 0.0, 0.0), print_[2])
    rise += on_ball[1] + on_tip[1]
    # In the air, the change of pivot must not show, and the toes straighten.
    rise = math.hypot(max(rise, 0.0), 0.02 * stance.leg * swing) + min(rise, 0.0)
    bend = max(pitch, 0.0) - toe_pitch
    droop = (
        0.3 * (clear + max(gait["jump"]["lift"] - 0.1 * stance.leg, 0.0)) / max(gait["toes"], 1e-9)
    )
    gait["toe_bends"][foot] = -bend * math.exp(-droop / max(bend, 1e-9))
    tilt, floor = tilt_under(gait, foot), gait["under"][foot, 0] - gait["level"]["position"][2]
    ankle = add((print_[0], print_[1], floor + clear), rotate(tilt, (x, y, sole + rise)))
    rotation = multiply(facing(print_[2]), from_rotation_vector((0.0, pitch, 0.0)))
    return print_, ankle, multiply(tilt, rotation)


@portable
def _rolled(ahead: float, below: float, pitch: float) -> tuple[float, float]:
    """How far forward and up a point goes, as it pitches about a pivot `ahead` and `below`."""
    cosine, sine = math.cos(pitch), math.sin(pitch)
    return ahead * (1.0 - cosine) + below * sine, ahead * sine + below * (cosine - 1.0)


@portable
def trunk_rotations(gait: Record) -> tuple[Vec, Vec, Vec]:
    """What a gait adds to the rotations of the pelvis, the chest and the head.

    The body leans into any change of speed or course: the hips first, then the chest, then the
    head.
    """
    now, alive = gait["now"], gait["mood"]["position"][0]
    (x, y, _), late = vec(gait["leaning"][0]["position"]), vec(gait["leaning"][1]["position"])
    turning, chance = gait["going"][2] / gait["top_yaw_rate"], vec(gait["chance"]["position"])
    lean = (
        _LEAN * gait["sliders"][cycle.LEAN] * gait["presence"]
        + gait["jump"]["fling"]["position"][2]
    )
    lean += 0.5 * clamp(gait["level"]["velocity"][2] / gait["top_speed"], 0.0, 0.4) * alive
    pelvis = (-0.5 * y, 0.5 * x + 0.4 * lean, 0.0)
    chest = (-0.8 * y, 1.2 * x - 0.4 * late[0] + lean, 0.4 * _LOOK_AHEAD * turning)
    head = (-0.35 * late[1], 0.35 * late[0] + 0.4 * lean, _LOOK_AHEAD * turning)
    return (
        add(vec(now[cycle.PELVIS :]), pelvis),
        moved(
            add(vec(now[cycle.CHEST :]), chest), (0.008 * chance[2], 0.0, 0.015 * chance[1]), alive
        ),
        moved(add(vec(now[cycle.HEAD :]), head), (0.0, 0.012 * chance[1], 0.04 * chance[2]), alive),
    )


@portable
def over_bearing_foot(gait: Record, stance: Stance, prints: Pair) -> Vec:
    """The pelvis's offset towards the standing foot, while a finger holds the other up."""
    x, y, _ = prints[1 - gait["foot"]]
    over = (0.6 * x, clamp(0.85 * y, -0.25 * stance.leg, 0.25 * stance.leg), 0.0)
    return scale(over, gait["mood"]["position"][2])


@portable
def carried_pelvis(
    gait: Record, stance: Stance, pelvis: Vec, hips: Pair, ankles: Pair, dt: float
) -> Vec:
    """The pelvis, eased down before either leg would have to lock.

    If that happens in every step, it is carried lower throughout, so that its rise and fall keep
    their shape. If it never happens, it is carried higher.
    """
    weights, overreach = gait["weights"], gait["overreach"]
    least = -_STANDING_TALL * stance.leg * weights[cycle.WALK]
    steady = max(
        min(overreach[1], max(overreach[2], overreach[3])), min(overreach[2], overreach[4])
    )
    steady = clamp(steady, least, _DEEPEST_STOOP * stance.leg)
    steady *= (1.0 - weights[cycle.SPOT]) ** 2
    stoop = follow(gait["stoop"], (0.0, 0.0, steady), 0.35, 1e9, dt)[2]
    wanted = z = pelvis[2] - stoop
    for side in range(2):
        hip, ankle = hips[side], ankles[side]
        top = highest_pelvis(stance, pelvis, (hip, hip), (ankle, ankle), _STRAIGHTEST)
        behind = (pelvis[0] + hip[0] - ankle[0]) / stance.leg
        top += heel_rise(gait, gait["now"][cycle.FEET + 3 * side], behind)
        top += 0.75 * stance.leg * _slack(gait, side)
        is_even = gait["jump"]["since"] > 1.0 and gait["gradient"] < 0.05
        overreach[0] = max(overreach[0], pelvis[2] - top if is_even else 0.0)
        near = max(1.0 - abs(top - z) / (_SOFTNESS * stance.leg), 0.0)
        z = min(z, top) - near * near * _SOFTNESS * stance.leg / 4.0
    sag = max(follow(gait["sag"], (0.0, 0.0, wanted - z), _RECOVERY, 1e9, dt)[2], wanted - z)
    gait["sag"]["position"][2] = sag
    return (pelvis[0], pelvis[1], wanted - sag)


@portable
def _slack(gait: Record, side: int) -> float:
    """Leg lengths by which a runner's foot may leave the floor early, or stay higher above it."""
    phase, clear = foot_phase(gait, side), gait["now"][cycle.FEET + 3 * side + 1]
    leaving = smoothstep(phase, 0.38, LIFT_OFF + 0.02) * (1.0 - smoothstep(phase, 0.6, 0.8))
    return float(running(gait) * (2.0 * clear + 0.1 * leaving))


@portable
def drawn_up(gait: Record, stance: Stance, side: int, hip: Vec, ankle: Vec) -> float:
    """How far a foot in the air is raised: by a jump, or so that a runner's knee does not lock."""
    x, y, z = sub(hip, ankle)
    reach, soft = _EASY * stance.leg_lengths[side], 0.05 * stance.leg
    short = z - math.sqrt(max(reach * reach - x * x - y * y, (0.3 * reach) ** 2))
    short = max(short, 0.0) + max(soft - abs(short), 0.0) ** 2 / (4.0 * soft)
    most = stance.leg * _slack(gait, side)
    return float(
        max(gait["jump"]["lift"] * (1.0 + 0.07 * side), most * math.tanh(short / max(most, 1e-9)))
    )


@portable
def swung(gait: Record, stance: Stance, side: int, arm: Record, shoulder: Vec, wrist: Vec) -> Vec:
    """A wrist, relative to its `shoulder`, with the gait's swing added as far as the arm is free.

    It also sets where the elbow points.
    """
    free, alive = gait["free"][side], gait["mood"]["position"][0]
    wrist = lerp(wrist, stance.hanging[side], free * free * alive)
    channel, outward = cycle.ARMS + 4 * side, OUTWARD[side]
    (swing, flare, bend), elbow = vec(gait["now"][channel:]), gait["now"][channel + 3]
    thrown, bent, _ = vec(gait["jump"]["fling"]["position"])
    x, y, _ = vec(gait["leaning"][1]["position"])
    swing += thrown * (1.0 - 0.08 * side) - 0.9 * x
    flare += 0.15 * max(thrown, 0.0) + 0.25 * max(-outward * y, 0.0)
    half = math.acos(min(length(wrist) / stance.arm, 1.0))
    distance = math.cos(clamp(half + free * (bend + bent) / 2.0, min(half, 0.08), 1.3)) * stance.arm
    distance += free * overshoot(arm, distance)
    outwards = from_rotation_vector((outward * free * flare, 0.0, 0.0))
    rotation = multiply(from_rotation_vector((0.0, -free * swing, 0.0)), outwards)
    line = scale(wrist, 1.0 / length(wrist))
    aside = unit((0.0, -outward * line[2], outward * line[1]), ZERO)
    towards = moved(scale(cross(aside, line), outward * math.cos(elbow)), aside, math.sin(elbow))
    put(gait["elbows"][side], moved(shoulder, rotate(rotation, towards), stance.arm))
    gait["elbows"][side, 3] = free * alive
    return rotate(rotation, scale(line, distance))
