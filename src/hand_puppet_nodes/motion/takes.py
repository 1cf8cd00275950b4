"""What a project and its recorder say of themselves."""

from typing import Annotated, Any, Literal

import msgspec

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.motion.cues import Stamp
from hand_puppet_nodes.motion.layers.stack import Layering, Stack

NodeSettings = dict[str, dict[str, Any]]  # by node, then by name

_Seconds = Annotated[float, msgspec.Meta(ge=0, le=2 * LONGEST / SECOND)]


class Take(msgspec.Struct, frozen=True):
    id: int
    name: str
    created: str  # ISO 8601
    rig: int
    character: str
    hands: int  # the take under which its raw hands are kept: itself, unless it was solved again
    start: Stamp
    end: Stamp
    trim: tuple[_Seconds, _Seconds] | None = None  # the part that is kept, from `start`
    state: Literal["whole", "recording", "recovered", "deleted"] = "whole"
    begins: float = 0.0  # seconds into the shot at which it starts

    @property
    def duration(self) -> float:
        return (self.end - self.start) / SECOND

    @property
    def span(self) -> tuple[int, int]:
        """The stamps between which it plays and is exported."""
        first, last = self.trim or (0.0, self.duration)
        return self.start + round(first * SECOND), self.start + round(last * SECOND)


def find_take(takes: list[Take], wanted: str) -> Take:
    """By id or name; the newest if none is given."""
    if not takes:
        raise PuppetError("there are no takes yet; record one first")
    for key in (lambda take: str(take.id), lambda take: take.name.casefold()):
        if found := [take for take in takes if wanted.strip().casefold() in ("", key(take))]:
            if len(found) > 1 and wanted.strip():
                raise PuppetError(f"several takes are called '{wanted}'; give one's id")
            return found[-1]
    raise PuppetError(
        f"no take '{wanted}'; there are {listing(f'{t.id} ({t.name})' for t in takes)}"
    )


class KeyMark(msgspec.Struct, frozen=True):
    frame: int
    time: float
    interpolation: str  # from it to the next
    whole: bool  # or else it holds only some joints


class Posed(msgspec.Struct, frozen=True):
    """A character for which the project has keys."""

    rig: int
    character: str
    keys: int
    shown: bool  # whether the timeline has these, on that character or carried over to another


class Correction(msgspec.Struct, frozen=True):
    original: int  # the character's rig as it was opened
    rig: int  # and as this role map makes it
    roles: str


class Overview(msgspec.Struct, frozen=True):
    path: str
    takes: list[Take]
    settings: NodeSettings
    undo: str  # what `undo` would take back
    version: Literal[1] = 1
    redo: str = ""
    keys: list[KeyMark] = []
    stack: Stack = Stack()
    stepped: tuple[int, str] = (0, "")  # how many undos and redos there were, and what the last did
    posed: list[Posed] = []
    schemes: dict[str, str] = {}  # the user's own by name, each as the parameter takes it
    corrections: list[Correction] = []


class Transport(msgspec.Struct, frozen=True):
    state: Literal["idle", "counting", "recording", "playing", "paused"]
    take: int | None
    seconds: float  # left of the count-in, recorded so far, or the place in the take
    count_in: float
    automatic: bool
    problem: str
    version: Literal[1] = 1
    speed: float = 1.0  # of what plays, in its seconds to one of the clock's
    layering: Layering | None = None
