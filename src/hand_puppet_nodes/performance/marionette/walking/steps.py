"""When each foot steps, and where it lands. A foot that is down stays exactly where it is."""

import math

from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.vectors import Vec, add, clamp, lerp, put, smoothstep, sub, vec
from hand_puppet_nodes.performance.marionette.stance import OUTWARD, Stance
from hand_puppet_nodes.performance.marionette.tracking import eased_by, follow
from hand_puppet_nodes.performance.marionette.walking import cycle
from hand_puppet_nodes.performance.marionette.walking.cycle import blend, own_phase
from hand_puppet_nodes.performance.marionette.walking.gait import SIDEWAYS, STOOD
from hand_puppet_nodes.performance.marionette.walking.jump import FLYING, is_recovering
from hand_puppet_nodes.performance.marionette.walking.mark import Place, into, out_of, turned
from hand_puppet_nodes.performance.marionette.walking.pacing import step_time, weigh
from hand_puppet_nodes.performance.marionette.walking.terrain import aim_at_ground, put_down

Lifts = tuple[float, float]  # how high a finger asks for each foot; negative if none does

_TOE_IN, _SPLAY = 0.12, 1.1  # the most that a foot lands turned towards the other, and away
_AT_EASE, _BEHIND, _STRAINED, _STRETCHED = 0.1, 0.42, 0.55, 0.85  # leg lengths from its place
_WIDER, _NARROWER, _UNEVEN = 0.13, 0.05, 0.008  # leg lengths, of each foot's track
_BRACING = 0.55  # leg lengths by which feet land against each gravity of acceleration
_SQUARE = 0.002  # radians
_HOLD_FROM = 0.5  # the phase at which a foot that is held up begins to wait
_HURRY = 1.5


@portable
def step(
    gait: Record, stance: Stance, ground: Floats, lifts: Lifts, crouch: float, dt: float
) -> None:
    """Advances the stride by `dt`: its timing, the blend of cycles, and both feet."""
    ahead, aside, yaw_rate = turned(vec(gait["going"]), -gait["mark"]["position"][2])
    gait["speed"] += (ahead * gait["step_time"] / stance.leg - gait["speed"]) * eased_by(dt, 0.08)
    turning = abs(yaw_rate) / gait["top_yaw_rate"]
    sidling = abs(aside) / (SIDEWAYS * gait["top_speed"])
    effort = max(abs(ahead) / gait["top_speed"], turning, sidling)
    weigh(gait, gait["speed"], crouch)
    time = step_time(gait, abs(gait["speed"]), turning, sidling)
    gait["seconds"] = time * gait["step_time"]
    if not gait["stepping"] and gait["jump"]["state"] == 0:
        _begin(gait, stance, lifts, 0.0 if is_recovering(gait) else effort)
    _keep_time(gait, stance, lifts, dt)
    if gait["phase"] >= 1.0:
        _strike(gait, stance)
        _begin(gait, stance, lifts, effort)
    held = 1.0 if gait["held"] and gait["stepping"] else 0.0
    mood = (1.0 if gait["stepping"] else 0.0, held * lifts[gait["foot"]], held)
    follow(gait["mood"], mood, 0.13, 100.0, dt)
    follow(gait["chance"], vec(gait["luck"]), 0.4, 100.0, dt)
    blend(gait, time * abs(gait["speed"]))
    for foot in range(2):
        _swing(gait, stance, ground, foot, gait["now"][cycle.FEET + 3 * foot + 2])


@portable
def _keep_time(gait: Record, stance: Stance, lifts: Lifts, dt: float) -> None:
    foot, cadence = gait["foot"], gait["stepping"] / gait["seconds"]
    gait["held"] = lifts[foot] > 0.0 and _astray(gait, stance, 1 - foot) < _STRAINED
    bears = gait["phase"] < 2.0 * gait["now"][cycle.DUTY]
    if gait["jump"]["state"] == FLYING:
        cadence = min(cadence, gait["jump"]["cadence"])
    elif gait["held"] and gait["phase"] > _HOLD_FROM:
        cadence = 0.0
    elif lifts[1 - foot] > 0.0 or (bears and _astray(gait, stance, 1 - foot) > _STRETCHED):
        cadence *= _HURRY
    gait["cadence"] += (cadence - gait["cadence"]) * eased_by(dt, 0.04)
    gait["phase"] += gait["cadence"] * dt


@portable
def _swing(gait: Record, stance: Stance, ground: Floats, foot: int, advance: float) -> None:
    before = gait["advance"][foot]
    # On stairs it lingers at each end of its way, where it must go straight up or down.
    advance += min(3.0 * gait["gradient"], 1.0) * (smoothstep(advance, 0.0, 1.0) - advance)
    if before == 0.0:
        put(gait["feet"][STOOD + foot], vec(gait["feet"][foot]))
    if advance > before + 1e-9 and before < 1.0:
        landing = aim_at_ground(gait, stance, ground, foot, _landing(gait, stance, foot))
        fraction = min((advance - before) / (1.0 - before), 1.0)
        put(gait["feet"][foot], lerp(vec(gait["feet"][foot]), landing, fraction))
        gait["advance"][foot] = min(advance, 1.0)


