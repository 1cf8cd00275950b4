"""Reading a damaged MCAP file record by record, as far as it goes."""

import struct
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import zstandard
from rosbags.rosbag2 import ReaderError
from rosbags.rosbag2.metadata import parse_qos

from hand_puppet_nodes.bags.bag import BagChannel, Entry, not_ros
from hand_puppet_nodes.bags.bounds import LARGEST_RECORD, unpack

MAGIC = b"\x89MCAP0\r\n"
FOOTER, DATA_END = 0x02, 0x0F
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 0x03, 0x04, 0x05, 0x06
_MALFORMED = (struct.error, ValueError, LookupError, TypeError, ReaderError)


def scan_mcap(path: Path, losses: list[str]) -> Iterator[BagChannel | Entry]:
    """Yields each intact channel and message, and adds a line to `losses` for each fault."""
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            losses.append(f"{path.name} does not begin as an MCAP file does")
            return
        decoder, offset, ended = _Decoder(), file.tell(), False
        for kind, body, whole in _records(file):
            if ended := kind == FOOTER and whole:
                break
            try:
                if kind == _CHUNK:
                    for inner, record, intact in _records(_unpacked(body, whole)):
                        yield from decoder.decode(inner, record) if intact else ()
                elif whole:
                    yield from decoder.decode(kind, body)
            except (*_MALFORMED, RuntimeError, zstandard.ZstdError):
                if whole:
                    losses.append(f"{path.name}: {len(body):,} bytes at {offset:,} are corrupt")
            offset = file.tell()
    if decoder.orphans:
        losses.append(f"{path.name}: {decoder.orphans:,} messages have lost their topic")
    for topic, encoding in decoder.foreign.values():
        losses.append(not_ros(path, topic, encoding))
    if not ended:
        losses.append(f"{path.name} is cut off at byte {offset:,}")


def _records(stream: BinaryIO) -> Iterator[tuple[int, bytes, bool]]:
    """Yields each record's opcode, its body, and whether the body is complete."""
    while len(head := stream.read(9)) == 9:
        kind, size = struct.unpack("<BQ", head)
        if not kind or size > LARGEST_RECORD:  # a power cut leaves zeros or rubbish
            return
        body = stream.read(size)
        yield kind, body, len(body) == size


def _unpacked(chunk: bytes, whole: bool) -> BytesIO:
    stream = BytesIO(chunk)
    _, _, size, checksum = _numbers(stream, "<QQQI")
    compression = _text(stream)
    records = stream.read(min(*_numbers(stream, "<Q"), LARGEST_RECORD))
    records = unpack(compression, records, size) if compression else records
    if compression not in ("", "zstd", "lz4") or (
        whole and checksum not in (0, zlib.crc32(records))
    ):
        raise ValueError
    return BytesIO(records)


class _Decoder:
    def __init__(self) -> None:
        self._schemas: dict[int, tuple[str, str]] = {}
        self._channels: dict[int, BagChannel] = {}
        self.foreign: dict[int, tuple[str, str]] = {}
        self.orphans = 0

    def decode(self, kind: int, body: bytes) -> Iterator[BagChannel | Entry]:
        stream = BytesIO(body)
        if kind == _MESSAGE:
            channel, _, time, _ = _numbers(stream, "<HIQQ")
            if channel in self._channels and time < 2**63:
                yield Entry(time, self._channels[channel], stream.read())
            elif channel not in self.foreign:
                self.orphans += 1
        elif kind == _SCHEMA:
            (number,) = _numbers(stream, "<H")
            name, encoding = _text(stream), _text(stream)
            self._schemas[number] = name, _text(stream) if encoding.startswith("ros2") else ""
        elif kind == _CHANNEL:
            number, schema = _numbers(stream, "<HH")
            topic, encoding, notes = _text(stream), _text(stream), {}
            end = _numbers(stream, "<I")[0] + stream.tell()  # a later version may add fields
            while stream.tell() < end:
                key = _text(stream)
                notes[key] = _text(stream)
            if encoding != "cdr" or not schema:
                self.foreign[number] = topic, encoding if schema else "of no type"
            elif number not in self._channels:
                qos = tuple(parse_qos(notes.get("offered_qos_profiles", "")))
                digest = notes.get("topic_type_hash", "")
                self._channels[number] = BagChannel(topic, *self._schemas[schema], digest, qos)
                yield self._channels[number]


def _numbers(stream: BytesIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def _text(stream: BytesIO) -> str:
    return stream.read(*_numbers(stream, "<I")).decode()
