"""Corrected roles: the project keeps them for each character, and each is a step of undo."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import MANNEQUIN, load_character
from hand_puppet_nodes.graph.requests import Requests
from hand_puppet_nodes.graph.screening import Screening
from hand_puppet_nodes.motion.takes import Correction
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.runtime.node import PuppetNode
from hand_puppet_nodes.settings import Settings, setting
from hand_puppet_nodes.takes.cast import corrected_settings, model_of
from hand_puppet_nodes.takes.history import Step
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.role_review import picks_of, written_out

_SOLVER = "ik_solver"


@dataclass(frozen=True)
class CorrectRoles(Settings):
    roles: str = setting("", "A role map's file or text; empty for the roles that are found.")


class RoleServices:
    def __init__(self, node: PuppetNode[Any], project: Project, screening: Screening) -> None:
        self._project, self._screening = project, screening
        self._requests = Requests(
            node, lambda why: node.complain(f"The roles are as before: {why}")
        )
        self._rig: Rig | None = None  # the user's, even while another has the stage
        self._originals = {one.rig: one.original for one in self._project.catalogue.corrections}
        self._due: Correction | None = None  # from an undo, until the character is back on stage
        node.offer(self)

    def hear_rig(self, rig: Rig) -> None:
        """A character that is opened again gets its correction back."""
        if self._screening.characters.borrowed:
            return
        self._rig, kept, due, self._due = rig, self._kept(rig.id), self._due, None
        if due:
            self._use(due)
        if kept and kept.rig != rig.id:
            self._use(kept)

    @command("correct_roles")
    def _correct(self, arguments: CorrectRoles) -> str:
        """Gives the character [these roles](roles.md) as one step of undo, and keeps them in the
        project. `roles` is a role map's file or text, or empty for the roles that are found."""
        if (rig := self._rig) is None or rig.mesh.path == MANNEQUIN:
            raise PuppetError("open a character first; the mannequin's roles are fixed")
        if self._screening.recording:
            raise PuppetError("a take is being recorded; stop it first")
        if self._screening.characters.borrowed:
            raise PuppetError("a take or the layers have another character on stage; stop first")
        source = model_of(self._project.store, rig.id, rig.mesh.path)
        corrected = load_character(source, arguments.roles or written_out({}))
        if corrected.rig.mesh.carried.keys().isdisjoint(rig.mesh.carried):
            raise PuppetError("those are the roles of another character in its file; open that one")
        original = self._originals.setdefault(rig.id, rig.id)
        cue = self._screening.characters.stages.get(_SOLVER)
        given = (cue.settings or {}).get("roles", "") if cue else ""
        kept = self._kept(original)
        before = kept if kept and kept.rig == rig.id else Correction(original, rig.id, given)
        written = written_out(picks_of(corrected.scene, arguments.roles))
        self._screening.keys.settle()
        done = f"Corrected the roles of {rig.name}"
        self._project.remember(Step(done, before, lambda: self._kept(original), self._keep))
        self._keep(Correction(original, corrected.rig.id, written))
        return done

    def _kept(self, original: int) -> Correction | None:
        corrections = self._project.catalogue.corrections
        return next((one for one in corrections if one.original == original), None)

    def _keep(self, correction: Correction) -> None:
        catalogue = self._project.catalogue
        # One that was made from this very rig would take it off the stage again.
        gone = (correction.original, correction.rig)
        others = [one for one in catalogue.corrections if one.original not in gone]
        self._project.catalogue = replace(catalogue, corrections=[*others, correction])
        self._originals[correction.rig] = correction.original
        if self._screening.characters.borrowed:
            self._due = correction
        else:
            self._use(correction)

    def _use(self, correction: Correction) -> None:
        if (rig := self._rig) and self._originals.get(rig.id, rig.id) == correction.original:
            files = corrected_settings(self._project.store, rig, correction)
            self._requests.set_parameters(_SOLVER, files)
