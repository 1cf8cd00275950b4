"""The step from hands and controllers to grabs."""

import math

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import RESTART, SECOND, StampClock
from hand_puppet_nodes.performance.hands.frame import (
    GRACE,
    JOINTS,
    PALM,
    Hand,
    HandFrame,
    Side,
    unknown,
)
from hand_puppet_nodes.performance.hands.room import Tracked
from hand_puppet_nodes.posing.grab import Grab
from hand_puppet_nodes.posing.grabbing.holder import CLIENTS, Holder
from hand_puppet_nodes.posing.grabbing.placement import life_size
from hand_puppet_nodes.posing.grabbing.scene import GrabScene
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.posing.pointers import Pointers
from hand_puppet_nodes.rig.rig import Rig

_IN_HAND = 0.25  # metres from the palm to the tip of a controller that it carries


class Grabber:
    """Tracks every hand and controller. Methods that can change a hold return the grabs to send."""

    def __init__(self, rig: Rig, settings: GrabberSettings) -> None:
        self.scene, self._clock = GrabScene(rig, settings), StampClock()
        self._hands: dict[Side, Holder] = {}
        self._controllers: dict[Side, Holder] = {}
        self._triggers: dict[Side, bool] = {}

    def configure(self, settings: GrabberSettings) -> list[Grab]:
        before = self.scene.settings
        self.scene.configure(settings)
        same = (settings.digits, settings.pinch) == (before.digits, before.pinch)
        return [] if same else self._let_go(self._holders)

    def change_rig(self, rig: Rig) -> list[Grab]:
        self.scene.change_rig(rig)
        return self._let_go(self._holders)

    def restart(self) -> list[Grab]:
        grabs = self._let_go(self._holders)
        self._hands, self._controllers, self._triggers, self._clock = {}, {}, {}, StampClock()
        return grabs

    def step(self, frame: HandFrame) -> list[Grab]:
        grabs = []
        if self._clock.restarts_at(frame.stamp):
            grabs = self._let_go([*self._hands.values()])
            self._hands, self._clock = {}, StampClock()
        dt = self._clock.advance(frame.stamp)
        if not any(one.hold for one in self._holders):
            self.scene.recentre(dt if self._hands else math.inf)
        # Settling and withdrawal are the marionette's. But `settled` stays at 0 in a calibration.
        seen = {h.side: h for h in frame.hands if h.settled > 0 and math.isfinite(h.rotation[0])}
        for side in CLIENTS:
            if side in seen:
                grabs += self._follow(seen[side], frame.stamp)
            elif one := self._hands.get(side):
                one.lose(frame.stamp)
                one.silence = 0.0
                if frame.stamp - one.seen > one.patience * SECOND:
                    grabs += self._hands.pop(side).drop()
        return grabs

    def move_controller(self, side: Side, tip: Tracked) -> list[Grab]:
        joints, grabs = unknown(JOINTS, 3), []
        joints[PALM] = tip.position
        hand, one = Hand(0, side, joints, np.array(tip.rotation)), self._controllers.get(side)
        if one is None or tip.stamp < one.seen - RESTART:
            grabs = one.drop() if one else []
            one = self._controllers[side] = Holder(self.scene, hand, tip.stamp, is_controller=True)
        return grabs + one.follow(hand, tip.stamp, may_pinch=False)

    def pull_trigger(self, side: Side, pulled: bool) -> list[Grab]:
        before, self._triggers[side] = self._triggers.get(side, False), pulled
        one, hand = self._controllers.get(side), self._hands.get(side)
        if one is None or pulled == before or (hand and hand.hold):
            return []
        return one.take(one.hand, one.pointed_at(), side) if pulled else one.drop()

    def press(self, button: Side) -> list[Grab]:
        """Grabs with that hand's index tip.

        For UNKNOWN, the free hand nearest to a part is used.
        """
        if self._held_by(button):
            return []
        free = [
            one
            for side, one in self._hands.items()
            if button in (side, Side.UNKNOWN) and one is self._chief(side)
            if not one.hold and not one.lost
        ]
        if not free:
            raise PuppetError("no free hand is in view")
        for one in free:
            one.pointing = True
        if not (aims := [(one, spot) for one in free if (spot := one.pointed_at())]):
            raise PuppetError("no part is within reach")
        one, spot = min(aims, key=lambda aim: aim[1].distance)
        return one.take(one.hand, spot, button)

    def release(self, button: Side) -> list[Grab]:
        return self._let_go(self._held_by(button))

    def watch(self, seconds: float) -> list[Grab]:
        """Lets real time pass, which is what ends a hold whose messages have simply stopped."""
        grabs = []
        for holders in (self._hands, self._controllers):
            for side, one in [*holders.items()]:
                one.silence += seconds
                if one.silence > GRACE:
                    one.lose(one.seen)
                if one.silence > max(one.patience, GRACE):
                    grabs += holders.pop(side).drop()
        return grabs

    def pointers(self) -> Pointers:
        shown = [one.pointer() for side in CLIENTS if (one := self._chief(side))]
        return Pointers(self.scene.rig.id, shown)

    @property
    def _holders(self) -> list[Holder]:
        return [*self._hands.values(), *self._controllers.values()]

    def _chief(self, side: Side) -> Holder | None:
        """The hand or the controller that acts for a side.

        It is whichever holds a part, or else the controller, unless that has been put aside.
        """
        hand, controller = self._hands.get(side), self._controllers.get(side)
        if hand is None or controller is None or hand.hold:
            return hand or controller
        apart = math.dist(hand.hand.joints[PALM], controller.hand.joints[PALM])
        in_hand = life_size(hand.hand) and apart < _IN_HAND
        return controller if controller.hold or in_hand else hand

    def _follow(self, hand: Hand, stamp: int) -> list[Grab]:
        one, grabs = self._hands.get(hand.side), []
        if one is None or life_size(one.hand) != life_size(hand):
            grabs = one.drop() if one else []
            one = self._hands[hand.side] = Holder(self.scene, hand, stamp)
        return grabs + one.follow(hand, stamp, may_pinch=one is self._chief(hand.side))

    def _held_by(self, button: Side) -> list[Holder]:
        return [one for one in self._hands.values() if one.hold and one.hold.button is button]

    def _let_go(self, holders: list[Holder]) -> list[Grab]:
        return [grab for one in holders for grab in one.drop()]
