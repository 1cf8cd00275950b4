"""TRC, TSV and CSV: a row for each frame, and three columns for each marker."""

import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.formats.bounds import split_lines
from hand_puppet_nodes.formats.markers.capture import MarkerCapture, check_size
from hand_puppet_nodes.formats.markers.headings import Headings, Row, find_headings, plain
from hand_puppet_nodes.formats.markers.numbers import cells_of, decimal_mark, numbers
from hand_puppet_nodes.formats.markers.scale import known_unit
from hand_puppet_nodes.formats.markers.timing import in_seconds
from hand_puppet_nodes.geometry.compiled import Floats

_SEPARATORS = "\t;,| "
_HEAD = 100  # rows, within which the headings must come
_LATEST = 1e20  # nanoseconds since 1970 are well short of it
_TRAJECTORIES = re.compile(r'"?trajectories"?[\s,;|"]*$', re.I)
_TRC = re.compile(r"\W*pathfiletype", re.I)
_NOT_3D = re.compile(r"\W*data_included\W+[26]d", re.I)  # Qualisys's other exports
_RATE_KEYS = ("exportframerate", "datarate", "frequency", "framerate", "rate", "fps")
_COUNT_KEYS = ("numframes", "noofframes")
_UNIT_KEYS = ("lengthunits", "units", "unit")
_FRAME = re.compile(r"frames?(no|nr|number|index|id)?")
_TIME = re.compile(r"(?:time|t)(s|secs?|seconds|ms|milliseconds|us|ns|)")
_STAMP = re.compile(r"timestamp(s|ms|us|ns|)")


def read_table(text: str) -> MarkerCapture:
    lines = split_lines(text)
    # Vicon puts other tables before and after that of the markers.
    section = next((n for n, line in enumerate(lines) if _TRAJECTORIES.match(line)), None)
    start = section or 0
    if any(map(_NOT_3D.match, lines[:_HEAD])):
        raise PuppetError("holds rigid bodies or 2D data, not markers; export its 3D data")
    is_trc = any(map(_TRC.match, lines[:_HEAD]))
    for separator in _SEPARATORS:
        head = [_trimmed(row) for _, row in islice(_rows(lines, start, separator), _HEAD)]
        if headings := find_headings(head):
            break
    else:
        if is_trc:
            raise PuppetError("names no markers; label them, and export it again")
        raise PuppetError(
            f"has no headings of markers in its first {_HEAD} rows; give each marker three "
            "columns, such as `thumb X`, `thumb Y` and `thumb Z`"
        )
    check_size(0, len(headings.labels))
    body: Iterator[tuple[int, Row]] = islice(_rows(lines, start, separator), headings.end, None)
    if section is not None:
        body = _until_next_table(body)
    else:
        check_size(
            sum(bool(line.strip(_SEPARATORS)) for line in lines) - _HEAD, len(headings.labels)
        )
    if is_trc and separator in "\t;":  # Cortex puts unlabelled markers after the last heading
        body = ((number, row[: headings.width]) for number, row in body)
    return _capture(head, headings, body)


def _capture(head: list[Row], headings: Headings, body: Iterator[tuple[int, Row]]) -> MarkerCapture:
    preamble = head[: headings.end]
    frame, _ = _column(headings, _FRAME)
    time, time_unit = _column(headings, _TIME, _STAMP)
    clocks = [column for column in (frame, time) if column is not None]
    columns = [*(column for triple in headings.columns for column in triple), *clocks]
    sample = (row[column] for row in head[headings.end :] for column in columns if row[column:])
    values = _values(body, columns, headings, decimal_mark(sample), clocks)

    times, notes = (None, ()) if time is None else in_seconds(values[:, -1], time_unit)
    promised = next(filter(str.isdecimal, _stated(preamble, _COUNT_KEYS)), "")
    if len(values) < float(promised or 0):
        notes += (f"it holds {len(values)} of the {promised} frames that it states",)
    is_qualisys = any(plain(row[0]) == "markernames" for row in preamble)
    is_motive = any(plain(row[0]) == "formatversion" for row in preamble)
    units = filter(known_unit, _stated(preamble, _UNIT_KEYS))
    return MarkerCapture(
        labels=headings.labels,
        points=values[:, : 3 * len(headings.labels)].reshape(len(values), len(headings.labels), 3),
        up="y" if is_motive else "z",
        unit=headings.unit or next(units, "mm" if is_qualisys else ""),
        rate=_rate(preamble),
        frames=None if frame is None else values[:, -len(clocks)],
        times=times,
        notes=notes,
    )


def _rows(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, Row]]:
    """Yields each non-empty row with its line number. A stray quote spoils only its own line."""
    for number, line in enumerate(islice(lines, start, None), start + 1):
        row = cells_of(line, separator)
        if any(map(str.strip, row)):
            yield number, row


def _trimmed(row: Row) -> Row:
    cells = [cell.strip() for cell in row]
    while not cells[-1]:
        cells.pop()
    return cells


def _until_next_table(rows: Iterator[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
    for number, row in rows:
        if row[0][:1].isalpha() and len(_trimmed(row)) == 1:
            return
        yield number, row


def _column(headings: Headings, *patterns: re.Pattern[str]) -> tuple[int | None, str]:
    for pattern in patterns:
        for heading, column in headings.others.items():
            if found := pattern.fullmatch(heading):
                return column, found[1]
    return None, ""


def _values(
    body: Iterator[tuple[int, Row]],
    columns: list[int],
    headings: Headings,
    mark: str,
    clocks: list[int],
) -> Floats:
    values = array("d")
    for count, (number, row) in enumerate(body, 1):
        check_size(count, len(headings.labels))
        row += [""] * (headings.width - len(row))
        with concerning(f"line {number}"):
            if any(map(str.strip, row[headings.width :])):
                raise PuppetError(
                    f"has {len(_trimmed(row))} cells under {headings.width} headings; "
                    "with decimal commas, separate the cells by semicolons or tabs"
                )
            found = numbers([row[column] for column in columns], mark)
            if not all(abs(clock) < _LATEST for clock in found[len(found) - len(clocks) :]):
                raise PuppetError("has no frame number or time; give it, or delete the row")
        values.extend(found)
    return np.frombuffer(values).reshape(-1, len(columns))


def _stated(preamble: list[Row], keys: tuple[str, ...]) -> Iterator[str]:
    """Yields the cells that may hold a key's value: the one after it, or below it as in a TRC."""
    for key in keys:
        for row, below in zip(preamble, [*preamble[1:], []], strict=True):
            values = [*filter(None, below)] if len(below) > len(row) else below  # doubled tabs
            for column, cell in enumerate(row):
                if plain(cell).removesuffix("hz") == key:
                    yield from row[column + 1 : column + 2] + values[column : column + 1]


def _rate(preamble: list[Row]) -> float:
    is_vicon = _TRAJECTORIES.match(preamble[0][0])
    for text in preamble[1][:1] if is_vicon else _stated(preamble, _RATE_KEYS):
        with suppress(ValueError):
            return float(text.lower().removesuffix("hz").replace(",", "."))
    return 0.0
