"""Converting nodes to FBX models, with the curves that move them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hand_puppet_nodes.formats.fbx.records import Record, fields, properties
from hand_puppet_nodes.formats.fbx.to_document import ROOT, Document, Id
from hand_puppet_nodes.formats.fbx.to_layout import CENTIMETRES, Layout
from hand_puppet_nodes.formats.fbx.to_take import FbxCurve
from hand_puppet_nodes.formats.fbx.transforms import ROTATION, SCALE, TRANSLATION, Floats
from hand_puppet_nodes.geometry.rotations import Rotation, euler_angles
from hand_puppet_nodes.motion.keys.curves import ANGLES, Curves
from hand_puppet_nodes.motion.motion import END_SITE, JOINT, STILL, Motion

LCL_TRANSLATION, LCL_ROTATION, LCL_SCALING = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
FOCAL_LENGTH, FIELD_OF_VIEW = "FocalLength", "FieldOfView"

_ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")  # as FBX numbers them
_AS_MATRICES = 1  # the way to inherit a transform that glTF has
_FILM, _INCH = 24.0, 25.4  # millimetres
_LINES = 1080.0  # of the picture, which only states its shape
_BY_FOCAL_LENGTH = 3


def channels_of(
    motion: Motion, node: int, keys: Curves, converted: Callable[[Floats], Floats], order: str
) -> tuple[str, dict[str, FbxCurve]]:
    """A node's Euler order, and a curve for each of its properties that moves.

    `converted` puts poses in FBX's units. The node turns by its rest rotation and then by the
    angles, whose order is chosen here unless `order` gives one.
    """
    if motion.kinds[node] == END_SITE:
        return order, {}
    rest = motion.rest[node]
    differs = abs(motion.poses[0, node] - rest) > STILL * np.maximum(abs(rest), 1)
    changed = motion.moving[node] | differs
    slots = ((LCL_TRANSLATION, TRANSLATION), (LCL_SCALING, SCALE))
    times, poses = motion.times[keys.frames], converted(motion.poses[keys.frames, node])
    slopes = None if keys.slopes is None else converted(keys.slopes[:, :, node])
    curves = {
        slot: FbxCurve(times, poses[:, part], None if slopes is None else slopes[..., part])
        for slot, part in slots
        if changed[part].any()
    }
    if changed[ROTATION].any() or motion.kinds[node] == JOINT:
        order, angles = motion.euler_angles(node, order)
        signs, along = _signs(order, rest), [order.index(axis) for axis in "xyz"]
        to_degrees = np.degrees(np.eye(3)[:, along] if signs is None else np.diag(signs))
        rates = None if slopes is None else slopes[..., ANGLES] @ to_degrees
        curves[LCL_ROTATION] = FbxCurve(times, angles[keys.frames] @ to_degrees, rates)
    return order, curves


def rest_values(rest: Floats, slot: str) -> Floats:
    return {
        LCL_TRANSLATION: rest[TRANSLATION],
        LCL_ROTATION: np.zeros(3),
        LCL_SCALING: rest[SCALE],
    }[slot]


def add_models(
    document: Document, layout: Layout, orders: dict[int, str]
) -> tuple[dict[int, Id], dict[int, Id]]:
    """Adds every node. Returns the ids of their models, and of their attributes, such as a lens."""
    models, attributes = {-1: ROOT}, {}
    for node, parent in layout.parents.items():
        rest, order, swap = layout.rest[node], orders.get(node, "xyz"), Rotation.identity()
        if (signs := _signs(order, rest)) is not None:
            swap = Rotation.from_matrix(np.eye(3)[["xyz".index(axis) for axis in order]].T * signs)
            order = "xyz"
        placement = properties(
            ("RotationActive", "bool", 1),
            ("RotationOrder", "enum", _ORDERS.index(order)),
            ("PreRotation", "vector", *_degrees(Rotation.from_quat(rest[ROTATION]) * swap)),
            ("PostRotation", "vector", *_degrees(swap)),
            ("InheritType", "enum", _AS_MATRICES),
            ("DefaultAttributeIndex", "int", 0),
            *(
                (slot, slot, *rest_values(rest, slot))
                for slot in (LCL_TRANSLATION, LCL_ROTATION, LCL_SCALING)
            ),
        )
        name, is_limb = layout.names[node], node in layout.limbs
        variety = "LimbNode" if is_limb else "Mesh" if "mesh" in layout.nodes[node] else "Null"
        about = fields(TypeFlags="Skeleton" if is_limb else "Null")
        if lens := layout.lenses.get(node):
            variety, about = "Camera", [_camera(lens), *fields(TypeFlags="Camera")]
        looks = fields(Shading=True, Culling="CullingOff")
        models[node] = document.add("Model", name, variety, *fields(Version=232), placement, *looks)
        document.connect(models[node], models[parent])
        if variety != "Mesh":
            attributes[node] = document.add("NodeAttribute", name, variety, *about)
            document.connect(attributes[node], models[node])
    return models, attributes


def lens_values(camera: dict[str, Any], angles: Floats) -> dict[str, Floats]:
    """FBX's focal length and horizontal field of view, for vertical fields of view in radians."""
    rise = np.tan(angles.astype(float) / 2)
    across = np.degrees(2 * np.arctan(_aspect(camera) * rise))
    return {FOCAL_LENGTH: _FILM / 2 / rise, FIELD_OF_VIEW: across}


def _signs(order: str, rest: Floats) -> Floats | None:
    """The signs that turn angles of another Euler order into xyz ones, or None if not needed.

    Maya reads a pre-rotation as xyz, and Blender in the node's own order. So a node that has one is
    written as xyz, between two half turns that exchange two axes and reverse the third.
    """
    if order == "xyz" or not rest[ROTATION][:3].any():
        return None
    return np.where(np.array(list(order)) == list("xyz"), -1.0, 1.0)


def _aspect(camera: dict[str, Any]) -> float:
    lens = camera.get("perspective") or camera["orthographic"]
    return float(lens["xmag"] / lens["ymag"] if "xmag" in lens else lens.get("aspectRatio", 16 / 9))


def _camera(camera: dict[str, Any]) -> Record:
    lens, aspect = camera.get("perspective") or camera["orthographic"], _aspect(camera)
    zoom = lens_values(camera, np.array(lens.get("yfov", 1.0)))
    return properties(
        ("CameraProjectionType", "enum", int("xmag" in lens)),
        ("ApertureMode", "enum", _BY_FOCAL_LENGTH),
        ("FilmWidth", "double", aspect * _FILM / _INCH),
        ("FilmHeight", "double", _FILM / _INCH),
        ("FilmAspectRatio", "double", aspect),
        ("AspectWidth", "double", aspect * _LINES),
        ("AspectHeight", "double", _LINES),
        *((slot, "Number", float(value)) for slot, value in zoom.items()),
        ("OrthoZoom", "double", 2.0 * lens.get("xmag", 0.5)),
        ("NearPlane", "double", CENTIMETRES * lens["znear"]),
        ("FarPlane", "double", CENTIMETRES * lens.get("zfar", 1000)),
    )


def _degrees(rotation: Rotation) -> Floats:
    degrees: Floats = np.degrees(euler_angles(rotation[np.newaxis], "xyz")[0])
    return degrees
