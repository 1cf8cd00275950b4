"""The open clip: what is wished of it, and what is shown while its worker catches up."""

import dataclasses
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import OUTPUT_SUFFIXES, user_path
from hand_puppet_nodes.jobs.job import Job
from hand_puppet_nodes.jobs.worker import scratch_folder
from hand_puppet_nodes.motion.open_clip import ClipResult, OpenClip
from hand_puppet_nodes.rig.description import Description, describe
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.takes.clip_playback import ClipPlayback, Reel, Reels
from hand_puppet_nodes.takes.clip_request import Shown, Source, Wish
from hand_puppet_nodes.takes.clip_verbs import (
    CONTACTS,
    PICTURE,
    Choices,
    ExportClip,
    Open,
    PlayClip,
)
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.kept_contacts import KeptContacts
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.timeline_record import unpack

_LANE = "clip"


class ClipDesk:
    """The newest wish wins, and one that fails leaves the clip as it was."""

    def __init__(self, project: Project, workshop: Workshop, wake: Callable[[], None]) -> None:
        """`wake` is called when the clip has changed."""
        self._project, self._workshop, self._wake = project, workshop, wake
        self._rig: Description | None = None
        self._wanted: Wish | None = None
        self._shown: tuple[Wish, ClipResult] | None = None
        self._asked = self._answered = 0
        self._problem = ""
        self.playback: ClipPlayback | None = None
        self._kept: dict[int, KeptContacts] = {}  # by opening: of what is wanted, and what is shown
        self._known = project.catalogue.contacts  # any other is the work of an undo

    @property
    def is_open(self) -> bool:
        return self._wanted is not None

    @property
    def choices(self) -> Choices:
        return self._wish().choices

    @property
    def source(self) -> Source | None:
        """Of what is shown."""
        return self._shown[0].source if self._shown else None

    def state(self) -> OpenClip:
        if (wish := self._wanted) is None:
            return OpenClip(revision=self._answered, problem=self._problem)
        shown, result = self._shown or (wish, None)
        working = self._answered < self._asked
        return OpenClip(
            "working" if working else "ready",
            self._answered,
            job.share if (job := self._workshop.unlisted(_LANE)) else 1.0,
            self._problem,
            shown.source.take.id if shown.source.take else None,
            dataclasses.asdict(wish.choices),
            result,
        )

    def hear_rig(self, rig: Rig) -> None:
        self._rig = describe(rig)
        if self._wanted and self._wanted.rig.id != rig.id:
            self._want(replace(self._wanted, rig=self._rig))

    def open(self, wish: Open) -> str:
        if self._rig is None:
            raise PuppetError("there is no character yet")
        if wish.path and wish.take:
            raise PuppetError("give a path or a take, not both")
        if wish.path:
            if not (path := user_path(wish.path, "path").absolute()).is_file():
                raise PuppetError(f"{path}: no such file")
            source = Source(str(path), path.name, None, self._asked)
        else:
            take = self._project.find(wish.take)
            source = Source(str(self._project.store.path), take.name, take, self._asked)
        shown = {
            n: one for n, one in self._kept.items() if self.source and n == self.source.opening
        }
        self._kept = shown | {source.opening: KeptContacts(self._project, source)}
        opened = Wish(source, wish.choices(), self._rig)
        self._want(opened if wish.spans() else self._with_kept_contacts(opened))
        return f"Opening {source.name} as revision {self._asked}"

    def adjust(self, choices: Choices) -> str:
        wish = self._wish()
        adjusted = replace(wish, choices=choices)
        if choices.contacts != wish.choices.contacts:
            self._keep_contacts(adjusted)  # at once, since the clip may be left before it is shown
        elif choices.clip != wish.choices.clip:
            adjusted = self._with_kept_contacts(adjusted)
        self._want(adjusted)
        return f"Adjusting {wish.source.name} as revision {self._asked}"

    def play(self, wish: PlayClip) -> str:
        name = self._wish().source.name
        if self.playback is None:
            raise PuppetError(f"{name} is still being opened")
        self.playback.paused = wish.paused
        if wish.at >= 0:
            self.playback.seek(wish.at)
        return f"{'Holding' if wish.paused else 'Playing'} {name}"

    def export(self, to: ExportClip) -> Job:
        wish = self._wish()
        source = wish.source
        if to.path:
            inputs = source.path, wish.rig.mesh.path, wish.choices.clip_roles
            output = self._workshop.checked_path(to.path, OUTPUT_SUFFIXES, *inputs)
        else:
            stem = source.name if source.take else Path(source.name).stem
            suffix = {"picture": PICTURE, "contacts": CONTACTS}.get(to.kind)
            name = " ".join(filter(None, (stem, wish.choices.clip, to.kind)))
            output = self._workshop.free_path(name, suffix or f".{wish.choices.format}")
        return self._workshop.start(
            f"Exporting {source.name}",
            "pipeline.clip_bench:write",
            *(wish, output, to),
            output=output,
            first=partial(self._require_saved, source),
            then=lambda summary: ": ".join(filter(None, (f"Exported {output}", summary))),
            lane=_LANE,
        )

    def make_timeline(self, fps: float) -> Job:
        wish = self._wish()
        return self._workshop.start(
            f"Putting {wish.source.name} on the timeline",
            "pipeline.clip_bench:timeline",
            *(wish, fps),
            first=partial(self._require_saved, wish.source),
            last=unpack,
            then=self._workshop.receive,
            lane=_LANE,
        )

    def collect(self) -> None:
        """Follows an undo of its contacts."""
        if self._known is not self._project.catalogue.contacts:
            self._known = self._project.catalogue.contacts
            if self._wanted and (kept := self._with_kept_contacts(self._wanted)) != self._wanted:
                self._want(kept)

    def close(self, problem: str = "") -> None:
        """Exports that were asked for are finished first."""
        if self._wanted is None:
            return
        self._wanted = self._shown = self.playback = None
        self._answered, self._problem = self._asked, problem
        self._workshop.release(_LANE)

    def stop(self) -> None:
        self._wake = lambda: None
        self.close()

    def _wish(self) -> Wish:
        if self._wanted is None:
            raise PuppetError("no clip is open; open one first")
        return self._wanted

    def _want(self, wish: Wish) -> None:
        self._wanted, self._asked = wish, self._asked + 1
        self._known = self._project.catalogue.contacts
        scratch = scratch_folder(self._workshop.scratch(_LANE))
        self._workshop.start(
            wish.source.name,
            "pipeline.clip_bench:show",
            *(wish, scratch),
            first=partial(self._require_saved, wish.source),
            last=partial(_with_reels, scratch, len(wish.rig.joints)),
            then=partial(self._take_over, self._asked, wish),
            failed=partial(self._fail, self._asked, wish),
            lane=_LANE,
            listed=False,
        )

    def _require_saved(self, source: Source) -> None:
        if source.take:
            self._project.require_saved(source.take)

    def _with_kept_contacts(self, wish: Wish) -> Wish:
        contacts = self._kept[wish.source.opening].get(wish.choices.clip)
        return replace(wish, choices=dataclasses.replace(wish.choices, contacts=contacts))

    def _were_given(self, wish: Wish) -> bool:
        """Whether its contacts came with the clip or from a file, and so have yet to be kept."""
        given, kept = wish.choices.spans(), self._with_kept_contacts(wish).choices.spans()
        return bool(wish.choices.contacts_file or (given and given != kept))

    def _keep_contacts(self, wish: Wish) -> None:
        clips = self._shown[1].clips if self._shown and self.source == wish.source else []
        self._kept[wish.source.opening].keep(wish.choices.clip, clips, wish.choices.spans())
        self._known = self._project.catalogue.contacts

    def _take_over(self, number: int, wish: Wish, result: tuple[Shown, Reels]) -> None:
        wanted, (shown, reels) = self._wish(), result
        # A contacts file is read once, and from then on its contacts are edited like any.
        read = partial(dataclasses.replace, contacts=shown.contacts, contacts_file="")
        if _contacts_of(wanted) == _contacts_of(wish):
            self._wanted = replace(wanted, choices=read(wanted.choices))
        before, held = self._shown, self.playback
        same = held and before and _clip_of(before[0]) == _clip_of(wish)
        place = (held.seconds, held.paused) if held and same else ()
        self.playback = ClipPlayback(reels, *place)
        self._shown = replace(wish, choices=read(wish.choices)), shown.result
        self._answered, self._problem = number, ""
        if _contacts_of(wanted) == _contacts_of(wish) and self._were_given(wish):
            self._keep_contacts(self._shown[0])
        self._wake()

    def _fail(self, number: int, wish: Wish, problem: str) -> None:
        # A dropped file is in the cache, which its owner does not know it by.
        for path in filter(
            None, (wish.source.path, wish.choices.contacts_file, wish.choices.clip_roles)
        ):
            problem = problem.replace(path, Path(path).name)
        if number == self._asked:
            self._fall_back(wish, problem)
            self._wake()

    def _fall_back(self, failed: Wish, problem: str) -> None:
        """To what is shown, unless that was made for another character."""
        is_new = not self._shown or _clip_of(self._shown[0]) != _clip_of(failed)
        if is_new and failed.choices.spans() and failed == self._with_kept_contacts(failed):
            # The contacts that were kept must not bar the way to their clip.
            self._want(replace(failed, choices=dataclasses.replace(failed.choices, contacts="{}")))
        elif self._shown and self._shown[0].rig.id == failed.rig.id:
            self._wanted, self._answered, self._problem = self._shown[0], self._asked, problem
            if not is_new and failed.choices.contacts != self._wanted.choices.contacts:
                self._keep_contacts(self._wanted)
        else:
            self.close(problem)


def _with_reels(scratch: Path, joints: int, shown: Shown) -> tuple[Shown, Reels]:
    with (scratch / "keyed").open("rb") as keyed, (scratch / "original").open("rb") as original:
        reels = (Reel(file, len(shown.times), joints) for file in (keyed, original))
        return shown, Reels(shown.result.rig, shown.times, *reels)


def _contacts_of(wish: Wish) -> tuple[str, str]:
    return wish.choices.contacts, wish.choices.contacts_file


def _clip_of(wish: Wish) -> tuple[Source, str]:
    return wish.source, wish.choices.clip
