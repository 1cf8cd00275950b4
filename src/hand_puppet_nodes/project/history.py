"""One history for everything in a project: each step holds the whole of the work after it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.project.contents import Work

MOST_STEPS = 2000
_LARGEST = 256 * MEGABYTE


@dataclass(frozen=True, eq=False)
class Step:
    """One step of undo."""

    id: int  # later steps have higher ids
    description: str
    shot: int  # the shot that was open, which undo goes back to
    content: Work | bytes  # compressed until it is needed

    @classmethod
    def of(cls, row: Sequence[Any]) -> "Step | None":
        """The step in a row of the `history` table, or None if the row is damaged."""
        number, description, shot, checksum, content = row
        is_typed = [*map(type, (description, shot, content))] == [str, int, bytes]
        is_whole = is_typed and zlib.crc32(content) == checksum
        return cls(number, description, shot, content) if is_whole else None

    @cached_property
    def work(self) -> Work:
        return self.read()

    def read(self) -> Work:
        """The step's work, which unlike `work` is not kept in memory."""
        if isinstance(self.content, Work):
            return self.content
        try:
            text = zlib.decompressobj().decompress(self.content, _LARGEST)
            return msgspec.json.decode(text, type=Work)
        except (zlib.error, ValueError, TypeError, RecursionError) as error:
            raise PuppetError(f"a step of the project's history is damaged ({error})") from error

    @property
    def is_stored(self) -> bool:
        return isinstance(self.content, bytes)

    def row(self) -> tuple[int, str, int, int, bytes]:
        content = self.content
        packed = (
            content if isinstance(content, bytes) else zlib.compress(msgspec.json.encode(content))
        )
        return self.id, self.description, self.shot, zlib.crc32(packed), packed


@dataclass(frozen=True, eq=False)
class History:
    steps: tuple[Step, ...] = (Step(0, "", 1, Work()),)
    place: int = 0  # the index of the present step

    @property
    def present(self) -> Step:
        return self.steps[self.place]

    @property
    def undoable(self) -> Step | None:
        return self.present if self.place else None

    @property
    def redoable(self) -> Step | None:
        return self.steps[self.place + 1] if self.place + 1 < len(self.steps) else None

    def added(self, description: str, shot: int, work: Work, merge: bool = False) -> "History":
        """The history with a new step, unless nothing changed.

        With `merge`, it replaces the last step if that has the same description.
        """
        done = self.steps[: self.place + 1]
        if work == self.present.work:
            return self
        if merge and self.place and not self.redoable and done[-1].description == description:
            done = done[:-1]
        if work != done[-1].work:
            done = (*done[-MOST_STEPS:], Step(self.steps[-1].id + 1, description, shot, work))
        return History(done, len(done) - 1)

    def amended(self, work: Work) -> "History":
        """The history with its present step changed, for a change that the user did not make."""
        step = replace(self.present, content=work)
        return replace(self, steps=tuple(step if one.id == step.id else one for one in self.steps))

    def moved(self, by: int) -> "History":
        """The history after an undo (`by` is -1) or a redo (1)."""
        if not 0 <= self.place + by < len(self.steps):
            raise PuppetError(f"there is nothing to {'undo' if by < 0 else 'redo'}")
        return replace(self, place=self.place + by)
