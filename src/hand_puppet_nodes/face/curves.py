"""Channels over time: sampled on every frame, and reduced to the frames that matter."""

from array import array
from collections.abc import Iterable, Mapping

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.face import Values

Columns = Mapping[str, Floats]  # each channel's value on every frame


class Collector:
    """Gathers frames of values into columns. A channel is 0 on the frames that lack it."""

    def __init__(self) -> None:
        self._columns: dict[str, array[float]] = {}
        self._count = 0

    def add(self, values: Values) -> None:
        for name, value in values.items():
            if (column := self._columns.get(name)) is None:
                column = self._columns[name] = array("f")
            if missed := self._count - len(column):
                column.frombytes(bytes(4 * missed))
            column.append(value)
        self._count += 1

    def columns(self) -> dict[str, Floats]:
        return {
            name: np.pad(np.array(column, np.float32), (0, self._count - len(column)))
            for name, column in self._columns.items()
        }


def columns_of(frames: Iterable[Values]) -> dict[str, Floats]:
    collector = Collector()
    for values in frames:
        collector.add(values)
    return collector.columns()


def frames_of(columns: Columns, count: int) -> list[dict[str, float]]:
    rows = np.column_stack([*columns.values()]).tolist() if columns else [()] * count
    return [dict(zip(columns, row, strict=True)) for row in rows]


def resampled(columns: Columns, times: Floats, wanted: Floats) -> dict[str, Floats]:
    return {name: np.interp(wanted, times, one).astype(np.float32) for name, one in columns.items()}


def corners(times: Floats, values: Floats, tolerance: float) -> list[int]:
    """The frames that Douglas-Peucker simplification keeps, for an error of `tolerance`."""
    values = values.reshape(len(times), -1)
    kept, spans = {0, len(times) - 1}, [(0, len(times) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first > 1:
            fraction = (times[first:last] - times[first]) / max(times[last] - times[first], 1e-12)
            line = values[first] + fraction[:, None] * (values[last] - values[first])
            errors = abs(values[first:last] - line).max(axis=1)
            if errors.max() > tolerance:
                # Take the middle of equal corners, or a long row of blinks would take O(n²).
                sharp = np.flatnonzero(errors >= max(0.98 * errors.max(), tolerance))
                kept.add(worst := first + int(sharp[len(sharp) // 2]))
                spans += [(first, worst), (worst, last)]
    return sorted(kept)
