"""Pictures from a camera or a video, through OpenCV. Only the detector's process imports this."""

import math
import threading
import time
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import cv2

from hand_puppet_nodes.devices.webcam.sightings import DetectorJob
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import SECOND

Picture = tuple[int, Any]  # its stamp, and its pixels in blue, green and red

_USUAL_RATE = 30.0
_PATIENCE = 10.0  # seconds for a camera's next picture


def pictures(job: DetectorJob) -> Iterator[tuple[Picture, int]]:
    """Yields each picture of a camera or a video, with how many were skipped before it."""
    if not job.is_video:
        # Here and not on the reading thread: macOS asks the user's leave only from the main one.
        capture = cv2.VideoCapture(int(job.camera) if job.camera.isdecimal() else job.camera)
        return newest(_camera(capture, job.camera))
    return newest(_played(job)) if job.live else zip(_video(Path(job.camera)), repeat(0))


def newest(source: Iterator[Picture]) -> Iterator[tuple[Picture, int]]:
    """Reads on a thread, and drops what a slow detector has no time for."""
    waiting: list[tuple[Picture, int]] = []
    ending: list[Exception | None] = []
    changed = threading.Condition()

    def read() -> None:
        failure = None
        try:
            for picture in source:
                with changed:
                    waiting[:] = [(picture, waiting[0][1] + 1 if waiting else 0)]
                    changed.notify()
        except Exception as error:
            failure = error
        with changed:
            ending.append(failure)
            changed.notify()

    threading.Thread(target=read, daemon=True).start()
    while True:
        with changed:
            if not changed.wait_for(lambda: waiting or ending, _PATIENCE):
                raise TimeoutError("the camera has stopped giving pictures")
            picture = waiting.pop() if waiting else None
        if picture is None:
            break
        yield picture
    if ending[0]:
        raise ending[0]


def _camera(capture: Any, name: str) -> Iterator[Picture]:
    try:
        while (read := capture.read())[0]:
            yield time.perf_counter_ns(), read[1]
    finally:
        capture.release()
    raise PuppetError(
        f"Camera {name} gives no picture; plug it in, close other programs that use it, "
        "or choose another with camera:=N"
    )


def _video(path: Path) -> Iterator[Picture]:
    capture, stamp = cv2.VideoCapture(str(path)), -1
    rate = capture.get(cv2.CAP_PROP_FPS)
    step = round(SECOND / (rate if 1 <= rate <= 1000 else _USUAL_RATE))
    try:
        while (read := capture.read())[0]:
            stated = capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6  # phones vary their rate
            stamp = round(stated) if stamp < stated < math.inf else stamp + step
            yield stamp, read[1]
    finally:
        capture.release()
    if stamp < 0:
        raise PuppetError(f"{path}: is not a video that can be read; save it as H.264 in an .mp4")


def _played(job: DetectorJob) -> Iterator[Picture]:
    """Yields a video's pictures in real time, stamped by the clock."""
    while True:
        start = None
        for stamp, pixels in _video(Path(job.camera)):
            now = time.perf_counter_ns()
            if start is None or now - start - stamp > SECOND:  # or the machine cannot keep up
                start = now - stamp
            start -= max(start + stamp - now - SECOND, 0)  # nor is a pause waited out
            time.sleep(max(start + stamp - now, 0) / SECOND)
            yield start + stamp, pixels
        if not job.loop:
            return
