"""Playing a recording of hands as if it were a live source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from hand_puppet_nodes.devices.link import Link, play, ticks
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.performance.hands.frame import HandFrame

_IDLE_RATE = 60
_LEAD_IN, _INTERVAL = 1, 2  # seconds with no hands, before the first pass and between passes


def play_recording(link: Link, name: str, frames: Sequence[HandFrame], loop: bool) -> None:
    def idle(start: int) -> Iterator[HandFrame]:
        return (HandFrame(stamp, frames[0].frame_id) for stamp in ticks(_IDLE_RATE, start))

    def passes() -> Iterator[HandFrame]:
        end, pause = 0, _LEAD_IN
        while True:
            yield from islice(idle(end), 1, pause * _IDLE_RATE)
            start = end + pause * SECOND
            yield from (replace(frame, stamp=start + frame.stamp) for frame in frames)
            end, pause = start + frames[-1].stamp, _INTERVAL
            if not loop:
                link.report(True, f"Finished {name}")
                yield from islice(idle(end), 1, None)

    link.report(True, f"Playing {name}")
    play(link, passes())
