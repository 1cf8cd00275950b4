"""Converting a glTF's skins to FBX clusters and a bind pose."""

from dataclasses import replace
from typing import Any

import numpy as np

from hand_puppet_nodes.formats.fbx.records import Record, fields
from hand_puppet_nodes.formats.fbx.to_document import Document, Id
from hand_puppet_nodes.formats.fbx.to_layout import Layout
from hand_puppet_nodes.formats.fbx.to_meshes import MergedMesh
from hand_puppet_nodes.formats.fbx.transforms import Floats, composed
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import inverse_binds

_NUDGE = 0.0005  # centimetres
_STRETCH = 0.005  # of a bone's length, that goes unseen


class BindPose:
    """The one pose that all meshes are bound in, as Blender and Maya need."""

    def __init__(
        self, gltf: Gltf, layout: Layout, surfaces: dict[int, MergedMesh], sliding: set[int]
    ) -> None:
        self._layout, self.surfaces = layout, dict(surfaces)
        self._world: dict[int, Floats] = {}
        self._clusters: dict[int, dict[int, tuple[int, Floats]]] = {}
        # From each mesh's own space to that of its model.
        self.spaces = {node: _scaling(layout.units[node]) for node in surfaces}
        for node, surface in surfaces.items():
            if layout.is_skinned(node) and len(surface.pulls):
                self._bind(gltf, node, gltf.tree["skins"][layout.nodes[node]["skin"]])
        self._world[-1] = np.eye(4)
        for node, parent in layout.parents.items():
            self._world.setdefault(node, self._world[parent] @ composed(layout.rest[node]))
        # Blender ties a bone to its parent if it lies on the parent's y axis, and then ignores
        # its translation. Off that axis by a hair, it is free.
        side = {-1: 1}
        for node, parent in layout.parents.items():
            side[node] = -side[parent]
            if node in sliding and parent in layout.limbs:
                self._world[node][:3, 3] += side[node] * _NUDGE * self._world[parent][:3, 0]

    def add_skin(self, document: Document, node: int, geometry: Id, models: dict[int, Id]) -> None:
        if node not in self._clusters:
            return
        about = fields(Version=101, Link_DeformAcuracy=50.0)
        skin = document.add("Deformer", self._layout.names[node], "Skin", *about)
        document.connect(skin, geometry)
        pulls = self.surfaces[node].pulls
        for slot, (joint, inverse) in self._clusters[node].items():
            own = pulls[pulls[:, 1] == slot]
            points, places = np.unique(own[:, 0].astype(np.int32), return_inverse=True)
            link = fields(
                Version=100,
                Indexes=points,
                Weights=np.bincount(places, own[:, 2]),
                Transform=inverse.T,
                TransformLink=self._world[joint].T,
                TransformAssociateModel=self._layout.world[self._layout.armature(joint)].T,
            )
            cluster = document.add("Deformer", self._layout.names[joint], "Cluster", *link)
            document.connect(cluster, skin)
            document.connect(models[joint], cluster)

    def add_pose(self, document: Document, models: dict[int, Id]) -> None:
        entries = [
            Record("PoseNode", (), fields(Node=models[node], Matrix=self._world[node].T))
            for node in self._layout.parents
        ]
        about = fields(Type="BindPose", Version=100, NbPoseNodes=len(entries))
        document.add("Pose", "BindPose", "BindPose", *about, *entries)

    def _bind(self, gltf: Gltf, node: int, skin: dict[str, Any]) -> None:
        """Binds a mesh to the joints that carry weight. The others may have any bind matrix."""
        joints, inverses = skin["joints"], inverse_binds(gltf, skin)
        slots = np.unique(self.surfaces[node].pulls[:, 1]).astype(int).tolist()
        to_joint = {s: _scaling(self._layout.units[joints[s]]) @ inverses[s] for s in slots}
        order = {joint: place for place, joint in enumerate(self._layout.parents)}
        anchor = min(slots, key=lambda s: (joints[s] not in self._world, order[joints[s]]))
        stand = self._world.get(joints[anchor], self._layout.world[joints[anchor]])
        self.spaces[node] = stand @ to_joint[anchor]
        from_world = np.linalg.inv(self.spaces[node])
        binds = {s: to_joint[s] @ from_world for s in slots}
        worlds = {s: self._world.get(joints[s], self._layout.world[joints[s]]) for s in slots}
        moves = {s: worlds[s] @ to_joint[s] for s in slots}
        if any(_stretches(worlds[s] @ binds[s]) for s in slots):  # Blender's bones cannot, at rest
            self.surfaces[node], self.spaces[node] = _skinned(self.surfaces[node], moves), np.eye(4)
            binds = {s: np.linalg.inv(worlds[s]) for s in slots}
        self._clusters[node] = {s: (joints[s], binds[s]) for s in slots}
        for joint, inverse in self._clusters[node].values():
            self._world.setdefault(joint, np.linalg.inv(inverse))


def _stretches(matrix: Floats) -> bool:
    return bool(abs(np.linalg.svd(matrix[:3, :3], compute_uv=False) - 1).max() > _STRETCH)


def _skinned(surface: MergedMesh, moves: dict[int, Floats]) -> MergedMesh:
    """A mesh deformed by linear blend skinning. `moves` has a matrix for each joint of the skin."""
    blends = np.zeros((len(surface.points), 4, 4))
    for slot, move in moves.items():
        points, _, weights = surface.pulls[surface.pulls[:, 1] == slot].T
        np.add.at(blends, points.astype(int), weights[:, None, None] * move)
    blends[blends[:, 3, 3] == 0] = next(iter(moves.values()))
    blends /= blends[:, 3:, 3:]
    linear, normals = blends[:, :3, :3], surface.normals
    if normals is not None:
        normals = np.einsum("vji,vj->vi", np.linalg.pinv(linear), normals)
    is_mirrored = np.median(np.linalg.det(linear)) < 0
    return replace(
        surface,
        points=np.einsum("vij,vj->vi", linear, surface.points) + blends[:, :3, 3],
        normals=normals,
        triangles=surface.triangles[:, ::-1] if is_mirrored else surface.triangles,
        offsets=np.einsum("vij,tvj->tvi", linear, surface.offsets),
    )


def _scaling(factor: float) -> Floats:
    return np.diag([factor, factor, factor, 1.0])
