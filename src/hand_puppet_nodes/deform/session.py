"""Keeping the open mesh's editor, its solver and keyframe_recorder's stored copy in step."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.deform.deformation import FPS, Deformation, Edit, Kept
from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.deform.grips import Grips
from hand_puppet_nodes.deform.state import DeformState, Handle, Shown, solver_file
from hand_puppet_nodes.deform.trial import TrialClock
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.jobs.queue import JobQueue

_LANE = "mesh"


class MeshSession:
    """The open mesh.

    The solver is sent the newest request whenever it is free, so none queue up.
    """

    def __init__(
        self, jobs: JobQueue, send: Callable[[Edit], None], complain: Callable[[str], None]
    ) -> None:
        self._jobs, self._send, self._complain = jobs, send, complain
        self.kept: Kept | None = None
        self.editor: MeshEditor | None = None
        self.clock = TrialClock()
        self._agreed: Deformation | None = None  # what the recorder has, or is about to hear
        self._edit = ""
        self._to_open: str | None = None
        self._asked: tuple[str, Deformation, Grips | None] | None = None
        self._shown: Shown | None = None
        self._shown_of: Deformation | None = None
        self._met = False  # whether that request needs no more work

    @property
    def wanted(self) -> bool:
        deforming = self.kept is not None and self.kept.deforming
        return deforming or self._to_open is not None or bool(self._jobs.unlisted(_LANE))

    @property
    def on_stage(self) -> MeshEditor | None:
        return self.editor if self.kept and self.kept.deforming else None

    @property
    def project(self) -> str:
        return self.kept.project if self.kept else ""

    def hear(self, kept: Kept) -> None:
        self.kept = kept
        if self.editor and not kept.deforming:
            with suppress(PuppetError):  # there was no room for the key of what was held
                self.editor.seek(self.editor.frame)
        # An echo of an older edit is passed over; after the newest, a change is an undo or a redo.
        current = kept.edit in ("", self._edit) or not self._edit
        if current and kept.deformation and kept.deformation != self._agreed:
            self._adopt(kept.deformation)
        elif self._edit and kept.edit == self._edit and self._agreed and not kept.deformation:
            self.editor = self._agreed = self._shown = self._asked = None
            self._met = False

    def open(self, path: str) -> None:
        self._to_open = path

    def require_editor(self) -> MeshEditor:
        if not (self.kept and self.kept.deforming):
            raise PuppetError("no mesh is on the stage; open one, or set 'mode' to deform")
        if self.editor is None or self._to_open is not None:
            raise PuppetError("no mesh has been read yet; wait for it, or open another")
        return self.editor

    def step(self, seconds: float, close: float) -> None:
        if editor := self.editor:
            editor.advance(seconds)
            shown = self._shown if self._shown_of is editor.deformation else None
            self.clock.step(editor, seconds, shown.miss <= close if shown else None)
        self._ask()

    def state(self) -> DeformState:
        job = self._jobs.unlisted(_LANE)
        doing = job.message or job.title if job else ""
        if (editor := self.editor) is None:
            return DeformState(doing=doing)
        held = editor.holders.values()
        handles = [Handle(n, *place, n in held) for n, place in editor.handles().items()]
        trial = None if editor.deformation.target is None else self.clock.trial
        settled = self._met and self._asked == self._request()
        shown = self._shown and replace(self._shown, settled=settled)
        timing = (editor.cursor / FPS, editor.playing)
        return DeformState(shown, doing, handles, editor.active, *timing, trial)

    def end_solver(self) -> None:
        """Ends the solver's process to free its memory. It starts again when it is needed."""
        self._jobs.release(_LANE)
        self._shown = self._asked = None

    def _adopt(self, deformation: Deformation) -> None:
        self._agreed = deformation
        if self.editor and self.editor.deformation.mesh.digest == deformation.mesh.digest:
            with suppress(PuppetError):  # or else making a new editor will say what is wrong
                self.editor.show(deformation)
                return
        self.editor = self._shown = self._asked = None

    def _keep(self, description: str, deformation: Deformation) -> None:
        self._agreed, self._edit = deformation, secrets.token_hex(4)
        self._send(Edit(self._edit, description, deformation))

    def _request(self) -> tuple[str, Deformation, Grips | None] | None:
        if not (self.kept and self.kept.deforming and self._agreed):
            return None
        if editor := self.editor:
            return self.kept.project, editor.deformation, editor.grips()
        return self.kept.project, self._agreed, None

    def _ask(self) -> None:
        if self._jobs.unlisted(_LANE) or self.kept is None:
            return
        if self.kept.deforming and self._to_open is None and not (self._agreed or self._met):
            self._to_open = ""
        if (path := self._to_open) is not None:
            self._start("open_mesh", (path,), partial(self._opened, path))
        elif (request := self._request()) and (request != self._asked or not self._met):
            self._asked, self._met = request, False
            self._start("solve_mesh", request, partial(self._solved, request[1]))

    def _start(self, name: str, arguments: tuple[object, ...], then: Callable[[Any], None]) -> None:
        def failed(problem: str) -> None:
            self._complain(problem)
            self._met = True
            if opening:
                then(None)

        opening = name == "open_mesh"
        self._jobs.start(
            "Starting the solver" if opening or not self.editor else "",
            f"pipeline.mesh_solver:{name}",
            *(self._jobs.scratch(_LANE), *arguments),
            then=then,
            failed=failed,
            lane=_LANE,
            listed=False,
        )

    def _opened(self, path: str, new: Deformation | None) -> None:
        self._to_open = None if self._to_open == path else self._to_open
        self._met, self._asked = not path, None  # the creature is offered once
        if new and not (self._agreed and self._agreed.mesh.digest == new.mesh.digest):
            description = f"Opened {new.mesh.name}" if path or self._agreed else ""
            self._adopt(new)
            self._keep(description, new)

    def _solved(self, asked: Deformation, result: Shown | Deformation | None) -> None:
        if not self._agreed or self._agreed.mesh.digest != asked.mesh.digest:
            return
        if (editor := self.editor) is None:
            rest = np.fromfile(solver_file(self._jobs.scratch(_LANE), asked.mesh.digest, "rest"))
            self.editor = MeshEditor(self._agreed, rest.reshape(-1, 3), self._keep)
        elif isinstance(result, Deformation) and editor.deformation is asked:
            editor.show(result)
        elif isinstance(result, Shown):
            self._shown, self._shown_of, self._met = result, asked, result.settled
        self._ask()
