"""Samples of what devices and other programs send."""

import asyncio
import io
import json
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import patch

import aiohttp
from pythonosc.osc_message_builder import build_msg

from hand_puppet_nodes.bags.reader import decoded, open_bag
from hand_puppet_nodes.devices import leap_socket
from hand_puppet_nodes.devices.link import Link
from hand_puppet_nodes.devices.wiimote import session
from hand_puppet_nodes.devices.wiimote.port import Port
from hand_puppet_nodes.errors import concerning
from hand_puppet_nodes.formats import vmc_face
from hand_puppet_nodes.messages import topics
from tests.support.data import ROOT
from tests.support.mutation import (
    in_bytes,
)
from tests.support.samples.captures import leap_frames
from tests.support.samples.sample import TEXT, Sample
from tests.support.wiimote import CALIBRATION, gyro_bytes


def _wiimote_reports():
    """A remote's answers in the order that a session asks, each padded to 22 bytes."""

    def memory(address, data):
        return bytes([0x21, 0, 0, len(data) - 1 << 4]) + address.to_bytes(2) + data

    counts = bytes([128, 128, 128, 0, 154, 154, 154, 0, 0])
    reports = [
        bytes([0x20, 0, 0, 2]),
        memory(0x16, counts + bytes([sum(counts) + 0x55 & 0xFF])),
        memory(0xFA, bytes([1, 0, 0xA4, 0x20, 4, 5])),
        *(memory(0x20 + at, CALIBRATION[at : at + 16]) for at in (0, 16)),
        *(bytes([0x35, 0, 4, 128, 128, 154]) + gyro_bytes(n, 0, 400) for n in range(4)),
    ]
    return b"".join(report.ljust(22, b"\0") for report in reports)


def messages(_):
    """What devices and other programs send, each kept in a file for its name's sake."""

    def osc(path):
        with concerning(path):
            return [[*face.values()] for face in vmc_face.FaceDecoder().decode(path.read_bytes())]

    def wiimote(path):
        def read(size, _):
            if not (report := stream.read(size)) and not pauses.read(1):
                raise ConnectionError
            return report

        stream, pauses, readings = io.BytesIO(path.read_bytes()), io.BytesIO(b"1"), []
        device, port = SimpleNamespace(read=read, write=len), Port(readings.append)
        with concerning(path), suppress(ConnectionError), patch.object(session, "QUIET", 0):
            session.WiimoteSession(device, Link(print, lambda *_: None), port).run("", 20)
        return [[*imu.spin, *imu.acceleration] for imu in readings]

    def leap(path):
        async def receive(_):
            kind = aiohttp.WSMsgType.TEXT if lines else aiohttp.WSMsgType.CLOSED
            return SimpleNamespace(type=kind, data=lines and lines.pop(0))

        lines, frames = path.read_bytes().splitlines(), []
        listener = leap_socket._Listener(Link(frames.append, lambda *_: None), "desktop")
        asyncio.run(listener.listen(SimpleNamespace(receive=receive)))
        return [[*hand.joints[0], hand.confidence] for frame in frames for hand in frame.hands]

    def on(topic):
        def read(path):
            with concerning(path):
                decoded(topic, path.read_bytes())
            return []

        return read

    head = build_msg(vmc_face.BONE, ["Head", 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]).dgram
    bundle = vmc_face.FaceEncoder(False).encode({"happy": 0.5, "blink": 1.0})[0]
    bundle = bundle[:16] + len(head).to_bytes(4) + head + bundle[16:]
    yield "vmc.osc", Sample(bundle, (in_bytes,), osc)
    yield "wiimote.hid", Sample(_wiimote_reports(), (in_bytes,), wiimote)
    said = [{"version": 6}, {"event": {"state": {"attached": True}}}, *leap_frames()]
    yield "leap.socket", Sample("\n".join(map(json.dumps, said)).encode(), TEXT, leap)
    bag = open_bag(ROOT / "tests/recordings/demo")
    for topic in (topics.RAW_HANDS, topics.POSE, topics.VIEW, topics.RIG, topics.SETTINGS):
        entry = next(bag.read(bag.on(f"/puppet/{topic.name}", topic.ros_type)))
        name = f"{topic.name.partition('/')[0]}.cdr"
        yield name, Sample(bytes(entry.data), (in_bytes,), on(topic))
