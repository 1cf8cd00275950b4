"""The glTF container: any .gltf, .glb or .vrm, held as one document with one buffer."""

import base64
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, read_bytes

LARGEST_FILE = 512 * MEGABYTE
MOST_ELEMENTS = 10_000_000  # in one accessor
VERTICES, INDICES = 34962, 34963

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_COMPONENT_CODES = {np.dtype(kind): code for code, kind in _COMPONENTS.items()}
_TYPE_NAMES = {width: name for name, width in _WIDTHS.items()}
_IMAGE_TYPES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIF": "image/webp"}
_UNREAD = {"EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_texture_basisu"}


@dataclass
class Gltf:
    tree: dict[str, Any]
    buffer: bytearray = field(default_factory=bytearray)

    def copy(self) -> "Gltf":
        return Gltf(msgspec.json.decode(msgspec.json.encode(self.tree)), bytearray(self.buffer))

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self.tree.setdefault(kind, []).append(entry)
        return len(self.tree[kind]) - 1

    def add_view(self, content: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.append(content), "byteLength": len(content)}
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def append(self, content: bytes) -> int:
        self.buffer += bytes(-len(self.buffer) % 4)
        self.buffer += content
        if len(self.buffer) > 4 * LARGEST_FILE:
            raise PuppetError(f"holds more than {4 * LARGEST_FILE // MEGABYTE} MB of data")
        return len(self.buffer) - len(content)

    def add_accessor(self, values: NDArray[Any], target: int | None = None) -> int:
        rows = values.reshape(len(values), -1)
        accessor = {
            "bufferView": self.add_view(rows.tobytes(), target),
            "componentType": _COMPONENT_CODES[rows.dtype],
            "type": _TYPE_NAMES[rows.shape[1]],
            "count": len(rows),
        }
        if accessor["type"] in ("SCALAR", "VEC3"):  # times and positions must have bounds
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.add("accessors", accessor)

    def read(self, index: int) -> NDArray[np.float64]:
        """An accessor as (count, width) numbers."""
        accessor = self.tree["accessors"][index]
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        if count > MOST_ELEMENTS:
            raise PuppetError(f"accessor {index} has over {MOST_ELEMENTS:,} elements")
        kind = np.dtype(_COMPONENTS[accessor["componentType"]])
        values = np.zeros((count, width))
        if "bufferView" in accessor:
            values[:] = self._rows(accessor, count, width, kind)
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            places = self._rows(sparse["indices"], sparse["count"], 1, index_kind)[:, 0]
            values[places] = self._rows(sparse["values"], sparse["count"], width, kind)
        return values / np.iinfo(kind).max if accessor.get("normalized") else values

    def _rows(self, place: dict[str, Any], count: int, width: int, kind: np.dtype[Any]) -> Any:
        view = self.tree["bufferViews"][place["bufferView"]]
        offset = view["byteOffset"] + place.get("byteOffset", 0)
        strides = (view.get("byteStride") or width * kind.itemsize, kind.itemsize)
        return np.ndarray((count, width), kind, self.buffer, offset, strides)

    def to_text(self) -> bytes:
        uri = f"data:application/octet-stream;base64,{base64.b64encode(self.buffer).decode()}"
        buffers = {"buffers": [{"byteLength": len(self.buffer), "uri": uri}]} if self.buffer else {}
        return msgspec.json.encode(self.tree | buffers)

    def to_glb(self) -> bytes:
        buffers = {"buffers": [{"byteLength": len(self.buffer)}]} if self.buffer else {}
        text = msgspec.json.encode(self.tree | buffers)
        body = _chunk(b"JSON", text, b" ")
        if self.buffer:
            body += _chunk(b"BIN\0", bytes(self.buffer), b"\0")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


@contextmanager
def reporting_damage() -> Iterator[None]:
    """A document that breaks the specification shows up as a failed look-up somewhere."""
    try:
        with np.errstate(invalid="raise", over="raise", divide="raise"):
            yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        detail = f"no {error}" if isinstance(error, KeyError) else error
        raise PuppetError(f"is damaged glTF ({detail}); export it again") from error


def read_gltf(path: Path) -> Gltf:
    text, embedded = _split(read_bytes(path, LARGEST_FILE))
    try:
        tree = msgspec.json.decode(text.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise PuppetError("is not a glTF, GLB or VRM character; export it as GLB") from error
    except (ValueError, RecursionError) as error:
        raise PuppetError(f"is not a whole glTF, GLB or VRM file ({error})") from error
    if not isinstance(tree, dict) or "asset" not in tree:
        raise PuppetError("is not a glTF, GLB or VRM character")
    with reporting_damage():
        if not tree["asset"]["version"].startswith("2"):
            raise PuppetError("is not glTF 2.0; export it again as glTF 2.0")
        if unread := _UNREAD.intersection(tree.get("extensionsRequired", [])):
            raise PuppetError(f"needs {min(unread)}; export it again without that compression")
        return _gathered(tree, embedded, path.parent)


def _split(content: bytes) -> tuple[bytes, bytes]:
    if not content.startswith(b"glTF"):
        return content, b""
    if len(content) < 20 or len(content) < struct.unpack_from("<I", content, 8)[0]:
        raise PuppetError(f"is cut off at byte {len(content)}; copy or export it again")
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    return content[20:end], content[end + 8 :]


def _gathered(tree: dict[str, Any], embedded: bytes, folder: Path) -> Gltf:
    gltf = Gltf(tree)
    spans = []
    for number, buffer in enumerate(tree.pop("buffers", [])):
        content = _fetch(buffer["uri"], folder) if "uri" in buffer else embedded
        if len(content) < buffer["byteLength"]:
            raise PuppetError(f"buffer {number} is cut off; copy or export it again")
        spans.append((gltf.append(content[: buffer["byteLength"]]), buffer["byteLength"]))
    for view in tree.get("bufferViews", []):
        start, size = spans[view["buffer"]]
        if not 0 <= view.get("byteOffset", 0) <= size - view["byteLength"]:
            raise ValueError("a buffer view lies outside its buffer")
        view.update(buffer=0, byteOffset=start + view.get("byteOffset", 0))
    for image in tree.get("images", []):
        if "uri" in image:
            content = _fetch(image.pop("uri"), folder)
            image["mimeType"] = _IMAGE_TYPES.get(content[:3], image.get("mimeType", "image/png"))
            image["bufferView"] = gltf.add_view(content)
    return gltf


def _fetch(uri: str, folder: Path) -> bytes:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    path = (folder / unquote(uri).replace("\\", "/")).resolve()
    with concerning(f"its file '{uri}'"):
        if "://" in uri or not path.is_relative_to(folder.resolve()):
            raise PuppetError("is outside the character's folder; move it in, or export a GLB")
        return read_bytes(path, LARGEST_FILE)


def _chunk(kind: bytes, content: bytes, padding: bytes) -> bytes:
    content += padding * (-len(content) % 4)
    return struct.pack("<I4s", len(content), kind) + content
