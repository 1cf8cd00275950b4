"""Publishing the hands and the face that a page's camera sees, as any driver would."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from hand_puppet_nodes.devices.webcam.face import FaceReader
from hand_puppet_nodes.devices.webcam.settings import WebcamSettings
from hand_puppet_nodes.devices.webcam.sightings import Landmarks, Sighting
from hand_puppet_nodes.face.channels import FaceFrame, mirrored
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.topics import FACE
from hand_puppet_nodes.performance.hands.frame import GRACE, HandFrame
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.timer import Timer
from hand_puppet_nodes.studio.camera_protocol import SeenFace, SeenHands

if TYPE_CHECKING:
    from hand_puppet_nodes.devices.webcam.tracking import WebcamTracker

_REPEAT = GRACE / 3  # seconds; a slow machine's pictures are repeated, or the hands would be lost
_PATIENCE = 2 * SECOND  # without a picture, after which the camera is lost


class CameraLink:
    def __init__(
        self, node: PuppetNode[Any], prefix: str, send_hands: Callable[[HandFrame], None]
    ) -> None:
        self._node, self._send_hands = node, send_hands
        self._faces, self._reader = node.publisher(FACE.under(prefix)), FaceReader()
        self._sighting: Sighting | None = None
        self._face = FaceFrame(0, "camera", {})
        self._sent, self._repeating = 0, Timer(node, _REPEAT, self._repeat)

    def hear_hands(self, seen: SeenHands) -> None:
        hands = [Landmarks(hand.rightness, hand.points) for hand in seen.hands]
        self._sighting = Sighting(self._node.now(), seen.width, seen.height, hands)
        self._track(self._sighting)
        self._repeating.switch(True)

    def hear_face(self, seen: SeenFace) -> None:
        if seen.rest:
            self._reader.rest()
        now = self._node.now()
        dt = min(max(now - self._face.stamp, 1) / SECOND, 1.0)
        values = self._reader.step(np.array(seen.points), dt) if seen.points else {}
        self._face = FaceFrame(now, "camera", mirrored(values) if seen.mirror else values)
        self._faces.send(self._face)
        self._repeating.switch(True)

    @cached_property
    def _tracker(self) -> "WebcamTracker":
        from hand_puppet_nodes.devices.webcam.tracking import WebcamTracker  # slow to import

        return WebcamTracker(WebcamSettings.field_of_view, WebcamSettings.distance)

    def _track(self, sighting: Sighting) -> None:
        self._sent = sighting.stamp
        self._send_hands(self._tracker.step(sighting))

    def _repeat(self) -> None:
        now, sighting, face = self._node.now(), self._sighting, self._face
        has_hands = bool(sighting and sighting.hands and now - sighting.stamp < _PATIENCE)
        has_face = bool(face.values and now - face.stamp < _PATIENCE)
        if sighting and has_hands and now - self._sent > _REPEAT * SECOND:
            self._track(msgspec.structs.replace(sighting, stamp=now))
        if has_face and now - face.stamp > _REPEAT * SECOND:
            self._faces.send(replace(face, stamp=now))
        self._repeating.switch(has_hands or has_face)
