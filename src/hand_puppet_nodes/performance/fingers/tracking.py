"""Tracking fingers from frame to frame, with no jump when a marker is hidden or reappears."""

import math

import numpy as np
from scipy.signal import lfilter

from hand_puppet_nodes.geometry.compiled import Flags, Floats, kernel
from hand_puppet_nodes.performance.fingers.anatomy import BASE, LEAST, MOST, TIP, Habit
from hand_puppet_nodes.performance.fingers.fitting import fit_finger
from hand_puppet_nodes.performance.fingers.shape import HandShape, posed

# The weight on a finger's last angles. It delays a marker on a 40 mm lever by only 1 ms, but stops
# pops in a nearly straight finger, whose tip hardly shows how bent it is.
_INERTIA = 1.6
_BLEND = 0.08  # seconds over which a jump is spread


class FingerTracker:
    """Fits one hand's fingers to the `used` markers, starting from their last angles."""

    def __init__(self, shape: HandShape, habit: Habit, used: Flags) -> None:
        self._shape, self._used, self._mean = shape, used, habit.mean
        self._precision = np.linalg.inv(habit.covariance)
        self._bases = posed(shape, habit.mean[None]).markers[0, :, BASE]
        self._angles, self._owed = habit.mean.copy(), np.zeros((1, 5, 8))
        self._last: tuple[Floats, Flags] | None = None

    def follow(self, markers: Floats, dt: float) -> tuple[Floats, Floats]:
        """The angles and the roots' offsets, for (frames, 5, 4, 3) markers in the palm's frame."""
        seen = np.isfinite(markers[..., 0])
        # While a tip of the set is hidden, that finger's other markers stand in.
        tipless = self._used[:, TIP:] & ~seen[..., TIP:]
        seen &= self._used | (tipless & (np.arange(4) != BASE))
        before = np.concatenate([self._last[1] if self._last else ~seen[:1], seen[:-1]])
        changed, led = (seen != before).any(axis=2), seen[..., 1:].sum(axis=2) > 0

        offsets = with_neighbours(markers[:, :, BASE] - self._bases, seen[..., BASE])
        targets = np.where(seen[..., None], markers - offsets[:, :, None], np.nan)
        inertias = np.where(changed, 0.0, _INERTIA / dt)
        angles = _fit(self._shape, self._mean, self._precision, targets, inertias, self._angles)
        angles = self._mean + with_neighbours(angles - self._mean, led)

        values = np.concatenate([angles, offsets], axis=2)
        jumps = np.diff(values, axis=0, prepend=self._last[0] if self._last else values[:1])
        jumps *= (changed | (~led & changed.any(axis=1, keepdims=True)))[..., None]
        self._last = values[-1:], seen[-1:]
        values = values + self._spread(jumps, seen[..., TIP] & ~before[..., TIP], dt)
        return np.clip(values[..., :5], LEAST, MOST), values[..., 5:]

    def _spread(self, jumps: Floats, tip_shows: Flags, dt: float) -> Floats:
        """Offsets that ease each jump: over the frames before a tip reappears, or else after it."""
        keep = math.exp(-dt / _BLEND)
        early = jumps[1:] * tip_shows[1:, :, None]
        late = np.concatenate([jumps[:1], jumps[1:] - early])
        spread, self._owed = lfilter([-keep], [1, -keep], late, axis=0, zi=self._owed)
        if len(early):
            spread[:-1] += lfilter([keep], [1, -keep], early[::-1], axis=0)[::-1]
        return np.asarray(spread)


@kernel
def _fit(
    shape: HandShape,
    mean: Floats,
    precision: Floats,
    targets: Floats,
    inertias: Floats,
    last: Floats,
) -> Floats:
    angles = np.empty((len(targets), 5, 5))
    for frame in range(len(targets)):
        for finger in range(5):
            at, habit = (frame, finger), (mean[finger], precision[finger])
            fit_finger(shape, finger, *habit, targets[at], last[finger], inertias[at])
            for column in range(5):
                angles[frame, finger, column] = last[finger, column]
    return angles


def _weights(known: tuple[int, ...]) -> Floats:
    weights, fingers = np.diag(np.array(known, float)), np.flatnonzero(known[1:]) + 1
    for source in fingers:
        weights[1:, source] = np.interp(range(1, 5), fingers, fingers == source)
    return weights


_WEIGHTS = np.array([_weights(known) for known in np.ndindex(2, 2, 2, 2, 2)])


def with_neighbours(values: Floats, known: Flags) -> Floats:
    """Interpolates unknown fingers between `known` ones, by the paper's equation 2.

    The thumb has no neighbour, and is 0 when unknown.
    """
    return np.asarray(_WEIGHTS[known @ (16, 8, 4, 2, 1)] @ np.where(known[..., None], values, 0.0))
