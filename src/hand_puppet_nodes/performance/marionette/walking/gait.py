"""The measurements that shape a rig's walk, and the record that holds a walk's state."""

import math
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Record
from hand_puppet_nodes.geometry.vectors import clamp
from hand_puppet_nodes.performance.marionette.stance import Stance
from hand_puppet_nodes.performance.marionette.tracking import SPRING
from hand_puppet_nodes.performance.marionette.walking import cycle
from hand_puppet_nodes.performance.marionette.walking.ground import GRID
from hand_puppet_nodes.rig.rig import Rig

STOOD = 2  # added to a foot's row of `feet`, gives where its step began
PROBES = 24  # of the ground, along a foot's way
BACKWARDS, SIDEWAYS, RUNS = 0.55, 0.35, 3.5  # times the top speed of a walk

_STEP_TIME = 0.52  # seconds, for an adult at a brisk walk
_ADULT_LEG = 0.44  # of the height
_LONGEST_STEP = 0.76  # leg lengths
_WIDEST_TURN = 0.62  # radians a step
_SOLE_MARGIN = 1.06  # a foot's box leaves out its outermost points


class GaitBuild(NamedTuple):
    """What a rig's proportions decide about its walk. Lengths are in metres."""

    step_time: float  # seconds, at a brisk walk
    top_speed: float  # of a walk
    top_yaw_rate: float  # radians a second
    heel: float  # the heel's distance behind the ankle
    soft_heel: float  # the same for the middle of the heel's skin
    heel_weight: float  # that skin's weight on the shin
    ball_ahead: float  # from the ankle to the toe joint, or else to the foot's tip
    ball_below: float
    toes: float  # their length, or 0 if they cannot bend
    toe_fraction: float  # of the foot's pitch, that the toes take as it rolls onto their tips
    strike: float  # this and `push` scale the foot's roll, which is less for a long foot
    push: float
    track: float  # the least distance from the line of a walk to each foot
    gap: float  # the least sideways distance between the ankles


JUMP = np.dtype(
    [
        ("state", np.int64),  # 0, or jump.py's PUSHING or FLYING
        ("asked", np.bool_),
        ("height", np.float64),  # of the jump that is under way, or waiting for a foot to push from
        *((seconds, np.float64) for seconds in ("time", "push", "flight", "since")),
        ("from", np.float64, 2),  # the pelvis's height and its speed upwards, as the push began
        ("pelvis", np.float64, 2),  # the same now, in the world
        ("top", np.float64),  # the pelvis's height above the ground at take-off
        ("leap", np.float64, 3),  # the speed that it adds along the ground
        ("cadence", np.float64),  # of the steps, which go on slowly in the air
        ("lift", np.float64),  # of the feet
        ("tiptoe", np.float64),
        ("give", SPRING),  # of the legs, after landing
        ("fling", SPRING),  # the arms' swing, the elbows' bend and the trunk's lean
    ],
    align=True,
)
GAIT = np.dtype(
    [
        *((name, np.float64) for name in GaitBuild._fields),
        ("soles", np.float64, 2),  # how far each is below its ankle
        ("mark", SPRING),  # x, y and heading
        ("going", np.float64, 3),  # its velocity, without a jump's
        ("desired", np.float64, 3),  # the x, y and speed of the mark that it follows
        ("feet", np.float64, (4, 3)),  # the places of the ankles as they would stand, and STOOD
        # Three weights: walking, the height of a held foot, and standing on one leg.
        ("mood", SPRING),
        *((flag, np.bool_) for flag in ("placed", "walking", "stepping", "held", "whole_body")),
        ("squaring", np.bool_),  # its feet must end exactly parallel, as a marionette's are
        ("foot", np.int64),  # the one that lands next
        ("phase", np.float64),  # of its step, from the other's strike to its own
        ("cadence", np.float64),  # steps a second
        ("seconds", np.float64),  # that a step should take
        ("advance", np.float64, 2),  # the fraction of its way that each foot has gone
        ("speed", np.float64),  # forwards, in the units of pacing.py
        # The weight of the style's posture, which is 0 for the marionette.
        ("presence", np.float64),
        ("weights", np.float64, cycle.CYCLES),
        ("now", np.float64, cycle.CHANNELS),
        *((name, np.float64, len(cycle.SLIDERS)) for name in ("sliders", "set_sliders")),
        ("dice", np.int64),  # the state of its random numbers
        ("luck", np.float64, 3),  # this step's random numbers, each from -1 to 1
        ("chance", SPRING),  # the same, eased
        ("leaning", SPRING, 2),  # its acceleration in gravities, as the hips and the arms feel it
        ("posture", SPRING),  # what the arms' reach adds to the chest's rotation
        ("hinge", SPRING),  # and what a crouch does
        ("sag", SPRING),  # how far straight legs have lately held the pelvis down
        ("stoop", SPRING),  # and how low it goes throughout, so that they need not
        # How far the legs fell short, in this step and in the last four.
        ("overreach", np.float64, 5),
        ("free", np.float64, 2),  # how far each arm is left to hang
        ("elbows", np.float64, (2, 4)),  # a point that each turns towards, and how far it does
        ("toe_bends", np.float64, 2),
        # Sideways: how far each shin drags the heel, and the foot's answering offset.
        ("heels", np.float64, (2, 2)),
        ("wrists", SPRING, 2),
        ("jump", JUMP),
        # The surface that each foot last stood on, and then will land on.
        ("treads", np.float64, (4, 3)),
        ("under", np.float64, (2, 3)),  # the surface under each foot now
        ("aims", np.float64, (2, 3)),  # the places where they will land
        ("nudges", np.float64, 2),  # how far those were moved, to be clear of an edge
        ("surveyed", np.float64, (2, 3)),  # the aims for which `profiles` were found
        ("profiles", np.float64, (2, 2 * PROBES, 2)),  # what each must clear on its way
        ("obstacles", np.int64, 2),  # how many of those there are
        ("level", SPRING),  # the height of the ground that the body is over
        ("gradient", np.float64),
        ("grid", GRID),
        ("fading", np.float64),  # the weight of the second style, which was the last
        ("styles", np.float64, (2, *cycle.TABLE)),
    ],
    align=True,
)


