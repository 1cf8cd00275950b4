"""The page's wishes for a shot. web/src/shot/protocol.ts is the other half."""

from typing import Literal

import msgspec

from hand_puppet_nodes.studio.limits import Id, Number


class ShotArguments(msgspec.Struct, omit_defaults=True):
    """Those of the recorder's services, with none that is a path."""

    take: Id | None = None
    takes: str | None = None
    blend: Number | None = None
    find: bool | None = None
    in_place: bool | None = None
    shortest: Number | None = None
    offset: Number | None = None
    volume: Number | None = None
    fps: Number | None = None
    mesh: str | None = None


class UseShot(msgspec.Struct, tag="shot"):
    verb: Literal["join", "cycle", "adjust_audio", "sample", "use_mesh", "delete_mesh"]
    arguments: ShotArguments


class UseAudioFile(msgspec.Struct):
    """Made by the server from an upload."""

    arguments: dict[str, str]
    verb: Literal["open_audio"] = "open_audio"
