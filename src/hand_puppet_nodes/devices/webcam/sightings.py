"""What the detector's process is asked, and what it answers: a line of JSON each."""

import msgspec


class DetectorJob(msgspec.Struct, frozen=True):
    camera: str  # a number, or the absolute path of a device or a video
    model: str  # empty to try the camera alone, with no MediaPipe
    is_video: bool
    mirrored: bool = False
    live: bool = True  # keep to real time by skipping pictures; else give each, stamped from 0
    loop: bool = False


class Landmarks(msgspec.Struct, frozen=True):
    rightness: float  # from -1, surely a left hand, to 1
    # MediaPipe's 21, in pixels: right, down, and away from the camera.
    points: list[tuple[float, float, float]]


class Sighting(msgspec.Struct, frozen=True, tag=True):
    """The hands that were found in one picture."""

    stamp: int  # of the picture's capture
    width: int
    height: int
    hands: list[Landmarks]
    skipped: int = 0  # pictures since the last, for which there was no time


class Trouble(msgspec.Struct, frozen=True, tag=True):
    message: str
