"""What a project holds. Anything large is stored once, and referred to by its key."""

import hashlib
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import (
    Actor,
    Key,
    KeysSource,
    Seconds,
    ShotModel,
    Source,
    StoredFile,
    TakeSource,
    Track,
)
from hand_puppet_nodes.shot.named_clips import NamedClip
from hand_puppet_nodes.shot.state import Correction, NodeSettings, SpansByPart
from hand_puppet_nodes.shot.takes import Take


class OpenClip(Struct, frozen=True):
    """A file or a take, with its clip settings."""

    file: StoredFile | None
    take: int | None
    settings: dict[str, Any]


class SavedPose(Struct, frozen=True):
    """A pose in the project's library."""

    name: str
    rig: int
    source: KeysSource  # with one key
    strokes: tuple[tuple[int, int, int, int, int], ...]  # of its thumbnail


class Work(Struct, frozen=True):
    """All that can be undone. An edit is a pure function from one of these to the next."""

    takes: tuple[Take, ...] = ()
    shots: Annotated[tuple[ShotModel, ...], Meta(min_length=1)] = (ShotModel(1, "Shot 1"),)
    clip: OpenClip | None = None  # the clip that was opened last
    contacts: dict[str, SpansByPart] = {}  # edited contacts, by clip
    meshes: tuple[Key, ...] = ()  # each one's paint and keys; the one in use is first
    scheme: str = ""  # the scheme in use when the user's schemes were last edited
    schemes: dict[str, str] = {}  # the user's own by name, each as the parameter holds it
    corrections: tuple[Correction, ...] = ()  # of roles, one for each character
    named_clips: tuple[NamedClip, ...] = ()
    poses: tuple[SavedPose, ...] = ()  # the library

    @property
    def listed(self) -> list[Take]:
        return [take for take in self.takes if take.listed]

    def take(self, number: int) -> Take:
        if (found := next((one for one in self.takes if one.id == number), None)) is None:
            raise PuppetError("its take is not in the project")
        return found

    def shot(self, number: int) -> ShotModel:
        """The shot with this id, or else the first."""
        return next((shot for shot in self.shots if shot.id == number), self.shots[0])

    def with_take(self, take: Take) -> "Work":
        others = [other for other in self.takes if other.id != take.id]
        return replace(self, takes=tuple(sorted([*others, take], key=lambda one: one.id)))

    def with_shot(self, shot: ShotModel) -> "Work":
        others = [other for other in self.shots if other.id != shot.id]
        return replace(self, shots=tuple(sorted([*others, shot], key=lambda one: one.id)))

    def sources(self) -> Iterator[tuple[Source, int]]:
        """Every source in use, with the rig that it plays on.

        This includes those that a strip or an actor can be restored to.
        """
        yield from ((pose.source, pose.rig) for pose in self.poses)
        for actor in (actor for shot in self.shots for actor in shot.actors):
            for rig, tracks in ((actor.rig, actor.tracks), *actor.former):
                strips = [strip for track in tracks for strip in track.strips]
                for strip in strips:
                    strips += [one for track in strip.flattened for one in track.strips]
                    strips += [strip.reduced] if strip.reduced else []
                    yield strip.source, rig

    def tidied(self) -> "Work":
        """The work without any take that is neither listed nor used by a strip."""
        if all(take.listed for take in self.takes):
            return self
        used = {source.take for source, _ in self.sources() if isinstance(source, TakeSource)}
        return replace(self, takes=tuple(t for t in self.takes if t.listed or t.id in used))


class Recording(Struct, frozen=True):
    """A take that is under way, with any track that it is to make."""

    take: Take
    shot: int = 0
    actor: int = 0
    track: Track | None = None  # as it will be if it runs to its end
    fade: Seconds = 0.0  # the fade-out, if recording is stopped early

    def ended(self, work: Work, end: int, state: Literal["whole", "recovered"]) -> Work:
        """The work with this recording added, as it stands at the stamp `end`."""
        take = replace(self.take, end=end, state=state)
        if self.track is None:
            return work.with_take(take) if end > take.start else work
        (strip,), shot = self.track.strips, work.shot(self.shot)
        if take.duration < strip.first + 0.01 or self.actor not in {a.id for a in shot.actors}:
            return work
        if (early := take.duration + self.fade / strip.speed) < strip.last:
            strip = replace(strip, last=early, fade_out=self.fade)
        strip = replace(strip, length=max(take.duration, strip.last))
        take = replace(take, trim=(strip.first, min(strip.last, take.duration)))
        actor = edits.with_track(shot.actor(self.actor), replace(self.track, strips=(strip,)))
        return work.with_take(take).with_shot(edits.with_actor(shot, actor))

    @property
    def name(self) -> str:
        return self.track.name if self.track and not self.take.listed else self.take.name


class Selection(Struct, frozen=True):
    shot: int = 1
    actor: int = 0
    lead: int = 0  # the character that was selected last
    strip: int = 0
    clip_is_open: bool = False


class Catalogue(Struct, frozen=True):
    """The project's state that is saved beside the history, and that undo leaves alone."""

    step: int = 0  # the id of the history's present step
    steps: int = 0  # in the history, so that the loss of one is noticed
    settings: NodeSettings = {}
    selection: Selection = Selection()
    files: dict[int, dict[str, str]] = {}  # by rig: the character and the role map that gave it
    recordings: tuple[Recording, ...] = ()
    next_take: Annotated[int, Meta(ge=1, lt=2**31)] = 1
    next_id: Annotated[int, Meta(ge=2, lt=2**31)] = 2  # of a shot or of anything in one


def selected(shot: ShotModel, selection: Selection) -> Actor | None:
    """The selected actor, or else the lead."""
    return next((a for a in shot.actors if a.id == selection.actor), None) or lead(shot, selection)


def lead(shot: ShotModel, selection: Selection) -> Actor | None:
    """The character that was selected last, or else the shot's first."""
    characters = [actor for actor in shot.actors if actor.kind == "character"]
    return next((a for a in characters if a.id == selection.lead), next(iter(characters), None))


def key_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def retargeted_key(source: Source, rig: int) -> str:
    """The key of the blob that caches a source's poses on a rig, which are slow to make."""
    return key_of(msgspec.json.encode([source, rig]))
