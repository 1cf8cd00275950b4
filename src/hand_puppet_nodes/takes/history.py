"""One history of undo for everything in a project, in the order in which it was done."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.rig.rig import Rig

_MOST_STEPS = 2000


@dataclass(frozen=True)
class Step:
    description: str
    before: Any  # the value to put back
    read: Callable[[], Any]
    write: Callable[[Any], None]
    rig: Rig | None = None  # the character on which alone it can be seen

    def said(self, shown: Rig | None) -> str:
        is_hidden = self.rig and shown and self.rig.id != shown.id
        return self.description + (f" on {self.rig.name}" if self.rig and is_hidden else "")


class History:
    def __init__(self, done: list[Step]) -> None:
        self.done = done
        self.undone: list[Step] = []

    def add(self, step: Step, amend: bool = False) -> None:
        """To `amend` is to go on with the last step, if that was the same."""
        same = self.done and self.done[-1].description == step.description and not self.undone
        if not (amend and same):
            self.done, self.undone = [*self.done[-_MOST_STEPS:], step], []

    def undo(self) -> Step:
        return _move(self.done, self.undone, "undo")

    def redo(self) -> Step:
        return _move(self.undone, self.done, "redo")


def _move(source: list[Step], target: list[Step], verb: str) -> Step:
    if not source:
        raise PuppetError(f"there is nothing to {verb}")
    step = source.pop()
    target.append(replace(step, before=step.read()))
    step.write(step.before)
    return step
