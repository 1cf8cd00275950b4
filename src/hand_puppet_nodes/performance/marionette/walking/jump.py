"""Jumping: a push from any crouch, a flight under gravity, and a landing that gives.

The steps go on slowly through a jump, on a floor that travels with the body. So the puppet can take
off from any gait, and land in the same one.
"""

import math

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    clamp,
    lerp,
    moved,
    put,
    scale,
    shortened,
    smoothstep,
    sub,
    vec,
)
from hand_puppet_nodes.performance.marionette.stance import Pair, Stance, highest_pelvis
from hand_puppet_nodes.performance.marionette.tracking import eased_by, follow, hold
from hand_puppet_nodes.performance.marionette.walking import cycle
from hand_puppet_nodes.performance.marionette.walking.mark import Place, into, out_of, turned

PUSHING, FLYING = 1, 2  # values of `jump["state"]`, which is otherwise 0
GRAVITY = 9.81
HIGHEST = 0.9  # leg lengths
MARK_LAG = 0.08  # seconds by which the puppet trails the mark that it follows

_LOWEST = 0.03
_FASTEST_LEAP = 2.6  # times the top speed of a walk
_PUSH = (0.1, 0.2)  # seconds
_LEAVES, _LANDS = 0.988, 0.965  # fractions of a leg's length
_TUCK = 0.55  # of its height
_RECOVERY = 0.45  # seconds


@portable
def flight_time(height: float) -> float:
    return math.sqrt(8.0 * height / GRAVITY)


@portable
def is_recovering(gait: Record) -> bool:
    return bool(gait["jump"]["since"] < _RECOVERY)


@portable
def start_jump(gait: Record, stance: Stance, goal: Place, height: float) -> None:
    """Starts a jump when `height` rises from 0. It aims to land on the moving `goal`."""
    jump, runs = gait["jump"], cycle.running(gait) > 0.5
    if height > 0.0 and not jump["asked"] and jump["state"] == 0:
        jump["height"] = clamp(height, _LOWEST * stance.leg, HIGHEST * stance.leg)
    jump["asked"], stance_left = height > 0.0, 2.0 * gait["now"][cycle.DUTY] - gait["phase"]
    if jump["state"] != 0 or jump["height"] == 0.0 or (runs and stance_left < 0.28):
        return
    jump["state"], jump["time"], jump["flight"] = PUSHING, 0.0, flight_time(jump["height"])
    low, rising = jump["pelvis"][0] - gait["level"]["position"][2], jump["pelvis"][1]
    jump["from"][0], jump["from"][1] = low, rising
    way = stance.pelvis_height + 0.08 * stance.leg - low
    push = 2.0 * way / (GRAVITY * jump["flight"] / 2.0 + max(rising, 0.0))
    jump["push"] = 0.85 * stance_left * gait["seconds"] if runs else clamp(push, _PUSH[0], _PUSH[1])
    x, y, _ = moved(sub(goal, vec(gait["mark"]["position"])), vec(gait["going"]), -MARK_LAG)
    leap = scale((x, y, 0.0), 1.0 / (jump["push"] / 2.0 + jump["flight"] + MARK_LAG))
    put(jump["leap"], shortened(leap, _FASTEST_LEAP * gait["top_speed"]))


@portable
def leap(gait: Record, stance: Stance, before: Place, dt: float) -> None:
    """Moves the mark on from `before` during a jump, with the feet. Only its turn is steered."""
    jump, mark = gait["jump"], gait["mark"]
    jump["time"] += dt
    pushed = min(jump["time"] / jump["push"], 1.0) if jump["state"] == PUSHING else 1.0
    x, y, _ = moved(vec(gait["going"]), vec(jump["leap"]), pushed)
    after = (before[0] + x * dt, before[1] + y * dt, mark["position"][2])
    put(mark["position"], after)
    put(mark["velocity"], (x, y, mark["velocity"][2]))
    aloft = smoothstep(jump["lift"] / stance.leg, 0.01, 0.06)
    stepped = scale(vec(gait["going"]), dt * min(gait["cadence"] * gait["seconds"], 1.0))
    carried = lerp(before, sub(after, stepped), aloft)
    for row in range(len(gait["feet"])):
        put(gait["feet"][row], out_of(carried, into(before, vec(gait["feet"][row]))))
    if not gait["stepping"]:  # both feet reach for where it will come to rest
        rest = moved(after, (x, y, 0.0), MARK_LAG)
        for foot in range(2):
            place = out_of(rest, (0.0, into(after, vec(gait["feet"][foot]))[1], 0.0))
            fraction = aloft * eased_by(dt, 0.25 * jump["flight"])
            put(gait["feet"][foot], lerp(vec(gait["feet"][foot]), place, fraction))


