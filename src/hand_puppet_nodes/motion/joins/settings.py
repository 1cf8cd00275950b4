"""What a user may say of a join or a cycle. Apart from the rest, which is slow to import."""

from dataclasses import dataclass

from hand_puppet_nodes.geometry.clock import LONGEST_CLIP
from hand_puppet_nodes.settings import Settings, setting

SHORTEST_PART = 0.3  # seconds of a motion that is joined or closed


@dataclass(frozen=True)
class Joining(Settings):
    blend: float = setting(0.5, "Seconds over which poses are blended.", within=(0.05, 5))
    find: bool = setting(False, "Cut where the poses are most alike.")


@dataclass(frozen=True)
class Cycling(Joining):
    in_place: bool = setting(False, "Take its travel out.")
    shortest: float = setting(
        0.5, "Seconds that a loop which is found must last.", within=(SHORTEST_PART, LONGEST_CLIP)
    )
