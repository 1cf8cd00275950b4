"""The node that sends `pose` to a VTuber tool or an engine, over VMC."""

import socket
from dataclasses import dataclass
from ipaddress import ip_address

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.vmc import HOST, PORT, VmcEncoder, find_address
from hand_puppet_nodes.formats.vmc_face import FaceEncoder
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import RIG
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.runtime.faces import subscribe_to_poses
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class VmcSettings(Settings):
    target: str = setting(f"{HOST}:{PORT}", "The receiver's `host:port`, host or port.", fixed=True)
    bones: str = setting(
        "auto",
        "Whether rotations are in the model's own axes or normalised to a T-pose. `auto` is "
        "`own` only for a VRM.",
        among=("auto", "own", "normalised"),
    )


class VmcSenderNode(PuppetNode[VmcSettings]):
    NAME, DEFAULTS = "vmc_sender", VmcSettings()

    def set_up(self) -> None:
        self._address = find_address(self.settings.target)
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._split = not ip_address(self._address[0]).is_loopback
        self._face = FaceEncoder(self._split)
        self._rig: Rig | None = None
        self._encoder: VmcEncoder | None = None
        self._problem, self._began = "Waiting for the rig", self.monotonic()
        self.subscribe(RIG, self._take_rig)
        subscribe_to_poses(self, self._send)

    def apply(self, settings: VmcSettings) -> None:
        if self._rig:
            self._encoder = _encoder(self._rig, settings.bones, self._split)
            self._face.change_face(self._rig.face, _is_own(self._rig, settings.bones))

    def state(self) -> tuple[Level, str]:
        if self._encoder is None:
            return Level.WARN, self._problem
        return Level.OK, "Sending to {}:{}".format(*self._address)

    def stop(self) -> None:
        self._socket.close()

    def _take_rig(self, rig: Rig) -> None:
        self._rig, self._encoder = rig, None
        try:
            self.apply(self.settings)
        except PuppetError as error:
            self._problem = f"Not sending: {error}"

    def _send(self, pose: RigPose) -> None:
        rig = self._rig
        if self._encoder and rig and (pose.rig, len(pose.joints)) == (rig.id, len(rig.mesh.nodes)):
            try:
                bones = self._encoder.encode(pose, self.monotonic() - self._began)
                for bundle in (*bones, *self._face.encode(pose.face)):
                    self._socket.sendto(bundle, self._address)
            except OSError as error:
                self.drop(f"Cannot send: {error.strerror}")
            else:
                self.count_frame(pose.stamp)


def _encoder(rig: Rig, bones: str, split: bool) -> VmcEncoder:
    rig.require_humanoid("VMC")
    return VmcEncoder(rig, normalised=not _is_own(rig, bones), split=split)


def _is_own(rig: Rig, bones: str) -> bool:
    """Whether to send the model's own axes, for a receiver that shows the same model."""
    return bones == "own" or (bones == "auto" and rig.name.lower().endswith(".vrm"))
