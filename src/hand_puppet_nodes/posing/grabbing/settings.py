"""The grabber's settings."""

from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class GrabberSettings(Settings):
    pinch: bool = setting(True, "Pinching grabs; if not, only the buttons do.")
    close_gap: float = setting(
        0.03, "Metres between thumb and index tips under which a pinch closes.", within=(0.001, 0.2)
    )
    release_gap: float = setting(
        0.05, "Metres between those tips over which a pinch lets go.", within=(0.001, 0.2)
    )
    dropout_time: float = setting(
        1.5, "Seconds for which a lost hand or controller keeps its hold.", within=(0, 60)
    )
    span: float = setting(
        0.35,
        "Metres of travel over a fixed sensor that span the character's height.",
        within=(0.05, 5),
    )
    radius: float = setting(
        0.08,
        "How near a hand in VR must be to a part to grab it, in metres of the room.",
        within=(0, 10),
    )
    digits: bool = setting(False, "Fingers and toes can be grabbed one by one.")
    hips_turn_scale: float = setting(
        2.5,
        "How many times as far the hips turn as the hand does, past its first 30 degrees.",
        within=(1, 10),
    )
    squeeze: bool = setting(
        False, "A controller's squeeze grabs as its trigger does; in WebXR it holds the world."
    )
    gamepad_file: str = setting("", "A YAML file of gamepad bindings that override the defaults.")
    handle_joint: str = setting("", "The joint that a Wiimote turns; if empty, the selected joint.")

    def __post_init__(self) -> None:
        if self.release_gap <= self.close_gap:
            raise PuppetError("parameter 'release_gap' must be more than 'close_gap'")
