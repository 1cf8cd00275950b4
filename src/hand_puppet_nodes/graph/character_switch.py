"""Showing a take's or the layers' character for a while, and then the user's own again."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.graph.requests import Requests
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.takes.cast import reachable, stored_settings
from hand_puppet_nodes.takes.recorder import Recorder

_SOLVER = "ik_solver"


class CharacterSwitch:
    def __init__(self, node: PuppetNode[Any], recorder: Recorder) -> None:
        self._node, self._recorder = node, recorder
        self._requests = Requests(node, self._give_up)
        self._own: tuple[int, dict[str, str]] | None = None  # while another stands in for it
        self._asked: int | None = None  # the stored rig that was last sent for
        self._awaited = ""  # the file that is on its way

    @property
    def borrowed(self) -> bool:
        return self._own is not None

    @property
    def stages(self) -> dict[str, Cue]:
        """How each stands, with the user's own character."""
        stages = self._recorder.stages
        if self._own and _SOLVER in stages:
            return stages | {_SOLVER: replace(stages[_SOLVER], settings=self._own[1])}
        return stages

    def show(self, wanted: int | None) -> None:
        """A stored character, or with None the user's. It is called until that has come."""
        recorder, store = self._recorder, self._recorder.project.store
        if (rig := recorder.rig) is None or self._awaited:
            return
        if wanted == (self._own[0] if self._own else rig.id):
            wanted = None
        if wanted == self._asked:
            return
        if wanted is not None:
            files = stored_settings(store, wanted)
            cue = recorder.stages.get(_SOLVER)
            own = cue.settings if cue and cue.settings else {"character": rig.mesh.path}
            self._own = self._own or (rig.id, own)
        elif self._own:
            files = self._own[1]
            with suppress(PuppetError):  # the solver will say what is wrong
                files = reachable(store, files)
        self._asked, self._awaited, recorder.borrowed = wanted, files["character"], files
        self._requests.set_parameters(_SOLVER, files)

    def hear_rig(self, rig: Rig) -> bool:
        """Whether it was sent for. Any other is the user's new choice."""
        sent_for, self._awaited = rig.mesh.path == self._awaited, ""
        if not sent_for or self._asked is None:
            self._own = self._asked = None
        if not sent_for:
            self._recorder.borrowed = {}
        return sent_for

    def _give_up(self, reason: str) -> None:
        self._node.complain(f"The character was not changed: {reason}")
        self._awaited = ""
        if self._asked is None:
            self._own = None
