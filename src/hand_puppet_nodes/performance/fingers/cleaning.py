"""Markers without their short gaps, their spikes and their noise."""

import math

import numpy as np
from scipy import ndimage, signal

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.signals import tidied

_SPIKE, _BRIEF = 0.01, 0.02  # so many metres off its path for so few seconds, it was mislabelled


class LowPass:
    """A Butterworth filter, forwards only and for uneven frames. It starts afresh after a gap."""

    def __init__(self, count: int, cutoff: float) -> None:
        self._cutoff, self._state = cutoff, np.full((2, count, 3), np.nan)

    def step(self, points: Floats, dt: float) -> Floats:
        if not _filters(self._cutoff, 1 / dt):
            self._state[:] = np.nan
            return points
        # Two integrators in a loop, whose state keeps its meaning when dt changes.
        gain = math.tan(math.pi * self._cutoff * dt)
        band, low = np.where(np.isnan(self._state), [0 * points, points], self._state)
        high = (points - low - (math.sqrt(2) + gain) * band) / (1 + gain * (math.sqrt(2) + gain))
        middle = band + gain * high
        result: Floats = low + gain * middle
        self._state = np.array([middle + gain * high, result + gain * middle])
        return result


def _filters(cutoff: float, rate: float) -> bool:
    """At a low rate there is nothing so fast to take out."""
    return 0 < cutoff < 0.45 * rate


def _steady(path: Floats, rate: float) -> Flags:
    window = 2 * int(_BRIEF * rate) + 1
    usual = np.array([ndimage.median_filter(axis, window, mode="nearest") for axis in path.T]).T
    steps = np.linalg.norm(np.diff(usual, axis=0, prepend=usual[:1]), axis=1)
    leeway = _SPIKE + 2 * ndimage.maximum_filter(steps, window + 2)  # for the point of a quick tap
    return np.asarray(np.linalg.norm(path - usual, axis=1) < leeway)


def filled(values: Floats, known: Flags) -> Floats:
    """(frames, k), going straight from each known frame to the next. NaN if there is none."""
    if not known.any():
        return np.full(values.shape, np.nan)
    frames = np.arange(len(values))
    return np.column_stack([np.interp(frames, frames[known], one) for one in values[known].T])


def cleaned(points: Floats, rate: float, cutoff: float, longest_gap: float) -> Floats:
    """(frames, markers, 3), through a Butterworth filter both ways, so that nothing lags."""
    result = np.full(points.shape, np.nan)
    sections = signal.butter(2, cutoff, fs=rate, output="sos") if _filters(cutoff, rate) else None
    for marker, seen in enumerate(np.isfinite(points[..., 0]).T):
        if seen.any():
            seen[seen] = _steady(points[seen, marker], rate)
        if seen.any():
            path = filled(points[:, marker], seen)
            if sections is not None:
                path = signal.sosfiltfilt(sections, path, axis=0, padlen=min(len(path) - 1, 12))
            kept = tidied(seen, longest_gap * rate + 1, 1)
            result[kept, marker] = path[kept]
    return result
