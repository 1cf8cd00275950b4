"""Guards that readers share: limits on a file's cost, and on the other files that it may name."""

import os
import sqlite3
from io import IncrementalNewlineDecoder
from pathlib import Path

from hand_puppet_nodes.errors import PuppetError

MOST_LINES, LONGEST_LINE = 5_000_000, 2**20
# The image formats allowed in a character. Pillow has more, and runs another program for one.
PICTURES = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "DDS", "PSD", "TGA")


def split_lines(text: str, most: int = MOST_LINES) -> list[str]:
    """Splits text at any system's line ends. Too many lines are refused before they take memory."""
    text = IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    if text.count("\n") > most:
        raise PuppetError(f"has more than the limit of {most:,} lines")
    if max(map(len, lines := text.split("\n"))) > LONGEST_LINE:
        raise PuppetError(f"has a line longer than the limit of {LONGEST_LINE:,} characters")
    return lines


def require_tables(database: sqlite3.Connection) -> None:
    """Refuses a database with views or triggers, since those can run for ever."""
    query = "SELECT 1 FROM sqlite_master WHERE lower(type) IN ('view', 'trigger')"
    if database.execute(query).fetchone():
        raise sqlite3.DatabaseError("it has views or triggers, and only tables are read")


def path_inside(folder: Path, name: str) -> Path | None:
    """Resolves `name` in `folder`. Returns None if the name or a link leads out of the folder."""
    folder = folder.resolve()
    path = Path(os.path.normpath(folder / name))
    # First by its spelling, since merely to look up \\host\share reaches that host.
    if "\0" in name or not path.is_relative_to(folder):
        return None
    path = Path(os.path.realpath(path))  # pathlib's raises for a loop of links
    return path if path.is_relative_to(folder) else None
