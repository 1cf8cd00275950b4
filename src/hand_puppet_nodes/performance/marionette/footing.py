"""Moving a marionette's feet: one at a time, once unweighted, and never along the floor."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.vectors import Vec, length, lerp, put, smoothstep, vec
from hand_puppet_nodes.performance.marionette.stance import Pair, Stance, within_stride
from hand_puppet_nodes.performance.marionette.support import offset_onto
from hand_puppet_nodes.performance.marionette.tracking import Pace, follow, hold

NEITHER = -1

# In leg lengths.
_GROUNDED = 0.004  # a goal this low is on the floor
_NEAR = 0.03  # a foot this near its goal does not step again
_FREE_FROM, _FREE_BY = 0.03, 0.065  # heights over which a foot becomes free to travel
_CLEARANCE = 0.1
_PRESS = 0.02  # a landing foot aims this far under the floor, so that it arrives
_HIGHEST = 0.55

FOOTING = np.dtype(
    [
        ("left", np.float64, 3),
        ("right", np.float64, 3),
        ("swinging", np.int64),
        ("unloading", np.int64),  # the foot that swings, or will once its weight is off it
        ("last", np.int64),
        ("travelling", np.int64),
    ]
)


def footing_at_home(stance: Stance) -> Record:
    return np.array([(*stance.home, NEITHER, NEITHER, 1, False)], FOOTING)[0]


@portable
def feet_of(footing: Record) -> Pair:
    return vec(footing["left"]), vec(footing["right"])


@portable
def without(footing: Record, foot: int) -> Pair:
    """The other foot twice, or both if `foot` is NEITHER."""
    feet = feet_of(footing)
    return feet if foot == NEITHER else (feet[1 - foot], feet[1 - foot])


@portable
def grounds(stance: Stance, footing: Record) -> Pair:
    """Where each foot would be if it came straight down."""
    (left, right), floor = feet_of(footing), stance.ankle_height
    return (left[0], left[1], floor), (right[0], right[1], floor)


@portable
def attainable(stance: Stance, footing: Record, foot: int, setpoint: Vec, crouch: float) -> Vec:
    """The nearest place to `setpoint` that a foot can reach, with the pelvis `crouch` lower."""
    x, y, floor = within_stride(stance, foot, setpoint, feet_of(footing)[1 - foot])
    headroom = max(_HIGHEST * stance.leg - crouch, _CLEARANCE * stance.leg)
    lift = headroom * math.tanh((setpoint[2] - floor) / headroom)
    return (x, y, floor + (lift if lift > _GROUNDED * stance.leg else 0.0))


@portable
def step_feet(
    stance: Stance, footing: Record, path: Record, goals: Pair, mass: Vec, pace: Pace, dt: float
) -> None:
    """Advances the feet towards `goals`. A foot lifts only once `mass` is over the other.

    `path` is the swinging foot's spring, and `mass` is the centre of mass.
    """
    if footing["swinging"] == NEITHER:
        foot = footing["unloading"] = _next_foot(stance, footing, goals)
        if foot == NEITHER or length(offset_onto(stance, without(footing, foot), mass, 0.85)) > 0:
            return
        footing["swinging"] = footing["last"] = foot
        hold(path, feet_of(footing)[foot], pace.track_time)
    foot, leg, floor = footing["swinging"], stance.leg, stance.ankle_height
    before, goal = feet_of(footing)[foot], goals[foot]
    near = _NEAR * leg * (0.5 if footing["travelling"] else 0.9)
    footing["travelling"] = _apart(before, goal) > near
    height = max(goal[2], floor + _CLEARANCE * leg) if footing["travelling"] else goal[2]
    landing = height <= floor
    x, y, _ = lerp(before, goal, _freedom(stance, before[2]))
    aim = (x, y, floor - _PRESS * leg if landing else height)
    place = follow(path, aim, 1.5 * pace.track_time, pace.foot_speed * leg, dt)
    x, y, _ = lerp(before, place, _freedom(stance, min(before[2], place[2])))
    put(path["position"], (x, y, max(place[2], floor)))
    put(footing["right"] if foot else footing["left"], vec(path["position"]))
    if landing and place[2] <= floor:
        footing["swinging"] = footing["unloading"] = NEITHER


@portable
def _next_foot(stance: Stance, footing: Record, goals: Pair) -> int:
    """The foot to move next: one that is asked to lift, or else one that is out of place."""
    last: int = footing["last"]
    highest = last if goals[last][2] > goals[1 - last][2] else 1 - last
    if goals[highest][2] > stance.ankle_height:
        return highest
    for foot in (1 - last, last):
        if _apart(feet_of(footing)[foot], goals[foot]) > _NEAR * stance.leg:
            return foot
    return NEITHER


@portable
def _apart(a: Vec, b: Vec) -> float:
    return math.hypot(a[0] - b[0], a[1] - b[1])


@portable
def _freedom(stance: Stance, height: float) -> float:
    """How free a foot is to travel at this height, from 0 on the floor to 1."""
    return smoothstep((height - stance.ankle_height) / stance.leg, _FREE_FROM, _FREE_BY)
