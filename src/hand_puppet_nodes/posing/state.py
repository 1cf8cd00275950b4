"""The timeline's state, as it is published. Joints are indices into the rig that is named."""

from typing import Annotated, Literal

import msgspec

from hand_puppet_nodes.geometry.vectors import Vec

Mode = Literal["perform", "pose", "deform"]
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class KeyMark(msgspec.Struct, frozen=True):
    """A key, as the timeline's ruler shows it."""

    frame: int
    time: float
    interpolation: str  # from it to the next
    whole: bool  # or else it holds only some joints


class Held(msgspec.Struct, frozen=True):
    client: str
    joint: int


class Balance(msgspec.Struct, frozen=True):
    centre: Vec  # of mass
    support: list[Vec]  # round all that touches the floor, anticlockwise
    outside: float  # metres by which the centre is outside the support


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
    selected_keys: list[int] = []  # their frames
    balance: Balance | None = None  # of a humanoid's pose, while it is paused
    parts: list[str] = []  # of the character that is posed
    library: int = 0  # changes with the project's saved poses
    version: Literal[1] = 1


class Row(msgspec.Struct, frozen=True):
    """A row of the dope sheet: a part, or one of its channels."""

    name: str
    title: str
    parent: str
    kind: Literal["part", "rotation", "position", "value"]
    joint: int | None = None


class CurveKey(msgspec.Struct, frozen=True):
    frame: int
    value: float
    tangent: str
    into: float | None  # slopes per frame; None on a side that has no handle
    out_of: float | None


class Curve(msgspec.Struct, frozen=True):
    name: str
    unit: str
    frames: list[float]
    values: list[float]
    keys: list[CurveKey]  # none if too many are in sight to tell apart


class Sheet(msgspec.Struct, frozen=True):
    """The rows, keys and curves of a strip that are in view.

    For a take or a clip, a frame is a second.
    """

    strip: int
    rig: int
    fps: float
    rows: list[Row]
    keys: dict[str, list[int]]
    curves: list[Curve]


class Thumbnail(msgspec.Struct, frozen=True):
    name: str
    strokes: list[tuple[int, int, int, int, int]]


class Onion(msgspec.Struct, frozen=True):
    """An onion skin: the pose at a nearby key."""

    frame: int
    joints: list[float]  # seven a joint, as in `pose`


class Trail(msgspec.Struct, frozen=True):
    """A joint's motion path."""

    joint: int
    frames: list[int]
    points: list[Vec]


class Guides(msgspec.Struct, frozen=True):
    rig: int | None
    before: list[Onion]  # the nearest keys on either side of the cursor, nearest first
    after: list[Onion]
    paths: list[Trail]  # of the selected joints
    version: Literal[1] = 1
