"""The units and the upward axes that clip files come in."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.geometry.compiled import Floats

# In metres. Carnegie Mellon's library counts in inches over 0.45.
UNITS = {
    "m": 1.0,
    "cm": 0.01,
    "mm": 0.001,
    "dm": 0.1,
    "in": 0.0254,
    "ft": 0.3048,
    "cmu": 0.0254 / 0.45,
}
# The rotation vector, in quarter turns, that brings each to y.
_UPRIGHTS = {
    "y": (0, 0, 0),
    "z": (-1, 0, 0),
    "x": (0, 0, 1),
    "-y": (0, 0, 2),
    "-z": (1, 0, 0),
    "-x": (0, 0, -1),
}
AXES = tuple(_UPRIGHTS)

_USUAL_HEIGHT = 1.65
# How much nearer that height a rarer unit must come, as a logarithm.
_DOUBTS = {"m": 0.0, "cm": 0.0, "mm": 0.0, "in": 0.2, "cmu": 0.2, "dm": 0.35}


def likeliest_unit(height: float) -> str:
    """The one in which a skeleton of this many is most nearly a person's size."""
    misfits = (
        {unit: abs(math.log(height * UNITS[unit] / _USUAL_HEIGHT)) for unit in _DOUBTS}
        if height > 0
        else {"m": 0.0}
    )
    return min(misfits, key=lambda unit: misfits[unit] + _DOUBTS[unit])


def meant_unit(height: float, stated: float) -> str:
    """The metric unit that a humanoid was made in, if the stated one is out by a hundred or more."""
    for unit in ("m", "cm", "mm"):
        if abs(math.log10(UNITS[unit] / stated)) > 1.9 and 1.2 < height * UNITS[unit] < 2.3:
            return unit
    return ""


def unit_name(metres: float) -> str:
    return next(
        (name for name, size in UNITS.items() if math.isclose(size, metres, rel_tol=1e-4)),
        f"{metres:g} m",
    )


def upright(axis: str) -> Rotation:
    return Rotation.from_rotvec(np.array(_UPRIGHTS[axis]) * math.pi / 2)


def axis_name(direction: Floats) -> str:
    return max(AXES, key=lambda axis: float(upright(axis).apply(direction)[1]))
