"""Plays a bag."""

from contextlib import ExitStack
from dataclasses import dataclass

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.runtime.bag_playback import BagPlayback, PlaybackPace
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Settings, setting


@dataclass(frozen=True)
class PlayerSettings(Settings):
    bag: str = setting(
        "", "The bag to play: a rosbag2 folder, or its .mcap or .db3 file.", fixed=True
    )
    rate: float = setting(
        1.0, "The speed of playback, where 1 is as it was recorded.", within=(0.01, 1000)
    )
    loop: bool = setting(False, "Play the bag in a loop.")
    paused: bool = setting(False, "Pause playback.")
    topics: str = setting("", "The only topics to play, with commas between.", fixed=True)
    clock: bool = setting(False, "Publish the bag's time on /clock.", fixed=True)
    as_input: bool = setting(
        False, "Feed the graph in this namespace, and keep running when the bag ends.", fixed=True
    )


class BagPlayerNode(PuppetNode[PlayerSettings]):
    NAME, DEFAULTS = "bag_player", PlayerSettings()

    def set_up(self) -> None:
        settings, path = self.settings, user_path(self.settings.bag, "bag")
        self._held = ExitStack()
        if settings.clock and not self.bus.claim("/clock", self._held):
            raise PuppetError(
                "another bag is playing its time on /clock; close that, play this one without "
                "its clock, or set another ROS_DOMAIN_ID"
            )
        self._playback = BagPlayback(self, path, settings.topics, settings.as_input, settings.clock)
        if not settings.as_input:
            self._playback.on_end = _exit
        self.apply(settings)

    def apply(self, settings: PlayerSettings) -> None:
        self._playback.pace = PlaybackPace(settings.rate, settings.loop, settings.paused)

    def state(self) -> tuple[Level, str]:
        return (Level.OK, "Paused") if self.settings.paused else self._playback.state

    def survive(self, error: Exception, outcome: str) -> None:
        raise error  # or its command would wait for ever

    def stop(self) -> None:
        with self._held:
            self._playback.release()


def _exit(error: PuppetError | None) -> None:
    raise error or SystemExit(0)
