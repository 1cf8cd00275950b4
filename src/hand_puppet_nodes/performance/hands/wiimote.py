"""The Wiimote's buttons, and what they mean to a subscriber of `handles/wiimote`.

That topic is the handle's pose in the world's axes, from the identity. It is sent only during a
stroke, which begins with a pose as it stood and is over after `STROKE_GAP` with none. Since a
stroke's first pose, the handle has turned about its own middle by `now.rotation` times the inverse
of `first.rotation`, and has moved by `now.position - first.position`.
"""

from enum import IntEnum


class Button(IntEnum):
    """Indices into `wiimote/joy`, in the order of ROS's own `wiimote` package."""

    ONE = 0
    TWO = 1
    A = 2
    B = 3
    PLUS = 4
    MINUS = 5
    LEFT = 6
    RIGHT = 7
    UP = 8
    DOWN = 9
    HOME = 10


CLUTCH, RECENTRE = Button.B, Button.HOME  # used by handle_tracker, as are the D-pad, plus and minus
KEY, NEXT, UNDO = Button.A, Button.ONE, Button.TWO  # used by the nodes that follow the handle

STROKE_GAP = 0.25  # seconds
GRAVITY = 9.80665
