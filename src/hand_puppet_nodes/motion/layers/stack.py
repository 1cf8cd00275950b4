"""A project's layers, from the bottom up, and what the recorder says of its work on them."""

from typing import Annotated, Self

import msgspec
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.vectors import smoothstep

FPS = 120  # every layer is kept on these frames, at whatever rate or speed it was performed
LAST_FRAME = 10 * 60 * FPS
MOST_LAYERS = 32
MOST_ROWS = 20_000_000  # frames times joints, over all layers, since they play from memory

_Frame = Annotated[int, msgspec.Meta(ge=0, le=LAST_FRAME)]


class Layer(msgspec.Struct, frozen=True):
    id: int
    name: str
    parts: list[str]
    joints: list[Annotated[int, msgspec.Meta(ge=0)]]
    first: _Frame
    last: _Frame
    fade_in: _Frame = 0  # each edge's frames lie between `first` and `last`
    fade_out: _Frame = 0
    weight: Annotated[float, msgspec.Meta(ge=0, le=1)] = 1.0
    muted: bool = False
    base: bool = False  # a copy of a take or a clip

    @property
    def duration(self) -> float:
        return (self.last - self.first) / FPS

    @property
    def rows(self) -> int:
        return (self.last - self.first + 1) * len(self.joints)

    def share(self, frame: int) -> float:
        """How much of what lies under it is replaced."""
        if self.muted or not self.first <= frame <= self.last:
            return 0.0
        rising = _eased(frame - self.first, self.fade_in)
        return self.weight * rising * _eased(self.last - frame, self.fade_out)


class Stack(msgspec.Struct, frozen=True):
    rig: int | None = None
    layers: list[Layer] = []
    fps: int = FPS
    begins: float = 0.0  # seconds into the shot at which it starts

    @property
    def last(self) -> int:
        return max((layer.last for layer in self.layers), default=0)

    def require_layers(self) -> None:
        if not self.layers:
            raise PuppetError("there are no layers yet; arm a part and record one")

    def find(self, wanted: str) -> Layer:
        """By id or name; the top one if none is given."""
        self.require_layers()
        if not (key := wanted.strip().casefold()):
            return self.layers[-1]
        found = [one for one in self.layers if str(one.id) == key]
        found = found or [one for one in self.layers if one.name.casefold() == key]
        if len(found) > 1:
            raise PuppetError(f"several layers are called '{wanted}'; give one's id")
        if not found:
            known = listing(f"{one.id} ({one.name})" for one in self.layers)
            raise PuppetError(f"no layer '{wanted}'; there are {known}")
        return found[0]

    def without(self, layer: Layer) -> Self:
        others = [one for one in self.layers if one.id != layer.id]
        return replace(self, rig=self.rig if others else None, layers=others)

    def holding(self, layer: Layer, rig: int | None, place: int = MOST_LAYERS) -> Self:
        """With so many layers under it; on top unless told."""
        others = self.without(layer).layers
        return replace(self, rig=rig, layers=[*others[:place], layer, *others[place:]])

    def room(self, joints: int) -> int:
        """The most frames that a further layer of so many joints may span."""
        frames = (MOST_ROWS - sum(layer.rows for layer in self.layers)) // joints - 1
        if len(self.layers) >= MOST_LAYERS or frames < FPS:
            raise PuppetError(
                f"there can be {MOST_LAYERS} layers, with {MOST_ROWS:,} frames times joints"
                " in all; flatten or delete some"
            )
        return min(frames, LAST_FRAME)


class Layering(msgspec.Struct, frozen=True):
    """While the layers have the stage. Times are seconds."""

    playhead: float  # before the punch, even below 0, during a count-in
    offered: list[str]  # the character's parts
    armed: list[str]
    punch: tuple[float, float] | None
    fade: float
    loading: bool
    joints: list[int] = []  # of the armed parts


def _eased(frames: int, of: int) -> float:
    return smoothstep(frames, 0, of) if of else 1.0
