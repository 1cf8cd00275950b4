"""The ground, as a cloud with three points for each triangle."""

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.fields import Build, Message, Points, cloud
from hand_puppet_nodes.performance.hands.frame import WORLD
from hand_puppet_nodes.performance.marionette.walking.ground import (
    MOST_TRIANGLES,
    Ground,
    ground_of,
)

_POINT = np.dtype([(name, "<f4") for name in "xyz"])


def encode(ground: Ground, build: Build) -> Message:
    return cloud(build, 0, WORLD, np.ascontiguousarray(ground.triangles).view(_POINT).ravel())


def decode(message: Message) -> Ground:
    corners = Points(message, "xyz", 3 * MOST_TRIANGLES).columns("xyz")
    if len(corners) % 3:
        raise PuppetError("its points do not come in threes")
    return ground_of(corners)
