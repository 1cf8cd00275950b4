"""When each foot steps, and where it lands. A foot that is down stays exactly where it is."""

import math

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.vectors import Vec, add, clamp, lerp, put, smoothstep, sub, vec
from hand_puppet_nodes.performance.marionette.stance import OUTWARD, Stance
from hand_puppet_nodes.performance.marionette.tracking import follow
from hand_puppet_nodes.performance.marionette.walking.cycle import ADVANCE, shape
from hand_puppet_nodes.performance.marionette.walking.gait import STOOD
from hand_puppet_nodes.performance.marionette.walking.mark import Place, into, out_of, turned

Lifts = tuple[float, float]  # how high a finger asks for each foot; negative if none does

_SLOWEST = 1.3  # times as long as a step takes at top speed
_LEAD = 0.46  # steps by which a foot lands ahead of the body
_TOE_OUT = 0.09  # radians
_TOE_IN, _SPLAY = 0.12, 1.1  # the most that a foot lands turned towards the other, and away
_AT_EASE, _BEHIND, _STRAINED = 0.1, 0.42, 0.55  # leg lengths from its place
_SQUARE = 0.002  # radians
_HOLD_FROM = 0.5  # the phase at which a foot that is held up begins to wait
_HURRY = 1.5


@portable
def own_share(gait: Record, foot: int) -> float:
    """Of a stride, since this foot's heel struck."""
    return float(gait["phase"] + (foot == gait["foot"])) / 2.0


@portable
def step(gait: Record, stance: Stance, lifts: Lifts, aloft: float, dt: float) -> None:
    """`aloft` is how far a hop has both feet off the floor, from 0 to 1."""
    speed = turned(vec(gait["mark"]["velocity"]), -gait["mark"]["position"][2])[0]
    briskness = min(abs(speed) / gait["top_speed"], 1.0)
    effort = max(briskness, abs(gait["mark"]["velocity"][2]) / gait["top_turn"])
    seconds = gait["step_time"] * (_SLOWEST + (1.0 - _SLOWEST) * min(effort, 1.0))
    vigour = clamp(speed * seconds / (gait["top_speed"] * gait["step_time"]), -1.0, 1.0)
    gait["vigour"] += (vigour - gait["vigour"]) * (1.0 - math.exp(-dt / 0.08))
    if not gait["stepping"]:
        _begin(gait, stance, lifts, effort)
    foot, cadence = gait["foot"], gait["stepping"] * (1.0 - aloft) / seconds
    gait["held"] = lifts[foot] > 0.0 and _astray(gait, stance, 1 - foot) < _STRAINED
    if gait["held"] and gait["phase"] > _HOLD_FROM:
        cadence = 0.0
    elif lifts[1 - foot] > 0.0 and gait["stepping"]:
        cadence *= _HURRY
    gait["cadence"] += (cadence - gait["cadence"]) * (1.0 - math.exp(-dt / 0.04))
    gait["phase"] += gait["cadence"] * dt
    if gait["stepping"]:
        advance = shape(ADVANCE, min(own_share(gait, foot), 1.0))
        if advance > gait["advance"]:
            landing = _landing(gait, stance, foot, (1.0 + _LEAD - gait["phase"]) * seconds)
            share = (advance - gait["advance"]) / (1.0 - gait["advance"])
            put(gait["feet"][foot], lerp(vec(gait["feet"][foot]), landing, share))
            gait["advance"] = advance
    if gait["phase"] >= 1.0:
        gait["phase"], gait["advance"] = min(gait["phase"] - 1.0, 0.2), 0.0
        gait["foot"], gait["stepping"] = 1 - foot, False
        _begin(gait, stance, lifts, effort)
    held = 1.0 if gait["held"] and gait["stepping"] else 0.0
    mood = (1.0 if gait["stepping"] else 0.0, held * lifts[foot], held)
    follow(gait["mood"], mood, 0.13, 100.0, dt)


