"""Keys at the peaks of a curve, the highest first."""

import heapq
from bisect import bisect
from itertools import pairwise

import numpy as np
from scipy.signal import find_peaks

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.motion.keys.fitter import Fitter


def peaks_in_order(scores: Floats, allowed: Indices, times: Floats, spacing: float) -> list[int]:
    """The peaks, highest first, that are `spacing` seconds from the ends and from higher peaks."""
    peaks = find_peaks(scores)[0]
    nearest = np.interp(times[peaks], times[allowed], np.arange(len(allowed))).round().astype(int)
    taken, frames = [float(times[0]), float(times[-1])], []
    for frame in allowed[nearest[np.argsort(-scores[peaks], kind="stable")]].tolist():
        place = min(bisect(taken, times[frame]), len(taken) - 1)
        if min(times[frame] - taken[place - 1], taken[place] - times[frame]) > max(
            spacing - 1e-6, 0
        ):
            taken.insert(place, times[frame])
            frames.append(frame)
    return frames


def by_count(fitter: Fitter, allowed: Indices, peaks: list[int], count: int) -> Indices:
    """Keys at the `count` highest peaks. If there are too few, the rest go at the worst errors."""
    keys = np.unique([allowed[0], allowed[-1], *peaks[: count - 2]])
    return split_worst(fitter, allowed, keys, 1.0, count)


def by_tolerance(fitter: Fitter, allowed: Indices, peaks: list[int], tolerance: float) -> Indices:
    """Keys that hold a tolerance. A span that strays is split at its highest peak, or halved."""
    ranks = np.full(len(allowed), len(peaks))
    ranks[np.searchsorted(allowed, peaks)] = np.arange(len(peaks))
    keys, waiting = {0, len(allowed) - 1}, [(0, len(allowed) - 1)]
    while waiting:
        first, last = waiting.pop()
        if last - first > 1 and fitter.misfit(tolerance, allowed[first], allowed[last], 1.0) > 1:
            split = first + 1 + int(np.argmin(ranks[first + 1 : last]))
            keys.add(split := split if ranks[split] < len(peaks) else (first + last) // 2)
            waiting += [(first, split), (split, last)]
    return allowed[sorted(keys)]


def split_worst(
    fitter: Fitter, allowed: Indices, keys: Indices, tolerance: float, count: int
) -> Indices:
    """Halves whichever span strays most, until there are so many keys."""
    places = np.searchsorted(allowed, keys).tolist()
    spans: list[tuple[float, int, int]] = []

    def consider(first: int, last: int) -> None:
        if last - first > 1 and len(places) < count:
            error = fitter.misfit(tolerance, allowed[first], allowed[last])
            heapq.heappush(spans, (-error, first, last))

    for span in pairwise(places):
        consider(*span)
    while spans and len(places) < count:
        _, first, last = heapq.heappop(spans)
        places.append(middle := (first + last) // 2)
        consider(first, middle)
        consider(middle, last)
    return allowed[sorted(places)]
