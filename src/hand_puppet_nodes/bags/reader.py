"""Opening a bag: a rosbag2 folder, or one of its files alone."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

from hand_puppet_nodes.bags.bag import METADATA, SUFFIXES, Bag, Channel, Entry, Tally
from hand_puppet_nodes.bags.salvage import salvage, storage_files
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.messages.topics import Topic

T = TypeVar("T")

FORMAT_KEY, FORMAT = "hand_puppet_format", "1"


class _UnreadableError(PuppetError):
    pass


def open_bag(path: Path) -> Bag:
    """One that is cut off gives what is intact, and lists its damage."""
    path = path.parent if path.name == METADATA else path
    with concerning(path):
        files = storage_files(path)
        # SQLite's side files hold the end of a recording that was killed.
        if any(Path(f"{file}-{side}").exists() for file in files for side in ("journal", "wal")):
            return salvage(path)
        try:
            return _whole(path, files)
        except _UnreadableError:
            return salvage(path)


def decoded(topic: Topic[T], data: bytes) -> T:
    with _reading("holds a malformed message"):
        message = _standard_types().deserialize_cdr(data, topic.ros_type)
    return topic.decode(message)


def _whole(path: Path, files: list[Path]) -> Bag:
    with _reading("cannot be read"), Reader(path) as reader:
        custom = reader.storage.metadata.custom or {}
        channels = [_channel(connection) for connection in reader.connections]
        counts = Counter({c: x.msgcount for c, x in zip(channels, reader.connections, strict=True)})
        times = (reader.start_time, reader.end_time - 1) if reader.message_count else ()
    if custom.get(FORMAT_KEY, FORMAT) != FORMAT:
        raise PuppetError(f"is a version {custom[FORMAT_KEY]} bag; upgrade Hand Puppet")

    def read(wanted: Collection[Channel]) -> Iterator[Entry]:
        if not wanted:
            return
        with (
            _reading("is damaged; recover it with `handpuppet bag repair`"),
            Reader(path) as reader,
        ):
            pairs = [
                (x, c) for x, c in zip(reader.connections, channels, strict=False) if c in wanted
            ]
            by_id = {connection.id: channel for connection, channel in pairs}
            for connection, time, data in reader.messages([x for x, _ in pairs]):
                yield Entry(time, by_id[connection.id], bytes(data))

    storage = SUFFIXES[Path(files[0].name.lower().removesuffix(".zstd")).suffix]
    return Bag(path, storage, Tally(counts, *times), read)


def _channel(connection: Any) -> Channel:
    qos = tuple(connection.ext.offered_qos_profiles)
    definition = connection.msgdef.data
    return Channel(connection.topic, connection.msgtype, definition, connection.digest, qos)


@cache
def _standard_types() -> Any:
    return get_typestore(Stores.ROS2_JAZZY)


@contextmanager
def _reading(complaint: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # damage reaches rosbags as any error of its many decoders
        raise _UnreadableError(f"{complaint} ({error})") from error
