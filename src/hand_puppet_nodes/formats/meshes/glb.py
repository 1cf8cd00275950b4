"""Reading a GLB's meshes as one mesh in world space, and writing a new shape back."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hand_puppet_nodes.deform.standing import standing
from hand_puppet_nodes.formats.gltf import INDICES, VERTICES, Gltf, read_gltf, reporting_damage
from hand_puppet_nodes.formats.gltf_pruning import prune
from hand_puppet_nodes.formats.gltf_scene import FROM_GLTF, Scene, inverse_binds
from hand_puppet_nodes.formats.meshes.mesh import Mesh, require_room, turned
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.quaternions import rotate
from hand_puppet_nodes.geometry.vectors import vec


@dataclass(frozen=True, eq=False)
class MeshPart:
    """Those primitives of one node that share their vertices."""

    node: int
    primitives: list[dict[str, Any]]
    matrix: Floats
    span: slice


def read(path: Path) -> Mesh:
    gltf, vertices, triangles, uvs = read_gltf(path), [np.empty((0, 3))], [], []
    with reporting_damage():
        for part in (parts := [*parts_of(gltf)]):
            local = gltf.read(part.primitives[0]["attributes"]["POSITION"])
            vertices.append(local @ part.matrix[:3, :3].T + part.matrix[:3, 3])
            for primitive in part.primitives:
                own = gltf.triangles(primitive, len(local)).ravel()
                triangles.append(own + part.span.start)
                mapped = primitive["attributes"].get("TEXCOORD_0")
                unmapped = np.zeros((len(own), 2))
                uvs.append(unmapped if mapped is None else _upside_down(gltf.read(mapped))[own])

    def rewrite(places: Floats, rotations: Floats) -> bytes:
        with reporting_damage():
            for part in parts:
                _reshape(gltf, part, places, rotations)
            prune(gltf)
        return gltf.to_glb()

    corners = np.concatenate([np.empty(0, np.int64), *triangles])
    mapped_uvs = np.vstack(uvs) if any(one.any() for one in uvs) else None
    return Mesh(np.vstack(vertices), np.full(len(corners) // 3, 3), corners, mapped_uvs, rewrite)


def uprighting(up: str) -> Floats:
    """The 3x3 rotation from a mesh's own axes to glTF's, as it stands and faces on the stage."""
    rotation = standing(np.eye(2, 3), up).rotation
    axes = np.array([rotate(rotation, vec(axis)) for axis in np.eye(3)]).round()
    return np.asarray(FROM_GLTF[:3, :3].T @ axes.T)


def write(mesh: Mesh) -> bytes:
    return document(mesh)[0].to_glb()


def document(mesh: Mesh) -> tuple[Gltf, Indices]:
    """A new glTF of a mesh, and for each of its vertices the mesh's vertex that it came from.

    A vertex on a texture seam gets copies, which come after all the others.
    """
    sources, corners, triangles = np.arange(len(mesh.vertices)), mesh.corners.copy(), mesh.triangles
    sides, normals = np.diff(mesh.vertices[triangles], axis=1), np.zeros_like(mesh.vertices)
    np.add.at(normals, triangles, np.cross(sides[:, 0], sides[:, 1])[:, None])
    normals[~normals.any(axis=1)] = (0, 1, 0)
    columns = {}
    if mesh.uvs is not None:
        own = np.zeros((len(sources), 2))
        own[corners] = mesh.uvs
        apart = (own[corners] != mesh.uvs).any(axis=1)
        copies, copy_of = np.unique(
            np.column_stack([corners, mesh.uvs])[apart], False, True, axis=0
        )
        corners[apart] = len(sources) + copy_of
        sources = np.concatenate([sources, copies[:, 0].astype(int)])
        columns["TEXCOORD_0"] = _upside_down(np.vstack([own, copies[:, 1:]]))
    columns |= {"POSITION": mesh.vertices[sources], "NORMAL": turned(np.eye(3), normals)[sources]}
    gltf = Gltf({"asset": {"version": "2.0", "generator": "Hand Puppet"}, "scene": 0})
    attributes = {name: stored(gltf, values) for name, values in columns.items()}
    indices = gltf.add_accessor(corners[mesh.fans].astype("<u4").ravel(), INDICES)
    shape = gltf.add("meshes", {"primitives": [{"attributes": attributes, "indices": indices}]})
    gltf.add("scenes", {"nodes": [gltf.add("nodes", {"mesh": shape})]})
    return gltf, sources


def parts_of(gltf: Gltf) -> Iterator[MeshPart]:
    """Yields a glTF's parts in mesh order. A mesh that several nodes show is copied for each."""
    matrices, nodes, start, before = Scene(gltf).matrices, gltf.tree.get("nodes", []), 0, None
    for shape, index in sorted((node["mesh"], n) for n, node in enumerate(nodes) if "mesh" in node):
        if shape == before:
            nodes[index]["mesh"] = gltf.add("meshes", copy.deepcopy(gltf.tree["meshes"][shape]))
        shared: dict[int, list[dict[str, Any]]] = {}
        for primitive in gltf.tree["meshes"][nodes[index]["mesh"]]["primitives"]:
            if "POSITION" in primitive["attributes"]:  # or else it is not shown
                shared.setdefault(primitive["attributes"]["POSITION"], []).append(primitive)
        matrix, before = _placement(gltf, index, matrices), shape
        for accessor, primitives in shared.items():
            require_room(end := start + gltf.tree["accessors"][accessor]["count"])
            yield MeshPart(index, primitives, matrix, slice(start, end))
            start = end


def bent(
    gltf: Gltf, part: MeshPart, places: Floats, rotations: Floats
) -> Iterator[dict[str, Floats]]:
    """Yields each primitive's new positions, normals and tangents, in its node's own space."""
    linear, inward = part.matrix[:3, :3], np.linalg.pinv(part.matrix[:3, :3])
    position = (places[part.span] - part.matrix[:3, 3]) @ inward.T
    for attributes in (primitive["attributes"] for primitive in part.primitives):
        columns = {"POSITION": position}
        for name, back, out in (("NORMAL", linear.T, inward.T), ("TANGENT", inward, linear)):
            if name in attributes:
                columns[name] = values = gltf.read(attributes[name])
                values[:, :3] = turned(back @ rotations[part.span] @ out, values[:, :3])
        yield columns


def _placement(gltf: Gltf, node: int, matrices: dict[int, Floats]) -> Floats:
    """The matrix from a node's mesh to the world.

    A skinned mesh stays as it was bound, but if it is quantised, its skin holds its units.
    """
    if (number := gltf.tree["nodes"][node].get("skin")) is None:
        return matrices[node]
    if "KHR_mesh_quantization" not in gltf.tree.get("extensionsUsed", []):
        return np.eye(4)
    skin = gltf.tree["skins"][number]
    return np.asarray(matrices[skin["joints"][0]] @ inverse_binds(gltf, skin)[0])


def _reshape(gltf: Gltf, part: MeshPart, places: Floats, rotations: Floats) -> None:
    changes = [*bent(gltf, part, places, rotations)]
    position = stored(gltf, changes[0]["POSITION"])
    for primitive, columns in zip(part.primitives, changes, strict=True):
        for name, values in columns.items():
            primitive["attributes"][name] = position if name == "POSITION" else stored(gltf, values)


def _upside_down(uvs: Floats) -> Floats:
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])


def stored(gltf: Gltf, values: Floats) -> int:
    return gltf.add_accessor(np.ascontiguousarray(values, "<f4"), VERTICES)
