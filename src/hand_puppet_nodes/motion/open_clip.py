"""What the recorder says of the clip that is open on the stage."""

from typing import Any, Literal

import msgspec

SpansByPart = dict[str, list[tuple[float, float]]]  # in seconds


class ClipResult(msgspec.Struct, frozen=True):
    """The clip as it plays."""

    name: str  # of its file or take
    rig: int
    clips: list[str]  # all that its file has
    duration: float
    report: dict[str, Any]
    curve: list[float]  # at even times: the worst error in millimetres, or the method's guide
    contacts: SpansByPart
    line_of_action: list[list[list[float]]]  # each joint's weight, by curve and control point


class OpenClip(msgspec.Struct, frozen=True):
    state: Literal["closed", "working", "ready"] = "closed"
    revision: int = 0  # the newest wish that has been met or has failed
    share: float = 0.0
    problem: str = ""  # why that wish failed
    take: int | None = None
    settings: dict[str, Any] = {}
    result: ClipResult | None = None
    version: Literal[1] = 1
