"""Stanford's PLY, as text or binary."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.files import read_bytes
from hand_puppet_nodes.formats.meshes.mesh import (
    LARGEST_FILE,
    Mesh,
    as_file,
    require_room,
    spelt,
    turned,
)
from hand_puppet_nodes.geometry.compiled import Floats

_NAMES = ("char", "uchar", "short", "ushort", "int", "uint", "float", "double")
_SIZED = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64")
_CODES = dict(zip((*_NAMES, *_SIZED), 2 * "bBhHiIfd", strict=True))
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_UVS = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))


@dataclass
class _Element:
    count: int
    codes: dict[str, str] = field(default_factory=dict)  # a list has two: its length's, its items'
    rows: list[dict[str, list[float]]] = field(default_factory=list)

    def table(self, *names: str) -> Floats:
        return np.array([[row[name][0] for name in names] for row in self.rows], float)


def read(path: Path) -> Mesh:
    content = read_bytes(path, LARGEST_FILE)
    if not (end := re.search(rb"(?i)end_header[ \t]*(\r\n|\r|\n)", content[:100_000])):
        raise PuppetError("has no PLY header")
    order, elements = _declared(header := content[: end.end()])
    if "vertex" not in elements or not {*"xyz"} <= {*elements["vertex"].codes}:
        raise PuppetError("its header has no `element vertex` with x, y and z")
    others = sum(element.count for name, element in elements.items() if name != "vertex")
    require_room(elements["vertex"].count, others)
    body = _Body(content[end.end() :], order)
    for element in elements.values():
        element.rows = [
            {name: body.take(code) for name, code in element.codes.items()}
            for _ in range(element.count if element.codes else 0)
        ]
    if body.has_more:
        raise PuppetError("has more numbers than its header declares; correct that")
    points, faces = elements["vertex"], elements.get("face", _Element(0))
    name = "vertex_index" if "vertex_index" in faces.codes else "vertex_indices"
    if faces.count and name not in faces.codes:
        raise PuppetError(f"its faces have no {name}, only: {listing(faces.codes)}")
    mesh = Mesh.of(points.table(*"xyz"), (map(int, row[name]) for row in faces.rows)).checked()
    uvs = next((points.table(*uv)[mesh.corners] for uv in _UVS if {*uv} <= {*points.codes}), None)
    if "texcoord" in faces.codes:
        uvs = np.reshape([n for row in faces.rows for n in _texcoords(row, name)], (-1, 2))
    normals = points.table("nx", "ny", "nz") if {"nx", "ny", "nz"} <= {*points.codes} else None

    def rewrite(vertices: Floats, rotations: Floats) -> bytes:
        if any(points.codes[axis] not in "fd" for axis in "xyz"):  # whole numbers would not hold it
            return write(replace(mesh, vertices=vertices, uvs=uvs))
        fresh = vertices if normals is None else np.hstack([vertices, turned(rotations, normals)])
        for row, values in zip(points.rows, fresh[..., None].tolist(), strict=True):
            row |= zip(("x", "y", "z", "nx", "ny", "nz"), values, strict=False)
        return header + b"".join(row for one in elements.values() for row in _packed(one, order))

    return replace(mesh, uvs=uvs, rewrite=rewrite)


def write(mesh: Mesh) -> bytes:
    header = ["ply", "format ascii 1.0", f"element vertex {len(mesh.vertices)}"]
    header += [f"property double {axis}" for axis in "xyz"]
    listed = f"property list {'uchar' if 2 * mesh.sizes.max() < 256 else 'int'}"
    declared = [f"element face {len(mesh.sizes)}", f"{listed} int vertex_indices"]
    sizes, table = mesh.sizes.tolist(), mesh.vertices
    faces = [
        f"{n} {face}" for n, face in zip(sizes, mesh.by_face(mesh.corners.tolist()), strict=True)
    ]
    if mesh.uvs is not None:
        own = np.zeros((len(table), 2))
        own[mesh.corners] = mesh.uvs
        if (own[mesh.corners] == mesh.uvs).all():
            header = [*header, "property float s", "property float t"]
            table = np.hstack([table, own])
        else:  # it has seams, so they go on the faces, as MeshLab has them
            declared.append(f"{listed} float texcoord")
            rows = zip(faces, sizes, mesh.by_face(spelt(mesh.uvs)), strict=True)
            faces = [f"{face} {2 * size} {uvs}" for face, size, uvs in rows]
    return as_file([*header, *declared, "end_header", *spelt(table), *faces])


def _texcoords(face: dict[str, list[float]], corners: str) -> list[float]:
    """A face's texture coordinates, two for each corner, or zeros if it has none."""
    if len(face["texcoord"]) not in (0, count := 2 * len(face[corners])):
        raise PuppetError("a face lacks two texture coordinates for each corner")
    return face["texcoord"] or [0.0] * count


def _declared(header: bytes) -> tuple[str, dict[str, _Element]]:
    order, element, elements = "", _Element(0), {}
    for line in header.lower().splitlines():
        match line.decode(errors="replace").split():
            case ["format", name, *_] if name in _ORDERS:
                order = _ORDERS[name]
            case ["element", name, count] if count.isdecimal():
                element = elements[name] = _Element(int(count))
            case ["property", kind, name] if kind in _CODES:
                element.codes[name] = _CODES[kind]
            case ["property", "list", length, kind, name] if {length, kind} <= {*_CODES}:
                element.codes[name] = _CODES[length] + _CODES[kind]
            case ["format" | "element" | "property", *_] as words:
                raise PuppetError(f"its header's '{' '.join(words)[:60]}' is not PLY; correct it")
    return order, elements


class _Body:
    def __init__(self, content: bytes, order: str) -> None:
        self._content, self._order, self._at = content, order, 0
        self._words = [] if order else content.split()

    @property
    def has_more(self) -> bool:
        return any(word.isdigit() for word in self._words[self._at :])

    def take(self, codes: str) -> list[float]:
        count = int(self._numbers(codes[0], 1)[0]) if len(codes) > 1 else 1
        return self._numbers(codes[-1], count)

    def _numbers(self, code: str, count: int) -> list[float]:
        start = self._at
        self._at += count * (struct.calcsize(self._order + code) if self._order else 1)
        if count < 0 or self._at > len(self._words or self._content):
            raise PuppetError("is cut off; copy or export it again")
        if self._order:
            return [*struct.unpack_from(f"{self._order}{count}{code}", self._content, start)]
        return [*map(float, self._words[start : self._at])]


def _packed(element: _Element, order: str) -> Iterator[bytes]:
    for row in element.rows:
        layout, numbers = "", []
        for name, codes in element.codes.items():
            layout += codes[:-1] + codes[-1] * len(row[name])
            numbers += [len(row[name])] * (len(codes) - 1) + row[name]
        text = "" if order else " ".join(f"{number:.12g}" for number in numbers) + "\n"
        yield struct.pack(order + layout, *numbers) if order else text.encode()
