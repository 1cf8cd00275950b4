"""Low-pass filters over a vector of channels. NaN marks a channel that is not seen."""

import math
from collections import deque

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel


class MovingAverage:
    def __init__(self, count: int) -> None:
        self._window: deque[Floats] = deque(maxlen=count)

    def step(self, values: Floats, dt: float) -> Floats:
        self._window.append(values.copy())
        window = np.array(self._window)
        counts = np.maximum(np.isfinite(window).sum(axis=0), 1)
        return np.where(np.isnan(values), np.nan, np.nansum(window, axis=0) / counts)


class OneEuro:
    """Casiez, Roussel and Vogel's filter: smooth when still, and with little lag when fast.

    `cutoff` is in hertz at rest; `gains` adds hertz per unit of each channel's speed.
    """

    def __init__(self, cutoff: float, gains: Floats) -> None:
        self._cutoff, self._gains = cutoff, gains
        self._values = np.full(len(gains), np.nan)
        self._speeds = np.zeros(len(gains))

    def step(self, values: Floats, dt: float) -> Floats:
        _one_euro(self._values, self._speeds, values, dt, self._cutoff, self._gains)
        return self._values.copy()


@kernel
def _one_euro(
    smooth: Floats, speeds: Floats, values: Floats, dt: float, cutoff: float, gains: Floats
) -> None:
    omega_dt = 2.0 * math.pi * dt
    for channel in range(len(values)):
        change = values[channel] - smooth[channel]
        if math.isnan(change):
            smooth[channel], speeds[channel] = values[channel], 0.0
        elif dt > 0.0:
            speeds[channel] += (change / dt - speeds[channel]) * omega_dt / (omega_dt + 1.0)
            rate = omega_dt * (cutoff + gains[channel] * abs(speeds[channel]))
            smooth[channel] += change * rate / (rate + 1.0)
