"""Which of the layers' frames goes with which stamp of the hands."""

import math
from dataclasses import dataclass

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.motion.layers.stack import FPS

SLOWEST = 0.2
_HOLDING_RATE = 30


@dataclass(frozen=True)
class Run:
    """Playback, in steps of one frame. It stays on that frame while it is paused."""

    began: int  # the stamp of step 0
    first: int  # and its frame
    speed: float = 1.0
    paused: bool = False
    loop: tuple[int, int] | None = None  # the first and the last frame

    def stamp(self, step: int) -> int:
        return self.began + round(step * self._period)

    def step_after(self, stamp: int) -> int:
        return max(math.ceil((stamp - self.began) / self._period), 0)

    def frame(self, step: int) -> int:
        if self.paused:
            return self.first
        if self.loop is None:
            return self.first + step
        first, last = self.loop
        return first + (self.first + step - first) % (last + 1 - first)

    def frame_at(self, stamp: int) -> int:
        return self.frame(self.step_after(stamp))

    @property
    def _period(self) -> float:
        return SECOND / (_HOLDING_RATE if self.paused else FPS * self.speed)
