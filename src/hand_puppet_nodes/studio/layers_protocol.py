"""What the page may ask of the layers. web/src/layers/protocol.ts is its other half."""

from typing import Annotated, Literal

import msgspec

from hand_puppet_nodes.studio.limits import Id, Number


class LayerArguments(msgspec.Struct, omit_defaults=True):
    """Those of the layers' services, but for a path, which the page may not name."""

    parts: str | None = None
    start: Number | None = None
    end: Number | None = None
    fade: Number | None = None
    at: Number | None = None
    paused: bool | None = None
    speed: Number | None = None
    take: Id | None = None
    layer: Id | None = None
    name: str | None = None
    mute: bool | None = None
    weight: Number | None = None
    place: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] | None = None
    in_place: bool | None = None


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
