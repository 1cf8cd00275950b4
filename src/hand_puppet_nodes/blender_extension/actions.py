"""Putting keys into new Actions, with or without the slots that Blender 4.4 introduced."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import bpy
from mathutils import Matrix

from . import scene
from .studio import RefusalError

_CONSTANT, _BEZIER, _FREE, _KEYFRAME, _BREAKDOWN = 0, 2, 0, 0, 2  # as Blender numbers them


def bring_in(motion: dict[str, Any]) -> str:
    """Makes Actions of the studio's curves, from the scene's first frame. Returns a message."""
    own = bpy.context.scene
    owners = [_owner(one) for one in motion["owners"] if one["name"]]
    for owner in owners:  # before anything is changed
        if owner.library or (owner.animation_data and owner.animation_data.use_tweak_mode):
            raise RefusalError(f"{owner.name} is linked, or in the NLA's Tweak Mode")
    if abs(motion["fps"] - scene.frame_rate()) > 0.005:
        scene.set_frame_rate(motion["fps"])
    for name in motion["cameras"]:
        own.collection.objects.link(made := bpy.data.objects.new(name, bpy.data.cameras.new(name)))
        made.data.sensor_fit, own.camera = "VERTICAL", own.camera or made
        for entry in motion["owners"]:
            entry["name"] = made.name if entry["actor"] == name else entry["name"]
    names = []
    for entry in motion["owners"]:
        owner = _owner(entry)
        for bone in owner.pose.bones if getattr(owner, "pose", None) else ():
            bone.matrix_basis = Matrix()  # a bone with no curve stays at rest
        action, bag = _new_action(owner, entry["action"])
        for curve in entry["curves"]:
            _add_curve(bag, curve, own.frame_start)
        names.append(action.name)
    own.frame_end = max(own.frame_end, own.frame_start + motion["last"])
    own.frame_set(own.frame_current)
    return ". ".join([f"Made {', '.join(names)}", *motion["notes"]])


def bags_of(action: Any) -> Iterator[Any]:
    """Yields an Action's channel bags, or before Blender 4.4 the Action itself."""
    if not hasattr(action, "slots"):
        yield action
    for layer in action.layers if hasattr(action, "slots") else ():
        for strip in layer.strips:
            yield from strip.channelbags


def put_keys(
    curve: Any,
    frames: Sequence[float],
    values: Sequence[float],
    into: Sequence[float],
    out_of: Sequence[float],
) -> None:
    """Replaces an F-curve's keys with Bézier keys. The slopes `into` and `out_of` are per frame."""
    thirds = [(later - frame) / 3 for frame, later in pairwise(frames)] or [1.0]
    sides = {
        "co": ([0.0] * len(frames), into),
        "handle_left": ([-third for third in (thirds[0], *thirds)], into),
        "handle_right": ([*thirds, thirds[-1]], out_of),
    }
    points = curve.keyframe_points
    points.clear()
    points.add(len(frames))
    points.foreach_set("interpolation", [_BEZIER] * len(frames))
    for side in ("left", "right"):
        points.foreach_set(f"handle_{side}_type", [_FREE] * len(frames))
    for name, (steps, slopes) in sides.items():
        keys = zip(frames, values, steps, slopes, strict=False)
        points.foreach_set(name, [x for f, v, step, m in keys for x in (f + step, v + m * step)])


def _owner(entry: dict[str, Any]) -> Any:
    thing = scene.found(entry["name"])
    if entry["part"] == "object":
        return thing
    return thing.data if entry["part"] == "data" else thing.data.shape_keys


def _new_action(owner: Any, name: str) -> tuple[Any, Any]:
    """Gives `owner` a new Action, and returns it with its channel bag.

    The Action that it replaces gets a fake user, so that it stays in the file.
    """
    data = owner.animation_data or owner.animation_data_create()
    if data.action:
        data.action.use_fake_user = True
    data.action = action = bpy.data.actions.new(name)
    if not hasattr(action, "slots"):
        return action, action
    data.action_slot = slot = action.slots.new(owner.id_type, owner.name)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action, strip.channelbag(slot, ensure=True)


def _add_curve(bag: Any, given: dict[str, Any], start: int) -> None:
    curve = bag.fcurves.new(given["path"], index=given["index"])
    if group := given["group"]:
        curve.group = bag.groups.get(group) or bag.groups.new(group)
    frames, points = [start + frame for frame in given["frames"]], curve.keyframe_points
    put_keys(curve, frames, given["values"], given["into"], given["out_of"])
    points.foreach_set("interpolation", [_CONSTANT if on else _BEZIER for on in given["stepped"]])
    points.foreach_set("type", [_BREAKDOWN if on else _KEYFRAME for on in given["added"]])
    curve.update()
