"""Listing the flexion of every finger in a recording, as the hand identifier measures it."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.performance.hands.frame import FINGERS, HandFrame
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier


class Fingertip(NamedTuple):
    time: float
    hand_id: int
    side: str
    finger_id: int
    finger: str
    flexion: float


def fingertips(frames: Sequence[HandFrame], identifier: HandIdentifier) -> Iterator[Fingertip]:
    """Yields the unfiltered flexion of each finger of every hand that the source reports."""
    for frame in frames:
        identifier.step(frame)
        time = (frame.stamp - frames[0].stamp) / SECOND
        for reading in identifier.readings(frame.frame_id):
            hand, side = reading.hand, reading.hand.side.name.lower()
            fingers = zip(hand.finger_ids, FINGERS, reading.flexion.tolist(), strict=True)
            for finger_id, name, flexion in fingers:
                if not math.isnan(flexion):
                    yield Fingertip(time, hand.id, side, finger_id, name, flexion)


def fingertip_csv(rows: Iterable[Fingertip]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(Fingertip._fields)
    table.writerows((f"{row.time:.6f}", *row[1:-1], f"{row.flexion:z.4f}") for row in rows)
    return text.getvalue().encode()
