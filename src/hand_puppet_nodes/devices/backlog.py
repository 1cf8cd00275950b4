"""Dropping some of a source's readings when the graph falls behind."""

from hand_puppet_nodes.geometry.clock import SECOND

_CATCH_UP = 10  # each that is sent moves on by at least this part of the backlog
_WIDEST_GAP = SECOND // 10  # a longer one could pass for hands that left


class Backlog:
    """Thins the queued readings in proportion to their age. The newest is always sent.

    So a short stall costs nothing, a long one leaves no hole, and the delay of a source that is too
    fast settles at about ten times what one reading costs.
    """

    def __init__(self) -> None:
        self.newest = 0  # the stamp that the source's thread posted last
        self._sent = 0

    def admits(self, stamp: int) -> bool:
        """Whether the reading with this stamp should be sent."""
        if 0 <= stamp - self._sent < min((self.newest - stamp) // _CATCH_UP, _WIDEST_GAP):
            return False
        self._sent = stamp
        return True
