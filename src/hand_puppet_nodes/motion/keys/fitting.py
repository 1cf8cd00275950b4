"""The curves between two keys, and how far they stray from the frames that they replace.

Keys are the motion's own poses, and each has two slopes, so one span never affects another.
"""

import math
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.quaternions import multiply, normalised, put_quat, quat, slerp
from hand_puppet_nodes.motion.keys.curves import CurveShape
from hand_puppet_nodes.motion.motion import place

_CUBIC, _LINEAR, _EULER, _CUBIC_EULER = map(int, CurveShape)
_NEAR_MISS, _REFITS = 1.4, 5  # times the limit; and how often such a span is fitted again
_GAIN = 0.55  # of the near miss, that may be left after each of those fits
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
    """The worst error as a fraction of its limit, and the bends that have it. It may give up at one
    that is over `enough`. A near miss is fitted again with more weight on the frames that strayed
    most (Lawson's method), and that fit is taken if it holds."""
    weights, errors = np.ones(last - first + 1), np.zeros(last - first + 1)
    near = _NEAR_MISS if _is_cubic(problem) else 1.0
    bends = _bends(problem, first, last, weights)
    worst = _play_span(problem, limits, first, last, bends, max(enough, near), errors)
    for refit in range(_REFITS if 1.0 < worst <= near else 0):
        for frame in range(len(weights)):
            weights[frame] *= errors[frame] + _KEPT_WEIGHT
        again = _bends(problem, first, last, weights)
        hope = 1.0 + (near - 1.0) * _GAIN ** (refit + 1)
        error = _play_span(problem, limits, first, last, again, hope, errors)
        if error <= 1.0:
            return error, again
        if error > hope:
            break
    return worst, bends


@portable
def _is_cubic(problem: Problem) -> bool:
    return problem.shape in (_CUBIC, _CUBIC_EULER)


@portable
def _play_span(
    problem: Problem,
    limits: Limits,
    first: int,
    last: int,
    bends: Floats,
    enough: float,
    errors: Floats,
) -> float:
    """Fills in each frame's error, until one is over `enough`, and returns the worst."""
    pose = problem.poses[first].astype(np.float64)
    matrices, worst = np.empty((len(pose) + 1, 4, 3)), 0.0
    stride = max((last - first) // 5, 1)  # so that a bad fit is found out soon
    for offset in range(stride, 0, -1):
        for frame in range(first + offset, last, stride):
            # Programs differ in how they play straight lines, and the tolerance holds in each.
            for as_specified in (False, True):
                if as_specified and _is_cubic(problem):
                    break
                _play(problem, first, last, frame, bends, as_specified, pose)
                errors[frame - first] = _error(problem, limits, frame, pose, matrices)
                worst = max(worst, errors[frame - first])
            if worst > enough:
                return worst
    return worst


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
    for index in range(0 if as_specified or _is_cubic(problem) else len(problem.turning)):
        node, poses = problem.turning[index], problem.poses
        cosine = 0.0
        for column in range(3, 7):
            cosine += poses[first, node, column] * poses[last, node, column]
        for column in range(3, 7 if cosine < 0.0 else 3):  # Blender too takes the short way round
            pose[node, column] -= 2.0 * fraction * poses[last, node, column]
    for index in range(
        len(problem.turning) if as_specified or problem.shape == _CUBIC_EULER else 0
    ):
        node = problem.turning[index]
        if problem.shape == _LINEAR:
            start, end = quat(problem.poses[first, node, 3:]), quat(problem.poses[last, node, 3:])
            rotation = slerp(start, end, fraction)
        else:
            rotation, angles = quat(problem.rest[node, 3:]), problem.angles[index]
            for step in range(2, -1, -1):
                half = (left * angles[first, step] + fraction * angles[last, step]) / 2.0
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
        x, y, z, w = normalised((pose[node, 3], pose[node, 4], pose[node, 5], pose[node, 6]))
        x, y = x - poses[frame, node, 3], y - poses[frame, node, 4]
        z, w = z - poses[frame, node, 5], w - poses[frame, node, 6]
        square = x * x + y * y + z * z + w * w
        square = min(square, 4.0 - square)  # from the quaternion or its negative, which is the same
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
