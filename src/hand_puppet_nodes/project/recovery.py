"""Opening any project. What can be read of a damaged one is copied to a new file."""

import hashlib
import logging
import os
import shutil
import sqlite3
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from mmap import ACCESS_READ, mmap
from pathlib import Path
from types import NoneType
from typing import Any

from hand_puppet_nodes.errors import PuppetError, plainly, printable
from hand_puppet_nodes.files import make_folder, move, user_folder
from hand_puppet_nodes.formats.sqlite_pages import Pages, TableRow
from hand_puppet_nodes.project.damage import is_damaged, is_whole
from hand_puppet_nodes.project.migration import convert, migrate
from hand_puppet_nodes.project.store import VERSION, Store, is_project

_VERSION_AT = slice(60, 64)
_TABLES: dict[tuple[type, ...], str] = {  # by the types of a row's values
    (str, int): "catalogue",
    (NoneType, str, int, int, bytes): "history",
    (NoneType, str, str, bytes): "characters",
    (NoneType, NoneType, str, bytes): "characters",
    (int, str, int, bytes): "chunks",
    (str, int, bytes): "blobs",
    (str, str, str, int, str): "sqlite_master",
    (str,): "catalogue",  # and the rest are of the older formats
    (NoneType, bytes): "timeline",
    (str, bytes): "meshes",
}


def open_store(path: Path, thoroughly: bool = False, trusting: bool = False) -> Store:
    """Opens a project for reading.

    One of an older format is left as it is, and a temporary copy is upgraded. With `trusting`, it
    is checked for damage only if it cannot be read.
    """
    with suppress(PuppetError):
        if trusting and (store := Store(path)).version() == VERSION and store.load():
            return store
    if (store := whole_store(path, thoroughly)).version() == VERSION:
        return store
    folder = Path(tempfile.mkdtemp(prefix="hand_puppet-"))
    try:
        copy = convert(store, folder / "migrated.puppet")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(copy, shutil.rmtree, folder, ignore_errors=True)
    copy.recovery = store.recovery
    return copy


def whole_store(path: Path, thoroughly: bool = False) -> Store:
    """The project, or the copy that replaces it. A damaged project's copy is made on first use."""
    store = Store(path)
    if not (is_damaged(store, thoroughly) if is_project(path) else _has_lost_its_header(path)):
        is_old = is_project(path) and store.version() < VERSION
        if is_old and (copy := _places(path, "upgraded")[1]).exists():
            return _standing_in(copy, f"{path} could not be upgraded", thoroughly)
        return store
    with plainly(), path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        if is_project(path) and (version := int.from_bytes(content[_VERSION_AT])) > VERSION:
            raise PuppetError(f"{path}: is a version {version} project; upgrade Hand Puppet")
        places = _places(path, "recovered")
        copy = next(filter(Path.exists, places), places[not os.access(path.parent, os.W_OK)])
        if not copy.exists():
            _make(copy, partial(_recover, Pages(content)))
    return _standing_in(copy, f"{path} is damaged", thoroughly)


def up_to_date(store: Store) -> Store:
    """Upgrades a locked project in place or, if it cannot be written, a copy in the data folder."""
    if not is_project(store.path) or store.version() == VERSION:
        return store
    try:
        migrate(store)
    except PuppetError as error:
        _make(_places(store.path, "upgraded")[1], partial(_upgrade, store, f"{error}."))
        return whole_store(store.path)
    return store


def _upgrade(old: Store, reason: str, new: Store) -> str:
    convert(old, new.path)
    return reason


def _places(path: Path, word: str) -> tuple[Path, Path]:
    """The two paths that a copy may have: beside the project, and in the data folder.

    Its name has a hash of the original, so that work done in the copy is found again.
    """
    with plainly(), path.open("rb") as file:
        code = hashlib.file_digest(file, "sha256").hexdigest()[:6]
    name = f"{path.stem[:100]}-{word}-{code}.puppet"
    return path.parent / name, user_folder("data") / name


def _standing_in(copy: Path, reason: str, thoroughly: bool) -> Store:
    store, report = whole_store(copy, thoroughly), ""
    with suppress(PuppetError, ValueError):  # a copy that an older release made has been migrated
        ((report,),) = store.query("SELECT report FROM recovery")
    store.recovery = printable(f"{reason}, so {store.path} is used instead. {report}".strip())
    _announce(store.recovery)
    return store


@cache  # once, however often a command opens it
def _announce(recovery: str) -> None:
    logging.getLogger(__name__).warning(recovery)


def _has_lost_its_header(path: Path) -> bool:
    """Whether a file with no valid header has a project's catalogue in its first three pages."""
    with suppress(OSError), path.open("rb") as file:
        rows = [row for row in Pages(file.read(3 * 4096)).rows() if _table(row) == "catalogue"]
        return any(row.values[0].startswith(('{"takes":', '{"step":')) for row in rows)
    return False


def _make(path: Path, write: Callable[[Store], str]) -> None:
    """Makes a copy atomically. `write` fills it, and returns the report that is stored in it."""
    make_folder(path.parent)
    draft = Store(path.with_name(f".{os.urandom(8).hex()}.part"), path)
    try:
        draft.query("CREATE TABLE recovery AS SELECT ? AS report", write(draft))
        if not path.exists():  # another program may have been quicker
            move(draft.path, path)
    finally:
        draft.path.unlink(missing_ok=True)


def _recover(pages: Pages, store: Store) -> str:
    from hand_puppet_nodes.project.relisting import relist  # slow, and seldom needed

    store.create()
    with store.transaction("saved") as database:
        rows, damaged = _copy_rows(pages, database)
    return relist(store, rows, damaged)


def _copy_rows(pages: Pages, database: sqlite3.Connection) -> tuple[dict[str, list[Any]], set[str]]:
    """Copies the intact characters, chunks and blobs.

    Returns the other tables' rows, and the names of the tables or streams that may have lost some.
    """
    others, damaged = defaultdict(list), set()
    for row in pages.rows():
        table, values = _table(row), row.values
        values = (row.id, *values[1:]) if values[:1] == (None,) else values
        if table == "characters" and not row.whole:  # its rig comes before its model
            row, values = row._replace(whole=True), (*values[:3], b"")
        if table == "sqlite_master":
            damaged |= set() if pages.is_table(values[3]) else {values[1]}
        elif table != "catalogue" and not (row.whole and is_whole(table, values)):
            damaged.add(values[1] if table == "chunks" else table)
        elif table in ("characters", "chunks", "blobs"):
            if table == "chunks":  # which are read in the order of their ids
                table, values = "chunks (rowid, take, track, last, data)", (row.id, *values)
            blanks = ",".join("?" * len(values))
            database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({blanks})", values)
        else:
            others[table].append(values)
    return others, damaged


def _table(row: TableRow) -> str:
    table = _TABLES.get(tuple(map(type, row.values)), "")
    if table == "timeline" and row.values[1].startswith(b"{"):
        return "sculpture"
    if table == "catalogue" and row.values[0].startswith(("Kept: ", "/")):
        return "recovery"
    return "audio" if table == "meshes" and row.values[0] in ("track", "file") else table
