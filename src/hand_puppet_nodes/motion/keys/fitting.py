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
    kernel,
    portable,
)
from hand_puppet_nodes.geometry.quaternions import multiply, put_quat, quat
from hand_puppet_nodes.motion.keys.curves import CurveShape
from hand_puppet_nodes.motion.motion import place

_CUBIC, _LINEAR, _EULER, _CUBIC_EULER = map(int, CurveShape)
_NEAR_MISS, _REFITS = 1.4, 5  # times the limit; and how often such a span is fitted again
_GAIN = 0.55  # of the near miss, that may be left after each of those fits
_SHORT_ARC = 0.99  # a cosine, above which two terms of a series give the arc to 1e-6 radians
_ARC_GAP = 0.1  # radians over a chord cubed: twice the most that nlerp and slerp differ by
_KEPT_WEIGHT = 0.1  # by a frame that a fit happens to pass through


class Problem(NamedTuple):
    shape: int
    parents: Indices
    space: Floats
    rest: Floats  # (n, 10)
    times: Floats
    knots: Floats  # the times, as a key holds them
    poses: Floats  # (frames, n, 10)
    world: Floats  # (frames, n, 7)
    columns: Indices  # (c, 2): the node and the column of each value that changes
    values: Floats  # (frames, c)
    given_columns: Indices  # (g, 2): as `columns`, for those that these keys do not hold,
    given: Floats  # and (2, frames, g): their values, as Blender plays them and as specified
    weights: Floats  # (n,), of the square of each node's error
    tightening: Floats  # (frames,): the fraction of the tolerance that holds on each
    turning: Indices  # the nodes that turn
    levers: Floats  # for each of those, the radius at which its own rotation is measured
    reaches: Floats  # and the farthest that it carries anything; infinite if that is not known
    orders: Indices  # for Euler angles: each one's axes,
    angles: Floats  # and its (frames, 3) angles
    feet: Indices
    boxes: Floats  # (frames, feet, 2, 3): the corners of the space that each must keep within


class Limits(NamedTuple):
    tolerance: float
    slack: float  # by which a planted foot may leave its box


@kernel
def fit(
    problem: Problem, limits: Limits, first: int, last: int, enough: float
) -> tuple[float, Floats]:
    """Fits one span. Returns its worst error, as a fraction of the limit, and its bends.

    It may give up at an error that is over `enough`. A near miss is fitted again with more weight
    on the frames that strayed most (Lawson's method), and that fit is taken if it holds.
    """
    weights, errors = np.ones(last - first + 1), np.zeros(last - first + 1)
    pose = problem.poses[first].astype(np.float64)
    scratch = errors, pose, np.empty((len(pose) + 1, 4, 3))
    near = _NEAR_MISS if _is_cubic(problem) else 1.0
    bends = _bends(problem, first, last, weights)
    worst = _play_span(problem, limits, first, last, bends, max(enough, near), *scratch)
    for refit in range(_REFITS if 1.0 < worst <= near else 0):
        for frame in range(len(weights)):
            weights[frame] *= errors[frame] + _KEPT_WEIGHT
        again = _bends(problem, first, last, weights)
        hope = 1.0 + (near - 1.0) * _GAIN ** (refit + 1)
        error = _play_span(problem, limits, first, last, again, hope, *scratch)
        if error <= 1.0:
            return error, again
        if error > hope:
            break
    return worst, bends


@portable
def _is_cubic(problem: Problem) -> bool:
    return problem.shape in (_CUBIC, _CUBIC_EULER)


