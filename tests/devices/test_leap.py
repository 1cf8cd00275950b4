"""The driver's two live routes, against stand-ins for Ultraleap's software."""

import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from types import ModuleType

import numpy as np
import pytest

from hand_puppet_nodes.devices.leap_bindings import import_leap, stream_bindings
from hand_puppet_nodes.devices.leap_socket import stream_socket
from hand_puppet_nodes.devices.link import Link, Viewer
from hand_puppet_nodes.devices.playback import play_recording
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.performance.hands.frame import HandFrame
from tests.support.data import recording, service_frames
from tests.support.graph import until
from tests.support.hands import hand
from tests.support.leap_module import EventType, TrackingMode, cffi_module, leap_module
from tests.support.leap_service import LeapService

TAKE = "orion_three_hands.json"
EMPTY = {"timestamp": 1, "hands": [], "pointables": []}


class Heard:
    def __init__(self):
        self.frames, self.words, self.arrivals, self.drops = [], [], [], []

    def frame(self, frame):
        self.arrivals.append(time.perf_counter_ns())
        self.frames.append(frame)

    def wait_to_be_told(self, text):
        until(lambda: any(text in words for words in self.words), seconds=20)


@contextmanager
def running(source):
    heard = Heard()
    link = Link(
        heard.frame, lambda working, words: heard.words.append(words), drop=heard.drops.append
    )
    thread = threading.Thread(target=source, args=[link])
    thread.start()
    try:
        yield heard
    finally:
        link.stopping.set()
        thread.join(10)
    assert not thread.is_alive()


def assert_same_hands(frames, expected):
    for frame, recorded in zip(frames, expected, strict=True):
        for ours, theirs in zip(frame.hands, recorded.hands, strict=True):
            assert (ours.id, ours.side, ours.finger_ids) == (
                theirs.id,
                theirs.side,
                theirs.finger_ids,
            )
            assert np.array_equal(ours.joints, theirs.joints)
            assert np.array_equal(ours.rotation, theirs.rotation)


@pytest.mark.parametrize("legacy", [True, False])
def test_the_socket_gives_the_hands_of_the_recording(legacy):
    with (
        LeapService(service_frames(TAKE)[:30], legacy).start() as service,
        running(partial(stream_socket, url=service.url, mount="desktop")) as heard,
    ):
        until(lambda: len(heard.frames) == 30)
    assert_same_hands(heard.frames, recording(TAKE)[:30])
    assert all(0 <= at - f.stamp < 2e9 for at, f in zip(heard.arrivals, heard.frames, strict=True))
    assert set(heard.words) == {"Tracking"}


@pytest.mark.parametrize(
    ("mount", "request_", "frame_id"),
    [
        ("desktop", '{"optimizeHMD":false}', ""),
        ("headset", '{"optimizeHMD":true}', "head"),
        ("screentop", '{"optimizeScreentop":true}', "screen"),
    ],
)
def test_the_socket_asks_for_its_mount(mount, request_, frame_id):
    with (
        LeapService([EMPTY]).start() as service,
        running(partial(stream_socket, url=service.url, mount=mount)) as heard,
    ):
        until(lambda: heard.frames and len(service.heard) == 3)
    assert service.heard == ['{"background":true}', '{"focused":true}', request_]
    assert heard.frames[0].frame_id == frame_id


def test_the_socket_waits_for_the_service_and_reconnects_after_it_restarts():
    with (
        LeapService([EMPTY]) as service,
        running(partial(stream_socket, url=service.url, mount="headset")) as heard,
    ):
        heard.wait_to_be_told("Nothing answers")
        for connection in (1, 2):
            service.start()
            until(lambda n=connection: len(heard.frames) == n and len(service.heard) == 3 * n)
            service.stop()
            heard.wait_to_be_told("closed the connection")


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        ([{"event": {"state": {"attached": one}}} for one in (False, True)], "no frames come"),
        ([{"event": {"type": "deviceEvent", "state": {"attached": False}}}], "unplugged"),
        ([{"event": {"type": "deviceEvent", "state": {"streaming": False}}}], "paused"),
        ([{"event": {"type": "deviceConnect", "state": False}}], "unplugged"),
        (['{"timestamp": 5, "hands": [{"id"'], "unreadable"),
    ],
)
def test_the_socket_says_why_it_is_silent(messages, reason):
    with (
        LeapService(messages).start() as service,
        running(partial(stream_socket, url=service.url, mount="desktop")) as heard,
    ):
        heard.wait_to_be_told(reason)
    assert not heard.frames


