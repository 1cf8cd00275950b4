"""Importing a glTF with its own tangents, which Blender's importer replaces.

That importer takes each key to its bone's space by a linear map. So it is handed every Bézier
handle as one more key, and each three keys that it makes are then folded into one.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np

from . import scene
from .actions import bags_of, put_keys
from .gltf_file import Numbers
from .studio import RefusalError
from .unfolding import unfolded

_RESTS = {"location": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "scale": (1, 1, 1)}
_STILL, _SAME_FRAME = 1e-5, 0.02


def import_gltf(path: Path) -> str:
    """Imports a glTF with its cubic keys as Bézier keys. Returns a message for the user."""
    content, fps = unfolded(path)
    was, before = scene.frame_rate(), {*bpy.data.actions}
    if fps and scene.is_rate_free():
        scene.set_frame_rate(fps)
    with TemporaryDirectory() as folder:
        (copy := Path(folder, f"{path.stem}.glb")).write_bytes(content)
        try:
            bpy.ops.import_scene.gltf(filepath=str(copy))
        except RuntimeError as error:
            scene.set_frame_rate(was)
            raise RefusalError(f"{path.name} cannot be imported: {error}") from error
    bags = [bag for action in bpy.data.actions if action not in before for bag in bags_of(action)]
    for curve in (curve for bag in bags for curve in bag.fcurves):
        _fold(curve)
    _leave_out_still(bags)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    if fps and abs((ratio := scene.frame_rate() / fps) - round(ratio)) > 1e-3:
        return f"Imported {path.name}. At {fps:.5g} fps, its keys lie between the scene's frames"
    return f"Imported {path.name}"


def _fold(curve: Any) -> None:
    """Turns the extra keys that `unfolded` made back into handles."""
    frames, values = _keys(curve).T
    frames = np.where(abs(frames - frames.round()) < _SAME_FRAME, frames.round(), frames)
    if curve.keyframe_points[0].interpolation == "BEZIER" and len(frames) % 3 == 1:
        thirds, rises = np.diff(frames[::3]) / 3, np.diff(values)
        into, out_of = np.r_[0, rises[2::3] / thirds], np.r_[rises[::3] / thirds, 0]
        put_keys(curve, *(one.tolist() for one in (frames[::3], values[::3], into, out_of)))
    else:
        curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).ravel())
    curve.update()


def _leave_out_still(bags: list[Any]) -> None:
    """Removes the curves that stay at rest in every Action. Other still curves keep one key."""
    curves = [(bag, curve) for bag in bags for curve in bag.fcurves]
    moving, displaced = set[tuple[int, str]](), set[str]()
    for bag, curve in curves:
        heights = np.r_[tuple(_keys(curve, side)[:, 1] for side in ("co", "handle_right"))]
        rest = (
            _RESTS.get(curve.data_path.rpartition(".")[2]) if "bones" in curve.data_path else None
        )
        if np.ptp(heights) > _STILL:
            moving.add((id(bag), curve.data_path))
        if rest is None or abs(heights - rest[curve.array_index]).max() > _STILL:
            displaced.add(curve.data_path)
    for bag, curve in curves:
        if curve.data_path not in displaced:
            bag.fcurves.remove(curve)
        elif (id(bag), curve.data_path) not in moving:
            frame, value = curve.keyframe_points[0].co
            put_keys(curve, [frame], [value], [0.0], [0.0])
    for bag in bags:
        for group in [group for group in bag.groups if not group.channels]:
            bag.groups.remove(group)


def _keys(curve: Any, side: str = "co") -> Numbers:
    points = np.empty(2 * len(curve.keyframe_points))
    curve.keyframe_points.foreach_get(side, points)
    return points.reshape(-1, 2)
