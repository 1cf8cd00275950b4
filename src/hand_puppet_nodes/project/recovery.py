"""Opening a damaged project: all that is whole of it goes into a new file."""

import hashlib
import logging
import os
import shutil
import sqlite3
import tempfile
import weakref
from contextlib import suppress
from functools import cache
from mmap import ACCESS_READ, mmap
from pathlib import Path
from types import NoneType

from hand_puppet_nodes.errors import PuppetError, plainly, printable
from hand_puppet_nodes.files import make_folder, move, user_folder
from hand_puppet_nodes.formats.sqlite_pages import Pages, Row
from hand_puppet_nodes.project.damage import is_damaged, is_whole
from hand_puppet_nodes.project.migration import convert
from hand_puppet_nodes.project.store import VERSION, Store, is_project

_VERSION_AT = slice(60, 64)
_TABLES: dict[tuple[type, ...], str] = {  # by the types of a row's values
    (str,): "catalogue",
    (NoneType, str, str, bytes): "characters",
    (NoneType, NoneType, str, bytes): "characters",
    (int, str, int, bytes): "chunks",
    (NoneType, bytes): "timeline",
    (str, bytes): "meshes",
    (str, str, str, int, str): "sqlite_master",
}


def open_store(path: Path, thoroughly: bool = False, trusting: bool = False) -> Store:
    """To be read. One of an older format is left as it is, and a passing copy is used.

    If it is `trusting`, it looks for damage only in one that cannot be read.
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
    """The project, or if it is damaged its recovered copy, which is made the first time."""
    store = Store(path)
    if not (is_damaged(store, thoroughly) if is_project(path) else _has_lost_its_header(path)):
        return store
    with plainly(), path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        if is_project(path) and (version := int.from_bytes(content[_VERSION_AT])) > VERSION:
            raise PuppetError(f"{path}: is a version {version} project; upgrade Hand Puppet")
        # Named by the damaged content, so that work done in the copy is found again.
        name = f"{path.stem[:100]}-recovered-{hashlib.sha256(content).hexdigest()[:6]}.puppet"
        places = path.parent / name, user_folder("data") / name
        copy = next(filter(Path.exists, places), places[not os.access(path.parent, os.W_OK)])
        if not copy.exists():
            _recover(Pages(content), copy)
    store = whole_store(copy, thoroughly)
    ((report,),) = store.query("SELECT report FROM recovery")
    store.recovery = printable(f"{path} is damaged, so {store.path} is used instead. {report}")
    _announce(store.recovery)
    return store


@cache  # once, however often a command opens it
def _announce(recovery: str) -> None:
    logging.getLogger(__name__).warning(recovery)


def _has_lost_its_header(path: Path) -> bool:
    """Its catalogue, on the third page, still shows what it is."""
    with suppress(OSError), path.open("rb") as file:
        rows = Pages(file.read(3 * 4096)).rows()
        return any(_table(row) == "catalogue" and row.values[0][:9] == '{"takes":' for row in rows)
    return False


def _recover(pages: Pages, path: Path) -> None:
    from hand_puppet_nodes.project.relisting import relist  # slow, and seldom needed

    make_folder(path.parent)
    draft = Store(path.with_name(f".{os.urandom(8).hex()}.part"))
    try:
        draft.create()
        with draft.transaction("saved") as database:
            catalogue, damaged = _copy_rows(pages, database)
        report = relist(draft, catalogue, damaged)
        draft.query("CREATE TABLE recovery AS SELECT ? AS report", report)
        if not path.exists():  # another program may have been quicker
            move(draft.path, path)
    finally:
        draft.path.unlink(missing_ok=True)


def _copy_rows(pages: Pages, database: sqlite3.Connection) -> tuple[str, set[str]]:
    """Returns what is left of the catalogue, and the tables or tracks that may have lost rows."""
    for statement in OPTIONAL_TABLES:
        database.execute(statement)
    catalogue, damaged = "", set()
    for row in pages.rows():
        table, values = _table(row), row.values
        if table == "sqlite_master":
            damaged |= set() if pages.is_table(values[3]) else {values[1]}
        elif table == "catalogue":
            catalogue = catalogue or values[0]
        elif table and row.whole and is_whole(table, values):
            if table == "chunks":  # which are read in the order of their ids
                table, values = "chunks (rowid, take, track, last, data)", (row.id, *values)
            elif values[0] is None:
                values = (row.id, *values[1:])
            blanks = ",".join("?" * len(values))
            database.execute(f"INSERT OR IGNORE INTO {table} VALUES ({blanks})", values)
        elif table:
            damaged.add(values[1] if table == "chunks" else table)
    return catalogue, damaged


def _table(row: Row) -> str:
    table = _TABLES.get(tuple(map(type, row.values)), "")
    if table == "timeline" and row.values[1].startswith(b"{"):
        return "sculpture"
    return "audio" if table == "meshes" and row.values[0] in ("track", "file") else table
