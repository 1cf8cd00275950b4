"""Seeded damage to a file's bytes, to its words, or to the document that it holds."""

import copy
import json
import re
import sqlite3
import struct
import zlib
from contextlib import closing

import msgspec
import yaml

_VALUES = (
    *(None, True, -1, 0, 1, 3, 255, 10**6, 10**12, 2**63, 0.5, -1e-30, 1e30, 1e300),
    *("", "x", "nan", "=1+1", "a\0\n\x1b", "../x", [], {}, [0, 0, 0], [[]], {"x": {}}),
)
_WORDS = (
    *(b"", b"0", b"-1", b"7", b"0.5", b"99999999", b"9" * 25, b"9" * 5000, b"1e-320", b"1e300"),
    *(b"nan", b"-inf", b"1e999", b"x", b"\xc2\xb2", b"\xff", b"\0", b'"', b"{", b"}", b"[]", b"\n"),
    *(b"*a", b"&a [*a]", b"? [1]", b"!!binary x", b'"\\ud800"', b'"\\U99999999"', b'"\\0"'),
)
_NUMBERS = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\xc0\x7f", b"\0\0\x80\x7f")


def in_bytes(content, chance):
    start = chance.randrange(len(content) if chance.random() < 0.5 else min(len(content), 1024))
    filler, end = chance.choice(
        [
            (b"", len(content)),
            (b"", start + chance.randrange(1, 40)),
            (chance.randbytes(1), start + 1),
            (chance.randbytes(4), start + 4),
            (chance.choice(_NUMBERS), start + 4),
        ]
    )
    return content[:start] + filler + content[end:]


def in_words(content, chance):
    """One word or line, or every copy of a word. The head of a file gets half the attention."""
    lines = content.splitlines(keepends=True)
    if chance.random() < 0.2:
        at = chance.randrange(len(lines))
        return b"".join([*lines[:at], *chance.choices(lines, k=at % 3), *lines[at + 1 :]])
    words = [*re.finditer(rb"[\w.+-]+", content[: chance.choice([300, len(content)])])]
    word, filler = chance.choice(words), chance.choice([*_WORDS, chance.choice(words)[0]])
    if chance.random() < 0.2:
        return content.replace(word[0], filler[:30])
    return content[: word.start()] + filler + content[word.end() :]


def spoiled(document, chance):
    """A walk from the top, so that a long list of numbers is no likelier than a lone setting."""
    if not (isinstance(document, dict | list) and document) or chance.random() < 0.08:
        if isinstance(document, bytes) and len(document) > 4:
            at = 4 * chance.randrange(len(document) // 4)
            return document[:at] + chance.choice([b"", *_NUMBERS]) + document[at + 4 :]
        return chance.choice(_VALUES)
    result = copy.copy(document)
    key = chance.choice([*result] if isinstance(result, dict) else range(len(result)))
    if chance.random() < 0.06:
        del result[key]
    else:
        result[key] = spoiled(result[key], chance)
    return result


def in_json(content, chance):
    return json.dumps(spoiled(json.loads(content), chance)).encode()


def in_yaml(content, chance):
    return yaml.safe_dump(spoiled(yaml.safe_load(content), chance)).encode()


def glb_of(tree, rest=b""):
    """`rest` is the chunks that follow its JSON."""
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON")
    return head + text + rest


def glb_parts(content):
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    return json.loads(content[20:end]), content[end:]


def in_glb(content, chance):
    tree, rest = glb_parts(content)
    if chance.random() < 0.15:
        return glb_of(tree, rest[:8] + spoiled(rest[8:], chance).ljust(len(rest) - 8, b"\0"))
    damage = chance.choice([in_json, in_field])
    return glb_of(json.loads(damage(json.dumps(tree), chance)), rest)


def in_database(content, chance):
    """One cell, or a value of the JSON or the packed MessagePack in it."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        cells = [
            (table, column, *row)
            for (table,) in tables
            for _, column, *_, is_key in database.execute(f"PRAGMA table_info({table})").fetchall()
            for row in database.execute(f"SELECT rowid, {column} FROM {table} LIMIT 4")
            if not is_key
        ]
        table, column, row, value = chance.choice(cells)
        if chance.random() < 0.1 or not isinstance(value, str | bytes):
            value = chance.choice([-1, 2**62, 0.5, "x", b"x"])
        elif value[:1] in ("{", b"{"):
            value = in_json(value, chance).decode()
        elif value[:1] == b"x" and table in ("blobs", "history") and isinstance(value, bytes):
            value = zlib.compress(in_bytes(zlib.decompress(value), chance))
        elif value[:2] == b"x\1":
            rows = spoiled(msgspec.msgpack.decode(zlib.decompress(value)), chance)
            value = zlib.compress(msgspec.msgpack.encode(rows))
        elif value:
            value = in_bytes(value if isinstance(value, bytes) else value.encode(), chance)
        database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [value, row])
        database.commit()
        return database.serialize()


def in_work(content, chance):
    """One value of a project's newest step, or of its keys, under a checksum that matches."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        if chance.random() < 0.7:
            row, packed = database.execute("SELECT max(id), work FROM history").fetchone()
            work = json.loads(zlib.decompress(packed))
            holder = chance.choice([work, *work["shots"], *work["shots"][0]["actors"]])
            key = chance.choice([*holder])
            holder[key] = spoiled(holder[key], chance)
            packed = zlib.compress(json.dumps(work).encode())
            query = "UPDATE history SET checksum = ?, work = ? WHERE id = ?"
            database.execute(query, [zlib.crc32(packed), packed, row])
        else:
            key, packed = chance.choice(database.execute("SELECT key, data FROM blobs").fetchall())
            blob = spoiled(msgspec.msgpack.decode(zlib.decompress(packed)), chance)
            blob = msgspec.msgpack.encode(blob)
            query = "UPDATE blobs SET size = ?, data = ? WHERE key = ?"
            database.execute(query, [len(blob), zlib.compress(blob), key])
        database.commit()
        return database.serialize()


def in_field(content, chance):
    """One value of a JSON document, which is likelier to lie deep in it than with `in_json`."""
    document = holder = json.loads(content)
    while chance.random() < 0.7:
        inner = [*(holder.values() if isinstance(holder, dict) else holder)]
        holder = chance.choice(
            [one for one in inner if one and type(one) in (dict, list)] or [holder]
        )
    key = chance.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
    holder[key] = spoiled(holder[key], chance)
    return json.dumps(document).encode()
