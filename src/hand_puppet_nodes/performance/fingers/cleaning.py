"""Cleaning markers: filling short gaps, and removing spikes and noise."""

import math

import numpy as np
from scipy import ndimage, signal

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.signals import tidied

# A marker so many metres off its path for so few seconds is mislabelled.
_SPIKE, _BRIEF = 0.01, 0.02


class LowPass:
    """A causal Butterworth filter for unevenly timed frames. It restarts after a gap."""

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
    """Whether a cutoff is in use, and far enough under the Nyquist frequency to apply."""
    return 0 < cutoff < 0.45 * rate


def _steady(path: Floats, rate: float) -> Flags:
    window = 2 * int(_BRIEF * rate) + 1
    usual = np.array([ndimage.median_filter(axis, window, mode="nearest") for axis in path.T]).T
    steps = np.linalg.norm(np.diff(usual, axis=0, prepend=usual[:1]), axis=1)
    leeway = _SPIKE + 2 * ndimage.maximum_filter(steps, window + 2)  # for the point of a quick tap
    return np.asarray(np.linalg.norm(path - usual, axis=1) < leeway)


def filled(values: Floats, known: Flags) -> Floats:
    """(frames, k) values, interpolated linearly between the `known` frames; or all NaN."""
    if not known.any():
        return np.full(values.shape, np.nan)
    frames = np.arange(len(values))
    return np.column_stack([np.interp(frames, frames[known], one) for one in values[known].T])


def cleaned(points: Floats, rate: float, cutoff: float, longest_gap: float) -> Floats:
    """(frames, markers, 3) points with spikes removed, short gaps filled, and no-lag filtering."""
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
