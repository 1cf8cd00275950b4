"""A glTF's skins as FBX's clusters and bind pose."""

from typing import Any

import numpy as np

from hand_puppet_nodes.formats.fbx.records import Record, fields
from hand_puppet_nodes.formats.fbx.to_document import Document, Id
from hand_puppet_nodes.formats.fbx.to_layout import Layout
from hand_puppet_nodes.formats.fbx.to_meshes import Surface
from hand_puppet_nodes.formats.fbx.transforms import Floats, composed
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import inverse_binds

_NUDGE = 0.0005  # centimetres


class Binding:
    """The one pose that all meshes are bound in, as Blender and Maya need."""

    def __init__(
        self, gltf: Gltf, layout: Layout, surfaces: dict[int, Surface], sliding: set[int]
    ) -> None:
        self._layout, self._surfaces = layout, surfaces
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
        pulls = self._surfaces[node].pulls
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
        """Only to joints that carry weight, as the others may have any bind matrix at all."""
        joints, inverses = skin["joints"], inverse_binds(gltf, skin)
        slots = np.unique(self._surfaces[node].pulls[:, 1]).astype(int).tolist()
        to_joint = {s: _scaling(self._layout.units[joints[s]]) @ inverses[s] for s in slots}
        order = {joint: place for place, joint in enumerate(self._layout.parents)}
        anchor = min(slots, key=lambda s: (joints[s] not in self._world, order[joints[s]]))
        stand = self._world.get(joints[anchor], self._layout.world[joints[anchor]])
        self.spaces[node] = stand @ to_joint[anchor]
        from_world = np.linalg.inv(self.spaces[node])
        self._clusters[node] = {s: (joints[s], to_joint[s] @ from_world) for s in slots}
        for joint, inverse in self._clusters[node].values():
            self._world.setdefault(joint, np.linalg.inv(inverse))


def _scaling(factor: float) -> Floats:
    return np.diag([factor, factor, factor, 1.0])
