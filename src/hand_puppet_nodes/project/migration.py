"""Upgrading projects of formats 1 to 3, whose layers and timelines become one actor's tracks.

The original is only read. A new file is made beside it, and replaces it once it is complete.
"""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import move, remove_drafts, sqlite_uri
from hand_puppet_nodes.formats.character import MANNEQUIN
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import keep_character, stored_ids
from hand_puppet_nodes.project.contents import Catalogue, Selection, Work, key_of
from hand_puppet_nodes.project.history import History, Step
from hand_puppet_nodes.project.keys import pack
from hand_puppet_nodes.project.old_formats import (
    FPS,
    OldLayer,
    OldRows,
    read_catalogue,
    read_rows,
    read_timeline,
)
from hand_puppet_nodes.project.salvage import character_name
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot.model import Actor, ShotModel, Sound, StoredFile, Strip, Track
from hand_puppet_nodes.shot.sources import keys_seconds
from hand_puppet_nodes.shot.state import Audio
from hand_puppet_nodes.shot.takes import NO_HANDS, Take, today


def migrate(store: Store) -> None:
    """Upgrades a project in place. The caller must hold its lock."""
    if not os.access(target := store.path.resolve(), os.W_OK):
        raise PuppetError(f"{store.name}: is read-only")
    draft = target.with_name(f".{target.name[:100]}.migrating")
    try:
        convert(store, draft)
        with concerning(store.name):
            shutil.copymode(target, draft)
            move(draft, target)
    finally:
        _remove(draft)


def convert(old: Store, path: Path) -> Store:
    """Writes an upgraded copy of a project at `path`."""
    found = read_rows(old)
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


def fill(store: Store, old: OldRows) -> list[str]:
    """Writes an old project's work into a new store that already has its chunks and characters.

    Returns descriptions of whatever the old catalogue had lost.
    """
    timelines = [*map(read_timeline, old.timelines)]
    for timeline, _ in timelines:
        if timeline.rig.id not in stored_ids(store):
            keep_character(store, timeline.rig)
    (was, lost), blobs = read_catalogue(store, old.catalogue), dict(old.meshes)
    settings = {"ik_solver": was.posed_on} | was.settings if was.posed_on else was.settings
    ids = count(max([2, *(layer.id for layer in was.stack.layers)]) + 1)  # layers keep their ids
    keys: dict[int, tuple[Track, ...]] = {
        timeline.rig.id: (_keys(timeline, begins, ids, blobs),) for timeline, begins in timelines
    }
    takes, layers = [take.current() for take in was.takes], dict[int, tuple[Track, ...]]()
    for take, track in (_layer(store, one, was.stack.begins, ids) for one in was.stack.layers):
        takes, layers[take.rig] = [*takes, take], (*layers.get(take.rig, ()), track)
    source = settings.get("ik_solver", {}).get("character") or MANNEQUIN
    found = store.query("SELECT id FROM characters WHERE source = ?", str(source))
    posed, layered, staged = [*keys][:1], [*layers][:1], [] if lost else [rig for (rig,) in found]
    fps = timelines[0][0].fps if timelines else 24.0
    shot = ShotModel(1, "Shot 1", fps=fps, sound=_sound(old.audio, blobs))
    shots = [_cast(store, replace(shot, start=timelines[0][1] if timelines else 0.0), keys, ids)]
    if layered and len({*posed, *layered, *staged}) > 1:  # or they would be retargeted
        own = replace(shot, id=2, name="Layers", start=was.stack.begins)
        shots.append(_cast(store, own, layers, ids))
    elif layered:  # above the keys, since posing leaves out the tracks above its own
        both = keys | {rig: (*keys.get(rig, ()), *tracks) for rig, tracks in layers.items()}
        shots = [_cast(store, replace(shot, start=was.stack.begins), both, ids)]
    blobs |= (meshes := {key_of(text): text for text in old.deformations})
    work = Work(tuple(sorted(takes, key=lambda take: take.id)), tuple(shots), None, was.contacts)
    work = replace(work, meshes=tuple(meshes), schemes=was.schemes, corrections=was.corrections)
    history = History((Step(0, "", 1, work),))
    for gone in (one for one in was.takes if one.state == "deleted"):  # which undo brings back
        work = replace(work, takes=tuple(take for take in work.takes if take.id != gone.id))
        history = history.added(f"Deleted {gone.name}", 1, work)
    selection = Selection(shots[-1 if staged == layered else 0].id)
    catalogue = Catalogue(0, 0, settings, selection, next_take=was.next_id, next_id=next(ids))
    store.save((), blobs, (catalogue, history))
    return lost


def _cast(
    store: Store, shot: ShotModel, tracks: dict[int, tuple[Track, ...]], ids: Iterator[int]
) -> ShotModel:
    """The shot with one actor, on the first rig in `tracks`. The others' go in its `former`."""
    if not tracks:
        return shot
    (rig, own), *former = tracks.items()
    actor = Actor(next(ids), Path(character_name(store, rig)).stem, "character", rig, tracks=own)
    return replace(shot, actors=(replace(actor, former=tuple(former)),))


def _keys(timeline: Timeline, begins: float, ids: Iterator[int], blobs: dict[str, bytes]) -> Track:
    (source, own), seconds = pack(timeline), keys_seconds(timeline)
    blobs |= own
    strip = Strip(next(ids), "Keys", source, seconds, 0.0, seconds, begins)
    return Track(next(ids), "Keys", (strip,), hold=True, kind="keys")


def _layer(store: Store, layer: OldLayer, begins: float, ids: Iterator[int]) -> tuple[Take, Track]:
    frames = layer.first, max(layer.last, layer.first + 1)
    start, end = (round(frame * SECOND / FPS) for frame in frames)
    character = layer.rig, character_name(store, layer.rig)
    take = Take(layer.id, layer.name, today(), *character, NO_HANDS, start, end, listed=False)
    take = replace(take, begins=begins + layer.first / FPS, joints=layer.joints)
    fades = {"fade_in": layer.fade_in / FPS, "fade_out": layer.fade_out / FPS}
    strip = replace(take.strip(next(ids), take.begins), **fades)
    track = Track(layer.id, layer.name, (strip,), layer.parts, False, layer.weight, layer.muted)
    return take, replace(track, kind="base" if layer.base else "layer")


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
    remove_drafts(draft)
    with suppress(OSError):
        for path in (draft, draft.with_name(f"{draft.name}-journal")):
            path.unlink(missing_ok=True)
