"""The webcam driver's settings."""

from dataclasses import dataclass
from pathlib import Path

from hand_puppet_nodes.settings import Settings, setting

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi")


@dataclass(frozen=True)
class WebcamSettings(Settings):
    accept_mediapipe_metrics: bool = setting(
        False, "Agree that MediaPipe may send usage metrics to Google, or it stays off.", fixed=True
    )
    camera: str = setting("0", "A camera's number or device, or a video file.", fixed=True)
    hand_model: str = setting(
        "", "MediaPipe's hand_landmarker.task; empty for the user's data folder.", fixed=True
    )
    field_of_view: float = setting(
        65.0, "Degrees across the picture's longer side.", within=(10, 150), fixed=True
    )
    distance: float = setting(
        0.55, "Metres from the camera to the middle of where hands work.", within=(0, 5), fixed=True
    )
    mirrored: bool = setting(False, "The pictures are mirror images.", fixed=True)
    loop: bool = setting(True, "Play a video again and again.", fixed=True)
    wait_for_pose: bool = setting(False, "Begin once the graph publishes a pose.", fixed=True)


def is_video(path: str | Path) -> bool:
    return Path(path).suffix.lower() in VIDEO_SUFFIXES
