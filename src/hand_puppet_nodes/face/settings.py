"""The settings of a live face, and what the studio is told of them."""

import math
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.face.channels import EMOTIONS, limits
from hand_puppet_nodes.face.naming import channel_of
from hand_puppet_nodes.rig.face import MOST_CHANNELS, FaceRig, Values
from hand_puppet_nodes.rig.roles import FINGER_BONES, SIDES
from hand_puppet_nodes.settings import Settings, setting

FINGERS = tuple(f"{side} {finger.lower()}" for side in SIDES for finger in FINGER_BONES)
GAZES = ("none", "camera", "left hand", "right hand")
KEYS = 9


@dataclass(frozen=True)
class FaceSettings(Settings):
    held: str = setting("", "Channels that are held at a value, such as `happy=0.5, HideHat=1`.")
    expression: str = setting("", "The expression that is switched on, as a channel's name.")
    expression_keys: str = setting(
        ", ".join(EMOTIONS), "The channels that Alt with 1 to 9 triggers, in order."
    )
    finger_ties: str = setting(
        "", "The channels that bending a finger drives, such as `left little=happy`."
    )
    blend_time: float = setting(
        0.2, "Seconds that an expression takes to blend in or out.", within=(0, 5)
    )
    blinks: bool = setting(
        True, "The character blinks by itself, unless a tracker drives its eyelids."
    )
    gaze: str = setting(
        "none", "What the character looks at: the camera, or one of its own hands.", among=GAZES
    )
    head_follows: float = setting(
        0.6, "How far the head turns with the gaze; the eyes do the rest.", within=(0, 1)
    )
    face_seed: int = setting(0, "The random seed for blinks and saccades.", within=(0, 2**31 - 1))

    def __post_init__(self) -> None:
        self.held_values(), self.ties()
        if len(self.keys()) > KEYS:
            raise PuppetError(f"parameter 'expression_keys' has at most {KEYS} channels")

    def held_values(self) -> dict[str, float]:
        return values_in(self.held, "held")

    def ties(self) -> dict[str, str]:
        """The channel of each finger that has one."""
        ties = {
            " ".join(n.lower().split()): own for n, own in _pairs(self.finger_ties, "finger_ties")
        }
        if unknown := ties.keys() - {*FINGERS}:
            raise PuppetError(f"there is no finger '{min(unknown)}'; there are {listing(FINGERS)}")
        return ties

    def keys(self) -> list[str]:
        """The channel for each of the keys 1 to 9; "" for a key that does nothing."""
        return [name.strip() for name in self.expression_keys.split(",")]


class FaceState(Struct, frozen=True):
    """The face controller's state, for the studio."""

    held: dict[str, float]
    expression: str
    keys: list[str]
    ties: dict[str, str]
    blend_time: float
    blinks: bool
    gaze: str
    sources: list[str]  # those that are sending on `face`
    version: Literal[1] = 1


def values_in(text: str, parameter: str) -> dict[str, float]:
    """Parses `name=value, ...` into channel values. `parameter` is named in errors."""
    values = {}
    for name, number in _pairs(text, parameter):
        try:
            values[name] = float(number)
        except ValueError:
            values[name] = math.nan
        if not (span := limits(channel_of(name)))[0] <= values[name] <= span[1]:
            raise PuppetError(f"{name} must be from {span[0]:.2g} to {span[1]:.2g}, not '{number}'")
    return values


def text_of(pairs: Values | dict[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in pairs.items())


def find_channel(face: FaceRig, name: str, character: str) -> str:
    """A face's channel for a name in any spelling. Raises PuppetError if it has none."""
    if not face.links:
        raise PuppetError(f"{character} has no face: no morph targets, eye bones or jaw")
    alike = (one for one in face.links if one.casefold() == name.strip().casefold())
    if found := next((n for n in (name.strip(), channel_of(name), *alike) if n in face.links), ""):
        return found
    raise PuppetError(f"{character} has no channel '{name}'; there are {listing(face.links)}")


def _pairs(text: str, parameter: str) -> list[tuple[str, str]]:
    items = [item.partition("=") for item in text.split(",") if item.strip()]
    pairs = [(name.strip(), value.strip()) for name, _, value in items]
    if len(pairs) > MOST_CHANNELS or not all(name and value for name, value in pairs):
        raise PuppetError(f"parameter '{parameter}' must be `name=value`, with commas between")
    return pairs