def test_the_bindings_survive_unknown_events_and_a_restart_of_the_service(monkeypatch):
    frames, opening = service_frames(TAKE), [EventType.Connection, EventType.Policy]
    events = [*opening, *frames[:5], KeyError("NewDeviceTransform"), *frames[5:10]]
    events.insert(4, EventType.DroppedFrame)
    leap = leap_module([*events, EventType.ConnectionLost, *opening, *frames[10:15]])
    monkeypatch.setitem(sys.modules, "leap", leap)
    with running(partial(stream_bindings, mount="screentop")) as heard:
        until(lambda: len(heard.frames) == 15)
    assert_same_hands(heard.frames, recording(TAKE)[:15])
    ages = [at - frame.stamp for at, frame in zip(heard.arrivals, heard.frames, strict=True)]
    assert 19.9e6 < min(ages) < 1e9
    assert leap.modes == [TrackingMode.ScreenTop] * 2
    assert not leap.open_connections
    assert heard.drops == [1]


def test_the_camera_is_asked_for_images_only_while_they_are_wanted(monkeypatch):
    left, right, images = [b"\1\2\3", b"\4\5\6"], [b"abc", b"def"], []
    leap = leap_module([EventType.Connection, service_frames(TAKE)[0]], (left, right))
    monkeypatch.setitem(sys.modules, "leap", leap)
    monkeypatch.setitem(sys.modules, "leapc_cffi", cffi_module())
    viewer = Viewer(images.append)
    with running(partial(stream_bindings, mount="headset", viewer=viewer)) as heard:
        until(lambda: heard.frames)
        assert not leap.policy
        viewer.wanted.set()
        until(lambda: len(images) > 2, seconds=9)  # less than the bindings' own wait for an answer
        leap.waiting += [EventType.DeviceLost, EventType.Device]
        until(lambda: not leap.waiting and leap.policy, seconds=9)
        viewer.wanted.clear()
        until(lambda: not leap.policy)
    assert all(image.pixels.tolist() == [[1, 2, 3], [4, 5, 6]] for image in images)
    assert np.diff([image.stamp for image in images]).min() > 0.03e9


@pytest.mark.parametrize(
    ("events", "reason"), [([], "not running"), ([EventType.Connection], "plugged in")]
)
def test_the_bindings_say_why_they_are_silent(monkeypatch, events, reason):
    monkeypatch.setitem(sys.modules, "leap", leap_module(events))
    with running(partial(stream_bindings, mount="desktop")) as heard:
        heard.wait_to_be_told(reason)
    assert not heard.frames


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("raise ModuleNotFoundError(name='leap')", "are not installed"),
        ("raise Exception('Unable to find leapc_cffi dir')", "SDK was not found"),
        ("import sys; sys.path.append('SDK'); import leapc_cffi", "not built for this Python"),
        ("integrate = None", "an unrelated library"),
    ],
)
def test_each_broken_installation_has_its_own_cure(tmp_path, monkeypatch, code, reason):
    (tmp_path / "leap.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "leap", ModuleType("leap"))  # so that it is removed afterwards
    del sys.modules["leap"]
    with pytest.raises(PuppetError, match=reason):
        import_leap()
    assert "SDK" not in sys.path


def test_playback_keeps_the_spacing_and_then_goes_on_with_no_hands():
    stamps = [0, 7_000_001, 31_000_000]
    frames = [HandFrame(stamp, "", (hand("left"),)) for stamp in stamps]
    with running(partial(play_recording, name="take", frames=frames, loop=False)) as heard:
        heard.wait_to_be_told("Finished take")
        until(lambda: not heard.frames[-1].hands)
    played = [frame.stamp for frame in heard.frames if frame.hands]
    assert [stamp - played[0] for stamp in played] == stamps
    assert all(at >= frame.stamp for at, frame in zip(heard.arrivals, heard.frames, strict=True))
