"""An open project. Edits are made in memory, at once; a thread saves them, and keeps trying."""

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

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.files import MEGABYTE, make_folder, user_folder
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import keep_character, stored_ids, stored_rig
from hand_puppet_nodes.project.chunks import Stream
from hand_puppet_nodes.project.contents import Catalogue, Recording, Work
from hand_puppet_nodes.project.history import History
from hand_puppet_nodes.project.keys import pack, read_keys
from hand_puppet_nodes.project.purging import purge
from hand_puppet_nodes.project.store import Chunk, Store, chunks_of, is_project
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.saving import Saver
from hand_puppet_nodes.shot.model import KeysSource
from hand_puppet_nodes.shot.rigs import CAMERA, rigid_rig
from hand_puppet_nodes.shot.takes import MOST_TAKES

T = TypeVar("T")

_MOST_UNSAVED = 128 * MEGABYTE  # held for a disk that is full, in the hope of space


class Project:
    """The editor's view of a project: its history and catalogue, and what is yet to be saved."""

    def __init__(self, path: Path) -> None:
        self.store = Store(path)
        self._exists = path.exists() and not (path.is_file() and path.stat().st_size == 0)
        # One value, so that the thread never sees half of a change.
        self._state = self.store.load() if self._exists else (Catalogue(), History())
        self._saved_steps = tuple(one for one in self.history.steps if one.is_stored)
        self._saved = self._state if self.history.present.is_stored else None
        self.edits = self.saved_edits = 0  # how many have been made, undone or redone
        self.stepped = (0, "")
        self.stored_rigs: set[int] = set(stored_ids(self.store) if self._exists else ())
        self._rigs: dict[int, Rig] = {CAMERA.id: CAMERA}
        actors = [actor for shot in self.work.shots for actor in shot.actors]
        self._lost = {rig for a in actors for rig in (a.rig, *dict(a.former))} - self.stored_rigs
        self._timelines: dict[KeysSource, Timeline] = {}
        self._known: set[str] = set()  # blobs that have been queued
        self._new_rigs: deque[Rig] = deque()
        self._new_blobs: deque[tuple[str, Callable[[], bytes]]] = deque()
        self._values: deque[tuple[int, Stream[Any], Any]] = deque()
        self._chunks: list[Chunk] = []
        self._blobs: dict[str, bytes] = {}
        self.saver = Saver(self._save)

    @property
    def catalogue(self) -> Catalogue:
        return self._state[0]

    @property
    def history(self) -> History:
        return self._state[1]

    @property
    def work(self) -> Work:
        return self._state[1].present.work

    @property
    def overflowing(self) -> bool:
        """Whether so much is waiting for a failing disk that recording must stop."""
        return sum(len(chunk.data) for chunk in self._chunks) > _MOST_UNSAVED

    def edit(self, description: str, work: Work, merge: bool = False, **notes: Any) -> str:
        """Makes one step of undo.

        `notes` are as for `note`, and are saved together with the step.
        """
        catalogue = replace(self.catalogue, **notes)
        history = self.history.added(description, catalogue.selection.shot, work.tidied(), merge)
        self._change(catalogue, history)
        return description

    def amend(self, work: Work) -> None:
        """Changes the present work without making a step of undo."""
        self._state = self.catalogue, self.history.amended(work)

    def note(self, **fields: Any) -> None:
        """Changes the catalogue, which undo leaves alone."""
        if (catalogue := replace(self.catalogue, **fields)) != self.catalogue:
            self._state = catalogue, self.history

    def step(self, by: int) -> str:
        """Undoes (`by` is -1) or redoes (1) a step, and opens the shot in which it was made."""
        history = self.history.moved(by)
        step = (self.history if by < 0 else history).present
        selection = replace(self.catalogue.selection, shot=history.present.work.shot(step.shot).id)
        self._change(replace(self.catalogue, selection=selection), history)
        said = f"{'Undone' if by < 0 else 'Redone'}: {step.description}"
        self.stepped = self.stepped[0] + 1, said
        return said

    def forget_history(self) -> None:
        self._known.clear()
        self._change(self.catalogue, History((self.history.present,)))

    def keep_settings(self, node: str, values: Mapping[str, Any]) -> None:
        settings = self.catalogue.settings
        if values:
            self.note(settings={**settings, node: {**settings.get(node, {}), **values}})

    def new_take_id(self) -> int:
        if len(self.work.takes) >= MOST_TAKES:
            raise PuppetError(f"a project holds at most {MOST_TAKES:,} takes; start another")
        self.note(next_take=self.catalogue.next_take + 1)
        return self.catalogue.next_take - 1

    def new_id(self) -> int:
        self.note(next_id=self.catalogue.next_id + 1)
        return self.catalogue.next_id - 1

    def begin(self, recording: Recording) -> None:
        self.note(recordings=(*self.catalogue.recordings, recording))

    def finish(self, ends: Mapping[int, int]) -> list[Recording]:
        """Ends the recordings under way, at these stamps by take id.

        Returns those that were kept.
        """
        work, kept = self.work, []
        for recording in self.catalogue.recordings:
            before, work = work, recording.ended(work, ends.get(recording.take.id, 0), "whole")
            kept += [recording] if work is not before else []
        self.edit(f"Recorded {listing(one.name for one in kept)}", work, recordings=())
        return kept

    def append(self, take: int, stream: Stream[T], value: T) -> None:
        """Queues one value of a take's stream to be saved."""
        self._values.append((take, stream, value))

    def keep_blob(self, key: str, read: Callable[[], bytes]) -> None:
        """Queues a blob to be saved. `read` is called on the saving thread."""
        if key not in self._known:
            self._known.add(key)
            self._new_blobs.append((key, read))

    def keep_keys(self, timeline: Timeline, saved: bool = True) -> KeysSource:
        """Returns a timeline's source, and queues its keys to be saved unless `saved` is false."""
        source, blobs = pack(timeline, self._known)
        self._timelines[source] = timeline
        for key, content in blobs.items() if saved else ():
            self.keep_blob(key, partial(bytes, content))
        return source

    def keys(self, source: KeysSource) -> Timeline:
        if source not in self._timelines:
            self._timelines[source] = read_keys(self.store, source)
        return self._timelines[source]

    def keep_rig(self, rig: Rig) -> None:
        self._rigs[rig.id] = rig
        self._new_rigs.append(rig)

    def rig(self, number: int) -> Rig:
        """The rig with this id.

        A single joint stands in for one that was lost to damage, until its file is opened again.
        """
        if number not in self._rigs:
            if number in self._lost and number not in stored_ids(self.store):
                return rigid_rig(number, "unknown", CAMERA.collision_shapes.trunk, CAMERA.mesh)
            self._rigs[number] = stored_rig(self.store, number)
        return self._rigs[number]

    def require_saved(self) -> None:
        """Saves now, and raises if that fails. It waits for the disk, so call it off the bus."""
        self.saver.save_now()
        if self.saver.problem:
            raise PuppetError(self.saver.problem)

    def close(self) -> None:
        self.saver.stop()
        if self.saver.problem:
            unsaved = self._chunks or not self._saved or self._saved[1] is not self.history
            raise PuppetError(self.saver.problem + (self._rescue() if unsaved else ""))
        purge(self.store)

    def _change(self, catalogue: Catalogue, history: History) -> None:
        self._state, self.edits = (catalogue, history), self.edits + 1
        self.saver.wake()

    def _rescue(self) -> str:
        """Writes what is unsaved to a copy of the project, wherever there is room. Says where."""
        name = f"{self.store.path.stem}-rescued-{time.strftime('%Y%m%d-%H%M%S')}.puppet"
        for folder in (user_folder("data"), Path(tempfile.gettempdir())):
            copy, (catalogue, history), saved = Store(folder / name), self._state, self._saved_steps
            try:
                make_folder(folder)
                if is_project(self.store.path):
                    shutil.copyfile(self.store.path, copy.path)
                else:  # it was moved away, with all that had been saved
                    held = {chunk.take for chunk in self._chunks}
                    takes = tuple(take for take in self.work.takes if take.id in held)
                    history = History((history.present,)).amended(replace(self.work, takes=takes))
                    for timeline in self._timelines.values():
                        self._blobs |= pack(timeline)[1]
                    copy.create()
                    saved = ()
                copy.save(self._chunks, self._blobs, (catalogue, history), saved)
                for rig in self._rigs.values():
                    keep_character(copy, rig)
            except (PuppetError, OSError):
                with suppress(OSError):
                    copy.path.unlink()
            else:
                return f"; what was unsaved is in {copy.path}"
        return "; what was unsaved is lost"

    def _save(self) -> None:
        # Read first, so that the state never refers to data that is not written with it.
        edits, state = self.edits, self._state
        streams = defaultdict(list)
        for _ in range(len(self._values)):
            take, stream, value = self._values.popleft()
            streams[take, stream].append(value)
        for (take, stream), values in streams.items():
            self._chunks += chunks_of(take, stream, values)
        for _ in range(len(self._new_blobs)):
            key, read = self._new_blobs.popleft()
            self._blobs |= {key: content} if (content := read()) else {}
        if not self._exists:
            self.store.create()
            self._exists = True
        while self._new_rigs:
            keep_character(self.store, self._new_rigs[0])
            self.stored_rigs = self.stored_rigs | {self._new_rigs.popleft().id}
        if self._chunks or self._blobs or state is not self._saved:
            self.store.save(self._chunks, self._blobs, state, self._saved_steps)
            self._chunks, self._blobs = [], {}
            self._saved, self._saved_steps = state, state[1].steps
        self.saved_edits = edits
