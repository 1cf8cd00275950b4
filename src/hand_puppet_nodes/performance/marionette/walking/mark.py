"""The mark: where on the floor the puppet is, and which way it faces.

It is a goal of its own. The other goals are as they would be at the origin, and go along with it.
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


def mark_goal(kind: int, place: Place, hop: bool = False) -> Goal:
    return Goal(kind, (place[0], place[1], float(hop)), facing(place[2]))


@portable
def wished_mark(wishes: Floats) -> tuple[Place, bool, bool]:
    """Its place, whether it is walked to, and whether it is off the floor, which asks for a hop."""
    for index in range(len(wishes)):
        row = wishes[index]
        if row[JOINT] >= STANDS_AT:
            (x, y, z), (_, _, sine, cosine) = vec(row[POSITION:]), quat(row[ROTATION:])
            return (x, y, 2.0 * math.atan2(sine, cosine)), bool(row[JOINT] == WALKS_TO), z > 0.0
    return ZERO, False, False


@kernel
def on_mark(mark: Floats, points: Floats) -> Floats:
    """Points that are given from the mark, in the world."""
    placed = np.empty(points.shape, np.float32)
    for row in range(len(points)):
        put(placed[row], add((mark[0], mark[1], 0.0), turned(vec(points[row]), mark[2])))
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
    away = (place[0] - frame[0], place[1] - frame[1], wrapped(place[2] - frame[2]))
    return turned(away, -frame[2])
