"""The mark's own movement, and handing the feet over between standing and walking."""

import math

from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    clamp,
    lerp,
    put,
    scale,
    shortened,
    sub,
    vec,
)
from hand_puppet_nodes.performance.marionette.footing import NEITHER, feet_of
from hand_puppet_nodes.performance.marionette.stance import Stance
from hand_puppet_nodes.performance.marionette.tracking import eased_by, follow, hold
from hand_puppet_nodes.performance.marionette.walking.gait import BACKWARDS, RUNS, SIDEWAYS
from hand_puppet_nodes.performance.marionette.walking.jump import (
    GRAVITY,
    MARK_LAG,
    fling,
    is_recovering,
    leap,
    start_jump,
)
from hand_puppet_nodes.performance.marionette.walking.mark import (
    Place,
    desired_mark,
    desired_slide,
    into,
    out_of,
    turned,
)
from hand_puppet_nodes.performance.marionette.walking.steps import Lifts, step
from hand_puppet_nodes.performance.marionette.walking.terrain import feel_ground, follow_ground

_CATCH_UP = 1.15  # times the top speeds, for a mark that has got ahead
_BOOST = 1.0  # top speeds gained in a step, and twice that in a run
_THERE = 1e-4  # leg lengths and radians
_HARDEST_LEAN = 0.4  # gravities
_RESTYLING = 0.6  # seconds


@portable
def travel(
    gait: Record,
    stance: Stance,
    ground: Floats,
    footing: Record,
    pelvis: Record,
    setpoints: Floats,
    lifts: Lifts,
    dt: float,
) -> None:
    """Walks towards the mark in `setpoints`, or stands on it. `pelvis` is the pelvis's spring."""
    goal, walks, height = desired_mark(setpoints)
    if not gait["placed"]:  # a node that starts late joins the puppet where it is
        hold(gait["mark"], goal, MARK_LAG)
        put(gait["desired"], (goal[0], goal[1], 0.0))
        gait["presence"] = 1.0 if walks else 0.0
    _restyle(gait, setpoints, dt if gait["placed"] else math.inf)
    if not gait["walking"]:
        _stand(gait, stance, ground, footing, dt if gait["placed"] else math.inf)
    gait["placed"] = True
    if not gait["walking"]:
        if footing["swinging"] != NEITHER or (not walks and _is_at(gait, stance, goal)):
            return
        _set_off(gait, footing, pelvis)

    start_jump(gait, stance, goal, height)
    _move_mark(gait, stance, goal, dt)
    gait["squaring"] = not walks
    gait["presence"] += (walks - gait["presence"]) * eased_by(dt, 0.15)
    crouch = (stance.pelvis_height - pelvis["position"][2]) / stance.leg
    step(gait, stance, ground, lifts if walks else (-1.0, -1.0), crouch, dt)
    for foot in range(2):
        if gait["jump"]["lift"] > 0.0 or not gait["stepping"]:
            feel_ground(gait, stance, ground, foot, vec(gait["feet"][foot]), eased_by(dt, 0.03))
    follow_ground(gait, stance, dt)
    fling(gait, stance, crouch, dt)

    lively = max(gait["mood"]["position"][0], gait["presence"], 2.0 - gait["jump"]["since"])
    at_rest = not gait["stepping"] and gait["jump"]["state"] == 0 and lively < 1e-3
    gait["walking"] = walks or not (at_rest and _is_at(gait, stance, goal))


@portable
def _restyle(gait: Record, setpoints: Floats, dt: float) -> None:
    gait["fading"] = max(gait["fading"] - dt / _RESTYLING, 0.0)
    for slider in range(len(gait["sliders"])):
        wanted = clamp(gait["set_sliders"][slider] + desired_slide(setpoints, slider), -1.0, 1.0)
        gait["sliders"][slider] += (wanted - gait["sliders"][slider]) * eased_by(dt, 0.2)


@portable
def _stand(gait: Record, stance: Stance, ground: Floats, footing: Record, dt: float) -> None:
    """Finds the ground under a standing puppet, whose level is that of its lower foot."""
    for foot in range(2):
        x, y, _ = feet_of(footing)[foot]
        place = out_of(vec(gait["mark"]["position"]), (x, y, 0.0))
        feel_ground(gait, stance, ground, foot, place, eased_by(dt, 0.05))
    lower = (0.0, 0.0, min(gait["under"][0, 0], gait["under"][1, 0]))
    put(gait["level"]["position"], lerp(vec(gait["level"]["position"]), lower, eased_by(dt, 0.05)))