@portable
def jumping_pelvis(gait: Record, stance: Stance, pelvis: Vec, hips: Pair, ankles: Pair) -> float:
    """The pelvis's height in a push or a flight. It sets `lift`, by which the feet are raised."""
    jump, level = gait["jump"], gait["level"]["position"][2]
    launch = GRAVITY * jump["flight"] / 2.0
    if jump["state"] == PUSHING:
        top = highest_pelvis(stance, pelvis, hips, ankles, _LEAVES)
        top, s = min(top, stance.pelvis_height + 0.12 * stance.leg), jump["time"] / jump["push"]
        if s < 1.0:  # a cubic, which dips first unless it is low enough already
            top += 0.08 * stance.leg * gait["push"] * (1.0 - s)  # which its heels have yet to give
            bow = s * (1.0 - s) * jump["push"] * ((1.0 - s) * jump["from"][1] - s * launch)
            return float(jump["from"][0] + (top - jump["from"][0]) * smoothstep(s, 0.0, 1.0) + bow)
        jump["state"], jump["time"], jump["top"] = FLYING, jump["time"] - jump["push"], top
        jump["from"][0], left = top + level, 1.0 - gait["phase"]
        jump["cadence"] = (left if left > 0.2 else left + 1.0) / (1.15 * jump["flight"])
    time, fraction = jump["time"], min(jump["time"] / jump["flight"], 1.0)
    height: float = jump["from"][0] - level + time * (launch - GRAVITY * time / 2.0)
    reach = _LEAVES + (_LANDS - _LEAVES) * smoothstep(fraction, 0.0, 1.0)
    lift = height - min(highest_pelvis(stance, pelvis, hips, ankles, reach), jump["top"])
    tuck = (
        _TUCK * jump["height"] * math.sin(math.pi * fraction) ** 2 * (1.0 - 0.6 * gait["stepping"])
    )
    jump["lift"] = max(lift, 0.0) + tuck * smoothstep(lift / stance.leg, 0.0, 0.1)
    if lift <= 0.0 and fraction > 0.5:
        falling = max(launch - GRAVITY * time, -2.0 * GRAVITY * flight_time(stance.leg))
        depth = stance.leg * (0.28 - 0.16 * gait["mood"]["position"][0]) * math.tanh(-falling / 3.0)
        hold(jump["give"], (0.0, 0.0, height - pelvis[2]), -2.0 * math.e * depth / falling)
        jump["give"]["velocity"][2] = falling
        jump["state"], jump["height"], jump["since"] = 0, 0.0, 0.0
        gait["cadence"] = gait["stepping"] / gait["seconds"]
    return height


@portable
def give(gait: Record, dt: float) -> float:
    """How far the pelvis is from its usual height, as the legs absorb a landing."""
    spring = gait["jump"]["give"]
    if gait["jump"]["state"] != 0:
        return 0.0
    gait["jump"]["since"] += dt
    rate = max(spring["rate"], 5.0 + 20.0 * min(gait["jump"]["since"] - 0.15, 1.0))
    return follow(spring, ZERO, 2.0 / rate, 1e9, dt)[2]


@portable
def fling(gait: Record, stance: Stance, crouch: float, dt: float) -> None:
    """Swings the arms back in a crouch, up with the push, and forward to land."""
    jump, runs = gait["jump"], cycle.running(gait)
    amplitude = (0.5 + jump["height"] / stance.leg) * (1.0 - 0.8 * runs)
    ahead = 0.2 * turned(vec(jump["leap"]), -gait["mark"]["position"][2])[0] / gait["top_speed"]
    wanted, lag, tiptoe = (-2.2 * crouch * (1.0 - gait["mood"]["position"][0]), 0.0, 0.0), 0.2, 0.0
    if jump["state"] == PUSHING:
        wanted, lag = (1.7 * amplitude, 0.7 * amplitude, 0.1 + ahead), 0.1
        tiptoe = smoothstep(jump["time"] / jump["push"], 0.1, 1.2)
    elif jump["state"] == FLYING:
        fraction = smoothstep(jump["time"] / jump["flight"], 0.25, 0.9)
        wanted = lerp(
            (1.7 * amplitude, 0.7 * amplitude, 0.6 * ahead),
            (0.55 * amplitude, 0.4 * amplitude, 0.2),
            fraction,
        )
        lag = 0.1
        tiptoe = 1.0 - 0.6 * fraction
    elif is_recovering(gait):
        wanted = scale((0.5, 0.5, 0.0), (1.0 - runs) * (1.0 - jump["since"] / _RECOVERY))
    follow(jump["fling"], wanted, lag, 1e9, dt)
    lag = 0.02 if jump["state"] != 0 else 0.04
    jump["tiptoe"] += (tiptoe - jump["tiptoe"]) * eased_by(dt, lag)
