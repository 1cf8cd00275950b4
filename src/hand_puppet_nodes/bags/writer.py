"""Writing a bag that any reader can open as it stood at the last `sync`."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from rosbags.interfaces import (
    Connection,
    ConnectionExtRosbag2,
    MessageDefinition,
    MessageDefinitionFormat,
)
from rosbags.rosbag2.metadata import dump_qos_v8

from hand_puppet_nodes.bags.bag import METADATA, BagChannel, Entry, Tally
from hand_puppet_nodes.bags.reader import FORMAT, FORMAT_KEY
from hand_puppet_nodes.bags.storage import McapStorage, SqliteStorage
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import write_atomically

_ROSBAG2_VERSION = 8
_IDL = "=" * 80 + "\nIDL: "


def require_new(path: Path) -> None:
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise PuppetError(f"{path}: exists already, and a bag is never overwritten; choose another")


class BagWriter:
    """Writes a new rosbag2 folder. `storage` is `mcap` or `sqlite3`."""

    def __init__(self, path: Path, storage: str, distribution: str = "") -> None:
        self.path, self.tally = path, Tally()
        self._storage_name, self._distribution = storage, distribution
        self._connections: dict[BagChannel, Connection] = {}
        self._offers: dict[BagChannel, str] = {}
        with self._writing():
            require_new(path)
            path.mkdir(parents=True, exist_ok=True)
            self._storage = (McapStorage if storage == "mcap" else SqliteStorage)(path.resolve())
        self.sync()

    def add(self, channel: BagChannel) -> None:
        idl = channel.definition.startswith(_IDL)
        form = MessageDefinitionFormat.IDL if idl else MessageDefinitionFormat.MSG
        connection = Connection(
            len(self._connections) + 1,
            channel.topic,
            channel.ros_type,
            MessageDefinition(form, channel.definition),
            channel.digest,
            0,
            ConnectionExtRosbag2("cdr", list(channel.qos)),
            self,
        )
        offers = dump_qos_v8(list(channel.qos))
        with self._writing():
            if all(other.ros_type != channel.ros_type for other in self._connections):
                self._storage.add_msgtype(connection)
            self._storage.add_connection(connection, offers)
        self._connections[channel], self._offers[channel] = connection, offers
        self.tally.counts[channel] = 0

    def write(self, entry: Entry) -> None:
        if entry.channel not in self._connections:
            self.add(entry.channel)
        with self._writing():
            self._storage.write(self._connections[entry.channel], entry.time, entry.data)
        self.tally.add(entry)

    def sync(self) -> None:
        """Puts all messages so far on disk, with metadata that matches them."""
        with self._writing():
            self._storage.sync()
        metadata = {"rosbag2_bagfile_information": self._metadata()}
        write_atomically(self.path / METADATA, msgspec.yaml.encode(metadata))

    def close(self) -> None:
        self.sync()
        with self._writing():
            self._storage.close(_ROSBAG2_VERSION, msgspec.yaml.encode(self._metadata()).decode())

    def _metadata(self) -> dict[str, object]:
        def extent() -> dict[str, object]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self.tally.start},
                "duration": {"nanoseconds": self.tally.end - self.tally.start},
                "message_count": self.tally.total,
            }

        topics = [
            {
                "topic_metadata": {
                    "name": channel.topic,
                    "type": channel.ros_type,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": self._offers[channel],
                    "type_description_hash": channel.digest,
                },
                "message_count": count,
            }
            for channel, count in self.tally.counts.items()
        ]
        return {
            "version": _ROSBAG2_VERSION,
            "storage_identifier": self._storage_name,
            **extent(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._storage.path.name],
            "files": [{"path": self._storage.path.name, **extent()}],
            "custom_data": {FORMAT_KEY: FORMAT},
            "ros_distro": self._distribution,
        }

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", error)
            raise PuppetError(f"{self.path}: cannot be written: {reason}") from error
