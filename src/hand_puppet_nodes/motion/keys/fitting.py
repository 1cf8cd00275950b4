"""The curves between two keys, and how far they stray from the frames that they replace.

Keys are the motion's own poses, and each has two slopes, so one span never affects another.
"""

import math
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import (
    Floats,
    Indices,
    allocates_nothing,
    fast_math,
    inlines_calls,
    kernel,
    portable,
)
from hand_puppet_nodes.geometry.lanes import (
    LANES,
    Lanes,
    Rows,
    across,
    greater,
    greatest,
    lanes,
    load,
    load_three,
    numbers,
    root,
    rows_from,
    spread,
    store,
    store_three,
    three_across,
)
from hand_puppet_nodes.geometry.quaternions import along_chord, multiply, quat
from hand_puppet_nodes.geometry.vectors import dot, sub
from hand_puppet_nodes.motion.keys.curves import CurveShape
from hand_puppet_nodes.motion.kinematics import POSITION, place

_CUBIC, _LINEAR, _EULER, _CUBIC_EULER = map(int, CurveShape)
_NEAR_MISS, _REFITS = 1.4, 5  # times the limit; and how often such a span is fitted again
_GAIN = 0.55  # of the near miss, that may be left after each of those fits
_ARC_GAP = 0.1  # radians over a chord cubed: twice the most that nlerp and slerp differ by
_KEPT_WEIGHT = 0.1  # by a frame that a fit happens to pass through


class Problem(NamedTuple):
    shape: int
    parents: Indices
    rest: Floats  # (n, 10)
    times: Floats
    knots: Floats  # the times, as a key holds them
    poses: Floats  # (frames, n, 10)
    world: Floats  # (frames, n, 7)
    columns: Indices  # (c, 2): the node and the column of each value that changes
    values: Floats  # (frames, c)
    given_columns: Indices  # (g, 2): as `columns`, for those that these keys do not hold,
    given: Floats  # and (frames, 2, g): their values, as Blender plays them and as specified
    weights: Floats  # (n,), of the square of each node's error
    tightening: Floats  # (frames,): the fraction of the tolerance that holds on each
    turning: Indices  # the nodes that turn
    levers: Floats  # for each of those, the radius at which its own rotation is measured
    reaches: Floats  # and the farthest that it carries anything; infinite if that is not known
    orders: Indices  # for Euler angles: each one's axes,
    angles: Floats  # and its (frames, 3) angles
    feet: Indices
    boxes: Floats  # (frames, feet, 6): the corners of the space that each must keep within
    # The rest is room for `fit` to work in.
    pose: Floats  # as in kinematics.py, with the values that never change
    matrices: Floats
    bends: Floats  # (2, 2, c): those of the last span that was fitted, and those on trial
    frame_weights: Floats  # (frames,), in the fit of the bends
    errors: Floats  # (frames,)


class Limits(NamedTuple):
    tolerance: float
    slack: float  # by which a planted foot may leave its box


@kernel
@allocates_nothing
def fit(problem: Problem, limits: Limits, first: int, last: int, enough: float) -> float:
    """Fits one span, and returns its worst error as a fraction of the limit.

    It may give up at an error that is over `enough`. A near miss is fitted again with more weight
    on the frames that strayed most (Lawson's method), and that fit is taken if it holds.
    """
    bends, again, weights = problem.bends[0], problem.bends[1], problem.frame_weights
    if not _is_cubic(problem):
        return _play_span(problem, limits, first, last, bends, max(enough, 1.0))
    for frame in range(first, last):
        weights[frame] = 1.0
    _bend(problem, first, last, bends)
    worst = _play_span(problem, limits, first, last, bends, max(enough, _NEAR_MISS))
    for refit in range(_REFITS if 1.0 < worst <= _NEAR_MISS else 0):
        for frame in range(first, last):
            weights[frame] *= problem.errors[frame] + _KEPT_WEIGHT
        _bend(problem, first, last, again)
        hope = 1.0 + (_NEAR_MISS - 1.0) * _GAIN ** (refit + 1)
        error = _play_span(problem, limits, first, last, again, hope)
        if error <= 1.0:
            _bend(problem, first, last, bends)
            return error
        if error > hope:
            break
    return worst


@portable
def _is_cubic(problem: Problem) -> bool:
    return problem.shape in (_CUBIC, _CUBIC_EULER)


