"""Whole recorded signals, along their first axis. Widths are in frames."""

import numpy as np
from scipy import ndimage

from hand_puppet_nodes.geometry.compiled import Flags, Floats


def runs(flags: Flags) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [*map(slice, edges[::2], edges[1::2])]


def tidied(flags: Flags, shortest_gap: float, shortest_run: float) -> Flags:
    flags = flags.copy()
    for gap in runs(~flags):
        if gap.start > 0 and gap.stop < len(flags) and gap.stop - gap.start < shortest_gap:
            flags[gap] = True
    for run in runs(flags):
        flags[run] = run.stop - run.start >= shortest_run
    return flags


def smoothed(values: Floats, sigma: float) -> Floats:
    """A slope carries on past the ends, so that they are not drawn in."""
    reach = int(4 * sigma + 1)
    widths = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values.astype(float), widths, "reflect", reflect_type="odd")
    result: Floats = ndimage.gaussian_filter1d(padded, sigma, axis=0)[reach:-reach]
    return result


def slopes(values: Floats, times: Floats) -> Floats:
    return np.gradient(values, times, axis=0) if len(times) > 1 else np.zeros_like(values)


def envelope(values: Floats, width: float) -> Floats:
    """Smooth, and nowhere below them."""
    reach = max(round(width), 1)
    peaks = ndimage.maximum_filter1d(values, 2 * reach + 1, mode="nearest")
    result: Floats = ndimage.gaussian_filter1d(peaks, reach / 2.2, mode="nearest", radius=reach)
    return result


def bridged(values: Floats, known: Flags, fade: float) -> Floats:
    """(frames, k) as they are where known. In a gap, each edge's value eases out over `fade`."""
    result = np.where(known[:, None], values, 0.0)
    for gap in runs(~known):
        count = gap.stop - gap.start
        for edge, outward in ((gap.start - 1, 1), (gap.stop, -1)):
            if 0 <= edge < len(known):
                inner = edge - outward
                slope = (
                    values[edge] - values[inner] if 0 <= inner < len(known) and known[inner] else 0
                )
                closed = gap.start > 0 and gap.stop < len(known)
                reach = min(fade, count + 1) if closed else fade
                steps = np.arange(1, count + 1)[::outward, None]
                left = np.maximum(1 - steps / reach, 0)
                result[gap] += values[edge] * left**2 * (3 - 2 * left) + slope * steps * left**6
    return result
