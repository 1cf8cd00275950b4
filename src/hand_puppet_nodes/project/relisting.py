"""Making a recovered project's catalogue fit what is left, and saying what was kept and lost."""

import json
import re
from bisect import bisect_left, bisect_right
from contextlib import suppress
from datetime import datetime
from itertools import chain, pairwise
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.deform.sculpture import Sculpture
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.formats.character import MANNEQUIN, load_character
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.motion.layers.mix import resampled, stamp_of
from hand_puppet_nodes.motion.layers.stack import FPS, Layer, Stack
from hand_puppet_nodes.shot.takes import Take
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.project.characters import keep_character
from hand_puppet_nodes.project.damage import is_whole, is_whole_audio
from hand_puppet_nodes.takes.derived import NO_HANDS
from hand_puppet_nodes.project.store import Catalogue, Store, chunks_of
from hand_puppet_nodes.project.chunks import CUES, HANDS, POSES, Stream


def relist(store: Store, catalogue: str, damaged: set[str]) -> str:
    """`catalogue` is what is left of its JSON, and the `damaged` tables may have lost rows."""
    inventory = _Inventory(store)
    store.save([], inventory.catalogue(catalogue))
    inventory.count_the_rest(damaged)
    kept, lost = (listing(things) or "nothing" for things in (inventory.kept, inventory.lost))
    return f"Kept: {kept}. Lost: {lost}."


