"""The project file: one SQLite database, so that every save is whole or not at all."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import sqlite_uri, write_atomically
from hand_puppet_nodes.formats.bounds import require_tables
from hand_puppet_nodes.motion.layers.stack import Stack
from hand_puppet_nodes.motion.open_clip import SpansByPart
from hand_puppet_nodes.motion.takes import Correction, NodeSettings, Take
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.takes.timeline_record import pack, unpack
from hand_puppet_nodes.takes.tracks import MOST_ROWS, POSES, Track

T = TypeVar("T")

VERSION = 3
_SIGNATURE, _SIGNATURE_AT = b"HPUP", 68  # SQLite's application id
_LAST_ID = 2**31 - 1
_TIMELINE = "CREATE TABLE IF NOT EXISTS timeline (id INTEGER PRIMARY KEY, data BLOB NOT NULL)"
_SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA application_id = {int.from_bytes(_SIGNATURE)};
PRAGMA user_version = {VERSION};
CREATE TABLE catalogue (json TEXT NOT NULL);
INSERT INTO catalogue VALUES ('{{}}');
CREATE TABLE characters (id INTEGER PRIMARY KEY, source TEXT, rig TEXT NOT NULL, glb BLOB NOT NULL);
CREATE TABLE chunks (take INTEGER, track TEXT, last INTEGER, data BLOB NOT NULL);
CREATE INDEX chunks_in_order ON chunks (take, track, last);
{_TIMELINE};
"""
# These are made when they are first needed.
OPTIONAL_TABLES = (
    "CREATE TABLE IF NOT EXISTS sculpture (id INTEGER PRIMARY KEY, json BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS meshes (digest TEXT PRIMARY KEY, file BLOB NOT NULL)",
    "CREATE TABLE IF NOT EXISTS audio (part TEXT PRIMARY KEY, data BLOB NOT NULL)",
)


class Catalogue(msgspec.Struct, frozen=True):
    takes: list[Take] = []
    settings: NodeSettings = {}
    history: list[tuple[str, Take]] = []  # each edit, and the take as it was before
    next_id: int = 1
    posed_on: dict[str, str] = {}  # in version 2, the timeline's character and role map
    stack: Stack = Stack()
    schemes: dict[str, str] = {}  # the user's own by name, each as the parameter holds it
    contacts: dict[str, SpansByPart] = {}  # those that were edited, by clip
    corrections: list[Correction] = []  # of roles, one for each character


class Chunk(NamedTuple):
    take: int
    track: str
    last: int  # its latest stamp
    data: bytes


def chunks_of(take: int, track: Track[T], values: Sequence[T]) -> list[Chunk]:
    parts = [values[first : first + MOST_ROWS] for first in range(0, len(values), MOST_ROWS)]
    return [Chunk(take, track.name, max(map(track.stamp, p)), track.pack(p)) for p in parts]


