"""Converting a glTF's morph targets to FBX blend shapes."""

import numpy as np

from hand_puppet_nodes.formats.fbx.records import fields, properties
from hand_puppet_nodes.formats.fbx.to_document import Document, Id
from hand_puppet_nodes.formats.fbx.transforms import Floats

PERCENT = "DeformPercent"


def add_morphs(
    document: Document, geometry: Id, offsets: Floats, names: list[str], weights: Floats
) -> list[Id]:
    """Adds a blend shape for each of the (targets, points, 3) offsets. Returns their channels."""
    channels: list[Id] = []
    if len(offsets):
        deformer = document.add("Deformer", "Morphs", "BlendShape", *fields(Version=100))
        document.connect(deformer, geometry)
    for moves, name, weight in zip(offsets, names, 100.0 * weights, strict=True):
        moved = np.flatnonzero(moves.any(axis=1)) if moves.any() else np.zeros(1, int)
        points = fields(Version=100, Indexes=moved.astype(np.int32), Vertices=moves[moved])
        about = fields(Version=100, DeformPercent=float(weight), FullWeights=np.array([100.0]))
        keyable = properties((PERCENT, "Number", float(weight)))
        channels.append(document.add("Deformer", name, "BlendShapeChannel", keyable, *about))
        document.connect(channels[-1], deformer)
        document.connect(document.add("Geometry", name, "Shape", *points), channels[-1])
    return channels
