"""A camera or a video as a source of hands. MediaPipe runs only once its notice is accepted."""

import os
import threading
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from hand_puppet_nodes.devices.link import RETRY_SECONDS, Link, play, ticks
from hand_puppet_nodes.devices.webcam.process import answers, offline_prefix
from hand_puppet_nodes.devices.webcam.settings import WebcamSettings, is_video
from hand_puppet_nodes.devices.webcam.sightings import DetectorJob, Trouble
from hand_puppet_nodes.devices.webcam.tracking import WebcamTracker
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_folder, user_path
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.performance.hands.frame import WEBCAM, HandFrame

NOTICE = (
    "MediaPipe, which finds the hands, sends metrics of its use and performance to Google, and has "
    "no switch for that; it says that it sends no pictures (https://goo.gle/mediapipe-privacy). "
    "Nothing of it runs until you agree, with {}"
)
MODEL_URL = (
    "https://storage.googleapis.com/mediapipe-models/hand_landmarker/hand_landmarker/float16/1/"
    "hand_landmarker.task"
)
LONGEST_VIDEO = 3600  # seconds, offline

_LIVE_NOTICE = NOTICE.format("accept_mediapipe_metrics:=true")
_IDLE_RATE = 30
_RESTART_SECONDS = 3.0


def stream_webcam(link: Link, settings: WebcamSettings) -> None:
    if not settings.accept_mediapipe_metrics:
        link.report(False, _LIVE_NOTICE)
        return
    while not link.stopping.is_set():
        try:
            job = _job(settings, _model(settings))
        except PuppetError as error:
            link.report(False, str(error))
            link.stopping.wait(RETRY_SECONDS)
            continue
        if _relay(link, job, WebcamTracker(settings.field_of_view, settings.distance)):
            link.report(True, f"Finished {Path(job.camera).name}")
            play(link, (HandFrame(stamp, WEBCAM) for stamp in ticks(_IDLE_RATE)))
        link.stopping.wait(_RESTART_SECONDS)


def try_webcam(link: Link, settings: WebcamSettings) -> None:
    """Reports whether the package, the model and the camera are there. MediaPipe is not run."""
    try:
        _model(settings)
        with closing(answers(_job(settings, model=""), link.stopping)) as said:
            if isinstance(first := next(said, Trouble("It did not answer")), Trouble):
                raise PuppetError(first.message)
    except PuppetError as error:
        link.report(False, str(error))
    else:
        link.report(True, f"The camera gives {first.width} by {first.height}. {_LIVE_NOTICE}")


def read_video(settings: WebcamSettings) -> list[HandFrame]:
    """A frame of hands for each picture of the video file that `settings.camera` names."""
    if not settings.accept_mediapipe_metrics:
        raise PuppetError(NOTICE.format("--accept-mediapipe-metrics"))
    job = _job(settings, _model(settings), live=False)
    tracker, frames = WebcamTracker(settings.field_of_view, settings.distance), []
    with closing(answers(job, threading.Event())) as said:
        for answer in said:
            if isinstance(answer, Trouble):
                raise PuppetError(answer.message)
            if answer.stamp > LONGEST_VIDEO * SECOND:
                raise PuppetError(f"{job.camera}: is longer than {LONGEST_VIDEO} s; cut it")
            frames.append(tracker.step(answer))
    if not any(frame.hands for frame in frames):
        raise PuppetError(f"{job.camera}: shows no hand; film one whole, in good light")
    return frames


def _relay(link: Link, job: DetectorJob, tracker: WebcamTracker) -> bool:
    """Sends the detector's hands through the link. Returns whether a video played to its end."""
    doing = f"Playing {Path(job.camera).name}" if job.is_video else f"Camera {job.camera}"
    network = "has no network" if offline_prefix() else "may send metrics to Google"
    working = False
    with closing(answers(job, link.stopping)) as said:
        for answer in said:
            if isinstance(answer, Trouble):
                link.report(working := False, answer.message)
            else:
                link.report(working := True, f"{doing}; MediaPipe {network}")
                link.drop(answer.skipped)
                link.send(tracker.step(answer))
    return working and not link.stopping.is_set()


def _model(settings: WebcamSettings) -> str:
    if not find_spec("mediapipe"):
        raise PuppetError('MediaPipe is an extra; run `pip install ".[webcam]"` in the clone')
    usual = user_folder("data") / "hand_landmarker.task"
    model = user_path(settings.hand_model, "model") if settings.hand_model else usual
    if not os.path.isfile(model):  # noqa: PTH113 (pathlib's raises for a name that is too long)
        raise PuppetError(f"There is no hand model; download {MODEL_URL} and save it as {model}")
    return str(model.absolute())


def _job(settings: WebcamSettings, model: str, live: bool = True) -> DetectorJob:
    """The detector's job. A path must exist, or OpenCV would take it for a URL or a pipeline."""
    camera, is_file = settings.camera, False
    if not (camera.isdecimal() and len(camera) < 4):
        camera = str(user_path(camera, "camera").absolute())
        if not os.path.exists(camera):  # noqa: PTH110
            raise PuppetError(f"{camera}: no such camera or video")
        is_file = is_video(camera) or Path(camera).is_file()
    return DetectorJob(camera, model, is_file, settings.mirrored, live, settings.loop)
