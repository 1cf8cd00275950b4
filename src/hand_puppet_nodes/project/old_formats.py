"""Reading projects of formats 1 to 3. Where poses and catalogue disagree, the poses win."""

import re
import zlib
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import astuple, replace

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.formats.bounds import require_tables
from hand_puppet_nodes.geometry.clock import LONGEST, SECOND
from hand_puppet_nodes.motion.parts import parts_of
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import stored_rig
from hand_puppet_nodes.project.keys import KeyRow, reporting_damaged_keys, timeline_from
from hand_puppet_nodes.project.salvage import fields_in, first_pose, found_take, parts_in
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.description import Description, rig_of
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.shot.model import Seconds, Weight
from hand_puppet_nodes.shot.state import Correction, NodeSettings, SpansByPart
from hand_puppet_nodes.shot.takes import Take

FPS = 120  # of a layer's frames
_UNLISTED = FPS // 2  # frames that a crash may have left after a layer's last
_Frame = Annotated[int, Meta(ge=0, le=600 * FPS)]


class OldTake(Take, frozen=True):
    state: Literal["whole", "recording", "recovered", "deleted"] = "whole"  # type: ignore[assignment]

    def current(self) -> Take:
        return replace(
            Take(*astuple(self)), state="recovered" if self.state == "recovered" else "whole"
        )


class OldLayer(Struct):
    id: int = -1
    name: str = ""
    parts: tuple[str, ...] = ()
    joints: tuple[int, ...] = ()
    first: _Frame = 0
    last: _Frame = 0
    fade_in: _Frame = 0
    fade_out: _Frame = 0
    weight: Weight = 1.0
    muted: bool = False
    base: bool = False
    rig: int = 0  # from its poses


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
    """An old project's rows, other than its chunks and characters, which need no upgrade."""

    catalogue: str
    timelines: list[bytes]
    deformations: list[bytes]
    meshes: dict[str, bytes]
    audio: dict[str, bytes]


def read_rows(store: Store) -> OldRows:
    with store.transaction("read") as database:
        require_tables(database)
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}

        def rows(table: str, columns: str) -> list[Any]:
            query = f"SELECT {columns} FROM {table} ORDER BY rowid"
            return database.execute(query).fetchall() if table in tables else []

        return OldRows(
            "".join(
                text.decode(errors="replace") for (text,) in rows("catalogue", "CAST(json AS BLOB)")
            ),
            [data for (data,) in rows("timeline", "CAST(data AS BLOB)")],
            [data for (data,) in rows("sculpture", "CAST(json AS BLOB)")],
            dict(rows("meshes", "digest, CAST(file AS BLOB)")),
            dict(rows("audio", "part, CAST(data AS BLOB)")),
        )


def read_timeline(content: bytes) -> tuple[Timeline, float]:
    """An old timeline, and the seconds into the shot at which it starts."""
    with reporting_damaged_keys():
        text = zlib.decompressobj().decompress(content, 1024 * MEGABYTE)
        old = msgspec.msgpack.decode(text, type=_OldTimeline)
        rows = [(row, dict[str, float]()) for row in old.keys]
        return timeline_from(rig_of(old.rig), rows, old.fps, old.length, old.pins), old.begins


