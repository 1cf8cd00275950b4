"""A footage's nodes as FBX's models, each with the curves that move it."""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.animation.motion import END_SITE, JOINT, STILL, Motion
from hand_puppet_nodes.formats.fbx.records import fields, properties
from hand_puppet_nodes.formats.fbx.to_document import ROOT, Document, Id
from hand_puppet_nodes.formats.fbx.to_layout import Layout
from hand_puppet_nodes.formats.fbx.transforms import SHIFT, SIZE, TURN, Floats
from hand_puppet_nodes.geometry.compiled import Indices
from hand_puppet_nodes.geometry.turns import euler_angles

TRANSLATION, ROTATION, SCALING = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"

_ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")  # as FBX numbers them
_AS_MATRICES = 1  # the way to inherit a transform that glTF has


@dataclass
class Channels:
    """What moves a node. It turns by its rest rotation, then the angles, as in `Motion`."""

    curves: dict[str, Floats] = field(default_factory=dict)  # (keys, 3) for each property
    order: str = "xyz"
    swap: Floats = field(default_factory=lambda: np.eye(3))  # a half turn, around the angles


def channels_of(motion: Motion, node: int, frames: Indices, poses: Floats) -> Channels:
    """`poses` are the node's at those frames, in FBX's units."""
    channels = Channels()
    if motion.kinds[node] == END_SITE:
        return channels
    rest = motion.rest[node]
    differs = abs(motion.poses[0, node] - rest) > STILL * np.maximum(abs(rest), 1)
    changed = motion.moving[node] | differs
    for slot, part in ((TRANSLATION, SHIFT), (SCALING, SIZE)):
        if changed[part].any():
            channels.curves[slot] = poses[:, part]
    if changed[TURN].any() or motion.kinds[node] == JOINT:
        order, angles = motion.euler_angles(node)
        degrees = np.degrees(angles[frames])
        if order == "xyz" or not rest[TURN][:3].any():
            channels.order = order
            channels.curves[ROTATION] = degrees[:, [order.index(axis) for axis in "xyz"]]
        else:
            # Maya reads a pre-rotation as xyz, and Blender in the node's own order. So the order
            # stays xyz, between two half turns that exchange two axes and reverse the third.
            signs = np.where(np.array(list(order)) == list("xyz"), -1, 1)
            channels.swap = np.eye(3)[["xyz".index(axis) for axis in order]].T * signs
            channels.curves[ROTATION] = degrees * signs
    return channels


def add_models(document: Document, layout: Layout, moves: dict[int, Channels]) -> dict[int, Id]:
    models = {-1: ROOT}
    for node, parent in layout.parents.items():
        rest, channels = layout.rest[node], moves.get(node, Channels())
        swap = Rotation.from_matrix(channels.swap)
        placement = properties(
            ("RotationActive", "bool", 1),
            ("RotationOrder", "enum", _ORDERS.index(channels.order)),
            ("PreRotation", "vector", *_degrees(Rotation.from_quat(rest[TURN]) * swap)),
            ("PostRotation", "vector", *_degrees(swap)),
            ("InheritType", "enum", _AS_MATRICES),
            ("DefaultAttributeIndex", "int", 0),
            (TRANSLATION, TRANSLATION, *rest[SHIFT]),
            (ROTATION, ROTATION, 0.0, 0.0, 0.0),
            (SCALING, SCALING, *rest[SIZE]),
        )
        name, is_limb = layout.names[node], node in layout.limbs
        variety = "LimbNode" if is_limb else "Mesh" if "mesh" in layout.nodes[node] else "Null"
        looks = fields(Shading=True, Culling="CullingOff")
        models[node] = document.add("Model", name, variety, *fields(Version=232), placement, *looks)
        document.connect(models[node], models[parent])
        if variety != "Mesh":
            flags = fields(TypeFlags="Skeleton" if is_limb else "Null")
            document.connect(document.add("NodeAttribute", name, variety, *flags), models[node])
    return models


def _degrees(turn: Rotation) -> Floats:
    degrees: Floats = np.degrees(euler_angles(Rotation.concatenate([turn]), "xyz")[0])
    return degrees
