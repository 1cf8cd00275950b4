"""The detector's process.

Its argument is a `DetectorJob`, and it prints a line for each picture.
"""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import msgspec

from hand_puppet_nodes.devices.webcam.sightings import DetectorJob, Landmarks, Sighting, Trouble
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.processes import give_way, take_input

Find = Callable[[int, Any], list[Landmarks]]

_RETRY_SECONDS = 1.0


def open_finder(model: str, mirrored: bool) -> Find:
    """Loads MediaPipe's model, and returns a function that finds the hands in a picture."""
    import cv2
    import mediapipe
    from mediapipe.tasks.python import BaseOptions, vision

    options = vision.HandLandmarkerOptions(
        BaseOptions(model_asset_path=model), vision.RunningMode.VIDEO, num_hands=2
    )
    try:
        landmarker = vision.HandLandmarker.create_from_options(options)
    except (RuntimeError, ValueError) as error:
        raise PuppetError(f"{model}: is not a hand_landmarker.task; download it again") from error
    milliseconds = -1

    def find(stamp: int, pixels: Any) -> list[Landmarks]:
        nonlocal milliseconds
        milliseconds = max(stamp // 10**6, milliseconds + 1)  # it refuses to go back
        # In a mirror image it would swap the sides.
        rgb = cv2.cvtColor(cv2.flip(pixels, 1) if mirrored else pixels, cv2.COLOR_BGR2RGB)
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, rgb)
        result, (height, width) = landmarker.detect_for_video(image, milliseconds), rgb.shape[:2]
        return [
            Landmarks(
                (2 * side.score - 1) * (1 if side.category_name == "Right" else -1),
                [(point.x * width, point.y * height, point.z * width) for point in points],
            )
            for (side, *_), points in zip(result.handedness, result.hand_landmarks, strict=True)
        ]

    return find


def watch(job: DetectorJob, tell: Callable[[Sighting | Trouble], None]) -> None:
    from hand_puppet_nodes.devices.webcam.pictures import pictures

    find: Find = open_finder(job.model, job.mirrored) if job.model else lambda *_: []
    while True:
        try:
            for (stamp, pixels), skipped in pictures(job):
                height, width = pixels.shape[:2]
                tell(Sighting(stamp, width, height, find(stamp, pixels), skipped))
        except PuppetError as error:
            tell(Trouble(str(error)))
        if job.is_video:
            return
        time.sleep(_RETRY_SECONDS)


def main() -> None:
    give_way()
    parent, answers = take_input(), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # native code prints there too

    def tell(answer: Sighting | Trouble) -> None:
        answers.write(msgspec.json.encode(answer) + b"\n")
        answers.flush()

    def end_with_parent() -> None:
        parent.read(1)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        watch(msgspec.json.decode(sys.argv[1], type=DetectorJob), tell)
    except PuppetError as error:
        tell(Trouble(str(error)))
    except Exception as error:
        lacking = "cannot open shared object" in str(error)
        cure = "; on Debian, install libegl1 libgles2 libgl1 libglib2.0-0" if lacking else ""
        tell(Trouble(f"The detector stopped: {error}{cure}"))
    os._exit(0)  # MediaPipe's own ending may wait for the network


if __name__ == "__main__":
    main()
