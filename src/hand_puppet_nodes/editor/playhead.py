"""The editor's playhead. It runs on the clock of the hands' stamps, whichever that is."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from hand_puppet_nodes.geometry.clock import RESTART, SECOND
from hand_puppet_nodes.runtime.node import PuppetNode

_LEAP = 5 * SECOND  # a longer jump forward means that the source's clock changed


@dataclass(frozen=True)
class Run:
    """A stretch of playback, which maps stamps to seconds into the shot."""

    began: int  # a stamp
    seconds: float  # into the shot, at that stamp
    speed: float = 1.0
    paused: bool = True

    def at(self, stamp: int) -> float:
        return self.seconds + (0.0 if self.paused else (stamp - self.began) / SECOND * self.speed)

    def stamp(self, seconds: float) -> int:
        return self.began + round((seconds - self.seconds) / self.speed * SECOND)


class Playhead:
    def __init__(self, node: PuppetNode[Any]) -> None:
        self._node = node
        self.latest, self._heard = 0, 0.0  # the hands' newest stamp, and when that came
        self.run = Run(0, 0.0)
        self.span = (0.0, 0.0)
        self.at_end: Literal["loop", "stop", "go on"] = "loop"
        self.moves = 0  # how many times it has jumped

    @property
    def seconds(self) -> float:
        return self.at(self.now())

    @property
    def has_ended(self) -> bool:
        return self.at_end == "stop" and not self.run.paused and self.seconds >= self.span[1]

    def now(self) -> int:
        since = round((self._node.monotonic() - self._heard) * SECOND)
        return self.latest + since if self.latest else self._node.now()

    def at(self, stamp: int) -> float:
        seconds, (first, last) = self.run.at(stamp), self.span
        if self.run.paused or self.at_end == "go on" or seconds <= last:
            return seconds
        loops = self.at_end == "loop" and last > first
        return first + (seconds - last) % (last - first) if loops else last

    def go(self, seconds: float | None = None, paused: bool = False, speed: float = 0.0) -> None:
        """Plays or pauses at `seconds`, or else where it is.

        Outside its span, it plays from the start.
        """
        seconds, (first, last) = self.seconds if seconds is None else seconds, self.span
        seconds = seconds if paused or first <= seconds < last else first
        self.follow(Run(self.now(), seconds, speed or self.run.speed, paused))

    def follow(self, run: Run) -> None:
        self.run, self.moves = run, self.moves + 1

    def set_span(self, span: tuple[float, float]) -> None:
        if span != self.span:
            seconds, self.span = self.seconds, span
            if self.at_end != "go on":
                self.go(seconds, self.run.paused)

    def wait(self, seconds: float) -> None:
        """Holds the playhead back by this many seconds, as while motion is being loaded."""
        self.run = replace(self.run, began=self.run.began + round(seconds * SECOND))

    def hear(self, stamp: int, in_step: bool) -> bool:
        """Takes the hands' newest stamp, and returns whether their clock has jumped.

        Unless it must keep `in_step` with the hands, the playhead keeps its own pace.
        """
        before, jumped = self.now(), not -RESTART < stamp - self.latest < _LEAP
        if jumped or stamp > self.latest:
            self.latest, self._heard = stamp, self._node.monotonic()
        if jumped or not in_step:
            self.run = replace(self.run, began=self.run.began + self.now() - before)
        self.moves += jumped
        return jumped
