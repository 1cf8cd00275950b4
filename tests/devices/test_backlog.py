"""A source that is faster than the graph, on a simulated clock."""

from collections import deque

import numpy as np
import pytest

from hand_puppet_nodes.devices.backlog import Backlog
from hand_puppet_nodes.performance.hands.frame import GRACE


def sent(rate, step, stall=0.0):
    """Stamps and ages in seconds, of 10 s of frames that each cost `step`, with a stall at 5 s."""
    coming, waiting, backlog = deque(np.arange(1, 10 * rate) / rate), deque(), Backlog()
    now, stamps, ages = 0.0, [], []
    while coming or waiting:
        now = max(now, (waiting or coming)[0])
        if now > 5:
            now, stall = now + stall, 0.0
        while coming and coming[0] <= now:
            waiting.append(coming.popleft())
            backlog.newest = round(waiting[-1] * 1e9)
        if backlog.admits(round((stamp := waiting.popleft()) * 1e9)):
            stamps.append(stamp)
            ages.append(now - stamp)
            now += step
    return np.array(stamps), np.array(ages)


@pytest.mark.parametrize("step", [0.001, 0.003, 0.012])
def test_at_ten_times_the_rate_the_delay_does_not_grow(step):
    stamps, ages = sent(1200, step)
    assert ages[stamps < 9.5].max() < 14 * step
    assert stamps[-1] == pytest.approx(10 - 1 / 1200)
    assert len(stamps) == pytest.approx(10 / step, rel=0.05)


def test_a_short_stall_loses_nothing():
    assert len(sent(120, 0.002, stall=0.07)[0]) == 1199


def test_a_long_stall_is_soon_made_up_and_leaves_no_hole():
    stamps, ages = sent(120, 0.005, stall=2.0)
    assert np.diff(stamps).max() < GRACE
    assert ages[stamps > 7.4].max() < 0.001