@portable
def _move_mark(gait: Record, stance: Stance, goal: Place, dt: float) -> None:
    mark, desired, going = gait["mark"], gait["desired"], vec(gait["going"])
    before = vec(mark["position"])
    if dt > 0.0:
        speed = min(
            math.hypot(goal[0] - desired[0], goal[1] - desired[1]) / dt, RUNS * gait["top_speed"]
        )
        put(desired, (goal[0], goal[1], desired[2] + (speed - desired[2]) * eased_by(dt, 0.05)))
    follow(mark, out_of(before, _attainable(gait, into(before, goal), dt)), MARK_LAG, 1e9, dt)
    if gait["jump"]["state"] != 0:
        leap(gait, stance, before, dt)
    else:  # what is left of a jump's own speed is no reason to step
        fraction = eased_by(dt, 0.12) if is_recovering(gait) else 1.0
        put(gait["going"], lerp(going, vec(mark["velocity"]), fraction))
    x, y, _ = scale(sub(vec(gait["going"]), going), 1.0 / (GRAVITY * max(dt, 1e-9)))
    pull = shortened(turned((x, y, 0.0), -before[2]), _HARDEST_LEAN)
    follow(gait["leaning"][1], follow(gait["leaning"][0], pull, 0.14, 1e9, dt), 0.2, 1e9, dt)


@portable
def _attainable(gait: Record, gap: Place, dt: float) -> Place:
    """Limits the gap to the desired mark, and with it the speed and acceleration of the spring.

    The puppet runs only after a mark that is itself going at a run.
    """
    (x, y, turning), top = vec(gait["mark"]["velocity"]), gait["top_speed"]
    seconds, gain = MARK_LAG + dt / 2.0, _BOOST * (MARK_LAG / 4.0 + dt) / gait["step_time"]
    speed = math.hypot(x, y)
    fastest = max(_CATCH_UP * max(top, gait["desired"][2]), speed - 3.0 * gain * top)
    speed += gain * clamp(3.0 * gait["desired"][2], top, 2.0 * top)
    ahead, back = min(speed, fastest), min(speed, _CATCH_UP * BACKWARDS * top)
    aside = min(speed, _CATCH_UP * SIDEWAYS * max(top, gait["desired"][2]))
    yaw_rate = min(
        abs(turning) + 2.0 * gain * gait["top_yaw_rate"], _CATCH_UP * gait["top_yaw_rate"]
    )
    return (
        clamp(gap[0], -back * seconds, ahead * seconds),
        clamp(gap[1], -aside * seconds, aside * seconds),
        clamp(gap[2], -yaw_rate * seconds, yaw_rate * seconds),
    )


@portable
def _is_at(gait: Record, stance: Stance, goal: Place) -> bool:
    x, y, heading = into(vec(gait["mark"]["position"]), goal)
    return math.hypot(x, y) < _THERE * stance.leg and abs(heading) < _THERE


@portable
def _set_off(gait: Record, footing: Record, pelvis: Record) -> None:
    """Switches from standing to walking, with the mark moved to between the feet."""
    mark, feet = vec(gait["mark"]["position"]), feet_of(footing)
    for side in range(2):
        put(gait["feet"][side], out_of(mark, (feet[side][0], feet[side][1], 0.0)))
    x, y, _ = lerp(feet[0], feet[1], 0.5)
    offset: Vec = (x, y, 0.0)
    hold(gait["mark"], out_of(mark, offset), MARK_LAG)
    hold(gait["level"], vec(gait["level"]["position"]), 0.12)
    hold(gait["mood"], ZERO, MARK_LAG)
    hold(gait["sag"], ZERO, MARK_LAG)
    put(pelvis["position"], sub(vec(pelvis["position"]), offset))
    gait["jump"]["pelvis"][0] = pelvis["position"][2] + gait["level"]["position"][2]
    gait["walking"], footing["unloading"] = True, NEITHER
