"""Where each sensor is in the world."""

import math
from collections.abc import Iterable

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import from_euler
from hand_puppet_nodes.hands.frame import FARTHEST, WORLD

DESK = "desk"
DEFAULT_MOUNTS = (
    f"{DESK} 0 0 0.75 0 0 0",
    "head -0.4 0 1.2 0 0 0",
    "screen 0.2 0 1.3 3.1416 0.5236 0",
)


def parse_mounts(entries: Iterable[str]) -> dict[str, Floats]:
    """Each frame's x y z qx qy qz qw, from `name x y z roll pitch yaw`, over the defaults."""
    mounts = {}
    for entry in (*DEFAULT_MOUNTS, *entries, f"{WORLD} 0 0 0 0 0 0"):
        try:
            name, *numbers = entry.split()
            x, y, z, roll, pitch, yaw = values = [float(number) for number in numbers]
            if not all(math.isfinite(value) and abs(value) < FARTHEST for value in values):
                raise ValueError
        except ValueError as error:
            raise PuppetError(
                f"parameter 'mounts': '{entry}' must be `name x y z roll pitch yaw`"
            ) from error
        mounts[name] = np.array((x, y, z, *from_euler((roll, pitch, yaw))))
    return mounts
