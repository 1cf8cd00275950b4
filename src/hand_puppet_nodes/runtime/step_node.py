"""The base of a node whose step shapes the pose. It announces its changes, and follows cues."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, TypeVar

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.topics import CUES, PROJECT, SETTINGS
from hand_puppet_nodes.motion.cues import AT_ONCE, SOLVER, Action, Cue, Prompter
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Settings
from hand_puppet_nodes.shot.state import Overview

S = TypeVar("S", bound=Settings)


class StepNode(PuppetNode[S]):
    """A subclass calls `reach` before each frame, and `announce` when it changes by itself."""

    def set_up(self) -> None:
        self.prompter = Prompter(self.NAME, self.settings, self.given)
        self._stamp: int | None = None  # of the latest frame
        self._announcements = self.publisher(SETTINGS)
        self._reopened = self._reopening = False
        self.subscribe(CUES, self._receive_cue)
        self.subscribe(PROJECT, self._reopen)

    def act(self, action: Action) -> None:
        """A hook that performs a cue's action, such as a restart, if it applies to this step."""

    def describe(self, settings: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
        """The fields of the cue that would bring another run to this state."""
        return {"settings": settings, "chosen": chosen}

    def reach(self, stamp: int) -> None:
        """Follows the cues that are due before the frame with this stamp."""
        if self._stamp is None:  # the first frame, perhaps in mid-recording after a kill
            self._stamp = max(stamp - 1, AT_ONCE)
            self.announce("restart")
        for cue in self.prompter.due(stamp):
            self._follow(cue)
        self._stamp = stamp

    def finish(self, stamp: int) -> None:
        """Follows the next frame's cues now, for a change that earlier steps must hear of."""
        for cue in self.prompter.due(stamp + 1):
            self._follow(cue)

    def announce(self, action: Action = "") -> None:
        """Publishes the step's settings, and any action, as a cue on `settings`."""
        if self._stamp is None:
            return
        chosen = {name: getattr(self.prompter.own, name) for name in sorted(self.prompter.chosen)}
        fields = self.describe(asdict(self.prompter.settings), chosen)
        self._announcements.send(Cue(self.NAME, self._stamp, action, solver=SOLVER, **fields))

    def change(self, values: Mapping[str, object]) -> None:
        prompter, own = self.prompter, self.settings.updated(values)
        self.apply(prompter.settings.updated(values))
        self.settings = prompter.own = own
        prompter.chosen |= set() if self._reopening else values.keys()
        prompter.recorded = {n: v for n, v in prompter.recorded.items() if n not in values}
        self.announce()

    def _receive_cue(self, cue: Cue) -> None:
        self.prompter.receive(cue)
        for due in self.prompter.due(AT_ONCE):
            self._follow(due)

    def _follow(self, cue: Cue) -> None:
        if cue.settings is not None:
            self._reopened, before = True, self.prompter.recorded
            try:
                self.prompter.recall(cue)
                self.apply(self.prompter.settings)
            except PuppetError as error:
                self.prompter.recorded = before
                self.complain(f"The recorded settings cannot be used: {error}")
        self.act(cue.action)
        self.announce(cue.action)

    def _reopen(self, project: Overview) -> None:
        """Restores the project's settings, once on starting. A restarted node does so too."""
        stored = {} if self._reopened else project.settings.get(self.NAME, {})
        self._reopened = True
        self._reopening = True
        restore_settings(self, self.prompter.unchosen(stored))
        self._reopening = False


def restore_settings(node: PuppetNode[Any], values: Mapping[str, object]) -> None:
    """Sets stored settings as parameters, so that they can be read back. A refusal is a warning."""
    if not (reply := node.answer(lambda: node.set_parameters(values))).ok:
        node.complain(f"The project's settings cannot be used: {reply.message}")
