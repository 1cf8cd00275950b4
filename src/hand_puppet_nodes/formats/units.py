"""Finding which unit and which upward axis a clip file has."""

import math

import numpy as np

from hand_puppet_nodes.formats.clip_settings import AXES, UNITS, UPRIGHTS
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation

_USUAL_HEIGHT, _HUMAN_HEIGHTS = 1.65, (1.2, 2.3)
_SLIPS = (0.01, 100, 0.001, 1000)  # by which exporters misstate a unit
# How much nearer that height a rarer unit must come, as a logarithm.
_DOUBTS = {"m": 0.0, "cm": 0.0, "mm": 0.0, "in": 0.2, "cmu": 0.2, "dm": 0.35}


def choose_unit(
    told: str, stated: float | None, height: float, is_humanoid: bool
) -> tuple[float, str]:
    """A clip's unit: its length in metres, and a description.

    `height` is the skeleton's, in metres if the file states a unit, or else in the file's own
    numbers.
    """
    if told != "auto":
        return UNITS[told], f"{told} (as told)"
    if stated is None:
        misfits = {
            name: abs(math.log(max(height, 1e-9) * UNITS[name] / _USUAL_HEIGHT)) + doubt
            for name, doubt in _DOUBTS.items()
        }
        name = min(misfits, key=misfits.__getitem__)
        return UNITS[name], f"{name} (from its size)"
    for slip in _SLIPS if is_humanoid else ():
        if _HUMAN_HEIGHTS[0] < height * slip < _HUMAN_HEIGHTS[1]:
            return (
                stated * slip,
                f"{_name(stated * slip)} (from its size; the file states {_name(stated)})",
            )
    return stated, f"{_name(stated)} (as the file states)"


def choose_up(told: str, stated: str | None, seen: Floats | None) -> tuple[str, str]:
    """A clip's up axis, and a description.

    `seen` is the direction in which a humanoid stands, after the stated axis has been turned to y.
    """
    if told != "auto":
        return told, f"{told} (as told)"
    if seen is not None:
        direction = upright(stated or "y").inv().apply(seen)
        axis = max(AXES, key=lambda axis: float(upright(axis).apply(direction)[1]))
        if axis != stated:
            return axis, f"{axis} (from its posture)"
    return (stated, f"{stated} (as the file states)") if stated else ("y", "y (assumed)")


def upright(axis: str) -> Rotation:
    """The rotation that turns this axis to y."""
    return Rotation.from_rotvec(np.array(UPRIGHTS[axis]) * math.pi / 2)


def _name(metres: float) -> str:
    names = (name for name, size in UNITS.items() if math.isclose(size, metres, rel_tol=1e-4))
    return next(names, f"{metres:g} m")
