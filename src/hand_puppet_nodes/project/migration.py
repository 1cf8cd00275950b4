"""Projects of formats 1 to 3, whose layers and timelines become the tracks of one actor.

The original is only read. A new file is made beside it, and takes its place when it is whole.
"""

import shutil
import zlib
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, move, sqlite_uri
from hand_puppet_nodes.formats.bounds import require_tables
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import keep_character, stored_ids, stored_rig
from hand_puppet_nodes.project.contents import Catalogue, Work, key_of
from hand_puppet_nodes.project.history import History, Step
from hand_puppet_nodes.project.keys import KeyRow, pack, reporting_damaged_keys, timeline_from
from hand_puppet_nodes.project.store import VERSION, Store, is_project
from hand_puppet_nodes.rig.description import Description, rig_of
from hand_puppet_nodes.shot.model import (
    Actor,
    Seconds,
    Share,
    Shot,
    Sound,
    StoredFile,
    Strip,
    Track,
)
from hand_puppet_nodes.shot.sources import keys_seconds
from hand_puppet_nodes.shot.state import Audio, Correction, NodeSettings, SpansByPart
from hand_puppet_nodes.shot.takes import NO_HANDS, Take, today

_FPS = 120  # of a layer's frames
_Frame = Annotated[int, Meta(ge=0, le=3600 * _FPS)]


class OldTake(Take, frozen=True):
    state: Literal["whole", "recording", "recovered", "deleted"] = "whole"  # type: ignore[assignment]


class OldLayer(Struct):
    id: Annotated[int, Meta(ge=0, lt=2**31)]
    name: str
    parts: tuple[str, ...]
    joints: tuple[Annotated[int, Meta(ge=0)], ...]
    first: _Frame
    last: _Frame
    fade_in: _Frame = 0
    fade_out: _Frame = 0
    weight: Share = 1.0
    muted: bool = False
    base: bool = False


class OldStack(Struct):
    rig: int | None = None
    layers: list[OldLayer] = []
    begins: Seconds = 0.0


class OldCatalogue(Struct):
    takes: list[OldTake] = []
    settings: NodeSettings = {}
    next_id: Annotated[int, Meta(ge=1, lt=2**31)] = 1
    posed_on: dict[str, str] = {}
    stack: OldStack = msgspec.field(default_factory=OldStack)
    schemes: dict[str, str] = {}
    contacts: dict[str, SpansByPart] = {}
    corrections: tuple[Correction, ...] = ()


class _OldTimeline(Struct):
    version: Literal[1]
    rig: Description
    fps: Annotated[float, Meta(ge=1, le=1000)]
    length: Annotated[int, Meta(ge=1)]
    pins: list[int]
    keys: Annotated[list[KeyRow], Meta(min_length=1)]
    begins: Seconds = 0.0


class OldRows(NamedTuple):
    """All but its chunks and its characters, whose rows stay as they are."""

    catalogue: OldCatalogue
    timelines: list[bytes]
    deformations: list[bytes]
    meshes: dict[str, bytes]
    audio: dict[str, bytes]


def migrate(store: Store) -> None:
    """In place, for a project that has been claimed."""
    if not is_project(store.path) or store.version() == VERSION:
        return
    target = store.path.resolve()
    draft = target.with_name(f".{target.name[:100]}.migrating")
    try:
        convert(store, draft)
        with concerning(store.name):
            shutil.copymode(target, draft)
            move(draft, target)
    finally:
        _remove(draft)


def convert(old: Store, path: Path) -> Store:
    with old.transaction("read") as database:
        require_tables(database)
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}

        def rows(table: str, columns: str) -> list[Any]:
            query = f"SELECT {columns} FROM {table} ORDER BY rowid"
            return database.execute(query).fetchall() if table in tables else []

        found = OldRows(
            msgspec.json.decode(rows("catalogue", "json")[0][0], type=OldCatalogue),
            [data for (data,) in rows("timeline", "CAST(data AS BLOB)")],
            [data for (data,) in rows("sculpture", "CAST(json AS BLOB)")],
            dict(rows("meshes", "digest, CAST(file AS BLOB)")),
            dict(rows("audio", "part, CAST(data AS BLOB)")),
        )
    _remove(path)
    (new := Store(path, old.name)).create()
    with new.transaction("brought up to date") as database:
        database.execute("ATTACH ? AS old", [sqlite_uri(old.path, "mode=ro")])
        database.execute("INSERT INTO characters SELECT * FROM old.characters")
        columns = "rowid, take, track, last, data"
        database.execute(f"INSERT INTO chunks ({columns}) SELECT {columns} FROM old.chunks")
    with concerning(old.name):
        fill(new, found)
    return new


