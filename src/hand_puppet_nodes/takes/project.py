"""An open project: its takes and its timeline, their undo, and saving all that as it changes."""

import shutil
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from hand_puppet_nodes.animation.layers.stack import Stack
from hand_puppet_nodes.animation.takes import KeyMark, Overview, Take, find_take
from hand_puppet_nodes.deform.sculpture import Sculpture
from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.files import MEGABYTE, make_folder, user_folder
from hand_puppet_nodes.posing.timeline import EASED, Timeline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.saving import Saver
from hand_puppet_nodes.takes.cast import keep_character, reachable
from hand_puppet_nodes.takes.sculpture_record import load_sculpture, save_sculpture
from hand_puppet_nodes.takes.store import Catalogue, Chunk, Store, chunks_of, is_project
from hand_puppet_nodes.takes.tracks import Track

T = TypeVar("T")
_Step = tuple[str, Take | Stack | Timeline | Sculpture | None]  # an edit, and what to put back

MOST_TAKES, LONGEST_NAME = 2000, 200
_MOST_UNSAVED = 128 * MEGABYTE  # held for a disk that is full, in the hope of space


class Project:
    """Edits are made in memory, at once. A thread saves them, and keeps trying if it cannot."""

    def __init__(self, path: Path, with_settings: bool = True, posing: bool = False) -> None:
        """Without its settings, it still brings back the character that was being posed."""
        self.store = Store(path)
        self._exists = path.exists() and not (path.is_file() and path.stat().st_size == 0)
        self._saved = self.catalogue = self.store.catalogue() if self._exists else Catalogue()
        if not with_settings:
            posed = self.catalogue.posed_on if posing else {}
            self.catalogue = replace(self.catalogue, settings={"ik_solver": posed} if posed else {})
        self._saved_timeline = self.timeline = self.store.timeline() if self._exists else None
        self.sculpture = load_sculpture(self.store) if self._exists else None
        self._saved_sculpture = self.sculpture
        self._done: list[_Step] = [*self.catalogue.history]
        self._undone: list[_Step] = []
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
    def overflowing(self) -> bool:
        return sum(len(chunk.data) for chunk in self._unsaved) > _MOST_UNSAVED

    def overview(self) -> Overview:
        keys = self.timeline.marks if self.timeline else [KeyMark(0, 0.0, EASED, True)]
        undo, redo = (steps[-1][0] if steps else "" for steps in (self._done, self._undone))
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

    def keep_settings(self, node: str, values: Mapping[str, Any]) -> None:
        settings = self.catalogue.settings
        if (merged := {**settings.get(node, {}), **values}) != settings.get(node, {}):
            self.catalogue = replace(self.catalogue, settings={**settings, node: merged})

    def put(self, take: Take) -> None:
        others = [other for other in self.catalogue.takes if other.id != take.id]
        self.catalogue = replace(self.catalogue, takes=sorted([*others, take], key=lambda t: t.id))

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
        self._remember((description, self.timeline))
        self.timeline, character = timeline, timeline.rig.mesh.path
        files = self.catalogue.settings.get("ik_solver", {})
        roles = str(files.get("roles") or "") if files.get("character") == character else ""
        self.catalogue = replace(self.catalogue, posed_on={"character": character, "roles": roles})

    def set_sculpture(self, description: str, sculpture: Sculpture) -> None:
        if self.sculpture:
            self._remember((description, self.sculpture))
        self.sculpture = sculpture

    def set_stack(self, description: str, stack: Stack, amend: bool = False) -> None:
        """To `amend` is to go on with the last edit, if that was the same."""
        if not (amend and self._done and self._done[-1][0] == description and not self._undone):
            self._remember((description, self.stack))
        self.catalogue = replace(self.catalogue, stack=stack)

    def undo(self) -> str:
        return f"Undone: {self._step(self._done, self._undone, 'undo')}"

    def redo(self) -> str:
        return f"Redone: {self._step(self._undone, self._done, 'redo')}"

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
            unsaved = self._unsaved or self.timeline is not self._saved_timeline
            unsaved = unsaved or self.sculpture is not self._saved_sculpture
            raise PuppetError(self.saver.problem + (self._rescue() if unsaved else ""))
        character = self.catalogue.settings.get("ik_solver", {}).get("character", "mannequin")
        self.store.purge(self.takes, character, self.timeline.rig.id if self.timeline else None)

    def _rescue(self) -> str:
        """What could not be saved goes to a copy of the project, wherever there is room."""
        name = f"{self.store.path.stem}-rescued-{time.strftime('%Y%m%d-%H%M%S')}.puppet"
        for folder in (user_folder("XDG_DATA_HOME", ".local/share"), Path(tempfile.gettempdir())):
            copy, takes = Store(folder / name), self.takes
            try:
                make_folder(folder)
                if is_project(self.store.path):
                    shutil.copyfile(self.store.path, copy.path)
                else:  # it was moved away, with all that had been saved
                    takes = [t for t in takes if any(c.take == t.id for c in self._unsaved)]
                    copy.create()
                copy.save(self._unsaved, replace(self.catalogue, takes=takes))
                copy.save_timeline(self.timeline)
                save_sculpture(copy, self.sculpture)
                if self._on_stage:
                    keep_character(copy, self._on_stage)
            except (PuppetError, OSError):
                with suppress(OSError):
                    copy.path.unlink()
            else:
                return f"; what was unsaved is in {copy.path}"
        return "; what was unsaved is lost"

    def _edit(self, description: str, take: Take, **changes: Any) -> str:
        self._remember((description, take))
        self.put(replace(take, **changes))
        return description

    def _remember(self, step: _Step) -> None:
        self._done, self._undone = [*self._done[-MOST_TAKES:], step], []
        self._keep_history()

    def _step(self, source: list[_Step], target: list[_Step], verb: str) -> str:
        if not source:
            raise PuppetError(f"there is nothing to {verb}")
        edit, state = source.pop()
        if isinstance(state, Take):
            present = next((take for take in self.catalogue.takes if take.id == state.id), state)
            target.append((edit, present))
            self.put(state)
        elif isinstance(state, Sculpture):
            target.append((edit, self.sculpture))
            self.sculpture = state
        elif isinstance(state, Stack):
            target.append((edit, self.stack))
            self.catalogue = replace(self.catalogue, stack=state)
        else:
            target.append((edit, self.timeline))
            self.timeline = state
        self._keep_history()
        return edit

    def _keep_history(self) -> None:
        """A take's edits can be undone after a crash too, or a deleted one would be lost."""
        history = [(edit, state) for edit, state in self._done if isinstance(state, Take)]
        self.catalogue = replace(self.catalogue, history=history)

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
        if (timeline := self.timeline) is not self._saved_timeline:
            self.store.save_timeline(timeline)
            self._saved_timeline = timeline
        while self._rigs:
            keep_character(self.store, self._rigs[0])
            self._rigs.popleft()
        if (sculpture := self.sculpture) is not self._saved_sculpture:
            save_sculpture(self.store, sculpture)
            self._saved_sculpture = sculpture
