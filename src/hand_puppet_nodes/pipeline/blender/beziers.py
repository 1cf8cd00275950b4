"""Fitting cubic curves to samples through given keys, with more keys only where they are needed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices
from hand_puppet_nodes.geometry.easing import eased

_BETWEEN = 0.01  # how much a sample between two frames counts, beside one on a frame
_HINT = 1e-12  # how much the samples' own slope at a key counts
# Blender scales a quaternion to length 1, so that length counts for little; or next to nothing,
# which finds the very curve that the samples were scaled from.
_LENGTH_WEIGHTS, _FARTHEST_FROM_1 = (1e-3, 1e-9), 0.5


@dataclass(frozen=True, eq=False)
class SampledProperty:
    """A property with a few components, sampled `steps` times a frame."""

    values: Floats  # (samples, k)
    steps: int
    distances: Callable[[Floats, Floats], Floats]  # how far one row is from another, in effect
    is_quaternion: bool = False


class Spline(NamedTuple):
    keys: Indices  # of the samples
    slopes: Floats  # (spans, 2, k), for a frame: out of a key, and into the next
    stepped: Flags  # (spans,)
    errors: Floats  # (samples,), but 0 between frames


def through(channel: SampledProperty, keys: Indices, still: float) -> Spline:
    """Fits a spline with these keys.

    A span is a step if it stays within `still` of its first key.
    """
    values, spans = channel.values, _spans(keys, len(channel.values))
    drift = channel.distances(values, values[keys[spans]])
    holds = (np.maximum.reduceat(drift[:-1], keys[:-1]) <= still) & (np.diff(keys) > 1)
    jumps = channel.distances(values[keys[1:]], values[keys[:-1]]) > 10 * still
    stepped = holds & (holds & jumps).any()
    weights = _LENGTH_WEIGHTS[: 1 + (channel.steps > 1)] if channel.is_quaternion else (1.0,)
    (slopes, errors), *others = (_fitted(channel, keys, spans, weight) for weight in weights)
    for its_slopes, its_errors in others:
        worst, its_worst = (np.maximum.reduceat(one, keys[:-1]) for one in (errors, its_errors))
        is_better = (its_worst < worst) & (worst > still)
        slopes[is_better] = its_slopes[is_better]
        errors = np.where(is_better[spans], its_errors, errors)
    slopes[stepped] = 0
    errors[stepped[spans] | (np.arange(len(values)) % channel.steps > 0)] = 0
    errors[keys] = 0
    return Spline(keys, slopes, stepped, errors)


def refined(channel: SampledProperty, spline: Spline, still: float, tolerance: float) -> Spline:
    """Adds keys until no frame's error is over `tolerance`.

    A span is split at its worst frame, or as near to that as the span's middle half allows.
    """
    while (strays := np.maximum.reduceat(spline.errors, spline.keys[:-1]) > tolerance).any():
        added = []
        for first, last in zip(spline.keys[:-1][strays], spline.keys[1:][strays], strict=True):
            margin = (last - first) // channel.steps // 4 * channel.steps
            added.append(
                np.clip(first + spline.errors[first:last].argmax(), first + margin, last - margin)
            )
        spline = through(channel, np.union1d(spline.keys, added), still)
    return spline


def _spans(keys: Indices, count: int) -> Indices:
    return np.minimum(np.searchsorted(keys, np.arange(count), "right") - 1, len(keys) - 2)


def _fitted(
    channel: SampledProperty, keys: Indices, spans: Indices, length: float
) -> tuple[Floats, Floats]:
    """Fits each span's slopes by least squares. Returns them, and each sample's error."""
    values, width = channel.values, channel.values.shape[1]
    samples, lengths = np.arange(len(values)), np.diff(keys)
    fractions = (samples - keys[spans]) / lengths[spans]
    starts, ends = values[keys[spans]], values[keys[spans + 1]]
    level = starts + eased(fractions)[:, None] * (ends - starts)
    bends = np.column_stack([fractions * (1 - fractions) ** 2, fractions**2 * (fractions - 1)])
    metrics = np.eye(width) - (1 - length) * values[:, :, None] * values[:, None]
    metrics *= np.where(samples % channel.steps, _BETWEEN, 1.0)[:, None, None]
    products = np.einsum("sa,sb,sij->saibj", bends, bends, metrics).reshape(
        -1, 2 * width, 2 * width
    )
    pulls = bends[:, :, None] * np.einsum("sij,sj->si", metrics, values - level)[:, None]
    own = np.gradient(values, axis=0)
    hints = np.hstack([own[keys[:-1]], own[keys[1:]]]) * lengths[:, None]
    hint = _HINT * length if length < _LENGTH_WEIGHTS[0] else _HINT
    normal = np.add.reduceat(products, keys[:-1]) + hint * np.eye(2 * width)
    wanted = np.add.reduceat(pulls.reshape(len(values), -1), keys[:-1]) + hint * hints
    tangents = np.linalg.solve(normal, wanted[..., None]).reshape(-1, 2, width)
    played = level + np.einsum("sa,sai->si", bends, tangents[spans])
    errors = channel.distances(played, values)
    if channel.is_quaternion:  # it fits, but only by swinging wide
        is_wild = abs(np.linalg.norm(played, axis=1) - 1) > _FARTHEST_FROM_1
        errors[np.logical_or.reduceat(is_wild, keys[:-1])[spans]] = np.inf
    return tangents / (lengths / channel.steps)[:, None, None], errors
