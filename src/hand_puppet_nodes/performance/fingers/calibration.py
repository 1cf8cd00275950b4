"""Fitting a hand's knuckles, bone lengths and marker positions to a take, all at once.

Each parameter is in standard deviations from an average hand, which is the prior for whatever the
take does not show.
"""

from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import from_rotation_vector, multiply, rotate
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.geometry.vectors import FORWARD, LEFT, UP, vec
from hand_puppet_nodes.performance.fingers.anatomy import LEAST, MOST, USUAL, Habit
from hand_puppet_nodes.performance.fingers.cluster import into, locate
from hand_puppet_nodes.performance.fingers.fitting import NOISE, fit_frames
from hand_puppet_nodes.performance.fingers.shape import HandShape, posed
from hand_puppet_nodes.performance.fingers.tracking import with_neighbours
from hand_puppet_nodes.performance.hands.model import BONES, ROOTS

# The parameters: the palm's rotation and position, the scale and the markers' height, which are
# shared, and then each finger's own.
_SHARED, _OWN = 8, 22
_COUNT = _SHARED + 5 * _OWN
_AXES = Rotation.from_euler(
    "ZYX", [(35, 28, -65), (5, 0, 0), (0, 0, 0), (-5, 0, 0), (-12, 0, 0)], degrees=True
).as_quat()
_PAD = (0.0, 0.0, 0.004)  # of flesh beyond the last bone
# Means and standard deviations of each marker's fraction of its bone, and of the cluster's middle.
_ALONG = np.array([(0.0, 0.6, 0.6, 0.75), (0.12, 0.3, 0.3, 0.2)])
_BACK = np.array([(-0.02, 0.0, 0.018), (0.025, 0.015, 0.008)])

_SAMPLES = 48
_WORTH = 6  # independent poses that a take counts for, against the average hand
_ENOUGH = 20  # frames to learn a habit from
_OUTLIER = 3 * NOISE
_LEEWAY, _OPEN_MIND = 5, 0.01  # weights of the take's covariance and the usual one, in a habit
_PRECISION = np.linalg.inv(USUAL.covariance)
_WHITEN = np.linalg.cholesky(_PRECISION).mT


@dataclass(frozen=True, eq=False)
class Calibration:
    """One performer's hand, as fitted to a take."""

    shape: HandShape
    habit: Habit
    scale: float  # of the average hand's
    cluster: Floats  # (markers, 3), in the palm's frame; NaN for unused markers
    misfit: float  # the fit's final cost, which is lower the better it explains the take


def calibrate(cluster: Floats, markers: Floats) -> Calibration:
    """Fits a hand to (frames, 5, 4, 3) markers, which are in the cluster's frame."""
    samples, known = markers[_varied(markers)], cluster[np.isfinite(cluster[:, 0])]
    fits = [_Fit(known, samples[:12], curl) for curl in (-0.8, 0.4, 1.6)]
    fit = min((one.improved(3) for one in fits), key=lambda one: one.cost)
    fit = fit.on(samples).improved(20)
    shape, scale = _shape(fit.numbers)
    cluster = fit.in_palm(cluster[None], fit.numbers)[0]
    return Calibration(shape, fit.habit(markers), scale, cluster, fit.cost)


def _varied(markers: Floats) -> list[int]:
    """A sample of frames that differ as much as possible, starting with the most typical."""
    step = len(markers) // 1000 + 1
    flat = markers[::step].reshape(-1, 60)
    hidden = np.isnan(flat)
    flat = np.nan_to_num(flat - np.nansum(flat, axis=0) / np.maximum((~hidden).sum(axis=0), 1))
    flat = np.hstack([flat, 0.005 * hidden])
    chosen, apart = [int((flat**2).sum(axis=1).argmin())], np.full(len(flat), np.inf)
    while len(chosen) < min(_SAMPLES, len(flat)):
        apart = np.minimum(apart, ((flat - flat[chosen[-1]]) ** 2).sum(axis=1))
        # Every other frame is chosen by time alone, or the extremes would pass for the usual.
        by_clock = int(len(chosen) * 0.309 % 1 * len(flat))
        chosen.append(by_clock if len(chosen) % 2 else int(apart.argmax()))
    return [step * frame for frame in chosen]


