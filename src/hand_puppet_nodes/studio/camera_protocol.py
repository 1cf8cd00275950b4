"""The landmarks that a page finds with its camera, and what the page is told of devices."""

from typing import Annotated

import msgspec

from hand_puppet_nodes.devices.webcam.face import LANDMARKS

_Pixels = Annotated[float, msgspec.Meta(ge=-1e5, le=1e5)]
_Point = tuple[_Pixels, _Pixels, _Pixels]  # right, down, and away from the camera
_Size = Annotated[int, msgspec.Meta(ge=16, le=16384)]


class SeenHand(msgspec.Struct):
    rightness: Annotated[float, msgspec.Meta(ge=-1, le=1)]  # -1 is surely a left hand
    points: Annotated[list[_Point], msgspec.Meta(min_length=21, max_length=21)]


class SeenHands(msgspec.Struct, tag="seen_hands"):
    width: _Size
    height: _Size
    hands: Annotated[list[SeenHand], msgspec.Meta(max_length=2)]


class SeenFace(msgspec.Struct, tag="seen_face"):
    points: Annotated[list[_Point], msgspec.Meta(min_length=LANDMARKS, max_length=LANDMARKS)] | None
    mirror: bool = False  # the character moves as in a mirror
    rest: bool = False  # from here, the face is at rest for a moment


class Device(msgspec.Struct, frozen=True):
    on: bool
    working: bool | None  # None until it has said, or been checked
    message: str
