"""Preparing a model or an Action to be sent to the studio."""

import base64
import math
import time
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from . import scene
from .gltf_file import GltfFile
from .studio import RefusalError

_SLICE = 0.03  # seconds of work, after which Blender draws again
_BOX = ((0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5))
_MOST_POSES = 4_000_000  # frames times bones


def model_of(thing: Any) -> bytes:
    """Exports an object and its meshes as a GLB, in metres and at rest.

    An object that is not an armature is written in its local axes.
    """
    layer, meshes = bpy.context.view_layer, scene.meshes_of(thing)
    selected, mode = [one for one in layer.objects if one.select_get()], layer.objects.active.mode
    is_armature = thing.type == "ARMATURE"
    is_rigify = is_armature and scene.is_rigify(thing)
    stand_ins = [_boxes(thing)] if is_rigify and not meshes else []
    with TemporaryDirectory() as folder:
        try:
            _select([thing, *meshes, *stand_ins])
            if not thing.select_get():
                raise RefusalError(f"{thing.name} is hidden or cannot be selected; show it first")
            bpy.ops.export_scene.gltf(
                filepath=str(path := Path(folder, "model.glb")),
                use_selection=True,
                use_active_scene=True,
                export_animations=False,
                export_def_bones=is_rigify,
                export_apply=not scene.shape_keys_of(thing),  # which would lose them
            )
        except RuntimeError as error:
            raise RefusalError(f"Blender cannot export {thing.name}: {error}") from error
        finally:
            bpy.data.batch_remove([*stand_ins, *(one.data for one in stand_ins)])
            layer.update()
            _select(selected)
            if layer.objects.active.mode != mode:
                bpy.ops.object.mode_set(mode=mode)
        gltf = GltfFile(path)
    whole, y_up = Matrix.Scale(scene.unit(), 4), Matrix.Rotation(-math.pi / 2, 4, "X")
    if not is_armature:
        place, rotation, _ = thing.matrix_world.decompose()
        whole @= y_up @ Matrix.LocRotScale(place, rotation, None).inverted() @ y_up.inverted()
    if whole != Matrix():
        own, columns = gltf.tree["scenes"][0], [x for column in whole.col for x in column]
        gltf.tree["nodes"].append({"name": "Units", "matrix": columns, "children": own["nodes"]})
        own["nodes"] = [len(gltf.tree["nodes"]) - 1]
    return gltf.as_glb()


def sampled_action(armature: Any) -> Generator[None, None, dict[str, Any]]:
    """Samples an armature's Action on every frame, constraints included, and returns the request.

    It yields now and then, so that Blender stays usable.
    """
    if not (action := armature.animation_data and armature.animation_data.action):
        raise RefusalError(f"{armature.name} has no Action")
    name, count, was = armature.name, len(armature.pose.bones), bpy.context.scene.frame_current
    first, last = (round(frame) for frame in action.frame_range)
    if (last - first + 1) * count > _MOST_POSES:
        raise RefusalError(f"{action.name} has over {_MOST_POSES:,} frames times bones; shorten it")
    bpy.context.scene.frame_set(first)
    request, rows, begun = scene.described([armature]), [], time.monotonic()
    request["action"] = action.name
    try:
        for frame in range(first, max(last, first + 1) + 1):
            if time.monotonic() > begun + _SLICE:
                yield
                begun = time.monotonic()
            bpy.context.scene.frame_set(frame)
            rows.append(_pose(scene.found(name), count))
    finally:
        bpy.context.scene.frame_set(was)
    return request | {"poses": base64.b64encode(b"".join(rows)).decode()}


def _pose(armature: Any, count: int) -> bytes:
    """One frame as float32: each bone's matrix by rows, the object's, and the shape key values."""
    if len(armature.pose.bones) != count:
        raise RefusalError(f"{armature.name} was changed meanwhile; send it again")
    bones = np.empty((count, 4, 4), np.float32)
    armature.pose.bones.foreach_get("matrix", bones.ravel())
    keys = [key.value for _, key in scene.shape_keys_of(armature)]
    parts = bones.transpose(0, 2, 1).ravel(), np.ravel(armature.matrix_world), keys
    return np.concatenate(parts).astype("<f4").tobytes()


def _boxes(armature: Any) -> Any:
    """Makes a stand-in mesh with a box on each deform bone.

    Rigify's deform bones are not one chain, so the studio needs a skin to find the body.
    """
    bones = [bone for bone in armature.data.bones if bone.use_deform]
    corners = [Vector((x, y, z)) for y in (0, 1) for x in (-0.12, 0.12) for z in (-0.12, 0.12)]
    points = [bone.matrix_local @ (corner * bone.length) for bone in bones for corner in corners]
    faces = [[8 * n + corner for corner in face] for n in range(len(bones)) for face in _BOX]
    (mesh := bpy.data.meshes.new("Bones")).from_pydata(points, [], faces)
    boxes = bpy.data.objects.new("Bones", mesh)
    for n, bone in enumerate(bones):
        boxes.vertex_groups.new(name=bone.name).add(range(8 * n, 8 * n + 8), 1, "REPLACE")
    boxes.parent = boxes.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.context.scene.collection.objects.link(boxes)
    bpy.context.view_layer.update()
    return boxes


def _select(things: list[Any]) -> None:
    for one in bpy.context.view_layer.objects:
        one.select_set(one in things)
