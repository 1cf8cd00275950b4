"""The project file: one SQLite database, so that every save is whole or not at all."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, sqlite_uri, write_atomically
from hand_puppet_nodes.formats.bounds import require_tables
from hand_puppet_nodes.project.chunks import MOST_ROWS, POSES, Stream
from hand_puppet_nodes.project.contents import Catalogue, Work
from hand_puppet_nodes.project.history import History, Step
from hand_puppet_nodes.shot.takes import Take

T = TypeVar("T")

VERSION = 4
_SIGNATURE = int.from_bytes(b"HPUP")  # SQLite's application id
_LARGEST_COMPRESSED, _LARGEST_BLOB = 8 * MEGABYTE, 1024 * MEGABYTE
LISTED = "(SELECT value FROM json_each(?))"  # in a query, a list that is given as JSON
SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA application_id = {_SIGNATURE};
PRAGMA user_version = {VERSION};
CREATE TABLE catalogue (json TEXT NOT NULL, checksum INTEGER);
INSERT INTO catalogue VALUES ('{{}}', {zlib.crc32(b"{}")});
CREATE TABLE history (
    id INTEGER PRIMARY KEY, description TEXT, shot INTEGER, checksum INTEGER, work BLOB NOT NULL
);
CREATE TABLE characters (id INTEGER PRIMARY KEY, source TEXT, rig TEXT NOT NULL, glb BLOB NOT NULL);
CREATE TABLE chunks (take INTEGER, track TEXT, last INTEGER, data BLOB NOT NULL);
CREATE INDEX chunks_in_order ON chunks (take, track, last);
CREATE TABLE blobs (key TEXT PRIMARY KEY, size INTEGER, data BLOB NOT NULL);
"""


class Chunk(NamedTuple):
    take: int
    stream: str
    last: int  # its latest stamp
    data: bytes


def chunks_of(take: int, stream: Stream[T], values: Sequence[T]) -> list[Chunk]:
    parts = [values[first : first + MOST_ROWS] for first in range(0, len(values), MOST_ROWS)]
    return [Chunk(take, stream.name, max(map(stream.stamp, p)), stream.pack(p)) for p in parts]


def is_project(path: Path) -> bool:
    """Whether a file has a project's signature.

    SQLite reads it, since closing the file any other way would drop the locks of a save under way.
    """
    with (
        suppress(sqlite3.Error, OSError, ValueError),
        closing(_connect(path, "mode=ro&immutable=1")) as one,
    ):
        one.execute("PRAGMA writable_schema = ON")  # or it refuses a file that is cut short
        return bool(one.execute("PRAGMA application_id").fetchone()[0] == _SIGNATURE)
    return False


def inflated(data: bytes, size: int = _LARGEST_BLOB) -> bytes:
    """Decompresses a blob. The result is empty if zlib's checksum shows damage."""
    with suppress(zlib.error, TypeError, ValueError):
        content = (stream := zlib.decompressobj()).decompress(data, min(size, _LARGEST_BLOB) + 1)
        return content if stream.eof else b""
    return b""


def read_state(database: sqlite3.Connection) -> tuple[Catalogue, History]:
    """Reads the catalogue and the history.

    Any damage raises ValueError, since whatever a partial history leaves out might be purged.
    """
    rows = database.execute("SELECT CAST(json AS BLOB), checksum FROM catalogue").fetchall()
    if len(rows) != 1 or zlib.crc32(rows[0][0]) != rows[0][1]:
        raise ValueError("its catalogue is damaged")
    catalogue = msgspec.json.decode(rows[0][0], type=Catalogue)
    steps = (*filter(None, map(Step.of, database.execute("SELECT * FROM history ORDER BY id"))),)
    if len(steps) != catalogue.steps:
        raise ValueError("its history is damaged")
    if not steps:
        return catalogue, History()
    return catalogue, History(steps, [step.id for step in steps].index(catalogue.step))


