"""A right hand's joint limits and usual angles. A left hand is solved as its mirror image.

A finger has five angles: flexion, spread and twist at its root, then the bend at each of its two
hinges. The thumb's root is at the wrist, so its three bones are the metacarpal and two phalanges.
"""

from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats

FLEXION, SPREAD, TWIST, SECOND, THIRD = range(5)
BASE, TIP = 0, 3  # of a finger's four markers
COUPLING = 2 / 3  # the last hinge's bend, per radian of the one before it


def _for_each(thumb: object, finger: object) -> Floats:
    return np.asarray(np.radians(np.array([thumb, *[finger] * 4])))


LEAST = _for_each((-45, -50, -40, -15, -25), (-40, -30, -20, -5, -10))
MOST = _for_each((50, 50, 40, 75, 90), (95, 30, 20, 115, 85))

# The ways in which a finger varies, each with its standard deviation in degrees.
_WAYS = _for_each(
    [(20, 0, 6, 6, 4), (0, 20, 0, 0, 0), (0, 0, 6, 0, 0), (0, 0, 0, 14, 12), (0, 0, 0, 0, 14)],
    [(22, 0, 0, 0, 0), (0, 9, 0, 0, 0), (0, 0, 3, 0, 0), (12, 0, 0, 30, 20), (0, 0, 0, 0, 6)],
)


@dataclass(frozen=True, eq=False)
class Habit:
    """A prior on a hand's pose: a normal distribution of each finger's five angles."""

    mean: Floats  # (5, 5)
    covariance: Floats  # (5, 5, 5)


USUAL = Habit(_for_each((0, 0, 0, 18, 16), (20, 0, 0, 33, 22)), _WAYS.mT @ _WAYS)
