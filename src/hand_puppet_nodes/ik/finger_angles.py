"""A hand's shape as angles, which mean the same on any hand, of any size and either side.

The frame is a right hand's palm: x towards the fingertips, y to the thumb, z out of its back.
A bone lies along its own x. It bends from the bone before about y, and then leans about z.
"""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_axes,
    inverse,
    multiply,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import Vec

BEND, LEAN = 0, 1  # the last axis of (5 fingers, 3 bones, 2) angles
BACKMOST = -2.0  # radians; a bend runs from this to a whole turn more

# The thumb is set into the hand at a slant, with its pad towards the fingers.
_THUMB_SEAT = from_axes((0.72, 0.45, -0.52), (-0.35, 0.9, 0.28))

_THUMB_LIMITS = [[(-45, 45), (-40, 45)], [(-20, 65), (-25, 25)], [(-25, 85), (-15, 15)]]
_FINGER_LIMITS = [[(-35, 95), (-35, 30)], [(-5, 115), (0, 0)], [(-10, 85), (0, 0)]]
LOWEST, HIGHEST = np.moveaxis(np.radians([_THUMB_LIMITS, *[_FINGER_LIMITS] * 4]), -1, 0).copy()


@portable
def seat(finger: int) -> Quat:
    """The frame from which a finger's first bone bends."""
    return _THUMB_SEAT if finger == 0 else IDENTITY


@portable
def bent(before: Quat, bend: float, lean: float) -> Quat:
    """A bone's frame, from the frame of the bone `before` it and its two angles."""
    about_y = (0.0, math.sin(bend / 2), 0.0, math.cos(bend / 2))
    return multiply(before, multiply(about_y, (0.0, 0.0, math.sin(lean / 2), math.cos(lean / 2))))


@portable
def angles_to(before: Quat, bone: Vec) -> tuple[float, float]:
    """The bend and the lean that turn the frame `before` to point along `bone`."""
    x, y, z = rotate(inverse(before), bone)
    bend = math.atan2(-z, x)
    curled_right_back = bend < BACKMOST
    return bend + 2 * math.pi * curled_right_back, math.atan2(y, math.hypot(x, z))
