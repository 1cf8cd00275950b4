"""Puts a table's rows on the frames of one even rate."""

from dataclasses import replace

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.markers.capture import MarkerCapture, check_size
from hand_puppet_nodes.geometry.compiled import Floats

_TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_LONGEST_STEP = 0.5  # seconds; a longer one is taken to be in a smaller unit
_JITTER = 0.1  # of a frame: rows as near as this to even frames are not resampled
_LONGEST_BRIDGE = 1.9  # frames: resampling invents nothing between rows that are farther apart


def in_seconds(times: Floats, unit: str) -> tuple[Floats, tuple[str, ...]]:
    """Converts times to seconds from the first row.

    Also returns a note if the unit was inferred.
    """
    times = times - times[:1]
    if unit or len(times) < 2:
        return times * _TIME_UNITS.get(unit.replace("milliseconds", "ms"), 1.0), ()
    step = np.median(np.diff(times))
    unit = next((name for name, size in _TIME_UNITS.items() if step * size <= _LONGEST_STEP), "s")
    note = f"times are taken to be in {unit}, from their steps"
    return times * _TIME_UNITS[unit], () if unit == "s" else (note,)


def on_even_frames(capture: MarkerCapture) -> MarkerCapture:
    """Puts rows on even frames, with gaps for missing ones.

    With no times or rate, the rate is 0.
    """
    if len(capture.points) < 2:
        return capture
    times, frames = capture.times, capture.frames
    times = None if times is None else times.round(12)  # or a step may be too small to divide by
    if times is not None and not times.any():  # a column that was never filled in
        times = None
    if times is None:
        return capture if frames is None else _by_number(capture, frames)
    _require_order(times, "time", strictly=False)
    steps = np.diff(times)
    counts = [] if frames is None or (np.diff(frames) < 1).any() else [frames - frames[0]]
    if steps.all():
        counts.append(np.r_[0, np.cumsum(np.maximum(np.rint(steps / _usual(steps)), 1))])
    else:  # rounded more coarsely than the frames come
        counts.append(np.arange(len(times), dtype=float))
    for count in counts:
        if rate := _even_rate(times, count, capture.rate):
            return _by_number(replace(capture, rate=rate), count)
    _require_order(times, "time", strictly=True)
    return _resampled(capture, times)


def _usual(steps: Floats) -> float:
    middle = np.quantile(steps, 0.5, method="lower")
    return float(steps[steps < 1.6 * middle].mean())


def _even_rate(times: Floats, count: Floats, stated: float) -> float:
    """The simplest rate at which frames `count` fall on the rounded `times`, or else 0."""
    digits = next((n for n in range(7) if np.allclose(times.round(n), times, 0, 1e-7)), 7)
    fitted = float(count @ count / (count @ times))
    rounding = 1.001 * 10.0**-digits
    slowest = 0 if np.diff(times).all() else 1.05 / rounding  # at which two rows can share a time
    for rate in (stated, round(fitted), round(fitted, 2), fitted):
        if rate > slowest and np.ptp(times - count / rate) < max(rounding, _JITTER / rate):
            return float(rate)
    return 0.0


def _require_order(values: Floats, name: str, strictly: bool) -> None:
    steps = np.diff(values)
    for row in np.flatnonzero(steps <= 0 if strictly else steps < 0)[:1]:
        raise PuppetError(
            f"the {name} does not advance from row {row + 1} to row {row + 2} of its numbers; "
            "sort the rows, and keep one of each"
        )


def _by_number(capture: MarkerCapture, frames: Floats) -> MarkerCapture:
    _require_order(np.rint(frames), "frame number", strictly=True)
    check_size(float(np.ptp(frames)) / float(np.diff(np.rint(frames)).min()), len(capture.labels))
    count = (np.rint(frames) - np.rint(frames[0])).astype(int)
    stride = int(np.gcd.reduce(count)) if capture.rate else 1  # an export of every nth frame
    count //= stride
    check_size(int(count[-1]) + 1, len(capture.labels))
    points = np.full((count[-1] + 1, *capture.points.shape[1:]), np.nan)
    points[count] = capture.points
    missing = len(points) - len(count)
    notes = (f"frames with no row are gaps: {missing}",) if missing else ()
    return replace(capture, points=points, rate=capture.rate / stride, notes=capture.notes + notes)


def _resampled(capture: MarkerCapture, times: Floats) -> MarkerCapture:
    rate = max(round(1 / _usual(np.diff(times))), 1)
    check_size(times[-1] * rate + 1, len(capture.labels))
    even = np.arange(int(times[-1] * rate + 1e-6) + 1) / rate
    before = np.clip(np.searchsorted(times, even, "right") - 1, 0, len(times) - 2)
    span = times[before + 1] - times[before]
    fraction = (even - times[before]) / span
    first, second = capture.points[before], capture.points[before + 1]
    points = first + fraction[:, None, None] * (second - first)
    points[span * rate > _LONGEST_BRIDGE] = np.nan
    # A row that falls on a frame needs no neighbour.
    for rows, distance in ((first, fraction), (second, 1 - fraction)):
        on_row = distance * span * rate < 1e-3
        points[on_row] = rows[on_row]
    note = f"the rows are unevenly timed, and were resampled at {rate} Hz"
    return replace(capture, points=points, rate=float(rate), notes=(*capture.notes, note))
