"""Reading a bag's damaged SQLite file row by row, and then page by page past the damage."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from mmap import ACCESS_READ, mmap
from pathlib import Path

from rosbags.rosbag2 import ReaderError
from rosbags.rosbag2.metadata import parse_qos

from hand_puppet_nodes.bags.bag import BagChannel, Entry, not_ros
from hand_puppet_nodes.formats.bounds import require_tables
from hand_puppet_nodes.formats.sqlite_pages import Pages

_HEADER = b"SQLite format 3\0"


def scan_sqlite(path: Path, losses: list[str]) -> Iterator[BagChannel | Entry]:
    """Yields each intact channel and message, and adds a line to `losses` for each fault."""
    with path.open("rb") as file:
        header = file.read(18)
    if not header.startswith(_HEADER):
        losses.append(f"{path.name} does not begin as an SQLite file does")
        return
    # On a copy, since opening it finishes or takes back the write that was under way.
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / "bag"
        for side in ("", "-journal", "-wal"):
            if Path(f"{path}{side}").exists():
                shutil.copyfile(f"{path}{side}", f"{copy}{side}")
        size, page = copy.stat().st_size, int.from_bytes(header[16:])
        page = 65536 if page == 1 else max(page, 512)
        os.truncate(copy, size - size % page)  # a page's rows are at its end
        try:
            with closing(sqlite3.connect(copy)) as database:
                yield from _rows(
                    copy, database, lambda *topic: losses.append(not_ros(path, *topic))
                )
        except (sqlite3.Error, ValueError, LookupError, TypeError, ReaderError):
            losses.append(f"{path.name} is cut off or corrupt")


def _rows(
    path: Path, database: sqlite3.Connection, leave_out: Callable[[str, str], None]
) -> Iterator[BagChannel | Entry]:
    database.execute("PRAGMA writable_schema = ON")  # reads on in a file that is too short
    require_tables(database)
    database.row_factory = sqlite3.Row
    definitions = {}
    if database.execute("PRAGMA table_info(message_definitions)").fetchall():
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
        definitions = dict(map(tuple, database.execute(query)))
    channels, foreign = {}, set()
    for row in map(dict, database.execute("SELECT * FROM topics")):
        if row["serialization_format"] != "cdr":
            foreign.add(row["id"])
            leave_out(row["name"], row["serialization_format"])
            continue
        channels[row["id"]] = BagChannel(
            row["name"],
            row["type"],
            definitions.get(row["type"], ""),
            row.get("type_description_hash", ""),
            tuple(parse_qos(row.get("offered_qos_profiles", ""))),
        )
        yield channels[row["id"]]
    # One row a query: a cursor reads ahead, and would lose the last good row to the damage.
    query, latest = "SELECT id, timestamp, topic_id, data FROM messages WHERE id > ? LIMIT 1", -1
    try:
        while found := database.execute(query, [latest]).fetchone():
            latest, time, topic, data = found
            if topic not in foreign:
                yield Entry(int(time), channels[topic], bytes(memoryview(data)))
    except sqlite3.DatabaseError:
        yield from _beyond(path, latest, channels)
        raise


def _beyond(path: Path, latest: int, channels: dict[int, BagChannel]) -> Iterator[Entry]:
    """Yields the messages after row `latest`, read straight from the file's pages.

    A bag only grows, so its pages are in the order of its messages.
    """
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        for row in Pages(content).rows():
            match row.values:
                case None, int(topic), int(time), bytes(data) if topic in channels:
                    if row.whole and row.id > latest:
                        latest = row.id
                        yield Entry(time, channels[topic], data)
