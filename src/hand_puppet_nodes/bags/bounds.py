"""Size limits for a bag, which rosbags would otherwise decompress to any size."""

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import lz4.frame
import zstandard
from rosbags.rosbag2.storage_mcap import DECOMPRESSORS

from hand_puppet_nodes.bags.bag import METADATA
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, read_bytes, sqlite_uri
from hand_puppet_nodes.formats.bounds import require_tables
from hand_puppet_nodes.yaml_files import parse_yaml

LARGEST_RECORD = 256 * MEGABYTE  # a chunk, or a message
_LARGEST_METADATA = 16 * MEGABYTE
_DENSEST = 1000  # times its own size that a compressed file may unpack to, past that of a record


def unpack(compression: str, packed: bytes, size: int = LARGEST_RECORD) -> bytes:
    """Decompresses an MCAP chunk, to no more than its stated `size` or the limit."""
    size = min(size, LARGEST_RECORD)
    if compression == "lz4":
        return bytes(lz4.frame.LZ4FrameDecompressor().decompress(packed, size))
    return zstandard.ZstdDecompressor().stream_reader(packed).read(size)


def unpack_message(packed: bytes) -> bytes:
    """Decompresses one message of a bag that is compressed message by message."""
    if zstandard.frame_content_size(packed) > LARGEST_RECORD:
        raise ValueError(f"a message is over the limit of {LARGEST_RECORD // MEGABYTE} MB")
    return zstandard.decompress(packed)


def read_metadata(folder: Path) -> bytes:
    with concerning(METADATA):
        if b"*" in (content := read_bytes(folder / METADATA, _LARGEST_METADATA)):
            parse_yaml(content)  # which bounds its aliases
    return content


def require_bounded(path: Path, files: list[Path]) -> None:
    """Refuses a bag that could exhaust memory, disk or time. Call it before rosbags opens one."""
    DECOMPRESSORS.update({name: partial(unpack, name) for name in ("lz4", "zstd")})
    if (path / METADATA).exists():
        read_metadata(path)
    for file in files:
        if file.suffix.lower() == ".db3":
            address = sqlite_uri(file, "immutable=1")
            with closing(sqlite3.connect(address, uri=True)) as database:
                require_tables(database)
        elif file.suffix.lower() == ".zstd":
            _require_credible(file)


def _require_credible(file: Path) -> None:
    """Refuses a compressed file that would fill the disk when rosbags decompresses it."""
    limit = max(_DENSEST * file.stat().st_size, LARGEST_RECORD)
    with zstandard.ZstdDecompressor().stream_reader(file.open("rb"), MEGABYTE, True) as stream:
        if stream.seek(limit + 1) > limit:
            raise PuppetError(f"{file.name} unpacks to over {_DENSEST:,} times its size")
