"""A shot, as plain data that never changes: an edit makes a new one. Times are seconds."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Literal, Protocol, TypeVar

from msgspec import Meta, Struct

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, clamp, smoothstep

MOST_SHOTS, MOST_ACTORS, MOST_TRACKS, MOST_STRIPS, MOST_CONSTRAINTS = 100, 32, 32, 1000, 64
LONGEST_SHOT = 3600
SAME_TIME = 1e-6
BODY = "body"  # the part that is all of an actor
FIELD_OF_VIEW = "field_of_view"  # a camera's channel: radians from the frame's top to its bottom

Kind = Literal["character", "prop", "camera"]
Seconds = Annotated[float, Meta(ge=0, le=2 * LONGEST_SHOT)]
Weight = Annotated[float, Meta(ge=0, le=1)]
Key = Annotated[str, Meta(pattern=r"^[0-9a-f]{1,64}\Z")]  # of a blob in the project


class Placement(Struct, frozen=True):
    """A position in metres, and radians of roll about x, then pitch about y and heading about z."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    heading: float = 0.0
    pitch: float = 0.0
    roll: float = 0.0


class StoredFile(Struct, frozen=True):
    """A user's file, of which the project keeps a copy under `key`."""

    name: str
    key: Key
    path: str = ""  # where it came from


class TakeSource(Struct, frozen=True, tag="take"):
    take: int


class ClipSource(Struct, frozen=True, tag="clip"):
    """A file, with the clip settings that say how it is read and retargeted."""

    file: StoredFile
    clip: str = ""
    units: str = "auto"
    up: str = "auto"
    t_pose: str = "auto"
    clip_roles: str = ""
    root: str = "auto"
    contacts: str = "{}"


class KeysSource(Struct, frozen=True, tag="keys"):
    """A timeline of keys, which the project keeps under `key`."""

    key: Key


Source = TakeSource | ClipSource | KeysSource


