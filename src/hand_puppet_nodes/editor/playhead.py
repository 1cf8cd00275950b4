"""The one playhead. It runs on the clock of the hands, whichever that is."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from hand_puppet_nodes.geometry.clock import RESTART, SECOND
from hand_puppet_nodes.runtime.node import PuppetNode

_LEAP = 5 * SECOND  # forward; beyond it, the source's clock is another


@dataclass(frozen=True)
class Run:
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
        self.moves = 0  # how often it was put elsewhere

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
        """From there, or from where it is. It plays from its span's start if that is outside it."""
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
        """It stays where it was this long ago."""
        self.run = replace(self.run, began=self.run.began + round(seconds * SECOND))

    def hear(self, stamp: int, in_step: bool) -> bool:
        """Unless it must keep `in_step` with the hands, it keeps its own pace.

        Returns whether their clock has jumped.
        """
        before, jumped = self.now(), not -RESTART < stamp - self.latest < _LEAP
        if jumped or stamp > self.latest:
            self.latest, self._heard = stamp, self._node.monotonic()
        if jumped or not in_step:
            self.run = replace(self.run, began=self.run.began + self.now() - before)
        self.moves += jumped
        return jumped
