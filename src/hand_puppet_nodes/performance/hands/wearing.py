"""A sensor that is worn on the head: each of its frames gets the head's pose at its own time."""

from bisect import bisect_left
from collections import deque
from dataclasses import replace

from hand_puppet_nodes.geometry.clock import RESTART, SECOND
from hand_puppet_nodes.geometry.quaternions import slerp
from hand_puppet_nodes.geometry.vectors import lerp
from hand_puppet_nodes.performance.hands.frame import HEAD, HandFrame, Place
from hand_puppet_nodes.performance.hands.room import Tracked

_PATIENCE = SECOND // 5  # for the head's next pose; after that it is taken to have kept still
_KEPT = 1024  # poses, or waiting frames


class WornSensor:
    """Pairs frames of hands with head poses. Both methods return the frames that are ready.

    A frame waits for the first head pose after it, so the order of their arrival changes nothing.
    """

    def __init__(self) -> None:
        self._heads: deque[Tracked] = deque(maxlen=_KEPT)
        self._waiting: deque[HandFrame] = deque(maxlen=_KEPT)

    def hear_head(self, head: Tracked) -> list[HandFrame]:
        if self._heads and head.stamp < self._heads[-1].stamp - RESTART:
            self._heads.clear()
            self._waiting.clear()
        elif self._heads and head.stamp <= self._heads[-1].stamp:
            head = replace(head, stamp=self._heads.pop().stamp)
        self._heads.append(head)
        return self._ready(head.stamp, head.stamp)

    def hear_hands(self, frame: HandFrame) -> list[HandFrame]:
        if frame.frame_id != HEAD or not self._heads:
            return [frame]
        self._waiting.append(frame)
        newest = self._heads[-1].stamp
        return self._ready(
            newest if frame.stamp <= newest + _PATIENCE else frame.stamp, frame.stamp
        )

    def _ready(self, until: int, now: int) -> list[HandFrame]:
        frames = []
        while self._waiting and self._waiting[0].stamp <= until:
            frames.append(self._waiting.popleft())
        # Those left over from before a silence of both would take time backwards.
        return [replace(f, head=self._at(f.stamp)) for f in frames if f.stamp >= now - RESTART]

    def _at(self, stamp: int) -> Place:
        following = bisect_left(self._heads, stamp, key=lambda head: head.stamp)
        if following == len(self._heads) or stamp < self._heads[0].stamp - RESTART:
            return self._heads[-1].position, self._heads[-1].rotation  # or it is on another clock
        before, after = self._heads[max(following - 1, 0)], self._heads[following]
        fraction = (stamp - before.stamp) / (after.stamp - before.stamp) if following else 1.0
        return (
            lerp(before.position, after.position, fraction),
            slerp(before.rotation, after.rotation, fraction),
        )
