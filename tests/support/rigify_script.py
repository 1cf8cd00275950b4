"""Runs in Blender's own Python: generates Rigify's whole human, and exports it in both modes.

Each deform bone has a box, whose near end it shares with the deform bone that ends there.
"""

import sys

import bpy
from mathutils import Vector

FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def boxes(rig):
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    mesh = bpy.data.meshes.new("Body")
    corners = [(x, y, z) for y in (0, 1) for x in (-0.15, 0.15) for z in (-0.15, 0.15)]
    points = [b.matrix_local @ (Vector(corner) * b.length) for b in bones for corner in corners]
    faces = [[8 * n + corner for corner in face] for n in range(len(bones)) for face in FACES]
    mesh.from_pydata(points, [], faces)
    body = bpy.data.objects.new("Body", mesh)
    groups = {bone: body.vertex_groups.new(name=bone.name) for bone in bones}
    for number, bone in enumerate(bones):
        groups[bone].add(range(8 * number, 8 * number + 8), 1, "REPLACE")
        for other in [b for b in bones if (b.tail_local - bone.head_local).length < 1e-4][:1]:
            groups[other].add(range(8 * number, 8 * number + 4), 0.5, "REPLACE")
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig
    bpy.context.scene.collection.objects.link(body)
    return body


bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.preferences.addon_enable(module="rigify")
bpy.ops.object.armature_human_metarig_add()
bpy.ops.pose.rigify_generate()
rig = bpy.context.object
body = boxes(rig)
for thing in bpy.context.view_layer.objects:
    thing.select_set(thing in (rig, body))
for name, deform_only in (("all_bones", False), ("def_only", True)):
    path = f"{sys.argv[-1]}/rigify_5_{name}.glb"
    bpy.ops.export_scene.gltf(filepath=path, use_selection=True, export_def_bones=deform_only)
