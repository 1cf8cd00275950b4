"""Queues of messages as DDS would hold them."""

import time
from collections import deque
from types import SimpleNamespace

import pytest

from hand_puppet_nodes.messages.fields import header
from hand_puppet_nodes.ros.intake import Intake


def build(kind, /, **values):
    return SimpleNamespace(**values)


def queued(numbers, rate, frame_id="", waited=0.1, stamped=True):
    return [
        (
            build(
                "", number=n, header=header(build, stamped * (10**9 + 10**9 * n // rate), frame_id)
            ),
            {
                "source_timestamp": 10**9 * n // rate,
                "received_timestamp": time.time_ns() - waited * 1e9,
                "publisher_gid": {"data": frame_id},
                "publication_sequence_number": n + 1,
            },
        )
        for n in numbers
    ]


def drained(messages, newest_wins=True):
    """The numbers of those that were heard, and the drops."""
    queue, heard, drops = deque(messages), [], []
    take = (lambda: queue.popleft() if queue else None) if newest_wins else None
    intake = Intake(lambda one: heard.append(one.number), lambda _, n: drops.append(n), take)
    while queue:
        intake(*queue.popleft())
    return heard, sum(drops)


@pytest.mark.parametrize("stamped", [True, False])
def test_of_a_flood_the_newest_wins_and_the_rest_are_counted(stamped):
    assert drained(queued(range(40), 1200, stamped=stamped)) == ([39], 39)


def test_a_flood_does_not_drown_another_source():
    flood = queued(range(40), 1200)
    assert drained([*flood[:9], *queued([1], 120, "head"), *flood[9:]]) == ([1, 39], 39)


def test_what_has_not_waited_or_must_be_whole_is_never_thinned():
    assert drained(queued(range(40), 1200, waited=-60)) == ([*range(40)], 0)
    assert drained(queued(range(40), 1200), newest_wins=False) == ([*range(40)], 0)


def test_a_replay_that_has_fallen_behind_is_whole_even_with_several_sources():
    assert drained(queued(range(60), 300)) == ([*range(60)], 0)
    four = [queued([n], 480, "abcd"[n % 4])[0] for n in range(60)]
    assert drained(four) == ([*range(60)], 0)


def test_what_a_full_queue_lost_is_counted():
    assert drained(queued([0], 120, waited=-60) + queued([30, 31], 120)) == ([0, 30, 31], 29)
