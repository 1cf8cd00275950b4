"""Joints' rotations over a whole clip, as tables for a kernel."""

from collections.abc import Iterable, Iterator

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, portable
from hand_puppet_nodes.geometry.lanes import Rows, lanes
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, multiply, quat
from hand_puppet_nodes.geometry.rotations import Rotation

Factors = tuple[Rotation, Rotation | None]  # a rotation on each frame, times any fixed one
# For each joint, its place in the last table and its fixed rotation; and (places, frames, 4).
Tables = tuple[Indices, Floats, Floats]

_AT_ONCE = 2048  # frames, to spare memory


def in_chunks(joints: Iterable[Factors]) -> Iterator[tuple[slice, Tables]]:
    """Yields the tables for some frames at a time. Joints that turn as one share a place."""
    moving, bends = zip(*joints, strict=True)
    rotations = [*dict.fromkeys(moving)]
    places = np.array([*map(rotations.index, moving)])
    fixed = np.array([IDENTITY if one is None else one.as_quat() for one in bends])
    for first in range(0, len(rotations[0]), _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        yield some, (places, fixed, np.array([one[some].as_quat() for one in rotations]))


@portable
def rotation_in(tables: Tables, joint: int, frame: int) -> Quat:
    places, fixed, moving = tables
    return multiply(quat(moving[places[joint], frame]), quat(fixed[joint]))


@portable
def rotations_in(tables: Tables, joint: int, frames: Rows) -> Quat:
    """As `rotation_in`, with a lane for each frame."""
    places, fixed, moving = tables
    own = moving[places[joint]]
    a, b, c, d = own[frames[0]], own[frames[1]], own[frames[2]], own[frames[3]]
    x, y = lanes(a[0], b[0], c[0], d[0]), lanes(a[1], b[1], c[1], d[1])
    z, w = lanes(a[2], b[2], c[2], d[2]), lanes(a[3], b[3], c[3], d[3])
    return multiply((x, y, z, w), quat(fixed[joint]))