def measure_build(rig: Rig, stance: Stance) -> GaitBuild:
    leg, head, (long, wide) = stance.leg, rig.collision_shapes.head, stance.sole_half
    # Short legs step quickly. It goes by proportion, for a file's units say nothing of size.
    shortness = clamp(leg / (head.centre[2] + head.half[2]) / _ADULT_LEG, 0.4, 1.3)
    step_time = _STEP_TIME * math.sqrt(shortness)
    tip, apart = stance.sole_ahead + _SOLE_MARGIN * long, stance.home[0][1]
    ahead, below, toes = tip, stance.ankle_height, 0.0
    if {"leftToes", "rightToes"} <= rig.roles.keys():
        ankle, ball = (rig.skeleton.position(rig.roles["left" + part]) for part in ("Foot", "Toes"))
        ahead, below = ball[0] - ankle[0], ankle[2] - ball[2]
        toes = max(tip - ahead, 0.02 * leg)
    # Skin beyond the ball would go under toes that stayed flat, and some balls are set far back.
    toe_fraction = clamp((0.62 * tip - ahead) / toes, 0.32, 1.0) if toes else 0.0
    heel = max(_SOLE_MARGIN * long - stance.sole_ahead, 0.01 * leg)
    track = min(max(1.3 * wide, 0.55 * apart), apart)
    return GaitBuild(
        step_time=step_time,
        top_speed=_LONGEST_STEP * leg / step_time,
        top_yaw_rate=min(_WIDEST_TURN, 0.16 * leg / apart) / step_time,
        heel=heel,
        soft_heel=rig.collision_shapes.heel[0],
        heel_weight=rig.collision_shapes.heel[1],
        ball_ahead=ahead,
        ball_below=below,
        toes=toes,
        toe_fraction=toe_fraction,
        strike=min(0.09 * leg / heel, 1.0),
        push=0.19 * leg / max(ahead + toe_fraction * toes, 0.19 * leg),
        track=track,
        gap=min(2.5 * wide, 2 * apart),
    )


def gait_at_rest(rig: Rig, stance: Stance) -> Record:
    gait, build = np.zeros(1, GAIT)[0], measure_build(rig, stance)
    gait["soles"] = np.maximum(rig.skeleton.positions[rig.pair("Foot"), 2], stance.ankle_height)
    for name, value in build._asdict().items():
        gait[name] = value
    gait["jump"]["since"] = math.inf
    return gait
