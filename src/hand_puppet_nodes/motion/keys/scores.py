"""Curves that say how much each frame deserves a key."""

from collections.abc import Iterable

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.geometry.signals import norms, runs, slopes, smoothed

_AT_ONCE = 50_000  # positions, to spare memory


def mutual_information(places: Floats, levels: int) -> Floats:
    """For each frame of (frames, joints, 3): how well the step into it predicts the step out.

    Each axis's steps are put into `levels` over the clip's range, and the joints are the sample.
    """
    information = np.zeros(len(places))
    for axis in range(3 if len(places) > 2 else 0):
        steps = np.diff(places[..., axis], axis=0)
        fractions = (steps - steps.min()) / max(float(np.ptp(steps)), 1e-9)
        bins = np.minimum((fractions * levels).astype(np.int64), levels - 1)
        single = _entropy(bins)
        information[1:-1] += single[:-1] + single[1:] - _entropy(bins[:-1] * levels + bins[1:])
    return np.pad(information[1:-1], 1, "edge") if len(places) > 2 else information


def localised(information: Floats, window: float) -> Floats:
    """A curve divided by its own mean over a window of so many frames."""
    mean = uniform_filter1d(information, max(round(window), 1) | 1, mode="reflect")
    return np.where(mean > 1e-9, information / np.maximum(mean, 1e-9), 1.0)


def salience(places: Floats, times: Floats, contacts: Iterable[Flags]) -> Floats:
    """Each frame's claim to a key, from 0 to 1. It is high at contacts, extremes and kinks."""
    scores, rate = np.zeros(len(times)), (len(times) - 1) / max(times[-1], 1e-9)
    speed, change = np.zeros(len(times)), np.zeros(len(times))
    for first in range(0, places.shape[1], width := _AT_ONCE // len(times) + 1):
        velocity = slopes(places[:, first : first + width], times)
        speed += norms(velocity).sum(axis=1)
        change += norms(slopes(velocity, times)).sum(axis=1)
    pace = smoothed(speed, max(0.02 * rate, 0.3))
    window = max(round(2 * rate), 3)  # a hold that is longer has no depth within it
    slowest, dips = find_peaks(-pace, prominence=0, wlen=window, plateau_size=(1, window - 2))
    scores[slowest] = dips["prominences"] / (dips["prominences"] + abs(pace[slowest]) + 1e-9)
    kinks, peaks = find_peaks(localised(change, rate / 2), height=3)
    scores[kinks] = np.maximum(scores[kinks], 1 - 3 / peaks["peak_heights"])
    for run in (run for flags in contacts for run in runs(flags)):
        scores[[run.start, run.stop - 1]] = 1.0
    return scores


def _entropy(bins: Indices) -> Floats:
    """The entropy of the values in each row."""
    ordered, width = np.sort(bins, axis=1), bins.shape[1]
    starts = np.flatnonzero(np.diff(ordered, axis=1, prepend=-1))
    probabilities = np.diff(starts, append=ordered.size) / width
    return np.bincount(starts // width, -probabilities * np.log(probabilities), len(bins)).astype(
        float
    )
