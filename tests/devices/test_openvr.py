"""The headset's driver, through the real `openvr` package and a stand-in for SteamVR."""

# ruff: noqa: E402
import json
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.devices import openvr_stream
from hand_puppet_nodes.devices.centring import Centring
from hand_puppet_nodes.devices.link import Link
from hand_puppet_nodes.devices.openvr_stream import stream_openvr
from hand_puppet_nodes.performance.hands.frame import Side
from hand_puppet_nodes.performance.hands.identifier import HandIdentifier
from hand_puppet_nodes.performance.hands.settings import IdentifierSettings
from tests.support.data import need
from tests.support.xr import CURLED, curled, in_room, track, trigger

need(find_spec("openvr"), "openvr")

import openvr

from tests.support.steamvr import SteamVr, error_number

SIDES = {"left": Side.LEFT, "right": Side.RIGHT}


def listen(count, after_each=lambda number: None):
    """The driver's first frames, and as many of its reports."""
    frames, words = [], []

    def told(working, message):
        words.append((working, message))
        link.stopping.set() if len(words) == count else after_each(len(words))

    stream_openvr(link := Link(frames.append, told), rate=100_000)
    return frames, words


@pytest.fixture
def steam(monkeypatch):
    def start(*arguments, **options):
        monkeypatch.setattr(openvr, "_openvr", (runtime := SteamVr(*arguments, **options)).library)
        return runtime

    monkeypatch.setenv("VR_OVERRIDE", "stand-in")
    monkeypatch.setattr(openvr_stream, "RETRY_SECONDS", 0.0)
    return start


def assert_follows(places, device, poses):
    _, positions, rotations = track(device)
    positions, rotations = in_room(positions[poses], rotations[poses])
    assert np.allclose([place[0] for place in places], positions, atol=1e-5)
    assert (
        Rotation.from_quat([place[1] for place in places]) * rotations.inv()
    ).magnitude().max() < 1e-5


@pytest.mark.parametrize("kind", ["knuckles", "oculus_touch", "a kind that is not listed"])
def test_the_recording_comes_through_in_the_rooms_axes(steam, kind):
    poses = np.arange(0, 2568, 8)
    runtime = steam(poses, kind)
    frames, words = listen(len(poses))
    assert_follows([frame.head for frame in frames], "camera", poses)
    for name, side in SIDES.items():
        controllers = [frame.controllers[side] for frame in frames]
        assert_follows([one.tip for one in controllers], name, poses)
        assert [one.buttons for one in controllers] == [
            [p, 0, 0, 0, 0, 0] for p in trigger(name)[poses]
        ]
        assert sum(one.buttons[0] for one in controllers) > 10
        assert controllers[0].axes == ([0] * 4 if "not listed" in kind else [0, 0, 0.25, -0.5])
    assert 1.5 < frames[0].head[0][2] < 1.7  # standing
    assert not any(frame.hands for frame in frames)  # which would only be guessed from the buttons
    assert {*words} == {
        (True, "Headset tracked; left controller tracked; right controller tracked")
    }
    assert not runtime.open


def test_a_controller_with_no_bindings_is_still_followed_and_is_named(steam):
    runtime = steam([0, 900], controller=None)
    frames, words = listen(2)
    assert_follows([frame.controllers[Side.LEFT].tip for frame in frames], "left", [0, 900])
    assert "left controller tracked, with no buttons" in words[-1][1]
    assert runtime.starts == 1


