"""Copying what is intact of a bag into a new one."""

import tempfile
from collections import Counter
from pathlib import Path

import msgspec

from hand_puppet_nodes.bags.bag import METADATA, Bag
from hand_puppet_nodes.bags.bounds import read_metadata
from hand_puppet_nodes.bags.salvage import salvage
from hand_puppet_nodes.bags.writer import BagWriter, require_new
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, move
from hand_puppet_nodes.geometry.clock import SECOND

_HELD = 16 * MEGABYTE  # in memory between writes


def repair(source: Path, output: Path) -> dict[str, object]:
    """Writes the repaired bag, and reports what was recovered and lost. The source is only read."""
    source = source.parent if source.name == METADATA else source
    require_new(output)
    with concerning(source):
        bag = salvage(source)
    try:
        with tempfile.TemporaryDirectory(dir=output.parent, prefix=".") as scratch:
            _copy(bag, draft := Path(scratch) / output.resolve().name)
            move(draft, output)
    except OSError as error:
        raise PuppetError(f"{output}: cannot be written: {error.strerror}") from error
    return {
        "output": str(output),
        "recovered_messages": bag.tally.total,
        "recovered_seconds": round((bag.tally.end - bag.tally.start) / SECOND, 3),
        "topics": dict(bag.tally.by_topic()),
        "damage": bag.damage,
        **_losses(bag),
    }


def _copy(bag: Bag, path: Path) -> None:
    writer, held = BagWriter(path, bag.storage), 0
    for channel in bag.channels:
        writer.add(channel)
    for entry in bag.read(set(bag.channels)):
        writer.write(entry)
        if (held := held + len(entry.data)) > _HELD:
            writer.sync()
            held = 0
    writer.close()


def _losses(bag: Bag) -> dict[str, object]:
    """Counts the lost messages against the bag's own metadata, if that survived."""
    try:
        metadata = msgspec.yaml.decode(read_metadata(bag.path))
        promised = metadata["rosbag2_bagfile_information"]
        counts: Counter[str] = Counter()
        for topic in promised["topics_with_message_count"]:
            counts[topic["topic_metadata"]["name"]] += topic["message_count"]
        end = (
            promised["starting_time"]["nanoseconds_since_epoch"]
            + promised["duration"]["nanoseconds"]
        )
        seconds = (
            max(end - (bag.tally.end or end - promised["duration"]["nanoseconds"]), 0) / SECOND
        )
    except (PuppetError, ValueError, LookupError, TypeError, RecursionError):
        unread = [loss for loss in bag.damage if METADATA not in loss]
        uncounted = "whatever was in the damaged part; with no metadata, it cannot be counted"
        return {"lost": uncounted if unread else "nothing"}
    if not (lost := counts - bag.tally.by_topic()):
        return {"lost": "nothing that its metadata lists"}
    ending = f", with the last {seconds:.3f} s" if seconds else ""
    return {"lost": f"{lost.total():,} messages{ending}", "lost_by_topic": dict(lost)}
