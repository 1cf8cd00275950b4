"""The node that serves the studio, for its own namespace's puppet and any others that it finds."""

from dataclasses import dataclass

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.messages.diagnostics import Diagnostics, Level
from hand_puppet_nodes.messages.topics import DIAGNOSTICS, RIG
from hand_puppet_nodes.nodes import find_node
from hand_puppet_nodes.runtime.environment import respawned
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.studio.access import Access, LocalAccess, NetworkAccess
from hand_puppet_nodes.studio.browser import open_in_browser
from hand_puppet_nodes.studio.device_panel import DevicePanel
from hand_puppet_nodes.studio.protocol import Options
from hand_puppet_nodes.studio.server import StudioServer
from hand_puppet_nodes.studio.studio_link import StudioLink

_MOST_PUPPETS = 16


@dataclass(frozen=True)
class RendererSettings(Settings):
    port: int = setting(
        8765, "The studio's port; 0 takes any free one.", within=(0, 65535), fixed=True
    )
    open_browser: bool = setting(False, "Open the studio in a browser at the start.", fixed=True)
    virtual_hands: bool = setting(False, "The page starts with its virtual hands on.", fixed=True)
    other_puppets: bool = setting(True, "Show the puppets of other namespaces too.")
    network: str = setting(
        "",
        "The address of this machine at which to serve a headset, with HTTPS and a token; "
        "`0.0.0.0` for all.",
        fixed=True,
    )
    certificate: str = setting(
        "", "A PEM file with the key and certificate for `network`; empty to make one.", fixed=True
    )
    params_file: str = setting(
        "", "A ROS 2 parameter file for the drivers that the studio starts.", fixed=True
    )


class RendererNode(PuppetNode[RendererSettings]):
    NAME, DEFAULTS = "renderer", RendererSettings()
    OFFERS = (DevicePanel,)

    def set_up(self) -> None:
        self._home = self.namespace
        self._links = {self._home: (link := StudioLink(self, self._home, find_node))}
        link.puppet.show("options", Options(self.settings.virtual_hands))
        network, certificate = self.settings.network, self.settings.certificate
        self._access: Access = NetworkAccess(network, certificate) if network else LocalAccess()
        self._studio = StudioServer(self.settings.port, self._home, link.puppet, self._access)
        self.subscribe(DIAGNOSTICS, self._show_diagnostics)
        self.offer(DevicePanel(self, link.puppet, find_node, self.settings.params_file))
        self.every(1.0, self._find_puppets)
        self._recentrings = 0
        link.puppet.show("recentrings", 0)

    def start(self) -> None:
        self._studio.start()
        # The token goes to the terminal alone: logs and diagnostics reach other people, and bags.
        invitation = self._studio.url + self._access.query
        print(f"The studio is at {invitation}", flush=True)
        if isinstance(self._access, NetworkAccess):
            print(f"Its certificate's SHA-256 is {self._access.fingerprint}", flush=True)
        if self.settings.open_browser and not respawned():  # the open tab reconnects
            open_in_browser(invitation)

    def state(self) -> tuple[Level, str]:
        tabs = len(self._links[self._home].puppet.tabs)
        return Level.OK, f"Serving {self._studio.url}; open tabs: {tabs}"

    def stop(self) -> None:
        self._studio.stop()
        for link in self._links.values():
            link.close()

    @command("recentre")
    def _recentre(self) -> str:
        """Puts the VR room, or else the desktop's camera, back in front of the character."""
        self._recentrings += 1
        self._links[self._home].puppet.show("recentrings", self._recentrings)
        return "Put the view back in front of the character"

    def _show_diagnostics(self, diagnostics: Diagnostics) -> None:
        for link in self._links.values():
            link.show_diagnostics(diagnostics)

    def _find_puppets(self) -> None:
        present = {self._home}
        for topic in self.bus.published(self, RIG.ros_type) if self.settings.other_puppets else ():
            namespace, _, name = topic.rpartition("/")
            if name == RIG.name:
                present.add(namespace or "/")
        for namespace in sorted(present - self._links.keys())[: _MOST_PUPPETS - len(self._links)]:
            self._links[namespace] = StudioLink(self, namespace, find_node)
        self._studio.cast({n: link.puppet for n, link in self._links.items() if n in present})
