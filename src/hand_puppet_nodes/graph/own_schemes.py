"""The user's own schemes: the project keeps each one, and each edit is a step of undo."""

from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.graph.requests import Requests
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.performance.strings.scheme_file import read_scheme, with_own_scheme
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.takes.history import Step
from hand_puppet_nodes.takes.project import Project

_MAPPER = "puppet_mapper"
_ONE_EDIT = 0.4  # seconds between the changes that a slider sends

_State = tuple[str, dict[str, str]]  # the scheme in use, and all the user's own


class OwnSchemes:
    def __init__(self, node: PuppetNode[Any], project: Project) -> None:
        self._node, self._project, self._requests = node, project, Requests(node, self._give_up)
        self._in_use: str | None = None
        self._awaited: str | None = None  # from an undo, until the mapper has it
        self._edited = 0.0

    def hear_cue(self, cue: Cue) -> None:
        if cue.node != _MAPPER or not isinstance(scheme := (cue.settings or {}).get("scheme"), str):
            return
        if self._awaited is not None:
            self._awaited = None if scheme == self._awaited else self._awaited
            return
        project, before, self._in_use = self._project, self._in_use, scheme
        if scheme == before or cue.chosen.get("scheme") != scheme:
            return
        kept, stored = project.catalogue.schemes, project.catalogue.settings.get(_MAPPER, {})
        schemes = with_own_scheme(kept, before or stored.get("scheme"), scheme)
        if before and scheme in schemes.values() and scheme not in kept.values():
            last, self._edited = self._edited, self._node.monotonic()
            done = f"Edited the scheme {read_scheme(scheme).name}"
            step = Step(done, (before, kept), self._read, self._write)
            project.remember(step, amend=self._edited - last < _ONE_EDIT)
        self._keep(schemes)

    def _read(self) -> _State:
        return self._in_use or "", self._project.catalogue.schemes

    def _write(self, state: _State) -> None:
        self._in_use = self._awaited = state[0]
        self._keep(state[1])
        self._requests.set_parameters(_MAPPER, {"scheme": state[0]})

    def _keep(self, schemes: dict[str, str]) -> None:
        if schemes != self._project.catalogue.schemes:
            self._project.catalogue = replace(self._project.catalogue, schemes=schemes)

    def _give_up(self, reason: str) -> None:
        self._awaited = None
        self._node.complain(f"The scheme was not changed: {reason}")
