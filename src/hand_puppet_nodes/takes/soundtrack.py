"""The project's audio track. It keeps the file whole, so that it outlives the original."""

import zlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError, concerning, printable
from hand_puppet_nodes.files import user_path
from hand_puppet_nodes.formats.audio import read_audio
from hand_puppet_nodes.jobs.job import Job
from hand_puppet_nodes.motion.audio import Audio
from hand_puppet_nodes.takes.history import Step
from hand_puppet_nodes.takes.jobs import Workshop
from hand_puppet_nodes.takes.project import Project
from hand_puppet_nodes.takes.store import OPTIONAL_TABLES, Store, is_project
from hand_puppet_nodes.takes.verbs import Mixing, OpenAudio

_Track = tuple[Audio, bytes]


class Soundtrack:
    """A thread makes each change in its turn, and `audio` is what has been saved."""

    def __init__(
        self,
        project: Project,
        workshop: Workshop,
        complain: Callable[[str], None],
        post: Callable[[Callable[[], None]], None] = lambda job: job(),
    ) -> None:
        """Both may be called on that thread. `post` runs a job on the project's own."""
        self._project, self._store, self._workshop = project, project.store, workshop
        self._pool, self._complain = ThreadPoolExecutor(1), complain
        self._opening: Future[str] | None = None
        self._post = post
        self._content: bytes | None = None  # the file, once undo may need it
        self.audio = self._stored()
        self.mixing = Mixing(self.audio.offset, self.audio.volume)  # as last asked for

    def open(self, wish: OpenAudio) -> Job:
        if not (path := user_path(wish.path, "path").absolute()).is_file():
            raise PuppetError(f"{path}: no such file")
        self._opening = opening = self._pool.submit(self._open, path, wish)
        title = f"Opening {printable(path.name)}"
        return self._workshop.start(
            title, lambda progress: opening.result(), then=str, lane="audio"
        )

    def adjust(self, mixing: Mixing) -> str:
        self._require_track()
        self._remember("Adjusted the audio", self._snapshot(), amend=True)
        self.mixing = mixing
        self._pool.submit(self._change, mixing)
        return f"The audio begins at {mixing.offset:g} s, with volume {mixing.volume:g}"

    def remove(self) -> str:
        self._require_track()
        self._remember("Removed the audio", self._snapshot())
        self._pool.submit(self._change, None)
        return "Removed the audio"

    def close(self) -> None:
        self._pool.shutdown()

    def _stored(self) -> Audio:
        try:
            audio = msgspec.json.decode(_part(self._store, "track") or b"{}", type=Audio)
            Mixing().updated({"offset": audio.offset, "volume": audio.volume})
        except (ValueError, RecursionError, PuppetError):  # the takes matter more than this
            self._complain(f"{self._store.path}: its audio's settings are damaged; set them again")
            with suppress(PuppetError):
                if content := stored_sound(self._store):
                    return Audio("audio", zlib.crc32(content))
            return Audio()
        return audio

    def _require_track(self) -> None:
        if not (self.audio.name or (self._opening and not self._opening.done())):
            raise PuppetError("there is no audio; open a file first")

    def _open(self, path: Path, wish: Mixing) -> str:
        with concerning(path):
            content = read_audio(path)
        self._project.saver.save_now()  # which makes a new project's file
        name, before = printable(path.name), Future[_Track]()
        before.set_result(self._track())
        self._save(Audio(name, zlib.crc32(content), wish.offset, wish.volume), content)
        self.mixing = Mixing(wish.offset, wish.volume)
        self._post(partial(self._remember, f"Opened {name}", before))
        return f"The audio is {name}"

    def _change(self, mixing: Mixing | None) -> None:
        try:
            if mixing and self.audio.name:
                self._save(replace(self.audio, offset=mixing.offset, volume=mixing.volume))
            else:
                self._save(Audio(), b"")
        except PuppetError as error:
            self._complain(f"The audio was not changed: {error}")

    def _remember(self, description: str, before: Future[_Track], amend: bool = False) -> None:
        def write(track: Future[_Track]) -> None:
            self._pool.submit(self._restore, track)

        self._project.remember(Step(description, before, self._snapshot, write), amend)

    def _snapshot(self) -> Future[_Track]:
        """As it will be once the changes that are waiting have been made."""
        return self._pool.submit(self._track)

    def _track(self) -> _Track:
        if self._content is None:
            self._content = stored_sound(self._store)
        return self.audio, self._content

    def _restore(self, track: Future[_Track]) -> None:
        try:
            audio, content = track.result()
            self._save(audio, None if content is self._content else content)
            self.mixing = Mixing(audio.offset, audio.volume)
        except PuppetError as error:
            self._complain(f"The audio was not changed: {error}")

    def _save(self, audio: Audio, content: bytes | None = None) -> None:
        # In two rows, so that a new volume does not write the file again.
        rows = {"track": msgspec.json.encode(audio), "file": content}
        with self._store.transaction("saved") as database:
            database.execute("BEGIN IMMEDIATE")  # or it would not wait for another save
            for table in OPTIONAL_TABLES:
                database.execute(table)
            changed = [row for row in rows.items() if row[1] is not None]
            database.executemany("INSERT OR REPLACE INTO audio VALUES (?, ?)", changed)
        self.audio, self._content = audio, self._content if content is None else content


def stored_sound(store: Store) -> bytes:
    """The audio file; empty if there is none."""
    return _part(store, "file")


def _part(store: Store, part: str) -> bytes:
    if not (is_project(store.path) and store.query("PRAGMA table_info(audio)")):
        return b""
    rows = store.query("SELECT CAST(data AS BLOB) FROM audio WHERE part = ?", part)
    return bytes(rows[0][0] or b"") if rows else b""
