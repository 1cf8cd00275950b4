"""One hand or controller, from its arrival until it is given up for lost."""

import math
from typing import Literal

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.performance.hands.frame import GRACE, JOINTS, Hand, Side
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.posing.grabbing.hold import HandGrab
from hand_puppet_nodes.posing.grabbing.parts import Spot
from hand_puppet_nodes.posing.grabbing.pinch import Pinch, closure, index_tip, pinch_point
from hand_puppet_nodes.posing.grabbing.scene import GrabScene
from hand_puppet_nodes.posing.pointers import Pointer

CLIENTS: dict[Side, Literal["left", "right"]] = {Side.RIGHT: "right", Side.LEFT: "left"}

_ARRIVAL = SECOND // 10  # in which a new hand cannot pinch: a tracker's first guesses are poor


class Holder:
    """A hand's pinch and hold. A controller counts as a hand with only a palm, at its tip."""

    def __init__(
        self, scene: GrabScene, hand: Hand, stamp: int, is_controller: bool = False
    ) -> None:
        self._scene, self._is_controller = scene, is_controller
        self.hand = hand  # as last seen
        self._arrived = self.seen = self._stamp = stamp
        self.silence = 0.0  # real seconds since any word from its source
        self.lost = False
        self.pointing = is_controller  # it last grabbed by a button, so it aims with the index tip
        self.hold: HandGrab | None = None
        self._pinch = Pinch()

    @property
    def patience(self) -> float:
        """Seconds for which the hand may be lost before it is dropped."""
        return self._scene.settings.dropout_time if self.hold else GRACE

    def follow(self, hand: Hand, stamp: int, may_pinch: bool) -> list[Grab]:
        dt, settings = max(stamp - self._stamp, 0) / SECOND, self._scene.settings
        self._stamp = self.seen = max(stamp, self._stamp)
        self.hand, self.lost, self.silence = hand, False, 0.0
        if settings.pinch and self._scene.pose and self.seen - self._arrived >= _ARRIVAL:
            met = self._pinch.step(self.seen, hand, settings)
            if met and may_pinch and not self.hold:
                self.pointing = False
                return self.take(met, self._scene.aim(met, pinch_point(met)), None)
        if hold := self.hold:
            if hold.button is None and not self._pinch.closed:
                return self.drop()
            if hold.button is None and self._pinch.opening:
                hold.wait()
            elif hold.follow(hand, dt):
                return [hold.grab(stamp, Event.MOVE)]
        return []

    def lose(self, stamp: int) -> None:
        self.lost, self._stamp = True, max(stamp, self._stamp)
        self._pinch.lose()
        if self.hold:
            self.hold.wait()

    def pointed_at(self) -> Spot | None:
        return None if self.lost else self._scene.aim(self.hand, index_tip(self.hand))

    def take(self, hand: Hand, spot: Spot | None, button: Side | None) -> list[Grab]:
        scene = self._scene
        if spot is None or scene.pose is None:
            return []
        part, position = scene.parts.name(spot.joint), vec(scene.pose.joints[spot.joint])
        point = scene.parts.place(scene.pose, spot)
        down = Grab(self._stamp, CLIENTS[hand.side], Event.DOWN, part, position, IDENTITY, point)
        turn_scale = scene.settings.hips_turn_scale if part == "hips" else 1.0
        self.hold = HandGrab(down, spot, hand, scene.placement(hand), button, turn_scale)
        return [down]

    def drop(self) -> list[Grab]:
        hold, self.hold = self.hold, None
        return [hold.grab(self._stamp, Event.UP)] if hold else []

    def pointer(self) -> Pointer:
        scene, hand, hold, pinches = self._scene, self.hand, self.hold, self._scene.settings.pinch
        placement = hold.placement if hold else scene.placement(hand)
        point = index_tip(hand) if self.pointing or not pinches else pinch_point(hand)
        spot = hold.spot if hold else None if self.lost else scene.aim(hand, point)
        joints = [None if math.isnan(row[0]) else placement.point(vec(row)) for row in hand.joints]
        return Pointer(
            CLIENTS[hand.side],
            [None] * JOINTS if self._is_controller else joints,
            placement.point(point),
            1.0 if hold else closure(hand, scene.settings) * pinches,
            spot.joint if spot else None,
            scene.parts.place(scene.pose, spot) if spot and scene.pose else None,
            hold is not None,
            self.lost,
        )
