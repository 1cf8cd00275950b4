"""The edits that a service or the studio can ask for, and their arguments."""

import base64
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.deform.deformation import FPS, LONGEST, MeshKey
from hand_puppet_nodes.deform.editor import MeshEditor
from hand_puppet_nodes.deform.marks import LAYERS, MOST_HANDLES
from hand_puppet_nodes.deform.standing import UPS
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.quaternions import from_euler
from hand_puppet_nodes.settings import Settings, setting

_METRES, _RADIANS, _SECONDS = (-100, 100), (-6.2, 6.2), (0, LONGEST)
_MOST_RANGES = 5000


@dataclass(frozen=True)
class Which(Settings):
    handle: int = setting(0, "The handle's number; 0 for the active one.", within=(0, MOST_HANDLES))


@dataclass(frozen=True)
class Paint(Which):
    layer: str = setting("handle", "What is painted.", among=LAYERS)
    vertices: str = setting("", "Numbers and ranges, such as 0-99,120; or all.", listed=True)
    box: str = setting(
        "", "Two corners, as six numbers, round vertices in the file's axes.", listed=True
    )
    mask: str = setting("", "A bit for each vertex, lowest first, in base 64.")
    stiffness: float = setting(
        100.0, "The stiffness to paint; unpainted vertices have 1.", within=(0.001, 1000)
    )
    erase: bool = setting(False, "Erase the layer instead.")


@dataclass(frozen=True)
class Drag(Which):
    x: float = setting(0.0, "Metres on the stage, towards the front.", within=_METRES)
    y: float = setting(0.0, "Metres to the left.", within=_METRES)
    z: float = setting(0.0, "Metres up.", within=_METRES)
    roll: float = setting(0.0, "Radians of roll, about the handle's centre.", within=_RADIANS)
    pitch: float = setting(0.0, "Radians of pitch.", within=_RADIANS)
    yaw: float = setting(0.0, "Radians of yaw.", within=_RADIANS)


@dataclass(frozen=True)
class Time(Settings):
    seconds: float = setting(0.0, "Seconds from the start.", within=_SECONDS)


@dataclass(frozen=True)
class MoveKey(Time):
    to: float = setting(0.0, "The key's new time, in seconds.", within=_SECONDS)


@dataclass(frozen=True)
class Adjust(Settings):
    up: str = setting("same", "The file's upward axis.", among=("same", *UPS))
    length: float = setting(0.0, "The timeline's length in seconds; 0 keeps it.", within=_SECONDS)
    curves: str = setting(
        "same", "The interpolation between keys.", among=("same", "eased", "linear")
    )


@command("paint")
def _paint(editor: MeshEditor, arguments: Paint) -> str:
    """Paints or erases a `layer` (`handle`, `fixed`, `region` or `stiffness`) on some vertices.
    Choose them with `vertices`, such as `0-99,120` or `all`; or `box`, two corners as six numbers
    in the file's axes and units; or `mask`, a bit for each vertex, lowest first, in base 64."""
    value = (
        arguments.stiffness if arguments.layer == "stiffness" else arguments.handle or editor.active
    )
    return editor.paint(
        _chosen(editor.vertices, arguments), arguments.layer, value, arguments.erase
    )


def _listed(text: str, count: int) -> Flags:
    if text.strip().lower() == "all":
        return np.ones(count, bool)
    if len(words := text.replace(",", " ").split(maxsplit=_MOST_RANGES)) > _MOST_RANGES:
        raise PuppetError(f"give at most {_MOST_RANGES:,} numbers and ranges, or else a mask")
    chosen, ranges, done = np.zeros(count, bool), [], 0
    for word in words:
        match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        if not match or not int(match[1]) <= (last := int(match[2] or match[1])) < count:
            raise PuppetError(f"'{word[:40]}' is not among the mesh's vertices, 0-{count - 1}")
        ranges.append((int(match[1]), last + 1))
    for start, end in sorted(ranges):  # each vertex once, however they overlap
        chosen[max(start, done) : end], done = True, max(end, done)
    return chosen


def _chosen(places: Floats, arguments: Paint) -> Flags:
    chosen = _listed(arguments.vertices, count := len(places))
    try:
        if arguments.box:
            corners = np.array(arguments.box.replace(",", " ").split(), float).reshape(2, 3)
            spans = zip(places.T, np.sort(corners.T), strict=True)
            chosen |= np.all([(along >= low) & (along <= high) for along, (low, high) in spans], 0)
        if arguments.mask:
            bits = np.frombuffer(base64.b64decode(arguments.mask), np.uint8).reshape(
                (count + 7) // 8
            )
            chosen |= np.unpackbits(bits, count=count, bitorder="little").astype(bool)
    except ValueError as error:
        raise PuppetError("a box is six numbers, and a mask a bit for each vertex") from error
    return chosen