@portable
def footprint(gait: Record, foot: int) -> Place:
    """Where a foot is over the floor. In the air it keeps to the curve of a turn, and clear."""
    place, advance = vec(gait["feet"][foot]), gait["advance"]
    if foot != gait["foot"] or advance == 0.0:
        return place
    x, y, angle = sub(place, vec(gait["feet"][STOOD]))
    bow = 0.5 * angle * (1.0 - advance) / advance
    place, mark = add(place, (y * bow, -x * bow, 0.0)), vec(gait["mark"]["position"])
    beside = OUTWARD[foot] * (into(mark, place)[1] - into(mark, vec(gait["feet"][1 - foot]))[1])
    lack = (1.1 * gait["gap"] - beside) * math.sin(math.pi * advance) ** 2
    return add(place, turned((0.0, OUTWARD[foot] * max(lack, 0.0), 0.0), mark[2]))


@portable
def _begin(gait: Record, stance: Stance, lifts: Lifts, effort: float) -> None:
    """Start a step if a finger asks for one, the mark is moving, or a foot is out of place."""
    foot, still = gait["foot"], gait["mood"]["position"][0] < 0.03
    own, other = _astray(gait, stance, foot), _astray(gait, stance, 1 - foot)
    if lifts[foot] >= 0.0:
        wanted = lifts[foot] > 0.0 or max(own, other) > _BEHIND
        swap = not wanted and still and lifts[1 - foot] > 0.0
    else:
        wanted = effort > 0.02 or max(own, other) > _AT_EASE
        _, sideways, turn = turned(vec(gait["mark"]["velocity"]), -gait["mark"]["position"][2])
        opening = OUTWARD[foot] * (turn + sideways / stance.leg)
        swap = wanted and still and (opening < 0.0 if abs(opening) > 0.01 else other > own + 0.01)
    if swap:  # only from rest, where it shows in no curve
        gait["foot"] = 1 - foot
    gait["stepping"] = wanted or swap
    put(gait["feet"][STOOD], vec(gait["feet"][gait["foot"]]))


@portable
def _astray(gait: Record, stance: Stance, foot: int) -> float:
    """Leg lengths from its place in a stance, with something for its twist."""
    x, y, twist = into(vec(gait["mark"]["position"]), vec(gait["feet"][foot]))
    away = math.hypot(x, y - stance.home[foot][1]) / stance.leg
    askew = gait["squaring"] and abs(twist) > _SQUARE
    return away + 0.4 * abs(twist) + (_AT_EASE if askew else 0.0)


@portable
def _landing(gait: Record, stance: Stance, foot: int, ahead: float) -> Place:
    """Beside where the mark will be in `ahead` seconds, and never on or across the other foot."""
    mark, velocity = vec(gait["mark"]["position"]), vec(gait["mark"]["velocity"])
    x, y, turn = turned(velocity, velocity[2] * ahead / 2.0)
    mark = add(mark, (x * ahead, y * ahead, turn * ahead))
    outward, stride = OUTWARD[foot], smoothstep(gait["vigour"], 0.1, 0.7)
    apart = stance.home[0][1] + (gait["track"] - stance.home[0][1]) * stride
    place = out_of(mark, (0.0, outward * apart, outward * _TOE_OUT * stride))
    other = vec(gait["feet"][1 - foot])
    splay = clamp(outward * (place[2] - other[2]), -_TOE_IN - 0.4 * stride, _SPLAY)
    between: Vec = (other[0], other[1], other[2] + outward * splay / 2.0)
    x, y, _ = into(between, place)
    room = gait["gap"] + abs(splay) * (gait["heel"] if splay > 0.0 else gait["ball_ahead"])
    room -= 0.5 * room * smoothstep(abs(x), stance.sole_half[0], 3.0 * stance.sole_half[0])
    room = min(room, 2.0 * apart + abs(splay) * stance.sole_half[0])
    return out_of(between, (x, outward * max(outward * y, room), outward * splay / 2.0))
