"""One hand's hold on one part, from taking it to letting go."""

import math
from dataclasses import replace

from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_rotation_vector,
    inverse,
    multiply,
    quat,
    rotate,
    slerp,
)
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, length, lerp, scale, sub, unit, vec
from hand_puppet_nodes.performance.hands.frame import PALM, Hand, Side
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.posing.grabbing.parts import Spot
from hand_puppet_nodes.posing.grabbing.pinch import index_tip, pinch_point
from hand_puppet_nodes.posing.grabbing.placement import Similarity

_CATCH_UP = 0.1  # seconds in which a part that has waited rejoins the hand
_DIRECT = math.radians(30)  # of a turn, within which it is not enlarged


class HandGrab:
    """Turns a hand's movement since it took hold into the held part's movement on the stage."""

    def __init__(
        self,
        down: Grab,
        spot: Spot,
        hand: Hand,
        placement: Similarity,
        button: Side | None,  # whose button is down, UNKNOWN for either hand's; None for a pinch
        turn_scale: float,
    ) -> None:
        self.spot, self.placement, self.button = spot, placement, button
        self._down, self._turn_scale = down, turn_scale
        self._unturn = inverse(quat(hand.rotation))
        self._grip = rotate(self._unturn, sub(pinch_point(hand), vec(hand.joints[PALM])))
        self._start = self._point(hand)
        self._offset, self._rotation, self._hand_rotation = ZERO, IDENTITY, IDENTITY
        self.wait()

    def wait(self) -> None:
        """Leaves the part where it is, while the hand is lost or its pinch is opening."""
        self._waited, self._rejoined = (self._offset, self._rotation), 0.0

    def follow(self, hand: Hand, dt: float) -> bool:
        """Moves the part with the hand, and returns whether it has moved."""
        before, (offset, rotation) = (self._offset, self._rotation), self._waited
        self._rejoined = min(self._rejoined + dt / _CATCH_UP, 1.0)
        self._offset = lerp(offset, sub(self._point(hand), self._start), self._rejoined)
        self._rotation = slerp(
            rotation, self.placement.orientation(self._enlarged_rotation(hand)), self._rejoined
        )
        return (self._offset, self._rotation) != before

    def grab(self, stamp: int, event: Event) -> Grab:
        down = self._down
        return replace(
            down,
            stamp=stamp,
            event=event,
            position=add(down.position, self._offset),
            rotation=self._rotation,
            point=down.point and add(down.point, self._offset),
        )

    def _point(self, hand: Hand) -> Vec:
        if self.button is not None:
            return self.placement.point(index_tip(hand))
        # Fixed to the palm where the fingers met, so that their own movement counts for nothing.
        grip = rotate(quat(hand.rotation), self._grip)
        return self.placement.point(add(vec(hand.joints[PALM]), grip))

    def _enlarged_rotation(self, hand: Hand) -> Quat:
        rotation = multiply(quat(hand.rotation), self._unturn)
        # Of its two signs the nearer to the last, so that the angle runs on past half a turn.
        agreement = sum(a * b for a, b in zip(rotation, self._hand_rotation, strict=True))
        x, y, z, w = rotation
        x, y, z, w = self._hand_rotation = rotation if agreement >= 0 else (-x, -y, -z, -w)
        angle = 2.0 * math.atan2(length((x, y, z)), w)
        angle += (self._turn_scale - 1.0) * max(angle - _DIRECT, 0.0)
        return from_rotation_vector(scale(unit((x, y, z), ZERO), angle))
