"""The arguments of the timeline's services."""

import re
from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.posing.timeline import EASED, LINEAR, LONGEST_SECONDS, STEPPED
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.takes.verbs import FORMATS, Exporting, check_fps

_MOST_FRAMES = 1000 * LONGEST_SECONDS
_FAR, _ROUND = (-1000, 1000), (-6.3, 6.3)


@dataclass(frozen=True)
class Seek(Settings):
    frame: int = setting(-1, "A frame, from 0.", within=(-1, _MOST_FRAMES))
    seconds: float = setting(-1.0, "Or the frame nearest this time.", within=(-1, LONGEST_SECONDS))

    def frame_at(self, fps: float) -> int:
        if (self.frame < 0) == (self.seconds < 0):
            raise PuppetError("give either a frame or seconds")
        return self.frame if self.frame >= 0 else round(self.seconds * fps)


@dataclass(frozen=True)
class Parts(Settings):
    parts: str = setting("", "Roles or joints' names, with commas between.", listed=True)


@dataclass(frozen=True)
class Drag(Settings):
    part: str = setting("hips", "A role or a joint's name.")
    x: float = setting(0.0, "Metres forward.", within=_FAR)
    y: float = setting(0.0, "Metres to the left.", within=_FAR)
    z: float = setting(0.0, "Metres up.", within=_FAR)
    roll: float = setting(0.0, "Radians about x.", within=_ROUND)
    pitch: float = setting(0.0, "Radians about y.", within=_ROUND)
    yaw: float = setting(0.0, "Radians about z.", within=_ROUND)
    alone: bool = setting(False, "Turn this joint, and solve no chain.")


@dataclass(frozen=True)
class Pin(Parts):
    pinned: bool = setting(True, "False to free them.")


@dataclass(frozen=True)
class Paste(Parts):
    flipped: bool = setting(False, "As its mirror image.")


@dataclass(frozen=True)
class Fingers(Settings):
    side: str = setting(
        "auto",
        "The character's hand; auto is that of the selection, or else of each hand in view.",
        among=("auto", "left", "right", "both"),
    )
    delay: float = setting(0.0, "Seconds for which the shape is shown first.", within=(0, 60))
    cancel: bool = setting(False, "End that countdown, and key nothing.")


@dataclass(frozen=True)
class Keys(Settings):
    frames: str = setting(
        "", "The keys' frames, with commas between; the cursor's if left out.", listed=True
    )

    def listed(self, cursor: int) -> list[int]:
        words = re.findall(r"[^\s,;\[\]]+", self.frames)
        if not all(re.fullmatch(r"[0-9]{1,9}", word) for word in words):
            raise PuppetError("parameter 'frames' must be whole numbers, such as 12,24")
        return [*map(int, words)] or [cursor]


@dataclass(frozen=True)
class Move(Keys):
    by: int = setting(0, "Frames; less than 0 for earlier.", within=(-_MOST_FRAMES, _MOST_FRAMES))
    copy: bool = setting(False, "Leave them where they were too.")


@dataclass(frozen=True)
class Interpolate(Keys):
    kind: str = setting(EASED, "From each to the next.", among=(STEPPED, LINEAR, EASED))


@dataclass(frozen=True)
class Length(Settings):
    seconds: float = setting(5.0, "The whole timeline's.", within=(0.001, LONGEST_SECONDS))
    stretch: bool = setting(False, "Move the keys in proportion.")


@dataclass(frozen=True)
class Rate(Settings):
    fps: float = setting(24.0, "Frames a second.", within=(1, 1000))


@dataclass(frozen=True)
class Load(Settings):
    fps: float = setting(0.0, "The new timeline's rate; 0 for the present one's.", within=(0, 1000))

    def __post_init__(self) -> None:
        check_fps(self.fps)


@dataclass(frozen=True)
class ExportTimeline(Exporting):
    format: str = setting("glb", "The format, with no path.", among=FORMATS)
