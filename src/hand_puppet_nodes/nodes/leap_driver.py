"""Hands from a Leap: its bindings, its WebSocket, or a recording."""

from functools import partial

from hand_puppet_nodes.devices.leap_bindings import stream_bindings
from hand_puppet_nodes.devices.leap_socket import stream_socket
from hand_puppet_nodes.devices.playback import play_recording
from hand_puppet_nodes.devices.settings import LeapSettings
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.graph.driver import DriverNode


class LeapDriverNode(DriverNode[LeapSettings]):
    NAME, DEFAULTS = "leap_driver", LeapSettings()

    def set_up(self) -> None:
        settings = self.settings
        if settings.source == "leap":
            self.drive(partial(stream_bindings, mount=settings.mount), False)
        elif settings.source == "leap_ws":
            self.drive(partial(stream_socket, url=settings.url, mount=settings.mount), False)
        else:
            path = user_path(settings.source, "source")
            if not path.suffix and not path.is_file():
                raise PuppetError(
                    f"no source '{settings.source}'; "
                    "give demo, virtual, leap, leap_ws, none or the path of a Leap recording"
                )
            frames = read_recording(path, settings.mount)
            source = partial(play_recording, name=path.name, frames=frames, loop=settings.loop)
            self.drive(source, settings.wait_for_pose)
