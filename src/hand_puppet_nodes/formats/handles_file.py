"""The handles file: JSON that says which vertices of a mesh are fixed, and how others move."""

from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from hand_puppet_nodes.deform.deformer import VertexSelection
from hand_puppet_nodes.errors import PuppetError, concerning
from hand_puppet_nodes.files import MEGABYTE, read_text
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.yaml_files import require_version_1

_Vertices = list[Annotated[int, msgspec.Meta(gt=-(2**62), lt=2**62)]]
_Number = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
_Row = tuple[_Number, _Number, _Number, _Number]


class _Handle(msgspec.Struct, forbid_unknown_fields=True):
    vertices: _Vertices
    transform: tuple[_Row, _Row, _Row, _Row]


class _Stiffness(msgspec.Struct, forbid_unknown_fields=True):
    vertices: _Vertices
    value: Annotated[float, msgspec.Meta(ge=0.001, le=1000)]


class _Versioned(msgspec.Struct, kw_only=True):
    version: int = 1


class _File(_Versioned, forbid_unknown_fields=True):
    handles: Annotated[list[_Handle], msgspec.Meta(max_length=100_000)]
    fixed: _Vertices = []
    region: _Vertices | None = None
    stiffness: list[_Stiffness] = []


def read_handles(path: Path, count: int) -> tuple[VertexSelection, list[Floats]]:
    """Reads the vertex selection and each handle's 4x4 transform. `count` is of the vertices."""

    def checked(name: str, vertices: list[int]) -> Indices:
        if wrong := [vertex for vertex in vertices if not 0 <= vertex < count]:
            raise PuppetError(f"{name} has vertex {wrong[0]}; the mesh's are 0 to {count - 1}")
        return np.array(vertices, np.int64)

    with concerning(path):
        try:
            text = read_text(path, 64 * MEGABYTE)
            version = msgspec.json.decode(text, type=_Versioned, strict=False).version
            require_version_1(version, "handles file")
            file = msgspec.json.decode(text, type=_File, strict=False)
        except (ValueError, RecursionError) as error:
            raise PuppetError(f"is not a handles file: {error}") from error
        transforms = [np.array(handle.transform) for handle in file.handles]
        for number, transform in enumerate(transforms):
            if not np.allclose(transform[3], (0, 0, 0, 1), atol=1e-6):
                raise PuppetError(
                    f"handle {number}'s last row is not 0 0 0 1; give rows, not columns"
                )
        stiffness = np.ones(count)
        for patch in file.stiffness:
            stiffness[checked("stiffness", patch.vertices)] = patch.value
        handles = (checked(f"handle {n}", one.vertices) for n, one in enumerate(file.handles))
        region = None if file.region is None else checked("region", file.region)
        selection = VertexSelection(checked("fixed", file.fixed), tuple(handles), region, stiffness)
        return selection, transforms
