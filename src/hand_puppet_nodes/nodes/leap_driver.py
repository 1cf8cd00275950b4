"""Hands from a Leap: its bindings, its WebSocket, a recording or a bag. It plays a video too."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hand_puppet_nodes.bags.bag import is_bag
from hand_puppet_nodes.devices.leap_bindings import stream_bindings
from hand_puppet_nodes.devices.leap_socket import stream_socket
from hand_puppet_nodes.devices.link import Viewer
from hand_puppet_nodes.devices.playback import play_recording
from hand_puppet_nodes.devices.settings import LeapSettings
from hand_puppet_nodes.devices.webcam.settings import WebcamSettings, is_video
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.leap_recording import read_recording
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import INFRARED
from hand_puppet_nodes.runtime.driver import DriverNode

if TYPE_CHECKING:
    from hand_puppet_nodes.runtime.bag_playback import BagPlayback


class LeapDriverNode(DriverNode[LeapSettings]):
    NAME, DEFAULTS = "leap_driver", LeapSettings()

    def set_up(self) -> None:
        settings = self.settings
        self.device = settings.source if settings.source in ("leap", "leap_ws") else "recording"
        self._bag: BagPlayback | None = None
        if settings.source == "leap":
            viewer = self._film() if settings.infrared else None
            self.drive(partial(stream_bindings, mount=settings.mount, viewer=viewer), False)
        elif settings.source == "leap_ws":
            self.drive(partial(stream_socket, url=settings.url, mount=settings.mount), False)
        elif is_bag(path := user_path(settings.source, "source")):
            self._play_bag(path)
        elif is_video(path) and path.is_file():
            self._play_video(path)
        else:
            if not path.suffix and not path.is_file():
                raise PuppetError(
                    f"no source '{settings.source}'; "
                    "give demo, virtual, leap, leap_ws, webcam, none, "
                    "or the path of a Leap recording, a bag or a video"
                )
            damage: list[str] = []
            frames = read_recording(path, settings.mount, damage)
            for loss in damage:
                self.log(f"{loss}; playing what is intact", Level.WARN)
            source = partial(play_recording, name=path.name, frames=frames, loop=settings.loop)
            self.drive(source, settings.wait_for_pose, whole=True)

    def start(self) -> None:
        if self._bag is None:
            super().start()

    def state(self) -> tuple[Level, str]:
        return self._bag.state if self._bag and self.is_on else super().state()

    def switch(self, on: bool) -> None:
        if self._bag:
            self._bag.pace.paused = not on
        else:
            super().switch(on)

    def stop(self) -> None:
        if self._bag is None:
            super().stop()

    def _film(self) -> Viewer:
        images = self.publisher(INFRARED)
        viewer = Viewer(self.relay(images.send))
        self.every(0.25, lambda: viewer.wanted.set() if images.heard else viewer.wanted.clear())
        return viewer

    def _play_video(self, path: Path) -> None:
        """Plays a video, since a launch file cannot tell its path from a recording's."""
        from hand_puppet_nodes.devices.webcam.source import stream_webcam  # slow to import

        own = self.settings
        video = WebcamSettings(
            own.accept_mediapipe_metrics, str(path), own.hand_model, loop=own.loop
        )
        self.drive(partial(stream_webcam, settings=video), own.wait_for_pose)

    def _play_bag(self, path: Path) -> None:
        """Plays a bag, since a launch file cannot tell its path from a recording's."""
        from hand_puppet_nodes.runtime.bag_playback import BagPlayback

        self._bag = BagPlayback(self, path, "", as_input=True, clock=self.sim_time)
        self._bag.pace.loop = self.settings.loop
        if not self._bag.programme.performances:
            raise PuppetError(f"{path}: has no hands; play it with `handpuppet bag play`")
