"""The page's wishes for a shot. web/src/shot/protocol.ts is the other half."""

from typing import Annotated, Literal

import msgspec

_Number = Annotated[float, msgspec.Meta(ge=-1e7, le=1e7)]


class ShotArguments(msgspec.Struct, omit_defaults=True):
    """Those of the recorder's services, with none that is a path."""

    take: Annotated[int, msgspec.Meta(ge=1, lt=2**31)] | None = None
    takes: str | None = None
    blend: _Number | None = None
    find: bool | None = None
    in_place: bool | None = None
    shortest: _Number | None = None
    offset: _Number | None = None
    volume: _Number | None = None
    fps: _Number | None = None


class UseShot(msgspec.Struct, tag="shot"):
    verb: Literal["join", "cycle", "adjust_audio", "sample"]
    arguments: ShotArguments


class UseAudioFile(msgspec.Struct):
    """Made by the server from an upload."""

    arguments: dict[str, str]
    verb: Literal["open_audio"] = "open_audio"
