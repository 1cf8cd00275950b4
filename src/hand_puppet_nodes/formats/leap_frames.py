"""Leap's JSON frames, from any service version, and their conversion to our axes and units."""

import math
from itertools import chain
from typing import Annotated

import msgspec
import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel
from hand_puppet_nodes.geometry.quaternions import from_axes, put_quat
from hand_puppet_nodes.geometry.vectors import Vec, put, scale, vec
from hand_puppet_nodes.performance.hands.frame import (
    FARTHEST,
    JOINTS,
    MOST_HANDS,
    MOST_TIPS,
    PALM,
    TIPS,
    WRIST,
    Hand,
    HandFrame,
    Side,
)

MOUNTS = ("desktop", "headset", "screentop")
_FRAME_IDS = {"desktop": "", "headset": "head", "screentop": "screen"}
_SIDES = {"left": Side.LEFT, "right": Side.RIGHT}
_NOWHERE = (math.nan, math.nan, math.nan)

_Millimetres = Annotated[float, msgspec.Meta(gt=-1000 * FARTHEST, lt=1000 * FARTHEST)]
_Point = tuple[_Millimetres, _Millimetres, _Millimetres]
_Fraction = Annotated[float, msgspec.Meta(gt=-1e30, lt=1e30)]  # is brought within 0 to 1
_Id = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]


class LeapFinger(msgspec.Struct, rename="camel", gc=False):
    id: _Id
    hand_id: int
    tip_position: _Point
    type: Annotated[int, msgspec.Meta(ge=-1, le=4)] | None = None
    tool: bool | None = False
    carp_position: _Point | None = None
    mcp_position: _Point | None = None
    pip_position: _Point | None = None
    dip_position: _Point | None = None
    btip_position: _Point | None = None


class LeapHand(msgspec.Struct, rename="camel", gc=False):
    id: _Id
    palm_position: _Point
    palm_normal: _Point | None = None
    direction: _Point | None = None
    type: str | None = None
    wrist: _Point | None = None
    confidence: _Fraction | None = None
    pinch_strength: _Fraction | None = None


Timestamp = Annotated[float, msgspec.Meta(gt=-1e18, lt=1e18)]  # microseconds
Hands = Annotated[list[LeapHand], msgspec.Meta(max_length=MOST_HANDS)]


class LeapFrame(msgspec.Struct, gc=False):
    timestamp: Timestamp
    hands: Hands
    pointables: Annotated[list[LeapFinger], msgspec.Meta(max_length=MOST_HANDS * MOST_TIPS)] = []


def to_hand_frame(frame: LeapFrame, stamp: int, mount: str) -> HandFrame:
    hands = tuple(
        _to_hand(hand, [f for f in frame.pointables if f.hand_id == hand.id and not f.tool], mount)
        for hand in frame.hands
    )
    return HandFrame(stamp, _FRAME_IDS[mount], hands)


def warm_up() -> None:
    """Compiles the conversion, so that the first live hand does not wait for it."""
    _to_hand(LeapHand(0, (0.0, 0.0, 0.0)), [], "desktop")


def _to_hand(hand: LeapHand, fingers: list[LeapFinger], mount: str) -> Hand:
    points: list[Vec | None] = [None] * JOINTS
    points[PALM], points[WRIST] = hand.palm_position, hand.wrist
    finger_ids, loose_ids = [0] * 5, []
    for finger in fingers[:MOST_TIPS]:
        kind = _implied_kind(finger) if finger.type is None else finger.type
        if kind < 0:
            points.append(finger.tip_position)
            loose_ids.append(finger.id)
            continue
        finger_ids[kind], tip = finger.id, TIPS[kind]
        end = finger.btip_position or finger.tip_position
        points[tip - 3 : tip + 1] = (
            finger.mcp_position,
            finger.pip_position,
            finger.dip_position,
            end,
        )
        if kind:  # the thumb's metacarpal has no length
            points[tip - 4] = finger.carp_position
    points += hand.direction, hand.palm_normal
    flat = np.fromiter(chain.from_iterable([point or _NOWHERE for point in points]), float)
    metres, rotation = _converted(flat, mount == "headset")
    return Hand(
        hand.id,
        _SIDES.get((hand.type or "").lower(), Side.UNKNOWN),
        metres[:JOINTS],
        rotation,
        1.0 if hand.confidence is None else min(max(hand.confidence, 0.0), 1.0),
        math.nan if hand.pinch_strength is None else min(max(hand.pinch_strength, 0.0), 1.0),
        tuple(finger_ids),
        metres[JOINTS:],
        tuple(loose_ids),
    )


def _implied_kind(finger: LeapFinger) -> int:
    # Skeletal tracking numbers a hand's fingers from ten times its id; older tracking does not.
    place = finger.id - 10 * finger.hand_id
    return place if finger.mcp_position and 0 <= place < 5 else -1


@kernel
def _converted(flat: Floats, on_headset: bool) -> tuple[Floats, Floats]:
    """Converts Leap's points to our axes and to metres, and returns them with the palm's rotation.

    The last two points of `flat` are the palm's direction and its normal.
    """
    points, rotation = np.empty((len(flat) // 3, 3), np.float32), np.full(4, np.nan, np.float32)
    for index in range(len(points)):
        x, y, z = scale(vec(flat[3 * index :]), 0.001)
        put(points[index], (y, x, -z) if on_headset else (-z, -x, y))
    if not np.isnan(points[-1, 0] + points[-2, 0]):
        put_quat(rotation, from_axes(vec(points[-2]), scale(vec(points[-1]), -1.0)))
    return points[:-2], rotation
