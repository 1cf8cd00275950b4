"""The studio: the graph's state to the page, and the page's hands and wishes to the graph."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from hand_puppet_nodes.geometry.quaternions import from_axes, from_euler
from hand_puppet_nodes.geometry.vectors import UP
from hand_puppet_nodes.graph.node import PuppetNode
from hand_puppet_nodes.graph.requests import Requests
from hand_puppet_nodes.hands.frame import Hand, HandFrame, Side
from hand_puppet_nodes.hands.model import synthetic_hand
from hand_puppet_nodes.marionette.mapper import View
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Diagnostics, Level, Status
from hand_puppet_nodes.messages.rig import describe
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.studio import protocol
from hand_puppet_nodes.studio.browser import open_in_browser
from hand_puppet_nodes.studio.server import StudioServer

_VIRTUAL_RATE = 60
_STALE_SECONDS = 3.0


@dataclass(frozen=True)
class RendererSettings(Settings):
    port: int = setting(8765, "The studio's port; 0 takes any.", within=(0, 65535), fixed=True)
    open_browser: bool = setting(False, "Open the studio when it starts.", fixed=True)
    virtual_hands: bool = setting(False, "The page starts with its virtual hands on.", fixed=True)


class RendererNode(PuppetNode[RendererSettings]):
    NAME, DEFAULTS = "renderer", RendererSettings()

    def set_up(self) -> None:
        self._studio = StudioServer(self.settings.port, lambda c: self.post(partial(self._obey, c)))
        show = self._studio.show
        show("options", {"virtualHands": self.settings.virtual_hands})
        self._requests = Requests(self, lambda reason: show("notice", {"text": reason}))
        self._statuses: dict[str, tuple[float, Status]] = {}
        self._hands, self._view = self.outlet(topics.RAW_HANDS), self.outlet(topics.VIEW)
        self._virtual: tuple[Hand, ...] = ()
        self._stop_virtual: Callable[[], None] | None = None
        self.listen(topics.RIG, lambda rig: show("rig", describe(rig)))
        self.listen(topics.POSE, self._show_pose)
        self.listen(topics.HANDS, partial(show, "hands"))
        self.listen(topics.GOALS, partial(show, "strings"))
        self.listen(topics.BALANCE, partial(show, "balance"))
        self.listen(topics.CONTROLS, partial(show, "controls"))
        self.listen(topics.CALIBRATION, partial(show, "calibration"))
        self.listen(topics.DIAGNOSTICS, self._show_diagnostics)

    def start(self) -> None:
        self._studio.start()
        print(f"The studio is at {self._studio.url}", flush=True)
        if self.settings.open_browser:
            open_in_browser(self._studio.url)

    def state(self) -> tuple[Level, str]:
        return Level.OK, f"Serving {self._studio.url}; open tabs: {len(self._studio.tabs)}"

    def stop(self) -> None:
        self._studio.stop()

    def _show_pose(self, pose: Pose) -> None:
        self._studio.show("pose", pose)
        self.count_frame(pose.stamp)

    def _show_diagnostics(self, diagnostics: Diagnostics) -> None:
        now, prefix = time.monotonic(), self.get_namespace().rstrip("/")
        for status in diagnostics.statuses:
            namespace, _, node = status.name.rpartition("/")
            if namespace == prefix:
                self._statuses[node] = (now, status)
        stale = Status("", Level.STALE, "Not responding")
        shown = {
            n: s if now - t < _STALE_SECONDS else stale for n, (t, s) in self._statuses.items()
        }
        self._studio.show("nodes", shown)

    def _obey(self, command: protocol.Command) -> None:
        match command:
            case protocol.Camera(position, forward):
                self._view.send(View(self.now(), position, from_axes(forward, UP)))
            case protocol.VirtualHands(hands):
                self._virtual = tuple(
                    synthetic_hand(
                        Side[h.side.upper()], h.position, from_euler(h.angles), h.flexion
                    )
                    for h in hands
                )
                if self._stop_virtual is None:
                    self._stop_virtual = self.every(1 / _VIRTUAL_RATE, self._send_virtual_hands)
            case protocol.Call(service):
                self._requests.trigger(service)
            case protocol.SetHandedness(left_handed):
                self._requests.set_parameters("puppet_mapper", {"left_handed": left_handed})
            case protocol.UseCharacter(character, roles):
                self._requests.set_parameters("ik_solver", {"character": character, "roles": roles})

    def _send_virtual_hands(self) -> None:
        """At a steady rate, however slowly the page draws."""
        self._hands.send(HandFrame(self.now(), "virtual", self._virtual))
        if self._stop_virtual and not self._virtual:
            self._stop_virtual()
            self._stop_virtual = None