@portable
def _strike(gait: Record, stance: Stance) -> None:
    foot, overreach = gait["foot"], gait["overreach"]
    put_down(gait, foot)
    gait["phase"], gait["advance"][foot] = min(gait["phase"] - 1.0, 0.5), 0.0
    gait["foot"], gait["stepping"] = 1 - foot, False
    for index in range(len(overreach) - 1, -1, -1):
        overreach[index] = overreach[index - 1] if index else -stance.leg
    for index in range(3):  # Park and Miller's generator, which is the same on any machine
        gait["dice"] = gait["dice"] * 48271 % 2147483647
        gait["luck"][index] = gait["dice"] / 1073741823.5 - 1.0


@portable
def footprint(gait: Record, foot: int) -> Place:
    """A foot's place over the floor. In the air it follows a turn, and avoids the other foot."""
    place, advance = vec(gait["feet"][foot]), gait["advance"][foot]
    if advance == 0.0:
        return place
    x, y, angle = sub(place, vec(gait["feet"][STOOD + foot]))
    bow = 0.5 * angle * (1.0 - advance) / advance
    place, mark = add(place, (y * bow, -x * bow, 0.0)), vec(gait["mark"]["position"])
    beside = OUTWARD[foot] * (into(mark, place)[1] - into(mark, vec(gait["feet"][1 - foot]))[1])
    lack = (1.1 * gait["gap"] - beside) * math.sin(math.pi * advance) ** 2
    return add(place, turned((0.0, OUTWARD[foot] * max(lack, 0.0), 0.0), mark[2]))


@portable
def _begin(gait: Record, stance: Stance, lifts: Lifts, effort: float) -> None:
    """Starts a step if a finger asks for one, the mark is moving, or a foot is out of place."""
    foot, still = gait["foot"], gait["mood"]["position"][0] < 0.03
    own, other = _astray(gait, stance, foot), _astray(gait, stance, 1 - foot)
    if lifts[foot] >= 0.0:
        wanted = lifts[foot] > 0.0 or max(own, other) > _BEHIND
        swap = not wanted and still and lifts[1 - foot] > 0.0
    else:
        wanted = effort > 0.02 or max(own, other) > (_BEHIND if is_recovering(gait) else _AT_EASE)
        _, sideways, yaw_rate = turned(vec(gait["going"]), -gait["mark"]["position"][2])
        opening = OUTWARD[foot] * (yaw_rate + sideways / stance.leg)
        swap = wanted and still and (opening < 0.0 if abs(opening) > 0.01 else other > own + 0.01)
    if swap:  # only from rest, where it shows in no curve
        gait["foot"] = 1 - foot
    gait["stepping"] = wanted or swap or gait["now"][cycle.DUTY] < 0.515  # a runner's is in the air


@portable
def _astray(gait: Record, stance: Stance, foot: int) -> float:
    """How far a foot is from its standing place, in leg lengths, plus a term for its twist."""
    x, y, twist = into(vec(gait["mark"]["position"]), vec(gait["feet"][foot]))
    x = max(abs(x) - gait["nudges"][foot], 0.0)
    away = math.hypot(x, y - OUTWARD[foot] * (stance.home[0][1] + _widening(gait, stance)))
    askew = gait["squaring"] and abs(twist) > _SQUARE
    return away / stance.leg + 0.4 * abs(twist) + (_AT_EASE if askew else 0.0)


@portable
def _widening(gait: Record, stance: Stance) -> float:
    slider = 0.0 if gait["squaring"] else float(gait["sliders"][cycle.STANCE])
    return stance.leg * slider * (_WIDER if slider > 0.0 else _NARROWER)


@portable
def _landing(gait: Record, stance: Stance, foot: int) -> Place:
    """Where a foot should land: beside the mark's future place, and clear of the other foot."""
    now, mark, velocity = gait["now"], vec(gait["mark"]["position"]), vec(gait["going"])
    ahead = (
        2.0 * gait["seconds"] * (1.0 - own_phase(gait, foot) + now[cycle.LEAD] * now[cycle.DUTY])
    )
    sidestep = 0.4 * abs(turned(velocity, -mark[2])[1]) * gait["seconds"]
    x, y, yaw_rate = turned(velocity, velocity[2] * ahead / 2.0)
    mark = add(mark, (x * ahead, y * ahead, yaw_rate * ahead))
    outward, stride = OUTWARD[foot], 1.0 - gait["weights"][cycle.SPOT]
    apart = stance.leg * (now[cycle.TRACK] + _UNEVEN * stride * gait["luck"][2])
    apart += sidestep + _widening(gait, stance)
    x, y, _ = vec(gait["leaning"][0]["position"])
    x, y = -0.4 * _BRACING * stance.leg * x * stride, -_BRACING * stance.leg * y
    place = out_of(mark, (x, y + outward * apart, outward * now[cycle.TOE_OUT]))
    other = vec(gait["feet"][1 - foot])
    splay = clamp(outward * (place[2] - other[2]), -_TOE_IN - 0.4 * stride, _SPLAY)
    between: Vec = (other[0], other[1], other[2] + outward * splay / 2.0)
    x, y, _ = into(between, place)
    room = gait["gap"] + abs(splay) * (gait["heel"] if splay > 0.0 else gait["ball_ahead"])
    room -= 0.8 * room * smoothstep(abs(x), stance.sole_half[0], 3.5 * stance.sole_half[0])
    room = min(room, 2.0 * stance.home[0][1] + abs(splay) * stance.sole_half[0])
    room -= stance.leg * smoothstep(abs(x) / stance.leg, 0.9, 1.5)  # in a runner's turn they cross
    return out_of(between, (x, outward * max(outward * y, room), outward * splay / 2.0))
