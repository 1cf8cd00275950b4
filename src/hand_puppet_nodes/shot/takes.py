"""A take: one recorded performance, whose poses and hands the project holds."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from hand_puppet_nodes.errors import PuppetError, printable
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.motion.cues import Stamp
from hand_puppet_nodes.shot.model import Seconds, Strip, TakeSource, find

NO_HANDS = 0  # as a take's `hands`; no take has this id
MOST_TAKES, LONGEST_NAME = 2000, 200


class Take(Struct, frozen=True):
    id: Annotated[int, Meta(ge=0, lt=2**31)]
    name: str
    created: str  # ISO 8601
    rig: int
    character: str
    hands: int  # the take under which its raw hands are kept: itself, unless it was solved again
    start: Stamp
    end: Stamp
    trim: tuple[Seconds, Seconds] | None = None  # the part that is kept, from `start`
    state: Literal["whole", "recovered"] = "whole"
    begins: float = 0.0  # seconds into the shot at which it starts
    listed: bool = True  # False for a pass over some parts, which only its strips show
    joints: tuple[Annotated[int, Meta(ge=0)], ...] = ()  # the joints in its poses, if not all

    @property
    def duration(self) -> float:
        return (self.end - self.start) / SECOND

    @property
    def kept(self) -> tuple[float, float]:
        """The trimmed range, in seconds from the take's start."""
        return self.trim or (0.0, self.duration)

    @property
    def span(self) -> tuple[int, int]:
        """The stamps between which the trimmed take plays and is exported."""
        first, last = self.kept
        return self.start + round(first * SECOND), self.start + round(last * SECOND)

    @property
    def place_in_shot(self) -> float:
        """Seconds into the shot at which the trimmed take begins, as does anything made of it."""
        return self.begins + self.kept[0]

    def strip(self, number: int, start: float) -> Strip:
        return Strip(number, self.name, TakeSource(self.id), self.duration, *self.kept, start)

    def require_hands(self) -> None:
        if self.hands == NO_HANDS:
            raise PuppetError(
                f"{self.name} was made from other takes, so it has no hands to solve again; "
                "solve those, or retarget it"
            )


def find_take(takes: list[Take], wanted: str) -> Take:
    """The take with this id or name, or the newest if `wanted` is empty."""
    if not takes:
        raise PuppetError("there are no takes yet; record one first")
    return find(takes, wanted, "take")


def checked_name(name: str, whose: str) -> str:
    if not 0 < len(name := printable(name).strip()) <= LONGEST_NAME:
        raise PuppetError(f"{whose} name must have 1 to {LONGEST_NAME} characters")
    return name


def today() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
