"""Making a recovered project's history fit what is left, and saying what was kept and lost."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, count, pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.formats.character import MANNEQUIN, load_character
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.project.characters import keep_character, stored_rig
from hand_puppet_nodes.project.chunks import CUES, GROUNDS, HANDS, POSES, Stream
from hand_puppet_nodes.project.contents import Catalogue, Work, lead
from hand_puppet_nodes.project.damage import is_whole_audio
from hand_puppet_nodes.project.history import History, Step
from hand_puppet_nodes.project.keys import pack, read_header, read_keys
from hand_puppet_nodes.project.meshes import read_meshes
from hand_puppet_nodes.project.migration import fill
from hand_puppet_nodes.project.old_formats import OldCatalogue, OldRows
from hand_puppet_nodes.project.salvage import fields_in, first_pose, found_take, parts_in
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import (
    Actor,
    ClipSource,
    KeysSource,
    ShotModel,
    Strip,
    TakeSource,
    Track,
)
from hand_puppet_nodes.shot.rigs import CAMERA
from hand_puppet_nodes.shot.takes import NO_HANDS, Take

_Rows = dict[str, list[Any]]  # by table
_WORDS = {
    "timeline": "a timeline's keys",
    "sculpture": "a mesh's paint and keys",
    CUES.name: "a change of settings in a take",
    GROUNDS.name: "the ground under a take",
}


def relist(store: Store, rows: _Rows, damaged: set[str]) -> str:
    """Rebuilds the history of a store that has its recovered chunks, characters and blobs.

    The `damaged` tables may have lost rows. Returns a report of what was kept and lost.
    """
    catalogue = (rows["catalogue"] or [("",)])[0]
    is_old = not (rows["history"] or catalogue[1:] or store.query("SELECT 1 FROM blobs LIMIT 1"))
    text = catalogue[0]
    lost = (
        _from_old(store, text, rows, damaged) if is_old else _from_new(store, rows, *catalogue[:2])
    )
    (catalogue, history), inventory = store.load(), _Inventory(store)
    _restore_characters(store, text, history.present.work)
    steps = [Step(s.id, s.description, s.shot, inventory.mended(s.read())) for s in history.steps]
    catalogue = _with_its_character(store, catalogue, steps[history.place].work)
    store.save(state=(catalogue, History(tuple(steps), history.place)))
    inventory.count(history.present.work, steps[history.place].work)
    lost += [*inventory.lost, *(words for table, words in _WORDS.items() if table in damaged)]
    return f"Kept: {listing(inventory.kept) or 'nothing'}. Lost: {listing(lost) or 'nothing'}."


def _from_old(store: Store, text: str, rows: _Rows, damaged: set[str]) -> list[str]:
    audio = dict(rows["audio"])
    is_lost = not is_whole_audio(audio) or ("audio" in damaged and "file" not in audio)
    keys, paint = ([data for _, data in sorted(rows[table])] for table in ("timeline", "sculpture"))
    lost = fill(store, OldRows(text, keys, paint, dict(rows["meshes"]), {} if is_lost else audio))
    return lost + ["the audio"] * is_lost


def _from_new(store: Store, rows: _Rows, text: str, checksum: int = -1) -> list[str]:
    """Restores the readable steps of the history, and returns what was lost.

    The nearest of them becomes the present. Poses that no step lists become takes.
    """
    fields, lost = fields_in(text, Catalogue), []
    catalogue = Catalogue(**fields)
    steps = [*filter(_is_readable, filter(None, map(Step.of, sorted(rows["history"]))))]
    has_history, steps = bool(steps), steps or [*History().steps]
    if zlib.crc32(text.encode()) != checksum:
        lost.append("some settings" if "settings" in fields else "the settings")
    wanted = fields.get("step", steps[-1].id)
    place = max(bisect_right([step.id for step in steps], wanted) - 1, 0)
    if not has_history:
        lost.append("the shots, the history, and the names and trims of the takes")
    elif steps[place].id != wanted:
        lost.append(f"what was done after '{steps[place].description or 'the start'}'")
    elif (missing := catalogue.steps - len(steps)) > 0:
        lost.append(f"{missing} of the steps of undo")
    used, newest = {one.take.id for one in catalogue.recordings}, catalogue.next_id
    for work in (step.read() for step in steps):
        used |= {take.id for take in work.takes}
        newest = max(newest, *map(int, re.findall(rb'"id":(\d+)', msgspec.json.encode(work.shots))))
    history, ids = History(tuple(steps), place), count(newest + 1)
    work = history.present.work
    for number, end in store.recorded().items():
        if number not in used and (first := first_pose(store, number)):
            take = found_take(store, number, first, end)
            work = work.with_take(take)
            if not take.listed:
                shot = work.shot(catalogue.selection.shot)
                work = work.with_shot(_with_layer(store, shot, take, ids))
    store.save(state=(replace(catalogue, next_id=next(ids)), history.amended(work)))
    return lost


def _is_readable(step: Step) -> bool:
    with suppress(PuppetError):
        return bool(step.read())
    return False


def _with_its_character(store: Store, catalogue: Catalogue, work: Work) -> Catalogue:
    """Restores a lost `character` setting, or a launch would make the lead the mannequin."""
    actor = lead(work.shot(catalogue.selection.shot), catalogue.selection)
    for (source,) in store.query("SELECT source FROM characters WHERE id = ?", actor and actor.rig):
        own = {"ik_solver": {"character": source or MANNEQUIN, "roles": ""}}
        return replace(catalogue, settings=own | catalogue.settings)
    return catalogue


def _with_layer(store: Store, shot: ShotModel, take: Take, ids: Iterator[int]) -> ShotModel:
    new = Actor(next(ids), Path(take.character).stem, "character", take.rig)
    actor = next((one for one in shot.actors if one.rig == take.rig), new)
    track = Track(
        next(ids), take.name, (take.strip(next(ids), take.begins),), parts_in(store, take)
    )
    return edits.with_actor(shot, edits.with_track(actor, track))


def _restore_characters(store: Store, catalogue: str, work: Work) -> None:
    """Stores lost characters again from the user's files, where those have not changed."""
    fields = fields_in(catalogue, OldCatalogue) | fields_in(catalogue, Catalogue)
    named = fields.get("settings", {}).get("ik_solver", {}), fields.get("posed_on", {})
    for files in (*named, *fields.get("files", {}).values(), dict[str, str]()):
        character, roles = str(files.get("character") or MANNEQUIN), str(files.get("roles") or "")
        with suppress(PuppetError):
            wanted = _without_models(store, work)
            if wanted and (rig := load_character(character, roles).rig).id in wanted:
                keep_character(store, rig)