def _shape(numbers: Floats) -> tuple[HandShape, float]:
    """The hand, and its scale, that these parameters describe."""
    own, scale = numbers[_SHARED:].reshape(5, _OWN), float(np.exp(0.1 * numbers[6]))
    looser = np.array([3.0, 1, 1, 1, 1])[:, None]  # thumbs differ most
    roots = scale * ROOTS + 0.0025 * looser * own[:, :3]
    # In plain floats, which for so few are ten times as fast as scipy's rotations.
    tilts = map(from_rotation_vector, (0.07 * looser * own[:, 3:6]).tolist())
    axes = np.array([*map(multiply, _AXES.tolist(), tilts)])
    lengths = scale * (BONES + _PAD) * np.exp(0.04 * own[:, 6:7] + 0.05 * own[:, 7:10])
    places, bones = own[:, 10:].reshape(5, 4, 3), lengths[:, [0, 0, 1, 2]]
    offsets = 0.002 * places + (0, 0, 0.009 + 0.005 * numbers[7])
    offsets[..., 0] = bones * (_ALONG[0] + _ALONG[1] * places[..., 0])
    return HandShape(roots, axes, lengths, offsets), scale


class _Fit:
    """Levenberg-Marquardt on the hand's parameters, with each frame's angles projected out."""

    def __init__(self, cluster: Floats, samples: Floats, curl: float) -> None:
        self._cluster, self.numbers = cluster, np.zeros(_COUNT)
        angles = USUAL.mean * (1 + curl)
        guess = posed(_shape(self.numbers)[0], angles[None]).markers.reshape(20, 3)
        counts = np.isfinite(samples).sum(axis=0)
        usual = np.nansum(samples, axis=0) / np.where(counts, counts, np.nan)
        found = np.vstack([usual.reshape(20, 3), *[np.zeros(3)] * 3])
        self._palm = locate(np.vstack([guess, *[_BACK[0]] * 3]), found[None])
        self._start = angles
        self.on(samples)

    def on(self, samples: Floats) -> "_Fit":
        self._samples, self._weight = samples, np.sqrt(_WORTH / len(samples))
        start = np.tile(self._start, (len(samples), 1, 1))
        self._angles, self.cost = self._settled(self.numbers, start)
        return self

    def in_palm(self, points: Floats, numbers: Floats) -> Floats:
        rotation = from_rotation_vector(vec(numbers))
        rows = np.array([rotate(rotation, axis) for axis in (FORWARD, LEFT, UP)])
        flat = into(points.reshape(1, -1, 3), *self._palm) @ rows + 0.1 * numbers[3:6]
        return np.reshape(flat, points.shape)

    def improved(self, rounds: int) -> "_Fit":
        damping = 1.0
        for _ in range(rounds):
            matrix, gradient, before = *self._normal_equations(), self.cost
            for _ in range(6):
                step = np.linalg.solve(matrix + damping * np.eye(_COUNT), gradient)
                numbers = self.numbers - step
                angles, cost = self._settled(numbers, self._angles)
                damping *= 0.3 if cost < self.cost else 8
                if cost < self.cost:
                    self.numbers, self._angles, self.cost = numbers, angles, cost
                    break
            if before - self.cost < 1e-3 * before:
                break
        return self

    def habit(self, markers: Floats) -> Habit:
        """The performer's usual angles. A finger's covariance is learnt only from two markers."""
        markers = markers[:: len(markers) // 400 + 1]
        angles = np.tile(np.median(self._angles, axis=0), (len(markers), 1, 1))
        targets = self.in_palm(markers, self.numbers)
        fit_frames(_shape(self.numbers)[0], USUAL.mean, _PRECISION, targets, angles)
        counts = np.isfinite(markers[:, :, 1:, :1]).sum(axis=2)
        seen = (counts > 0).sum(axis=0)
        usual = ((angles - USUAL.mean) * (counts > 0)).sum(axis=0) / np.maximum(seen, 1)
        covariance = USUAL.covariance.copy()
        for finger, told in enumerate(counts[..., 0].T >= 2):
            if told.sum() >= _ENOUGH:
                variety = np.cov(angles[told, finger].T)
                covariance[finger] = _LEEWAY * variety + _OPEN_MIND * covariance[finger]
        return Habit(USUAL.mean + with_neighbours(usual, seen[:, 0] >= _ENOUGH), covariance)

    def _settled(self, numbers: Floats, angles: Floats) -> tuple[Floats, float]:
        angles, targets = angles.copy(), self.in_palm(self._samples, numbers)
        fit_frames(_shape(numbers)[0], USUAL.mean, _PRECISION, targets, angles)
        misses = (self._misses(numbers, angles) ** 2).sum(axis=3)
        cost = (np.log1p(misses / _OUTLIER**2).sum()) * (_OUTLIER / NOISE) ** 2
        cost += (self._oddness(angles) ** 2).sum()
        return angles, float(self._weight**2 * cost + (self._doubts(numbers) ** 2).sum())

    def _misses(self, numbers: Floats, angles: Floats) -> Floats:
        misses = posed(_shape(numbers)[0], angles).markers
        misses -= self.in_palm(self._samples, numbers)
        misses[np.isnan(misses)] = 0.0
        return misses

    def _oddness(self, angles: Floats) -> Floats:
        """The residuals of the angles against their prior."""
        return np.asarray(_WHITEN @ (angles - USUAL.mean)[..., None], float)

    def _doubts(self, numbers: Floats) -> Floats:
        """The residuals of the hand's parameters against their prior."""
        back = self.in_palm(self._cluster, numbers)
        middle = (back.mean(axis=0) - _BACK[0]) / _BACK[1]
        return np.concatenate([middle, (back[:, 2] - back[:, 2].mean()) / 0.012, numbers[6:]])

    def _normal_equations(self) -> tuple[Floats, Floats]:
        numbers, angles, tiny = self.numbers, self._angles, 1e-6
        misses, count = self._misses(numbers, angles), len(angles)
        trust = 1 / NOISE / np.sqrt(1 + (misses**2).sum(axis=3, keepdims=True) / _OUTLIER**2)

        def slopes(others: list[Floats]) -> Floats:
            changes = [(trust * (other - misses)).reshape(count, 5, 12) for other in others]
            return np.asarray(np.stack(changes, axis=3) / tiny)

        # No finger's own numbers move another finger, so all five are nudged at once.
        starts = range(_SHARED, _COUNT, _OWN)
        columns = np.array([[*range(_SHARED), *range(start, start + _OWN)] for start in starts])
        nudges = [tiny * np.isin(np.arange(_COUNT), column) for column in columns.T]
        by_number = slopes([self._misses(numbers + nudge, angles) for nudge in nudges])
        by_angle = slopes([self._misses(numbers, angles + nudge) for nudge in tiny * np.eye(5)])
        stuck = 1e12 * ((angles <= LEAST) | (angles >= MOST))[..., None] * np.eye(5)
        mixed = by_angle.mT @ by_number
        answers = np.linalg.solve(by_angle.mT @ by_angle + _PRECISION + stuck, mixed)
        blocks = (by_number.mT @ by_number - mixed.mT @ answers).sum(axis=0)
        pulls = (by_number.mT @ (trust * misses).reshape(count, 5, 12, 1)).sum(axis=0)[..., 0]

        doubts = self._doubts(numbers)
        by_doubt = np.eye(len(doubts), _COUNT, _COUNT - len(doubts))
        nudged = np.array([self._doubts(numbers + nudge) for nudge in nudges[:6]])
        by_doubt[:, :6] = (nudged - doubts).T / tiny
        matrix, gradient = by_doubt.T @ by_doubt, by_doubt.T @ doubts
        for column, block, pull in zip(columns, blocks, pulls, strict=True):
            matrix[np.ix_(column, column)] += self._weight**2 * block
            gradient[column] += self._weight**2 * pull
        return matrix, gradient
