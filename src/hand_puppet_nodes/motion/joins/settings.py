"""The settings of joins and cycles, kept apart from the code, which is slow to import."""

from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import LONGEST_CLIP
from hand_puppet_nodes.settings import Settings, setting

SHORTEST_PART = 0.3  # seconds of a motion that is joined or closed


@dataclass(frozen=True)
class Joining(Settings):
    blend: float = setting(0.5, "Seconds over which poses are blended.", within=(0.05, 5))
    find: bool = setting(False, "Cut where the poses are most alike.")


@dataclass(frozen=True)
class Cycling(Joining):
    in_place: bool = setting(False, "Remove the cycle's travel.")
    shortest: float = setting(
        0.0,
        "The least seconds that a found loop lasts; 0 means one stride, or half a second.",
        within=(0, LONGEST_CLIP),
    )
    foot: str = setting(
        "auto",
        "The foot whose contact starts a found stride; auto is the left, in a walk.",
        among=("auto", "left", "right"),
    )

    def __post_init__(self) -> None:
        if 0 < self.shortest < SHORTEST_PART:
            raise PuppetError(f"parameter 'shortest' must be 0, or at least {SHORTEST_PART}")
