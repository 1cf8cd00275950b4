"""Easing curves, evaluated at many times at once."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats


def eased(fractions: Floats) -> Floats:
    """The smoothstep curve, which rises from 0 to 1 and is level outside that range."""
    fractions = np.clip(fractions, 0, 1)
    return fractions * fractions * (3 - 2 * fractions)


def through(keys: dict[float, float], at: Floats) -> Floats:
    """A cubic through keys of time and value, which never overshoots them, so that a hold is exact.

    A slope is the harmonic mean of those on either side. It is level at and beyond its ends.
    """
    times, values = np.array(sorted(keys.items()), float).T
    rises = np.diff(values) / np.diff(times)
    before, after = np.r_[0, rises], np.r_[rises, 0]
    slopes = np.maximum(2 * before * after, 0) / np.where(before * after > 0, before + after, 1)
    key = np.clip(np.searchsorted(times, at, "right") - 1, 0, len(rises) - 1)
    span = times[key + 1] - times[key]
    t = np.clip((at - times[key]) / span, 0, 1)
    bend = (1 - t) * (slopes[key] - rises[key]) - t * (slopes[key + 1] - rises[key])
    return np.asarray(values[key] + span * t * (rises[key] + (1 - t) * bend))
