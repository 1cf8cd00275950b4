"""What goes with a file of markers: which way is up in it, and its range-of-motion take."""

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
    """The matrix that makes z its up."""
    return np.asarray((upright("z").inv() * upright(take.up if up == "auto" else up)).as_matrix())


def read_reference(
    path: Path | None, marker_map: Path, actor: str, reading: MarkerReading
) -> dict[Side, Source]:
    if path is None:
        return {}
    take = read_markers(path, reading.rate, reading.units)
    with concerning(path):
        return {hand.side: (take, hand) for hand in read_marker_map(marker_map, take.names, actor)}