class Strip(Struct, frozen=True):
    """A range of a take, a clip or keys, placed in time on a track."""

    id: int
    name: str
    source: Source
    length: Seconds  # of the whole source
    first: Seconds  # the range of the source that is used
    last: Seconds
    start: Seconds = 0.0  # in the shot
    speed: Annotated[float, Meta(gt=0)] = 1.0
    repeats: Annotated[float, Meta(gt=0)] = 1.0
    skip: Seconds = 0.0  # of the source, left out of the first repeat
    mirror: bool = False
    fade_in: Seconds = 0.0  # from the tracks below
    fade_out: Seconds = 0.0
    follows: bool = False  # it goes on from where the strip before it leaves the actor
    placement: Placement = Placement()  # on the floor, unless it follows
    reduced: "Strip | None" = None  # what it was before it was cleaned, or reduced to keys
    flattened: "tuple[Track, ...]" = ()  # what it was flattened from

    @property
    def end(self) -> float:
        return self.start + (self.repeats * (self.last - self.first) - self.skip) / self.speed

    def source_time(self, seconds: float) -> tuple[int, float]:
        """The repeat, and the time in the source, at a time in the shot. Both ends are held."""
        span = self.last - self.first
        played = (clamp(seconds, self.start, self.end) - self.start) * self.speed + self.skip
        repeat = int((played - SAME_TIME) // span) if played > SAME_TIME else 0
        return repeat, self.first + clamp(played - repeat * span, 0.0, span)

    def weight(self, seconds: float) -> float:
        """How much the strip replaces the tracks below at this time, given its fades."""
        weight = smoothstep(seconds - self.start, 0.0, self.fade_in) if self.fade_in else 1.0
        return (
            weight * smoothstep(self.end - seconds, 0.0, self.fade_out) if self.fade_out else weight
        )

    def shot_time(self, seconds: float, repeat: int = 0) -> float:
        """The time in the shot at which a time in the source plays, in this repeat."""
        played = repeat * (self.last - self.first) + seconds - self.first - self.skip
        return self.start + played / self.speed


class Track(Struct, frozen=True):
    """A row of strips that overrides, or adds to, the tracks below on some parts of an actor."""

    id: int
    name: str
    strips: tuple[Strip, ...] = ()  # in order; where two overlap, one fades into the other
    parts: tuple[str, ...] = (BODY,)
    additive: bool = False
    weight: Weight = 1.0
    muted: bool = False
    solo: bool = False
    hold: bool = False  # it keeps the nearest pose before, between and after its strips
    kind: Literal["layer", "base", "keys"] = "layer"


class Constraint(Struct, frozen=True):
    """Makes an actor follow a target: all of it for `hold`, and one `part` for the other kinds."""

    id: int
    kind: Literal["hold", "reach", "look_at", "gaze"]
    target: int
    part: str = ""
    target_part: str = ""
    start: Seconds = 0.0
    end: Seconds | None = None
    fade: Seconds = 0.4
    weight: Weight = 1.0
    snap: bool = False  # the two come together, rather than keeping their offset
    offset: Vec = ZERO  # from the target's middle, in its own axes
    head: Weight = 0.6  # the head's share of a gaze; the eyes do the rest
    seed: int = 0  # of a gaze's blinks and saccades


class Actor(Struct, frozen=True):
    """A character, a prop or a camera in a shot."""

    id: int
    name: str
    kind: Kind
    rig: int  # a prop's and a camera's has one joint
    placement: Placement = Placement()  # of the frame that its poses are in
    scale: Annotated[float, Meta(gt=0)] = 1.0  # of a prop's model
    field_of_view: float = 0.6  # of a camera, where it has no keys
    tracks: tuple[Track, ...] = ()  # from the bottom up
    constraints: tuple[Constraint, ...] = ()
    former: tuple[tuple[int, tuple[Track, ...]], ...] = ()  # its tracks on other rigs, newest first

    @property
    def strips(self) -> Iterator[Strip]:
        return (strip for track in self.tracks for strip in track.strips)

    @property
    def end(self) -> float:
        return max((track.strips[-1].end for track in self.tracks if track.strips), default=0.0)


class Sound(Struct, frozen=True):
    """A shot's audio, which begins `offset` seconds into it."""

    file: StoredFile
    checksum: int
    offset: Annotated[float, Meta(ge=-2 * LONGEST_SHOT, le=2 * LONGEST_SHOT)] = 0.0
    volume: Annotated[float, Meta(ge=0, le=2)] = 1.0


class ShotModel(Struct, frozen=True):
    id: int
    name: str
    actors: tuple[Actor, ...] = ()
    fps: Annotated[float, Meta(ge=1, le=1000)] = 24.0
    start: Seconds = 0.0
    length: Seconds = 0.0  # 0 to end with its last strip
    sound: Sound | None = None
    camera: int | None = None  # the actor that it is filmed through
    aspect: Annotated[float, Meta(ge=0.2, le=5)] = 16 / 9  # the frame's width over its height

    @property
    def end(self) -> float:
        if self.length:
            return self.start + self.length
        return max((self.start, *(actor.end for actor in self.actors)))

    @property
    def rate(self) -> Fraction:
        return frame_rate(self.fps)

    def actor(self, number: int) -> Actor:
        return next(actor for actor in self.actors if actor.id == number)


def frame_rate(fps: float) -> Fraction:
    """A frame rate as a fraction. 23.976, 29.97 and the like stand for the exact NTSC rates."""
    television = Fraction(1000 * round(fps), 1001)
    return television if abs(television - fps) < 0.005 < round(fps) - fps else Fraction(str(fps))


def check(shot: ShotModel) -> ShotModel:
    """Returns the shot, or refuses it if it is past a limit or its strips cannot be played."""
    counts = [(len(shot.actors), MOST_ACTORS, "a shot", "actors")]
    counts += [(sum(1 for a in shot.actors for _ in a.strips), MOST_STRIPS, "a shot", "strips")]
    for actor in shot.actors:
        counts += [(len(actor.tracks), MOST_TRACKS, "an actor", "tracks")]
        counts += [(len(actor.constraints), MOST_CONSTRAINTS, "an actor", "constraints")]
        for track in actor.tracks:
            check_overlaps(track.strips)
    for count, most, holder, things in counts:
        if count > most:
            raise PuppetError(f"{holder} holds at most {most:,} {things}")
    if max((shot.end, *(actor.end for actor in shot.actors))) > LONGEST_SHOT + 1:
        raise PuppetError(f"a shot lasts at most {LONGEST_SHOT // 60} minutes")
    return shot


def check_overlaps(strips: tuple[Strip, ...]) -> None:
    for before, after in pairwise(strips):
        if after.start < before.start + SAME_TIME or after.end < before.end - SAME_TIME:
            raise PuppetError(
                f"one of {before.name} and {after.name} would lie wholly inside the other; "
                "move it along, or to another track"
            )
    for before, after in zip(strips, strips[2:], strict=False):
        if after.start < before.end - SAME_TIME:
            raise PuppetError(f"three strips would overlap at {after.start:.2f} s; move one along")


class Named(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def name(self) -> str: ...


N = TypeVar("N", bound=Named)


def find(things: Iterable[N], wanted: str, word: str) -> N:
    """The thing with this id or name, or the last if `wanted` is empty. `word` names its kind."""
    if not (known := [*things]):
        raise PuppetError(f"there are no {word}s yet")
    if not (key := wanted.strip().casefold()):
        return known[-1]
    found = [one for one in known if str(one.id) == key]
    found = found or [one for one in known if one.name.casefold() == key]
    if len(found) > 1:
        raise PuppetError(f"several {word}s are called '{wanted}'; give one's id")
    if not found:
        names = listing(f"{one.id} ({one.name})" for one in known)
        raise PuppetError(f"no {word} '{wanted}'; there are {names}")
    return found[0]
