"""What the live link costs Blender on each frame. BLENDER_PYTHON names another Blender."""

import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.figure import Figure
from tests.support.data import DATA
from tests.support.extension import Blender
from tests.support.graph import Launches, until


def measure():
    with (
        tempfile.TemporaryDirectory() as name,
        Launches(Path(name), bus="local") as launch,
        closing(Blender(Path(name))) as blender,
    ):
        running = launch("source:=demo", "project:=live.puppet")
        blender.new_scene(int(running.url.rpartition(":")[2]))
        blender.load(DATA / "rigs/mixamo.glb")
        assert blender.operate("send") == "Sent Hero"
        # Deforming a mesh is Blender's own work, whatever moves the bones.
        blender.run("bpy.data.batch_remove([o for o in bpy.data.objects if o.type == 'MESH'])")
        rest = blender.posed("Hero")
        blender.operate("live")
        until(lambda: blender.follow()[0] and blender.posed("Hero") != rest)
        title = f"setting and evaluating {len(rest) - 1} bones"
        yield Figure(title, blender.live_cost(), "ms", at_most=2)
