"""Reading what is intact of a damaged bag, without its metadata or its indexes."""

import re
from collections.abc import Collection, Iterator
from dataclasses import astuple
from pathlib import Path

from hand_puppet_nodes.bags.bag import METADATA, SUFFIXES, Bag, BagChannel, Entry, Tally
from hand_puppet_nodes.bags.salvage_mcap import scan_mcap
from hand_puppet_nodes.bags.salvage_sqlite import scan_sqlite
from hand_puppet_nodes.errors import PuppetError

_SCANNERS = {"mcap": scan_mcap, "sqlite3": scan_sqlite}
_ZSTD = b"\x28\xb5\x2f\xfd"


def storage_files(path: Path) -> list[Path]:
    """A bag's .mcap or .db3 files, in the order in which they were recorded."""
    if not path.exists():
        raise PuppetError("no such bag")
    files = [
        file
        for file in (sorted(path.glob("*")) if path.is_dir() else [path])
        if file.name.lower().removesuffix(".zstd").endswith(tuple(SUFFIXES)) and file.is_file()
    ]
    if not files:
        raise PuppetError("is not a bag; give a rosbag2 folder, or its .mcap or .db3 file")
    return sorted(files, key=lambda file: [*map(int, re.findall(r"\d+", file.stem))])


def salvage(path: Path) -> Bag:
    """Opens a bag by scanning its storage files, and lists the damage that it meets."""
    files = [file for file in storage_files(path) if file.suffix.lower() in SUFFIXES]
    channels: dict[tuple[object, ...], BagChannel] = {}  # the same one in every file, on every pass
    tally = Tally()
    damage: list[str] = []
    compressed = PuppetError("is compressed by rosbag2, and such a bag cannot be repaired")
    if not files:
        raise compressed

    def scan(losses: list[str]) -> Iterator[Entry]:
        for file in files:
            known: dict[BagChannel, BagChannel] = {}
            try:
                for found in _SCANNERS[SUFFIXES[file.suffix.lower()]](file, losses):
                    if isinstance(found, BagChannel):
                        known[found] = channels.setdefault(astuple(found), found)
                    else:
                        yield Entry(found.time, known[found.channel], found.data)
            except OSError as error:
                raise PuppetError(f"cannot be read: {error.strerror}") from error

    def read(wanted: Collection[BagChannel]) -> Iterator[Entry]:
        return (entry for entry in scan([]) if entry.channel in wanted)

    for entry in scan(damage):
        if entry.data.startswith(_ZSTD):
            raise compressed
        tally.add(entry)
    if not channels and damage:
        raise PuppetError(f"holds nothing that can be recovered: {damage[0]}")
    tally.counts.update(dict.fromkeys(channels.values(), 0))
    if path.is_dir() and not (path / METADATA).exists():
        damage.append(f"{METADATA} is missing")
    return Bag(path, SUFFIXES[files[0].suffix.lower()], tally, read, damage)
