"""rosbags' two storage writers, made to leave a whole, readable file at every `sync`."""

import os
import sqlite3
import struct
import zlib
from io import BytesIO
from pathlib import Path
from typing import Any, cast

from rosbags.interfaces import Connection
from rosbags.rosbag2.enums import CompressionMode
from rosbags.rosbag2.storage_mcap import Channel, McapWriter, write_channel, write_string
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer

from hand_puppet_nodes.bags.salvage_mcap import DATA_END, FOOTER, MAGIC

# MCAP allows a file with no summary, so this ends one validly. The next write goes over it.
_ENDING = struct.pack("<BQI", DATA_END, 4, 0) + struct.pack("<BQQQI", FOOTER, 20, 0, 0, 0) + MAGIC
_CHECKSUM_AT = 33  # in a chunk's record


class _Unwritten(BytesIO):
    """A buffer for the bytes that will follow those on disk. `tell` gives a file position."""

    def __init__(self, offset: int) -> None:
        super().__init__()
        self.offset = offset

    def tell(self) -> int:
        return self.offset + super().tell()

    def close(self) -> None:
        pass


class McapStorage(McapWriter):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, CompressionMode.NONE)
        self.bio.close()
        self._continue()

    def add_connection(self, connection: Connection, offered_qos_profiles: str) -> None:
        """Adds a channel with its type's hash, which rosbag2 stores and rosbags leaves out."""
        notes = BytesIO()
        write_string(notes, "offered_qos_profiles")
        write_string(notes, offered_qos_profiles)
        write_string(notes, "topic_type_hash")
        write_string(notes, connection.digest)
        number, kind, topic = connection.id, connection.msgtype, connection.topic
        self.channels.append(channel := Channel(number, kind, topic, "cdr", notes.getvalue()))
        self.channel_stats[number] = 0
        write_channel(self.chunk.bio, channel, self.schemas)

    def sync(self) -> None:
        if self.chunk.bio.tell():
            self.close_chunk()
        self._append(_ENDING)

    def close_chunk(self) -> None:
        """Ends a chunk with the checksum that rosbags leaves out, so that corruption shows."""
        self.chunk.message_start_time = _start(self.chunk)
        place = self.bio.tell() - self._unwritten.offset + _CHECKSUM_AT
        checksum = zlib.crc32(self.chunk.bio.getvalue())
        super().close_chunk()
        with self._unwritten.getbuffer() as unwritten:
            struct.pack_into("<I", unwritten, place, checksum)

    def close(self, version: int, metadata: str) -> None:
        self.message_start_time = _start(self)
        super().close(version, metadata)
        self._append(b"")

    def _continue(self, offset: int | None = None) -> None:
        self._unwritten = _Unwritten(offset or self.path.stat().st_size)
        self.bio = cast(Any, self._unwritten)

    def _append(self, ending: bytes) -> None:
        try:
            self._put(self._unwritten.getvalue() + ending)
        except OSError:
            self._put(_ENDING)  # needs no new space: it was there before
            raise
        self._continue(self._unwritten.tell())

    def _put(self, content: bytes) -> None:
        with self.path.open("r+b") as file:
            file.seek(self._unwritten.offset)
            file.write(content)
            file.truncate()
            os.fsync(file.fileno())


def _start(span: Any) -> int:
    """A chunk's or a file's start time. With no messages it must be 0, not rosbags' maximum."""
    return int(min(span.message_start_time, span.message_end_time))


class SqliteStorage(Sqlite3Writer):
    def __init__(self, folder: Path) -> None:
        # Not the base's, which reads the path as a URI and ties the file to one thread.
        self.path = folder / f"{folder.name}.db3"
        self.conn = sqlite3.connect(self.path, check_same_thread=False)
        # The wait for the disk comes after a commit, so a kill seldom finds one under way.
        self.conn.executescript(f"PRAGMA synchronous = OFF; {self.SQLITE_SCHEMA}")
        self.cursor = self.conn.cursor()

    def sync(self) -> None:
        self.conn.commit()
        with self.path.open("r+b") as file:
            os.fsync(file.fileno())
