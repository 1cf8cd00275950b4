"""The open shot and what is selected in it, with its edits as steps of undo or as previews."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.project import contents
from hand_puppet_nodes.project.contents import Selection
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Actor, Constraint, ShotModel, Strip, Track, check, find

_LAPSE = 10.0  # seconds that a preview lasts, in case its client has gone


class Selector:
    def __init__(self, project: Project, clock: Callable[[], float]) -> None:
        self._project, self._clock = project, clock
        # The shot that it was made from, the edited shot, and when.
        self._preview: tuple[ShotModel, ShotModel, float] | None = None

    @property
    def selection(self) -> Selection:
        return self._project.catalogue.selection

    @property
    def shot(self) -> ShotModel:
        return self._project.work.shot(self.selection.shot)

    @property
    def dragged(self) -> ShotModel:
        """The shot with any preview."""
        shot, preview = self.shot, self._preview
        is_current = preview and preview[0] is shot and self._clock() < preview[2] + _LAPSE
        return preview[1] if preview and is_current else shot

    @property
    def selected(self) -> Actor | None:
        return contents.selected(self.shot, self.selection)

    @property
    def lead(self) -> Actor | None:
        return contents.lead(self.shot, self.selection)

    def actor(self, wanted: str = "") -> Actor:
        """The actor with this id or name, or else the selected one."""
        if wanted.strip():
            return find(self.shot.actors, wanted, "actor")
        if (actor := self.selected) is None:
            raise PuppetError("there is no character yet")
        return actor

    def character(self, wanted: str = "") -> Actor:
        """The character with this id or name, or else the lead."""
        actor = self.actor(wanted) if wanted.strip() else self.lead or self.actor()
        if actor.kind != "character":
            raise PuppetError(f"{actor.name} is a {actor.kind}; choose a character")
        return actor

    def track(self, wanted: str, actor: str = "") -> tuple[Actor, Track]:
        """A track by id or name, and its actor. By default, the selected strip's or the top one."""
        owners = {track.id: one for one in self.shot.actors for track in one.tracks}
        owner = owners.get(int(wanted)) if wanted.isdecimal() and not actor else None
        owner, strip = owner or self.actor(actor), self.selection.strip
        holding = [
            one for one in owner.tracks if not wanted and strip in {s.id for s in one.strips}
        ]
        return owner, find(holding or owner.tracks, wanted, "track")

    def strip(self, wanted: str, actor: str = "") -> tuple[Actor, Track, Strip]:
        """A strip by id or name, with its actor and track.

        The default is the selected strip or, if that is another actor's, the actor's last.
        """
        found = {s.id: (a, t, s) for a in self.shot.actors for t in a.tracks for s in t.strips}
        number = int(wanted) if wanted.isdecimal() else 0 if wanted else self.selection.strip
        if number in found and (not actor or found[number][0] is self.actor(actor)):
            return found[number]
        return found[find(self.actor(actor).strips, wanted, "strip").id]

    def constraint(self, wanted: int) -> tuple[Actor, Constraint]:
        found = {c.id: (actor, c) for actor in self.shot.actors for c in actor.constraints}
        if wanted not in found:
            raise PuppetError(f"no constraint {wanted}; there are {listing(found) or 'none'}")
        return found[wanted]

    def select(self, actor: Actor, strip: int | None = None) -> None:
        """Selects an actor and a strip. With no `strip`, the actor's selected one stays so."""
        was = self.selection
        lead = actor.id if actor.kind == "character" else self.lead.id if self.lead else 0
        strip = (was.strip if was.actor == actor.id else 0) if strip is None else strip
        self.note(actor=actor.id, lead=lead, strip=strip)

    def note(self, **changes: Any) -> None:
        self._project.note(selection=replace(self.selection, **changes))

    def edit(
        self, description: str, shot: ShotModel, preview: bool = False, merge: bool = False
    ) -> str:
        """Checks an edited shot, and makes it a step of undo, or only shows it as a `preview`."""
        self._preview = (self.shot, check(shot), self._clock()) if preview else None
        if not preview:
            self._project.edit(description, self._project.work.with_shot(check(shot)), merge)
        return description

    def edit_actor(
        self, description: str, actor: Actor, preview: bool = False, merge: bool = False
    ) -> str:
        return self.edit(description, edits.with_actor(self.shot, actor), preview, merge)

    def discard(self) -> None:
        self._preview = None
