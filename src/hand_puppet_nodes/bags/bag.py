"""The topics and messages of a bag, whether it was read whole or salvaged."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rosbags.interfaces import Qos, QosDurability, QosTime

METADATA = "metadata.yaml"
SUFFIXES = {".mcap": "mcap", ".db3": "sqlite3"}
FOREVER = QosTime(*divmod(2**63 - 1, 10**9))


@dataclass(frozen=True, eq=False)
class BagChannel:
    """One topic of a bag, with its message type and its publishers' QoS."""

    topic: str
    ros_type: str
    definition: str = ""  # the .msg text, followed by that of each type that it uses
    digest: str = ""  # the type's RIHS01 hash
    qos: tuple[Qos, ...] = ()  # one profile for each publisher

    def __post_init__(self) -> None:
        if {*map(type, (self.topic, self.ros_type, self.definition, self.digest))} != {str}:
            raise TypeError("a topic's name or type is not text")  # SQLite takes any value anywhere

    @property
    def latched(self) -> bool:
        return any(offer.durability is QosDurability.TRANSIENT_LOCAL for offer in self.qos)


class Entry(NamedTuple):
    """One recorded message, still serialised."""

    time: int  # when it was recorded, in nanoseconds
    channel: BagChannel
    data: bytes  # CDR


@dataclass
class Tally:
    """The number of messages on each channel, and the times of the first and the last."""

    counts: Counter[BagChannel] = field(default_factory=Counter)
    start: int = 0
    end: int = 0

    def add(self, entry: Entry) -> None:
        self.start = min(self.start, entry.time) if self.total else entry.time
        self.end = max(self.end, entry.time)
        self.counts[entry.channel] += 1

    @property
    def total(self) -> int:
        return self.counts.total()

    def by_topic(self) -> Counter[str]:
        topics: Counter[str] = Counter()
        for channel, count in self.counts.items():
            topics[channel.topic] += count
        return topics


@dataclass(frozen=True)
class Bag:
    """An open bag. `read` gives the messages of the chosen channels, in the order recorded."""

    path: Path
    storage: str
    tally: Tally
    read: Callable[[Collection[BagChannel]], Iterator[Entry]]  # each call is a new pass
    damage: list[str] = field(default_factory=list)

    @property
    def channels(self) -> list[BagChannel]:
        return list(self.tally.counts)

    def on(self, topic: str, ros_type: str) -> list[BagChannel]:
        """The channels that have this topic and this type."""
        return [one for one in self.channels if (one.topic, one.ros_type) == (topic, ros_type)]


def topic_list(text: str) -> list[str]:
    """Splits a user's list of topics at commas or spaces, and ignores brackets and quotes."""
    return re.findall(r"[^\s,;\[\]'\"]+", text)


def not_ros(file: Path, topic: str, encoding: str) -> str:
    """The note for a topic that is left out because its messages are not ROS 2's."""
    return f"{file.name}: {topic} is left out, since it is {encoding} and not ROS's CDR"


def is_bag(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in SUFFIXES or path.name == METADATA
