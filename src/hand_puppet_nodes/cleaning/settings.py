"""The settings of the clean-up tools, kept apart from the tools, which are slow to import."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from msgspec import Struct, structs

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.settings import Settings, setting

SLOWEST, FASTEST = 0.05, 20.0
_LATEST, _FARTHEST = 1e6, 1000

Fault = Literal[
    "foot_slide", "floor_penetration", "limb_through_trunk", "knee_pop", "jitter", "off_balance"
]


@dataclass(frozen=True)
class During(Settings):
    """A range of time."""

    start: float = setting(
        -1.0, "The range's start in seconds; the beginning if left out.", within=(-1, _LATEST)
    )
    end: float = setting(
        -1.0, "The range's end in seconds; the very end if left out.", within=(-1, _LATEST)
    )


@dataclass(frozen=True)
class Tool(During):
    """The settings that every tool has."""

    parts: str = setting("", "Parts, roles or joints; the whole body if left out.", listed=True)
    ease: float = setting(
        0.2, "Seconds over which the edit eases in and out, inside the range.", within=(0, 600)
    )


@dataclass(frozen=True)
class Offset(Tool):
    move: str = setting("", "Metres forward, left and up, as the body faces.", listed=True)
    rotate: str = setting(
        "", "Degrees about the body's forward, left and upward axes.", listed=True
    )

    def vector(self, name: str) -> list[float]:
        text = getattr(self, name) or "0,0,0"
        if len(numbers := _numbers(text, ",")) != 3 or max(map(abs, numbers)) > _FARTHEST:
            raise PuppetError(
                f"an offset's {name} must be three numbers up to {_FARTHEST}, such as 0,0.05,0, "
                f"not '{text}'"
            )
        return numbers


@dataclass(frozen=True)
class Smooth(Tool):
    cutoff: float = setting(6.0, "Hertz above which motion is smoothed away.", within=(0.5, 100))


@dataclass(frozen=True)
class Retime(Tool):
    stretch: float = setting(
        1.0, "How many times as long the range lasts.", within=(SLOWEST, FASTEST)
    )
    speed: str = setting("", "A curve of seconds:speed, such as 0:1,2:0.5,3:1.", listed=True)

    def curve(self) -> dict[float, float]:
        points = [_numbers(point, ":") for point in self.speed.split(",") if self.speed]
        if not all(len(point) == 2 and SLOWEST <= point[1] <= FASTEST for point in points):
            raise PuppetError(
                f"speed must be points of seconds:speed, such as 0:1,2:0.5,3:1, with speeds from "
                f"{SLOWEST:g} to {FASTEST:g}, not '{self.speed}'"
            )
        return {point[0]: point[1] for point in points}

    def mapped(self, time: Callable[[float], float]) -> "Retime":
        """A copy with the speed curve's times converted by `time`."""
        points = (f"{time(seconds)}:{speed}" for seconds, speed in self.curve().items())
        return replace(self, speed=",".join(points))


@dataclass(frozen=True)
class Trim(Tool):
    pass


@dataclass(frozen=True)
class Reverse(Tool):
    pass


@dataclass(frozen=True)
class Mirror(Tool):
    pass


@dataclass(frozen=True)
class Exaggerate(Tool):
    amount: float = setting(
        1.3, "The factor on movement from the mean pose; under 1 tones it down.", within=(0, 4)
    )


@dataclass(frozen=True)
class Overlap(Tool):
    lag: float = setting(0.08, "Seconds by which the end of each chain lags.", within=(0, 1))


@dataclass(frozen=True)
class Plant(Tool):
    pass


@dataclass(frozen=True)
class Physics(Tool):
    gravity: float = setting(9.81, "Gravity, in metres a second squared.", within=(0.01, 1000))


class Finding(Struct, frozen=True):
    """A fault in a motion, and how to mend it."""

    kind: Fault
    start: float  # seconds
    end: float
    part: str
    size: float
    unit: Literal["mm", "degrees"]
    tool: Literal["plant", "smooth", "offset"]
    arguments: dict[str, str | float]  # for the tool, with its own range and parts

    def mapped(self, time: Callable[[float], float]) -> "Finding":
        """A copy with its times converted by `time`."""
        span = {name: round(time(float(self.arguments[name])), 3) for name in During.rules()}
        start, end = round(time(self.start), 3), round(time(self.end), 3)
        return structs.replace(self, start=start, end=end, arguments=self.arguments | span)

    @property
    def mend(self) -> dict[str, Any]:
        """The options of `edit` that apply its tool."""
        options = {"offset" if name == "move" else name: v for name, v in self.arguments.items()}
        return options if self.tool == "offset" else options | {self.tool: True}


def tools_of(options: Mapping[str, Any]) -> list[Tool]:
    """The tools that the options of `edit` call for, in the order in which they are applied.

    An option that is None or False counts as not given.
    """
    given = {
        name: _text(one) for name, one in options.items() if one is not None and one is not False
    }
    require_times(given.get("start"), given.get("end"))
    shared, tools = {name: given[name] for name in Tool.rules() if name in given}, []
    for kind, fields in _OPTIONS.items():
        if given.keys() & fields.keys():
            own = {field: given[name] for name, field in fields.items() if field and name in given}
            tools.append(kind().updated(shared | own))
            if kind is Trim:  # what is left is the range
                shared = {name: one for name, one in shared.items() if name not in During.rules()}
    if not tools:
        raise PuppetError("give a tool, such as trim, mirror, smooth or stretch")
    if "parts" in given and all(isinstance(tool, Trim | Retime) for tool in tools):
        raise PuppetError(WHOLE_BODY)
    return tools


def require_times(start: float | None, end: float | None) -> None:
    for name, seconds in (("start", start), ("end", end)):
        if seconds is not None and not seconds >= 0:
            raise PuppetError(f"{name} must be seconds from 0 to the clip's end, not {seconds:g}")


def _text(value: Any) -> Any:
    if isinstance(value, Mapping):
        value = [f"{seconds}:{speed}" for seconds, speed in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return float(value) if isinstance(value, float) else value  # numpy's is a subclass


def _numbers(text: str, separator: str) -> list[float]:
    """The finite numbers in a separated list. Empty if any item is not one."""
    try:
        numbers = [*map(float, text.split(separator))]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


WHOLE_BODY = "trimming and retiming change the length, so they take the whole body and no parts"

# The options that call for each tool, and the field of it that each one sets.
_OPTIONS: dict[type[Tool], dict[str, str]] = {
    Trim: {"trim": ""},
    Mirror: {"mirror": ""},
    Reverse: {"reverse": ""},
    Smooth: {"smooth": "", "cutoff": "cutoff"},
    Exaggerate: {"exaggerate": "amount"},
    Overlap: {"overlap": "lag"},
    Offset: {"offset": "move", "rotate": "rotate"},
    Plant: {"plant": ""},
    Physics: {"physics": "", "gravity": "gravity"},
    Retime: {"stretch": "stretch", "speed": "speed"},
}
