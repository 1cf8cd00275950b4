"""Moving a mesh's handles by pinching them, with one hand or both."""

import math
from dataclasses import dataclass, field

from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.deform.standing import HEIGHT
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, multiply, rotate
from hand_puppet_nodes.geometry.vectors import FORWARD, ZERO, Vec, cross, length, sub, vec
from hand_puppet_nodes.performance.hands.frame import GRACE, Hand, HandFrame, Side
from hand_puppet_nodes.performance.hands.room import Room
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.posing.grabbing.hold import HandGrab
from hand_puppet_nodes.posing.grabbing.holder import CLIENTS
from hand_puppet_nodes.posing.grabbing.parts import Spot
from hand_puppet_nodes.posing.grabbing.pinch import Pinch, closure, pinch_point
from hand_puppet_nodes.posing.grabbing.placement import Similarity, life_size
from hand_puppet_nodes.posing.grabbing.scene import FROM_THE_FRONT
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from hand_puppet_nodes.posing.pointers import Pointer

_REACH = 0.3  # metres from a handle within which a life-size hand takes it


@dataclass
class _Pincher:
    hand: Hand
    seen: int
    lost: bool = False
    pinch: Pinch = field(default_factory=Pinch)
    hold: HandGrab | None = None
    rotation: Quat = IDENTITY  # the handle's, when it was taken


class Pinches:
    def __init__(self, settings: GrabberSettings) -> None:
        self.camera, self.room, self.settings = FROM_THE_FRONT, Room(), settings
        self._pinchers: dict[Side, _Pincher] = {}

    def step(self, frame: HandFrame, editor: MeshEditor) -> None:
        # `settled` stays at 0 in a calibration, whose fist would pass for a pinch.
        present = {h.side: h for h in frame.hands if h.side in CLIENTS and h.settled > 0}
        for side, hand in present.items():
            one = self._pinchers.setdefault(side, _Pincher(hand, frame.stamp))
            self._follow(one, hand, frame.stamp, editor)
        for side in self._pinchers.keys() - present.keys():
            (one := self._pinchers[side]).pinch.lose()
            one.lost, patience = True, self.settings.dropout_time if one.hold else GRACE
            if abs(frame.stamp - one.seen) > patience * SECOND:
                del self._pinchers[side]
                editor.release(CLIENTS[side])
            elif one.hold:
                one.hold.wait()

    def pointers(self, editor: MeshEditor) -> list[Pointer]:
        return [self._pointer(one, editor) for one in self._pinchers.values()]

    def _follow(self, one: _Pincher, hand: Hand, stamp: int, editor: MeshEditor) -> None:
        client, dt = CLIENTS[hand.side], max(stamp - one.seen, 0) / SECOND
        one.hand, one.seen, one.lost = hand, stamp, False
        if client not in editor.holders:  # something else has ended it
            one.hold = None
        met = one.pinch.step(stamp, hand, self.settings)
        if met and not one.hold and (handle := self._aim(met, editor)):
            place, one.rotation = editor.handles()[handle]
            down = Grab(stamp, client, Event.DOWN, "", place, IDENTITY)
            one.hold = HandGrab(down, Spot(handle, ZERO, 0.0), met, self._placement(met), None, 1.0)
            editor.hold(client, handle, place, one.rotation)
        elif hold := one.hold:
            if not one.pinch.closed:
                one.hold = None
                editor.release(client)
            elif one.pinch.opening:
                hold.wait()
            elif hold.follow(hand, dt):
                grab = hold.grab(stamp, Event.MOVE)
                editor.hold(
                    client, hold.spot.joint, grab.position, multiply(grab.rotation, one.rotation)
                )

    def _placement(self, hand: Hand) -> Similarity:
        if life_size(hand):
            return Similarity(ZERO, self.room.position, self.room.rotation, self.room.scale)
        middle: Vec = (0.0, 0.0, HEIGHT / 2)
        return Similarity(vec(hand.centre), middle, self.camera, HEIGHT / self.settings.span)

    def _aim(self, hand: Hand, editor: MeshEditor) -> int | None:
        """The free handle that a hand would take.

        Over a sensor, depth is ignored, as it is hard to judge.
        """
        if hand.side.name.lower() in self.room.busy:
            return None
        point, sight = self._placement(hand).point(pinch_point(hand)), rotate(self.camera, FORWARD)
        free = {
            n: at for n, (at, _) in editor.handles().items() if n not in editor.holders.values()
        }
        if life_size(hand):
            reach = _REACH * self.room.scale
            gaps = {n: gap for n, at in free.items() if (gap := math.dist(at, point)) < reach}
        else:
            gaps = {n: length(cross(sub(at, point), sight)) for n, at in free.items()}
        return min(gaps, key=gaps.__getitem__, default=None)

    def _pointer(self, one: _Pincher, editor: MeshEditor) -> Pointer:
        hand, hold = one.hand, one.hold if CLIENTS[one.hand.side] in editor.holders else None
        placement = hold.placement if hold else self._placement(hand)
        handle = hold.spot.joint if hold else None if one.lost else self._aim(hand, editor)
        return Pointer(
            CLIENTS[hand.side],
            [None if math.isnan(row[0]) else placement.point(vec(row)) for row in hand.joints],
            placement.point(pinch_point(hand)),
            1.0 if hold else closure(hand, self.settings),
            handle,
            editor.handles()[handle][0] if handle else None,
            hold is not None,
            one.lost,
        )
