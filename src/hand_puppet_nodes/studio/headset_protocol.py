"""What a page in VR says of its wearer, in the room."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
import numpy as np

from hand_puppet_nodes.geometry.quaternions import normalised
from hand_puppet_nodes.performance.hands.frame import FARTHEST, JOINTS, Hand, Side
from hand_puppet_nodes.performance.hands.room import Room, Tracked

_Metres = Annotated[float, msgspec.Meta(gt=-FARTHEST / 2, lt=FARTHEST / 2)]
_Part = Annotated[float, msgspec.Meta(ge=-1.001, le=1.001)]
_Point = tuple[_Metres, _Metres, _Metres]
_Rotation = tuple[_Part, _Part, _Part, _Part]

_TURN_SECONDS = 1.0  # of silence, after which another tab may take over


class Place(msgspec.Struct):
    position: _Point
    rotation: _Rotation

    def at(self, stamp: int) -> Tracked:
        return Tracked(stamp, self.position, normalised(self.rotation))


class Controller(Place):
    side: Literal["left", "right"]
    axes: Annotated[list[_Part], msgspec.Meta(max_length=16)]
    buttons: Annotated[list[Literal[0, 1]], msgspec.Meta(max_length=64)]


class Sensor(msgspec.Struct):
    """A hand tracker that is not the headset's own. It looks along its z."""

    place: Place | None  # None if it is worn


class TrackedHand(msgspec.Struct):
    side: Literal["left", "right"]
    joints: Annotated[list[_Point], msgspec.Meta(min_length=JOINTS, max_length=JOINTS)]
    rotation: _Rotation

    def as_hand(self) -> Hand:
        side, rotation = Side[self.side.upper()], np.array(normalised(self.rotation), np.float32)
        return Hand(int(side), side, np.array(self.joints, np.float32), rotation)


class Headset(msgspec.Struct, tag="headset"):
    """The page's message for each frame drawn in VR. No `head` means that it was taken off."""

    head: Place | None = None
    hands: Annotated[list[TrackedHand], msgspec.Meta(max_length=2)] = []
    controllers: Annotated[list[Controller], msgspec.Meta(max_length=2)] = []
    room: Room = Room()
    see_through: bool = False


@dataclass
class Wearer:
    """The one tab whose headset controls a puppet. Other tabs only watch."""

    tab: object = None
    heard: float = -math.inf

    def admits(self, tab: object, headset: Headset, now: float) -> bool:
        if tab is not self.tab and (not headset.head or now - self.heard < _TURN_SECONDS):
            return False
        self.tab, self.heard = (tab, now) if headset.head else (None, -math.inf)
        return True
