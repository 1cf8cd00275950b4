"""What the page may ask of the layers. web/src/layers/protocol.ts is its other half."""

from typing import Annotated, Literal

import msgspec

_Id = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]


class LayerArguments(msgspec.Struct, omit_defaults=True):
    """Those of the layers' services, but for a path, which the page may not name."""

    parts: str | None = None
    start: float | None = None
    end: float | None = None
    fade: float | None = None
    at: float | None = None
    paused: bool | None = None
    speed: float | None = None
    take: _Id | None = None
    layer: _Id | None = None
    name: str | None = None
    mute: bool | None = None
    weight: float | None = None
    place: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] | None = None


class UseLayers(msgspec.Struct, tag="layers"):
    verb: Literal[
        "layers/arm",
        "layers/punch",
        "layers/play",
        "layers/base",
        "layers/adjust",
        "layers/delete",
        "layers/export",
    ]
    arguments: LayerArguments
