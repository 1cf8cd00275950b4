"""How fingers are solved, live or offline."""

from dataclasses import dataclass

from hand_puppet_nodes.performance.fingers.sets import DEFAULT, SETS
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class Solving(Settings):
    set: str = setting(DEFAULT, "The set of markers that moves the fingers.", among=tuple(SETS))
    cutoff: float = setting(
        20.0, "The cutoff of the markers' low-pass filter, in hertz; 0 for none.", within=(0, 1000)
    )


@dataclass(frozen=True)
class Reconstructing(Solving):
    solver: str = setting(
        "fitted",
        "Whether to fit a model of the hand, or use the paper's solver.",
        among=("fitted", "paper"),
    )
    gap: float = setting(0.1, "The longest gap to fill, in seconds.", within=(0, 10))
    pose_at: float = setting(
        -1.0,
        "The time of the pose that the static set holds; -1 for a typical one.",
        within=(-1, 1e6),
    )


@dataclass(frozen=True)
class MarkerReading(Settings):
    rate: float = setting(
        0.0, "Frames a second, for a table with no time column.", within=(0, 10_000), fixed=True
    )
    units: str = setting(
        "auto",
        "The unit of length in the file.",
        among=("auto", "m", "dm", "cm", "mm", "in", "ft"),
        fixed=True,
    )
    up: str = setting(
        "auto",
        "The file's upward axis; auto finds it from a body or the format.",
        among=("auto", "x", "y", "z", "-x", "-y", "-z"),
        fixed=True,
    )
