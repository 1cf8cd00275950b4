"""How long a step takes at each speed, and which gaits that speed calls for.

Times here are multiples of a rig's `step_time`, and speeds are leg lengths per `step_time`, so that
they suit any size.
"""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.easing import through
from hand_puppet_nodes.geometry.vectors import smoothstep
from hand_puppet_nodes.performance.marionette.walking import cycle

JOGGING, RUNNING = 1.55, 2.65  # the speeds of those cycles

# A walker lengthens the step and quickens it alike; a runner mostly lengthens it.
_STEP_TIMES = {0: 1.2, 0.25: 1.42, 0.48: 1.5, 0.56: 1.36, 0.66: 1.19, 0.78: 1.03, 0.9: 0.912}
_STEP_TIMES |= {1.1: 0.79, JOGGING: 0.7, RUNNING: 0.64, 4: 0.56}
_FASTEST, _SAMPLES = 4.0, 200
_TIMES = through(_STEP_TIMES, np.linspace(0, _FASTEST, _SAMPLES + 1))
_TURNING, _SIDLING = 1.0, 0.9  # the longest step times in the sharpest turn, and sideways
_STRIDE = 1.35  # how many times as long a step takes at the end of the stride slider
_LONGEST_WALKED = 1.2  # leg lengths
_CLIMBING = 1.6  # how much a slope quickens the step, per unit of gradient


@portable
def usual_time(speed: float) -> float:
    place = min(speed / _FASTEST, 1.0) * _SAMPLES
    index = min(math.floor(place), _SAMPLES - 1)
    return float(_TIMES[index] + (_TIMES[index + 1] - _TIMES[index]) * (place - index))


@portable
def weigh(gait: Record, speed: float, crouch: float) -> None:
    """Sets each cycle's weight. `speed` is negative backwards, and `crouch` is in leg lengths."""
    weights, now, magnitude = gait["weights"], gait["now"], abs(speed)
    full = now[cycle.FULL_AT]
    vigour = min(magnitude * usual_time(magnitude) / (full * usual_time(full)), 1.0)
    runs = smoothstep(speed, now[cycle.RUNS_FROM], now[cycle.RUNS_AT])
    sneaks = smoothstep(crouch, 0.03, 0.14)
    walks = (1.0 - runs) * (vigour + sneaks * vigour * (1.0 - vigour))
    forwards = walks if speed > 0.0 else 0.0
    weights[cycle.SPOT], weights[cycle.BACK] = 1.0 - runs - walks, walks - forwards
    weights[cycle.WALK], weights[cycle.SNEAK] = forwards * (1.0 - sneaks), forwards * sneaks
    weights[cycle.RUN] = runs * smoothstep(speed, JOGGING, RUNNING)
    weights[cycle.JOG] = runs - weights[cycle.RUN]


@portable
def step_time(gait: Record, speed: float, turning: float, sidling: float) -> float:
    """How long a step should take. `turning` and `sidling` are fractions of their top rates."""
    time = usual_time(speed) * gait["now"][cycle.TEMPO] * _STRIDE ** gait["sliders"][cycle.STRIDE]
    time -= (1.0 - cycle.running(gait)) * max(time - _LONGEST_WALKED / max(speed, 0.1), 0.0)
    time -= min(turning, 1.0) * max(time - _TURNING, 0.0)
    time -= min(2.0 * sidling, 1.0) * max(time - _SIDLING, 0.0)
    time /= 1.0 + _CLIMBING * gait["gradient"] + abs(gait["leaning"][0]["position"][0])
    return float(time * (1.0 + 0.02 * gait["chance"]["position"][1]))
