"""The hand identifier's settings."""

from dataclasses import dataclass

from hand_puppet_nodes.performance.hands.flexion import MEASURES
from hand_puppet_nodes.performance.hands.mounts import (
    DEFAULT_MOUNTS,
    parse_head_mount,
    parse_mounts,
)
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class IdentifierSettings(Settings):
    labelling: str = setting(
        "assignment",
        "How unlabelled fingertips are named; greedy is the paper's method.",
        among=("assignment", "greedy"),
    )
    flexion_measure: str = setting(
        "angle",
        "Which measure of a fingertip gives its flexion; the paper uses height.",
        among=MEASURES,
    )
    settle_time: float = setting(
        1.0, "Seconds that a new hand waits before it takes control.", within=(0, 10)
    )
    withdrawal_speed: float = setting(
        0.2, "A hand pulled back faster than this, in metres a second, is ignored.", within=(0, 100)
    )
    filter: str = setting(
        "one_euro",
        "The low-pass filter; moving_average is the paper's.",
        among=("one_euro", "moving_average", "none"),
    )
    average_frames: int = setting(8, "Frames in the moving average.", within=(1, 240))
    cutoff: float = setting(
        1.5, "The One Euro filter's cutoff at rest, in hertz.", within=(0.01, 100)
    )
    responsiveness: float = setting(
        40.0, "Hertz that the One Euro cutoff gains per metre a second.", within=(0, 1000)
    )
    mounts: tuple[str, ...] = setting(
        DEFAULT_MOUNTS,
        "Each sensor's pose, as `frame_id x y z roll pitch yaw` in metres and radians.",
    )
    head_mount: str = setting(
        "0.08 0 0 0 0 0",
        "A head-worn sensor's pose from between the eyes: `x y z roll pitch yaw`.",
    )
    calibration_file: str = setting(
        "", "Where finger calibration is kept; empty for the user's configuration folder."
    )

    def __post_init__(self) -> None:
        parse_mounts(self.mounts)
        parse_head_mount(self.head_mount)
