"""Geomview's OFF, with any of its normals, colours and texture coordinates."""

import re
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


def read(path: Path) -> Mesh:
    text = "\n".join(line.partition("#")[0] for line in lines_of(path))
    header = re.match(r"\s*+((?:ST)?C?N?OFF)?\s*(\d{1,18})\s+(\d{1,18})[^\n]*", text, re.IGNORECASE)
    if not header:
        raise PuppetError("does not begin with OFF and its counts; only the text form is read")
    kind, count, faces = (header[1] or "OFF").upper(), int(header[2]), int(header[3])
    require_room(count, faces)
    rows = [words for line in text[header.end() :].split("\n") if (words := line.split())]
    if len(rows) < count + faces:
        raise PuppetError(f"is cut off: it has {len(rows)} of {count + faces} vertices and faces")
    points, listed = rows[:count], rows[count : count + faces]
    width = 3 + 3 * ("N" in kind) + 2 * ("ST" in kind)
    if any(len(row) < width for row in points) or any(len(row) <= int(row[0]) for row in listed):
        raise PuppetError("a vertex or a face has too few numbers; check the counts at its top")
    polygons = [[int(row[at + 1]) for at in range(int(row[0]))] for row in listed]
    mesh = Mesh.of([row[:3] for row in points], polygons).checked()
    uvs = np.array([row[-2:] for row in points], float)[mesh.corners] if "ST" in kind else None
    normals = np.array([row[3:6] for row in points], float) if "N" in kind else None

    def rewrite(vertices: Floats, rotations: Floats) -> bytes:
        fresh = vertices if normals is None else np.hstack([vertices, turned(rotations, normals)])
        pairs = zip(spelt(fresh), points, strict=True)
        kept = (" ".join([new, *row[fresh.shape[1] :]]) for new, row in pairs)
        return as_file([kind, f"{count} {faces} 0", *kept, *map(" ".join, listed)])

    return replace(mesh, uvs=uvs, rewrite=rewrite)


def write(mesh: Mesh) -> bytes:
    """A mesh as OFF, without texture coordinates, which few programs read from one."""
    faces = zip(mesh.sizes.tolist(), mesh.by_face(mesh.corners.tolist()), strict=True)
    counts = f"{len(mesh.vertices)} {len(mesh.sizes)} 0"
    return as_file(["OFF", counts, *spelt(mesh.vertices), *(f"{n} {face}" for n, face in faces)])
