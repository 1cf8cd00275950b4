"""The node that publishes `face` from a tracker that sends VMC, such as a phone's."""

import socket
from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.formats.vmc import HOST, find_address
from hand_puppet_nodes.formats.vmc_face import PORT, FaceDecoder
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import FACE
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Settings, setting

_RATE, _MOST_AT_ONCE, _LARGEST = 120, 500, 65_535
_SILENCE = 1.0  # seconds


@dataclass(frozen=True)
class ReceiverSettings(Settings):
    address: str = setting(
        f"{HOST}:{PORT}",
        "The `host:port`, host or port to listen on. A phone needs this machine's own address.",
        fixed=True,
    )


class VmcReceiverNode(PuppetNode[ReceiverSettings]):
    NAME, DEFAULTS = "vmc_receiver", ReceiverSettings()

    def set_up(self) -> None:
        self._address = find_address(self.settings.address, PORT, "vmc_in")
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind(self._address)
        except OSError as error:
            self._socket.close()
            place = "{}:{}".format(*self._address)
            raise PuppetError(f"vmc_in: cannot listen at {place}: {error.strerror}") from error
        self._socket.setblocking(False)
        self._decoder, self._faces = FaceDecoder(), self.publisher(FACE)
        self._heard: float | None = None
        self.every(1 / _RATE, self._read)

    def state(self) -> tuple[Level, str]:
        place = "{}:{}".format(*self._address)
        if self._heard is None:
            return Level.WARN, f"No tracker is sending to {place}"
        return Level.OK, f"Receiving a face at {place}"

    def stop(self) -> None:
        self._socket.close()

    def _read(self) -> None:
        """Reads the waiting datagrams, and publishes only the newest face."""
        newest = None
        for _ in range(_MOST_AT_ONCE):
            try:
                for face in self._decoder.decode(self._socket.recv(_LARGEST)):
                    newest = face
            except OSError:
                break
            except PuppetError as error:
                self.drop(f"Ignored a datagram: {error}")
        if newest is not None:
            self._heard = self.monotonic()
            self._faces.send(FaceFrame(stamp := self.now(), "vmc", newest))
            self.count_frame(stamp)
        elif self._heard is not None and self.monotonic() - self._heard > _SILENCE:
            self._decoder, self._heard = FaceDecoder(), None  # the next may be another tracker