def _without_models(store: Store, work: Work) -> set[int]:
    rigs = {take.rig for take in work.takes} | {a.rig for shot in work.shots for a in shot.actors}
    query = "SELECT id FROM characters WHERE length(glb)"
    return rigs - {CAMERA.id, *(rig for (rig,) in store.query(query))}


class _Inventory:
    """Removes from each step whatever was lost, and lists what was kept and lost.

    It is given the steps in order, so that lost keys or paint can revert to an earlier step's.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rows = [row for (row,) in store.query("SELECT rowid FROM chunks ORDER BY rowid")]
        self._blobs = {key for (key,) in store.query("SELECT key FROM blobs")}
        self._take, self._keys = cache(self._mended_take), cache(self._mended_keys)
        self._earlier_keys: dict[int, Strip] = {}
        self._earlier_meshes: tuple[str, ...] = ()
        self.kept: list[str] = []
        self.lost: list[str] = []

    def mended(self, work: Work) -> Work:
        takes = tuple(left for take in work.takes if (left := self._take(take)[0]))
        ids, shots = {take.id for take in takes}, []
        for shot in work.shots:
            actors = tuple(self._actor(actor, ids) for actor in shot.actors)
            sound = shot.sound if shot.sound and shot.sound.file.key in self._blobs else None
            shots.append(replace(shot, actors=actors, sound=sound))
        meshes = tuple(key for key in work.meshes if key in self._blobs)
        if meshes != work.meshes:
            found = read_meshes(
                self._store, Work(meshes=(keys := (*meshes, *self._earlier_meshes)))
            )
            digests = [one.mesh.digest for one in found]
            meshes = tuple(key for n, key in enumerate(keys) if digests[n] not in digests[:n])
        self._earlier_meshes = meshes
        poses = tuple(pose for pose in work.poses if self._keys(pose.source) == pose.source)
        return replace(work, takes=takes, shots=tuple(shots), meshes=meshes, poses=poses)

    def count(self, before: Work, after: Work) -> None:
        """Fills `kept` and `lost` by comparing the present step before and after it was mended."""
        for take in before.takes:
            _, kept, lost = self._take(take)
            self.kept, self.lost = self.kept + kept, self.lost + lost
        sources = [dict(work.sources()) for work in (before, after)]
        for source in (one for one in sources[1] if isinstance(one, KeysSource)):
            header = read_header(self._store, source)
            self.kept.append(
                f"{len(header.keys)} keys on {stored_rig(self._store, header.rig).name}"
            )
        if any(isinstance(one, KeysSource) for one in sources[0].keys() - sources[1].keys()):
            self.lost.append("some keys")
        files = {one.file for one in sources[1] if isinstance(one, ClipSource)}
        self.lost += [f"the copy of {one.name}" for one in files if one.key not in self._blobs]
        for mesh in (one.mesh for one in read_meshes(self._store, after)):
            self.kept.append(f"the paint and keys of {mesh.name}")
            (self.kept if mesh.digest in self._blobs else self.lost).append(f"the mesh {mesh.name}")
        self.lost += ["an edit of a mesh's paint or keys"] * (before.meshes != after.meshes)
        sounds = [sum(bool(shot.sound) for shot in work.shots) for work in (before, after)]
        self.kept += ["the audio"] * bool(sounds[1])
        self.lost += ["the audio"] * (sounds[1] < sounds[0])
        if _without_models(self._store, after):
            self.lost.append("the copy of a character, so load its file again before exporting")

    def _actor(self, actor: Actor, takes: set[int]) -> Actor:
        former = tuple((rig, self._tracks(tracks, takes)) for rig, tracks in actor.former)
        return replace(actor, tracks=self._tracks(actor.tracks, takes), former=former)

    def _tracks(self, tracks: tuple[Track, ...], takes: set[int]) -> tuple[Track, ...]:
        return tuple(
            replace(one, strips=(*filter(None, (self._strip(s, takes) for s in one.strips)),))
            for one in tracks
        )

    def _strip(self, strip: Strip, takes: set[int]) -> Strip | None:
        reduced = strip.reduced and self._strip(strip.reduced, takes)
        strip = replace(strip, reduced=reduced, flattened=self._tracks(strip.flattened, takes))
        if isinstance(strip.source, KeysSource):
            if source := self._keys(strip.source):
                self._earlier_keys[strip.id] = replace(strip, source=source)
            return self._earlier_keys.get(strip.id, reduced)
        return (
            None
            if isinstance(strip.source, TakeSource) and strip.source.take not in takes
            else strip
        )

    def _mended_keys(self, source: KeysSource) -> KeysSource | None:
        with suppress(PuppetError):
            header = read_header(self._store, source)
            stored_rig(self._store, header.rig)
            if not self._blobs.issuperset(header.keys):
                source, blobs = pack(read_keys(self._store, source, whole=False), self._blobs)
                self._store.save(blobs=blobs)
            return source
        return None

    def _mended_take(self, take: Take) -> tuple[Take | None, list[str], list[str]]:
        """What is left of a take, if anything, with descriptions of what was kept and lost."""
        of_poses, of_hands = self._stamps(take.id, POSES), self._stamps(take.hands, HANDS)
        poses, hands = ([*chain(*chunks.values())] for chunks in (of_poses, of_hands))
        name, lost = take.name if take.listed else f"the layer {take.name}", []
        if len(stamps := poses if poses[1:] else hands) < 2:
            return None, [], [name]
        kept = [name if poses[1:] else f"the hands of {name}, to solve again"]
        if take.hands != NO_HANDS and (missing := self._missing(of_hands, take)):
            lost.append(f"{missing:.2f} s of the hands of {name}")
        if take.hands != NO_HANDS and not self._stamps(take.id, CUES):
            lost.append(f"the settings of {name}")
        if not (missing := self._missing(of_poses, take)):
            return take, kept, lost
        lost.append(
            f"{missing:.2f} s of the poses of {name}"
            if take.listed
            else f"{missing:.2f} s of {name}"
        )
        take = replace(take, end=min(take.end, stamps[-1]), state="recovered")
        first, last = take.span
        is_trimmable = take.trim and last <= take.end and sum(first <= s <= last for s in poses) > 1
        return take if is_trimmable else replace(take, trim=None), kept, lost

    def _stamps(self, take: int, track: Stream[Any]) -> dict[int, list[int]]:
        """The stamps of one of a take's streams, by the row id of their chunk."""
        query = "SELECT rowid, data FROM chunks WHERE take = ? AND track = ? ORDER BY rowid"
        rows = self._store.query(query, take, track.name)
        return {
            row: stamps for row, data in rows if (stamps := [*map(track.stamp, track.unpack(data))])
        }

    def _missing(self, chunks: dict[int, list[int]], take: Take) -> float:
        """The seconds lost from a stream. A pause between chunks counts only if a row has gone."""
        steps = [float(np.median(np.diff(stamps))) for stamps in chunks.values() if stamps[1:]]
        usual, missing = np.median(steps or [0.0]), 0
        parts = [(0, [take.start]), *chunks.items(), (max([0, *self._rows]) + 2, [take.end])]
        for (before, earlier), (after, later) in pairwise(parts):
            pause = later[0] - earlier[-1]
            between = bisect_left(self._rows, after) - bisect_right(self._rows, before)
            if pause > 1.5 * usual and between < after - before - 1:
                missing += pause
        return missing / SECOND
