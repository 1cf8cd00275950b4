"""The shapes that a character's face has, and how named channels drive them."""

from collections.abc import Mapping
from types import MappingProxyType

from msgspec import Struct

Values = Mapping[str, float]  # by channel; a missing one drives nothing, unlike one at 0
Morph = tuple[int, int]  # a glTF node, and one of its mesh's morph targets

NO_VALUES: Values = MappingProxyType({})
MOST_CHANNELS = 1000


class Shape(Struct, frozen=True, omit_defaults=True):
    """One of a character's expressions or morph targets. With no morphs, it turns a bone."""

    morphs: list[tuple[int, int, float]] = []  # node, morph target and weight
    binary: bool = False  # fully on from 0.5 upwards, and otherwise off
    plain: bool = False  # it is just the morph targets of one name


class FaceRig(Struct, frozen=True):
    """A character's shapes, and the channels that drive them."""

    shapes: dict[str, Shape] = {}
    links: dict[str, dict[str, float]] = {}  # for each channel, its gain on each shape
    eye_turn: float = 0.0  # the most radians that the eye bones turn; 0 if the gaze has none

    def amounts(self, values: Values) -> dict[str, float]:
        """The amount, from 0 to 1, of each shape that these channels drive."""
        sums: dict[str, float] = {}
        for channel, value in values.items():
            for shape, gain in self.links.get(channel, NO_VALUES).items():
                sums[shape] = sums.get(shape, 0.0) + gain * value
        return {
            shape: float(total >= 0.5) if self.shapes[shape].binary else min(max(total, 0.0), 1.0)
            for shape, total in sums.items()
        }

    def weights(self, values: Values) -> dict[Morph, float]:
        """The weight of each morph target that these channels drive."""
        sums: dict[Morph, float] = {}
        for shape, amount in self.amounts(values).items():
            for node, target, weight in self.shapes[shape].morphs:
                sums[node, target] = min(sums.get((node, target), 0.0) + weight * amount, 1.0)
        return sums


NO_FACE = FaceRig()
