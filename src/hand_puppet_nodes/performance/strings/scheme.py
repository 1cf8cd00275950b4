"""A scheme: which source works which joint, and how."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from hand_puppet_nodes.performance.hands.frame import FINGERS
from hand_puppet_nodes.performance.marionette.settings import MapperSettings
from hand_puppet_nodes.rig.roles import SIDES
from hand_puppet_nodes.settings import setting

BUILT_IN = MapperSettings.rules()["scheme"].among
MOST_TIES = 64

WIIMOTE = "wiimote"
SOURCES = (
    *(f"{side} {part}" for side in SIDES for part in ("palm", *FINGERS, "controller")),
    WIIMOTE,
)
# Each is a whole vector, and then its three parts.
MOVES, TURNS = ("move", "forward", "left", "up"), ("turn", "roll", "pitch", "yaw")
FINGER_INPUTS = {"flexion": "pitch", "lift": "up", "gap": "pitch"}  # to their usual outputs

_Limit = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]


@dataclass(frozen=True)
class SchemeSettings(MapperSettings):
    scheme: str = setting(
        "marionette",
        "How hands work the character: marionette, walk, arms, quadruped, sock, or a scheme file.",
    )


class Tie(msgspec.Struct, frozen=True):
    """A link from one input of a hand or a device to one output of a joint."""

    source: str
    input: str
    joint: Annotated[str, msgspec.Meta(min_length=1, max_length=500)]
    output: str
    gain: Annotated[float, msgspec.Meta(ge=-100, le=100)] = 1.0
    limits: tuple[_Limit, _Limit] = (-90.0, 90.0)  # degrees, or hundredths of a leg
    bones: Annotated[int, msgspec.Meta(ge=0, le=255)] = 0  # 0 for as far as the branch goes
    lag: Annotated[float, msgspec.Meta(ge=0.01, le=5)] = 0.06  # seconds
    optional: bool = False  # whether a character may lack its joint

    def __post_init__(self) -> None:
        inputs = (*FINGER_INPUTS, *MOVES) if self.source.endswith(FINGERS) else MOVES + TURNS
        whole = self.input in (MOVES[0], TURNS[0])
        outputs = (self.input,) if whole else MOVES[1:] + TURNS[1:]
        for name, choices in (("source", SOURCES), ("input", inputs), ("output", outputs)):
            if (given := getattr(self, name)) not in choices:
                raise ValueError(f"its {name} must be one of {', '.join(choices)}, not '{given}'")
        if not self.limits[0] <= 0 <= self.limits[1]:
            raise ValueError("its limits must be the lowest and then the highest, with 0 between")

    @property
    def holder(self) -> str:
        """The side of the hand, or the name of the device, that is its source."""
        is_device = self.source.endswith(("controller", WIIMOTE))
        return self.source if is_device else self.source.partition(" ")[0]


class Scheme(msgspec.Struct, frozen=True):
    version: Literal[1]
    name: str
    base: str = ""  # the built-in scheme that works a humanoid under the ties
    ties: tuple[Tie, ...] = ()


class SchemeState(msgspec.Struct, frozen=True):
    """The scheme that is at work, and what an editor needs to know."""

    scheme: Scheme
    text: str  # as a file
    joints: list[int]  # each tie's on this character, or -1
    choices: dict[str, bool]  # the named schemes, and whether each suits it
    note: str
    rig: int
    bases: tuple[str, ...] = BUILT_IN
    version: Literal[1] = 1
