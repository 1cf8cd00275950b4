"""A marker file's contents before any conversion, and the limits on their size."""

from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.geometry.compiled import Floats

MOST_BYTES = 256 * MEGABYTE
MOST_MARKERS = 2000
MOST_FRAMES = 500_000
MOST_SAMPLES = 10_000_000  # frames times markers
RATES = (1.0, 10_000.0)


@dataclass(frozen=True, eq=False)
class MarkerCapture:
    labels: tuple[str, ...]  # may repeat, or be empty
    points: Floats  # (rows, markers, 3), in the file's unit
    unit: str = ""  # as the file spells it
    rate: float = 0.0  # 0 if not stated
    frames: Floats | None = None  # each row's number
    times: Floats | None = None  # each row's, in seconds
    notes: tuple[str, ...] = ()
    up: str = "z"  # as is usual in the program that wrote it


def check_size(frames: float, markers: int) -> None:
    if markers > MOST_MARKERS:
        raise PuppetError(
            f"has {markers} markers, and the limit is {MOST_MARKERS}; export the labelled ones only"
        )
    most = min(MOST_FRAMES, MOST_SAMPLES // max(markers, 1))
    if frames > most:
        raise PuppetError(
            f"spans more than {most} frames, which is the limit for {markers} markers; "
            "export a part of it"
        )
