"""The real detector, on a stretch of the real video and on a stand-in camera."""

import json
import os
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import psutil
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.devices.link import Link
from hand_puppet_nodes.devices.webcam import source
from hand_puppet_nodes.devices.webcam.process import offline_prefix
from hand_puppet_nodes.devices.webcam.settings import WebcamSettings
from hand_puppet_nodes.devices.webcam.shape import JOINT_OF
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.performance.hands.frame import PALM, TIPS, Side
from hand_puppet_nodes.pipeline.finger_clips import export_hands
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from hand_puppet_nodes.posing.grabbing.pinch import Pinch
from hand_puppet_nodes.posing.grabbing.settings import GrabberSettings
from tests.support.commands import paths_in, run, saved
from tests.support.data import data_file
from tests.support.graph import until
from tests.support.hand_model import hand_model
from tests.support.video import SHOWN, pictures, save_video


@pytest.fixture
def accepted():
    return WebcamSettings(accept_mediapipe_metrics=True, hand_model=str(hand_model()))


@contextmanager
def running(stream, settings):
    frames, states = [], []
    link = Link(frames.append, lambda working, message: states.append((working, message)))
    thread = threading.Thread(target=stream, args=[link, settings])
    thread.start()
    try:
        yield frames, states
    finally:
        link.stopping.set()
        thread.join()
    assert not detectors()


def detectors():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] * any("webcam.detector" in word for word in child.cmdline())
    return found


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    model = hand_model()
    video = save_video(tmp_path_factory.mktemp("video") / "hand.avi", pictures())
    return source.read_video(WebcamSettings(True, str(video), str(model)))


def test_the_character_bends_the_finger_that_the_video_bends(tmp_path, frames):
    character = load_character()
    export_hands(frames, tmp_path / "a.glb", character, None, 0.0, 15.0)
    paths, names = paths_in(tmp_path / "a.glb"), character.rig.skeleton.names
    wrist, *ends = (
        paths[names[character.rig.roles[f"right{role}"]]]
        for role in ("Hand", "IndexDistal", "MiddleDistal", "RingDistal", "LittleDistal")
    )
    reach = np.linalg.norm(ends - wrist, axis=2)
    bent = (reach / reach[:, :1] < 0.85)[:, [SHOWN.index(n) for n in (62, 114, 164, 214, 264)]]
    assert bent.T.tolist() == [*np.eye(4, dtype=bool).tolist(), [True] * 4]  # then a fist


