"""Finding objects in Blender's scene, and describing them for the studio."""

from typing import Any

import bpy

from .studio import PROTOCOL, RefusalError


def armature_in_use() -> Any:
    """The active object if it is an armature, or else the armature that moves it, or None."""
    active = bpy.context.view_layer.objects.active
    if active and active.type != "ARMATURE":
        active = active.find_armature() or active.parent
    return active if active and active.type == "ARMATURE" else None


def required_armature() -> Any:
    if (armature := armature_in_use()) is None:
        raise RefusalError("Select an armature first")
    if armature.mode == "EDIT":
        raise RefusalError("Leave Edit Mode first")
    return armature


def found(name: str) -> Any:
    """Looks an object up by name, since an undo invalidates every reference to one."""
    if (thing := bpy.context.scene.objects.get(name)) is None:
        raise RefusalError(f"{name} is not in the scene any more")
    return thing


def meshes_of(thing: Any) -> list[Any]:
    """The mesh objects that are below this object, or that it deforms."""
    below = {*thing.children_recursive}
    meshes = (one for one in bpy.context.view_layer.objects if one.type == "MESH")
    return [one for one in meshes if one in below or one.find_armature() == thing]


def shape_keys_of(thing: Any) -> list[tuple[Any, Any]]:
    """Every shape key of an object's meshes, as (mesh object, key), without the basis keys."""
    keyed = (mesh for mesh in meshes_of(thing) if mesh.data.shape_keys)
    return [(mesh, key) for mesh in keyed for key in mesh.data.shape_keys.key_blocks[1:]]


def is_rigify(armature: Any) -> bool:
    return "rig_id" in armature.data


def unit() -> float:
    """The length of one Blender unit in this scene, in metres."""
    settings = bpy.context.scene.unit_settings
    return 1.0 if settings.system == "NONE" else float(settings.scale_length)


def frame_rate() -> float:
    render = bpy.context.scene.render
    return float(render.fps / render.fps_base)


def is_rate_free() -> bool:
    """Whether the frame rate may change, because the file has no Action whose speed would."""
    return not bpy.data.actions


def set_frame_rate(fps: float) -> None:
    render = bpy.context.scene.render
    render.fps = max(round(fps), 1)
    render.fps_base = 1.0 if abs(render.fps - fps) < 0.005 else render.fps / fps


def described(things: list[Any]) -> dict[str, Any]:
    """A request that describes these objects, as `Request` in formats/blender.py reads it."""
    bpy.context.view_layer.update()
    objects = [*map(_object, things)]
    return {"version": PROTOCOL, "unit": unit(), "fps": frame_rate(), "objects": objects}


def _object(thing: Any) -> dict[str, Any]:
    entry = {
        "name": thing.name,
        "kind": thing.type,
        "mode": thing.rotation_mode,
        "world": _rows(thing.matrix_world),
        "basis": _rows(thing.matrix_basis),
    }
    if thing.type == "CAMERA":
        entry["sensor"] = _sensor_height(thing.data)
    if thing.type == "ARMATURE":
        numbers = {bone.name: number for number, bone in enumerate(thing.pose.bones)}
        entry["bones"] = [_bone(thing, bone, numbers) for bone in thing.pose.bones]
        entry["shape_keys"] = [(mesh.name, key.name) for mesh, key in shape_keys_of(thing)]
        entry["rigify"] = is_rigify(thing)
    return entry


def _bone(armature: Any, posed: Any, numbers: dict[str, int]) -> dict[str, Any]:
    bone, constraints = posed.bone, [c for c in posed.constraints if c.influence and not c.mute]
    reaches = [one for one in constraints if one.type == "IK" and one.target == armature]
    return {
        "name": bone.name,
        "parent": numbers[bone.parent.name] if bone.parent else -1,
        "rest": _rows(bone.matrix_local),
        "length": bone.length,
        "mode": posed.rotation_mode,
        "connected": bone.use_connect,
        "inherits_rotation": bone.use_inherit_rotation,
        "local_location": bone.use_local_location,
        "properties": [*posed.keys()],
        "constrained": bool(constraints),
        "ik_target": reaches[0].subtarget if reaches else "",
        "ik_pole": reaches[0].pole_subtarget if reaches else "",
    }


def _sensor_height(camera: Any) -> float:
    """The height of the part of a camera's sensor that the picture covers, in millimetres."""
    render = bpy.context.scene.render
    wide = render.resolution_x * render.pixel_aspect_x
    high = render.resolution_y * render.pixel_aspect_y
    if camera.sensor_fit == "VERTICAL":
        return float(camera.sensor_height)
    return float(
        camera.sensor_width * high / (max(wide, high) if camera.sensor_fit == "AUTO" else wide)
    )


def _rows(matrix: Any) -> list[float]:
    return [value for row in matrix for value in row]
