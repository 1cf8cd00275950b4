"""A marker take's up axis, and the range-of-motion take that calibrates its hands."""

from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.formats.marker_map import read_marker_map
from hand_puppet_nodes.formats.markers import read_markers
from hand_puppet_nodes.formats.units import upright
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.performance.fingers.markers import MarkerTake
from hand_puppet_nodes.performance.fingers.reconstruction import Source
from hand_puppet_nodes.performance.fingers.settings import MarkerReading
from hand_puppet_nodes.performance.hands.frame import Side


def take_to_world(take: MarkerTake, up: str) -> Floats:
    """The 3x3 rotation from a take's axes to ones with z up."""
    return np.asarray((upright("z").inv() * upright(take.up if up == "auto" else up)).as_matrix())


def read_reference(
    path: Path | None, marker_map: Path, actor: str, reading: MarkerReading
) -> dict[Side, Source]:
    """The range-of-motion take and its marker map for each hand; empty if there is no path."""
    if path is None:
        return {}
    take = read_markers(path, reading.rate, reading.units)
    with concerning(path):
        return {hand.side: (take, hand) for hand in read_marker_map(marker_map, take.names, actor)}
