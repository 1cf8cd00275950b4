"""Telling whether a project is damaged, and which of its rows are whole."""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

import msgspec

from hand_puppet_nodes.deform.deformation import Deformation
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.formats.bounds import require_tables
from hand_puppet_nodes.project.history import Step
from hand_puppet_nodes.project.old_formats import read_catalogue, read_rows, read_timeline
from hand_puppet_nodes.project.store import VERSION, Store, inflated, read_state
from hand_puppet_nodes.rig.description import Description
from hand_puppet_nodes.shot.model import KeysSource

_LARGEST_READ = 128 * MEGABYTE  # to read every row of more would hold up each start for seconds
_MOST_TAKES = 2**30  # well within the ids that a `Work` can hold
_AT_ONCE = 64  # rows; a launch that has the project open can save in between

_CHECKS: dict[str, Callable[..., object]] = {
    "history": lambda *row: Step.of(row),
    "characters": lambda _, source, rig, glb: msgspec.json.decode(rig, type=Description),
    "chunks": lambda take, track, last, data: (
        (type(take), type(track), type(last)) == (int, str, int)
        and 0 <= take < _MOST_TAKES
        and inflated(data, _LARGEST_READ)
    ),
    "blobs": lambda key, size, data: inflated(data, size),
    "timeline": lambda _, data: read_timeline(data),
    "sculpture": lambda _, text: msgspec.json.decode(text, type=Deformation),
    "meshes": lambda digest, file: hashlib.sha256(file).hexdigest().startswith(digest),
}
_LARGE = {"characters", "chunks", "blobs"}


def is_whole(table: str, values: Sequence[Any]) -> bool:
    """Whether a row of this table can be read, and matches any checksum that it has."""
    try:
        return table not in _CHECKS or bool(_CHECKS[table](*values))
    except (PuppetError, ValueError, TypeError, RecursionError):
        return False


def is_whole_audio(parts: dict[str, bytes]) -> bool:
    """Whether an older format's audio matches its checksum. If that is lost, it is trusted."""
    try:
        return bool(msgspec.json.decode(parts["track"])["id"] == zlib.crc32(parts.get("file", b"")))
    except (LookupError, ValueError, TypeError, RecursionError):
        return True


def is_damaged(store: Store, thoroughly: bool) -> bool:
    """Checks a project's pages and rows.

    The large tables of a large file are checked only `thoroughly`.
    """
    try:
        with closing(store.connect()) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            database.execute("BEGIN")  # so that a launch that has it open cannot change it midway
            require_tables(database)
            version, pages, page_size = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("user_version", "page_count", "page_size")
            )
            if version > VERSION:
                return False
            if (size := store.path.stat().st_size) < pages * page_size:
                return True
            if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                return True
            # From the index, whose values that check does not read.
            kinds = "SELECT DISTINCT typeof(take), typeof(track), typeof(last) FROM chunks"
            if {*database.execute(kinds)} - {("integer", "text", "integer")}:
                return True
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            if "history" in tables and not _has_its_work(database):
                return True
            database.rollback()
            tables -= set() if thoroughly or size <= _LARGEST_READ else _LARGE
            if not all(_has_whole_rows(database, one) for one in tables & _CHECKS.keys()):
                return True
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
    except (PuppetError, ValueError, TypeError):  # SQLite's own message may quote the damage
        return True
    if version == VERSION or "history" in tables:
        return version != VERSION or "history" not in tables
    old = read_rows(store)
    return not is_whole_audio(old.audio) or bool(read_catalogue(store, old.catalogue)[1])


def _has_its_work(database: sqlite3.Connection) -> bool:
    """Whether the file has all the takes, keys, paint and audio that its present step uses."""
    work = read_state(database)[1].present.work
    keys = {one.key for one, _ in work.sources() if isinstance(one, KeysSource)}
    keys |= {*work.meshes, *(shot.sound.file.key for shot in work.shots if shot.sound)}
    keys -= {key for (key,) in database.execute("SELECT key FROM blobs")}
    stored = {take for (take,) in database.execute("SELECT DISTINCT take FROM chunks")}
    return not keys and all({take.id, take.hands} & stored for take in work.takes)


def _has_whole_rows(database: sqlite3.Connection, table: str) -> bool:
    query, last = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?", -(2**63)
    while rows := database.execute(query, [last, _AT_ONCE]).fetchall():
        if not all(is_whole(table, row[1:]) for row in rows):
            return False
        last = rows[-1][0]
    return True
