"""An open project: its takes, keys and meshes, their undo, and saving all that as it changes."""

import shutil
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from hand_puppet_nodes.deform.sculpture import Sculpture
from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.files import MEGABYTE, make_folder, user_folder
from hand_puppet_nodes.formats.character import MANNEQUIN
from hand_puppet_nodes.motion.layers.stack import Stack
from hand_puppet_nodes.motion.open_clip import SpansByPart
from hand_puppet_nodes.motion.takes import KeyMark, Overview, Posed, Take, find_take
from hand_puppet_nodes.posing.anatomy import keys_carry_over
from hand_puppet_nodes.posing.timeline import EASED, Timeline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.saving import Saver
from hand_puppet_nodes.takes.cast import copied_rig, keep_character, reachable
from hand_puppet_nodes.takes.history import History, Step
from hand_puppet_nodes.takes.sculpture_record import load_sculptures, save_sculptures
from hand_puppet_nodes.takes.store import Catalogue, Chunk, Store, chunks_of, is_project
from hand_puppet_nodes.takes.tracks import Track

T = TypeVar("T")

MOST_TAKES, LONGEST_NAME = 2000, 200
_MOST_UNSAVED = 128 * MEGABYTE  # held for a disk that is full, in the hope of space


class Project:
    """Edits are made in memory, at once. A thread saves them, and keeps trying if it cannot."""

    def __init__(self, path: Path) -> None:
        self.store = Store(path)
        self._exists = path.exists() and not (path.is_file() and path.stat().st_size == 0)
        self._saved = self.catalogue = self.store.catalogue() if self._exists else Catalogue()
        if posed := self.catalogue.posed_on:  # a version 2 default project may name it only there
            settings = {"ik_solver": posed, **self.catalogue.settings}
            self.catalogue = replace(self.catalogue, settings=settings, posed_on={})
        self._character: Rig | None = None  # the user's
        self._saved_timelines = self.store.timelines() if self._exists else ()
        self.timelines: tuple[Timeline, ...] = ()
        self._show_timelines(self._saved_timelines)
        self._saved_sculptures = load_sculptures(self.store) if self._exists else ()
        self.sculptures = self._saved_sculptures  # the one in use is first
        self._history = History([self._take_step(*one) for one in self.catalogue.history])
        self._stepped = (0, "")
        self._chosen_files = self._stand_in = self.catalogue.settings.get("ik_solver")
        if self._chosen_files:
            with suppress(PuppetError, TypeError, OSError):  # ik_solver will say what is wrong
                self._stand_in = reachable(self.store, self._chosen_files)
        self._on_stage: Rig | None = None
        self._values: deque[tuple[int, Track[Any], Any]] = deque()
        self._rigs: deque[Rig] = deque()
        self._unsaved: list[Chunk] = []
        self.saver = Saver(self._save)

    @property
    def takes(self) -> list[Take]:
        return [take for take in self.catalogue.takes if take.state in ("whole", "recovered")]

    @property
    def stack(self) -> Stack:
        return self.catalogue.stack

    @property
    def sculpture(self) -> Sculpture | None:
        return self.sculptures[0] if self.sculptures else None

    @property
    def overflowing(self) -> bool:
        return sum(len(chunk.data) for chunk in self._unsaved) > _MOST_UNSAVED

    def overview(self) -> Overview:
        keys = self.timeline.marks if self.timeline else [KeyMark(0, 0.0, EASED, True)]
        undo, redo = (
            steps[-1].said(self._character) if steps else ""
            for steps in (self._history.done, self._history.undone)
        )
        settings = self.catalogue.settings
        if self._stand_in and settings["ik_solver"] == self._chosen_files:
            settings = {**settings, "ik_solver": self._stand_in}
        return Overview(
            str(self.store.path.resolve()),
            self.takes,
            settings,
            undo,
            redo=redo,
            keys=keys,
            stack=self.stack,
            stepped=self._stepped,
            posed=[
                Posed(one.rig.id, one.rig.name, len(one.keys), one is self.timeline)
                for one in self.timelines
            ],
            schemes=self.catalogue.schemes,
            corrections=self.catalogue.corrections,
        )

    def find(self, wanted: str) -> Take:
        return find_take(self.takes, wanted)

    def new_id(self) -> int:
        if len(self.takes) >= MOST_TAKES:
            raise PuppetError(f"a project holds at most {MOST_TAKES:,} takes; start another")
        self.catalogue = replace(self.catalogue, next_id=self.catalogue.next_id + 1)
        return self.catalogue.next_id - 1

    def append(self, take: int, track: Track[T], value: T) -> None:
        self._values.append((take, track, value))

    def keep_character(self, rig: Rig) -> None:
        self._rigs.append(rig)
        self._on_stage = rig

    def choose_character(self, rig: Rig) -> None:
        """`timeline` becomes its own, or else the newest whose keys carry over to it."""
        # A launch starts on the mannequin until the solver has heard of the project's character.
        named = (self._chosen_files or {}).get("character", MANNEQUIN)
        passing = self._character is None and rig.mesh.path == MANNEQUIN != named
        self._character, timelines = rig, self.timelines
        self._show_timelines(timelines)
        self.timelines = timelines if passing else self.timelines

    def keep_settings(self, node: str, values: Mapping[str, Any]) -> None:
        settings = self.catalogue.settings
        if (merged := {**settings.get(node, {}), **values}) != settings.get(node, {}):
            self.catalogue = replace(self.catalogue, settings={**settings, node: merged})

    def put(self, take: Take) -> None:
        """A new take is a step of undo, from when it begins and again when it ends."""
        history, was = self._history, self._take(take.id)
        if was is None or was.state == "recording":
            history.done = [one for one in history.done if not _is_about(one, take)]
            if take.state != "deleted":
                verb = "Recorded" if take.hands == take.id else "Solved" if take.hands else "Made"
                history.add(self._take_step(f"{verb} {take.name}", replace(take, state="deleted")))
        self._list(take)
        self._keep_history()

    def rename(self, take: Take, name: str) -> str:
        if not 0 < len(name := printable(name).strip()) <= LONGEST_NAME:
            raise PuppetError(f"a take's name must have 1 to {LONGEST_NAME} characters")
        return self._edit(f"Renamed {take.name} to {name}", take, name=name)

    def trim(self, take: Take, start: float, end: float) -> str:
        end = take.duration if end > take.duration - 0.001 else end
        if start >= end:
            raise PuppetError(
                f"start must come before end, within the take's {take.duration:.2f} s"
            )
        trim = None if (start, end) == (0, take.duration) else (start, end)
        return self._edit(f"Trimmed {take.name} to {start:.2f}-{end:.2f} s", take, trim=trim)

    def delete(self, take: Take) -> str:
        return self._edit(f"Deleted {take.name}", take, state="deleted")

    def set_timeline(self, description: str, timeline: Timeline) -> None:
        """It takes the place of its own character's keys, and of no other's."""
        read, rig = lambda: self.timelines, timeline.rig
        self.remember(Step(description, self.timelines, read, self._show_timelines, rig))
        self._show_timelines((timeline, *(one for one in self.timelines if one.rig.id != rig.id)))

    def set_sculpture(self, description: str, sculpture: Sculpture) -> None:
        """Another mesh is opened beside those that are kept; one of those, as it was left."""
        kept = {one.mesh.digest: one for one in self.sculptures}
        if (earlier := kept.pop(sculpture.mesh.digest, None)) and earlier is not self.sculpture:
            sculpture = earlier
        self.set_sculptures(description, (sculpture, *kept.values()))

    def set_sculptures(self, description: str, sculptures: tuple[Sculpture, ...]) -> None:
        """With no description, it is the sample that stands in for none, and no step of undo."""
        if description:
            write = partial(setattr, self, "sculptures")
            self.remember(Step(description, self.sculptures, lambda: self.sculptures, write))
        self.sculptures = sculptures

    def set_stack(self, description: str, stack: Stack, amend: bool = False) -> None:
        self._change(description, "stack", stack, amend)

    def set_contacts(self, description: str, edited: dict[str, SpansByPart]) -> None:
        before = self.catalogue.contacts
        if (contacts := {key: one for key, one in (before | edited).items() if one}) != before:
            self._change(description, "contacts", contacts)

    def remember(self, step: Step, amend: bool = False) -> None:
        self._history.add(step, amend)
        self._keep_history()

    def undo(self) -> str:
        return self._step("Undone", self._history.undo)

    def redo(self) -> str:
        return self._step("Redone", self._history.redo)

    def require_saved(self, take: Take) -> None:
        """Waits for the disk, so it is for a worker to call."""
        self.saver.save_now()
        if any(chunk.take in (take.id, take.hands) for chunk in self._unsaved):
            raise PuppetError(self.saver.problem)

    def close(self) -> None:
        """Undo ends here, and deleted takes give their space back."""
        self.catalogue = replace(self.catalogue, takes=self.takes, history=[])
        self.saver.stop()
        if self.saver.problem:
            unsaved = self._unsaved or self.timelines != self._saved_timelines
            unsaved = unsaved or self.sculptures is not self._saved_sculptures
            raise PuppetError(self.saver.problem + (self._rescue() if unsaved else ""))
        character = self.catalogue.settings.get("ik_solver", {}).get("character", "mannequin")
        posed = [one.rig.id for one in self.timelines]
        self.store.purge(self.takes, character, *posed, copied_rig(self.store, character))

    def _rescue(self) -> str:
        """What could not be saved goes to a copy of the project, wherever there is room."""
        name = f"{self.store.path.stem}-rescued-{time.strftime('%Y%m%d-%H%M%S')}.puppet"
        for folder in (user_folder("data"), Path(tempfile.gettempdir())):
            copy, takes = Store(folder / name), self.takes
            try:
                make_folder(folder)
                if is_project(self.store.path):
                    shutil.copyfile(self.store.path, copy.path)
                else:  # it was moved away, with all that had been saved
                    takes = [t for t in takes if any(c.take == t.id for c in self._unsaved)]
                    copy.create()
                copy.save(self._unsaved, replace(self.catalogue, takes=takes))
                copy.save_timeline(*self.timelines)
                save_sculptures(copy, self.sculptures)
                if self._on_stage:
                    keep_character(copy, self._on_stage)
            except (PuppetError, OSError):
                with suppress(OSError):
                    copy.path.unlink()
            else:
                return f"; what was unsaved is in {copy.path}"
        return "; what was unsaved is lost"

    def _take(self, number: int) -> Take | None:
        return next((take for take in self.catalogue.takes if take.id == number), None)

    def _list(self, take: Take) -> None:
        others = [other for other in self.catalogue.takes if other.id != take.id]
        self.catalogue = replace(self.catalogue, takes=sorted([*others, take], key=lambda t: t.id))

    def _take_step(self, description: str, before: Take) -> Step:
        return Step(description, before, lambda: self._take(before.id) or before, self._list)

    def _edit(self, description: str, take: Take, **changes: Any) -> str:
        self._list(replace(take, **changes))
        self.remember(self._take_step(description, take))
        return description

    def _change(self, description: str, field: str, value: object, amend: bool = False) -> None:
        def read() -> object:
            return getattr(self.catalogue, field)

        def write(value: Any) -> None:
            self.catalogue = replace(self.catalogue, **{field: value})

        self.remember(Step(description, read(), read, write), amend)
        write(value)

    def _show_timelines(self, timelines: tuple[Timeline, ...]) -> None:
        """The one that is shown goes first, where an export with no graph finds it."""
        rig = self._character
        own = [one for one in timelines if rig is None or one.rig.id == rig.id]
        fitting = own or [one for one in timelines if rig and keys_carry_over(one.rig, rig)]
        self.timeline: Timeline | None = fitting[0] if fitting else None
        self.timelines = tuple(sorted(timelines, key=lambda one: one is not self.timeline))

    def _step(self, done: str, move: Callable[[], Step]) -> str:
        self._stepped = self._stepped[0] + 1, f"{done}: {move().said(self._character)}"
        self._keep_history()
        return self._stepped[1]

    def _keep_history(self) -> None:
        """After a crash, undo goes back through takes as far as the last step of another kind.

        Beyond that it only brings back deleted takes, which would otherwise be lost.
        """
        deleted = {take.id for take in self.catalogue.takes if take.state == "deleted"}
        history, unbroken = [], True
        for step in reversed(self._history.done):
            if not isinstance(take := step.before, Take):
                unbroken = False
            elif unbroken or take.id in deleted:
                history.append((step.description, take))
                deleted.discard(take.id)
        self.catalogue = replace(self.catalogue, history=history[::-1])

    def _save(self) -> None:
        catalogue = self.catalogue  # first, so that it never lists more than the chunks hold
        tracks = defaultdict(list)
        for _ in range(len(self._values)):
            take, track, value = self._values.popleft()
            tracks[take, track].append(value)
        for (take, track), values in tracks.items():
            self._unsaved += chunks_of(take, track, values)
        if not self._exists:
            self.store.create()
            self._exists = True
        if self._unsaved or catalogue is not self._saved:
            self.store.save(self._unsaved, catalogue)
            self._unsaved, self._saved = [], catalogue
        if (timelines := self.timelines) != self._saved_timelines:
            self.store.save_timeline(*timelines)
            self._saved_timelines = timelines
        while self._rigs:
            keep_character(self.store, self._rigs[0])
            self._rigs.popleft()
        if (sculptures := self.sculptures) is not self._saved_sculptures:
            save_sculptures(self.store, sculptures)
            self._saved_sculptures = sculptures


def _is_about(step: Step, take: Take) -> bool:
    return isinstance(step.before, Take) and step.before.id == take.id
