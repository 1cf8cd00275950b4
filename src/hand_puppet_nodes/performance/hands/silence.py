"""The empty frames that stand in for a silent source, so that the puppet relaxes.

Their stamps follow from the frames before them, so they are the same live, replayed and offline.
"""

from hand_puppet_nodes.geometry.clock import SECOND, StampClock
from hand_puppet_nodes.performance.hands.frame import GRACE, HandFrame

IDLE_RATE = 30
_STEP = SECOND // IDLE_RATE
_RELAXING = 10 * SECOND  # after a hand lets go; from then on no frame changes the pose
_ALWAYS = -(2**63)  # before any stamp


class Silence:
    """Works out when empty frames are due, and when the puppet has come to rest."""

    def __init__(self) -> None:
        self._clock = StampClock()
        self._next = self._at_rest = _ALWAYS

    def hear(self, frame: HandFrame, held: bool = False) -> None:
        if self._clock.restarts_at(frame.stamp):
            self._clock, self._at_rest = StampClock(), _ALWAYS
        self._clock.advance(frame.stamp)
        self._next = frame.stamp + round(GRACE * SECOND) + _STEP
        if held or any(hand.settled >= 1.0 for hand in frame.hands):
            self._at_rest = frame.stamp + _RELAXING

    def at_rest(self, stamp: int) -> bool:
        return stamp >= self._at_rest or self._clock.restarts_at(stamp)

    def until(self, stamp: int) -> range:
        """The stamps that are due before this one, and have not been given yet."""
        stamps = range(self._next, min(stamp, self._at_rest), _STEP)
        self._next += len(stamps) * _STEP
        return stamps
