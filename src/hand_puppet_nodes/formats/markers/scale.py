"""The unit of a take's lengths: told, stated, or inferred from how close its markers sit."""

import re
from collections.abc import Sequence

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
# From 9 to 50 apart, they may be a hand's in millimetres or a body's in centimetres. These bound
# the latter: its reach with a second actor, its height, and the level of its lowest marker.
_SPARSEST_BODY, _WIDEST_SCENE, _HEIGHTS, _LEVELS = 50.0, 700.0, (50.0, 250.0), (-130.0, 110.0)
_BODY_PARTS = (
    *(r"head|[fb]hd", r"sho|acr|clav|strn|stern|chest|spine|neck|c7|t10"),
    *(r"hip|pelv|[ap]si|sacr?|[fb]wt|waist", r"kne|thi|leg|shin|shank|tib", r"ank|hee|toe|foot"),
)
_FINGERS = (r"thumb", r"index", r"middle", r"ring", r"little|pinky")
_CREDIBLE_SPACING = (0.0005, 5.0)  # metres
_FRAMES_LOOKED_AT = 50


def known_unit(text: str) -> str:
    """A unit's short name from any of its spellings, or an empty string."""
    return next((unit for unit, form in _SPELLINGS.items() if re.fullmatch(form, text, re.I)), "")


def choose_unit(
    told: str, stated: str, points: Floats, labels: Sequence[str]
) -> tuple[float, str, bool]:
    """A take's unit: its length in metres, a description, and whether it is a guess.

    The description is empty if the unit cannot be inferred.
    """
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
    if unit == "mm" and spacing < _SPARSEST_BODY and _fits_a_body_in_cm(points):
        if _named(_BODY_PARTS, labels) >= 3:
            return UNITS["cm"], "cm (from the markers' names and spacing)", True
        if _named(_FINGERS, labels) < 2:
            return UNITS["mm"], "", False
    against = f"; the file states {stated}" if stated else ""
    return UNITS[unit], f"{unit} (from the markers' spacing{against})", True


def _named(parts: Sequence[str], labels: Sequence[str]) -> int:
    names = " ".join(label.rpartition(":")[2] for label in labels).lower()
    return sum(bool(re.search(part, names)) for part in parts)


def _fits_a_body_in_cm(points: Floats) -> bool:
    """Whether, along some axis, the markers could be a standing body in centimetres."""
    frames = points[np.isfinite(points[..., 0]).sum(axis=1) >= 2]
    low, high = (np.median(bound(frames, axis=1), axis=0) for bound in (np.nanmin, np.nanmax))
    upright = (_HEIGHTS[0] < high - low) & (high - low < _HEIGHTS[1])
    on_floor = (_LEVELS[0] < low) & (low < _LEVELS[1])
    return bool((upright & on_floor).any() and (high - low).max() < _WIDEST_SCENE)


def _spacing(points: Floats) -> float | None:
    """The typical distance between close markers, such as those on a hand, in the file's unit."""
    seen = np.isfinite(points[..., 0])
    frames = np.flatnonzero(seen.sum(axis=1) >= max(2, seen.sum(axis=1).max() / 2))
    spacings = []
    for frame in frames[:: len(frames) // _FRAMES_LOOKED_AT + 1]:
        cloud = np.unique(points[frame, seen[frame]], axis=0)
        if len(cloud) > 1:
            distances, _ = KDTree(cloud).query(cloud, [2])
            spacings.append(np.quantile(distances, 0.15))
    return float(np.median(spacings)) if spacings else None
