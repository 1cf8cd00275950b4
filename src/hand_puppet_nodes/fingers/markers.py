"""A take of optical markers, and which of them are on each hand."""

from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.hands.frame import FINGERS, Side

PLACES = ("base", "proximal", "middle", "tip")
ROLES = tuple(f"{finger}_{place}" for finger in FINGERS for place in PLACES)


@dataclass(frozen=True, eq=False)
class MarkerTake:
    names: tuple[str, ...]  # unique
    rate: float
    points: Floats  # (frames, markers, 3): metres, in the file's axes; NaN where hidden
    notes: tuple[str, ...] = ()  # what was assumed in reading it

    @property
    def times(self) -> Floats:
        return np.arange(len(self.points)) / self.rate


@dataclass(frozen=True)
class HandMap:
    """Markers are counted in the order of a take's names."""

    side: Side
    roles: dict[str, int]  # some of ROLES, in that order
    back: tuple[int, ...]
