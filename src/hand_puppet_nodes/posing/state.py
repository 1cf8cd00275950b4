"""What the timeline says of itself. Joints are counted in the order of the rig that is named."""

from typing import Annotated, Literal

import msgspec

from hand_puppet_nodes.geometry.vectors import Vec

Mode = Literal["perform", "pose", "deform"]
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class KeyMark(msgspec.Struct, frozen=True):
    frame: int
    time: float
    interpolation: str  # from it to the next
    whole: bool  # or else it holds only some joints


class Held(msgspec.Struct, frozen=True):
    client: str
    joint: int


class TimelineState(msgspec.Struct, frozen=True):
    mode: Mode
    on_stage: bool  # posing, with no take or clip being shown
    rig: int | None
    fps: Annotated[float, msgspec.Meta(ge=1e-3, le=1e6)]
    length: _Count  # its last frame
    frame: _Count  # the cursor
    playing: bool
    loop: bool
    floor_lock: bool
    key_selected: bool
    selected: list[int]
    pinned: list[int]
    held: list[Held]
    copied: bool  # whether there is a pose to paste
    whole_body: bool = True
    version: Literal[1] = 1


class Onion(msgspec.Struct, frozen=True):
    frame: int
    joints: list[float]  # seven a joint, as in `pose`


class Trail(msgspec.Struct, frozen=True):
    joint: int
    frames: list[int]
    points: list[Vec]


class Guides(msgspec.Struct, frozen=True):
    rig: int | None
    before: list[Onion]  # the nearest keys on either side of the cursor, nearest first
    after: list[Onion]
    paths: list[Trail]  # of the selected joints
    version: Literal[1] = 1
