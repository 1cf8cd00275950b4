"""The stage from hands to grabs."""

import math
from dataclasses import dataclass, field
from typing import Literal

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND, StampClock
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, rotate
from hand_puppet_nodes.geometry.vectors import FORWARD, ZERO, Vec, add, lerp, vec
from hand_puppet_nodes.hands.frame import Hand, HandFrame, Side
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.posing.grabbing.hold import Hold
from hand_puppet_nodes.posing.grabbing.parts import Parts, Spot
from hand_puppet_nodes.posing.grabbing.pinch import Pinch, closure, index_tip, pinch_point
from hand_puppet_nodes.posing.grabbing.placement import Placement, life_size
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.posing.pointers import Pointer, Pointers
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import Pose

_CLIENTS: dict[Side, Literal["left", "right"]] = {Side.RIGHT: "right", Side.LEFT: "left"}
_FROM_THE_FRONT: Quat = (0.0, 0.0, 1.0, 0.0)
_ARRIVAL = SECOND // 10  # in which a new hand cannot pinch: a tracker's first guesses are poor
_LINGER = SECOND // 4  # for which a lost hand that holds nothing is remembered
_RECENTRING = 0.2  # seconds by which the hands' space trails the character


@dataclass
class _Tracked:
    hand: Hand  # as last seen
    arrived: int
    seen: int
    lost: bool = False
    pointing: bool = False  # it last grabbed by a button, so it aims with the index tip
    pinch: Pinch = field(default_factory=Pinch)
    hold: Hold | None = None


