"""Reading IMU logs: a MotionPlus's as a text table, or HDF5 laid out as in the BROAD data set."""

import io
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, read_bytes, read_text
from hand_puppet_nodes.formats.bounds import split_lines
from hand_puppet_nodes.formats.markers.headings import plain
from hand_puppet_nodes.formats.markers.numbers import cells_of, decimal_mark, is_caption, numbers
from hand_puppet_nodes.formats.markers.timing import in_seconds
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.performance.hands.wiimote import GRAVITY

_MOST_BYTES, _MOST_ROWS = 128 * MEGABYTE, 1_000_000
_LARGEST, _LONGEST = 1000.0, 3600.0  # of a reading in SI units; seconds
_HEAD = 100  # lines, within which the headings must come
_DAMAGE = (OSError, KeyError, ValueError, TypeError, AttributeError, OverflowError, RuntimeError)
_SPEEDS, _ACCELERATIONS = ("Speed Roll", "Speed Pitch", "Speed Yaw"), ("Acc X", "Acc Y", "Acc Z")
_TIME = re.compile(r"time(?:stamp)?(s|secs?|seconds|ms|milliseconds|us|ns|)")
_SUMMARY = re.compile(r"total|sum|mean|average")
_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]")


@dataclass(frozen=True, eq=False)
class ImuLog:
    """A log's readings, in the sensor's axes: x forward, y left, z up."""

    times: Floats  # (n,) seconds from 0
    spins: Floats  # (n, 3) radians a second
    accelerations: Floats  # (n, 3); zero if they were not logged
    notes: tuple[str, ...] = ()


def read_imu_log(path: Path, rate: float = 100.0, remote: int = 1) -> ImuLog:
    """Reads a log. `rate` is for one with no times, and `remote` chooses one of several remotes."""
    with concerning(path):
        if path.suffix.lower() in (".h5", ".hdf5"):
            return _complete(_from_hdf5(read_bytes(path, _MOST_BYTES), rate))
        lines = split_lines(read_text(path, _MOST_BYTES), _MOST_ROWS)
        return _complete(_from_table(lines, rate, remote))


def _complete(log: ImuLog) -> ImuLog:
    values = np.column_stack([log.spins, log.accelerations])
    whole = np.isfinite(values).all(axis=1) & np.isfinite(log.times)
    if not whole.any():
        raise PuppetError("has no complete row of readings")
    if abs(values[whole]).max() > _LARGEST:
        raise PuppetError("has a reading that no hand could cause; check its units and decimals")
    times = log.times[whole] - log.times[whole][0]
    if (backward := np.flatnonzero(np.diff(times) < 0)).size:
        raise PuppetError(f"its time runs backwards after {times[backward[0]]:g} s; sort or cut it")
    if times[-1] > _LONGEST:
        raise PuppetError(f"is longer than the limit of {_LONGEST / 60:g} minutes")
    notes = log.notes + (f"incomplete rows left out: {(~whole).sum()}",) * (not whole.all())
    return ImuLog(times, log.spins[whole], log.accelerations[whole], notes)


def _from_hdf5(content: bytes, rate: float) -> ImuLog:
    try:
        import h5py
    except ImportError as error:
        raise PuppetError("HDF5 needs the h5py package; pip install h5py") from error
    try:
        with h5py.File(io.BytesIO(content)) as file:
            tables = [_own_table(file, name) for name in ("imu_gyr", "imu_acc")]
            _check_size(count := len(tables[0]))
            rate = float(np.asarray(file.attrs.get("sampling_rate", rate)).item())
            if {table.shape for table in tables} != {(count, 3)} or not 1e-3 < rate < np.inf:
                raise ValueError
            spins, accelerations = (np.asarray(table, float) for table in tables)
    except _DAMAGE as error:
        raise PuppetError(
            "is not HDF5 with a `sampling_rate`, and three columns in `imu_gyr` and in `imu_acc`"
        ) from error
    return ImuLog(np.arange(count) / rate, spins, accelerations)


