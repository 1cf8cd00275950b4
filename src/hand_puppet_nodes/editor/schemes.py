"""The user's own control schemes. The project keeps each, and each edit is a step of undo."""

from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.performance.strings.scheme_file import read_scheme, with_own_scheme
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.requests import Requests

_MAPPER = "puppet_mapper"
_ONE_EDIT = 0.4  # seconds between the changes that a slider sends


class OwnSchemes:
    def __init__(self, node: PuppetNode[Any], project: Project) -> None:
        self._node, self._project, self._requests = node, project, Requests(node, self._give_up)
        self._in_use: str | None = None
        self._awaited: str | None = None  # from an undo, until the mapper has it
        self._known, self._edited = project.work.schemes, 0.0

    def hear_cue(self, cue: Cue) -> None:
        if cue.node != _MAPPER or not isinstance(scheme := (cue.settings or {}).get("scheme"), str):
            return
        if self._awaited is not None:
            self._awaited = None if scheme == self._awaited else self._awaited
            return
        project, before, self._in_use = self._project, self._in_use, scheme
        if scheme == before or cue.chosen.get("scheme") != scheme:
            return
        kept, stored = project.work.schemes, project.catalogue.settings.get(_MAPPER, {})
        self._known = schemes = with_own_scheme(kept, before or stored.get("scheme"), scheme)
        if before and scheme in schemes.values() and scheme not in kept.values():
            last, self._edited = self._edited, self._node.monotonic()
            project.amend(replace(project.work, scheme=before))  # for an undo to go back to
            work = replace(project.work, scheme=scheme, schemes=schemes)
            project.edit(
                f"Edited the scheme {read_scheme(scheme).name}",
                work,
                self._edited - last < _ONE_EDIT,
            )
        elif schemes != kept:
            project.amend(replace(project.work, scheme=scheme, schemes=schemes))

    def follow(self) -> None:
        """Sends the mapper the scheme that an undo or a redo has restored."""
        if (work := self._project.work).schemes != self._known:
            self._known = work.schemes
            if work.scheme and work.scheme != self._in_use:
                self._in_use = self._awaited = work.scheme
                self._requests.set_parameters(_MAPPER, {"scheme": work.scheme})

    def _give_up(self, reason: str) -> None:
        self._awaited = None
        self._node.complain(f"The scheme was not changed: {reason}")