def test_a_finger_straightened_from_a_fist_lifts_a_foot(frames, mannequin):
    fist, index_alone_bent = (frames[SHOWN.index(number)].hands for number in (264, 62))
    performer, feet = Performer(mannequin, Tuning()), list(mannequin.pair("Foot"))
    heights = [
        performer.step(replace(frames[0], stamp=n * 10**9 // 30, hands=hands)).joints[feet, 2]
        for n, hands in enumerate([fist] * 45 + [index_alone_bent] * 45)
    ]
    assert np.allclose(heights[44], heights[0], atol=0.001)
    assert (heights[-1] - heights[0] > 0.2).tolist() == [True, False]


def test_the_real_video_gives_the_reference_hand_and_its_pinch(frames):
    assert np.allclose([frame.stamp for frame in frames], np.arange(len(SHOWN)) / 15e-9, atol=1e6)
    hands = [hand for frame in frames for hand in frame.hands]
    assert [(hand.id, hand.side) for hand in hands] == [(1, Side.RIGHT)] * len(SHOWN)

    reference = json.loads(data_file("webcam/one_hand_world_landmarks.json").read_text())
    theirs, ours = (
        np.array(reference["frames"])[SHOWN],
        np.array([h.joints[JOINT_OF] for h in hands]),
    )
    misfits = [
        Rotation.align_vectors(a - a.mean(axis=0), b - b.mean(axis=0))[1] / np.sqrt(21)
        for a, b in zip(theirs, ours, strict=True)
    ]
    assert np.median(misfits) < 0.015
    for tip in (8, 12, 16, 20):
        reaches = (np.linalg.norm(one[:, tip] - one[:, 0], axis=1) for one in (theirs, ours))
        assert np.corrcoef(*reaches)[0, 1] > 0.85

    # It stays put, right of the picture's middle and above it, with its palm to the camera.
    palms = np.array([hand.joints[PALM] for hand in hands])
    assert np.allclose(palms, (-0.05, 0.1, 0.28), atol=(0.12, 0.04, 0.03))
    assert np.ptp(palms[:, 0]) < 0.08
    axes = Rotation.from_quat([hand.rotation for hand in hands]).as_matrix()
    assert min(axes[:, 2, 0].min(), -axes[:, 0, 2].max()) > 0.8

    pinch, pinched = Pinch(), []
    for number, frame in zip(SHOWN, frames, strict=True):
        pinch.step(frame.stamp, frame.hands[0], GrabberSettings())
        pinched += [number] * (pinch.closed and not 250 <= number <= 305)  # a fist may count
    assert pinched
    assert min(pinched) > 308
    assert np.linalg.norm(np.diff(hands[-1].joints[list(TIPS[:2])], axis=0)) < 0.02


@pytest.mark.parametrize(("mirrored", "side"), [(False, "left"), (True, "right")])
def test_a_mirror_image_is_the_other_hand_unless_told(tmp_path, accepted, mirrored, side):
    video = save_video(tmp_path / "a.AVI", [np.fliplr(one).copy() for one in pictures()[:3]])
    options = ["--hand-model", accepted.hand_model, "--accept-mediapipe-metrics"]
    told = json.dumps({"webcam_driver": {"ros__parameters": {"mirrored": mirrored}}})
    options += ["--params-file", saved(tmp_path / "p.yaml", told)]
    assert run("identify", video, "-o", tmp_path / "a.csv", *options)["rows"] == 15
    assert (tmp_path / "a.csv").read_text().count(f",{side},") == 15


def test_a_camera_may_come_late_and_go_and_a_crash_is_survived(tmp_path, accepted, monkeypatch):
    import cv2

    monkeypatch.setattr(source, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(source, "_RESTART_SECONDS", 0.05)
    device, plugged = tmp_path / "video0", threading.Event()
    picture = cv2.imencode(".jpg", pictures()[0])[1].tobytes()

    def film():
        """Motion JPEG down a pipe, which OpenCV opens by its path as it does a device."""
        while plugged.is_set():
            with suppress(BrokenPipeError), device.open("wb") as pipe:
                while plugged.is_set():
                    pipe.write(picture)
                    time.sleep(0.005)

    def saying(words):
        return until(lambda: states and words in states[-1][1])

    with running(source.stream_webcam, replace(accepted, camera=str(device))) as (frames, states):
        saying("no such camera")
        os.mkfifo(device)
        plugged.set()
        threading.Thread(target=film, daemon=True).start()
        until(lambda: len(frames) > 3 and frames[-1].hands)
        assert states[-1][0]
        assert 0 < frames[-2].stamp < frames[-1].stamp < time.perf_counter_ns()
        (detector,) = detectors()
        own, its = (os.readlink(f"/proc/{pid}/ns/net") for pid in ("self", detector.pid))  # noqa: PTH115
        assert (own != its) == bool(offline_prefix()) == ("has no network" in states[-1][1])

        detector.kill()
        until(lambda: (False, "The detector crashed (exit code -9)") in states and states[-1][0])
        plugged.clear()
        saying("gives no picture")


def test_a_slow_detector_gets_the_newest_picture(accepted):
    from hand_puppet_nodes.devices.webcam.pictures import newest

    taken, filmed = threading.Event(), threading.Event()

    def camera():
        yield 0, None
        taken.wait()
        yield from ((stamp, None) for stamp in range(1, 100))
        filmed.set()

    stream = newest(camera())
    assert next(stream) == ((0, None), 0)
    taken.set()
    filmed.wait()
    assert [*stream] == [((99, None), 98)]


def test_nothing_is_run_before_the_notice_is_accepted(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "answers", lambda *_: pytest.fail("the detector was started"))
    states = []
    source.stream_webcam(Link(states.append, lambda *state: states.append(state)), WebcamSettings())
    ((working, message),) = states
    assert not working
    assert "to Google" in message
    assert message.endswith("accept_mediapipe_metrics:=true")
    for command, output in (("perform", "a.glb"), ("identify", "a.csv")):
        with pytest.raises(PuppetError, match=r"to Google.*--accept-mediapipe-metrics"):
            run(command, data_file("webcam/one_hand.mp4"), "-o", tmp_path / output)


def test_the_doctor_says_what_is_missing_and_never_loads_mediapipe(tmp_path, accepted, monkeypatch):
    def verdict(**changes):
        with running(source.try_webcam, replace(accepted, **changes)) as (_, states):
            return until(lambda: states)[0]

    saved(tmp_path / "mediapipe.py", "raise SystemExit(3)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    working, message = verdict(camera=str(save_video(tmp_path / "a.avi", pictures()[:2])))
    assert working
    assert "640 by 360" in message
    assert "to Google" in message
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "99", "a stray file, which a camera's number does not name")
    assert "Camera 99 gives no picture" in verdict(camera="99")[1]
    assert "no such camera" in verdict(camera="videotestsrc ! appsink")[1]
    usual = tmp_path / "xdg_data_home/hand_puppet/hand_landmarker.task"
    assert verdict(hand_model="")[1].endswith(f"{source.MODEL_URL} and save it as {usual}")
    monkeypatch.setattr(source, "find_spec", lambda _: None)
    assert verdict() == (False, 'MediaPipe is an extra; run `pip install ".[webcam]"` in the clone')


def test_a_bad_model_and_a_bad_video_are_named(tmp_path, accepted):
    junk = saved(tmp_path / "junk.mp4", "not a video")
    with running(source.try_webcam, replace(accepted, camera=str(junk))) as (_, states):
        assert "junk.mp4: is not a video" in until(lambda: states)[0][1]
    with pytest.raises(PuppetError, match=r"junk.mp4: is not a hand_landmarker.task"):
        source.read_video(replace(accepted, camera=str(junk), hand_model=str(junk)))
