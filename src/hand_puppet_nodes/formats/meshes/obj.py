"""Wavefront OBJ."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.meshes.mesh import (
    Mesh,
    as_file,
    lines_of,
    require_room,
    spelt,
    turned,
)
from hand_puppet_nodes.geometry.compiled import Floats

_WIDTHS = {"v": 3, "vt": 2, "vn": 3}


def read(path: Path) -> Mesh:
    lines = _joined(lines_of(path))
    require_room(*(sum(line.startswith(kind) for line in lines) for kind in ("v ", "f ")))
    values: dict[str, list[list[float]]] = {kind: [] for kind in _WIDTHS}
    places: dict[str, list[int]] = {kind: [] for kind in (*_WIDTHS, "f")}
    faces = []
    for number, line in enumerate(lines):
        kind, *words = line.partition("#")[0].lower().split() or [""]
        try:
            if kind in _WIDTHS:
                x, y, z = map(float, [*words, *["0"] * 2 * (kind == "vt")][:3])
                values[kind].append([x, y, z][: _WIDTHS[kind]])
            elif kind == "f":
                faces.append([_corner(word, [*map(len, values.values())]) for word in words])
        except ValueError as error:
            raise PuppetError(f"line {number + 1}: '{kind}' lacks its numbers") from error
        places.get(kind, []).append(number)
    corners = np.array([corner for face in faces for corner in face], np.int64).reshape(-1, 3)
    for column, kind in ((1, "vt"), (2, "vn")):
        if not ((corners[:, column] >= -1) & (corners[:, column] < len(values[kind]))).all():
            raise PuppetError(f"a face names a '{kind}' that is not among its {len(values[kind])}")
    uvs = np.array([*values["vt"], (0, 0)])[corners[:, 1]] if (corners[:, 1] >= 0).any() else None
    mesh = Mesh.of(values["v"], ([corner[0] for corner in face] for face in faces), uvs)
    normals = np.array([*values["vn"], (0, 0, 1)])[corners[:, 2]]

    def rewrite(vertices: Floats, rotations: Floats) -> bytes:
        result = dict(enumerate(lines))
        for number, place in zip(places["v"], spelt(vertices), strict=True):
            result[number] = " ".join(["v", place, *lines[number].split()[4:]])
        if (corners[:, 2] >= 0).any():  # vertices that shared a normal now turn apart
            _, first, own = np.unique(corners[:, [0, 2]], True, True, axis=0)
            words = (
                f"{v + 1}/{uv + 1 or ''}/{(new + 1) * (old >= 0) or ''}".rstrip("/")
                for (v, uv, old), new in zip(corners.tolist(), own.tolist(), strict=True)
            )
            result |= zip(places["f"], (f"f {face}" for face in mesh.by_face(words)), strict=True)
            fresh = spelt(turned(rotations[corners[first, 0]], normals[first]).round(6))
            result[places["vn"][0]] = "\n".join(f"vn {normal}" for normal in fresh)
            for number in places["vn"][1:]:
                del result[number]
        return as_file(result.values())

    return replace(mesh, rewrite=rewrite)


def write(mesh: Mesh) -> bytes:
    lines, words = [f"v {place}" for place in spelt(mesh.vertices)], (mesh.corners + 1).tolist()
    if mesh.uvs is not None:
        uvs, own = np.unique(mesh.uvs, return_inverse=True, axis=0)
        lines += [f"vt {uv}" for uv in spelt(uvs)]
        words = [f"{vertex}/{uv + 1}" for vertex, uv in zip(words, own.tolist(), strict=True)]
    return as_file([*lines, *(f"f {face}" for face in mesh.by_face(words))])


def _joined(lines: list[str]) -> list[str]:
    """Joins each line that ends in a backslash to the next, and keeps the lines' numbers."""
    begun: list[str] = []
    for number, line in enumerate(lines):
        if line.endswith("\\"):
            lines[number] = ""
            begun.append(line[:-1])
        elif begun:
            lines[number], lines[number - len(begun)], begun = "", " ".join([*begun, line]), []
    return lines


def _corner(word: str, counts: list[int]) -> list[int]:
    """A face corner's vertex, texture coordinate and normal, counted from 0, with -1 for none."""
    numbers = [int(part or 0) for part in [*word.split("/"), "", ""][:3]]
    return [n + count if n < 0 else n - 1 for n, count in zip(numbers, counts, strict=True)]
