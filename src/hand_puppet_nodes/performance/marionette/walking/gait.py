"""How a rig's proportions make it walk, and all that a walk remembers."""

import math
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Record
from hand_puppet_nodes.geometry.vectors import clamp
from hand_puppet_nodes.performance.marionette.stance import Stance
from hand_puppet_nodes.performance.marionette.tracking import SPRING
from hand_puppet_nodes.rig.rig import Rig

STOOD = 2  # where the stepping foot set out from
BACKWARDS = 0.45  # of the top speed

_STEP_TIME = 0.52  # seconds, for an adult at a brisk walk
_ADULT_LEG = 0.44  # of the height
_LONGEST_STEP = 0.76  # leg lengths
_WIDEST_TURN = 0.62  # radians a step
_SOLE_MARGIN = 1.06  # a foot's box leaves out its outermost points


class Build(NamedTuple):
    step_time: float  # at top speed
    top_speed: float
    top_turn: float  # radians a second
    heel: float  # behind the ankle
    soft_heel: float  # and the middle of the skin there
    heel_share: float  # of that skin, that is bound to the shin
    ball_ahead: float  # the joint that the foot rolls over, or else its tip
    ball_below: float
    toes: float  # their length, or 0 if they cannot bend
    toe_share: float  # of the foot's pitch, that they take as it rolls on to their tips
    strike: float  # shares of an adult's roll, which a long foot cannot match
    push: float
    track: float  # from the line of a walk to each foot
    gap: float  # the least from one ankle to the other, sideways


GAIT = np.dtype(
    [
        *((name, np.float64) for name in Build._fields),
        ("soles", np.float64, 2),  # how far each is below its ankle
        ("mark", SPRING),  # x, y and heading
        ("feet", np.float64, (3, 3)),  # the same, of each ankle as it would stand, and of STOOD
        ("mood", SPRING),  # how far it is walking, has a foot held up, and is on one leg
        *((flag, np.bool_) for flag in ("placed", "walking", "stepping", "held", "hop_asked")),
        ("squaring", np.bool_),  # its feet must end exactly parallel, as a marionette's are
        ("foot", np.int64),  # the one that steps, or is next
        ("phase", np.float64),  # of its step, from the other's heel strike to its own
        ("cadence", np.float64),  # steps a second
        ("advance", np.float64),  # the share of its way that it has gone
        ("vigour", np.float64),  # the length of a step, as a share of the longest; negative back
        ("hop", np.float64),  # the share of a hop that is done, or 0
        ("sag", SPRING),  # how far straight legs have lately held the pelvis down
        ("toe_bends", np.float64, 2),
        ("heels", np.float64, (2, 2)),  # sideways: how far each shin takes it, and its foot gives
        ("wrists", SPRING, 2),
    ],
    align=True,
)


def measure_build(rig: Rig, stance: Stance) -> Build:
    leg, head, (long, wide) = stance.leg, rig.bulk.head, stance.sole_half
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
    toe_share = clamp((0.62 * tip - ahead) / toes, 0.32, 1.0) if toes else 0.0
    heel = max(_SOLE_MARGIN * long - stance.sole_ahead, 0.01 * leg)
    track = min(max(1.45 * wide, 0.7 * apart), apart)
    return Build(
        step_time=step_time,
        top_speed=_LONGEST_STEP * leg / step_time,
        top_turn=min(_WIDEST_TURN, 0.16 * leg / apart) / step_time,
        heel=heel,
        soft_heel=rig.bulk.heel[0],
        heel_share=rig.bulk.heel[1],
        ball_ahead=ahead,
        ball_below=below,
        toes=toes,
        toe_share=toe_share,
        strike=min(0.09 * leg / heel, 1.0),
        push=0.19 * leg / max(ahead + toe_share * toes, 0.19 * leg),
        track=track,
        gap=min(2.5 * wide, 2 * track),
    )


def gait_at_rest(rig: Rig, stance: Stance) -> Record:
    gait, build = np.zeros(1, GAIT)[0], measure_build(rig, stance)
    gait["soles"] = np.maximum(rig.skeleton.positions[rig.pair("Foot"), 2], stance.ankle_height)
    for name, value in build._asdict().items():
        gait[name] = value
    return gait
