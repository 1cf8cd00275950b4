"""Run by Blender: prints the seconds that its Decimate takes on a BVH, at each line of input."""

import sys
import time

import bpy
from io_anim_bvh import import_bvh

import_bvh.open = lambda path, mode: open(path)  # noqa: PTH123, SIM115 (it asks for a mode that is gone)
window = bpy.context.window_manager.windows[0]
area = window.screen.areas[0]
area.type = "GRAPH_EDITOR"
for line in sys.stdin:
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.delete()
    bpy.ops.import_anim.bvh(filepath=line.strip())
    curves = bpy.context.object.animation_data.action.fcurves
    before = sum(len(curve.keyframe_points) for curve in curves)
    area.spaces[0].dopesheet.show_only_selected = False
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        began = time.perf_counter()
        bpy.ops.graph.decimate(mode="RATIO", factor=0.94)
        spent = time.perf_counter() - began
    assert sum(len(curve.keyframe_points) for curve in curves) < 0.1 * before
    print("seconds", spent, flush=True)
