"""The sculpture being worked on: its editor, its solver, and the recorder's copy, kept in step."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.deform.sculpture import FPS, Edit, Kept, Sculpture
from hand_puppet_nodes.deform.state import DeformState, Handle, Shown
from hand_puppet_nodes.deform.trial import TrialClock
from hand_puppet_nodes.errors import PuppetError, plainly
from hand_puppet_nodes.takes.mesh_worker import MeshWorker, Open, Post, Reply, Show, solver_file


class MeshDesk:
    """The solver gets one order at a time, made when it is free, so the newest wish wins."""

    def __init__(
        self, post: Post, send: Callable[[Edit], None], complain: Callable[[str], None]
    ) -> None:
        self._worker, self._send, self._complain = MeshWorker(post), send, complain
        self.kept: Kept | None = None
        self.editor: MeshEditor | None = None
        self.clock = TrialClock()
        self._agreed: Sculpture | None = None  # what the recorder has, or is about to hear
        self._edit, self._doing = "", ""
        self._to_open: Open | None = None
        self._asked: Show | None = None
        self._shown: Shown | None = None
        self._shown_of: Sculpture | None = None
        self._met = False  # whether that order needs no more work

    @property
    def wanted(self) -> bool:
        deforming = self.kept is not None and self.kept.deforming
        return deforming or self._to_open is not None or self._worker.busy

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
        if current and kept.sculpture and kept.sculpture != self._agreed:
            self._adopt(kept.sculpture)
        elif self._edit and kept.edit == self._edit and self._agreed and not kept.sculpture:
            self.editor = self._agreed = self._shown = self._asked = None
            self._met = False

    def open(self, path: str) -> None:
        self._to_open = Open(path)

    def require_editor(self) -> MeshEditor:
        if not (self.kept and self.kept.deforming):
            raise PuppetError("no mesh is on the stage; open one, or set 'mode' to deform")
        if self.editor is None or self._to_open:
            raise PuppetError("no mesh has been read yet; wait for it, or open another")
        return self.editor

    def step(self, seconds: float, close: float) -> None:
        if editor := self.editor:
            editor.advance(seconds)
            shown = self._shown if self._shown_of is editor.sculpture else None
            self.clock.step(editor, seconds, shown.miss <= close if shown else None)
        self._ask()

    def state(self) -> DeformState:
        if (editor := self.editor) is None:
            return DeformState(doing=self._doing)
        held = editor.holders.values()
        handles = [Handle(n, *place, n in held) for n, place in editor.handles().items()]
        trial = None if editor.sculpture.target is None else self.clock.trial
        settled = self._met and self._asked == self._order()
        shown = self._shown and replace(self._shown, settled=settled)
        timing = (editor.cursor / FPS, editor.playing)
        return DeformState(shown, self._doing, handles, editor.active, *timing, trial)

    def close(self) -> None:
        self._worker.close()

    def _adopt(self, sculpture: Sculpture) -> None:
        self._agreed = sculpture
        if self.editor and self.editor.sculpture.mesh.digest == sculpture.mesh.digest:
            with suppress(PuppetError):  # or else making a new editor will say what is wrong
                self.editor.show(sculpture)
                return
        self.editor = self._shown = self._asked = None

    def _keep(self, description: str, sculpture: Sculpture) -> None:
        self._agreed, self._edit = sculpture, secrets.token_hex(4)
        self._send(Edit(self._edit, description, sculpture))

    def _order(self) -> Show | None:
        if not (self.kept and self.kept.deforming and self._agreed):
            return None
        if editor := self.editor:
            return Show(self.kept.project, editor.sculpture, editor.grips())
        return Show(self.kept.project, self._agreed, None)

    def _ask(self) -> None:
        if self._worker.busy or self.kept is None:
            return
        if self.kept.deforming and not (self._agreed or self._to_open or self._met):
            self._to_open = Open("")
        if opening := self._to_open:
            self._doing = "Starting the solver"
            self._worker.ask(opening, partial(self._opened, opening))
        elif (order := self._order()) and (order != self._asked or not self._met):
            self._doing = self._doing if self.editor else "Starting the solver"
            self._asked, self._met = order, False
            self._worker.ask(order, partial(self._solved, order))

    def _opened(self, order: Open, reply: Reply) -> None:
        if self._goes_on(reply):
            return
        self._to_open = None if self._to_open is order else self._to_open
        self._met, self._asked = not order.path, None  # the creature is offered once
        if (new := reply.sculpture) and not (
            self._agreed and self._agreed.mesh.digest == new.mesh.digest
        ):
            description = f"Opened {new.mesh.name}" if order.path or self._agreed else ""
            self._adopt(new)
            self._keep(description, new)

    def _solved(self, order: Show, reply: Reply) -> None:
        if self._goes_on(reply):
            return
        self._met, editor, mesh = bool(reply.problem), self.editor, order.sculpture.mesh
        if self._met or not self._agreed or self._agreed.mesh.digest != mesh.digest:
            return
        if editor is None:
            try:
                with plainly():
                    rest = np.fromfile(solver_file(self._worker.folder, mesh.digest, "rest"))
                self.editor = MeshEditor(self._agreed, rest.reshape(-1, 3), self._keep)
            except PuppetError as error:
                self._met = True
                self._complain(str(error))
        elif reply.sculpture and editor.sculpture is order.sculpture:
            editor.show(reply.sculpture)
        elif reply.shown:
            self._shown, self._shown_of = reply.shown, order.sculpture
            self._met = reply.shown.settled
        self._ask()

    def _goes_on(self, reply: Reply) -> bool:
        self._doing = reply.doing
        if reply.problem:
            self._complain(reply.problem)
        return not reply.done
