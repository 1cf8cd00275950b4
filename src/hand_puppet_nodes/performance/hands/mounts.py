"""Where each sensor is in the world."""

import math
from collections.abc import Iterable

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import from_euler, multiply, quat, rotate
from hand_puppet_nodes.geometry.vectors import add, vec
from hand_puppet_nodes.performance.hands.frame import FARTHEST, HEAD, WORLD, Place, unknown

DESK = "desk"
DEFAULT_MOUNTS = (
    f"{DESK} 0 0 0.75 0 0 0",
    f"{HEAD} -0.4 0 1.2 0 0 0",
    "screen 0.2 0 1.3 3.1416 0.5236 0",
)
VIEW_CENTRE = (0.0, 0.0, 0.25)  # of what a sensor sees well


def parse_mounts(entries: Iterable[str]) -> dict[str, Floats]:
    """Each sensor's pose (x y z qx qy qz qw), from `name x y z roll pitch yaw` entries.

    They override the defaults.
    """
    mounts = {}
    for entry in (*DEFAULT_MOUNTS, *entries, f"{WORLD} 0 0 0 0 0 0"):
        try:
            name, *numbers = entry.split()
            mounts[name] = _pose(numbers)
        except ValueError as error:
            raise PuppetError(
                f"parameter 'mounts': '{entry}' must be `name x y z roll pitch yaw`"
            ) from error
    return mounts


def parse_head_mount(entry: str) -> Floats:
    try:
        return _pose(entry.split())
    except ValueError as error:
        raise PuppetError(
            f"parameter 'head_mount': '{entry}' must be `x y z roll pitch yaw`"
        ) from error


def worn(head: Place, mount: Floats) -> Floats:
    """The pose in the room of a sensor that is mounted on the head."""
    position, rotation = head
    return np.array(
        (*add(position, rotate(rotation, vec(mount))), *multiply(rotation, quat(mount[3:])))
    )


def centre_of(name: str, mount: Floats) -> Floats:
    """The middle of a sensor's view; NaN for hands that go wherever the performer does."""
    if name in (WORLD, HEAD):
        return unknown(3)
    return np.array(add(vec(mount), rotate(quat(mount[3:]), VIEW_CENTRE)), np.float32)


def _pose(numbers: list[str]) -> Floats:
    x, y, z, roll, pitch, yaw = values = [float(number) for number in numbers]
    if not all(math.isfinite(value) and abs(value) < FARTHEST for value in values):
        raise ValueError
    return np.array((x, y, z, *from_euler((roll, pitch, yaw))))
