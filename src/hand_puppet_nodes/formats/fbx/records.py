"""The binary FBX container: a tree of named records, each with a row of values."""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

VERSION = 7400

_START = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", VERSION)
_NO_MORE = bytes(13)
_ARRAYS = {"float64": b"d", "float32": b"f", "int64": b"l", "int32": b"i"}
# Autodesk's reader checks these three against each other, so every file has the same ones.
_CREATED = "1970-01-01 10:00:00:000"
_FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")
_END = bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
# The type, the label and the flag of each kind of property.
_PROPERTIES = {
    "bool": ("bool", "", ""),
    "int": ("int", "Integer", ""),
    "enum": ("enum", "", ""),
    "double": ("double", "Number", ""),
    "time": ("KTime", "Time", ""),
    "text": ("KString", "", ""),
    "path": ("KString", "XRefUrl", ""),
    "vector": ("Vector3D", "Vector", ""),
}


@dataclass(frozen=True)
class Record:
    name: str
    values: tuple[Any, ...] = ()
    children: list["Record"] | None = None  # an object has a list even if it is empty


def fields(**values: Any) -> list[Record]:
    """A record with one value for each keyword."""
    return [Record(name, (value,)) for name, value in values.items()]


def properties(*rows: tuple[Any, ...]) -> Record:
    """A Properties70 record from rows of (name, kind, *values).

    A kind that is not in `_PROPERTIES` is marked as animatable.
    """
    entries = [
        Record("P", (name, *_PROPERTIES.get(kind, (kind, "", "A")), *values))
        for name, kind, *values in rows
    ]
    return Record("Properties70", (), entries)


def encoded(sections: Iterable[Record]) -> bytes:
    """A whole FBX file: these sections between its header and its footer."""
    stamp = fields(
        Version=1000, Year=1970, Month=1, Day=1, Hour=10, Minute=0, Second=0, Millisecond=0
    )
    header = fields(FBXHeaderVersion=1003, FBXVersion=VERSION, EncryptionType=0)
    header += [Record("CreationTimeStamp", (), stamp), *fields(Creator="Hand Puppet")]
    identity = fields(FileId=_FILE_ID, CreationTime=_CREATED, Creator="Hand Puppet")
    file = bytearray(_START)
    for record in (Record("FBXHeaderExtension", (), header), *identity, *sections):
        _append(file, record)
    file += _NO_MORE + _FOOTER_ID + bytes(4)
    file += bytes(16 - len(file) % 16) + struct.pack("<I", VERSION) + bytes(120) + _END
    return bytes(file)


def _append(file: bytearray, record: Record) -> None:
    start, row = len(file), b"".join(map(_value, record.values))
    file += struct.pack("<3IB", 0, len(record.values), len(row), len(record.name))
    file += record.name.encode() + row
    if record.children is not None:
        for child in record.children:
            _append(file, child)
        file += _NO_MORE
    struct.pack_into("<I", file, start, len(file))


def _value(value: Any) -> bytes:
    match value:
        case bool():
            return struct.pack("<c?", b"C", value)
        case int():
            return struct.pack("<ci", b"I", value)
        case np.integer():
            return struct.pack("<cq", b"L", value)
        case float():
            return struct.pack("<cd", b"D", value)
        case str():
            return struct.pack("<cI", b"S", len(value.encode())) + value.encode()
        case bytes():
            return struct.pack("<cI", b"R", len(value)) + value
    packed = zlib.compress(value.tobytes(), 1)
    return struct.pack("<c3I", _ARRAYS[value.dtype.name], value.size, 1, len(packed)) + packed