def fill(store: Store, old: OldRows) -> None:
    """A new file that has the old one's chunks and characters."""
    stack, blobs = old.catalogue.stack, dict(old.meshes)
    ids = count(max([1, *(layer.id for layer in stack.layers)]) + 1)  # a layer keeps its own
    takes = [*filter(None, (_take(store, take) for take in old.catalogue.takes))]
    tracks: dict[int, list[Track]] = {}
    for timeline, begins in map(read_timeline, old.timelines):
        if timeline.rig.id not in stored_ids(store):
            keep_character(store, timeline.rig)
        source, own = pack(timeline)
        blobs, seconds = blobs | own, keys_seconds(timeline)
        strip = Strip(next(ids), "Keys", source, seconds, 0.0, seconds, begins)
        tracks[timeline.rig.id] = [Track(next(ids), "Keys", (strip,), hold=True, kind="keys")]
    # Above the keys, since posing leaves out the tracks above its own. So both look as they did.
    for layer in (one for one in stack.layers if one.last > one.first):
        takes.append(take := _layer_take(store, layer, stack))
        fades = {"fade_in": layer.fade_in / _FPS, "fade_out": layer.fade_out / _FPS}
        strip = replace(take.strip(next(ids), take.begins), **fades)
        track = Track(layer.id, layer.name, (strip,), layer.parts, False, layer.weight, layer.muted)
        tracks.setdefault(take.rig, []).append(
            replace(track, kind="base" if layer.base else "layer")
        )
    rig = next(
        (take.rig for take in takes if not take.listed and take.joints), next(iter(tracks), 0)
    )
    actors: tuple[Actor, ...] = ()
    if tracks:
        own_tracks = tuple(tracks.pop(rig))
        former = tuple((other, tuple(some)) for other, some in tracks.items())
        name = Path(_name_of(store, rig)).stem
        actors = (Actor(next(ids), name, "character", rig, tracks=own_tracks, former=former),)
    starts = [stack.begins] if stack.layers else [s.start for a in actors for s in a.strips]
    fps = read_timeline(old.timelines[0])[0].fps if old.timelines else 24.0
    shot = Shot(1, "Shot 1", actors, fps, min(starts, default=0.0), sound=_sound(old.audio, blobs))
    blobs |= (meshes := {key_of(text): text for text in old.deformations})
    was = old.catalogue
    work = Work(tuple(sorted(takes, key=lambda take: take.id)), (shot,), None, was.contacts)
    work = replace(work, meshes=tuple(meshes), schemes=was.schemes, corrections=was.corrections)
    history = History((Step(0, "", 1, work),))
    for take in work.takes:  # a crash left them in the file, and undo brings them back
        if any(one.id == take.id and one.state == "deleted" for one in was.takes):
            work = work.with_take(replace(take, listed=False))
            history = history.added(f"Deleted {take.name}", 1, work)
    settings = {"ik_solver": was.posed_on} | was.settings if was.posed_on else was.settings
    catalogue = Catalogue(settings=settings, next_take=was.next_id, next_id=next(ids))
    store.save((), blobs, (catalogue, history))


def read_timeline(content: bytes) -> tuple[Timeline, float]:
    """And the seconds into the shot at which it starts."""
    with reporting_damaged_keys():
        text = zlib.decompressobj().decompress(content, 1024 * MEGABYTE)
        old = msgspec.msgpack.decode(text, type=_OldTimeline)
        rows = [(row, dict[str, float]()) for row in old.keys]
        return timeline_from(rig_of(old.rig), rows, old.fps, old.length, old.pins), old.begins


def _take(store: Store, old: OldTake) -> Take | None:
    take = Take(*msgspec.structs.astuple(old))
    if old.state == "recording":
        query = "SELECT max(last) FROM chunks WHERE take = ? AND track IN ('poses', 'hands')"
        take = replace(take, end=store.query(query, old.id)[0][0] or 0, state="recovered")
    take = replace(take, state="whole") if old.state == "deleted" else take
    return take if take.end > take.start else None


def _layer_take(store: Store, layer: OldLayer, stack: OldStack) -> Take:
    start, end = (round(frame * SECOND / _FPS) for frame in (layer.first, layer.last))
    rig = stack.rig or 0
    take = Take(layer.id, layer.name, today(), rig, _name_of(store, rig), NO_HANDS, start, end)
    begins = stack.begins + layer.first / _FPS
    return replace(take, begins=begins, listed=False, joints=layer.joints)


def _name_of(store: Store, rig: int) -> str:
    with suppress(PuppetError):
        return stored_rig(store, rig).name
    return "unknown"


def _sound(audio: dict[str, bytes], blobs: dict[str, bytes]) -> Sound | None:
    if not (content := audio.get("file")):
        return None
    blobs[key := key_of(content)] = content
    sound = Sound(StoredFile("audio", key), zlib.crc32(content))
    with suppress(ValueError, RecursionError):  # the file matters more than its settings
        old = msgspec.json.decode(audio.get("track", b""), type=Audio)
        mixed = replace(sound, file=StoredFile(old.name, key), offset=old.offset, volume=old.volume)
        return msgspec.convert(msgspec.to_builtins(mixed), Sound)
    return sound


def _remove(draft: Path) -> None:
    with suppress(OSError):
        for path in (draft, draft.with_name(f"{draft.name}-journal")):
            path.unlink(missing_ok=True)