def read_catalogue(store: Store, text: str) -> tuple[OldCatalogue, list[str]]:
    """An old catalogue, with a take or a layer for all the stored poses; and what it had lost."""
    old, lost = _decoded(text)
    ends = store.recorded()
    firsts = {number: pose for number in ends if (pose := first_pose(store, number))}
    takes: dict[int, OldTake] = {}
    for take in old.takes:
        query = "SELECT max(last) FROM chunks WHERE take = ? AND track IN ('poses', 'hands')"
        end, first = store.query(query, take.id)[0][0] or 0, firsts.get(take.id)
        own = replace(take, end=end, state="recovered") if take.state == "recording" else take
        fits = not first or (first.rig == own.rig and first.stamp <= own.end and own.start <= end)
        if end and fits and 0 < own.end - own.start < 2 * LONGEST and take.id not in takes:
            takes[take.id] = own
        elif take.state in ("whole", "recovered"):
            lost.append(f"the name and trim of {take.name}" if first else take.name)
    layers, entries = [], dict(enumerate(old.stack.layers))
    for number in sorted(firsts.keys() - takes.keys()):
        found = found_take(store, number, first := firsts[number], ends[number])
        likeness = {n: _likeness(entry, number, first) for n, entry in entries.items()}
        best = max(likeness, key=likeness.__getitem__, default=0)
        if likeness.get(best, 0) > 1:
            layer = _mended(store, entry := entries.pop(best), found, first)
            lost += [f"a setting of the layer {layer.name}"] * (replace(layer, rig=0) != entry)
            layers.append((best, layer))
        elif found.listed:
            takes[number] = OldTake(*astuple(found))
        else:
            # Beside layers that are as they should be, it is one that was deleted before a crash.
            entry = OldLayer(muted=bool(old.stack.layers) and not lost)
            layer = _mended(store, entry, found, first)
            layers.append((-1 if layer.parts == ("body",) else len(old.stack.layers), layer))
    lost += [f"the layer {entry.name}" for entry in entries.values()]
    if layers and old.stack.rig is not None and not old.stack.layers:
        lost.append("the list of layers")
    stack = replace(old.stack, layers=[one for _, one in sorted(layers, key=lambda one: one[0])])
    return replace(old, takes=[*takes.values()], stack=stack), lost


def _decoded(text: str) -> tuple[OldCatalogue, list[str]]:
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(text, type=OldCatalogue), []
    fields, takes, layers = fields_in(text, OldCatalogue), [], []
    for entry in re.split(r'\{(?=\s*"id")', text)[1:]:
        if re.search(r'"(parts|joints)"\s*:', entry):
            layers.append(OldLayer(**fields_in(entry, OldLayer)))
        else:
            with suppress(TypeError):  # its poses will make one
                takes.append(OldTake(**fields_in(entry, OldTake)))
    lost = ["the settings"] * ("settings" not in fields)
    lost += ["the names and trims of any takes called Recovered"] * ("takes" not in fields)
    lost += ["some settings of the layers"] * ("stack" not in fields)
    stack = OldStack(**fields_in(text.partition('"stack"')[2], OldStack))
    fields = dict[str, Any](takes=takes, stack=replace(stack, layers=layers)) | fields
    return OldCatalogue(**fields), lost or ["some settings"]


def _likeness(entry: OldLayer, number: int, first: RigPose) -> int:
    """A score for how well a layer's entry matches the poses that are stored under `number`."""
    signs = entry.first == _frame(first.stamp), len(entry.joints) == len(first.joints)
    return 2 * (entry.id == number and any(signs)) + sum(signs)


def _mended(store: Store, entry: OldLayer, found: Take, first: RigPose) -> OldLayer:
    """A layer's entry, corrected wherever it does not fit its stored poses."""
    start, end = _frame(found.start), _frame(found.end)
    layer = replace(entry, id=found.id, name=entry.name or found.name, rig=found.rig)
    if not (entry.id >= 0 and entry.first <= start and max(end - _UNLISTED, start) <= entry.last):
        layer = replace(layer, first=start, last=end)
    with suppress(PuppetError):  # its parts cannot be checked without its character
        held = (*parts_of(stored_rig(store, found.rig)).joints(entry.parts),)
        if held == entry.joints and len(held) == len(first.joints):
            return layer
        joints = found.joints or (*range(len(first.joints)),)
        parts = entry.parts if held == joints or entry.base else parts_in(store, found)
        return replace(layer, joints=joints, parts=parts or ("body",))
    return layer


def _frame(stamp: int) -> int:
    return round(stamp * FPS / SECOND)
