"""Commands that read a strip's curves, and edit the keys of some of its channels.

The modules that they use are imported late, since those need scipy.
"""

from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeVar

import msgspec

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.editor.commands.arguments import LATEST, OnActor, Previewed
from hand_puppet_nodes.editor.commands.keys import MOST_FRAMES
from hand_puppet_nodes.editor.commands.strips import WhichStrip
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.posing import key_edits
from hand_puppet_nodes.posing.editor import KeyEditor
from hand_puppet_nodes.posing.key import EASED, Channels
from hand_puppet_nodes.posing.state import Sheet
from hand_puppet_nodes.settings import setting

if TYPE_CHECKING:
    from hand_puppet_nodes.posing.curve_reader import CurveReader

T = TypeVar("T")

_Frames = dict[str, list[Annotated[int, msgspec.Meta(ge=0, le=MOST_FRAMES)]]]
_MOST_CURVES, _MOST_ROWS = 64, 1024
_ANY, _FRAMES = (-1e6, 1e6), (-MOST_FRAMES, MOST_FRAMES)


@dataclass(frozen=True)
class Read(WhichStrip):
    curves: str = setting(
        "[]", 'The curves, as JSON such as ["leftHand.position.z", "head.rotation"].'
    )
    rows: str = setting("[]", "The parts and channels whose key frames are wanted, as a JSON list.")
    start: float = setting(
        0.0, "The range's start, in seconds into the source.", within=(-LATEST, LATEST)
    )
    end: float = setting(
        float(LATEST), "The range's end, in seconds into the source.", within=(-LATEST, LATEST)
    )
    points: int = setting(200, "The most points at which a curve is sampled.", within=(2, 2000))
    handles: str = setting(
        "", "As JSON, the frames of the keys whose slopes are wanted, if not all."
    )


@dataclass(frozen=True)
class Chosen(OnActor):
    keys: str = setting("{}", 'Frames by part or channel, as JSON such as {"leftArm": [12, 24]}.')

    @property
    def frames(self) -> dict[str, list[int]]:
        return _decoded("keys", self.keys, _Frames, '{"leftArm": [12, 24]}')


@dataclass(frozen=True)
class Move(Previewed, Chosen):
    by: float = setting(0.0, "Frames to move by; negative for earlier.", within=_FRAMES)
    stretch: float = setting(
        1.0, "The factor that scales time about the frame `about`.", within=(0.001, 1000)
    )
    about: float = setting(0.0, "The frame that a stretch leaves in place.", within=_FRAMES)
    add: float = setting(
        0.0, "The amount to add, in degrees, centimetres or the channel's own unit.", within=_ANY
    )
    scale: float = setting(
        1.0, "The factor that scales values about `level`.", within=(-1000, 1000)
    )
    level: float = setting(
        0.0,
        "The value that a scale leaves in place. A scale of 0 sets every key to it.",
        within=_ANY,
    )
    copy: bool = setting(False, "Copy the keys instead of moving them.")


@dataclass(frozen=True)
class Tangents(Chosen):
    kind: str = setting(
        "auto", "The kind of tangent.", among=("auto", "flat", "free", "linear", "stepped")
    )


@dataclass(frozen=True)
class Handles(Previewed, OnActor):
    curve: str = setting("", "A curve, such as head.rotation.z.")
    frame: int = setting(0, "The key's frame.", within=(0, MOST_FRAMES))
    into: float = setting(
        0.0, "The slope before the key, in the curve's units a frame.", within=_ANY
    )
    out_of: float = setting(0.0, "The slope after the key.", within=_ANY)


@command("curves/read")
def _read(editor: Editor, arguments: Read) -> str:
    """Answers with a strip's channels, keys and curves, as [JSON](#the-curves)."""
    from hand_puppet_nodes.editor.curves import strip_curves

    names = _decoded("curves", arguments.curves, list[str], '["head.rotation"]')
    rows = _decoded("rows", arguments.rows, list[str], '["leftArm"]')
    if len(names) > _MOST_CURVES or len(rows) > _MOST_ROWS:
        raise PuppetError(f"at most {_MOST_CURVES} curves and {_MOST_ROWS} rows are read at a time")
    target, reader, rate = strip_curves(editor.stage, arguments.strip, arguments.actor)
    first, last = sorted((arguments.start * rate, arguments.end * rate))
    keys = {name: reader.keys(name, first, last) for name in rows}
    handles = (
        {*_decoded("handles", arguments.handles, list[int], "[12]")} if arguments.handles else None
    )
    curves = [
        c for name in names for c in reader.curves(name, first, last, arguments.points, handles)
    ]
    sheet = Sheet(target.strip.id, target.actor.rig, rate, reader.tree.rows(), keys, curves)
    return msgspec.json.encode(sheet).decode()


