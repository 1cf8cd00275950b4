"""The shapes of a stride and of a hop, as keyed curves. Lengths are in legs, and angles radians."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, portable
from hand_puppet_nodes.geometry.easing import through

TOE_OFF = 0.56  # the share of a stride for which a foot is down

PITCH, PEEL, ADVANCE, CLEARANCE, SWAY, BOB, TWIST, LIST, ARM, HOP, TIPTOE = range(11)

# From one heel strike, at 0, to the same foot's next, at 1. The body's are for the left foot.
_KEYS: dict[int, dict[float, float]] = {
    PITCH: {0: -0.3, 0.1: 0, 0.32: 0, 0.43: 0.11, 0.5: 0.33, 0.58: 0.85, 0.66: 1.2, 0.77: 0.6}
    | {0.87: -0.02, 0.96: -0.32},  # with the heel up, in a full stride
    PEEL: {0: 0, 0.5: 0, 0.58: 0.15, 0.7: 0.32, 0.95: 0},  # and in a step on the spot
    ADVANCE: {0: 0, 0.578: 0, 0.62: 0.041, 0.7: 0.235, 0.8: 0.57, 0.9: 0.89, 0.98: 1, 1: 1},
    CLEARANCE: {0: 0, 0.555: 0, 0.6: 0.022, 0.68: 0.062, 0.82: 0.032, 0.92: 0.02, 0.975: 0.009},
    SWAY: {0: 0.3, 0.2: 1, 0.36: 0.45, 0.5: -0.3, 0.7: -1, 0.86: -0.45},  # early, for it is tracked
    BOB: {0.02: 1, 0.145: 0.5, 0.27: 0, 0.395: 0.5, 0.52: 1, 0.645: 0.5, 0.77: 0, 0.895: 0.5},
    TWIST: {0: -1, 0.25: 0, 0.5: 1, 0.75: 0},
    LIST: {0: 0.1, 0.14: 1, 0.33: 0.3, 0.5: -0.1, 0.64: -1, 0.83: -0.3},
    ARM: {0.23: 0, 0.48: 1, 0.73: 0, 0.98: -1},
    # Through one hop: gather, leave the floor, fly, land and give.
    HOP: {0: 0, 0.14: -0.13, 0.25: 0, 0.33: 0.17, 0.45: 0.27, 0.57: 0.17, 0.65: 0, 0.75: -0.15},
    TIPTOE: {0: 0, 0.18: 0, 0.31: 1, 0.59: 1, 0.72: 0},
}
_SAMPLES = 1000


def _sampled(keys: dict[float, float]) -> Floats:
    """One round of keys that repeat."""
    own = dict(keys) | {time - 1: value for time, value in keys.items() if time < 1}
    own |= {time + 1: value for time, value in keys.items() if time + 1 not in own}
    return through(own, np.linspace(0, 1, _SAMPLES + 1))


_CURVES = np.array([_sampled(_KEYS[curve]) for curve in sorted(_KEYS)])


@portable
def shape(curve: int, share: float) -> float:
    index = min(int(share * _SAMPLES), _SAMPLES - 1)
    before, after = _CURVES[curve, index], _CURVES[curve, index + 1]
    return float(before + (after - before) * (share * _SAMPLES - index))
