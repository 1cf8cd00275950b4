"""Opening a bag: a rosbag2 folder, or one of its files alone."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from rosbags.rosbag2 import Reader

from hand_puppet_nodes.bags.bag import METADATA, SUFFIXES, Bag, BagChannel, Entry, Tally
from hand_puppet_nodes.bags.bounds import require_bounded, unpack_message
from hand_puppet_nodes.bags.cdr import standard_types
from hand_puppet_nodes.bags.salvage import salvage, storage_files
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.messages.fields import Message
from hand_puppet_nodes.messages.topics import Topic

T = TypeVar("T")

FORMAT_KEY, FORMAT = "hand_puppet_format", "1"


class _UnreadableError(PuppetError):
    pass


def open_bag(path: Path) -> Bag:
    """Opens a bag. If it is damaged, the result holds what is intact and lists the damage."""
    path = path.parent if path.name == METADATA else path
    with concerning(path):
        files = storage_files(path)
        # SQLite's side files hold the end of a recording that was killed.
        if any(Path(f"{file}-{side}").exists() for file in files for side in ("journal", "wal")):
            return salvage(path)
        try:
            return _whole(path, files)
        except _UnreadableError:
            if all(file.suffix.lower() == ".zstd" for file in files):  # there is no salvaging it
                raise
            return salvage(path)


def decoded(topic: Topic[T], data: bytes) -> T:
    return topic.decode(deserialised(topic.ros_type, data))


def deserialised(ros_type: str, data: bytes) -> Message:
    with _reading("holds a malformed message"):
        return standard_types().deserialize_cdr(data, ros_type)


def _whole(path: Path, files: list[Path]) -> Bag:
    with _reading("cannot be read"):
        require_bounded(path, files)
    with _reading("cannot be read"), Reader(path) as reader:
        custom, parts = dict(reader.storage.metadata.custom or {}), _parts(reader)
        if any(x.ext.serialization_format != "cdr" for part in parts for x in part.connections):
            raise ValueError("not all of it is ROS's")
        channels = {(x.topic, x.msgtype): _channel(x) for x in reader.connections}
        tally = Tally(Counter(dict.fromkeys(channels.values(), 0)))
        for connection in (connection for part in parts for connection in part.connections):
            key = connection.topic, connection.msgtype
            tally.counts[channels.setdefault(key, _channel(connection))] += connection.msgcount
        if spans := [part.metadata for part in parts if part.metadata.message_count]:
            tally.start = min(span.start_time for span in spans)
            tally.end = max(span.end_time for span in spans) - 1
    if str(custom.get(FORMAT_KEY, FORMAT)).removesuffix(".0") != FORMAT:
        raise PuppetError(f"is a version {custom[FORMAT_KEY]} bag; upgrade Hand Puppet")

    def read(wanted: Collection[BagChannel]) -> Iterator[Entry]:
        if not wanted:
            return
        with (
            _reading(f"{path.name} is damaged; recover it with `handpuppet bag repair`"),
            Reader(path) as reader,
        ):
            unpack = unpack_message if reader.compression_mode == "message" else bytes
            for part in _parts(reader):
                chosen = [
                    x for x in part.connections if channels.get((x.topic, x.msgtype)) in wanted
                ]
                for x, time, data in part.messages(chosen) if chosen else ():
                    yield Entry(int(time), channels[x.topic, x.msgtype], unpack(data))

    storage = SUFFIXES[Path(files[0].name.lower().removesuffix(".zstd")).suffix]
    return Bag(path, storage, tally, read)


def _parts(reader: Reader) -> list[Any]:
    """The readers of a bag's storage files.

    Read through the folder instead, a topic is empty if the metadata and the file disagree on its
    QoS.
    """
    return getattr(reader.storage, "storages", [reader.storage])


def _channel(connection: Any) -> BagChannel:
    qos = tuple(connection.ext.offered_qos_profiles)
    definition = connection.msgdef.data
    return BagChannel(connection.topic, connection.msgtype, definition, connection.digest, qos)


@contextmanager
def _reading(complaint: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # damage reaches rosbags as any error of its many decoders
        raise _UnreadableError(f"{complaint} ({error})") from error
