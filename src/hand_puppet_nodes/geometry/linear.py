"""Small linear systems, in a form that kernels can call."""

from hand_puppet_nodes.geometry.compiled import portable
from hand_puppet_nodes.geometry.vectors import Vec, cross, dot, scale


@portable
def solve_3x3(x: Vec, y: Vec, z: Vec, wanted: Vec) -> Vec:
    """The weights of the columns `x`, `y` and `z` that add up to `wanted`, by Cramer's rule."""
    volumes = (dot(wanted, cross(y, z)), dot(wanted, cross(z, x)), dot(wanted, cross(x, y)))
    return scale(volumes, 1.0 / dot(x, cross(y, z)))
