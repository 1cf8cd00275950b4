"""Storing timelines. Each key is stored once, however many steps of the history have it."""

import zlib
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from msgspec import Meta, Struct

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.posing.key import INTERPOLATIONS, Key, Tangent
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.project.characters import stored_rig
from hand_puppet_nodes.project.contents import key_of
from hand_puppet_nodes.project.store import Store
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.shot.model import KeysSource

# A key's frame, local pose, a byte for each row that it keys, interpolation, and any slopes.
# Arrays are little-endian float32.
KeyRow = tuple[int, bytes, bytes, Literal["stepped", "linear", "eased", "fitted"], bytes]


class StoredKey(NamedTuple):
    row: KeyRow
    values: dict[str, float]
    kinds: bytes = b""  # a byte for each row, if their interpolations differ
    tangents: dict[str, Tangent] | None = None


class Header(Struct):
    """A stored timeline, which lists the blobs that hold its keys."""

    version: Literal[1]
    rig: int
    fps: Annotated[float, Meta(ge=1, le=1000)]
    length: Annotated[int, Meta(ge=1)]
    pins: list[int]
    keys: Annotated[list[str], Meta(min_length=1)]


_NAMES = WeakKeyDictionary[Key, str]()


def pack(timeline: Timeline, known: Container[str] = ()) -> tuple[KeysSource, dict[str, bytes]]:
    """A timeline's source, and those of its blobs whose keys are not already `known`."""
    blobs = {}
    for key in timeline.keys:
        if _NAMES.get(key, "") not in known:
            content = _packed(key)
            blobs[_NAMES.setdefault(key, key_of(content))] = content
    names = [_NAMES[key] for key in timeline.keys]
    facts = timeline.rig.id, float(timeline.fps), timeline.length, sorted(timeline.pins)
    content = msgspec.msgpack.encode(Header(1, *facts, names))
    return KeysSource(name := key_of(content)), blobs | {name: content}


def read_header(store: Store, source: KeysSource) -> Header:
    return read_headers(store, [source.key])[0]


def read_headers(store: Store, keys: list[str]) -> list[Header]:
    blobs = store.blobs(keys)
    with reporting_damaged_keys():
        return [msgspec.msgpack.decode(blobs.get(key, b""), type=Header) for key in keys]


def read_keys(store: Store, source: KeysSource, whole: bool = True) -> Timeline:
    """Reads a timeline.

    Unless it must be `whole`, lost keys are left out, and a rest pose replaces a lost first key.
    """
    header = read_header(store, source)
    rig, blobs = stored_rig(store, header.rig), store.blobs(header.keys)
    if not whole:
        first, *others = header.keys
        rest = _packed(Timeline.new(rig).keys[0])
        blobs[key_of(rest)] = rest
        header.keys = [first if first in blobs else key_of(rest), *filter(blobs.get, others)]
    with reporting_damaged_keys():
        rows = [msgspec.msgpack.decode(blobs.get(n, b""), type=StoredKey) for n in header.keys]
        timeline = timeline_from(rig, rows, header.fps, header.length, header.pins)
    _NAMES.update(zip(timeline.keys, header.keys, strict=True))
    return timeline


def timeline_from(
    rig: Rig, rows: Sequence[tuple[Any, ...]], fps: float, length: int, pins: list[int]
) -> Timeline:
    size, keys = len(rig.skeleton.names) + 1, []
    for row in rows:
        (frame, local_pose, keyed, kind, slopes), values, kinds, tangents = StoredKey(*row)
        if max(kinds, default=0) >= len(INTERPOLATIONS):
            raise ValueError("an interpolation is unknown")
        key = Key(
            frame,
            _floats(local_pose, size, 4),
            np.frombuffer(keyed, bool).reshape(size),
            kind,
            _floats(slopes, 2, size, 4) if slopes else None,
            values,
            np.frombuffer(kinds, np.uint8).astype(np.int64).reshape(size) if kinds else None,
            tangents or {},
        )
        keys.append(key)
    frames = [key.frame for key in keys]
    if frames != sorted({0, *frames}) or frames[0] or not keys[0].rows.all():
        raise ValueError("they are out of order")
    return Timeline(rig, tuple(keys), fps, length, frozenset(pins) & frozenset(range(size - 1)))


@contextmanager
def reporting_damaged_keys() -> Iterator[None]:
    try:
        yield
    except (zlib.error, ValueError, TypeError, RecursionError) as error:
        raise PuppetError(f"its keys are damaged ({error})") from error


def _packed(key: Key) -> bytes:
    row = (
        key.frame,
        _bytes(key.local_pose),
        key.rows.tobytes(),
        key.interpolation,
        _bytes(key.slopes),
    )
    kinds = b"" if key.kinds is None else key.kinds.astype(np.int8).tobytes()
    more = [kinds, key.tangents] if kinds or key.tangents else []
    return msgspec.msgpack.encode([row, key.values, *more])


def _bytes(values: Floats | None) -> bytes:
    return b"" if values is None else values.astype("<f4").tobytes()


def _floats(content: bytes, *shape: int) -> Floats:
    if not np.isfinite(values := np.frombuffer(content, "<f4")).all():
        raise ValueError("a value is not a number")
    return values.astype(float).reshape(shape)
