"""Whole recorded signals, along their first axis. Widths are in frames."""

import math

import numpy as np
from scipy import ndimage

from hand_puppet_nodes.geometry.compiled import Flags, Floats, allocates_nothing, kernel

_UNSET = np.zeros(1, bool)
_AT_ONCE = 2048  # numbers, which stay in the processor's cache


def runs(flags: Flags) -> list[slice]:
    """The stretches over which the flags are set."""
    padded = np.concatenate([_UNSET, flags, _UNSET])
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return [*map(slice, edges[::2], edges[1::2])]


def percentile(values: Floats, rank: float) -> float:
    """The same as `np.percentile`, which takes twenty times as long over a few values."""
    ordered, place = np.sort(values), rank / 100 * (len(values) - 1)
    low, high = ordered[int(place)], ordered[min(int(place) + 1, len(values) - 1)]
    return float(low + (high - low) * (place % 1))


def tidied(flags: Flags, shortest_gap: float, shortest_run: float) -> Flags:
    """The flags with their short gaps filled, and then their short runs cleared."""
    flags = flags.copy()
    for gap in runs(~flags):
        if gap.start > 0 and gap.stop < len(flags) and gap.stop - gap.start < shortest_gap:
            flags[gap] = True
    for run in runs(flags):
        flags[run] = run.stop - run.start >= shortest_run
    return flags


def smoothed(values: Floats, sigma: float) -> Floats:
    """A Gaussian filter. The slope carries on past the ends, so that they are not drawn in."""
    reach, table = int(4 * sigma + 0.5), _table(values)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / max(sigma, 1e-9)) ** 2)
    return _filter(table, weights / weights.sum()).reshape(values.shape)


def slopes(values: Floats, times: Floats) -> Floats:
    """The derivative, as `np.gradient` gives it. The times need not be evenly spaced."""
    result = np.zeros((table := _table(values)).shape)
    _differentiate(table, np.array(times, float), result)
    return result.reshape(values.shape)


def norms(vectors: Floats) -> Floats:
    """The vectors' lengths. `np.linalg.norm` takes several times as long over such short rows."""
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors)))


def envelope(values: Floats, width: float) -> Floats:
    """A smooth curve that is nowhere below the values."""
    reach = max(round(width), 1)
    peaks = ndimage.maximum_filter1d(values, 2 * reach + 1, mode="nearest")
    result: Floats = ndimage.gaussian_filter1d(peaks, reach / 2.2, mode="nearest", radius=reach)
    return result


def bridged(values: Floats, known: Flags, fade: float) -> Floats:
    """Fills the gaps in (frames, k) values, easing from each edge to 0 over `fade` frames."""
    result = np.where(known[:, None], values, 0.0).astype(float, order="C")
    _bridge(np.array(known), float(fade), result)
    return result


def _table(values: Floats) -> Floats:
    """A copy of the values as (frames, k), which is how the kernels take them."""
    return np.array(values, float, order="C").reshape(len(values), math.prod(values.shape[1:]))


@kernel
def _filter(values: Floats, weights: Floats) -> Floats:
    """Convolves each column, which is extended past its ends by odd reflection."""
    (count, width), reach = values.shape, len(weights) // 2
    last, padded = count - 1, np.empty((count + 2 * reach) * width)
    for frame in range(-reach, count + reach if count else -reach):
        laps, place = divmod(frame, max(2 * last, 1))
        for column in range(width):
            value = values[min(place, 2 * last - place), column]
            value = value if place <= last else 2 * values[last, column] - value
            value += 2 * laps * (values[last, column] - values[0, column])
            padded[(frame + reach) * width + column] = value
    result = np.zeros(count * width)
    for first in range(0, len(result), _AT_ONCE):
        some = result[first : first + _AT_ONCE]
        for tap in range(len(weights)):
            source, weight = padded[first + tap * width :], weights[tap]
            for index in range(len(some)):
                some[index] += weight * source[index]
    return result


@kernel
@allocates_nothing
def _differentiate(values: Floats, times: Floats, result: Floats) -> None:
    for frame in range(len(times) - 1):
        step = times[frame + 1] - times[frame]
        # A frame's slope mixes those on either side of it, with more of the shorter step's.
        before = times[frame] - times[frame - 1] if frame else 0.0
        after = times[frame + 2] - times[frame + 1] if frame + 2 < len(times) else 0.0
        early = (before / (before + step) if frame else 1.0) / step
        late = (after / (after + step) if frame + 2 < len(times) else 1.0) / step
        for column in range(values.shape[1]):
            rise = values[frame + 1, column] - values[frame, column]
            result[frame, column] += early * rise
            result[frame + 1, column] += late * rise


@kernel
@allocates_nothing
def _bridge(known: Flags, fade: float, values: Floats) -> None:
    start, count = 0, len(known)
    for stop in range(count + 1):
        if stop < count and not known[stop]:
            continue
        reach = min(fade, stop - start + 1.0) if start > 0 and stop < count else fade
        for edge, outward in ((start - 1, 1), (stop, -1)):
            inner = (
                edge - outward if 0 <= edge - outward < count and known[edge - outward] else edge
            )
            for step in range(1, min(stop - start, int(reach)) + 1 if 0 <= edge < count else 0):
                left = 1.0 - step / reach
                for column in range(values.shape[1]):
                    value = values[edge, column]
                    drift = (value - values[inner, column]) * step * left**6
                    values[edge + outward * step, column] += (
                        value * left**2 * (3 - 2 * left) + drift
                    )
        start = stop + 1
