"""STL, whose triangles each have three vertices of their own."""

import re
from pathlib import Path

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.files import read_bytes
from hand_puppet_nodes.formats.meshes.mesh import LARGEST_FILE, Mesh, require_room, turned

_HEADER = 80
_VERTEX = re.compile(rb"(?i)[\r\n][ \t]*vertex\s+(\S+)\s+(\S+)\s+(\S+)")
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def read(path: Path) -> Mesh:
    content = read_bytes(path, LARGEST_FILE)
    count = int.from_bytes(content[_HEADER : _HEADER + 4], "little")
    if count and len(content) >= _HEADER + 4 + count * _FACET.itemsize:
        require_room(3 * count)
        with np.errstate(invalid="ignore"):  # a NaN is refused by its place
            places = np.frombuffer(content, _FACET, count, _HEADER + 4)["corners"].astype(float)
    elif b"endsolid" in content[-1000:].lower():
        require_room(content.lower().count(b"vertex"))
        if len(places := np.array(_VERTEX.findall(content), float)) % 3:
            raise PuppetError("has a facet with other than three vertices")
    else:
        raise PuppetError("is cut off, or is not STL")
    vertices = places.reshape(-1, 3)
    return Mesh(vertices, np.full(len(vertices) // 3, 3), np.arange(len(vertices)))


def write(mesh: Mesh) -> bytes:
    corners = mesh.vertices[mesh.triangles]
    facets = np.zeros(len(corners), _FACET)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facets["corners"], facets["normal"] = corners, turned(np.eye(3), normals)
    return b"Hand Puppet".ljust(_HEADER) + len(facets).to_bytes(4, "little") + facets.tobytes()
