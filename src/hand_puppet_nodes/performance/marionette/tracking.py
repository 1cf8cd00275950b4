"""Following a goal smoothly, under a speed limit."""

import math
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.vectors import (
    ZERO,
    Vec,
    add,
    moved,
    put,
    scale,
    shortened,
    sub,
    vec,
)

LONGEST_STEP = 0.1  # seconds; a stall must not become a leap

_STIFFENING = 0.12  # seconds over which a part goes from slack to taut

# Critically damped and stepped exactly, so that the frame rate does not change its pace.
SPRING = np.dtype([("position", np.float64, 3), ("velocity", np.float64, 3), ("rate", np.float64)])


class Pace(NamedTuple):
    """The balance controller's settings, in a form that kernels take."""

    track_time: float
    relax_time: float
    pelvis_speed: float
    foot_speed: float
    hand_speed: float
    turn_speed: float


@portable
def eased_by(dt: float, lag: float) -> float:
    """The fraction of a gap that is closed in `dt`, whatever the frame rate."""
    return 1.0 - math.exp(-dt / lag)


@portable
def hold(spring: Record, position: Vec, lag: float) -> None:
    """Puts a spring at rest at `position`."""
    put(spring["position"], position)
    put(spring["velocity"], ZERO)
    spring["rate"] = 2.0 / lag


@portable
def follow(spring: Record, goal: Vec, lag: float, top_speed: float, dt: float) -> Vec:
    """Advances a spring that trails `goal` by `lag` seconds, and returns its position."""
    rate, position, velocity = 2.0 / lag, vec(spring["position"]), vec(spring["velocity"])
    if rate > spring["rate"]:
        rate += (spring["rate"] - rate) * math.exp(-dt / _STIFFENING)
    # A spring closes a steady gap at half its rate, so bounding the gap bounds the speed
    # without a jolt.
    gap = shortened(sub(position, goal), 2.0 * top_speed / rate)
    drift, decay = moved(velocity, gap, rate), math.exp(-rate * dt)
    step = shortened(sub(scale(moved(gap, drift, dt), decay), gap), top_speed * dt)
    put(spring["position"], add(position, step))
    put(spring["velocity"], scale(moved(velocity, drift, -rate * dt), decay))
    spring["rate"] = rate
    return add(position, step)