def is_project(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(_SIGNATURE_AT + len(_SIGNATURE))[_SIGNATURE_AT:] == _SIGNATURE
    except OSError:
        return False


class Store:
    """Each call is one short transaction, so any thread or process may make it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.recovery = ""  # what was kept and lost, if it stands in for a damaged project

    def create(self) -> None:
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(_SCHEMA)
            write_atomically(self.path.resolve(), database.serialize())

    def catalogue(self) -> Catalogue:
        """A take that a crash cut short ends with the last that was saved of it."""
        if not is_project(self.path):
            found = "is not a Hand Puppet project" if self.path.exists() else "no such project"
            raise PuppetError(f"{self.path}: {found}")
        if (version := self.version()) > VERSION:
            raise PuppetError(f"{self.path}: is a version {version} project; upgrade Hand Puppet")
        with self.transaction("read") as database:
            require_tables(database)
            (text,) = database.execute("SELECT json FROM catalogue").fetchone()
            catalogue = msgspec.json.decode(text, type=Catalogue)
            takes = [_recovered(database, take) for take in catalogue.takes]
        # An id that was given out again would add to another's poses.
        used = [one.id for one in catalogue.takes] + [one.id for one in catalogue.stack.layers]
        next_id = max(catalogue.next_id, max(used, default=0) + 1)
        if next_id > _LAST_ID or min(used, default=0) < 0:
            raise PuppetError(f"{self.path}: cannot be read: an id is out of range")
        takes = [take for take in takes if take]
        return msgspec.structs.replace(catalogue, takes=takes, next_id=next_id)

    def takes(self) -> list[Take]:
        return [take for take in self.catalogue().takes if take.state != "deleted"]

    def save(self, chunks: Iterable[Chunk], catalogue: Catalogue | None = None) -> None:
        with self.transaction("saved") as database:
            database.executemany("INSERT INTO chunks VALUES (?, ?, ?, ?)", chunks)
            if catalogue:
                text = msgspec.json.encode(catalogue).decode()
                database.execute("UPDATE catalogue SET json = ?", [text])
                # An older release would drop these.
                newer = (catalogue.schemes, catalogue.contacts, catalogue.corrections)
                if catalogue.stack.layers or any(newer):
                    database.execute(f"PRAGMA user_version = {VERSION}")

    def version(self) -> int:
        """An older project keeps its version until it is given more than takes and settings."""
        return int(self.query("PRAGMA user_version")[0][0])

    def timeline(self) -> Timeline | None:
        """The one that was last on the stage."""
        return next(iter(self.timelines()), None)

    def timelines(self) -> tuple[Timeline, ...]:
        """One for each character that was posed. Version 1 had none, and version 2 only one."""
        if not self.query("SELECT 1 FROM sqlite_master WHERE name = 'timeline'"):
            return ()
        rows = self.query("SELECT data FROM timeline ORDER BY id")
        with concerning(self.path):
            return tuple(unpack(data) for (data,) in rows)

    def save_timeline(self, *timelines: Timeline | None) -> None:
        rows = [*enumerate(map(pack, filter(None, timelines)), 1)]
        with self.transaction("saved") as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(_TIMELINE)
            database.execute(f"PRAGMA user_version = {VERSION}")
            database.execute("DELETE FROM timeline")
            database.executemany("INSERT INTO timeline VALUES (?, ?)", rows)

    def read(self, take: int, track: Track[T]) -> Iterator[T]:
        """In the order in which they were recorded."""
        query = "SELECT rowid FROM chunks WHERE take = ? AND track = ? ORDER BY rowid"
        for (row,) in self.query(query, take, track.name):
            for (data,) in self.query("SELECT data FROM chunks WHERE rowid = ?", row):
                yield from track.unpack(data)

    def read_at(self, take: int, track: Track[T], stamp: int) -> list[T]:
        """The chunk that reaches this stamp; nothing if there is none."""
        query = "SELECT data FROM chunks WHERE take = ? AND track = ? AND last >= ? ORDER BY last"
        rows = self.query(f"{query} LIMIT 1", take, track.name, stamp)
        return track.unpack(rows[0][0]) if rows else []

    def purge(self, takes: Sequence[Take], character: str, *posed: int | None) -> None:
        """Gives back the space of all but these takes, the layers, and the characters named."""
        hands, ids = (
            ",".join(str(getattr(take, key)) for take in takes) for key in ("hands", "id")
        )
        stack = self.catalogue().stack
        if self._lacks(
            "take FROM chunks", [t.id for t in takes] + [one.id for one in stack.layers]
        ):
            return  # its catalogue is damaged, so what seems unused may not be
        used = {*(take.rig for take in takes), *posed, stack.rig} - {None}
        if self._lacks("id FROM characters", used):
            return
        layers = ",".join(str(layer.id) for layer in stack.layers)
        with self.transaction("saved") as database:
            database.execute(
                f"DELETE FROM chunks WHERE take NOT IN ({ids}) AND take NOT IN ({layers})"
                f" AND (track != 'hands' OR take NOT IN ({hands}))"
            )
            unused = f"id NOT IN ({','.join(map(str, used))}) AND source IS NOT ?"
            database.execute(f"DELETE FROM characters WHERE {unused}", [character])
            database.executescript("PRAGMA incremental_vacuum")

    def query(self, query: str, *values: object) -> list[Any]:
        with self.transaction("read") as database:
            return database.execute(query, values).fetchall()

    def connect(self) -> sqlite3.Connection:
        return sqlite3.connect(sqlite_uri(self.path, "mode=rw"), uri=True)

    @contextmanager
    def transaction(self, verb: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self.connect()) as database, database:
                yield database
        except (sqlite3.Error, ValueError, TypeError, OverflowError) as error:
            raise PuppetError(f"{self.path}: cannot be {verb}: {error}") from error

    def _lacks(self, column: str, wanted: Iterable[int | None]) -> bool:
        return bool(
            {*wanted} - {None, *(row[0] for row in self.query(f"SELECT DISTINCT {column}"))}
        )


def _recovered(database: sqlite3.Connection, take: Take) -> Take | None:
    if take.state != "recording":
        return take
    query = "SELECT max(last) FROM chunks WHERE take = ? AND track IN (?, 'hands')"
    (end,) = database.execute(query, [take.id, POSES.name]).fetchone()
    if end is None or end <= take.start:
        return None
    return msgspec.structs.replace(take, end=end, state="recovered")