class Grabber:
    """Each method that can end a hold returns the grabs to send."""

    def __init__(self, rig: Rig, settings: GrabberSettings) -> None:
        self.camera = _FROM_THE_FRONT
        self._settings, self._clock, self._stamp = settings, StampClock(), 0
        self._hands: dict[Side, _Tracked] = {}
        self._middle = ZERO
        self.change_rig(rig)

    def configure(self, settings: GrabberSettings) -> list[Grab]:
        grabs = []
        if (settings.digits, settings.pinch) != (self._settings.digits, self._settings.pinch):
            grabs, self._parts = self._let_go(), Parts(self._rig, settings.digits)
        self._settings = settings
        return grabs

    def change_rig(self, rig: Rig) -> list[Grab]:
        self._rig, self._parts = rig, Parts(rig, self._settings.digits)
        self._height = rig.bulk.head.centre[2] + rig.bulk.head.half[2]
        self._pose: Pose | None = None
        return self._let_go()

    def see(self, pose: Pose) -> None:
        if (pose.rig, len(pose.joints)) == (self._rig.id, len(self._rig.skeleton.names)):
            self._pose = pose

    def restart(self) -> list[Grab]:
        grabs, self._hands, self._clock = self._let_go(), {}, StampClock()
        return grabs

    def step(self, frame: HandFrame) -> list[Grab]:
        grabs = self.restart() if self._clock.restarts_at(frame.stamp) else []
        dt, self._stamp = self._clock.advance(frame.stamp), frame.stamp
        self._recentre(dt)
        # Settling and withdrawal are the marionette's. But `settled` stays at 0 in a calibration.
        seen = {h.side: h for h in frame.hands if h.settled > 0 and math.isfinite(h.rotation[0])}
        for side in _CLIENTS:
            if side in seen:
                grabs += self._follow(seen[side], dt)
            elif side in self._hands:
                grabs += self._miss(side)
        return grabs

    def press(self, button: Side) -> list[Grab]:
        """That hand's index tip takes hold; for UNKNOWN, that of the free hand nearest a part."""
        if any(one.hold and one.hold.button is button for one in self._hands.values()):
            return []
        free = [
            one
            for side, one in self._hands.items()
            if button in (side, Side.UNKNOWN) and not one.hold and not one.lost
        ]
        if not free:
            raise PuppetError("no free hand is in view")
        for one in free:
            one.pointing = True
        aims = [(one, spot) for one in free if (spot := self._aim(one.hand, index_tip(one.hand)))]
        if not aims:
            raise PuppetError("no part is within reach")
        one, spot = min(aims, key=lambda aim: aim[1].distance)
        return self._take(one, one.hand, spot, button)

    def release(self, button: Side) -> list[Grab]:
        held = [one for one in self._hands.values() if one.hold and one.hold.button is button]
        return [grab for one in held for grab in self._drop(one)]

    def pointers(self) -> Pointers:
        return Pointers(self._rig.id, [self._pointer(one) for one in self._hands.values()])

    def _follow(self, hand: Hand, dt: float) -> list[Grab]:
        now, grabs = self._clock.elapsed, []
        one = self._hands.get(hand.side)
        if one and life_size(one.hand) != life_size(hand):
            grabs, one = self._drop(one), None
        if one is None:
            one = self._hands[hand.side] = _Tracked(hand, now, now)
        one.hand, one.seen, one.lost = hand, now, False
        if self._settings.pinch and self._pose and now - one.arrived >= _ARRIVAL:
            met = one.pinch.step(now, hand, self._settings)
            if met and not one.hold:
                one.pointing = False
                return self._take(one, met, self._aim(met, pinch_point(met)), None)
        if hold := one.hold:
            if hold.button is None and not one.pinch.closed:
                return self._drop(one)
            if hold.button is None and one.pinch.opening:
                hold.wait()
            elif hold.follow(hand, dt):
                return [hold.grab(self._stamp, Event.MOVE)]
        return grabs

    def _miss(self, side: Side) -> list[Grab]:
        one = self._hands[side]
        one.lost = True
        one.pinch.lose()
        if one.hold:
            one.hold.wait()
        patience = self._settings.dropout_time * SECOND if one.hold else _LINGER
        return (
            self._drop(self._hands.pop(side)) if self._clock.elapsed - one.seen > patience else []
        )

    def _take(
        self, one: _Tracked, hand: Hand, spot: Spot | None, button: Side | None
    ) -> list[Grab]:
        if spot is None or self._pose is None:
            return []
        part, position = self._parts.name(spot.joint), vec(self._pose.joints[spot.joint])
        point = self._parts.place(self._pose, spot)
        down = Grab(self._stamp, _CLIENTS[hand.side], Event.DOWN, part, position, IDENTITY, point)
        turn_scale = self._settings.hips_turn_scale if part == "hips" else 1.0
        one.hold = Hold(down, spot, hand, self._placement(hand), button, turn_scale)
        return [down]

    def _drop(self, one: _Tracked) -> list[Grab]:
        hold, one.hold = one.hold, None
        return [hold.grab(self._stamp, Event.UP)] if hold else []

    def _let_go(self) -> list[Grab]:
        return [grab for one in self._hands.values() for grab in self._drop(one)]

    def _recentre(self, dt: float) -> None:
        """On the hips, which stay put while limbs are posed."""
        if self._pose and not any(one.hold for one in self._hands.values()):
            hips = self._rig.roles["hips"]
            rise = self._height / 2 - self._rig.skeleton.position(hips)[2]
            middle = add(vec(self._pose.joints[hips]), (0.0, 0.0, rise))
            share = -math.expm1(-dt / _RECENTRING) if self._hands else 1.0
            self._middle = lerp(self._middle, middle, share)

    def _placement(self, hand: Hand) -> Placement:
        if life_size(hand):
            return Placement()
        scale = self._height / self._settings.span
        return Placement(vec(hand.centre), self._middle, self.camera, scale)

    def _aim(self, hand: Hand, point: Vec) -> Spot | None:
        if self._pose is None:
            return None
        if life_size(hand):
            spot = self._parts.nearest(self._pose, point, ZERO)
            return spot if spot.distance <= self._settings.radius else None
        sight = rotate(self.camera, FORWARD)
        return self._parts.nearest(self._pose, self._placement(hand).point(point), sight)

    def _pointer(self, one: _Tracked) -> Pointer:
        hand, hold = one.hand, one.hold
        placement = hold.placement if hold else self._placement(hand)
        point = index_tip(hand) if one.pointing or not self._settings.pinch else pinch_point(hand)
        spot = hold.spot if hold else None if one.lost else self._aim(hand, point)
        return Pointer(
            _CLIENTS[hand.side],
            [None if math.isnan(row[0]) else placement.point(vec(row)) for row in hand.joints],
            placement.point(point),
            1.0 if hold else closure(hand, self._settings) * self._settings.pinch,
            spot.joint if spot else None,
            self._parts.place(self._pose, spot) if spot and self._pose else None,
            hold is not None,
            one.lost,
        )
