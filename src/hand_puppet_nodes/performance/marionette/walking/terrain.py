"""A gait on uneven ground: what each foot stands on and must clear, and the body's level."""

import math

from hand_puppet_nodes.geometry.compiled import Floats, Record, portable
from hand_puppet_nodes.geometry.quaternions import Quat, arc
from hand_puppet_nodes.geometry.vectors import (
    UP,
    ZERO,
    clamp,
    length,
    lerp,
    put,
    smoothstep,
    sub,
    unit,
    vec,
)
from hand_puppet_nodes.performance.marionette.stance import Stance
from hand_puppet_nodes.performance.marionette.tracking import eased_by, follow
from hand_puppet_nodes.performance.marionette.walking.cycle import foot_phase
from hand_puppet_nodes.performance.marionette.walking.gait import PROBES, STOOD
from hand_puppet_nodes.performance.marionette.walking.ground import (
    HIGHEST_STEP,
    foothold,
    resting,
    tread_at,
)
from hand_puppet_nodes.performance.marionette.walking.mark import Place, turned

_AIMED = 2  # added to a foot's row of `treads`, gives the surface that it will land on
_COMMITTED = 0.6  # the fraction of its way after which a foot keeps to the tread that it has chosen


@portable
def aim_at_ground(gait: Record, stance: Stance, ground: Floats, foot: int, place: Place) -> Place:
    """Where a foot will land: `place`, moved off any edge."""
    treads, advance = gait["treads"], gait["advance"][foot]
    if len(ground) == 0:
        put(treads[_AIMED + foot], ZERO)
        put(gait["aims"][foot], place)
        gait["obstacles"][foot] = 0
        gait["nudges"][foot] = 0.0
        return place
    x, y, _ = sub(place, vec(gait["feet"][1 - foot]))
    above = max(treads[foot, 0], treads[1 - foot, 0], treads[_AIMED + 1 - foot, 0])
    above += max(0.7 * math.hypot(x, y) - HIGHEST_STEP * stance.leg, 0.0)  # a run takes several
    ceiling, tip = above + HIGHEST_STEP * stance.leg, gait["ball_ahead"] + gait["toes"]
    aim, tread = foothold(gait["grid"], ground, place, gait["heel"], tip, ceiling)
    miss = max(length(sub(aim, vec(gait["aims"][foot]))), abs(tread[0] - treads[_AIMED + foot, 0]))
    if advance > _COMMITTED and miss > 0.02 * stance.leg:
        return vec(gait["aims"][foot])
    put(gait["aims"][foot], aim)
    put(treads[_AIMED + foot], tread)
    gait["nudges"][foot] = length(sub(aim, place))
    moved = length(sub(aim, vec(gait["surveyed"][foot]))) > 0.03 * stance.leg
    if advance == 0.0 or (moved and advance <= _COMMITTED):
        put(gait["surveyed"][foot], aim)
        _survey(gait, ground, foot, ceiling)
    return aim


@portable
def _survey(gait: Record, ground: Floats, foot: int, ceiling: float) -> None:
    """Records the obstacles that stand above a foot's straight path to its aim.

    Each is a height, at the fractions of the path where the sole comes over it and leaves it.
    """
    start, aim = vec(gait["feet"][STOOD + foot]), vec(gait["aims"][foot])
    first, last = vec(gait["treads"][foot]), vec(gait["treads"][_AIMED + foot])
    x, y, _ = sub(aim, start)
    way, tip = max(math.hypot(x, y), 1e-6), gait["ball_ahead"] + gait["toes"]
    along = turned((x, y, 0.0), -aim[2])[0] / way
    ahead = max(tip * along, -gait["heel"] * along, 0.5 * gait["heel"]) / way
    behind = max(-tip * along, gait["heel"] * along, 0.5 * gait["heel"]) / way
    apart, count = (1.0 + ahead + behind) / (PROBES - 1), 0
    for probe in range(PROBES):
        at = probe * apart - behind
        height = tread_at(gait["grid"], ground, lerp(start, aim, at), ceiling)[0]
        for edge in (at - ahead - apart, at + behind + apart):
            fraction = clamp(edge, 0.02, 0.98)
            level, rises, tilts = lerp(first, last, fraction)
            above = height - level - (rises * x + tilts * y) * clamp(at - fraction, -behind, ahead)
            if above > 0.02 * tip:
                gait["profiles"][foot, count, 0], gait["profiles"][foot, count, 1] = fraction, above
                count += 1
    gait["obstacles"][foot] = count


