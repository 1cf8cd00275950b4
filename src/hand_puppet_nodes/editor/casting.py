"""Keeping `ik_solver`'s character the same as the shot's lead.

The editor asks the solver for whichever character the stage needs. If the solver loads any other,
the user chose it, and the lead changes to that character.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.editor.selection import Selector
from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.formats.character import MANNEQUIN
from hand_puppet_nodes.jobs.queue import JobQueue
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.posing.anatomy import keys_carry_over
from hand_puppet_nodes.project.characters import is_copy, reachable, settings_for
from hand_puppet_nodes.project.contents import Work
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.runtime.requests import Requests
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Actor
from hand_puppet_nodes.shot.state import NodeSettings

SOLVER = "ik_solver"
_CHANGED = "Changed the character"


class Casting:
    def __init__(
        self, node: PuppetNode[Any], project: Project, selector: Selector, jobs: JobQueue
    ) -> None:
        self._project, self._selector, self._jobs = project, selector, jobs
        self._requests = Requests(node, self._give_up)
        self.rig: Rig | None = None  # the solver's
        self._cue: Cue | None = None  # the solver's newest
        self._asked: tuple[int, str] | None = None  # a rig that is on its way, and its file
        self._refused: int | None = None
        self._passing = False
        self._chosen = self._stand_in = project.catalogue.settings.get(SOLVER)
        if self._chosen:
            with suppress(PuppetError, TypeError, OSError):  # the solver will say what is wrong
                self._stand_in = reachable(project.store, self._chosen)

    @property
    def is_changing(self) -> bool:
        return bool(self._asked or self._passing)

    @property
    def settings(self) -> NodeSettings:
        """The settings that the steps start with. A missing character is replaced by its copy."""
        settings = self._project.catalogue.settings
        if self._stand_in and settings[SOLVER] == self._chosen:
            return {**settings, SOLVER: self._stand_in}
        return settings

    def files(self, rig: int) -> dict[str, str]:
        """The `character` and `roles` parameters that load this rig."""
        project = self._project
        if (own := project.catalogue.files.get(rig)) is None and self.rig and self.rig.id == rig:
            return {"character": self.rig.mesh.path, "roles": ""}
        return settings_for(project.store, rig, own)

    def note_files(self, rig: int, given: Mapping[str, object]) -> None:
        files = {name: str(given.get(name) or "") for name in ("character", "roles")}
        if not is_copy(files["character"]):
            self._project.note(files=self._project.catalogue.files | {rig: files})

    def is_choice(self, rig: Rig) -> bool:
        """Whether the user chose this rig, rather than the editor asking for it."""
        return not (self._asked and rig.mesh.path == self._asked[1])

    def hear_rig(self, rig: Rig) -> None:
        self._project.keep_rig(rig)
        is_first, self.rig, lead = self.rig is None, rig, self._selector.lead
        if self._asked and not self.is_choice(rig):
            wanted, self._asked = self._asked[0], None
            if rig.id != wanted:
                self._refused = wanted
                if lead and lead.rig == wanted:  # its file has been edited
                    self._choose(rig)
            return
        # A launch starts on the mannequin until the solver has heard of the project's character.
        named = (self._chosen or {}).get("character", MANNEQUIN)
        self._passing = is_first and rig.mesh.path == MANNEQUIN != named
        if not self._passing:
            self._choose(rig)

    def hear_cue(self, cue: Cue) -> None:
        self._cue = cue
        if self._passing and self.rig:
            self._passing = False
            if cue.chosen or not self._selector.lead:
                self._choose(self.rig)

    def follow(self, wanted: int | None) -> None:
        """Asks the solver for the `wanted` rig, unless it has that or is already changing."""
        if self.rig is None or wanted is None or self.is_changing:
            return
        if wanted == self.rig.id:
            self._refused = None
            self._keep_settings(self.rig)
        elif wanted != self._refused and self._can_be_found(wanted):
            self._asked = wanted, ""
            try:
                files = self.files(wanted)
            except PuppetError as error:
                self._give_up(str(error))
                return
            self._asked = wanted, files["character"]
            self._requests.set_parameters(SOLVER, files)

    def recast(self, description: str, work: Work, rig: Rig) -> None:
        """Changes the lead in `work` to this rig, and makes that the project's work."""
        project, shot, lead = self._project, self._selector.shot, self._selector.lead
        name = printable(Path(rig.name).stem)
        if lead is None:
            actor = Actor(project.new_id(), name, "character", rig.id)
            return project.amend(work.with_shot(edits.with_actor(shot, actor)))
        if lead.rig != rig.id:
            actor = edits.recast(lead, rig.id, lambda old: keys_carry_over(project.rig(old), rig))
            if re.fullmatch(
                rf"{re.escape(Path(project.rig(lead.rig).name).stem)}( \d+)?", lead.name
            ):
                others = [one.name for one in shot.actors if one is not lead]
                actor = replace(actor, name=edits.unused_name(name, others))
            work = work.with_shot(edits.with_actor(shot, actor))
        if (
            len(project.history.steps) == 1
            and lead.rig != rig.id
            and not (lead.tracks or work.corrections)
        ):
            return project.amend(work)  # there is nothing yet to go back to
        project.edit(description, work, merge=description == _CHANGED)
        return None

    def _choose(self, rig: Rig) -> None:
        """Makes the user's choice the lead, with any roles that were corrected on it before."""
        work = self._project.work
        if kept := next((one for one in work.corrections if one.original == rig.id), None):
            with suppress(PuppetError):
                corrected = self._project.rig(kept.rig)
                self.note_files(kept.rig, {"character": rig.mesh.path, "roles": kept.roles})
                rig = corrected
        self._refused = None
        self.recast(_CHANGED, work, rig)

    def _can_be_found(self, rig: int) -> bool:
        """Whether a rig can be loaded. A new rig's copy may not have been saved yet."""
        return rig in self._project.catalogue.files or rig in self._project.stored_rigs

    def _keep_settings(self, rig: Rig) -> None:
        """Stores the solver's settings, unless its character is only there to play a take."""
        cue, lead = self._cue, self._selector.lead
        if cue and cue.settings and cue.settings.get("character") == rig.mesh.path:
            self._cue = None
            self.note_files(rig.id, cue.settings)
            if lead and lead.rig == rig.id:
                self._project.keep_settings(SOLVER, cue.chosen)

    def _give_up(self, reason: str) -> None:
        self._refused, self._asked = self._asked and self._asked[0], None
        self._jobs.fail("Changing the character", reason)