@command("drag")
def _drag(editor: MeshEditor, arguments: Drag) -> str:
    """Moves and turns a handle by these metres and radians on the stage, and keys the shape."""
    rotation = from_euler((arguments.roll, arguments.pitch, arguments.yaw))
    editor.nudge("service", arguments.handle, (arguments.x, arguments.y, arguments.z), rotation)
    editor.settle()
    return f"Moved handle {editor.active} at {editor.frame / FPS:.2f} s"


@command("release")
def _release(editor: MeshEditor) -> str:
    """Lets go of every handle that is held, which keys the shape."""
    return "No handle is held"  # every edit is given an editor that has let go


@command("play")
def _play(editor: MeshEditor) -> str:
    """Plays the keys."""
    editor.playing = True
    return "Playing"


@command("pause")
def _pause(editor: MeshEditor) -> str:
    """Pauses playback."""
    return editor.seek(editor.frame)


@command("seek")
def _seek(editor: MeshEditor, arguments: Time) -> str:
    """Moves the playhead to this time, and pauses."""
    return editor.seek(arguments.seconds * FPS)


@command("key")
def _key(editor: MeshEditor) -> str:
    """Keys the shape at the playhead."""
    return editor.key("Keyed the shape", editor.grips())


@command("reset")
def _reset(editor: MeshEditor) -> str:
    """Keys the rest shape at the playhead."""
    return editor.key("Put the mesh at rest", editor.at_rest())


def _key_at(editor: MeshEditor, frame: int) -> MeshKey:
    if not frame:
        raise PuppetError("the key at 0 stays; reset it, or bend it")
    if key := next((key for key in editor.deformation.keys if key.frame == frame), None):
        return key
    raise PuppetError(f"there is no key at {frame / FPS:.2f} s")


@command("delete_key")
def _delete_key(editor: MeshEditor) -> str:
    """Deletes the key at the playhead."""
    return editor.edit(
        "Deleted a key", editor.deformation.unkeyed(_key_at(editor, editor.frame).frame)
    )


@command("move_key")
def _move_key(editor: MeshEditor, arguments: MoveKey) -> str:
    """Moves the key at `seconds` to the time `to`, replacing any key that is there."""
    key, frame = _key_at(editor, round(arguments.seconds * FPS)), round(arguments.to * FPS)
    done = editor.edit("Moved a key", editor.deformation.unkeyed(key.frame).keyed(frame, key.grips))
    editor.seek(frame)
    return done


@command("adjust")
def _adjust(editor: MeshEditor, arguments: Adjust) -> str:
    """Sets the file's upward axis, the timeline's length in seconds, or the curves between keys
    (`eased` or `linear`)."""
    present, changes = editor.deformation, dict[str, Any]()
    if arguments.length:
        changes["length"] = max(round(arguments.length * FPS), 1)
        if changes["length"] < (last := present.keys[-1].frame):
            raise PuppetError(f"there is a key at {last / FPS:.2f} s; move or delete it first")
    changes |= {} if arguments.up == "same" else {"up": arguments.up}
    changes |= {} if arguments.curves == "same" else {"eased": arguments.curves == "eased"}
    return editor.edit("Changed the mesh's settings", replace(present, **changes))


@command("clear")
def _clear(editor: MeshEditor) -> str:
    """Removes the paint, the keys and the target."""
    bare = replace(editor.deformation, marks=b"", keys=(MeshKey(0, {}),), target=None)
    return editor.edit("Cleared the paint and the keys", bare)


@command("set_target")
def _set_target(editor: MeshEditor) -> str:
    """Makes the shape at the playhead [the target](deform.md#the-target)."""
    if (grips := editor.grips()) == editor.at_rest():
        raise PuppetError("the mesh is at rest; bend it into the shape to aim for")
    editor.seek(editor.frame)
    aimed = replace(editor.deformation.keyed(editor.frame, editor.at_rest()), target=grips)
    return editor.edit("Made this shape the target", aimed)


@command("clear_target")
def _clear_target(editor: MeshEditor) -> str:
    """Removes the target."""
    return editor.edit("Removed the target", replace(editor.deformation, target=None))
