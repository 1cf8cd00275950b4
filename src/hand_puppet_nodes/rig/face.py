"""What a character's face can do, and how named channels work it."""

from collections.abc import Mapping
from types import MappingProxyType

from msgspec import Struct

Values = Mapping[str, float]  # by channel; one that is left out has no say, unlike one at 0
Morph = tuple[int, int]  # a glTF node, and one of its mesh's morph targets

NO_VALUES: Values = MappingProxyType({})
MOST_CHANNELS = 1000


class Shape(Struct, frozen=True, omit_defaults=True):
    """An expression or a morph target of the character's own. One with no morphs is a bone's."""

    morphs: list[tuple[int, int, float]] = []  # each with its weight
    binary: bool = False  # it is whole from a half on, and otherwise off
    plain: bool = False  # it is just the morph targets of one name


class FaceRig(Struct, frozen=True):
    shapes: dict[str, Shape] = {}
    links: dict[str, dict[str, float]] = {}  # for each channel, its gain on each shape
    eye_turn: float = (
        0.0  # radians that its eye bones turn at most; 0 if the gaze does not use them
    )

    def amounts(self, values: Values) -> dict[str, float]:
        """From 0 to 1, of each shape that these channels have a say in."""
        sums: dict[str, float] = {}
        for channel, value in values.items():
            for shape, gain in self.links.get(channel, NO_VALUES).items():
                sums[shape] = sums.get(shape, 0.0) + gain * value
        return {
            shape: float(total >= 0.5) if self.shapes[shape].binary else min(max(total, 0.0), 1.0)
            for shape, total in sums.items()
        }

    def weights(self, values: Values) -> dict[Morph, float]:
        """Of the morph targets that these channels have a say in. The others stay at rest."""
        sums: dict[Morph, float] = {}
        for shape, amount in self.amounts(values).items():
            for node, target, weight in self.shapes[shape].morphs:
                sums[node, target] = min(sums.get((node, target), 0.0) + weight * amount, 1.0)
        return sums


NO_FACE = FaceRig()
