"""A face over VMC, to and from stand-ins on loopback that are written from the protocol's text."""

import math
import socket
import struct
from contextlib import suppress

import pytest

from hand_puppet_nodes.errors import PuppetError
from tests.support.editor import Editor
from tests.support.faces import track
from tests.support.vmc import messages, sent_bones


def osc(address, *values):
    def text(word):
        return word.encode() + bytes(4 - len(word.encode()) % 4)

    tags = "".join("s" if isinstance(value, str) else "f" for value in values)
    parts = (text(one) if isinstance(one, str) else struct.pack(">f", one) for one in values)
    return text(address) + text(f",{tags}") + b"".join(parts)


def bundle(*parts):
    return (
        b"#bundle\0" + struct.pack(">Q", 1) + b"".join(struct.pack(">i", len(p)) + p for p in parts)
    )


@pytest.fixture
def other():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as one:
        one.bind(("127.0.0.1", 0))
        one.setblocking(False)
        yield one


def received(editor, other):
    """The newest blend shapes that were applied, and the bones."""
    datagrams = []
    for _ in range(2):  # what came before may have filled its buffer
        with suppress(BlockingIOError):
            while True:
                datagrams.append(other.recv(65535))
        editor.graph.run(0.07)
    waiting, applied = {}, {}
    for address, tags, values in (one for datagram in datagrams for one in messages(datagram)):
        if (address, tags) == ("/VMC/Ext/Blend/Val", "sf"):
            waiting[values[0]] = round(values[1], 2)
        elif address == "/VMC/Ext/Blend/Apply":
            applied = dict(waiting)
    return applied, sent_bones(datagrams)


def test_blend_shapes_and_eyes_are_sent_and_go_back_to_rest(stepped, other):
    editor = Editor(stepped, f"vmc:={other.getsockname()[1]}")
    editor.load("readyplayerme.glb")
    track(stepped, 0.5, jawOpen=0.5, gazeYaw=0.3)
    shapes, bones = received(editor, other)
    assert (shapes["A"], shapes["LookLeft"]) == (0.65, 0.5)
    assert bones["LeftEye"][1] == pytest.approx([0, -math.sin(0.15), 0, math.cos(0.15)], abs=0.01)
    editor.load("godette.vrm")
    stepped.do("face_controller/hold", values="happy=1, blinkLeft=1")
    stepped.run(1.0)
    shapes, _ = received(editor, other)
    assert (shapes["Joy"], shapes["Blink_L"], shapes["A"]) == (1, 1, 0)
    editor.load("cryptovoxels.vrm")
    assert not any(received(editor, other)[0].values())


def test_a_tracker_is_received_on_loopback_and_rubbish_is_passed_over(stepped, other):
    with pytest.raises(PuppetError, match=r"cannot listen at 127\.0\.0\.1"):
        stepped.launch(f"vmc_in:={other.getsockname()[1]}")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        address = free.getsockname()
    editor = Editor(stepped, f"vmc_in:={address[1]}")
    to_its_right = 0.0, math.sin(0.2), 0.0, math.cos(0.2)  # in Unity's axes
    frame = bundle(
        osc("/VMC/Ext/Bone/Pos", "Head", 0.0, 0.1, 0.0, *to_its_right),
        osc("/VMC/Ext/Bone/Pos", "LeftEye", 0.0, 0.0, 0.0, math.sin(0.1), 0.0, 0.0, math.cos(0.1)),
        *(
            osc("/VMC/Ext/Blend/Val", *one)
            for one in (("Joy", 1.0), ("JawOpen", 0.4), ("O", math.nan))
        ),
    )
    for _ in range(15):
        for datagram in (
            b"rubbish",
            frame[:50],
            b"/\xff\xfe\0",
            frame,
            osc("/VMC/Ext/Blend/Apply"),
        ):
            other.sendto(datagram, address)
        stepped.run(1 / 30)
    wanted = {"happy": 1, "jawOpen": 0.4, "headYaw": -0.4, "gazePitch": 0.2}
    shown = {name: one for name, one in editor.poses[-1].face.items() if one and name != "blink"}
    assert shown == pytest.approx(wanted, abs=0.01)
