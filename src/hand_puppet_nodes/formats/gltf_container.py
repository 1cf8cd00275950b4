"""The container of a glTF: its JSON text, a GLB's chunks, and the files that it refers to."""

import base64
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import msgspec

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, read_bytes
from hand_puppet_nodes.formats.bounds import path_inside

LARGEST_FILE = 512 * MEGABYTE
_MOST_VALUES, _DEEPEST = 10_000_000, 64  # of its JSON


def read_document(path: Path) -> tuple[dict[str, Any], bytes]:
    """Reads a glTF or GLB, and returns its JSON and the binary chunk, which may be empty."""
    text, embedded = _split(read_bytes(path, LARGEST_FILE))
    if sum(map(text.count, (b",", b"[", b"{"))) > _MOST_VALUES:
        raise PuppetError(f"has more than the limit of {_MOST_VALUES:,} values in its JSON")
    try:
        tree = msgspec.json.decode(text.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise PuppetError("is not a glTF, GLB or VRM character; export it as GLB") from error
    except (ValueError, RecursionError) as error:
        raise PuppetError(f"is not a whole glTF, GLB or VRM file ({error})") from error
    if not isinstance(tree, dict) or "asset" not in tree:
        raise PuppetError("is not a glTF, GLB or VRM character")
    _require_shallow(tree)
    return tree, embedded


def is_data(uri: str) -> bool:
    return uri.strip()[:5].lower() == "data:"


def file_of(uri: str, folder: Path) -> Path:
    """The path that a URI names, which must be inside the glTF's folder."""
    path = path_inside(folder, unquote(uri.strip()).replace("\\", "/"))
    if "://" in uri or not path:
        raise PuppetError("is outside the character's folder; move it in, or export a GLB")
    return path


def fetch(uri: str, folder: Path, room: int) -> bytes:
    """The bytes of a data URI or of a file, which may have `room` bytes at most."""
    if is_data(uri := uri.strip()):
        heading, _, data = uri.partition(",")
        content = unquote_to_bytes(data)
        return base64.b64decode(content) if heading.lower().endswith("base64") else content
    with concerning(f"its file '{uri}'"):
        path = file_of(uri, folder)
        if path.is_file() and path.stat().st_size > room:
            raise PuppetError(f"takes it past the limit of {LARGEST_FILE // MEGABYTE} MB in all")
        return read_bytes(path, LARGEST_FILE)


def as_glb(text: bytes, buffer: bytes | bytearray) -> bytes:
    body = _chunk(b"JSON", text, b" ") + (_chunk(b"BIN\0", buffer, b"\0") if buffer else [])
    return b"".join([struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, body))), *body])


def _split(content: bytes) -> tuple[bytes, bytes]:
    if not content.startswith(b"glTF"):
        return content, b""
    version, size, text_size = struct.unpack("<4xIII", content[:16].ljust(16, b"\0"))
    if len(content) < max(size, end := 20 + text_size):
        raise PuppetError(f"is cut off at byte {len(content)}; copy or export it again")
    if version != 2:
        raise PuppetError("is not glTF 2.0; export it again as glTF 2.0")
    length, kind = struct.unpack("<I4s", content[end : end + 8].ljust(8))
    return content[20:end], content[end + 8 : end + 8 + length] if kind == b"BIN\0" else b""


def _require_shallow(tree: dict[str, Any]) -> None:
    """Refuses JSON so deeply nested that copying or writing it could exhaust the stack."""
    level: list[Any] = [tree]
    for _ in range(_DEEPEST):
        holders = (one.values() if isinstance(one, dict) else one for one in level)
        level = [item for items in holders for item in items if isinstance(item, dict | list)]
    if level:
        raise PuppetError(f"its JSON is nested more than {_DEEPEST} deep")


def _chunk(kind: bytes, content: bytes | bytearray, padding: bytes) -> list[bytes | bytearray]:
    """A chunk in pieces, so that a long clip's data is copied only once."""
    padding *= -len(content) % 4
    return [struct.pack("<I4s", len(content) + len(padding), kind), content, padding]
