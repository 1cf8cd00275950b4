"""Scripted walks, runs and jumps, and ground for them."""

import numpy as np

from hand_puppet_nodes.performance.marionette.stance import measure_stance
from hand_puppet_nodes.performance.marionette.walking.gait import measure_build
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.performance.marionette.strides import measures
from tests.support.hands import RATE, Script


def steered(rig, **settings):
    """A hand in control of the walk scheme."""
    script, usual = Script(rig), {"scheme": "walk", "settle_time": 0.1}
    script.performer = Performer(rig, Tuning().choosing(usual | settings))
    return script.enter("right").wait(0.3)


def push_for(rig, speed):
    """The hand's shift for so many metres a second, by the manual."""
    pace = speed / measure_build(rig, measure_stance(rig)).top_speed
    return (np.interp(pace, (0, 1, 3.5), (0.015, 0.08, 0.14)), 0, 0)


def going(rig, speed, seconds=6, **settings):
    return steered(rig, **settings).move("right", 0.2, seconds, offset=push_for(rig, speed))


def measured(script, seconds=3.5):
    poses = script.poses[-round(seconds * RATE) :]
    return measures(script.rig, np.arange(len(poses)) / RATE, poses)


def flick(script, seconds, ahead=0.0):
    """Up to 8 cm from wherever the hand is, and back. Returns the time at which it got there."""
    start = np.array(script.hands["right"]["offset"], float)
    for fraction in np.linspace(0, 1, round(seconds * RATE) + 1)[1:]:
        way = fraction**2 * (3 - 2 * fraction) * np.array([ahead, 0, 0.08 - start[2]])
        script.move("right", 1 / RATE, 0, offset=start + way)
    ended = len(script.poses) / RATE
    script.wait(0.05).move("right", 0.25, 1.4, offset=start * (1, 1, 0))
    return ended


# Along x: four stairs up, a landing, four down, and then a hill.
PROFILE = np.array(
    [(-3, 0), (1.2, 0)]
    + [(1.2 + 0.3 * (stair + end), 0.17 * (stair + 1)) for stair in range(4) for end in (0, 1)]
    + [(3.2, 0.68)]
    + [(3.2 + 0.3 * (stair + end), 0.17 * (3 - stair)) for stair in range(4) for end in (0, 1)]
    + [(5, 0), (6.5, 0.4), (7, 0.4), (8.5, 0), (30, 0)]
)


def course():
    """(n, 3, 3) triangles, risers and all."""
    left, right = (np.insert(PROFILE, 1, y, axis=1) for y in (2, -2))
    return np.concatenate(
        [
            np.stack([right[:-1], right[1:], left[1:]], 1),
            np.stack([right[:-1], left[1:], left[:-1]], 1),
        ]
    )


def height_of_course(x):
    return np.interp(x, PROFILE[:, 0] + 1e-9 * np.arange(len(PROFILE)), PROFILE[:, 1])
