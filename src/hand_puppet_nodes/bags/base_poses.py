"""Scheduling a bag's base poses ahead of the hand frames that need them."""

from collections.abc import Callable, Iterable, Iterator

from hand_puppet_nodes.bags.bag import Entry
from hand_puppet_nodes.geometry.clock import RESTART, SECOND

_LEAD = SECOND // 4
_HORIZON = SECOND * 6 // 10  # farther ahead than the editor ever sends a base pose


def with_base_poses(
    frames: Iterable[tuple[int, Entry]], base_poses: Iterable[Entry], stamp: Callable[[Entry], int]
) -> Iterator[tuple[int, Entry]]:
    """Merges base poses into the timed frames, early, however late they were recorded."""
    waiting = iter(base_poses)
    one = next(waiting, None)
    for time, frame in frames:
        while one and (one.time <= time or -RESTART < stamp(one) - stamp(frame) < _HORIZON):
            yield min(one.time - _LEAD, time), one
            one = next(waiting, None)
        yield time, frame
    while one:
        yield one.time - _LEAD, one
        one = next(waiting, None)
