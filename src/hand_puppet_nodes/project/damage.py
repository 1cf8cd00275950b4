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
from hand_puppet_nodes.project.migration import OldCatalogue, read_timeline
from hand_puppet_nodes.project.store import VERSION, Store
from hand_puppet_nodes.rig.description import Description

_LARGEST_READ = 128 * MEGABYTE  # to read every row of more would hold up each start for seconds


def _inflates(data: bytes) -> bool:
    """zlib's stream ends in a checksum."""
    (stream := zlib.decompressobj()).decompress(data, _LARGEST_READ)
    return stream.eof


_CHECKS: dict[str, Callable[..., object]] = {
    "catalogue": lambda text: msgspec.json.decode(text, type=OldCatalogue),
    "characters": lambda _, source, rig, glb: msgspec.json.decode(rig, type=Description),
    "chunks": lambda take, track, last, data: _inflates(data),
    "timeline": lambda _, data: read_timeline(data),
    "sculpture": lambda _, text: msgspec.json.decode(text, type=Deformation),
    "meshes": lambda digest, file: hashlib.sha256(file).hexdigest().startswith(digest),
}


def is_whole(table: str, values: Sequence[Any]) -> bool:
    try:
        return table not in _CHECKS or bool(_CHECKS[table](*values))
    except (PuppetError, ValueError, TypeError, RecursionError, zlib.error):
        return False


def is_whole_audio(parts: dict[str, bytes]) -> bool:
    """Without the settings, which hold its checksum, the file is taken as it is."""
    try:
        return bool(msgspec.json.decode(parts["track"])["id"] == zlib.crc32(parts.get("file", b"")))
    except (LookupError, ValueError, TypeError, RecursionError):
        return True


def is_damaged(store: Store, thoroughly: bool) -> bool:
    """SQLite checks the pages. The rows' own checksums are read too, if that is quick or wanted."""
    try:
        with closing(store.connect()) as database:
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
            return (thoroughly or size <= _LARGEST_READ) and not _has_whole_rows(database)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    except UnicodeError:  # in SQLite's own message, which quotes the damage
        return True


def _has_whole_rows(database: sqlite3.Connection) -> bool:
    database.text_factory = lambda text: text.decode(errors="replace")
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    if "audio" in tables and not is_whole_audio(dict(database.execute("SELECT * FROM audio"))):
        return False
    return all(
        is_whole(table, values)
        for table in tables & _CHECKS.keys()
        for values in database.execute(f"SELECT * FROM {table}")
    )
