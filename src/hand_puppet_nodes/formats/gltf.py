"""A glTF in memory: one document with one buffer."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE
from hand_puppet_nodes.formats.gltf_compression import decompress, is_placeholder, meshopt_packing
from hand_puppet_nodes.formats.gltf_container import LARGEST_FILE as LARGEST_FILE
from hand_puppet_nodes.formats.gltf_container import as_glb, fetch, file_of, is_data, read_document
from hand_puppet_nodes.formats.gltf_schema import check_heading, check_model

MOST_NODES = 50_000
MOST_ELEMENTS = 10_000_000  # in one accessor
_MOST_UNSTORED = 100_000  # elements that an accessor may have beyond the bytes of its file
VERTICES, INDICES = 34962, 34963
TRIANGLES, _STRIP, _FAN = 4, 5, 6

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_COMPONENT_CODES = {np.dtype(kind): code for code, kind in _COMPONENTS.items()}
_TYPE_NAMES = {width: name for name, width in _WIDTHS.items()}
_IMAGE_TYPES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIF": "image/webp"}


@dataclass
class Gltf:
    tree: dict[str, Any]
    buffer: bytearray = field(default_factory=bytearray)
    pictures: list[str] = field(default_factory=list)  # the files that its images were read from

    def copy(self) -> "Gltf":
        return Gltf(msgspec.json.decode(msgspec.json.encode(self.tree)), bytearray(self.buffer))

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self.tree.setdefault(kind, []).append(entry)
        return len(self.tree[kind]) - 1

    def add_view(self, content: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self.append(content), "byteLength": len(content)}
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def view(self, index: int) -> bytes:
        view = self.tree["bufferViews"][index]
        return bytes(self.buffer[view["byteOffset"] : view["byteOffset"] + view["byteLength"]])

    def replace_view(self, index: int, content: bytes) -> None:
        place = {"byteOffset": self.append(content), "byteLength": len(content)}
        self.tree["bufferViews"][index] |= place

    def compact(self) -> None:
        """Drops the bytes that are in no view."""
        old, self.buffer = self.buffer, bytearray()
        for view in self.tree.get("bufferViews", []):
            start = view["byteOffset"]
            view["byteOffset"] = self.append(bytes(old[start : start + view["byteLength"]]))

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

    def fill_attribute(self, index: int, values: NDArray[Any]) -> None:
        """Stores the vertices of an accessor that has none, in the type that it states."""
        accessor = self.tree["accessors"][index]
        kind, width = np.dtype(_COMPONENTS[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        rows = np.ascontiguousarray(values.reshape(len(values), width), kind)
        padded = np.pad(rows.view("u1"), ((0, 0), (0, -width * kind.itemsize % 4)))
        view = self.add_view(padded.tobytes(), VERTICES)
        self.tree["bufferViews"][view]["byteStride"] = padded.shape[1]
        accessor |= {"bufferView": view, "byteOffset": 0, "count": len(rows)}
        if {"min", "max"} & accessor.keys():
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}

    def fill_triangles(self, primitive: dict[str, Any], corners: NDArray[np.uint32]) -> None:
        """Stores a primitive's triangles, in place of an accessor of indices that has no data."""
        added, accessors = self.add_accessor(corners.ravel(), INDICES), self.tree["accessors"]
        if primitive.setdefault("indices", added) != added:
            accessors[primitive["indices"]] = accessors.pop()
        primitive["mode"] = TRIANGLES

    def read(self, index: int) -> NDArray[np.float64]:
        """An accessor as (count, width) numbers."""
        accessor = self.tree["accessors"][index]
        count, width = accessor["count"], _WIDTHS[accessor["type"]]
        if count > MOST_ELEMENTS:
            raise PuppetError(f"accessor {index} has over {MOST_ELEMENTS:,} elements")
        if not 0 < count <= len(self.buffer) + _MOST_UNSTORED:
            raise ValueError(f"accessor {index} cannot have {count:,} elements")
        kind = np.dtype(_COMPONENTS[accessor["componentType"]])
        stored = self._rows(accessor, count, width, kind) if "bufferView" in accessor else None
        values = np.zeros((count, width)) if stored is None else stored.astype(float)
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            places = self._rows(sparse["indices"], sparse["count"], 1, index_kind)[:, 0]
            if (places >= count).any():
                raise ValueError(f"accessor {index} replaces an element that it lacks")
            values[places] = self._rows(sparse["values"], sparse["count"], width, kind)
        if accessor.get("normalized") and kind.kind != "f":
            return np.maximum(values / np.iinfo(kind).max, -1)
        return values

    def size_of(self, accessor: dict[str, Any]) -> int:
        """An accessor's size in bytes, with its elements end to end."""
        size = np.dtype(_COMPONENTS[accessor["componentType"]]).itemsize
        return int(accessor["count"] * _WIDTHS[accessor["type"]] * size)

    def target_names(self, mesh: int) -> list[str]:
        """The name of each of a mesh's morph targets."""
        entry = self.tree["meshes"][mesh]
        count = max((len(one.get("targets", [])) for one in entry["primitives"]), default=0)
        extras = (one.get("extras") for one in (entry, *entry["primitives"]))  # VRM's are on these
        lists = [one.get("targetNames") for one in extras if isinstance(one, dict)]
        names = next((one for one in lists if isinstance(one, list)), [])
        return [str(names[n]) if n < len(names) else f"target_{n}" for n in range(count)]

    def morph_weights(self, node: int) -> NDArray[np.float64]:
        """The weights that the morph targets of a node's mesh have at rest."""
        entry = self.tree["nodes"][node]
        given = entry.get("weights") or self.tree["meshes"][entry["mesh"]].get("weights") or []
        count = len(self.target_names(entry["mesh"]))
        return np.array([*given, *[0] * count][:count], float)

    def triangles(self, primitive: dict[str, Any], count: int) -> NDArray[np.int64]:
        """(n, 3) indices among a primitive's `count` vertices; none for points or lines."""
        given = self.read(primitive["indices"]) if "indices" in primitive else np.arange(count)
        if not ((given >= 0) & (given < count)).all():
            raise ValueError(f"a face names a vertex that is not among its mesh's {count}")
        order, mode = given.astype(np.int64).ravel(), primitive.get("mode", TRIANGLES)
        if mode == TRIANGLES:
            return order[: len(order) // 3 * 3].reshape(-1, 3)
        at = np.arange(len(order) - 2 if mode in (_STRIP, _FAN) else 0)
        strip, fan = (at, at + 1 + at % 2, at + 2 - at % 2), (at + 1, at + 2, 0 * at)
        return np.asarray(order[np.column_stack(strip if mode == _STRIP else fan)])

    def _rows(self, place: dict[str, Any], count: int, width: int, kind: np.dtype[Any]) -> Any:
        view, size = self.tree["bufferViews"][place["bufferView"]], width * kind.itemsize
        offset, stride = place.get("byteOffset", 0), view.get("byteStride") or size
        if stride < size or offset + (count - 1) * stride + size > view["byteLength"]:
            raise ValueError(f"an accessor does not fit buffer view {place['bufferView']}")
        start = view["byteOffset"] + offset
        return np.ndarray((count, width), kind, self.buffer, start, (stride, kind.itemsize))

    def to_text(self) -> bytes:
        uri = f"data:application/octet-stream;base64,{base64.b64encode(self.buffer).decode()}"
        buffers = {"buffers": [{"byteLength": len(self.buffer), "uri": uri}]} if self.buffer else {}
        return msgspec.json.encode(self.tree | buffers)

    def to_glb(self) -> bytes:
        buffers = {"buffers": [{"byteLength": len(self.buffer)}]} if self.buffer else {}
        return as_glb(msgspec.json.encode(self.tree | buffers), self.buffer)


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Turns a failed look-up in a glTF, which no check foresaw, into an error for the user."""
    try:
        with np.errstate(invalid="raise", over="raise", divide="raise"):
            yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        detail = f"no {error}" if isinstance(error, KeyError) else error
        detail = "a number is out of range" if isinstance(error, FloatingPointError) else detail
        raise PuppetError(f"is damaged glTF ({detail}); export it again") from error


def read_gltf(path: Path) -> Gltf:
    tree, embedded = read_document(path)
    with reporting_damage():
        check_heading(tree)
        version, least = tree["asset"]["version"], tree["asset"].get("minVersion", "2.0")
        if version.partition(".")[0] != "2" or least > "2.0":
            raise PuppetError("is not glTF 2.0; export it again as glTF 2.0")
        if isinstance(nodes := tree.get("nodes"), list) and len(nodes) > MOST_NODES:
            raise PuppetError(f"has more than {MOST_NODES:,} nodes")
        check_model(tree)
        return _gathered(tree, embedded, path.parent)


def _gathered(tree: dict[str, Any], embedded: bytes, folder: Path) -> Gltf:
    gltf, spans = Gltf(tree), []
    for number, buffer in enumerate(tree.pop("buffers", [])):
        if is_placeholder(buffer):
            spans.append((0, 0))
            continue
        room = LARGEST_FILE - len(gltf.buffer)
        content = fetch(buffer["uri"], folder, room) if "uri" in buffer else embedded
        if len(content) < buffer["byteLength"]:
            raise PuppetError(f"buffer {number} is cut off; copy or export it again")
        spans.append((gltf.append(content[: buffer["byteLength"]]), buffer["byteLength"]))
        embedded = embedded if "uri" in buffer else b""  # it is one buffer's alone
    packings = [meshopt_packing(view) for view in tree.get("bufferViews", [])]
    for view in tree.get("bufferViews", []):
        start, size = spans[view["buffer"]]
        if not 0 <= view.get("byteOffset", 0) <= size - view["byteLength"]:
            raise ValueError("a buffer view lies outside its buffer")
        view.update(buffer=0, byteOffset=start + view.get("byteOffset", 0))
    for image in tree.get("images", []):
        if "uri" in image:
            content = fetch(uri := image.pop("uri"), folder, LARGEST_FILE - len(gltf.buffer))
            gltf.pictures += [] if is_data(uri) else [str(file_of(uri, folder))]
            image["mimeType"] = _IMAGE_TYPES.get(content[:3], image.get("mimeType", "image/png"))
            image["bufferView"] = gltf.add_view(content)
    decompress(gltf, packings)
    return gltf
