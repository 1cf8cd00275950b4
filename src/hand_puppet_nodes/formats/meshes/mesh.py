"""What every mesh format has in common."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import MEGABYTE, read_bytes
from hand_puppet_nodes.formats.bounds import split_lines
from hand_puppet_nodes.geometry.compiled import Floats, Indices

LARGEST_FILE, MOST_VERTICES = 512 * MEGABYTE, 3_000_000
_MOST_FACES, _MOST_LINES = 3 * MOST_VERTICES, 7 * MOST_VERTICES


@dataclass(frozen=True, eq=False)
class Mesh:
    """A polygon mesh, as any of the formats gives it."""

    vertices: Floats
    sizes: Indices  # of each face
    corners: Indices  # the faces' vertices, end to end
    uvs: Floats | None = None  # (corners, 2), with v upward
    rewrite: Callable[[Floats, Floats], bytes] | None = None  # its file, with new vertices
    suffix: str = ""

    @classmethod
    def of(
        cls, vertices: object, faces: Iterable[Iterable[int]], uvs: Floats | None = None
    ) -> "Mesh":
        listed = [[*face] for face in faces]
        corners = np.array([corner for face in listed for corner in face], np.int64)
        sizes = np.array([*map(len, listed)], np.int64)
        return cls(np.array(vertices, float).reshape(-1, 3), sizes, corners, uvs)

    @property
    def fans(self) -> Indices:
        """Each face as a fan of triangles: (triangles, 3) indices into `corners`."""
        starts = np.cumsum(self.sizes) - self.sizes
        first = np.repeat(starts, self.sizes)
        third = np.flatnonzero(np.arange(len(first)) - first >= 2)
        return np.column_stack([first[third], third - 1, third])

    @property
    def triangles(self) -> Indices:
        return self.corners[self.fans]

    def by_face(self, values: Iterable[object]) -> Iterator[str]:
        """Joins one value for each corner into one line for each face."""
        words, ends = [*map(str, values)], np.cumsum(self.sizes).tolist()
        return (" ".join(words[a:b]) for a, b in zip([0, *ends], ends, strict=False))

    def checked(self) -> "Mesh":
        require_room(count := len(self.vertices), len(self.sizes))
        if not (self.sizes >= 3).any():
            raise PuppetError("has no faces")
        if len(wrong := np.flatnonzero((self.corners < 0) | (self.corners >= count))):
            face = np.searchsorted(np.cumsum(self.sizes), wrong[0], "right")
            raise PuppetError(f"face {face}, from 0, names a vertex that is not among its {count}")
        if len(wrong := np.flatnonzero(~(abs(self.vertices) < 1e12).all(axis=1))):
            raise PuppetError(f"vertex {wrong[0]}, from 0, is not a finite place")
        if self.uvs is not None and not (abs(self.uvs) < 1e12).all():
            raise PuppetError("a texture coordinate is not a finite number")
        return self


def require_room(vertices: int, faces: int = 0) -> None:
    if vertices > MOST_VERTICES or faces > _MOST_FACES:
        raise PuppetError(f"has more than {MOST_VERTICES:,} vertices or {_MOST_FACES:,} faces")


def lines_of(path: Path) -> list[str]:
    """A text file's lines. Bytes that are not UTF-8, as in names and comments, are preserved."""
    text = read_bytes(path, LARGEST_FILE).decode("utf-8-sig", "surrogateescape")
    return split_lines(text, _MOST_LINES)


def as_file(lines: Iterable[str]) -> bytes:
    return "\n".join(lines).rstrip("\n").encode("utf-8", "surrogateescape") + b"\n"


def spelt(rows: Floats) -> list[str]:
    """Each row of numbers as a line of text."""
    return [" ".join(f"{number:.12g}" for number in row) for row in rows.tolist()]


def turned(rotations: Floats, vectors: Floats) -> Floats:
    """Rotates directions, and normalises them."""
    vectors = np.where(abs(vectors) < 1e100, vectors, 0)  # exporters give a lone vertex NaN
    result = (rotations @ vectors[..., None])[..., 0]
    return np.asarray(result / np.maximum(np.linalg.norm(result, axis=1, keepdims=True), 1e-30))
