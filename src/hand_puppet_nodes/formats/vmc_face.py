"""Sending and receiving a face in the Virtual Motion Capture protocol."""

import math
import struct
from collections.abc import Iterator

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage, ParseError
from pythonosc.osc_message_builder import build_msg

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import (
    ARKIT,
    BLINKS,
    EMOTIONS,
    GAZE,
    HEAD,
    LOOKS,
    VOWELS,
)
from hand_puppet_nodes.face.links import JAW, links_of
from hand_puppet_nodes.face.naming import VRM_0
from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, multiply, normalised, to_euler
from hand_puppet_nodes.rig.face import MOST_CHANNELS, NO_FACE, FaceRig, Shape, Values

PORT = 39540  # at which a performer listens to trackers, by the protocol's custom
VALUE, APPLY, BONE = "/VMC/Ext/Blend/Val", "/VMC/Ext/Blend/Apply", "/VMC/Ext/Bone/Pos"

_PRESETS = (*EMOTIONS, *VOWELS, *BLINKS, *LOOKS)
_PLAIN_VRM = FaceRig(dict.fromkeys(_PRESETS, Shape()), links_of(_PRESETS))
# The protocol keeps VRM 0.x's names, and "perfect sync" avatars spell ARKit's with a capital.
_NAMES = {own: name for name, own in VRM_0.items()} | {n: n[0].upper() + n[1:] for n in ARKIT}
_LARGEST_BUNDLE = 1400  # bytes
_BUNDLE, _BUNDLE_HEAD = b"#bundle\0", 16


class FaceEncoder:
    """Encodes a face as blend shapes: the model's own, and VRM's presets for another model."""

    def __init__(self, split: bool) -> None:
        self._split = split
        self.change_face(NO_FACE, False)
        self._sent: set[str] = set()
        self._heads: dict[str, bytes] = {}
        self._empty = OscBundleBuilder(IMMEDIATELY).build().dgram
        self._apply = _sized(build_msg(APPLY).dgram)

    def change_face(self, face: FaceRig, is_own: bool) -> None:
        self._face, self._presets = face, None if is_own else _PLAIN_VRM

    def encode(self, values: Values) -> list[bytes]:
        """The OSC bundles for a face.

        A shape that has been sent once is always sent, since a receiver keeps the last value.
        """
        amounts = self._face.amounts(values)
        if self._presets:
            own = {
                n: v
                for n, v in amounts.items()
                if n not in _PRESETS and n not in self._presets.links
            }
            amounts = own | self._presets.amounts(values)
        elif self._face.eye_turn:  # its eye bones are sent
            amounts = {name: value for name, value in amounts.items() if name not in LOOKS}
        self._sent |= amounts.keys() - {JAW}
        if not self._sent:
            return []
        bundles = [self._empty]
        messages = (
            self._head(n) + struct.pack(">f", amounts.get(n, 0.0)) for n in sorted(self._sent)
        )
        for message in (*messages, self._apply):
            if self._split and len(bundles[-1]) + len(message) > _LARGEST_BUNDLE:
                bundles.append(self._empty)
            bundles[-1] += message
        return bundles

    def _head(self, shape: str) -> bytes:
        """The bytes of a shape's message up to its value."""
        if shape not in self._heads:
            message = build_msg(VALUE, [_NAMES.get(shape, shape), 0.0])
            self._heads[shape] = _sized(message.dgram)[:-4]
        return self._heads[shape]


class FaceDecoder:
    """Collects a tracker's blend shapes and its head and eye rotations as face channels."""

    def __init__(self) -> None:
        self._values: dict[str, float] = {}
        self._bones: dict[str, Quat] = {}

    def decode(self, datagram: bytes) -> Iterator[dict[str, float]]:
        """Yields the face's channels for each Apply message in the datagram."""
        try:
            messages = [*_messages(datagram)]
        except (ParseError, ValueError, RecursionError) as error:
            raise PuppetError("it is not OSC") from error
        for message in messages:
            match message.address, message.params:
                case (address, [str(name), int(value) | float(value)]) if address == VALUE:
                    if math.isfinite(value) and len(self._values) < MOST_CHANNELS:
                        self._values[name] = float(value)
                case (address, ["Neck" | "Head" | "LeftEye" as name, _, _, _, *rotation]) if (
                    address == BONE
                ):
                    if len(rotation) == 4 and all(
                        isinstance(n, int | float) and abs(n) < 2 for n in rotation
                    ):
                        x, y, z, w = rotation  # in Unity's left-handed axes
                        self._bones[name] = normalised((-z, x, -y, w))
                case (address, _) if address == APPLY:
                    yield self._face()

    def _face(self) -> dict[str, float]:
        face, bones = dict(self._values), self._bones
        if "Head" in bones:
            rotation = multiply(bones.get("Neck", IDENTITY), bones["Head"])
            face |= zip(HEAD, to_euler(rotation), strict=True)
        if bones.get("LeftEye", IDENTITY) != IDENTITY:  # at which a sender without eyes leaves them
            face |= zip(GAZE, to_euler(bones["LeftEye"])[1:], strict=True)
        return face


def _messages(packet: bytes) -> Iterator[OscMessage]:
    """Yields the messages of an OSC packet, in order, from any depth of bundles.

    python-osc's own reader of bundles never returns if an element's size is negative.
    """
    if packet.startswith(b"/"):
        yield OscMessage(packet)
        return
    if not packet.startswith(_BUNDLE):
        raise ValueError("neither a message nor a bundle")
    end = _BUNDLE_HEAD
    while (start := end + 4) <= len(packet):
        end = start + int.from_bytes(packet[end:start])
        yield from _messages(packet[start:end])


def _sized(message: bytes) -> bytes:
    return struct.pack(">i", len(message)) + message