class _Inventory:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._rows = [row for (row,) in store.query("SELECT rowid FROM chunks ORDER BY rowid")]
        self.kept: list[str] = []
        self.lost: list[str] = []

    def catalogue(self, text: str) -> Catalogue:
        if is_whole("catalogue", [text]):
            old = msgspec.json.decode(text, type=Catalogue)
        else:
            old = self._rebuilt(text)
        takes = [*filter(None, map(self._take, old.takes))]
        layers = [*filter(None, map(self._layer, old.stack.layers))]
        stack = replace(old.stack, layers=layers) if layers else Stack()
        self._restore_characters({*(take.rig for take in takes), stack.rig}, old)
        history = [step for step in old.history if step[1].id in {t.id for t in takes}]
        return replace(old, takes=takes, stack=stack, history=history)

    def count_the_rest(self, damaged: set[str]) -> None:
        query = self._store.query
        self.kept += [f"{len(t.keys)} keys on {t.rig.name}" for t in self._store.timelines()]
        for (text,) in query("SELECT json FROM sculpture"):
            mesh = msgspec.json.decode(text, type=Sculpture).mesh
            self.kept.append(f"the paint and keys of {mesh.name}")
            has_file = query("SELECT 1 FROM meshes WHERE digest = ?", mesh.digest)
            (self.kept if has_file else self.lost).append(f"the mesh {mesh.name}")
        audio = dict(query("SELECT * FROM audio"))
        if not is_whole_audio(audio) or ("audio" in damaged and not audio):
            query("DELETE FROM audio")
            self.lost.append("the audio")
        elif audio.get("file"):
            self.kept.append("the audio")
        words = {
            "timeline": "a timeline's keys",
            "sculpture": "a mesh's paint and keys",
            CUES.name: "a change of settings in a take",
        }
        self.lost += [words[table] for table in words if table in damaged]

    def _rebuilt(self, text: str) -> Catalogue:
        """From the entries before the damage, and a take for any other poses that were a take's."""
        takes: dict[int, Take] = {}
        layers: list[Layer] = []
        for entry in re.finditer(r'\{"id":', text):
            with suppress(ValueError, RecursionError):
                fields, _ = json.JSONDecoder().raw_decode(text, entry.start())
                if "parts" in fields:
                    layers.append(msgspec.convert(fields, Layer))
                else:
                    takes.setdefault(fields["id"], msgspec.convert(fields, Take))
        rig, today = None, datetime.now().astimezone().isoformat(timespec="seconds")
        query = "SELECT take, max(last) FROM chunks WHERE track = 'poses' GROUP BY take"
        ends = dict(self._store.query(query))
        for number in sorted(ends.keys() - takes.keys()):
            first = next(self._store.read(number, POSES))
            if number in {layer.id for layer in layers}:
                rig = first.rig
            elif name := self._character_of(first):
                hands = number if next(self._store.read(number, HANDS), None) else NO_HANDS
                facts = (f"Recovered {number}", today, first.rig, name, hands)
                takes[number] = Take(number, *facts, first.stamp, ends[number], state="recovered")
            else:
                self.lost.append("a layer")
        self.lost.append("the settings, and the names and trims of any takes called Recovered")
        return Catalogue([*takes.values()], next_id=max([0, *ends]) + 1, stack=Stack(rig, layers))

    def _character_of(self, pose: Pose) -> str:
        """Its name; empty if the pose is of only some joints, as a layer's is."""
        query = "SELECT json_extract(rig, '$.name'), json_array_length(rig, '$.joints')"
        rows = self._store.query(f"{query} FROM characters WHERE id = ?", pose.rig)
        name, joints = rows[0] if rows else ("unknown", len(pose.joints))
        return str(name) if joints == len(pose.joints) else ""

    def _take(self, take: Take) -> Take | None:
        of_poses, of_hands = self._stamps(take.id, POSES), self._stamps(take.hands, HANDS)
        poses, hands = ([*chain(*chunks.values())] for chunks in (of_poses, of_hands))
        if take.state == "deleted":  # which undo can bring back
            return take if poses else None
        if take.state == "recording":
            take = replace(take, end=max([take.start, *poses, *hands]), state="recovered")
        if len(stamps := poses if poses[1:] else hands) < 2:
            self.lost.append(take.name)
            return None
        self.kept.append(take.name if poses[1:] else f"the hands of {take.name}, to solve again")
        if take.hands != NO_HANDS and (missing := self._missing(of_hands, take)):
            self.lost.append(f"{missing:.2f} s of the hands of {take.name}")
        if take.hands != NO_HANDS and not self._stamps(take.id, CUES):
            self.lost.append(f"the settings of {take.name}")
        if not (missing := self._missing(of_poses, take)):
            return take
        self.lost.append(f"{missing:.2f} s of the poses of {take.name}")
        take = replace(take, end=min(take.end, stamps[-1]), state="recovered")
        first, last = take.span
        is_trimmable = take.trim and last <= take.end and sum(first <= s <= last for s in poses) > 1
        return take if is_trimmable else replace(take, trim=None)

    def _layer(self, layer: Layer) -> Layer | None:
        """Its rows are one to a frame, so a gap in them is filled from either side."""
        if not (poses := [*self._store.read(layer.id, POSES)]):
            self.lost.append(f"the layer {layer.name}")
            return None
        self.kept.append(f"the layer {layer.name}")
        if (missing := layer.last - layer.first + 1 - len(poses)) <= 0:
            return layer
        self.lost.append(f"{missing / FPS:.2f} s of the layer {layer.name}")
        last = min(layer.last, max(layer.first, round(poses[-1].stamp * FPS / SECOND)))
        stamps = [*map(stamp_of, range(layer.first, last + 1))]
        rows = zip(stamps, resampled(poses, stamps), strict=True)
        filled = [Pose(stamp, poses[0].rig, joints) for stamp, joints in rows]
        self._store.query("DELETE FROM chunks WHERE take = ?", layer.id)
        self._store.save(chunks_of(layer.id, POSES, filled))
        return replace(layer, last=last)

    def _restore_characters(self, used: set[int | None], catalogue: Catalogue) -> None:
        """From their own files, where those are still the same."""
        used = used - {None} | {timeline.rig.id for timeline in self._store.timelines()}
        wanted = used - {rig for (rig,) in self._store.query("SELECT id FROM characters")}
        for files in (catalogue.settings.get("ik_solver", {}), catalogue.posed_on, {}):
            character, roles = files.get("character") or MANNEQUIN, files.get("roles") or ""
            with suppress(PuppetError):
                if wanted and (rig := load_character(str(character), str(roles)).rig).id in wanted:
                    keep_character(self._store, rig)
                    wanted.remove(rig.id)
        if wanted:
            self.lost.append("the copy of a character, so load its file again before exporting")

    def _stamps(self, take: int, track: Stream[Any]) -> dict[int, list[int]]:
        """By the row of their chunk."""
        query = "SELECT rowid, data FROM chunks WHERE take = ? AND track = ? ORDER BY rowid"
        rows = self._store.query(query, take, track.name)
        return {
            row: stamps for row, data in rows if (stamps := [*map(track.stamp, track.unpack(data))])
        }

    def _missing(self, chunks: dict[int, list[int]], take: Take) -> float:
        """Seconds. A pause between two chunks is a loss only if a row between them has gone."""
        steps = [float(np.median(np.diff(stamps))) for stamps in chunks.values() if stamps[1:]]
        usual, missing = np.median(steps or [0.0]), 0
        parts = [(0, [take.start]), *chunks.items(), (max([0, *self._rows]) + 2, [take.end])]
        for (before, earlier), (after, later) in pairwise(parts):
            pause = later[0] - earlier[-1]
            between = bisect_left(self._rows, after) - bisect_right(self._rows, before)
            if pause > 1.5 * usual and between < after - before - 1:
                missing += pause
        return missing / SECOND
