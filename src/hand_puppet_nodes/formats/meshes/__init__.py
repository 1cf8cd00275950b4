"""Reading and writing static meshes. Written in its own format, a mesh changes only in shape."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hand_puppet_nodes.deform.deformation import MESH_SUFFIXES as MESH_SUFFIXES
from hand_puppet_nodes.errors import PuppetError, concerning, listing
from hand_puppet_nodes.formats.meshes import glb, obj, off, ply, stl
from hand_puppet_nodes.formats.meshes.mesh import Mesh
from hand_puppet_nodes.geometry.compiled import Floats

_FORMATS: dict[str, tuple[Callable[[Path], Mesh], Callable[[Mesh], bytes]]] = {
    ".obj": (obj.read, obj.write),
    ".off": (off.read, off.write),
    ".ply": (ply.read, ply.write),
    ".stl": (stl.read, stl.write),
    ".glb": (glb.read, glb.write),
}


def read_mesh(path: Path) -> Mesh:
    with concerning(path):
        if (suffix := path.suffix.lower()) not in _FORMATS:
            raise PuppetError(f"is not a mesh ({listing(MESH_SUFFIXES)})")
        try:
            return replace(_FORMATS[suffix][0](path).checked(), suffix=suffix)
        except (ValueError, LookupError, OverflowError) as error:
            word = re.search("(?:to float|base 10): b?(.*)", str(error))
            cause = f"{word[1]} stands where a number belongs" if word else error
            cause = "a count or an index is too large" if type(error) is OverflowError else cause
            raise PuppetError(f"is cut off or damaged ({cause}); export it again") from error


def reshaped(mesh: Mesh, vertices: Floats, rotations: Floats, suffix: str, up: str = "y") -> bytes:
    """A mesh's file with new vertices, in the format of `suffix`.

    `rotations` (vertices, 3, 3) turn its normals. A GLB must have y up, so it is rotated from `up`.
    """
    if suffix == ".glb" and up != "y":
        upright = glb.uprighting(up)
        vertices, rotations = vertices @ upright.T, upright @ rotations
    if suffix == mesh.suffix and mesh.rewrite:
        return mesh.rewrite(vertices, rotations)
    return _FORMATS[suffix][1](replace(mesh, vertices=vertices))
