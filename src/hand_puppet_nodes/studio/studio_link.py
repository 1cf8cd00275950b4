"""Passing one puppet's topics to the studio, and the page's hands and commands back."""

from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.face.controller import MICROPHONE
from hand_puppet_nodes.geometry.quaternions import from_axes
from hand_puppet_nodes.geometry.vectors import UP
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Diagnostics, Level, Status
from hand_puppet_nodes.messages.joy import Joy
from hand_puppet_nodes.performance.hands.frame import Hand, HandFrame
from hand_puppet_nodes.performance.marionette.mapper import View
from hand_puppet_nodes.rig.description import describe
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.runtime.bus import ServiceReply
from hand_puppet_nodes.runtime.faces import subscribe_to_poses
from hand_puppet_nodes.runtime.mailbox import Mailbox
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.timer import Timer
from hand_puppet_nodes.studio import protocol
from hand_puppet_nodes.studio.camera_link import CameraLink
from hand_puppet_nodes.studio.camera_protocol import SeenFace, SeenHands
from hand_puppet_nodes.studio.edit_queue import EditQueue
from hand_puppet_nodes.studio.headset_link import HeadsetLink
from hand_puppet_nodes.studio.headset_protocol import Headset
from hand_puppet_nodes.studio.page_calls import FindNode, checked_call
from hand_puppet_nodes.studio.posing_protocol import PageGrab
from hand_puppet_nodes.studio.tabs import PuppetView

_VIRTUAL_RATE = 60
_STALE_SECONDS = 3.0
_ORIGINALS = 8  # kept for their poses, which come by way of ik_solver
_STREAMS: dict[str, Any] = {
    "hands": topics.HANDS,
    "strings": topics.GOALS,
    "balance": topics.BALANCE,
    "shot_poses": topics.SHOT_POSES,
}
STATES: dict[str, Any] = {
    "controls": topics.CONTROLS,
    "face": topics.FACE_STATE,
    "scheme": topics.SCHEME,
    "calibration": topics.CALIBRATION,
    "project": topics.PROJECT,
    "transport": topics.TRANSPORT,
    "shot": topics.SHOT,
    "jobs": topics.JOBS,
    "audio": topics.AUDIO,
    "clip": topics.CLIP,
    "timeline": topics.TIMELINE,
    "guides": topics.GUIDES,
    "pointers": topics.POINTERS,
    "deform": topics.DEFORM,
    "deformation": topics.DEFORMATION,
}


class StudioLink:
    def __init__(self, node: PuppetNode[Any], namespace: str, find_node: FindNode) -> None:
        self._node, self._find_node = node, find_node
        self._prefix = prefix = namespace.rstrip("/") + "/"
        self.puppet = PuppetView(Mailbox(node, self._obey).put)
        show = self.puppet.show
        self._edits = EditQueue(node, prefix)
        self._statuses: dict[str, tuple[float, Status]] = {}
        self._hands = node.publisher(topics.RAW_HANDS.under(prefix))
        self._headset = HeadsetLink(node, prefix, self.puppet, self._hands.send)
        self._camera = CameraLink(node, prefix, self._hands.send)
        self._joy = node.publisher(topics.JOY.under(prefix))
        self._faces = node.publisher(topics.FACE.under(prefix))
        self._virtual: tuple[Hand, ...] = ()
        self._sending_virtual = Timer(node, 1 / _VIRTUAL_RATE, self._send_virtual)
        node.subscribe(topics.RIG.under(prefix), lambda rig: show("rig", describe(rig)))
        self._originals: deque[RigPose] = deque(maxlen=_ORIGINALS)
        node.subscribe(topics.ORIGINAL_POSE.under(prefix), self._originals.append)
        subscribe_to_poses(node, self._show_pose, prefix=prefix)
        for channel, topic in _STREAMS.items():
            node.subscribe(topic.under(prefix), partial(show, channel), lambda: self.puppet.tabs)
        for channel, topic in STATES.items():
            node.subscribe(topic.under(prefix), partial(show, channel))

    def show_diagnostics(self, diagnostics: Diagnostics) -> None:
        now = self._node.monotonic()
        for status in diagnostics.statuses:
            if "/" not in (name := status.name.removeprefix(self._prefix)) and name != status.name:
                self._statuses[name] = (now, status)
        stale = Status("", Level.STALE, "Not responding")
        shown = {
            n: s if now - t < _STALE_SECONDS else stale for n, (t, s) in self._statuses.items()
        }
        self.puppet.show("nodes", shown)

    def close(self) -> None:
        self._headset.close()

    def _show_pose(self, pose: RigPose) -> None:
        self.puppet.show("pose", self._compared(pose) if self._originals else pose)
        self._node.count_frame(pose.stamp)

    def _compared(self, pose: RigPose) -> RigPose | protocol.Compared:
        for original in self._originals:
            if original.stamp == pose.stamp:
                return protocol.Compared(pose, original)
        self._originals.clear()  # the clip has left the stage
        return pose

    def _obey(self, command: protocol.Command) -> None:
        match command:
            case protocol.Camera(position, forward):
                self._headset.look(View(self._node.now(), position, from_axes(forward, UP)))
            case Headset():
                self._headset.hear(command)
            case SeenHands():
                self._camera.hear_hands(command)
            case SeenFace():
                self._camera.hear_face(command)
            case protocol.VirtualHands(hands):
                self._virtual = tuple(hand.as_hand() for hand in hands)
                self._sending_virtual.switch(True)
            case protocol.Gamepad(axes, buttons):
                self._joy.send(Joy(self._node.now(), axes, buttons))
            case protocol.Mouth(visemes):
                self._faces.send(FaceFrame(self._node.now(), MICROPHONE, visemes))
            case protocol.Asked():
                self._call(command)
            case PageGrab():
                self._edits.put(command)

    def _call(self, asked: protocol.Asked) -> None:
        try:
            if not asked.is_upload:
                checked = checked_call(self._find_node, asked.service, asked.arguments or {})
                asked = replace(asked, arguments=checked)
        except PuppetError as error:
            self._edits.answer(asked, ServiceReply(False, str(error)))
        else:
            self._edits.put(asked)

    def _send_virtual(self) -> None:
        """Publishes the virtual hands at a steady rate, however slowly the page draws."""
        self._hands.send(HandFrame(self._node.now(), "virtual", self._virtual))
        self._sending_virtual.switch(bool(self._virtual))
