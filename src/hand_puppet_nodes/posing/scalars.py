"""The curve of a scalar channel, such as a field of view or an expression."""

from bisect import bisect_right

import numpy as np

from hand_puppet_nodes.geometry.vectors import clamp, smoothstep
from hand_puppet_nodes.posing.key import AUTO, EASED, LINEAR, STEPPED, Key
from hand_puppet_nodes.posing.slopes import slope_between

_INSTANT = 1e-4  # frames


class ScalarCurve:
    def __init__(self, name: str, keys: list[Key]) -> None:
        """`keys` are those that have a value for the channel `name`."""
        self.frames, self.values = [k.frame for k in keys], [k.values[name] for k in keys]
        self.tangents = [key.tangent(name) for key in keys]
        lengths = np.diff(self.frames, prepend=self.frames[0], append=self.frames[-1])
        chords = np.r_[0, np.diff(self.values) / lengths[1:-1], 0]
        slopes = slope_between(chords[:-1], chords[1:], lengths[:-1], lengths[1:]).tolist()
        for place, (one, slope) in enumerate(zip(self.tangents, slopes, strict=True)):
            if one.kind == AUTO:
                self.tangents[place] = one._replace(into=slope, out_of=slope)

    def at(self, frame: float) -> float:
        before = max(bisect_right(self.frames, frame), 1) - 1
        after, (kind, _, out_of) = min(before + 1, len(self.frames) - 1), self.tangents[before]
        length, start = self.frames[after] - self.frames[before], self.values[before]
        fraction = clamp((frame - self.frames[before]) / max(length, 1), 0, 1)
        rise = self.values[after] - start
        if kind in (STEPPED, LINEAR):
            return start + rise * fraction * (kind == LINEAR)
        bend = (1 - fraction) * out_of * (kind != EASED) - fraction * self.tangents[after].into
        return start + rise * smoothstep(fraction, 0, 1) + fraction * (1 - fraction) * length * bend

    def kind_at(self, frame: float) -> str:
        return self.tangents[max(bisect_right(self.frames, frame), 1) - 1].kind

    def slopes(self, frame: float) -> tuple[float, float]:
        """The slopes into and out of a frame, ignoring any stepped jump."""
        a, b, c, d = (self.at(frame + step * _INSTANT) for step in (-2, -1, 1, 2))
        return (b - a) / _INSTANT, (d - c) / _INSTANT
