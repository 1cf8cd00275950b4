"""Time as the steps see it: taken from stamps, which may be uneven or run backwards."""

SECOND = 1_000_000_000  # stamps are whole nanoseconds
LONGEST = 3600 * SECOND  # of a recording or a take
LONGEST_CLIP = 7200  # seconds
RESTART = SECOND // 2


class StampClock:
    def __init__(self) -> None:
        self._latest: int | None = None
        self.elapsed = 0  # nanoseconds, whole so that no result depends on when a run began

    def restarts_at(self, stamp: int) -> bool:
        """Whether a stamp begins a new run, as when a bag loops.

        A short step back is a late frame.
        """
        return self._latest is not None and stamp < self._latest - RESTART

    def advance(self, stamp: int) -> float:
        """Seconds since the latest stamp, never negative."""
        previous = stamp if self._latest is None else self._latest
        self._latest = max(stamp, previous)
        self.elapsed += self._latest - previous
        return (self._latest - previous) / SECOND
