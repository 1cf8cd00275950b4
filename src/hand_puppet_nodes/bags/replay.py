"""Replaying the inputs that a bag recorded: what to send to the graph, and when."""

import heapq
import struct
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from operator import itemgetter

import msgspec

from hand_puppet_nodes.bags.bag import Bag, BagChannel, Entry
from hand_puppet_nodes.bags.base_poses import with_base_poses
from hand_puppet_nodes.bags.reader import decoded
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.topics import (
    BASE_POSE,
    FACE_POSE,
    GROUND,
    HEAD,
    RAW_HANDS,
    SETTINGS,
    VIEW,
)
from hand_puppet_nodes.motion.base_pose import BasePose
from hand_puppet_nodes.motion.cues import AT_ONCE, Cue
from hand_puppet_nodes.performance.hands.frame import HandFrame, Stamper
from hand_puppet_nodes.performance.hands.wearing import WornSensor
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.performance.marionette.walking.ground import Ground

_JITTER = SECOND // 10
_STALL = 2 * SECOND  # at most; a cue that seems later than this is from a clock that has jumped


def puppets(bag: Bag) -> list[str]:
    """The namespaces in a bag that have raw hands, each with a slash at both ends."""
    hands = [one.topic for one in bag.channels if one.ros_type == RAW_HANDS.ros_type]
    named = [topic for topic in hands if topic.endswith(f"/{RAW_HANDS.name}")]
    return sorted({topic.removesuffix(RAW_HANDS.name) for topic in named})


class Performance:
    """One puppet's recorded inputs. If the bag has several puppets, `namespace` chooses one."""

    def __init__(self, bag: Bag, namespace: str = "") -> None:
        found, wanted = puppets(bag), f"/{namespace.strip('/')}/".replace("//", "/")
        if not found:
            raise PuppetError(
                f"has no {RAW_HANDS.name}; its topics are {listing(bag.tally.by_topic())}"
            )
        if len(found) > 1 and wanted not in found:
            raise PuppetError(f"has several puppets; give the namespace of one: {listing(found)}")
        self.bag, self.prefix = bag, wanted if wanted in found else found[0]
        self.hands = bag.on(self.prefix + RAW_HANDS.name, RAW_HANDS.ros_type)
        first = next(bag.read(self.hands), None)
        self.began = first.time if first else bag.tally.end
        self.opening: list[Cue] = []  # each node's settings before the first frame
        self.changes: list[tuple[int, Cue]] = []  # each later cue, with its time
        self._sort_cues(_stamp(first) if first else 0)

    def inputs(self) -> Iterator[HandFrame | View | Cue | BasePose | Ground]:
        """The decoded inputs in order, for the offline commands.

        Malformed messages are skipped, as the live graph skips them.
        """
        yield from self.opening
        views = self.bag.on(self.prefix + VIEW.name, VIEW.ros_type)
        heads = self.bag.on(self.prefix + HEAD.name, HEAD.ros_type)
        base_poses = self.bag.on(self.prefix + BASE_POSE.name, BASE_POSE.ros_type)
        grounds = self.bag.on(self.prefix + GROUND.name, GROUND.ros_type)
        others = [*views, *heads, *base_poses, *grounds]
        stamper, wearer = Stamper(), WornSensor()
        for _, item in heapq.merge(
            self.cues(SECOND // 4), timed(self.bag, others, self.hands), key=itemgetter(0)
        ):
            if isinstance(item, Cue):
                yield item
                continue
            with suppress(PuppetError):
                if item.channel in views:
                    yield decoded(VIEW, item.data)
                    continue
                if item.channel in base_poses:
                    yield decoded(BASE_POSE, item.data)
                    continue
                if item.channel in grounds:
                    yield decoded(GROUND, item.data)
                    continue
                if item.channel in heads:
                    frames = wearer.hear_head(decoded(HEAD, item.data))
                else:
                    frames = wearer.hear_hands(decoded(RAW_HANDS, item.data))
                yield from (stamper.stamped(frame, item.time) for frame in frames)

    def faces(self) -> Iterator[FaceFrame]:
        """The face frames that the graph showed during the recording."""
        for entry in self.bag.read(self.bag.on(self.prefix + FACE_POSE.name, FACE_POSE.ros_type)):
            with suppress(PuppetError):
                yield decoded(FACE_POSE, entry.data)

    def cues(self, lead: int) -> list[tuple[int, Cue | Entry]]:
        """Each later cue, with the time to send it.

        That is `lead` nanoseconds early, to be in place for its frame. It is after the first frame,
        by as much as there is room for, or the graph's idle frames would set it off.
        """

        def earliest(time: int) -> int:
            return self.began + min(_JITTER, (time - self.began) // 2 + 1)

        return [(max(time - lead, earliest(time)), cue) for time, cue in self.changes]

    def _sort_cues(self, first_stamp: int) -> None:
        opening: dict[str, Cue] = {}
        for entry in self.bag.read(self.bag.on(self.prefix + SETTINGS.name, SETTINGS.ros_type)):
            with suppress(PuppetError):
                cue = decoded(SETTINGS, entry.data)
                if entry.time < self.began or cue.after < first_stamp or cue.node not in opening:
                    opening[cue.node] = msgspec.structs.replace(cue, after=AT_ONCE, action="")
                else:
                    held = self.began + cue.after - first_stamp
                    is_late = 0 < entry.time - held < _STALL
                    self.changes.append((held if is_late else entry.time, cue))
        self.opening = list(opening.values())


def timed(
    bag: Bag, others: Collection[BagChannel], hands: Collection[BagChannel]
) -> Iterator[tuple[int, Cue | Entry]]:
    """The messages of these channels in order, each with the time at which to send it."""
    streams = [_unstalled(bag.read([channel])) for channel in hands]
    early = [channel for channel in others if channel.topic.endswith(f"/{BASE_POSE.name}")]
    frames = with_base_poses(heapq.merge(*streams, key=itemgetter(0)), bag.read(early), _stamp)
    rest = ((entry.time, entry) for entry in bag.read([c for c in others if c not in early]))
    return heapq.merge(rest, frames, key=itemgetter(0))


def _unstalled(entries: Iterable[Entry]) -> Iterator[tuple[int, Entry]]:
    """Restores the spacing of frames that the recorder took late.

    Otherwise the graph would take the gap for a source that has fallen silent.
    """
    time = stamp = 0
    for entry in entries:
        step, stamp = (now := _stamp(entry)) - stamp, now
        time = min(entry.time, time + step + _JITTER) if time and step > 0 else entry.time
        yield time, entry


def _stamp(entry: Entry) -> int:
    """Reads a message's header stamp from the front of its CDR, without decoding the rest."""
    order = "<" if entry.data[1:2] == b"\1" else ">"
    seconds, nanoseconds = struct.unpack(f"{order}iI", entry.data[4:12].ljust(8, b"\0"))
    return int(seconds * SECOND + nanoseconds)
