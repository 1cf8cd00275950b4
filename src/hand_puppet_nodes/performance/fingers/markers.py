"""A take of optical markers, and which of them are on each hand."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.performance.hands.frame import FINGERS, Side

PLACES = ("base", "proximal", "middle", "tip")
ROLES = tuple(f"{finger}_{place}" for finger in FINGERS for place in PLACES)


@dataclass(frozen=True, eq=False)
class MarkerTake:
    names: tuple[str, ...]  # unique
    rate: float
    points: Floats  # (frames, markers, 3): metres, in the file's axes; NaN where hidden
    notes: tuple[str, ...] = ()  # what was assumed in reading it
    up: str = "z"  # the axis that seems to point up

    @property
    def times(self) -> Floats:
        return np.arange(len(self.points)) / self.rate


@dataclass(frozen=True)
class HandMap:
    """Which markers are on one hand, as indices into a take's names."""

    side: Side
    roles: dict[str, int]  # some of ROLES, in that order
    back: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class MarkerFrame:
    stamp: int
    indices: Indices  # into the names, of those that are seen
    points: Floats  # (k, 3), in the world

    def all(self, count: int) -> Floats:
        """(count, 3), with NaN for those that are not seen."""
        points, named = np.full((count, 3), np.nan), self.indices < count
        points[self.indices[named]] = self.points[named]
        return points


@dataclass(frozen=True)
class MarkerNames:
    names: tuple[str, ...]
    version: Literal[1] = 1
