"""Hands from a camera or a video."""

from functools import partial

from hand_puppet_nodes.devices.webcam.settings import WebcamSettings
from hand_puppet_nodes.devices.webcam.source import stream_webcam
from hand_puppet_nodes.runtime.driver import DriverNode


class WebcamDriverNode(DriverNode[WebcamSettings]):
    NAME, DEFAULTS = "webcam_driver", WebcamSettings()
    device = "webcam"

    def set_up(self) -> None:
        self.drive(partial(stream_webcam, settings=self.settings), self.settings.wait_for_pose)
