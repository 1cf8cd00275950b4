"""Converting an FBX scene's meshes and skins to glTF."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.fbx.from_materials import Materials
from hand_puppet_nodes.formats.fbx.from_morphs import Morphs
from hand_puppet_nodes.formats.fbx.from_nodes import Tree
from hand_puppet_nodes.formats.fbx.polygons import triangulated
from hand_puppet_nodes.formats.fbx.transforms import (
    Floats,
    finite,
    from_columns,
    moved,
    turned_normals,
    wound,
)
from hand_puppet_nodes.formats.gltf import INDICES, VERTICES, Gltf
from hand_puppet_nodes.geometry.compiled import Indices

MOST_TRIANGLES = 2_000_000
MOST_WEIGHTS = 32  # on a vertex

Attributes = dict[str, NDArray[Any]]


def add_meshes(gltf: Gltf, tree: Tree, materials: Materials) -> None:
    if sum(node.mesh.num_triangles for node in tree.shown) > MOST_TRIANGLES:
        raise PuppetError(f"has more than {MOST_TRIANGLES:,} triangles; export a lighter mesh")
    for node in tree.shown:
        mesh, entry = node.mesh, gltf.tree["nodes"][tree.number(node)]
        vertices = np.array(list(mesh.vertex_indices))
        clusters = [c for skin in list(mesh.skin_deformers)[:1] for c in skin.clusters]
        clusters = [cluster for cluster in clusters if cluster.num_weights and cluster.bone_node]
        space, corners = from_columns(node.geometry_to_node), {}
        if clusters:
            entry["skin"], space = _add_skin(gltf, tree, clusters)
            corners = {k: v[vertices] for k, v in _influences(clusters, mesh.num_vertices).items()}
        points = finite(list(mesh.vertices))[vertices]
        corners["POSITION"] = moved(points, space).astype("<f4")
        corners["NORMAL"] = turned_normals(_per_corner(mesh.vertex_normal), space).astype("<f4")
        if mesh.vertex_uv.exists:
            corners["TEXCOORD_0"] = (_per_corner(mesh.vertex_uv) * (1, -1) + (0, 1)).astype("<f4")

        morphs = Morphs(mesh)
        offsets = (morphs.offsets() @ space[:3, :3].T).astype("<f4")
        faces, primitives = np.array(list(mesh.faces)), []
        slots = np.array(list(mesh.face_material) or [0] * len(faces))
        for slot in np.unique(slots[faces[:, 1] > 2]).tolist():
            triangles = wound(triangulated(points, faces[slots == slot]), space)
            primitives.append(_primitive(gltf, corners, triangles.ravel(), vertices, offsets))
            if slot < len(node.materials):
                primitives[-1]["material"] = materials.add(
                    node.materials[slot], mesh.vertex_uv.exists
                )
        entry["mesh"] = gltf.add("meshes", {"name": node.name, "primitives": primitives})
        if morphs.names:
            about = {"weights": morphs.rest().tolist(), "extras": {"targetNames": morphs.names}}
            gltf.tree["meshes"][-1] |= about


def _per_corner(attribute: Any) -> Floats:
    return finite(list(attribute.values))[list(attribute.indices)]


def _add_skin(gltf: Gltf, tree: Tree, clusters: list[Any]) -> tuple[int, Floats]:
    """Adds a skin. Returns its index, and the matrix from its mesh to the world at rest."""
    joints = [tree.number(cluster.bone_node) for cluster in clusters]
    binds = np.array([from_columns(cluster.geometry_to_bone) for cluster in clusters])
    space = tree.rest_world[joints[0]] @ binds[0]
    columns = (binds @ np.linalg.inv(space)).transpose(0, 2, 1).astype("<f4")
    columns[:, :, 3] = (0, 0, 0, 1)
    unique, firsts = np.unique(joints, return_index=True)
    skin = {"joints": unique.tolist(), "inverseBindMatrices": gltf.add_accessor(columns[firsts])}
    return gltf.add("skins", skin), space


def _influences(clusters: list[Any], count: int) -> Attributes:
    """The JOINTS and WEIGHTS attributes, in sets of four, with the strongest weights first.

    A vertex with no weights follows the topmost joint.
    """
    listed = np.concatenate([list(cluster.vertices) for cluster in clusters])
    width = min(np.bincount(np.minimum(listed, count), minlength=count)[:count].max(), MOST_WEIGHTS)
    weights = np.zeros((count, max(-(-width // 4), 1) * 4))
    slots = np.zeros(weights.shape, "<u2")
    for slot, bone in enumerate(sorted({cluster.bone_node.typed_id for cluster in clusters})):
        own = [cluster for cluster in clusters if cluster.bone_node.typed_id == bone]
        vertices = [vertex for cluster in own for vertex in cluster.vertices]
        given = finite([weight for cluster in own for weight in cluster.weights])
        pulls = np.bincount(np.minimum(vertices, count), given, count)[:count]
        gaining = np.flatnonzero(pulls > weights.min(axis=1))
        weakest = gaining, weights[gaining].argmin(axis=1)
        slots[weakest], weights[weakest] = slot, pulls[gaining]
    weights[~weights.any(axis=1), 0] = 1
    order = np.argsort(-weights, axis=1, kind="stable")
    slots, weights = (np.take_along_axis(one, order, axis=1) for one in (slots, weights))
    normalised = (weights / weights.sum(axis=1, keepdims=True)).astype("<f4")
    return {
        f"{name}_{first // 4}": values[:, first : first + 4]
        for first in range(0, normalised.any(axis=0).sum(), 4)
        for name, values in (("JOINTS", slots * (normalised > 0)), ("WEIGHTS", normalised))
    }


def _primitive(
    gltf: Gltf, corners: Attributes, used: Indices, vertices: Indices, offsets: NDArray[np.float32]
) -> dict[str, Any]:
    """A primitive in which identical corners share a vertex, unless a morph may part them."""
    traits = [*corners.values(), *([vertices[:, None]] if len(offsets) else [])]
    rows = np.hstack([values[used].view("u1") for values in traits])
    whole = rows.view(f"V{rows.shape[1]}").ravel()
    _, firsts, indices = np.unique(whole, return_index=True, return_inverse=True)
    kept = used[firsts]
    primitive = {
        "attributes": {k: gltf.add_accessor(v[kept], VERTICES) for k, v in corners.items()},
        "indices": gltf.add_accessor(indices.astype("<u4"), INDICES),
    }
    targets = [{"POSITION": gltf.add_accessor(one[vertices[kept]], VERTICES)} for one in offsets]
    return primitive | ({"targets": targets} if targets else {})
