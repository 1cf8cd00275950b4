"""A minimal glTF reader and writer, to adjust a file before an import or after an export."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


class GltfFile:
    def __init__(self, path: Path) -> None:
        text, self._binary = path.read_bytes(), b""
        if text.startswith(b"glTF"):
            end = 20 + int.from_bytes(text[12:16], "little")
            text, self._binary = text[20:end], text[end + 8 :]
        self.tree: dict[str, Any] = json.loads(text)
        self._added, self._buffers = bytearray(), list[bytes]()
        for entry in (*self.tree.get("buffers", []), *self.tree.get("images", [])):
            if not entry.get("uri", "data:").startswith("data:"):  # so that it can be put elsewhere
                entry["uri"] = quote(str(path.resolve().parent / unquote(entry["uri"])))

    def read(self, number: int) -> Numbers:
        """An accessor's values, as (count, width) floats."""
        accessor = self.tree["accessors"][number]
        view = self.tree["bufferViews"][accessor["bufferView"]]
        self._buffers = self._buffers or [*map(self._content, self.tree["buffers"])]
        kind, width = np.dtype(_COMPONENTS[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        values = np.frombuffer(
            self._buffers[view["buffer"]], kind, accessor["count"] * width, start
        )
        whole = np.iinfo(kind).max if accessor.get("normalized") else 1
        return np.asarray(values.astype(float).reshape(-1, width) / whole)

    def add(self, values: Numbers) -> int:
        """Stores (count, width) values as a new accessor, and returns its index."""
        content, views = values.astype("<f4").tobytes(), self.tree["bufferViews"]
        place = {"byteOffset": len(self._added), "byteLength": len(content)}
        views.append({"buffer": len(self.tree["buffers"])} | place)
        self._added += content
        kind = next(name for name, width in _WIDTHS.items() if width == values.shape[1])
        layout = {"componentType": 5126, "type": kind, "count": len(values)}
        self.tree["accessors"].append({"bufferView": len(views) - 1} | layout)
        return len(self.tree["accessors"]) - 1

    def as_glb(self) -> bytes:
        tree = dict(self.tree)
        if self._added:
            uri = f"data:application/octet-stream;base64,{base64.b64encode(self._added).decode()}"
            tree["buffers"] = [*tree["buffers"], {"byteLength": len(self._added), "uri": uri}]
        text = json.dumps(tree).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self._binary)]
        body = b"".join(struct.pack("<I4s", len(one), kind) + one for kind, one in chunks if one)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def _content(self, buffer: dict[str, Any]) -> bytes:
        if (uri := buffer.get("uri")) is None:
            return self._binary
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if not (path := Path(unquote(uri))).is_file():  # a device or a pipe may never end
            raise ValueError(f"{path} is not a file")
        return path.read_bytes()
