"""Gait cycles as one table of curves, and the blend of them that a frame takes.

Lengths are in leg lengths, and angles in radians. A curve of the body runs from one strike of the
left foot to the next, and is 0 when standing at ease. A foot's curve runs from its own strike, and
the foot lifts at LIFT_OFF.
"""

import math

from hand_puppet_nodes.geometry.compiled import Record, portable

SPOT, WALK, BACK, SNEAK, JOG, RUN = range(CYCLES := 6)

TRANSLATION, PELVIS, CHEST, HEAD = 0, 3, 6, 9  # x, y and z; and then each one's roll, pitch and yaw
ARMS = 12  # an arm's swing, flare and bend, and how far its elbow turns out; the left one first
FEET = 20  # a foot's pitch, its clearance and the fraction of its way, the left one first
# These do not change through a cycle. TEMPO stretches a step's time, and LEAD is the fraction of a
# foot's time on the floor for which it is ahead of the hips. The last three are speeds.
DUTY, TEMPO, LEAD, TRACK, TOE_OUT, FULL_AT, RUNS_FROM, RUNS_AT = range(26, CHANNELS := 34)

SAMPLES = 256
MEAN = SAMPLES + 1  # the column after a curve
TABLE = (CYCLES, CHANNELS, MEAN + 1)
LIFT_OFF = 0.5

STRIDE, BOUNCE, LEAN, SWING, STANCE = range(5)  # the sliders, each from -1 to 1
SLIDERS = ("stride", "bounce", "lean", "swing", "stance")

_LONGEST_STANCE = 0.98  # that a runner's hips travel over one footprint
_UNEVEN_BOUNCE, _UNEVEN_SWING = 0.04, 0.12


@portable
def own_phase(gait: Record, foot: int) -> float:
    """The fraction of a stride that has passed since this foot struck."""
    return float(gait["phase"] + (foot == gait["foot"])) / 2.0


@portable
def foot_phase(gait: Record, foot: int) -> float:
    """`own_phase`, stretched so that the foot lifts at LIFT_OFF however long it is down."""
    phase, duty = min(own_phase(gait, foot), 1.0), gait["now"][DUTY]
    if phase < duty or not gait["stepping"]:
        return float(LIFT_OFF * min(phase / duty, 1.0))
    return float(LIFT_OFF + (1.0 - LIFT_OFF) * (phase - duty) / (1.0 - duty))


@portable
def blend(gait: Record, step: float) -> None:
    """Fills `gait["now"]` with every channel's value. `step` is a step's length, in leg lengths."""
    now, sliders, chance = gait["now"], gait["sliders"], gait["chance"]["position"][0]
    for channel in range(DUTY, CHANNELS):
        now[channel] = _mixed(gait, channel, 0.0, 0.0)
    now[DUTY] -= running(gait) * max(now[DUTY] - _LONGEST_STANCE / max(2.0 * step, 1.0), 0.0)
    for channel in range(FEET, DUTY):
        now[channel] = _mixed(gait, channel, foot_phase(gait, (channel - FEET) // 3), 1.0)
    alive, phase = gait["mood"]["position"][0], min(own_phase(gait, 0), 1.0)
    for channel in range(FEET):
        gain = 1.0
        if channel == TRANSLATION + 2:
            gain = (1.0 + sliders[BOUNCE]) * (1.0 - _UNEVEN_BOUNCE * chance)
        elif channel >= ARMS or channel == CHEST + 2:
            gain = (1.0 + sliders[SWING]) * (1.0 + _UNEVEN_SWING * chance)
        posture = gait["presence"] * _read(gait, SPOT, channel, 0.0, 0.0)
        now[channel] = posture + alive * (_mixed(gait, channel, phase, gain) - posture)


@portable
def running(gait: Record) -> float:
    """The weight of the jog and the run together, from 0 to 1."""
    return float(gait["weights"][JOG] + gait["weights"][RUN])


@portable
def _mixed(gait: Record, channel: int, phase: float, gain: float) -> float:
    total = 0.0
    for cycle in range(CYCLES):
        if gait["weights"][cycle] > 0.0:
            total += gait["weights"][cycle] * _read(gait, cycle, channel, phase, gain)
    return total


@portable
def _read(gait: Record, cycle: int, channel: int, phase: float, gain: float) -> float:
    """One curve's value, scaled about its mean by `gain`, and blended with the fading style."""
    index, total = min(math.floor(phase * SAMPLES), SAMPLES - 1), 0.0
    for style in range(2 if gait["fading"] > 0.0 else 1):
        curve = gait["styles"][style, cycle, channel]
        value = curve[index] + (curve[index + 1] - curve[index]) * (phase * SAMPLES - index)
        weight = gait["fading"] if style else 1.0 - gait["fading"]
        total += weight * (curve[MEAN] + gain * (value - curve[MEAN]))
    return total
