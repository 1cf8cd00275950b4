"""Records a bag."""

import os
from collections import deque
from dataclasses import dataclass
from itertools import count

from hand_puppet_nodes.bags.bag import BagChannel, Entry, topic_list
from hand_puppet_nodes.bags.writer import BagWriter
from hand_puppet_nodes.errors import PuppetError, listing, printable
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.messages.diagnostics import Level
from hand_puppet_nodes.runtime.environment import respawned
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.saving import Saver
from hand_puppet_nodes.settings import Settings, setting

_USUAL = (
    *topics.INPUTS,
    topics.SETTINGS,
    topics.JOY,
    topics.RIG,
    topics.POSE,
    topics.FACE_POSE,
    topics.DIAGNOSTICS,
)
_MOST_WAITING = 100_000  # messages, for a disk that has stalled


@dataclass(frozen=True)
class BagSettings(Settings):
    path: str = setting("", "The bag's folder, which must be new.", fixed=True)
    storage: str = setting(
        "mcap", "The bag's storage format.", among=("mcap", "sqlite3"), fixed=True
    )
    topics: str = setting(
        "",
        "The topics, with commas between, or `all`. Empty records the puppet's inputs and poses.",
        fixed=True,
    )
    exit_on_error: bool = setting(False, "Exit if the bag cannot be written.", fixed=True)


class BagRecorderNode(PuppetNode[BagSettings]):
    NAME, DEFAULTS = "bag_recorder", BagSettings()

    def set_up(self) -> None:
        self._waiting: deque[Entry] = deque()
        self._latest, self._problem = 0, ""  # the first error ends the recording
        names = topic_list(self.settings.topics) or [topic.name for topic in _USUAL]
        wanted = None if names == ["all"] else {self.bus.resolve(self, name) for name in names}
        self.bus.record(self, wanted, self._keep)
        path = user_path(self.settings.path, "bag's path")
        if respawned() and path.exists():  # what it recorded before it was killed
            others = (path.with_name(f"{path.name}_{number}") for number in count(2))
            path = next(other for other in others if not other.exists())
        self._writer = BagWriter(path, self.settings.storage, os.environ.get("ROS_DISTRO", ""))
        self._saver = Saver(self._save)

    def start(self) -> None:
        self.log(f"Recording to {self._writer.path}")

    def state(self) -> tuple[Level, str]:
        if problem := self._problem or self._saver.problem:
            return Level.ERROR, problem
        return Level.OK, printable(f"Recording to {self._writer.path}")

    def survive(self, error: Exception, outcome: str) -> None:
        raise error  # or its command would wait for ever

    def stop(self) -> None:
        known = self._problem
        self._saver.stop()
        try:
            if not self._problem:
                self._writer.close()
                counts = (f"{topic} {n:,}" for topic, n in self._writer.tally.by_topic().items())
                self.log(f"Messages recorded: {listing(counts) or 'none'}")
        except PuppetError as error:
            self._problem = str(error)
        if self._problem != known:
            self._give_up()

    def _keep(self, channel: BagChannel, data: bytes) -> None:
        if len(self._waiting) >= _MOST_WAITING:
            self.drop("The disk is not keeping up")
        elif not self._problem:
            # Rising even if the system's clock is set back, as readers of an open bag need.
            self._latest = max(self.bus.clock.now(), self._latest + 1)
            self._waiting.append(Entry(self._latest, channel, data))

    def _save(self) -> None:
        if self._problem or not self._waiting:
            return
        try:
            for _ in range(len(self._waiting)):
                self._writer.write(self._waiting.popleft())
            self._writer.sync()
        except PuppetError as error:
            self._problem = f"{error}; the bag ends here, and what it holds is whole"
            self.post(self._give_up)

    def _give_up(self) -> None:
        if self.settings.exit_on_error:
            raise PuppetError(self._problem)
        self.log(self._problem, Level.ERROR)
