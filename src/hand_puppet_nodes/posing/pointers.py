"""The hands as they appear on the stage while posing, in the world of the rig that is named."""

from typing import Literal

import msgspec

from hand_puppet_nodes.geometry.vectors import Vec


class Pointer(msgspec.Struct, frozen=True):
    side: Literal["left", "right"]  # also its client in `grabs`
    joints: list[Vec | None]  # 26, in OpenXR's order; None where the device did not say
    point: Vec  # what it grabs with: the pinch, or the index tip
    closed: float  # from 0, wide open, to 1, where a pinch takes hold
    joint: int | None  # the joint whose bone it holds, or would take hold of
    spot: Vec | None  # where on that bone: the place for a marker
    holding: bool
    lost: bool  # out of sight, and shown where it was last seen


class Pointers(msgspec.Struct, frozen=True):
    rig: int | None
    hands: list[Pointer]  # empty once, when the last hand leaves or posing ends
    version: Literal[1] = 1
