"""The open clip, which a job retargets and reduces to keys whenever its settings change.

The last result stays on the stage until the next arrives. The newest request wins, and one that
fails leaves the clip as it was.
"""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from hand_puppet_nodes.editor.selection import Selector
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.jobs.job import Job
from hand_puppet_nodes.jobs.queue import JobQueue
from hand_puppet_nodes.project.clip_files import content_of, fingerprint, path_of
from hand_puppet_nodes.project.clip_request import Choices, ClipRequest, Reduced
from hand_puppet_nodes.project.contents import OpenClip, Work
from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.shot.model import ClipSource, StoredFile, Strip
from hand_puppet_nodes.shot.sources import Need, Samples
from hand_puppet_nodes.shot.state import ClipResult, ClipState, SpansByPart
from hand_puppet_nodes.shot.takes import Take

LANE = "clip"  # the job lane, whose worker caches what it has read


@dataclass(frozen=True, eq=False)
class Shown:
    """The result that is on the stage, with the request that gave it."""

    request: ClipRequest
    result: ClipResult
    strip: Strip
    keyed: Samples
    original: Samples


class ClipPreview:
    def __init__(self, project: Project, selector: Selector, jobs: JobQueue) -> None:
        self._project, self._selector, self._jobs = project, selector, jobs
        self.shown: Shown | None = None
        self._asked: ClipRequest | None = None
        self._revision = self._answered = 0
        self._problem, self._is_another = "", False
        self._before: tuple[str, Work, bool] | None = None  # an edit that has yet to succeed
        self._fingerprints: dict[str, str] = {}

    @property
    def is_open(self) -> bool:
        return self._selector.selection.clip_is_open and self._project.work.clip is not None

    @property
    def take(self) -> Take | None:
        return self.shown.request.take if self.shown else None

    @property
    def span(self) -> tuple[float, float]:
        return (self.shown.strip.start, self.shown.strip.end) if self.shown else (0.0, 0.0)

    @property
    def assets(self) -> dict[Need, Samples]:
        shown = self.shown
        return {Need(shown.strip.source, shown.result.rig, False): shown.keyed} if shown else {}

    def request(self) -> ClipRequest:
        work = self._project.work
        if not (self.is_open and work.clip):
            raise PuppetError("no clip is open; open one first")
        take = None if work.clip.take is None else work.take(work.clip.take)
        choices = Choices().updated(work.clip.settings)
        return ClipRequest(work.clip.file, take, choices, self._selector.character().rig)

    def source_strip(self) -> Strip | None:
        """A strip of the clip that is shown, with every frame rather than its keys."""
        if (shown := self.shown) is None:
            return None
        if take := shown.request.take:
            return take.strip(0, shown.strip.start)
        return replace(shown.strip, source=shown.request.source())

    def state(self) -> ClipState:
        if (asked := self._asked) is None:
            return ClipState(revision=self._answered, problem=self._problem)
        job, shown = self._jobs.unlisted(LANE), self.shown
        working, take = self._answered < self._revision, (shown.request if shown else asked).take
        return ClipState(
            "working" if working else "ready",
            self._answered,
            (job.share if job else 0.0) if working else 1.0,
            self._problem,
            take.id if take else None,
            asdict(asked.choices),
            shown.result if shown else None,
        )

    def open(self, file: StoredFile | None, take: Take | None, choices: Choices) -> str:
        request = ClipRequest(file, take, choices, self._selector.character().rig)
        if file:
            self._project.keep_blob(file.key, partial(content_of, file))
        if not choices.spans():
            request = self._with_kept_contacts(request)
        self._edit(f"Opened {request.name}", request, keeps_contacts=bool(choices.spans()))
        self._is_another = True
        return f"Opening {request.name} as revision {self._revision}"

    def adjust(self, choices: Choices) -> str:
        was = self.request()
        request, is_contacts = (
            replace(was, choices=choices),
            choices.contacts != was.choices.contacts,
        )
        if is_contacts or choices.contacts_file:
            self._edit(f"Edited the contacts of {was.name}", request, keeps_contacts=is_contacts)
        else:
            request = (
                self._with_kept_contacts(request) if choices.clip != was.choices.clip else request
            )
            self._edit(f"Adjusted {was.name}", request, merge=True)
        return f"Adjusting {was.name} as revision {self._revision}"

    def close(self, problem: str = "") -> None:
        """Closes the clip. Exports that were already asked for still finish."""
        self._selector.note(clip_is_open=False)
        if self._asked:
            self._asked = self.shown = self._before = None
            self._answered, self._problem = self._revision, problem
            self._jobs.release(LANE)

    def follow(self) -> bool:
        """Asks for the clip again if the project has changed.

        Returns whether a new clip arrived.
        """
        if not self.is_open:
            self.close()
        elif self._selector.lead:
            try:
                if (request := self.request()) != self._asked:
                    self._ask(request)
            except PuppetError as error:  # its take has been deleted
                self.close(str(error))
        has_come = self._is_another and self._answered == self._revision and bool(self.shown)
        self._is_another &= not has_come
        return has_come

    def start(self, title: str, function: str, *arguments: object, **how: Any) -> Job:
        """Starts a job that calls a function of `pipeline.open_clip`, in the clip's own worker."""
        project, job = self._project, f"pipeline.open_clip:{function}"
        first = project.require_saved
        return self._jobs.start(
            title, job, project.store, *arguments, first=first, lane=LANE, **how
        )

    def _edit(
        self,
        description: str,
        request: ClipRequest,
        keeps_contacts: bool = False,
        merge: bool = False,
    ) -> None:
        work = self._project.work
        is_same = self._before and self._before[0] == description and merge
        self._before = self._before if is_same else (description, work, self.is_open)
        self._selector.note(clip_is_open=True)
        self._project.edit(description, self._holding(request, keeps_contacts), merge)
        self._ask(request)

    def _holding(self, request: ClipRequest, keeps_contacts: bool) -> Work:
        """The work with this request as its open clip, and with its contacts if those are kept."""
        work, take = self._project.work, request.take
        clip = OpenClip(request.file, take.id if take else None, asdict(request.choices))
        if not keeps_contacts:
            return replace(work, clip=clip)
        # The first of a file's clips is also the one that opens when none is named.
        shown = self.shown if self.shown and self.shown.request.file == request.file else None
        first = ["", *(shown.result.clips[:1] if shown else ())]
        names = first if request.choices.clip in first else [request.choices.clip]
        spans = _shifted(request.choices.spans(), take.kept[0] if take else 0.0)
        contacts = work.contacts | {f"{self._key(request)}/{name}": spans for name in names}
        return replace(work, clip=clip, contacts={key: one for key, one in contacts.items() if one})

    def _key(self, request: ClipRequest) -> str:
        """The key for a clip's edited contacts.

        A file goes by content, since each drop moves it.
        """
        if not (file := request.file):
            return f"take {request.take and request.take.id}"
        if file.key not in self._fingerprints:
            self._fingerprints[file.key] = fingerprint(path_of(self._project.store, file))
        return self._fingerprints[file.key]

    def _with_kept_contacts(self, request: ClipRequest) -> ClipRequest:
        """The request with the project's edited contacts. A take's are stored in untrimmed time."""
        kept = self._project.work.contacts.get(f"{self._key(request)}/{request.choices.clip}", {})
        spans = _shifted(kept, -request.take.kept[0] if request.take else 0.0)
        return request.choosing(contacts=msgspec.json.encode(spans).decode())

    def _ask(self, request: ClipRequest) -> None:
        self._is_another |= not (self.shown and request.is_same_clip(self.shown.request))
        self._asked, self._revision = request, self._revision + 1
        then, failed = (partial(act, self._revision, request) for act in (self._show, self._fail))
        known = self.shown.request if self.shown else None
        self.start(
            "", "show", request, known, then=partial(then, self.shown), failed=failed, listed=False
        )

    def _show(
        self, revision: int, request: ClipRequest, known: Shown | None, made: Reduced
    ) -> None:
        if revision <= self._answered:
            return
        if revision == self._revision:
            if request.choices.contacts_file:  # read once; its contacts can then be edited
                self._asked = request = request.choosing(contacts=made.contacts, contacts_file="")
                self._project.amend(self._holding(request, keeps_contacts=True))
            self._before = None
        source = ClipSource(StoredFile(request.name, f"{revision:x}"))
        start, seconds = (
            max(request.take.place_in_shot, 0.0) if request.take else 0.0,
            made.result.duration,
        )
        strip = Strip(0, request.name, source, seconds, 0.0, max(seconds, 0.001), start)
        original = made.original or cast(Shown, known).original
        self.shown = Shown(request, made.result, strip, made.keyed, original)
        self._answered, self._problem = revision, ""

    def _fail(self, revision: int, request: ClipRequest, problem: str) -> None:
        if revision != self._revision or self._asked is None:
            return
        project, is_new = (
            self._project,
            not (self.shown and request.is_same_clip(self.shown.request)),
        )
        if is_new and request.choices.spans() and request == self._with_kept_contacts(request):
            # Stored contacts that no longer fit must not stop their clip from opening.
            project.amend(
                self._holding(bare := request.choosing(contacts="{}"), keeps_contacts=False)
            )
            self._ask(bare)
            return
        before, self._before = self._before, None
        if before:
            work = replace(project.work, clip=before[1].clip, contacts=before[1].contacts)
            project.edit(before[0], work, merge=True)
        if not (before and before[2] and self.shown and self.shown.request.rig == request.rig):
            self.close(problem)
            return
        self._asked, self._answered, self._problem = self.shown.request, revision, problem
        self._is_another = False


def _shifted(spans: SpansByPart, by: float) -> SpansByPart:
    if not by:
        return spans
    return {
        part: [(max(round(a + by, 9), 0.0), round(b + by, 9)) for a, b in some if b + by >= 0]
        for part, some in spans.items()
    }
