"""The mark: where on the floor the puppet is, and which way it faces.

It is sent as a goal of its own. The other goals are relative to it.
"""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel, portable
from hand_puppet_nodes.geometry.quaternions import Quat, quat
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, put, vec
from hand_puppet_nodes.ik.goals import JOINT, POSITION, ROTATION, Goal

Place = Vec  # x, y and heading

# In place of a joint's index. On a mark that it walks to, the feet step by themselves.
STANDS_AT, WALKS_TO = 65534, 65535
SLIDES = 65532  # this index and the next hold offsets to a style's five sliders, as positions


def mark_goal(kind: int, place: Place, jump: float = 0.0) -> Goal:
    return Goal(kind, (place[0], place[1], jump), facing(place[2]))


def slider_goals(
    stride: float, bounce: float, lean: float, swing: float, wide: float
) -> list[Goal]:
    return [Goal(SLIDES, (stride, bounce, lean)), Goal(SLIDES + 1, (swing, wide, 0.0))]


@portable
def desired_mark(setpoints: Floats) -> tuple[Place, bool, float]:
    """Returns the mark among the goals, whether it is walked to, and the height of any jump."""
    for index in range(len(setpoints)):
        row = setpoints[index]
        if row[JOINT] >= STANDS_AT:
            (x, y, z), (_, _, sine, cosine) = vec(row[POSITION:]), quat(row[ROTATION:])
            return (x, y, 2.0 * math.atan2(sine, cosine)), bool(row[JOINT] == WALKS_TO), z
    return ZERO, False, 0.0


@portable
def desired_slide(setpoints: Floats, slider: int) -> float:
    """The offset that the goals add to one of the style's sliders."""
    for index in range(len(setpoints)):
        if setpoints[index, JOINT] == SLIDES + slider // 3:
            return vec(setpoints[index, POSITION:])[slider % 3]
    return 0.0


@kernel
def on_mark(mark: Floats, level: Floats, points: Floats) -> Floats:
    """Points that are relative to the mark, in the world. The mark's height is `level`'s z."""
    placed = np.empty(points.shape, np.float32)
    for row in range(len(points)):
        put(placed[row], add((mark[0], mark[1], level[2]), turned(vec(points[row]), mark[2])))
    return placed


@portable
def facing(heading: float) -> Quat:
    return (0.0, 0.0, math.sin(heading / 2.0), math.cos(heading / 2.0))


@portable
def wrapped(angle: float) -> float:
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@portable
def turned(point: Vec, heading: float) -> Vec:
    cosine, sine = math.cos(heading), math.sin(heading)
    return (cosine * point[0] - sine * point[1], sine * point[0] + cosine * point[1], point[2])


@portable
def out_of(frame: Place, own: Place) -> Place:
    """A place that is given in `frame`, in the world."""
    x, y, heading = turned(own, frame[2])
    return (frame[0] + x, frame[1] + y, frame[2] + heading)


@portable
def into(frame: Place, place: Place) -> Place:
    """A place in the world, relative to `frame`. It is the inverse of `out_of`."""
    away = (place[0] - frame[0], place[1] - frame[1], wrapped(place[2] - frame[2]))
    return turned(away, -frame[2])
