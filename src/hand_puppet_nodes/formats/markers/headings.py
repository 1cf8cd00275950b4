"""Finds the markers' columns in the first rows of a table, however its maker lays them out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.markers.numbers import is_caption
from hand_puppet_nodes.formats.markers.scale import known_unit

Row = list[str]
Triple = tuple[int, int, int]

_UNIT = r"(?:\s*[(\[](?P<unit>\w+)[)\]]|[ _](?P<suffix>mm|cm|m))?"
_BARE_AXIS = re.compile(rf"(?P<axis>[xyz])(?P<name>\d*){_UNIT}", re.I)
_NAMED_AXES = (
    re.compile(rf"(?P<name>.+?)[\s_.:-]*(?P<axis>[xyz]){_UNIT}", re.I),
    re.compile(rf"(?P<axis>[xyz])[\s_.:-]+(?P<name>.+?){_UNIT}", re.I),
)
_LONGEST_HEADING = 200
# Motive's kinds of column. A solved marker stands in only where no measured one was exported.
_MEASURED, _SOLVED = {"marker"}, {"rigidbodymarker", "bonemarker"}
_KINDS = {"rigidbody", "bone"} | _MEASURED | _SOLVED


@dataclass(frozen=True)
class Headings:
    """Where each marker's columns are in a table, and where its numbers start."""

    labels: tuple[str, ...]
    columns: tuple[Triple, ...]  # of each marker's x, y and z
    others: dict[str, int]  # the remaining columns, by their plain heading
    unit: str
    end: int  # the first row of numbers
    width: int


def plain(text: str) -> str:
    """Text in lower case with only its letters and digits, for comparing headings."""
    return re.sub(r"[\W_]", "", text.lower())


def find_headings(rows: list[Row]) -> Headings | None:
    """Finds the headings among a table's first non-empty rows, or returns None."""
    for index, row in enumerate(rows):
        if bare := list(_triples(row, _BARE_AXIS)):
            return _stacked(rows, index, bare)
        for pattern in _NAMED_AXES:
            if named := list(_triples(row, pattern)):
                _refuse_strays(row, pattern, named)
                return _headings(rows, index, [(found["name"], at) for found, at in named])
    return _listed(rows)


def _triples(row: Row, pattern: re.Pattern[str]) -> Iterator[tuple[re.Match[str], Triple]]:
    """Yields each name's match with its x, y and z columns, which may come in any order."""
    waiting: dict[str, dict[str, int]] = {}
    for column, cell in enumerate(row):
        if found := pattern.fullmatch(cell[:_LONGEST_HEADING]):
            axes = waiting.setdefault(found["name"].casefold(), {})
            axes[found["axis"].lower()] = column
            if len(axes) == 3:
                yield found, (axes.pop("x"), axes.pop("y"), axes.pop("z"))


def _refuse_strays(
    row: Row, pattern: re.Pattern[str], triples: list[tuple[re.Match[str], Triple]]
) -> None:
    """Refuses a marker with only two axes. One axis alone may be a word such as `index`."""
    used = {column for _, triple in triples for column in triple}
    rest = (cell[:_LONGEST_HEADING] for column, cell in enumerate(row) if column not in used)
    axes: dict[str, set[str]] = {}
    for found in filter(None, map(pattern.fullmatch, rest)):
        axes.setdefault(found["name"], set()).add(found["axis"].upper())
    for name, given in axes.items():
        if len(given) == 2:
            raise PuppetError(f"'{name}' has no {(set('XYZ') - given).pop()} column; add it")


def _stacked(rows: list[Row], index: int, bare: list[tuple[re.Match[str], Triple]]) -> Headings:
    """Reads headings whose names are in a row above the axes, as in TRC, Vicon and Motive files."""
    triples = [triple for _, triple in bare]
    firsts = [min(triple) for triple in triples]
    above = rows[:index]
    for place, kinds in enumerate(above[:-2]):
        if all(plain(_cell(kinds, first)) in _KINDS for first in firsts):
            wanted = _MEASURED if _MEASURED & set(map(plain, kinds)) else _SOLVED
            kept = [triple for triple in triples if plain(kinds[triple[0]]) in wanted]
            return _headings(rows, index, [(_cell(rows[place + 1], at[0]), at) for at in kept])
    for names in reversed(above):
        labels = [next(filter(None, (_cell(names, c) for c in sorted(at))), "") for at in triples]
        spare = [cell for cell in names if cell and not plain(cell).startswith(("frame", "time"))]
        if not all(labels) and len(spare) == len(triples) and spare[0] != names[0]:
            labels = spare  # a TRC that leaves out its empty cells
        if sum(map(bool, labels)) * 2 > len(labels):  # else a title
            return _headings(rows, index, list(zip(labels, triples, strict=True)), names)
    return _headings(rows, index, [(found["name"], triple) for found, triple in bare])


def _headings(
    rows: list[Row], index: int, markers: list[tuple[str, Triple]], upper: Row | None = None
) -> Headings:
    if not markers:
        raise PuppetError("holds no markers; export it with its markers' positions")
    row, (labels, columns) = rows[index], zip(*markers, strict=True)
    used = {column for triple in columns for column in triple}
    others = {
        plain(_cell(row, column) or _cell(upper or [], column)): column
        for column in reversed(range(len(row)))
        if column not in used
    }
    first = columns[0][0]
    beside = re.search(rf"{_UNIT}$", row[first][:_LONGEST_HEADING], re.I)
    unit = (beside["unit"] or beside["suffix"] or "") if beside else ""
    below = rows[index + 1] if rows[index + 1 :] else []
    if is_caption(below):
        unit, index = unit or known_unit(_cell(below, first).strip("()[]")), index + 1
    return Headings(labels, columns, others, unit, index + 1, len(row))


def _listed(rows: list[Row]) -> Headings | None:
    """Reads a Qualisys export that has no column headings, from its MARKER_NAMES row."""
    names = next((row[1:] for row in rows if plain(row[0]) == "markernames"), [])
    numeric = [index for index, row in enumerate(rows) if re.match(r"-?\d|null$|$", row[0], re.I)]
    if not names or not numeric:
        return None
    width = max(len(rows[index]) for index in numeric)
    spare = width - 3 * len(names)
    if spare > 0 and spare != 2:
        raise PuppetError(
            f"has {width} columns for {len(names)} markers; export it with column headers"
        )
    others = {"frame": 0, "time": 1} if spare == 2 else {}
    starts = range(len(others), len(others) + 3 * len(names), 3)
    columns = tuple((start, start + 1, start + 2) for start in starts)
    return Headings(tuple(names), columns, others, "", numeric[0], starts.stop)


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""
