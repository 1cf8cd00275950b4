"""Runs inside Blender, for blender.py."""

import json
import math
import sys
from pathlib import Path

import bpy
import numpy as np
from io_anim_bvh import import_bvh

# Blender 3.4's importers use a name that numpy has dropped, and a file mode that Python has.
np.bool = bool
import_bvh.open = lambda path, _: Path(path).open()  # noqa: SIM115


def load(path):
    """Returns the frames that the importer made of a second."""
    bpy.ops.wm.read_homefile(use_empty=True)
    render = bpy.context.scene.render
    if path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path, use_custom_props=False)  # it trips over some
        return render.fps  # keys are placed by the rate rounded, so 30 for 29.97
    if path.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=path, update_scene_fps=True)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
    return render.fps / render.fps_base


def y_up(points):
    return np.array(points)[..., [0, 2, 1]] * (1, 1, -1)


def corners(things):
    clouds = []
    for thing in things:
        vertices = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        points, world = np.empty(3 * len(vertices), np.float32), np.array(thing.matrix_world)
        vertices.foreach_get("co", points)
        clouds.append(y_up(points.reshape(-1, 3) @ world[:3, :3].T + world[:3, 3]))
    points = np.vstack(clouds or [[math.nan] * 3])
    return [points.min(axis=0).tolist(), points.max(axis=0).tolist()]


def is_skinned(thing):
    return any(modifier.type == "ARMATURE" for modifier in thing.modifiers)


def look(path, times):
    rate, scene = load(path), bpy.context.scene
    actions = [o.animation_data.action for o in scene.objects if o.animation_data]
    curves = [curve for action in actions if action for curve in action.fcurves]
    ends = [frame for curve in curves for frame in curve.range()] or [0]
    heads, bounds, shapes, objects, zooms, boxes = {}, [], {}, {}, {}, {}
    for time in times:
        whole, part = divmod(min(ends) + time * rate, 1)
        scene.frame_set(int(whole), subframe=part)
        for armature in (thing for thing in scene.objects if thing.type == "ARMATURE"):
            for bone in armature.pose.bones:
                head = y_up(armature.matrix_world @ bone.head)
                heads.setdefault(bone.name, []).append(head.tolist())
        bounds.append(corners(filter(is_skinned, scene.objects)))
        for block in (block for key in bpy.data.shape_keys for block in key.key_blocks[1:]):
            shapes.setdefault(block.name, []).append(block.value)
        for thing in scene.objects:
            objects.setdefault(thing.name, []).append(np.array(thing.matrix_world).tolist())
            if thing.type == "CAMERA":
                zooms.setdefault(thing.name, []).append(thing.data.angle_y)
            if thing.type == "MESH" and thing.data.vertices:
                boxes.setdefault(thing.name, []).append(corners([thing]))
    return {
        "heads": heads,
        "duration": (max(ends) - min(ends)) / rate,
        "rate": scene.render.fps / scene.render.fps_base,
        "bounds": bounds,
        "pictures": sum(image.size[0] > 1 for image in bpy.data.images),
        "actions": [action.name for action in bpy.data.actions],
        "shapes": shapes,
        "objects": objects,
        "cameras": {one.name: one.data.angle_y for one in scene.objects if one.type == "CAMERA"},
        "zooms": zooms,
        "boxes": boxes,
    }


if __name__ == "__main__":
    request = json.load(sys.stdin)
    Path(request["answer"]).write_text(json.dumps([look(*job) for job in request["jobs"]]))
