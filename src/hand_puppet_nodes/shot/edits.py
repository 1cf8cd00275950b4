"""Edits of a shot, as pure functions. `model.check` says whether a result is valid."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count, takewhile
from typing import TypeVar

from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FACE
from hand_puppet_nodes.motion.parts import BODY
from hand_puppet_nodes.shot.model import (
    SAME_TIME,
    Actor,
    Constraint,
    KeysSource,
    ShotModel,
    Strip,
    Track,
    check_overlaps,
)
from hand_puppet_nodes.shot.takes import LONGEST_NAME

T = TypeVar("T", bound=Actor | Track | Strip | Constraint)

_SHORTEST = 0.001  # seconds


def with_actor(shot: ShotModel, actor: Actor) -> ShotModel:
    """The shot with this actor in place of the one of the same id, or else added."""
    actors = _put(shot.actors, actor)
    starts = [track.strips[0].start for one in actors for track in one.tracks if track.strips]
    return replace(shot, actors=actors, start=min(shot.start, *starts) if starts else 0.0)


def starting_with(shot: ShotModel, actor: Actor) -> ShotModel:
    """As `with_actor`, but a shot that then has only one strip starts where that strip does."""
    shot = with_actor(shot, actor)
    strips = [strip for one in shot.actors for strip in one.strips]
    return replace(shot, start=strips[0].start) if len(strips) == 1 else shot


def without_actor(shot: ShotModel, number: int) -> ShotModel:
    """The shot without this actor, or any constraint that refers to it."""
    actors = tuple(
        replace(actor, constraints=tuple(c for c in actor.constraints if c.target != number))
        for actor in shot.actors
        if actor.id != number
    )
    cameras = (actor.id for actor in actors if actor.kind == "camera")
    return replace(
        shot, actors=actors, camera=next(cameras, None) if shot.camera == number else shot.camera
    )


def with_track(actor: Actor, track: Track, place: int | None = None) -> Actor:
    """The actor with this track at index `place`; by default where it was, or else on top."""
    if place is None:
        return replace(actor, tracks=_put(actor.tracks, track))
    others = without_track(actor, track.id).tracks
    return replace(actor, tracks=(*others[:place], track, *others[place:]))


def without_track(actor: Actor, number: int) -> Actor:
    return replace(actor, tracks=tuple(one for one in actor.tracks if one.id != number))


def with_strip(track: Track, strip: Strip) -> Track:
    if strip.last - strip.first < _SHORTEST or strip.end - strip.start < _SHORTEST:
        raise PuppetError(f"that would leave nothing of {strip.name}")
    if strip.last > strip.length + _SHORTEST:
        raise PuppetError(f"{strip.name} has only {strip.length:.2f} s")
    return replace(track, strips=tuple(sorted(_put(track.strips, strip), key=lambda s: s.start)))


def without_strip(track: Track, number: int) -> Track:
    return replace(track, strips=tuple(one for one in track.strips if one.id != number))


def appended(actor: Actor, strip: Strip, start: float | None, spare_id: int) -> Actor:
    """Adds a strip to the actor's highest whole-body track, or to a new one if that has no room.

    With no `start`, the strip goes after the track's last one.
    """
    strip = replace(strip, follows=actor.kind == "character")
    whole = [t for t in actor.tracks if t.parts == (BODY,) and not t.additive and t.kind != "keys"]
    if whole:
        with suppress(PuppetError):
            return added(actor, whole[-1], strip, start)
    name = unused_name("Motion", [track.name for track in actor.tracks])
    track = Track(spare_id, name, hold=not whole)
    return with_track(actor, with_strip(track, replace(strip, start=start or 0.0)))


def added(actor: Actor, track: Track, strip: Strip, start: float | None) -> Actor:
    """Adds a strip to this track, at `start` or else after its last strip."""
    start = (track.strips[-1].end if track.strips else 0.0) if start is None else start
    track = with_strip(track, replace(strip, start=start, follows=actor.kind == "character"))
    check_overlaps(track.strips)
    return with_track(actor, track)


def split(track: Track, strip: Strip, seconds: float, spare_id: int) -> Track:
    """Splits a strip at a time in the shot, into two that together play as it did."""
    if not strip.start + _SHORTEST < seconds < strip.end - _SHORTEST:
        raise PuppetError(
            f"the playhead is not within {strip.name}; move it to where it is to split"
        )
    repeat, time = strip.source_time(seconds)
    before = replace(strip, fade_out=0.0)
    after = replace(strip, id=spare_id, start=seconds, fade_in=0.0, follows=True)
    if strip.repeats == 1 and not strip.skip:
        before, after = replace(before, last=time), replace(after, first=time)
    else:
        played = time - strip.first
        before = replace(before, repeats=repeat + played / (strip.last - strip.first))
        after = replace(after, repeats=strip.repeats - repeat, skip=played)
    return with_strip(with_strip(track, before), after)


def restored(actor: Actor, track: Track, strip: Strip) -> Actor:
    """Gives a strip back the motion that it had before it was reduced, cleaned up or flattened.

    A reduced strip keeps its place. Flattened tracks come back as they were, under its track.
    """
    if was := strip.reduced:
        source = {
            name: getattr(was, name)
            for name in ("source", "length", "first", "last", "reduced", "flattened")
        }
        return with_track(actor, with_strip(track, replace(strip, **source)))
    if not strip.flattened:
        raise PuppetError(f"{strip.name} was neither reduced nor flattened, nor cleaned up")
    others = tuple(one for one in track.strips if one.flattened != strip.flattened)
    place, rest = actor.tracks.index(track), [replace(track, strips=others)] if others else []
    return replace(
        actor, tracks=(*actor.tracks[:place], *strip.flattened, *rest, *actor.tracks[place + 1 :])
    )


def require_length(shot: ShotModel) -> None:
    if shot.end <= shot.start:
        raise PuppetError(f"{shot.name} has no motion yet; add a strip or a key first")


def with_constraint(actor: Actor, constraint: Constraint) -> Actor:
    is_own_part = constraint.kind == "gaze" and constraint.target_part not in ("", "head")
    if constraint.target == actor.id and not is_own_part:
        raise PuppetError(f"{actor.name} cannot follow itself; choose another target")
    if constraint.end is not None and constraint.end < constraint.start:
        raise PuppetError("it cannot end before it starts")
    return replace(actor, constraints=_put(actor.constraints, constraint))


def put_down(prop: Actor, seconds: float) -> Actor:
    """Ends, at this time, the hold that is on a prop."""
    holds = [c for c in prop.constraints if c.kind == "hold" and c.start < seconds]
    hold = max(holds, key=lambda one: one.start, default=None)
    if hold is None or (hold.end is not None and hold.end < seconds):
        raise PuppetError(f"nobody holds {prop.name} at {seconds:.2f} s")
    return with_constraint(prop, replace(hold, end=seconds))


def recast(actor: Actor, rig: int, fits: Callable[[int], bool]) -> Actor:
    """Moves an actor to another rig, and remembers its tracks in `former`.

    It gets the tracks that it last had on that rig, or else those of the newest rig that `fits`.
    Tracks that were only carried over are not kept twice.
    """
    former = dict(actor.former)
    if actor.tracks and actor.tracks not in former.values():
        former = {actor.rig: actor.tracks} | former
    if (tracks := former.pop(rig, None)) is None:
        tracks = next((tracks for old, tracks in former.items() if fits(old)), ())
    return replace(actor, rig=rig, tracks=tracks, former=tuple(former.items()))


def only_layers(shot: ShotModel, number: int) -> ShotModel:
    """The shot without this actor's tracks of body keys, and ending where its layers do."""
    actor = shot.actor(number)
    layers = replace(actor, tracks=tuple(one for one in actor.tracks if one.kind != "keys"))
    if not any(layers.strips):
        raise PuppetError("there are no layers yet; arm a part and record one")
    tracks = tuple(one for one in actor.tracks if one.kind != "keys" or one.parts == (FACE,))
    return replace(with_actor(shot, replace(actor, tracks=tracks)), length=layers.end - shot.start)