class Store:
    """A project file. Each call is one short transaction, so any thread or process may make it."""

    def __init__(self, path: Path, name: Path | None = None) -> None:
        # Messages give `name`, not a temporary copy's path.
        self.path, self.name = path, name or path
        self.recovery = ""  # what was kept and lost, if it stands in for a damaged project

    def create(self) -> None:
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(SCHEMA)
            write_atomically(self.path.resolve(), database.serialize())

    def version(self) -> int:
        if not is_project(self.path):
            found = "is not a Hand Puppet project" if self.path.exists() else "no such project"
            raise PuppetError(f"{self.name}: {found}")
        if (version := int(self.query("PRAGMA user_version")[0][0])) > VERSION:
            raise PuppetError(f"{self.name}: is a version {version} project; upgrade Hand Puppet")
        return version

    def load(self) -> tuple[Catalogue, History]:
        """Reads the catalogue and history. A take that a crash cut short ends at its last save."""
        self.version()
        with self.transaction("read") as database:
            database.execute("BEGIN")
            require_tables(database)
            catalogue, history = read_state(database)
            query = "SELECT max(last) FROM chunks WHERE take = ? AND track IN (?, 'hands')"
            ends = [
                database.execute(query, [one.take.id, POSES.name]).fetchone()[0] or 0
                for one in catalogue.recordings
            ]
            (newest,) = database.execute("SELECT max(take) FROM chunks").fetchone()
            # An id that was given out again would add to another's poses.
            next_take = max(catalogue.next_take, (newest or 0) + 1)
        with concerning(self.name):
            work = history.present.work
        for recording, end in zip(catalogue.recordings, ends, strict=True):
            work = recording.ended(work, end, "recovered")
        if catalogue.recordings:
            description = f"Recorded {catalogue.recordings[0].name}"
            history = history.added(description, catalogue.selection.shot, work)
        return replace(catalogue, recordings=(), next_take=next_take), history

    def work(self) -> Work:
        return self.load()[1].present.work

    def takes(self) -> list[Take]:
        return self.work().listed

    def save(
        self,
        chunks: Iterable[Chunk] = (),
        blobs: Mapping[str, bytes] | None = None,
        state: tuple[Catalogue, History] | None = None,
        saved: Iterable[Step] = (),
    ) -> None:
        """Writes all of these in one transaction, except for the steps that are already `saved`."""
        rows = [
            (key, len(data), zlib.compress(data, int(len(data) <= _LARGEST_COMPRESSED)))
            for key, data in (blobs or {}).items()
        ]
        with self.transaction("saved") as database:
            database.execute("PRAGMA synchronous = EXTRA")  # or a power cut may undo the last one
            database.execute("BEGIN IMMEDIATE")
            database.executemany("INSERT INTO chunks VALUES (?, ?, ?, ?)", chunks)
            database.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)", rows)
            if state:
                (catalogue, history), before = state, {*saved}
                catalogue = replace(catalogue, step=history.present.id, steps=len(history.steps))
                text = msgspec.json.encode(catalogue)
                query = "UPDATE catalogue SET json = ?, checksum = ?"
                database.execute(query, [text.decode(), zlib.crc32(text)])
                gone = [(step.id,) for step in before.difference(history.steps)]
                database.executemany("DELETE FROM history WHERE id = ?", gone)
                new = [step.row() for step in history.steps if step not in before]
                database.executemany("INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?)", new)

    def blob(self, key: str) -> bytes:
        """The blob with this key, or no bytes if it is missing or damaged."""
        return self.blobs([key]).get(key, b"")

    def blobs(self, keys: Sequence[str]) -> dict[str, bytes]:
        query = f"SELECT key, size, data FROM blobs WHERE key IN {LISTED}"
        rows = self.query(query, json.dumps(keys))
        return {key: content for key, size, data in rows if (content := inflated(data, size))}

    def read(self, take: int, stream: Stream[T]) -> Iterator[T]:
        """The values of one of a take's streams, in the order in which they were recorded."""
        query = "SELECT rowid FROM chunks WHERE take = ? AND track = ? ORDER BY rowid"
        for (row,) in self.query(query, take, stream.name):
            for (data,) in self.query("SELECT data FROM chunks WHERE rowid = ?", row):
                yield from stream.unpack(data)

    def recorded(self) -> dict[int, int]:
        """The stamp of the last pose, by take."""
        query = "SELECT take, max(last) FROM chunks WHERE track = ? GROUP BY take"
        return dict(self.query(query, POSES.name))

    def query(self, query: str, *values: object) -> list[Any]:
        with self.transaction("read") as database:
            return database.execute(query, values).fetchall()

    def connect(self) -> sqlite3.Connection:
        return _connect(self.path, "mode=rw")

    @contextmanager
    def transaction(self, verb: str) -> Iterator[sqlite3.Connection]:
        """A connection that commits on exit. Errors say that the project "cannot be `verb`"."""
        try:
            with closing(self.connect()) as database, database:
                yield database
        except (sqlite3.Error, ValueError, TypeError, OverflowError) as error:
            raise PuppetError(f"{self.name}: cannot be {verb}: {error}") from error


def _connect(path: Path, options: str) -> sqlite3.Connection:
    return sqlite3.connect(sqlite_uri(path, options), uri=True)
