"""A file of optical markers, played as a capture system would stream it."""

from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.marker_world import take_to_world
from hand_puppet_nodes.formats.markers import read_markers
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.messages.topics import MARKER_NAMES, MARKERS
from hand_puppet_nodes.performance.fingers.markers import MarkerFrame, MarkerNames
from hand_puppet_nodes.performance.fingers.settings import MarkerReading
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import setting

_FASTEST = 120  # frames a second; a faster take is thinned


@dataclass(frozen=True)
class PlayerSettings(MarkerReading):
    path: str = setting("", "The C3D, TRC, TSV or CSV file to play.", fixed=True)
    loop: bool = setting(True, "Play the file in a loop.")


class MarkerPlayerNode(PuppetNode[PlayerSettings]):
    NAME, DEFAULTS = "marker_player", PlayerSettings()

    def set_up(self) -> None:
        settings = self.settings
        self._path = path = user_path(settings.path, "markers")
        self._take = read_markers(path, settings.rate, settings.units)
        self._upright, self._markers = (
            take_to_world(self._take, settings.up),
            self.publisher(MARKERS),
        )
        self._began, self._sent = self.monotonic(), -1
        for note in self._take.notes:
            self.log(f"{path.name}: {note}")
        self.publisher(MARKER_NAMES).send(MarkerNames(self._take.names))
        self.every(1 / min(self._take.rate, _FASTEST), self._play)

    def start(self) -> None:
        self._began = self.monotonic()

    def state(self) -> tuple[Level, str]:
        return Level.OK, f"{'Played' if self._ended(self._sent) else 'Playing'} {self._path.name}"

    def _ended(self, frame: int) -> bool:
        return not self.settings.loop and frame >= len(self._take.points)

    def _play(self) -> None:
        due = (self.monotonic() - self._began) * self._take.rate
        before, self._sent = self._sent, int(due)
        if self._sent > before and not self._ended(self._sent):
            points = self._take.points[self._sent % len(self._take.points)] @ self._upright.T
            seen = np.flatnonzero(np.isfinite(points[:, 0]))
            stamp = max(self.now() - round(SECOND * (due % 1) / self._take.rate), 0)
            self._markers.send(MarkerFrame(stamp, seen, points[seen].astype(np.float32)))
            self.count_frame(stamp)