def _own_table(file: Any, name: str) -> Any:
    """An HDF5 data set, unless it refers to another file or is stored in huge chunks."""
    if type(file.get(name, getlink=True)).__name__ in ("SoftLink", "ExternalLink"):
        raise PuppetError(f"its `{name}` is a link; save the readings there")
    if (table := file[name]).external or table.is_virtual:
        raise PuppetError(f"its `{name}` is kept in another file; save the readings in this one")
    _check_size(math.prod(table.chunks or ()) // 3)
    if table.dtype.kind not in "fiu":
        raise TypeError
    return table


def _from_table(lines: list[str], rate: float, remote: int) -> ImuLog:
    start, separator, headings = _find_headings(lines)
    speeds, accelerations = (_columns(headings, kind, remote) for kind in (_SPEEDS, _ACCELERATIONS))
    if not speeds:
        raise PuppetError(f"has no speeds for remote {remote}, such as `Speed Yaw #WM{remote}`")
    clocks = {n: time[1] for n, one in enumerate(headings) if (time := _TIME.fullmatch(plain(one)))}
    columns = [*speeds, *accelerations, *clocks]
    values = _values(lines, start, separator, len(headings), columns)

    for place, column in enumerate([*speeds, *accelerations]):
        values[:, place] *= _to_usual_unit(headings[column])
    # A speed is logged as the fall of the count. The remote's own axes are left, back and up.
    spins = np.radians(values[:, :3]) * (1, -1, -1)
    pulls = values[:, [4, 3, 5]] * (-1, 1, 1) if accelerations else np.zeros_like(spins)
    times, notes = np.arange(len(values)) / rate, (f"it has no times, so it plays at {rate:g} Hz",)
    if not clocks:
        return ImuLog(times, spins, GRAVITY * pulls, notes)
    timed = np.isfinite(logged := values[:, -len(clocks)])
    logged[timed], inferred = in_seconds(logged[timed], next(iter(clocks.values())))
    return ImuLog(logged, spins, GRAVITY * pulls, inferred)


def _find_headings(lines: list[str]) -> tuple[int, str, list[str]]:
    speeds = tuple(map(plain, _SPEEDS))
    for number, line in enumerate(lines[:_HEAD], 1):
        for separator in ";,\t|":
            headings = cells_of(line, separator)
            if sum(plain(heading).startswith(speeds) for heading in headings) > 1:
                return number, separator, headings
    raise PuppetError(
        f"has no headings `Speed Yaw`, `Speed Pitch` and `Speed Roll` in its first {_HEAD} lines"
    )


def _columns(headings: list[str], names: tuple[str, ...], remote: int) -> list[int]:
    """The columns of these three headings for one remote, or an empty list if it has none."""
    found = [plain(_UNIT.sub("", heading)) for heading in headings]
    for suffix in (f"wm{remote}", *[""] * (remote == 1)):
        missing = [name for name in names if plain(name) + suffix not in found]
        if not missing:
            return [found.index(plain(name) + suffix) for name in names]
        if len(missing) < len(names):
            raise PuppetError(f"has no `{missing[0]}` column for remote {remote}; add it")
    return []


def _to_usual_unit(heading: str) -> float:
    """The factor from the unit in a heading's brackets to degrees a second, or to g."""
    unit = plain("".join(_UNIT.findall(heading)))
    return math.degrees(1) if "rad" in unit else 1 / GRAVITY if unit.startswith("ms") else 1.0


def _values(lines: list[str], start: int, separator: str, width: int, columns: list[int]) -> Floats:
    def wanted(row: list[str]) -> list[str]:
        return [row[column] if column < len(row) else "" for column in columns]

    sample = (wanted(cells_of(line, separator)) for line in lines[start:][:_HEAD])
    mark, values = decimal_mark(cell.strip() for row in sample for cell in row), []
    for number, line in enumerate(lines[start:], start + 1):
        row = cells_of(line, separator)
        if not "".join(row).strip() or line == lines[start - 1]:
            continue
        if is_caption(wanted(row)) or _SUMMARY.match(plain(row[0])):
            continue
        with concerning(f"line {number}"):
            if "".join(row[width:]).strip():
                raise PuppetError(
                    "has more cells than headings; with decimal commas, separate them by semicolons"
                )
            values.append(numbers(wanted(row), mark))
    return np.array(values).reshape(-1, len(columns))


def _check_size(rows: int) -> None:
    if rows > _MOST_ROWS:
        raise PuppetError(f"has more than the limit of {_MOST_ROWS:,} rows")
