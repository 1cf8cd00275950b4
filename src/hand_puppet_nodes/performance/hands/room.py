"""The animator's life-size room: x forward, y left, z up, with the floor at z = 0."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.geometry.quaternions import Quat, from_euler
from hand_puppet_nodes.geometry.vectors import ZERO, Vec

_Place = Annotated[float, msgspec.Meta(ge=-1e7, le=1e7)]


class Room(msgspec.Struct, frozen=True):
    """Where the room stands in the rig's world: position + scale * rotate(rotation, point)."""

    position: tuple[_Place, _Place, _Place] = ZERO
    heading: Annotated[float, msgspec.Meta(ge=-math.tau, le=math.tau)] = 0.0  # about z
    scale: Annotated[float, msgspec.Meta(ge=1e-6, le=1e6)] = 1.0
    # Hands that are at the menu, or holding the world.
    busy: tuple[Literal["left", "right"], ...] = ()
    version: Literal[1] = 1

    @property
    def rotation(self) -> Quat:
        return from_euler((0.0, 0.0, self.heading))


@dataclass(frozen=True)
class Tracked:
    """A head or a controller in the room, pointing along its own x."""

    stamp: int
    position: Vec
    rotation: Quat


@dataclass(frozen=True)
class Navigation:
    """A request to move the viewer: from -1 to 1 along and about each of its own axes."""

    linear: Vec = ZERO
    angular: Vec = ZERO


@dataclass(frozen=True, eq=False)
class Infrared:
    """An upright image from a camera on the head."""

    stamp: int
    pixels: NDArray[np.uint8]  # (height, width)
