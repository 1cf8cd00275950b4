"""Runs in Blender's own Python, with the extension installed from its zip, for extension.py.

Each line that comes in names one of these functions and its arguments, and gets a line back.
"""

import importlib
import json
import os
import statistics
import sys
import time
import traceback

import bpy
import numpy as np
from mathutils import Euler, Matrix

MODULE = "bl_ext.user_default.hand_puppet"
MODES = ("QUATERNION", "XYZ", "ZXY", "AXIS_ANGLE", "YZX")


def part(name):
    return importlib.import_module(f"{MODULE}.{name}")


def install(archive):
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    return MODULE in bpy.context.preferences.addons


def new_scene(port=1, fps=24):
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.hand_puppet.port, scene.render.fps, scene.frame_start = port, fps, 0


def run(text):
    exec(text, globals())


def value(text):
    return eval(text)


def operate(name, **given):
    """Its message."""
    try:
        assert getattr(bpy.ops.hand_puppet, name)(**given) == {"FINISHED"}
    except RuntimeError as error:
        return f"Refused: {error}"
    return part("interface").State.message


def activate(name):
    bpy.context.view_layer.objects.active = bpy.data.objects[name]


def load(path, name="Hero"):
    """As a user's own armature: at rest, and with no Actions."""
    before = {*bpy.data.objects}
    (bpy.ops.import_scene.fbx if path.endswith(".fbx") else bpy.ops.import_scene.gltf)(
        filepath=path
    )
    for action in [*bpy.data.actions]:
        bpy.data.actions.remove(action)
    armature = next(o for o in bpy.data.objects if o.type == "ARMATURE" and o not in before)
    armature.animation_data_clear()
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()
    armature.name = name
    activate(name)


def make_awkward(modes, scale):
    """In centimetres, off the origin, with odd rolls, connected bones and odd inheritance."""
    armature = bpy.context.view_layer.objects.active
    bpy.context.scene.unit_settings.scale_length = 0.01
    scales = [100 * one for one in scale]
    armature.matrix_world = (
        Matrix.LocRotScale((300, -200, 50), Euler((0, 0, 2.2)), scales) @ armature.matrix_world
    )
    bpy.ops.object.mode_set(mode="EDIT")
    for number, bone in enumerate(armature.data.edit_bones):
        if (
            len(bone.children) == 1
            and (bone.children[0].head - bone.head).length > 0.05 * bone.length
        ):
            bone.tail, bone.children[0].use_connect = bone.children[0].head, True
        bone.roll += 0.7 * number
        bone.use_local_location = number % 2 == 0
    bpy.ops.object.mode_set(mode="OBJECT")
    for number, bone in enumerate(armature.pose.bones if modes else ()):
        bone.rotation_mode = MODES[number % len(MODES)]
        bone.bone.use_inherit_rotation = number % 7 != 3


def make_rigify():
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_basic_human_metarig_add()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    bpy.context.object.name = "Hero"
    bpy.data.objects.remove(metarig)
    return [bone.name for bone in bpy.context.object.data.bones if bone.use_deform]


def posed(name):
    """(bones, 4, 4) in the world, in metres."""
    bpy.context.view_layer.update()
    thing = bpy.data.objects[name]
    whole = Matrix.Scale(bpy.context.scene.unit_settings.scale_length, 4) @ thing.matrix_world
    bones = thing.pose.bones if thing.pose else ()
    return {bone.name: np.array(whole @ bone.matrix).tolist() for bone in bones} | {
        "": np.array(whole).tolist()
    }


def resting(name):
    bpy.data.objects[name].data.pose_position = "REST"
    rest = posed(name)
    bpy.data.objects[name].data.pose_position = "POSE"
    return rest


def add_leg_ik(shin, foot):
    """A target at the foot, as a rigger would give a leg."""
    armature = bpy.context.view_layer.objects.active
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    target = bones.new("Target")
    target.head, target.tail = bones[foot].head, bones[foot].tail
    target.use_deform, bones[shin].tail = False, bones[foot].head
    bpy.ops.object.mode_set(mode="OBJECT")
    reach = armature.pose.bones[shin].constraints.new("IK")
    reach.target, reach.subtarget, reach.chain_count = armature, "Target", 2


def played(name, frames):
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        rows.append(posed(name))
    return {bone: [row[bone] for row in rows] for bone in rows[0]}


def curves(action):
    bags = part("actions").bags_of(bpy.data.actions[action])
    return [
        {
            "path": curve.data_path,
            "group": curve.group and curve.group.name,
            "frames": [key.co.x for key in curve.keyframe_points],
            "values": [key.co.y for key in curve.keyframe_points],
            "kinds": sorted({key.interpolation for key in curve.keyframe_points}),
            "handles": sorted({key.handle_right_type for key in curve.keyframe_points}),
            "added": sum(key.type == "BREAKDOWN" for key in curve.keyframe_points),
        }
        for bag in bags
        for curve in bag.fcurves
    ]


def follow():
    """As Blender's timer would. Whether the link is still open, and its message."""
    interface = part("interface")
    return interface.follow() is not None, interface.State.message


def live_cost(frames=200):
    """Milliseconds to set a pose and to evaluate the armature, at the median."""
    link, costs = part("interface").State.link, []
    for _ in range(frames):
        link._shown, start = None, time.perf_counter()
        link.show()
        bpy.context.view_layer.update()
        costs.append(1000 * (time.perf_counter() - start))
    return statistics.median(costs)


if __name__ == "__main__":
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Blender prints there too
    for line in sys.stdin:
        name, arguments, options = json.loads(line)
        try:
            answer = {"result": globals()[name](*arguments, **options)}
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer), file=answers, flush=True)
    os._exit(0)
