import contextlib
import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats import lz_string
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.performance.hands.frame import TIPS, Side
from tests.support.data import RECORDINGS, data_file, recording, service_frames

# Made by the JavaScript lz-string.
LZ_TEXT = "N4IghiBc5rfwgBAR8YYDIQF8g==="
LZ_RECORDING = (
    "NobwRALglgtgpgZwgQxgBzALgAwBowAWyAdgCYJahhSlYCM+ayANjAAoD2CU0HxldPACZseALQBmbAF0AvnOlA=="
)
HAND = {"id": 1, "palmPosition": [10, 200, -30], "palmNormal": [0, -1, 0], "direction": [0, 0, -1]}


def read(tmp_path, content, mount="desktop"):
    raw = content if isinstance(content, bytes) else json.dumps(content).encode()
    (tmp_path / "take.json").write_bytes(raw)
    return read_recording(tmp_path / "take.json", mount)


def at(*seconds):
    return [{"timestamp": round(1e6 * time), "hands": [HAND]} for time in seconds]


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_layout_has_its_frames_and_its_length(name):
    frames = recording(name)
    assert (len(frames), round(frames[-1].stamp / 1e9, 2)) == RECORDINGS[name]


@pytest.mark.parametrize("name", ["pinch.json", "pinch_packed.json", "orion_pinch.json"])
def test_fingers_reach_their_joints_in_metres(name):
    (hand,), source = recording(name)[0].hands, service_frames(name)[0]
    for finger in source["pointables"]:
        tip = TIPS[finger["id"] % 10]
        end = finger.get("btipPosition", finger["tipPosition"])
        for joint, (x, y, z) in ((tip, end), (tip - 3, finger["mcpPosition"])):
            assert np.allclose(hand.joints[joint], np.divide((-z, -x, y), 1000))


def test_old_tracking_has_unlabelled_tips_and_no_side():
    hands = [hand for frame in recording("v1_two_hands_unlabelled.json") for hand in frame.hands]
    assert {hand.side for hand in hands} == {Side.UNKNOWN}
    assert np.isnan([hand.joints[1:] for hand in hands]).all()
    assert max(len(hand.loose_ids) for hand in hands) >= 5


@pytest.mark.parametrize(
    ("mount", "frame_id", "palm", "fingers"),
    [
        ("desktop", "", (0.03, -0.01, 0.2), (1, 0, 0)),
        ("screentop", "screen", (0.03, -0.01, 0.2), (1, 0, 0)),
        ("headset", "head", (0.2, 0.01, 0.03), (0, 0, 1)),
    ],
)
def test_each_mounts_axes(tmp_path, mount, frame_id, palm, fingers):
    (frame,) = read(tmp_path, at(0), mount)
    assert frame.frame_id == frame_id
    assert np.allclose(frame.hands[0].joints[0], palm)
    assert np.allclose(
        Rotation.from_quat(frame.hands[0].rotation).apply((1, 0, 0)), fingers, atol=1e-6
    )


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress,
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: (
            json.dumps(json.loads(text), indent=1).replace("\n", "\r\n").encode() + b"\r\n"
        ),
        lambda text: LZ_RECORDING.encode(),
        lambda text: f"{LZ_RECORDING[:40]}\r\n{LZ_RECORDING[40:]}\r\n".encode(),
    ],
)
def test_however_it_was_saved(tmp_path, saved):
    (frame,) = read(tmp_path, saved(json.dumps(at(0)).encode()))
    assert np.allclose(frame.hands[0].joints[0], (0.03, -0.01, 0.2))


def test_lz_string_agrees_with_the_original():
    assert lz_string.decompress(LZ_TEXT, 100) == '{"a":"aaaaaaaaaaaaaaaa ñ ☃"}'
    assert lz_string.decompress("N4IghiBcCMBMsF8g", 100) == '{"a":122}'  # with no padding
    packed, plain = (data_file(f"leap/pinch_packed.json{end}").read_text() for end in (".lz", ""))
    assert lz_string.decompress(packed, 10**6) == plain
    with pytest.raises(PuppetError, match="unpacks to more than"):
        lz_string.decompress(packed, 1000)


@given(st.integers(0, len(LZ_RECORDING) - 1), st.sampled_from("AZaz09+/= é"))
def test_damaged_lz_string_gives_text_or_a_clear_error(place, letter):
    with contextlib.suppress(PuppetError):
        damaged = LZ_RECORDING[:place] + letter + LZ_RECORDING[place + 1 :]
        assert len(lz_string.decompress(damaged, 1000)) <= 1000


def test_a_pause_becomes_frames_with_no_hands(tmp_path):
    frames = read(tmp_path, at(7, 7.01, 9.01))
    assert [frame.stamp for frame in frames if frame.hands] == [0, 10**7, 201 * 10**7]
    assert np.diff([frame.stamp for frame in frames]).max() < 0.03e9


@pytest.mark.parametrize(
    ("seconds", "hundredths"),
    [
        ((50, 50.01, 50.02, 1, 1.01), [0, 1, 2, 3, 4]),
        ((1, 1, 1.01, 1.01, 1.02, 1.02), [0, 1, 2]),
        ((1, 1.02, 1.01, 1.03), [0, 2, 3]),
        ((9000, 9000.01, 0, 9000.03), [0, 1, 3]),
        ((1, 1.01, 9000, 1.03), [0, 1, 3]),
    ],
    ids=["restart", "repeats", "swap", "stray early", "stray late"],
)
def test_a_faulty_clock_does_not_stretch_the_take(tmp_path, seconds, hundredths):
    assert [frame.stamp for frame in read(tmp_path, at(*seconds))] == [
        n * 10**7 for n in hundredths
    ]


@pytest.mark.parametrize("dump", [json.dumps, lambda log: "\r\n\r\n".join(map(json.dumps, log))])
def test_a_log_of_the_socket_with_its_greeting_and_events(tmp_path, dump):
    log = [
        {"serviceVersion": "2.3", "version": 6},
        {"event": {"type": "deviceEvent"}},
        *at(3, 3.01),
    ]
    assert [len(frame.hands) for frame in read(tmp_path, dump(log).encode())] == [1, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a whole Leap recording"),
        (json.dumps(at(0, 1)).encode()[:-30], "not a whole Leap recording in JSON: .*truncated"),
        (gzip.compress(b"[]" * 99)[:-9], "cut-off or damaged gzip"),
        (LZ_RECORDING[:50].encode(), "cut off or damaged lz-string"),
        (json.dumps(at(0)).encode("utf-16"), "not UTF-8"),
        (b'{"a":' + b"[" * 100_000, "not a whole Leap recording"),
        ({"asset": {"version": "2.0"}}, "holds no frames"),
        ([{"hands": []}], r"a frame has no `timestamp` - at `\$\[0\]`"),
        (
            [{"timestamp": 0, "hands": [HAND | {"palmPosition": [1, None, 3]}]}],
            r"hands\[0\].palmPosition\[1\]",
        ),
        ([{"timestamp": 0, "hands": [HAND] * 17}], "length <= 16"),
        ({"frames": [["timestamp", {"hands": [["id"]]}], [0, 7]]}, "do not fit its key template"),
        (at(2, 2), "timestamps never advance"),
        (at(0, 4000), "longer than the limit of 60 minutes"),
    ],
    ids=range(13),
)
def test_a_wrong_file_is_named_with_its_fault(tmp_path, content, message):
    with pytest.raises(PuppetError, match=rf"take\.json: .*{message}"):
        read(tmp_path, content)