@portable
def _clearing(gait: Record, foot: int, advance: float) -> float:
    """The height that clears a foot's obstacles at `advance`, like a taut string over them."""
    points, count, highest = gait["profiles"][foot], gait["obstacles"][foot], 0.0
    for one in range(count + 1):
        a, before = (points[one, 0], points[one, 1]) if one < count else (0.0, 0.0)
        for other in range(count + 1 if a <= advance else 0):
            b, after = (points[other, 0], points[other, 1]) if other < count else (1.0, 0.0)
            if b > advance:
                highest = max(highest, before + (after - before) * (advance - a) / (b - a))
    return highest


@portable
def put_down(gait: Record, foot: int) -> None:
    if gait["advance"][foot] > 0.0:
        put(gait["treads"][foot], vec(gait["treads"][_AIMED + foot]))
    put(gait["under"][foot], vec(gait["treads"][foot]))


@portable
def feel_ground(
    gait: Record, stance: Stance, ground: Floats, foot: int, place: Place, fraction: float
) -> None:
    """Moves a foot that is not stepping by `fraction` towards the ground under `place`."""
    treads, tip = gait["treads"], gait["ball_ahead"] + gait["toes"]
    ceiling = max(treads[0, 0], treads[1, 0]) + gait["jump"]["lift"] + HIGHEST_STEP * stance.leg
    tread = (
        resting(gait["grid"], ground, place, gait["heel"], tip, ceiling) if len(ground) else ZERO
    )
    put(treads[foot], lerp(vec(treads[foot]), tread, fraction))
    put(treads[_AIMED + foot], vec(treads[foot]))
    put(gait["under"][foot], vec(treads[foot]))
    put(gait["aims"][foot], place)


@portable
def follow_ground(gait: Record, stance: Stance, dt: float) -> None:
    """Sets the ground's height under each foot, and the body's level between them.

    The level stays nearer the lower foot, so that its leg can reach.
    """
    treads, low, high = gait["treads"], math.inf, -math.inf
    for foot in range(2):
        advance = gait["advance"][foot]
        level, rises, tilts = lerp(vec(treads[foot]), vec(treads[_AIMED + foot]), advance)
        falls = min(treads[_AIMED + foot, 0] - treads[foot, 0], 0.0)  # it goes down in good time
        low, high = min(low, level + falls * advance * (1.0 - advance)), max(high, level)
        if advance > 0.0:
            early = max(1.0 - advance / 0.3, 0.0) ** 2  # so that a toe clears the next stair
            wanted = (level + _clearing(gait, foot, advance * (1.0 + 2.0 * early)), rises, tilts)
            fraction = eased_by(dt, 0.012 if wanted[0] > gait["under"][foot, 0] else 0.025)
            fraction = max(fraction, smoothstep(foot_phase(gait, foot), 0.94, 1.0))
            put(gait["under"][foot], lerp(vec(gait["under"][foot]), wanted, fraction))
    middle = low + min(0.35 * (high - low), 0.07 * stance.leg) - 0.1 * stance.leg * gait["gradient"]
    follow(gait["level"], (0.0, 0.0, middle + 0.09 * gait["level"]["velocity"][2]), 0.14, 1e9, dt)
    x, y, _ = sub(vec(gait["aims"][0]), vec(gait["aims"][1]))
    gradient = abs(treads[_AIMED, 0] - treads[_AIMED + 1, 0]) / max(
        math.hypot(x, y), 0.3 * stance.leg
    )
    gradient = min(gradient, 0.6) if gait["stepping"] and gait["jump"]["state"] == 0 else 0.0
    gait["gradient"] += (gradient - gait["gradient"]) * eased_by(dt, 0.3)


@portable
def tilt_under(gait: Record, foot: int) -> Quat:
    """The rotation of the ground under a foot, in the mark's frame."""
    _, x, y = vec(gait["under"][foot])
    return arc(UP, unit(turned((-x, -y, 1.0), -gait["mark"]["position"][2]), UP))
