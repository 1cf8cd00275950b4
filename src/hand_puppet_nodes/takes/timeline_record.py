"""A timeline as it is stored: zlib round MessagePack, with little-endian float32 arrays."""

import zlib
from typing import Annotated, Literal

import msgspec
import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.posing.timeline import Key, Timeline
from hand_puppet_nodes.rig.description import Description, describe, rig_of

_LARGEST = 1024 * MEGABYTE
# Its frame, its posture, a byte for each row that it keys, its interpolation, and any slopes.
_Key = tuple[int, bytes, bytes, Literal["stepped", "linear", "eased", "fitted"], bytes]


class _Record(msgspec.Struct):
    version: Literal[1]
    rig: Description
    fps: Annotated[float, msgspec.Meta(ge=1, le=1000)]
    length: Annotated[int, msgspec.Meta(ge=1)]
    pins: list[int]
    keys: Annotated[list[_Key], msgspec.Meta(min_length=1)]
    begins: Annotated[float, msgspec.Meta(ge=0, le=1e9)] = 0.0


def pack(timeline: Timeline) -> bytes:
    keys = [
        (key.frame, _bytes(key.posture), key.rows.tobytes(), key.interpolation, _bytes(key.slopes))
        for key in timeline.keys
    ]
    record = {"version": 1, "rig": describe(timeline.rig), "fps": timeline.fps, "keys": keys}
    record |= {"length": timeline.length, "pins": sorted(timeline.pins), "begins": timeline.begins}
    return zlib.compress(msgspec.msgpack.encode(record), 1)


def unpack(content: bytes) -> Timeline:
    try:
        record = msgspec.msgpack.decode(
            zlib.decompressobj().decompress(content, _LARGEST), type=_Record
        )
        size = len(record.rig.joints) + 1
        keys = tuple(_key(stored, size) for stored in record.keys)
        frames = [key.frame for key in keys]
        if frames != sorted({0, *frames}) or frames[0] or not keys[0].rows.all():
            raise ValueError("its keys are out of order")
    except (zlib.error, ValueError, TypeError, RecursionError) as error:
        raise PuppetError(f"its timeline is damaged ({error})") from error
    pins = frozenset(record.pins) & frozenset(range(size - 1))
    return Timeline(rig_of(record.rig), keys, record.fps, record.length, pins, record.begins)


def _key(stored: _Key, size: int) -> Key:
    frame, posture, rows, kind, slopes = stored
    keyed = np.frombuffer(rows, bool).reshape(size)
    tangents = _floats(slopes, 2, size, 4) if slopes else None
    return Key(frame, _floats(posture, size, 4), keyed, kind, tangents)


def _bytes(values: Floats | None) -> bytes:
    return b"" if values is None else values.astype("<f4").tobytes()


def _floats(content: bytes, *shape: int) -> Floats:
    if not np.isfinite(values := np.frombuffer(content, "<f4")).all():
        raise ValueError("a value is not a number")
    return values.astype(float).reshape(shape)
