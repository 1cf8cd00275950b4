"""The fewest keys that hold a tolerance, as the shortest path from the first frame to the last."""

from itertools import pairwise

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, allocates_nothing, kernel
from hand_puppet_nodes.motion.clip import Progress
from hand_puppet_nodes.motion.keys.fitter import Fitter, limits
from hand_puppet_nodes.motion.keys.fitting import Limits, Problem, fit
from hand_puppet_nodes.motion.keys.ranked import split_worst

_FAVOUR = 0.2  # of a key's cost, let off for the most telling frames
_CANDIDATES = 24  # in a greedy span, at most; this keeps the time in step with the clip's length
_FRAMES_A_KEY, _FEWEST_FRAMES = 40, 1000  # that a count is chosen from, as long spans are slow
_HOPELESS = 1.6  # times the limit: a span that strays so far does not fit when it is longer


def fewest(
    fitter: Fitter, allowed: Indices, salience: Floats, tolerance: float, progress: Progress
) -> Indices:
    """The fewest keys among the `allowed` frames, which include the first and the last."""
    bounds = limits(tolerance)
    greedy = _greedy(fitter.problem, bounds, allowed)
    chosen = [greedy]
    for first, last in pairwise(greedy.tolist()):
        chosen.append(np.arange(first, last, (last - first) // _CANDIDATES + 1))
        telling = first + np.flatnonzero(salience[allowed[first:last]])
        chosen.append(telling[np.argsort(-salience[allowed[telling]])[: _CANDIDATES // 3]])
    places = np.unique(np.concatenate(chosen))
    frames, marks = allowed[places], np.searchsorted(places, greedy)
    # A span reaches back through two greedy ones at most, and a greedy one is always allowed.
    spans = np.searchsorted(marks, np.arange(len(places)))
    earliest, fallback = marks[np.maximum(spans - 3, 0)], np.full(len(places), -1)
    fallback[marks[1:]] = marks[:-1]
    costs, links = 1 - _FAVOUR * salience[frames], np.zeros(len(frames), np.int64)
    totals, given_up = np.r_[0.0, np.full(len(frames) - 1, np.inf)], np.zeros(len(frames), np.int64)
    search = totals, links, given_up, np.full(len(frames), -1)
    for start in range(1, len(frames), 2000):
        progress(start / len(frames))
        ends = np.arange(start, min(start + 2000, len(frames)))
        _link(fitter.problem, bounds, frames, costs, earliest, fallback, ends, search)
    path = [len(frames) - 1]
    while path[-1]:
        path.append(int(links[path[-1]]))
    return frames[path[::-1]]


def around(fitter: Fitter, keys: list[int], tolerance: float) -> Indices:
    """These keys, with the fewest others between them that hold the tolerance."""
    salience, spans = np.zeros(len(fitter.motion.times)), pairwise(sorted(set(keys)))
    found = [
        fewest(fitter, np.arange(a, b + 1), salience, tolerance, lambda _: None) for a, b in spans
    ]
    return np.unique(np.concatenate(found))


def best(
    fitter: Fitter, allowed: Indices, salience: Floats, count: int, progress: Progress
) -> tuple[Indices, float]:
    """The best `count` keys, and the smallest tolerance that they can hold."""
    if len(allowed) > (enough := max(_FRAMES_A_KEY * count, _FEWEST_FRAMES)):
        some = np.linspace(0, len(allowed) - 1, enough).round().astype(np.int64)
        favour = np.maximum.reduceat(salience[allowed], some)
        found, held = best(fitter.only(allowed[some]), np.arange(enough), favour, count, progress)
        return allowed[some[found]], held
    low, high = 1e-5, 100.0
    while high > 1.05 * low:  # roughly, by the quick method
        middle = (low * high) ** 0.5
        fits = len(_greedy(fitter.problem, limits(middle), allowed)) <= count
        low, high = (low, middle) if fits else (middle, high)
    keys, low = allowed[_greedy(fitter.problem, limits(high), allowed)], 0.6 * high
    for attempt in range(rounds := 5):
        progress(attempt / rounds)
        middle = (low * high) ** 0.5
        found = fewest(fitter, allowed, salience, middle, lambda _: None)
        low, high, keys = (low, middle, found) if len(found) <= count else (middle, high, keys)
    keys = keys if len(keys) <= count else allowed[[0, -1]]
    return split_worst(fitter, allowed, keys, high, count), high


@kernel
def _greedy(problem: Problem, bounds: Limits, allowed: Indices) -> Indices:
    """Greedy keys, as indices into `allowed`. Each is as far as it can be from the one before."""
    keys, count, stride = np.zeros(len(allowed), np.int64), 1, 4
    while keys[count - 1] < len(allowed) - 1:
        first = keys[count - 1]
        fits, fails = first + 1, len(allowed)
        while fails - fits > 1:
            trial = (fits + fails) // 2
            if fails == len(allowed):
                trial = min(max(first + stride, 2 * fits - first), fails - 1)
            if fit(problem, bounds, allowed[first], allowed[trial], 1.0) <= 1.0:
                fits = trial
            else:
                fails = trial
        keys[count], count, stride = fits, count + 1, fits - first
    return keys[:count]


@kernel
@allocates_nothing
def _link(
    problem: Problem,
    bounds: Limits,
    frames: Indices,
    costs: Floats,
    earliest: Indices,
    fallback: Indices,
    ends: Indices,
    search: tuple[Floats, Indices, Indices, Indices],
) -> None:
    """Links each of the `ends` to the cheapest earlier key from which a span to it fits."""
    totals, links, given_up, tried = search
    for end in ends:
        while totals[end] == np.inf:
            start = -1
            for other in range(end - 1, earliest[end] - 1, -1):
                open_to_it = tried[other] != end and (given_up[other] < 2 or other == fallback[end])
                if open_to_it and totals[other] < (np.inf if start < 0 else totals[start]):
                    start = other
            if start < 0:
                break
            tried[start], error = end, 0.0
            if start != fallback[end]:
                error = fit(problem, bounds, frames[start], frames[end], 1.0)
            given_up[start] += error > _HOPELESS
            if error <= 1.0:
                totals[end], links[end] = totals[start] + costs[end], start
