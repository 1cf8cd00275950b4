"""Tracked hands, with joints in OpenXR's order."""

from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import Quat
from hand_puppet_nodes.geometry.vectors import Vec

PALM, WRIST = 0, 1
KNUCKLES = (3, 7, 12, 17, 22)
TIPS = (5, 10, 15, 20, 25)
JOINTS = 26
UNLABELLED = 255

FINGERS = ("thumb", "index", "middle", "ring", "little")
THUMB, INDEX, MIDDLE = 0, 1, 2

MOST_HANDS = 16  # in one frame
MOST_TIPS = 16  # unlabelled, on one hand
FARTHEST = 1000.0  # metres; a coordinate beyond it is garbage
WORLD, HEAD, WEBCAM = "world", "head", "webcam"
GRACE = 0.25  # seconds for which a lost hand may be a dropout and not an exit

Place = tuple[Vec, Quat]


class Side(IntEnum):
    UNKNOWN = 0
    LEFT = 1
    RIGHT = 2

    @property
    def other(self) -> "Side":
        return Side.LEFT if self is Side.RIGHT else Side.RIGHT


def unknown(*shape: int) -> Floats:
    return np.full(shape, np.nan, np.float32)


_NO_TIPS, _NO_FLEXION, _NO_CENTRE = unknown(0, 3), unknown(5), unknown(3)


@dataclass(frozen=True, eq=False, slots=True)
class Hand:
    """One tracked hand. Arrays are float32, as in the message, and NaN where unknown."""

    id: int
    side: Side
    joints: Floats  # (26, 3); the palm is always known
    rotation: Floats  # (4,), of the palm: x towards the fingertips, z out of its back
    confidence: float = 1.0
    pinch: float = float("nan")
    finger_ids: tuple[int, ...] = (0, 1, 2, 3, 4)  # the device's ids, thumb first
    loose_tips: Floats = field(default_factory=lambda: _NO_TIPS)  # (k, 3), unlabelled
    loose_ids: tuple[int, ...] = ()
    # Added by identification.
    flexion: Floats = field(default_factory=lambda: _NO_FLEXION)  # (5,): -1 bent to 1 extended
    settled: float = 1.0  # rises from 0 to 1 over the settling delay
    withdrawing: bool = False
    # (3,): the middle of a fixed sensor's view. NaN for a hand that can go anywhere in the world.
    centre: Floats = field(default_factory=lambda: _NO_CENTRE)


@dataclass(frozen=True, eq=False, slots=True)
class HandFrame:
    stamp: int
    frame_id: str
    hands: tuple[Hand, ...] = ()
    head: Place | None = None  # in the room at this stamp, if it is tracked; not in the message


class Stamper:
    """Stamps frames on arrival if their source leaves them at 0. A lone 0 may be a real time."""

    _unstamped = False

    def stamped(self, frame: HandFrame, now: int) -> HandFrame:
        again, self._unstamped = self._unstamped and not frame.stamp, not frame.stamp
        return replace(frame, stamp=now) if again else frame
