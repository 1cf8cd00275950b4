"""The unit of a take's lengths: told, stated, or inferred from how close its markers sit."""

import re

import numpy as np
from scipy.spatial import KDTree

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.formats.clip_settings import UNITS
from hand_puppet_nodes.geometry.compiled import Floats

_SPELLINGS = {
    "mm": r"mm|millimet(er|re)s?",
    "cm": r"cm|centimet(er|re)s?",
    "dm": r"dm|decimet(er|re)s?",
    "m": r"m|met(er|re)s?",
    "in": r"in|inch(es)?",
    "ft": r"ft|foot|feet",
}
# Close neighbours are 1 to 4 cm apart on a hand, and 5 to 15 cm on a body.
_WIDEST_SPACING = {"m": 0.4, "cm": 9.0, "mm": np.inf}
_CREDIBLE_SPACING = (0.0005, 5.0)  # metres
_FRAMES_LOOKED_AT = 50


def known_unit(text: str) -> str:
    return next((unit for unit, form in _SPELLINGS.items() if re.fullmatch(form, text, re.I)), "")


def choose_unit(told: str, stated: str, points: Floats) -> tuple[float, str, bool]:
    """In metres, in words, and whether it is a guess."""
    if told.lower() != "auto":
        if not (unit := known_unit(told)):
            raise PuppetError(f"'{told}' is not a unit; there are auto, {listing(_SPELLINGS)}")
        return UNITS[unit], f"{unit} (as told)", False
    unit, spacing = known_unit(stated), _spacing(points)
    least, most = _CREDIBLE_SPACING
    if unit and (spacing is None or least < spacing * UNITS[unit] < most):
        return UNITS[unit], f"{unit} (as the file states)", False
    if spacing is None:
        return UNITS["mm"], "mm (assumed)", True
    unit = next(name for name, widest in _WIDEST_SPACING.items() if spacing < widest)
    against = f"; the file states {stated}" if stated else ""
    return UNITS[unit], f"{unit} (from the markers' spacing{against})", True


def _spacing(points: Floats) -> float | None:
    """How far the closer markers are from their nearest neighbours; a hand's, if there is one."""
    seen = np.isfinite(points[..., 0])
    frames = np.flatnonzero(seen.sum(axis=1) >= max(2, seen.sum(axis=1).max() / 2))
    spacings = []
    for frame in frames[:: len(frames) // _FRAMES_LOOKED_AT + 1]:
        cloud = np.unique(points[frame, seen[frame]], axis=0)
        if len(cloud) > 1:
            distances, _ = KDTree(cloud).query(cloud, [2])
            spacings.append(np.quantile(distances, 0.15))
    return float(np.median(spacings)) if spacings else None
