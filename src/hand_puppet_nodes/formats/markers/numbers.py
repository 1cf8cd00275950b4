"""Numbers as spreadsheets write them: either decimal mark, and thousands in groups."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable

from hand_puppet_nodes.errors import PuppetError

_MISSING = {"", "-", "--", "na", "n/a", "#n/a", "null", "none", "-nan(ind)", "1.#qnan", "-1.#ind"}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")  # noqa: RUF001


def cells_of(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # one huge cell, as under the wrong separator
        return [line]


def decimal_mark(cells: Iterable[str]) -> str:
    """The decimal point or comma, whichever most of these cells use."""
    marks = Counter(found[1] for cell in cells if (found := re.search(r"([.,])\d+$", cell)))
    return "," if marks[","] > marks["."] else "."


def is_caption(cells: list[str]) -> bool:
    """Whether a row holds only words, such as units. A row of missing values does not count."""
    return not re.search(r"\d", "".join(cells)) and not set(map(str.lower, cells)) <= {
        *_MISSING - {"-"},
        "nan",
    }


def numbers(cells: list[str], mark: str) -> list[float]:
    """Parses cells that have this decimal mark. A missing value becomes NaN."""
    try:
        if mark == ".":
            return [float(cell or "nan") for cell in cells]
        return [float(cell.replace(".", "?").replace(",", ".") or "nan") for cell in cells]
    except ValueError:
        return [_number(cell, mark) for cell in cells]


def _number(cell: str, mark: str) -> float:
    text = cell.strip().replace("\N{MINUS SIGN}", "-")
    if text.lower() in _MISSING:
        return math.nan
    if (grouped := _GROUPED.fullmatch(text)) and grouped[1] != mark:
        text = text.replace(grouped[1], "")
    if ("," if mark == "." else ".") in text:
        raise PuppetError(f"'{cell[:40]}' is not a number with the decimal mark '{mark}'; mend it")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise PuppetError(f"'{cell[:40]}' is not a number; mend it, or empty its cell") from None
