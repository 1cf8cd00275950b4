"""Any marker file as a take: metres, even frames, unique names, and NaN where hidden."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.files import read_bytes, read_text
from hand_puppet_nodes.formats.markers.c3d_file import read_c3d
from hand_puppet_nodes.formats.markers.capture import MOST_BYTES, RATES, MarkerCapture
from hand_puppet_nodes.formats.markers.scale import choose_unit
from hand_puppet_nodes.formats.markers.table import read_table
from hand_puppet_nodes.formats.markers.timing import on_even_frames
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.performance.fingers.markers import MarkerTake

MARKER_SUFFIXES = (".c3d", ".trc", ".tsv", ".csv")
_NO_UNIT = "it could be a hand in mm or a body in cm; say which with --units"
_FAR = 9_999_999  # Motion Analysis writes this for a hidden marker


def read_markers(path: Path, rate: float = 0.0, units: str = "auto") -> MarkerTake:
    """Reads a take.

    `rate` is for a file with no times or rate, and `units` overrides the file's.
    """
    take, unit = survey_markers(path, rate, units)
    if not take.rate:
        raise PuppetError(f"{path}: has no time column; give its frames a second with --rate")
    if not unit:
        raise PuppetError(f"{path}: {_NO_UNIT}")
    return take


def survey_markers(path: Path, rate: float = 0.0, units: str = "auto") -> tuple[MarkerTake, str]:
    """Like `read_markers`, but allows an unknown rate (0) or unit.

    Also returns the unit in words.
    """
    slowest, fastest = RATES
    if rate and not slowest <= rate <= fastest:
        raise PuppetError(f"--rate must be from {slowest:g} to {fastest:g}, not {rate:g}")
    with concerning(path), np.errstate(all="ignore"):
        capture = _capture(path)
        capture = on_even_frames(replace(capture, points=_with_gaps(capture.points)))
        if capture.rate and not slowest <= capture.rate <= fastest:
            raise PuppetError(
                f"runs at {capture.rate:g} Hz, not from {slowest:g} to {fastest:g}; mend its times"
            )
        metres, unit, is_guess = choose_unit(units, capture.unit, capture.points, capture.labels)
    names = _unique(capture.labels)
    notes = list(capture.notes)
    if not unit:
        notes.append(_NO_UNIT)
    if is_guess:
        notes.append(f"lengths are taken to be in {unit}; --units overrides that")
    if rate and capture.rate and abs(rate - capture.rate) > 0.005:
        notes.append(f"the file's own rate of {capture.rate:g} Hz is used, not {rate:g}")
    if made := [name for name, label in zip(names, capture.labels, strict=True) if name != label]:
        notes.append(f"repeated or empty labels became {listing(made, 12)}")
    points = capture.points * metres
    up = _standing_on(points) or ("y" if path.suffix.lower() == ".trc" else capture.up)
    return MarkerTake(names, float(capture.rate or rate), points, tuple(notes), up), unit


def _standing_on(points: Floats) -> str:
    """Guesses the up axis: the only one on which the markers span from 0 to a person's height."""
    low, high = np.fmin.reduce(points, axis=1), np.fmax.reduce(points, axis=1)
    frames = ((abs(low) < 0.15) & (high > 1.2) & (high < 2.4)).sum(axis=0)
    standing = frames > 0.7 * np.isfinite(low).sum(axis=0)
    return "xyz"[standing.argmax()] if standing.sum() == 1 else ""


def _capture(path: Path) -> MarkerCapture:
    suffix = path.suffix.lower()
    if suffix not in MARKER_SUFFIXES:
        raise PuppetError(f"is not a marker file ({listing(MARKER_SUFFIXES)})")
    if suffix == ".c3d":
        capture = read_c3d(read_bytes(path, MOST_BYTES))
    else:
        capture = read_table(read_text(path, MOST_BYTES))
    if not capture.points.size:
        raise PuppetError("holds no frames of markers; export it again")
    return capture


def _with_gaps(points: Floats) -> Floats:
    """Sets hidden markers to NaN. Many programs put them at the origin, or very far away."""
    seen = (np.abs(points) < _FAR).all(-1, keepdims=True) & points.any(-1, keepdims=True)
    return np.where(seen, points, np.nan)


def _unique(labels: Sequence[str]) -> tuple[str, ...]:
    """Makes labels unique: a second RKNE becomes RKNE_2, unless another marker has that name."""
    taken = set(labels)
    names: dict[str, None] = {}
    for place, label in enumerate(labels, 1):
        name, number = label, 2 if label else place
        while not name or name in names or (name != label and name in taken):
            name, number = f"{label or 'marker'}_{number}", number + 1
        names[name] = None
    return tuple(names)