def keys_of(actor: Actor, preferred: int | None = None) -> tuple[Track, Strip] | None:
    """The strip of keys that posing edits: `preferred`, or else the highest that keys joints."""
    found = [(t, s) for t in actor.tracks for s in t.strips if isinstance(s.source, KeysSource)]
    highest = next((one for one in reversed(found) if one[0].parts != (FACE,)), None)
    return next((one for one in found if one[1].id == preferred), highest)


def has_keys(tracks: tuple[Track, ...]) -> bool:
    return any(isinstance(one.source, KeysSource) for track in tracks for one in track.strips)


def up_to(actor: Actor, track: Track) -> Actor:
    """The actor without the body tracks above this one, which would hide what is being keyed."""
    below = [*takewhile(lambda one: one.id != track.id, actor.tracks)]
    shown = replace(track, muted=False, solo=any(one.solo for one in actor.tracks))
    faces = (one for one in actor.tracks[len(below) + 1 :] if one.parts == (FACE,) != track.parts)
    return replace(actor, tracks=(*below, shown, *faces))


def keys_track(actor: Actor, number: int, strip: Strip, additive: bool) -> Track:
    name = unused_name("Fix" if additive else "Keys", [track.name for track in actor.tracks])
    return Track(number, name, (strip,), additive=additive, hold=True, kind="keys")


def with_keys(strip: Strip, source: KeysSource, length: float) -> Strip:
    """The strip with new keys, `length` seconds long. If it ran to their end, it still does."""
    last = length if strip.last > strip.length - SAME_TIME else min(strip.last, length)
    first = strip.first if strip.first < last - _SHORTEST else 0.0
    return replace(strip, source=source, length=length, first=first, last=last)


def unused_name(name: str, taken: Iterable[str]) -> str:
    """The name, with a number after it if it is already taken."""
    name, used = name[: LONGEST_NAME - 5], {one.casefold() for one in taken}
    names = (f"{name} {number}" if number > 1 else name for number in count(1))
    return next(one for one in names if one.casefold() not in used)


def _put(things: tuple[T, ...], thing: T) -> tuple[T, ...]:
    if any(one.id == thing.id for one in things):
        return tuple(thing if one.id == thing.id else one for one in things)
    return (*things, thing)
