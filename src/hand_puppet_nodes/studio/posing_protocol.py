"""What the page may ask of the timeline. web/src/posing/protocol.ts is its other half."""

from itertools import count
from typing import Annotated, Literal

import msgspec

from hand_puppet_nodes.posing.timeline import MOST_KEYS
from hand_puppet_nodes.rig.skeleton import MOST_JOINTS

_Metres = Annotated[float, msgspec.Meta(ge=-5e3, le=5e3)]
_Place = tuple[_Metres, _Metres, _Metres]
_Component = Annotated[float, msgspec.Meta(ge=-2, le=2)]
_Joint = Annotated[int, msgspec.Meta(ge=0, lt=MOST_JOINTS)]
_Frames = Annotated[int, msgspec.Meta(gt=-(2**31), lt=2**31)]

_MOST_HOLDS = 16
_TABS = count(1)


class Hold(msgspec.Struct, tag="grab", frozen=True):
    """A grab, of the joint with this index."""

    client: Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9-]{1,32}\Z")]
    event: Literal["down", "move", "up"]
    joint: _Joint
    position: _Place
    rotation: tuple[_Component, _Component, _Component, _Component]
    point: _Place | None = None
    control: Literal["", "rotate", "cancel"] = ""


class TimelineArguments(msgspec.Struct, omit_defaults=True):
    """Those of the timeline's services, but for a path, which the page may not name."""

    parts: Annotated[list[_Joint], msgspec.Meta(max_length=MOST_JOINTS)] | None = None
    frames: Annotated[list[_Frames], msgspec.Meta(max_length=MOST_KEYS)] | None = None
    frame: _Frames | None = None
    by: _Frames | None = None
    seconds: float | None = None
    fps: float | None = None
    delay: float | None = None
    cancel: bool | None = None
    copy: bool | None = None
    stretch: bool | None = None
    pinned: bool | None = None
    flipped: bool | None = None
    in_place: bool | None = None
    name: str | None = None
    only: bool | None = None
    kind: Literal["stepped", "linear", "eased"] | None = None
    format: Literal["glb", "fbx", "bvh"] | None = None

    def as_parameters(self) -> dict[str, object]:
        values: dict[str, object] = msgspec.to_builtins(self)
        if self.parts is not None:
            values["parts"] = ",".join(f"#{joint}" for joint in self.parts)
        if self.frames is not None:
            values["frames"] = ",".join(map(str, self.frames))
        return values


class PressTimeline(msgspec.Struct, tag="press"):
    verb: Literal["undo", "redo", "play", "pause", "next_key", "previous_key", "copy", "clear"]


class UseTimeline(msgspec.Struct, tag="timeline"):
    verb: Literal[
        "seek",
        "select",
        "key",
        "delete_keys",
        "move_keys",
        "interpolate",
        "length",
        "rate",
        "pin",
        "reset",
        "mirror",
        "paste",
        "fingers",
        "load",
        "export",
    ]
    arguments: TimelineArguments


class Posing(msgspec.Struct, omit_defaults=True):
    mode: Literal["perform", "pose", "deform"] | None = None
    floor_lock: bool | None = None
    key_selected: bool | None = None
    loop: bool | None = None


class SetPosing(msgspec.Struct, tag="posing"):
    settings: Posing


PosingCommand = Hold | PressTimeline | UseTimeline | SetPosing


class TabHolds:
    """What one tab is holding, under client names that no other tab has."""

    def __init__(self) -> None:
        self._prefix = f"tab{next(_TABS)}/"
        self._held: dict[str, Hold] = {}

    def admit(self, hold: Hold) -> Hold | None:
        hold = msgspec.structs.replace(hold, client=self._prefix + hold.client)
        begins = hold.event == "down" and len(self._held) < _MOST_HOLDS
        if not begins and hold.client not in self._held:
            return None
        self._held[hold.client] = hold
        return self._held.pop(hold.client) if hold.event == "up" else hold

    def releases(self) -> list[Hold]:
        """Each where it was last held, so that the work is keyed."""
        return [msgspec.structs.replace(hold, event="up") for hold in self._held.values()]
