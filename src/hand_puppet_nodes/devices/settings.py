"""The drivers' settings."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.leap_frames import MOUNTS
from hand_puppet_nodes.settings import Settings, setting

DEFAULT_URL = "ws://127.0.0.1:6437/v6.json"


@dataclass(frozen=True)
class LeapSettings(Settings):
    source: str = setting(
        "leap",
        "leap for the bindings, leap_ws for the WebSocket, a recording, a bag or a video.",
        fixed=True,
    )
    url: str = setting(DEFAULT_URL, "The WebSocket's address.", fixed=True)
    mount: str = setting("desktop", "How the Leap is placed.", among=MOUNTS, fixed=True)
    infrared: bool = setting(
        False, "Publish the bindings' camera image while anyone subscribes.", fixed=True
    )
    loop: bool = setting(True, "Play a recording again and again.", fixed=True)
    wait_for_pose: bool = setting(
        False, "Begin a recording once the graph publishes a pose.", fixed=True
    )
    accept_mediapipe_metrics: bool = setting(False, "For a video, as in webcam_driver.", fixed=True)
    hand_model: str = setting("", "For a video, as in webcam_driver.", fixed=True)

    def __post_init__(self) -> None:
        check_url(self.url)


@dataclass(frozen=True)
class HmdSettings(Settings):
    rate: float = setting(90.0, "Readings a second.", within=(10, 250), fixed=True)
    hands: bool = setting(True, "Publish the hands of controllers that track fingers.")


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("ws", "wss") or not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError as error:
        raise PuppetError(f"parameter 'url' must be like {DEFAULT_URL}, not '{url}'") from error