@portable
@allocates_nothing
@fast_math
def _play_span(
    problem: Problem,
    limits: Limits,
    first: int,
    last: int,
    bends: Floats,
    enough: float,
    errors: Floats,
    pose: Floats,
    matrices: Floats,
) -> float:
    """Fills in each frame's error, until one is over `enough`, and returns the worst."""
    worst = 0.0
    stride = max((last - first) // 5, 1)  # so that a bad fit is found out soon
    # Programs differ in how they play straight lines, and the tolerance holds in each.
    for way in range(1 if _is_cubic(problem) else 2):
        for offset in range(stride, 0, -1):
            for frame in range(first + offset, last, stride):
                _play(problem, first, last, frame, bends, way == 1, pose)
                errors[frame - first] = _error(problem, limits, frame, pose, matrices)
                worst = max(worst, errors[frame - first])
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
def _bends(problem: Problem, first: int, last: int, weights: Floats) -> Floats:
    """(2, c): a and b in `line(s) + s (1 - s) (a (1 - s) + b s)`, by least squares."""
    values, bends = problem.values, np.zeros((2, problem.values.shape[1]))
    if not _is_cubic(problem):
        return bends
    start, end, early, late = values[first], values[last], bends[0], bends[1]
    aa, ab, bb = 1e-6, 0.0, 1e-6
    for frame in range(first + 1, last):
        fraction, row = _fraction(problem, first, last, frame), values[frame]
        # Chebyshev's weight, which brings least squares near to the least worst error.
        weight = weights[frame - first] / math.sqrt(fraction * (1.0 - fraction) + 0.01)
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
    return bends


@portable
def _fraction(problem: Problem, first: int, last: int, frame: int) -> float:
    start, end = problem.knots[first], problem.knots[last]
    return min(max(np.float64(problem.times[frame] - start) / max(end - start, 1e-9), 0.0), 1.0)


@portable
def _play(
    problem: Problem,
    first: int,
    last: int,
    frame: int,
    bends: Floats,
    as_specified: bool,
    pose: Floats,
) -> None:
    fraction, values, columns = (
        _fraction(problem, first, last, frame),
        problem.values,
        problem.columns,
    )
    left, given, others = 1.0 - fraction, problem.given, problem.given_columns
    for index in range(len(others)):
        pose[others[index, 0], others[index, 1]] = given[int(as_specified), frame, index]
    for index in range(len(columns)):
        line = left * values[first, index] + fraction * values[last, index]
        bend = fraction * left * (left * bends[0, index] + fraction * bends[1, index])
        pose[columns[index, 0], columns[index, 1]] = line + bend
    if problem.shape == _CUBIC_EULER or (problem.shape == _EULER and as_specified):
        _play_angles(problem, first, last, fraction, pose)
    elif problem.shape != _CUBIC:
        for node in problem.turning:
            start, end = quat(problem.poses[first, node, 3:]), quat(problem.poses[last, node, 3:])
            cosine = start[0] * end[0] + start[1] * end[1] + start[2] * end[2] + start[3] * end[3]
            along = _along_chord(fraction, abs(cosine)) if as_specified else fraction
            signed = math.copysign(along, cosine)  # Blender too takes the short way round
            for column in range(4):
                pose[node, 3 + column] = (1.0 - along) * start[column] + signed * end[column]


@portable
def _along_chord(fraction: float, cosine: float) -> float:
    """Where the chord between two quaternions passes under this fraction of their arc."""
    left = 1.0 - fraction
    if cosine > _SHORT_ARC:
        return fraction + fraction * left * (left - fraction) * (1.0 - cosine) / 3.0
    angle = math.acos(cosine)
    return math.sin(fraction * angle) / (math.sin(fraction * angle) + math.sin(left * angle))


@portable
def _play_angles(problem: Problem, first: int, last: int, fraction: float, pose: Floats) -> None:
    """Puts in `pose` the rotations that Euler curves give. Cubic ones' angles are there already."""
    for index in range(len(problem.turning)):
        node, angles = problem.turning[index], problem.angles[index]
        rotation = quat(problem.rest[node, 3:])
        for step in range(2, -1, -1):
            half = ((1.0 - fraction) * angles[first, step] + fraction * angles[last, step]) / 2.0
            if problem.shape == _CUBIC_EULER:
                half = pose[node, 3 + step] / 2.0
            sine, axis = math.sin(half), problem.orders[index, step]
            about = (sine * (axis == 0), sine * (axis == 1), sine * (axis == 2), math.cos(half))
            rotation = multiply(rotation, about)
        put_quat(pose[node, 3:], rotation)


@portable
def _error(problem: Problem, limits: Limits, frame: int, pose: Floats, matrices: Floats) -> float:
    world, poses, boxes, worst = problem.world, problem.poses, problem.boxes, 0.0
    place(problem.parents, problem.space, pose, matrices)
    for node in range(len(pose)):
        square = 0.0
        for axis in range(3):
            square += (matrices[node, 3, axis] - world[frame, node, axis]) ** 2
        worst = max(worst, problem.weights[node] * square)
    for index in range(len(problem.turning)):  # a twist moves no joint, but it shows
        node = problem.turning[index]
        own = other = dot = 0.0
        for column in range(3, 7):
            a, b = pose[node, column], np.float64(poses[frame, node, column])
            own, other, dot = own + a * a, other + b * b, dot + a * b
        # The squared distance to the frame's quaternion, or to its negative if that is nearer.
        square = 2.0 - 2.0 * abs(dot) / math.sqrt(own * other)
        worst = max(worst, 4.0 * problem.levers[index] ** 2 * square)
    worst /= (limits.tolerance * problem.tightening[frame]) ** 2
    for index in range(len(problem.feet)):
        square = 0.0
        for axis in range(3):
            at = matrices[problem.feet[index], 3, axis]
            square += (
                max(boxes[frame, index, 0, axis] - at, at - boxes[frame, index, 1, axis], 0.0) ** 2
            )
        worst = max(worst, square / limits.slack**2)
    return math.sqrt(worst)
