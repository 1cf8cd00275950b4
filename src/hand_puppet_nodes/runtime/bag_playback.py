"""Publishing a bag's messages as they fall due."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from hand_puppet_nodes.bags.bag import BagChannel, Entry
from hand_puppet_nodes.bags.programme import Programme
from hand_puppet_nodes.bags.reader import open_bag
from hand_puppet_nodes.bags.replay import timed
from hand_puppet_nodes.errors import PuppetError, concerning, printable
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import CLOCK, CUES, POSE
from hand_puppet_nodes.motion.cues import AT_ONCE, EVERY_STEP, Cue
from hand_puppet_nodes.runtime.node import PuppetNode

_DISCOVERY = 1.0  # seconds for other nodes to be found, and to find new publishers
_CUE_LEAD = SECOND // 4
_SLIP = 0.1  # seconds of a stall that are made up for; less than the lead of a cue
_TICK = 0.02  # seconds, at most, between steps of /clock


@dataclass
class PlaybackPace:
    rate: float = 1.0
    loop: bool = False
    paused: bool = False


class BagPlayback:
    """Plays a bag on a node's bus.

    With `as_input`, it feeds the graph in the node's namespace. Otherwise, topics keep their names.
    """

    def __init__(
        self, node: PuppetNode[Any], path: Path, topics: str, as_input: bool, clock: bool
    ) -> None:
        self._node, self._bag = node, open_bag(path)
        with concerning(path):
            self.programme = Programme(self._bag, topics, node.namespace if as_input else None)
        self.pace, self.state = PlaybackPace(), (Level.OK, f"Opening {path.name}")
        self.on_end: Callable[[PuppetError | None], None] = lambda error: None
        self._clock = node.publisher(CLOCK) if clock else None
        self._publishers: dict[BagChannel, Callable[[bytes], None]] = {}
        self._cues: dict[str, Any] = {}
        self._clocked = 0.0
        for damage in self._bag.damage:
            self._warn(f"{damage}; playing what is intact")
        if as_input:  # a pose shows that the whole graph is up to hear the first frame
            self._waiting = node.subscribe(POSE, lambda _: self._begin_once())
        else:
            node.after(_DISCOVERY, self._begin)

    def release(self) -> None:
        """Tells the steps to go back from the recorded settings to their own."""
        for cues in self._cues.values():
            cues.send(Cue(EVERY_STEP, settings={}))

    def _begin_once(self) -> None:
        self._waiting.close()
        self._node.post(self._begin)

    def _begin(self) -> None:
        programme = self.programme
        names = programme.names(self._node.bus.published(self._node, POSE.ros_type).__contains__)
        for channel, name in names.items():
            if not (self._clock and name == CLOCK.name):
                self._advertise(channel, name)
        for performance in programme.performances:
            if any(channel in self._publishers for channel in performance.hands):
                name = programme.renamed(performance.prefix + CUES.name)
                self._cues[performance.prefix] = self._node.publisher(replace(CUES, name=name))
        self._tell(Level.OK, f"Playing {self._bag.path.name}")
        self._rewind()
        self._step()

    def _advertise(self, channel: BagChannel, name: str) -> None:
        try:
            self._publishers[channel] = self._node.bus.player(self._node, channel, name)
        except PuppetError as error:
            self._warn(f"Skipped {channel.topic}: {error}")

    def _rewind(self) -> None:
        hands, streams = [], []
        for performance in self.programme.performances:
            if cues := self._cues.get(performance.prefix):
                for cue in (*performance.opening, Cue(EVERY_STEP, AT_ONCE, "restart")):
                    cues.send(cue)
                early = performance.cues(round(_CUE_LEAD * max(self.pace.rate, 1)))
                streams.append([(due, (cues, cue)) for due, cue in early])
                hands += performance.hands
        others = [channel for channel in self._publishers if channel not in hands]
        self._events: Iterator[tuple[int, Any]] = heapq.merge(
            *streams, timed(self._bag, others, hands), key=itemgetter(0)
        )
        self._next: tuple[int, Any] | None = None
        self._position = self._bag.tally.start - round(_DISCOVERY * SECOND * self.pace.rate)
        self._stepped, self._ended = self._node.monotonic(), False

    def _step(self) -> None:
        """Publishes at most one message a turn, so that the other nodes keep up at any rate."""
        rate, before, self._stepped = self.pace.rate, self._stepped, self._node.monotonic()
        if not self.pace.paused:  # in a burst, frames would overtake the cues sent before them
            most = round(_SLIP * rate * SECOND)
            self._position += min(round((self._stepped - before) * rate * SECOND), most)
            if self._next:
                self._position = min(self._position, self._next[0] + most)
        try:
            wait = self._play_next()
        except PuppetError as error:
            wait = _TICK
            self._end(PuppetError(f"{self._bag.path}: {error}"))
        if self._clock and self._stepped - self._clocked >= _TICK / 2:
            self._clock.send(max(min(self._position, self._next[0] if self._next else 2**62), 0))
            self._clocked = self._stepped
        self._node.after(min(wait, _TICK), self._step)

    def _play_next(self) -> float:
        """Publishes the next message if it is due.

        Returns the seconds until there is more to do.
        """
        if self._ended or self.pace.paused:
            return _TICK
        if self._next and self._next[0] <= self._position:
            self._publish(self._next[1])
            self._next = None
        self._next = self._next or next(self._events, None)
        if self._next:
            return max(self._next[0] - self._position, 0) / SECOND / self.pace.rate
        if self._position > self._bag.tally.end + _CUE_LEAD * self.pace.rate:  # all has arrived
            self._rewind() if self.pace.loop else self._end(None)
        return _TICK

    def _publish(self, event: Entry | tuple[Any, Cue]) -> None:
        if not isinstance(event, Entry):
            event[0].send(event[1])
        elif publish := self._publishers.get(event.channel):
            try:
                publish(event.data)
            except PuppetError as error:
                del self._publishers[event.channel]
                self._warn(f"Skipped {event.channel.topic}: {error}")

    def _end(self, error: PuppetError | None) -> None:
        self._ended = True
        self.on_end(error)
        self._tell(
            *((Level.ERROR, str(error)) if error else (Level.OK, f"Finished {self._bag.path.name}"))
        )

    def _tell(self, level: Level, message: str) -> None:
        self.state = level, printable(message)
        self._node.log(self.state[1])

    def _warn(self, message: str) -> None:
        self._node.log(message, Level.WARN)