@kernel
@allocates_nothing
@fast_math
@inlines_calls
def _play_span(
    problem: Problem, limits: Limits, first: int, last: int, bends: Floats, enough: float
) -> float:
    """Fills in each frame's error, until one is over `enough`, and returns the worst."""
    worst, end = 0.0, last - 1
    step = (end - first + LANES - 1) // LANES  # between lanes, so that a bad fit is found out soon
    # Programs differ in how they play straight lines, and the tolerance holds in each.
    for way in range(1 if _is_cubic(problem) else 2):
        for turn in range(step):
            frames = rows_from(first + 1 + (turn + step // 2) % step, step, end)
            _play(problem, first, last, frames, bends, way == 1)
            errors = _errors(problem, limits, frames)
            for lane in range(LANES):
                problem.errors[frames[lane]] = numbers(errors)[lane]
            worst = max(worst, greatest(errors))
            if worst > enough:
                return worst
        if enough == 1.0 and worst + _gap(problem, limits, first, last) <= 1.0:
            break
    return worst


@portable
def _gap(problem: Problem, limits: Limits, first: int, last: int) -> float:
    """A bound on how far the two ways of playing a span differ, as a fraction of the limit."""
    metres, tightest = 0.0 if problem.shape == _LINEAR else np.inf, 1.0
    for index in range(len(problem.turning)):
        node, poses, cosine = problem.turning[index], problem.poses, 0.0
        for column in range(3, 7):
            cosine += poses[first, node, column] * poses[last, node, column]
        chord = math.sqrt(abs(2.0 - 2.0 * abs(cosine)))
        metres += _ARC_GAP * chord**3 * (problem.reaches[index] + problem.levers[index])
    for frame in range(first, last):
        tightest = min(tightest, problem.tightening[frame])
    return metres / min(limits.tolerance * tightest, limits.slack)


@portable
def _bend(problem: Problem, first: int, last: int, bends: Floats) -> None:
    """Fills (2, c) with a and b in `line(s) + s (1 - s) (a (1 - s) + b s)`, by least squares."""
    values, weights = problem.values, problem.frame_weights
    start, end, early, late = values[first], values[last], bends[0], bends[1]
    for column in range(len(early)):
        early[column] = late[column] = 0.0
    aa, ab, bb = 1e-6, 0.0, 1e-6
    for frame in range(first + 1, last):
        fraction, row = _fraction(problem, first, last, frame), values[frame]
        # Chebyshev's weight, which brings least squares near to the least worst error.
        weight = weights[frame] / math.sqrt(fraction * (1.0 - fraction) + 0.01)
        a, b = fraction * (1.0 - fraction) ** 2, fraction * fraction * (1.0 - fraction)
        aa, ab, bb = aa + weight * a * a, ab + weight * a * b, bb + weight * b * b
        a, b = a * weight, b * weight
        for column in range(len(row)):
            off = row[column] - start[column] - fraction * (end[column] - start[column])
            early[column] += a * off
            late[column] += b * off
    determinant = aa * bb - ab * ab
    for column in range(len(early)):
        a, b = early[column], late[column]
        early[column], late[column] = (
            (bb * a - ab * b) / determinant,
            (aa * b - ab * a) / determinant,
        )


@portable
def _fraction(problem: Problem, first: int, last: int, frame: int) -> float:
    start, end = problem.knots[first], problem.knots[last]
    return min(max(np.float64(problem.times[frame] - start) / max(end - start, 1e-9), 0.0), 1.0)


@portable
def _play(
    problem: Problem, first: int, last: int, frames: Rows, bends: Floats, as_specified: bool
) -> None:
    """Puts in the problem's `pose` what the curves give on these frames."""
    fraction = lanes(
        _fraction(problem, first, last, frames[0]),
        _fraction(problem, first, last, frames[1]),
        _fraction(problem, first, last, frames[2]),
        _fraction(problem, first, last, frames[3]),
    )
    pose, columns, others = problem.pose, problem.columns, problem.given_columns
    for index in range(len(others)):
        given = across(problem.given, frames, int(as_specified), index)
        store(pose[others[index, 0]], others[index, 1], given)
    left, start, end = 1.0 - fraction, problem.values[first], problem.values[last]
    for index in range(len(columns)):
        value = left * start[index] + fraction * end[index]
        if _is_cubic(problem):
            value = value + fraction * left * (left * bends[0, index] + fraction * bends[1, index])
        store(pose[columns[index, 0]], columns[index, 1], value)
    if problem.shape == _CUBIC_EULER or (problem.shape == _EULER and as_specified):
        _play_angles(problem, first, last, fraction)
    elif problem.shape != _CUBIC:
        _play_arcs(problem, first, last, fraction, as_specified)


@portable
def _play_arcs(problem: Problem, first: int, last: int, fraction: Lanes, is_steady: bool) -> None:
    for node in problem.turning:
        start, end = quat(problem.poses[first, node, 3:]), quat(problem.poses[last, node, 3:])
        cosine = start[0] * end[0] + start[1] * end[1] + start[2] * end[2] + start[3] * end[3]
        if cosine > 0.0 and not is_steady:  # the straight lines that it has already will do
            continue
        along, (a, b, c, d), size = fraction, numbers(fraction), abs(cosine)
        if is_steady:
            a, b = along_chord(a, size), along_chord(b, size)
            along = lanes(a, b, along_chord(c, size), along_chord(d, size))
        signed = along * math.copysign(1.0, cosine)  # Blender too takes the short way round
        for column in range(4):
            value = (1.0 - along) * start[column] + signed * end[column]
            store(problem.pose[node], 3 + column, value)


@portable
def _play_angles(problem: Problem, first: int, last: int, fraction: Lanes) -> None:
    """Plays the rotations that Euler curves give. Cubic ones' angles are in the pose already."""
    for index in range(len(problem.turning)):
        node, angles = problem.turning[index], problem.angles[index]
        local, (x, y, z, w) = problem.pose[node], quat(problem.rest[node, 3:])
        rotation = spread(x), spread(y), spread(z), spread(w)
        for step in range(2, -1, -1):
            angle = (1.0 - fraction) * angles[first, step] + fraction * angles[last, step]
            if problem.shape == _CUBIC_EULER:
                angle = load(local, 3 + step)
            (a, b, c, d), axis = numbers(angle / 2.0), problem.orders[index, step]
            sine = lanes(math.sin(a), math.sin(b), math.sin(c), math.sin(d))
            cosine = lanes(math.cos(a), math.cos(b), math.cos(c), math.cos(d))
            about = (sine * int(axis == 0), sine * int(axis == 1), sine * int(axis == 2), cosine)
            rotation = multiply(rotation, about)
        store_three(local, 3, (rotation[0], rotation[1], rotation[2]))
        store(local, 6, rotation[3])


@portable
def _errors(problem: Problem, limits: Limits, frames: Rows) -> Lanes:
    """The worst error of the problem's `pose` on each of these frames, over its limit."""
    pose, matrices, worst = problem.pose, problem.matrices, spread(0.0)
    place(problem.parents, pose, matrices)
    for node in range(len(pose)):
        miss = sub(
            load_three(matrices[node], POSITION), three_across(problem.world, frames, node, 0)
        )
        worst = greater(worst, problem.weights[node] * dot(miss, miss))
    for index in range(len(problem.turning)):  # a twist moves no joint, but it shows
        node = problem.turning[index]
        own = other = both = spread(0.0)
        for column in range(3, 7):
            a, b = load(pose[node], column), across(problem.poses, frames, node, column)
            own, other, both = own + a * a, other + b * b, both + a * b
        # The squared distance to the frame's quaternion, or to its negative if that is nearer.
        square = 2.0 - 2.0 * abs(both) / root(own * other)
        worst = greater(worst, 4.0 * problem.levers[index] ** 2 * square)
    tight, (a, b, c, d) = problem.tightening, frames
    tolerance = limits.tolerance * lanes(tight[a], tight[b], tight[c], tight[d])
    worst = worst / (tolerance * tolerance)
    for index in range(len(problem.feet)):
        at, square = load_three(matrices[problem.feet[index]], POSITION), spread(0.0)
        below = sub(three_across(problem.boxes, frames, index, 0), at)
        above = sub(at, three_across(problem.boxes, frames, index, 3))
        for axis in range(3):
            outside = greater(greater(below[axis], above[axis]), 0.0)
            square = square + outside * outside
        worst = greater(worst, square / limits.slack**2)
    return root(worst)