@command("curves/move")
def _move(editor: Editor, arguments: Move) -> str:
    """Moves, scales or copies keys in time and in value. They replace any that they land on."""
    from hand_puppet_nodes.posing.curve_edits import CurveEdit

    keys, reader = _curves(editor, arguments)
    timeline, selection = keys.timeline, _selection(reader, arguments)
    timing = arguments.by, arguments.stretch, arguments.about
    is_timed = arguments.by != 0 or arguments.stretch != 1
    was = key_edits.picked(timeline, selection)
    if arguments.add or arguments.scale != 1:
        scale, level, edit = arguments.scale, arguments.level, CurveEdit(keys, reader)
        edit.change(arguments.frames, scale, lambda v: level + (v - level) * scale + arguments.add)
        timeline = edit.timeline()
        for frame in selection.keys() & timeline.by_frame.keys():  # with the legs that bent
            old, new = keys.timeline.by_frame[frame], timeline.by_frame[frame]
            if arguments.copy and new is not old:
                changed = new.rows & (abs(new.local_pose - old.local_pose).max(axis=1) > 1e-9)
                selection[frame] = selection[frame].joined(Channels(changed))
    if is_timed and arguments.copy:
        copies = key_edits.moved(timeline, selection, *timing, True)
        landed = {key_edits.landing(key.frame, *timing) for key in was}
        kept = (keys.timeline.by_frame[key.frame] for key in was if key.frame not in landed)
        timeline = copies if timeline is keys.timeline else copies.with_keys(kept)
    elif is_timed and (timeline is keys.timeline or was[-1].frame):
        timeline = key_edits.moved(timeline, selection, *timing, False)
    done = "Duplicated keys" if arguments.copy else "Moved keys" if is_timed else "Changed keys"
    return editor.posing.keep(done, timeline, arguments.preview)


@command("curves/delete")
def _delete(editor: Editor, arguments: Chosen) -> str:
    """Deletes keys from the given channels only. Joints keep their keys at frame 0."""
    keys, reader = _curves(editor, arguments)
    timeline = key_edits.deleted(keys.timeline, _selection(reader, arguments))
    return editor.posing.keep("Deleted keys", timeline)


@command("curves/key")
def _key(editor: Editor, arguments: Chosen) -> str:
    """Adds keys to the given channels, with the values that their curves have there."""
    keys, reader = _curves(editor, arguments)
    if not (selection := _selection(reader, arguments)):
        raise PuppetError("choose a part or a channel to key")
    return editor.posing.keep("Added keys", key_edits.inserted(keys.player, selection))


@command("curves/tangents")
def _tangents(editor: Editor, arguments: Tangents) -> str:
    """Makes keys' tangents `auto`, `flat`, `free`, `linear` or `stepped`."""
    from hand_puppet_nodes.editor.curves import edited_curves
    from hand_puppet_nodes.posing.curve_edits import CurveEdit

    keys, reader = _curves(editor, arguments)
    kind = EASED if arguments.kind == "flat" else arguments.kind
    timeline = key_edits.with_tangents(keys.player, _selection(reader, arguments), kind)
    ends = {name: frames for name, frames in arguments.frames.items() if reader.tree.is_end(name)}
    if ends and kind == EASED:
        (flat := copy(keys)).show(timeline)
        edit = CurveEdit(flat, edited_curves(editor.stage, flat))
        edit.level(ends)
        timeline = edit.timeline()
    return editor.posing.keep(f"Made tangents {arguments.kind}", timeline)


@command("curves/handles")
def _handles(editor: Editor, arguments: Handles) -> str:
    """Sets a curve's slope into or out of a key, which makes that key's tangent `free`."""
    from hand_puppet_nodes.posing.curve_edits import CurveEdit

    given = arguments.given("into", "out_of")
    if not (sides := {int(name == "out_of"): slope for name, slope in given.items()}):
        raise PuppetError("give a slope: into, out_of or both")
    edit = CurveEdit(*_curves(editor, arguments))
    edit.set_handles(arguments.curve, arguments.frame, sides)
    return editor.posing.keep("Turned a handle", edit.timeline(), arguments.preview)


def _curves(editor: Editor, arguments: OnActor) -> tuple[KeyEditor, "CurveReader"]:
    from hand_puppet_nodes.editor.curves import edited_curves

    editor.at_rest()
    keys = editor.posing.editor(arguments.actor, pause=False, in_any_mode=True)
    return keys, edited_curves(editor.stage, keys)


def _selection(reader: "CurveReader", arguments: Chosen) -> dict[int, Channels]:
    selection: dict[int, Channels] = {}
    for name, frames in arguments.frames.items():
        rows, names = reader.tree.keyed(name)
        own = Channels(reader.space.rows(rows), names)
        selection |= {frame: own.joined(selection.get(frame, own)) for frame in frames}
    return selection


def _decoded(name: str, text: str, kind: type[T], example: str) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (ValueError, RecursionError) as error:
        raise PuppetError(f"parameter '{name}' must be JSON such as {example}") from error
