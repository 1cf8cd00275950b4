"""A mesh in any units and axes, stood on the stage."""

import numpy as np

from hand_puppet_nodes.deform.deformation import Up
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import from_axes, inverse, rotate
from hand_puppet_nodes.geometry.vectors import Vec, vec
from hand_puppet_nodes.posing.grabbing.placement import Similarity

HEIGHT, _WIDTH = 1.75, 2.4  # the most metres that it takes up
_SOLE, _LEAN = 0.05, 0.15  # of its height, and of its length

# Which way it faces, and which is up.
_AXES: dict[str, tuple[Vec, Vec]] = {
    "x": ((0, 0, 1), (1, 0, 0)),
    "y": ((0, 0, 1), (0, 1, 0)),
    "z": ((0, -1, 0), (0, 0, 1)),
    "-x": ((0, 0, 1), (-1, 0, 0)),
    "-y": ((0, 0, -1), (0, -1, 0)),
    "-z": ((0, 1, 0), (0, 0, -1)),
}
UPS = tuple(_AXES)


def likely_up(vertices: Floats, suffix: str) -> Up:
    """Guesses a mesh's upward axis from which floor it rests or balances on, or else its format."""
    if suffix == ".glb":
        return "y"
    _, on_y, on_z = abs(vertices.min(axis=0)) < 0.005 * np.ptp(vertices, axis=0)
    if on_y == on_z:
        on_y, on_z = (_stands(vertices, axis) for axis in (1, 2))
    if on_y == on_z:
        return "z" if suffix == ".stl" else "y"
    return "y" if on_y else "z"


def _stands(vertices: Floats, axis: int) -> bool:
    """Whether a mesh would balance with this axis up: its middle is roughly over its base."""
    heights, plan = vertices[:, axis], np.delete(vertices, axis, axis=1)
    feet, middle = plan[heights <= heights.min() + _SOLE * np.ptp(heights)], plan.mean(axis=0)
    overhang = np.maximum(feet.min(axis=0) - middle, middle - feet.max(axis=0))
    return bool(overhang.max() <= _LEAN * np.ptp(plan, axis=0).max())


def standing(bounds: Floats, up: str) -> Similarity:
    """The transform from the file to the stage. `bounds` are the lowest and highest corners."""
    rotation = inverse(from_axes(*_AXES[up]))
    depth, width, height = map(abs, rotate(rotation, vec(bounds[1] - bounds[0])))
    scale = 1 / (max(height / HEIGHT, max(depth, width) / _WIDTH) or 1.0)
    return Similarity(vec(bounds.mean(axis=0)), (0.0, 0.0, scale * height / 2), rotation, scale)


def undone(placement: Similarity) -> Similarity:
    return Similarity(
        placement.target, placement.origin, inverse(placement.rotation), 1 / placement.scale
    )


def bounds_of(vertices: Floats) -> Floats:
    return np.array([(column.min(), column.max()) for column in vertices.T]).T