def test_the_manifests_path_is_plain_and_an_index_grip_is_a_grab(steam, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", f"{tmp_path}/../{tmp_path.name}")
    steam([0])
    assert "no buttons" not in listen(1)[1][0][1]
    (bindings,) = json.loads(next(tmp_path.rglob("knuckles.json")).read_text())["bindings"].values()
    assert {one["mode"] for one in bindings["sources"] if "grip" in one["path"]} == {"grab"}


def test_an_error_newer_than_the_package_is_outlasted(steam):
    runtime = steam([0])
    runtime.refusal = 9999
    _, words = listen(2, lambda _: setattr(runtime, "refusal", 0))
    assert (words[0], words[1][0]) == ((False, "SteamVR reports error 9999"), True)


@pytest.mark.parametrize("shape", CURLED)
def test_real_hands_give_their_flexions_and_sides(steam, shape):
    steam([700], level=openvr.VRSkeletalTracking_Full).shape = shape
    (frame,), _ = listen(1)
    hands = HandIdentifier(IdentifierSettings(), {}).step(frame).hands
    assert [(hand.side, curled(hand)) for hand in hands] == [
        (s, CURLED[shape]) for s in SIDES.values()
    ]
    for hand in hands:
        assert np.allclose(hand.joints[1], frame.controllers[hand.side].tip[0], atol=1e-5)


def test_what_is_badly_tracked_is_left_out_and_named(steam):
    runtime = steam([0], level=openvr.VRSkeletalTracking_Partial)
    changes = {
        1: {"results": {"left": openvr.TrackingResult_Running_OutOfRange}},
        2: {"absent": {"left"}, "shape": None},
        3: {"results": {"camera": openvr.TrackingResult_Fallback_RotationOnly}},
    }
    frames, words = listen(4, lambda number: vars(runtime).update(changes[number]))
    assert [len(frame.hands) for frame in frames] == [2, 1, 0, 0]
    assert frames[1].controllers[Side.LEFT].tip is None
    assert "left controller out of range" in words[1][1]
    assert frames[2].controllers.keys() == {Side.RIGHT}
    assert (frames[3].head, words[3]) == (
        None,
        (False, "Headset rotation only; right controller tracked"),
    )


def test_it_waits_for_steamvr_and_comes_back_after_it_quits(steam):
    runtime, errors = steam([0]), openvr.error_code
    runtime.refusal = error_number(errors.InitError_Init_NoServerForBackgroundApp)
    changes = {
        1: {"refusal": error_number(errors.InitError_Init_HmdNotFound)},
        2: {"refusal": error_number(errors.InitError_Init_Internal)},
        3: {"refusal": 0},
        4: {"events": [openvr.VREvent_TrackedDeviceRoleChanged, openvr.VREvent_Quit]},
        5: {},
    }
    frames, words = listen(6, lambda number: vars(runtime).update(changes[number]))
    expected = ["not running", "no headset", "Init_Internal", "tracked", "has stopped", "tracked"]
    assert all(part in message for part, (_, message) in zip(expected, words, strict=True))
    assert (len(frames), runtime.quits, runtime.open) == (2, 1, 0)


def test_with_no_steamvr_or_no_package_it_says_so_and_prints_nothing(monkeypatch, capfd, tmp_path):
    monkeypatch.delenv("VR_OVERRIDE", raising=False)
    assert listen(1)[1] == [(False, "SteamVR is not installed, or has never been run")]
    assert capfd.readouterr() == ("", "")
    monkeypatch.setenv("VR_PATHREG_OVERRIDE", str(tmp_path / "absent"))  # the library's own answer
    assert "SteamVR is not installed" in listen(1)[1][0][1]
    monkeypatch.setitem(sys.modules, "openvr", None)
    assert "pip install openvr" in listen(1)[1][0][1]


def test_the_room_is_centred_on_the_head_and_keeps_every_distance(steam):
    steam([300, 900, 900], level=openvr.VRSkeletalTracking_Full)
    frames, centring = listen(3)[0], Centring()
    centred = [centring.step(frame) for frame in frames[:2]]
    centring.due = True
    centred.append(centring.step(frames[2]))

    def seen_from_the_head(frame):
        points = [*frame.hands[0].joints, frame.controllers[Side.RIGHT].tip[0]]
        return Rotation.from_quat(frame.head[1]).inv().apply(np.subtract(points, frame.head[0]))

    for number, (before, after) in enumerate(zip(frames, centred, strict=True)):
        assert np.allclose(seen_from_the_head(before), seen_from_the_head(after), atol=1e-5)
        gaze = Rotation.from_quat(after.head[1]).apply([1, 0, 0])
        at_home = np.allclose([*after.head[0], gaze[1]], [-0.4, 0, before.head[0][2], 0], atol=1e-6)
        assert (at_home and gaze[0] > 0) == (number != 1)
