"""The mark's own movement, and handing the feet over between standing and walking."""

import math

from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    clamp,
    lerp,
    put,
    smoothstep,
    sub,
    vec,
)
from hand_puppet_nodes.performance.marionette.footing import NEITHER, feet_of
from hand_puppet_nodes.performance.marionette.stance import Stance
from hand_puppet_nodes.performance.marionette.tracking import follow, hold
from hand_puppet_nodes.performance.marionette.walking.carriage import hop_height
from hand_puppet_nodes.performance.marionette.walking.gait import BACKWARDS
from hand_puppet_nodes.performance.marionette.walking.mark import Place, into, out_of, wished_mark
from hand_puppet_nodes.performance.marionette.walking.steps import Lifts, step

_LAG = 0.08  # seconds
_CATCH_UP = 1.15  # times the top speeds, for a mark that has got ahead
_BOOST = 1.0  # top speeds gained in a step
_SIDEWAYS = 0.18  # of the top speed
_HOP_TIME = 2.0  # steps
_THERE = 1e-4  # leg lengths and radians


@portable
def travel(
    gait: Record,
    stance: Stance,
    footing: Record,
    pelvis: Record,
    wishes: Floats,
    lifts: Lifts,
    dt: float,
) -> None:
    """Walk towards the wished mark, or stand on it. `pelvis` is that part's spring."""
    goal, walks, hops = wished_mark(wishes)
    if not gait["placed"]:  # a stage that starts late joins the puppet where it is
        hold(gait["mark"], goal, _LAG)
        gait["placed"] = True
    if not gait["walking"]:
        if footing["swinging"] != NEITHER or (not walks and _is_at(gait, stance, goal)):
            return
        _set_off(gait, stance, footing, pelvis)

    before = vec(gait["mark"]["position"])
    after = follow(
        gait["mark"], out_of(before, _attainable(gait, into(before, goal), dt)), _LAG, 1e9, dt
    )
    aloft = _hop(gait, hops, before, after, dt)
    gait["squaring"] = not walks
    step(gait, stance, lifts if walks else (-1.0, -1.0), aloft, dt)

    at_rest = not gait["stepping"] and gait["hop"] == 0.0 and gait["mood"]["position"][0] < 1e-3
    gait["walking"] = walks or not (at_rest and _is_at(gait, stance, goal))


@portable
def _attainable(gait: Record, gap: Place, dt: float) -> Place:
    """A spring closes a gap in its lag, so this bounds the mark's speeds, and how they grow."""
    (x, y, turning), top = vec(gait["mark"]["velocity"]), gait["top_speed"]
    seconds, gain = _LAG + dt / 2.0, _BOOST * (_LAG / 4.0 + dt) / gait["step_time"]
    speed = math.hypot(x, y) + gain * top
    ahead, back = min(speed, _CATCH_UP * top), min(speed, _CATCH_UP * BACKWARDS * top)
    aside = min(speed, _SIDEWAYS * top)
    turn = min(abs(turning) + 2.0 * gain * gait["top_turn"], _CATCH_UP * gait["top_turn"])
    return (
        clamp(gap[0], -back * seconds, ahead * seconds),
        clamp(gap[1], -aside * seconds, aside * seconds),
        clamp(gap[2], -turn * seconds, turn * seconds),
    )


@portable
def _is_at(gait: Record, stance: Stance, goal: Place) -> bool:
    x, y, turn = into(vec(gait["mark"]["position"]), goal)
    return math.hypot(x, y) < _THERE * stance.leg and abs(turn) < _THERE


@portable
def _set_off(gait: Record, stance: Stance, footing: Record, pelvis: Record) -> None:
    """The mark moves to between the feet, wherever they have stepped."""
    mark, feet = vec(gait["mark"]["position"]), feet_of(footing)
    for side in range(2):
        put(gait["feet"][side], out_of(mark, (feet[side][0], feet[side][1], 0.0)))
    x, y, _ = lerp(feet[0], feet[1], 0.5)
    shift: Vec = (x, y, 0.0)
    hold(gait["mark"], out_of(mark, shift), _LAG)
    hold(gait["mood"], ZERO, _LAG)
    hold(gait["sag"], ZERO, _LAG)
    put(pelvis["position"], sub(vec(pelvis["position"]), shift))
    gait["walking"], footing["unloading"] = True, NEITHER


@portable
def _hop(gait: Record, asked: bool, before: Place, after: Place, dt: float) -> float:
    """How far it is off the floor, from 0 to 1. By so much the feet go along with the mark."""
    if gait["hop"] > 0.0 or (asked and not gait["hop_asked"]):
        gait["hop"] += dt / (_HOP_TIME * gait["step_time"])
        gait["hop"] *= gait["hop"] < 1.0
    gait["hop_asked"] = asked
    aloft = smoothstep(hop_height(gait), 0.08, 0.14)
    if aloft > 0.0:
        moved = lerp(before, after, aloft)
        for row in range(len(gait["feet"])):
            put(gait["feet"][row], out_of(moved, into(before, vec(gait["feet"][row]))))
    return aloft
