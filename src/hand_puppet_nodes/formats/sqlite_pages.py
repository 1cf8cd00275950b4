"""The rows of a damaged SQLite file, read page by page as its file format describes them.

SQLite reaches a row only through the pages above it, so it loses every row under a bad one.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from mmap import mmap
from typing import Any, NamedTuple

_USUAL_PAGE, _FILE_HEADER = 4096, 100
_INTERIOR, _LEAF = b"\x05", b"\x0d"  # the first byte of a table's page
_NUMBER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)  # by serial type
_MOST_COLUMNS = 32


class TableRow(NamedTuple):
    id: int
    values: tuple[Any, ...]  # an INTEGER PRIMARY KEY is None here, as it is the id
    whole: bool  # or else its last texts and blobs are cut short


class Pages:
    def __init__(self, content: bytes | mmap) -> None:
        self._content = content
        size = int.from_bytes(content[16:18])
        self._size = size if size >= 512 and size.bit_count() == 1 else _USUAL_PAGE
        self._count = -(-len(content) // self._size)
        self._overflows: set[int] = set()  # each serves one row, which bounds the work

    def is_table(self, number: int) -> bool:
        return self._page(number)[:1] in (_INTERIOR, _LEAF)

    def rows(self) -> Iterator[TableRow]:
        """Yields the rows of all tables, the schema's first.

        Which table a row is from is unknown.
        """
        for number in sorted({*range(1, self._count + 1)} - self._free()):
            page, start = self._page(number), _FILE_HEADER if number == 1 else 0
            if page[start : start + 1] != _LEAF:
                continue
            count = int.from_bytes(page[start + 3 : start + 5])
            for place in range(start + 8, min(start + 8 + 2 * count, len(page)), 2):
                with suppress(IndexError, ValueError, struct.error):
                    yield self._row(page, int.from_bytes(page[place : place + 2]))

    def _page(self, number: int) -> bytes:
        return self._content[(number - 1) * self._size : number * self._size] if number > 0 else b""

    def _free(self) -> set[int]:
        """The pages on the free list, which may still hold deleted rows."""
        free: set[int] = set()
        is_sqlite = self._content[:6] == b"SQLite"
        trunk = int.from_bytes(self._content[32:36]) if is_sqlite else 0
        while trunk not in free and len(page := self._page(trunk)) == self._size:
            following, count, *listed = struct.unpack(f">{self._size // 4}I", page)
            if count > len(listed):
                break
            free |= {trunk, *listed[:count]}
            trunk = following
        return free

    def _row(self, page: bytes, place: int) -> TableRow:
        size, place = _varint(page, place)
        row_id, place = _varint(page, place)
        most, least = self._size - 35, (self._size - 12) * 32 // 255 - 23
        local = size if size <= most else least + (size - least) % (self._size - 4)
        local = local if local <= most else least
        record = bytearray(page[place : place + local])
        number = int.from_bytes(page[place + local : place + local + 4])
        while len(record) < size and number not in self._overflows and (page := self._page(number)):
            self._overflows.add(number)
            record += page[4 : 4 + size - len(record)]
            number = int.from_bytes(page[:4])
        return TableRow(row_id - (row_id >> 63 << 64), _values(bytes(record)), len(record) == size)


def _values(record: bytes) -> tuple[Any, ...]:
    header_size, place = _varint(record, 0)
    values: list[Any] = []
    start = header_size
    while place < header_size and len(values) < _MOST_COLUMNS:
        kind, place = _varint(record, place)
        size = (kind - 12) // 2 if kind >= 12 else _NUMBER_SIZES[kind]
        data, start = record[start : start + size], start + size
        if kind >= 12:
            values.append(data.decode(errors="replace") if kind % 2 else data)
        elif kind == 7:
            values.append(struct.unpack(">d", data)[0])
        else:
            values.append({0: None, 9: 1}.get(kind, int.from_bytes(data, signed=True)))
    return tuple(values)


def _varint(content: bytes, place: int) -> tuple[int, int]:
    """Reads one of SQLite's variable-length integers. Returns it and the offset after it."""
    value = 0
    for at in range(place, place + 8):
        value = value << 7 | content[at] & 0x7F
        if content[at] < 0x80:
            return value, at + 1
    return value << 8 | content[place + 8], place + 9
