"""The commands that move the timeline's cursor and edit its keys."""

from dataclasses import replace

from hand_puppet_nodes.commands import command
from hand_puppet_nodes.geometry.quaternions import IDENTITY, from_euler
from hand_puppet_nodes.geometry.vectors import add, vec
from hand_puppet_nodes.posing.editor import Editor
from hand_puppet_nodes.posing.grab import ROTATE, Event, Grab
from hand_puppet_nodes.posing.timeline import Timeline
from hand_puppet_nodes.takes import timeline_verbs as verbs


def _joints(editor: Editor, arguments: verbs.Parts) -> list[int]:
    return editor.body.anatomy.find_all(arguments.parts)


@command("timeline/play")
def _play(editor: Editor) -> str:
    """Plays from the cursor."""
    return editor.play()


@command("timeline/pause")
def _pause(editor: Editor) -> str:
    """Pauses."""
    return editor.seek(editor.frame)


@command("timeline/next_key")
def _next_key(editor: Editor) -> str:
    """Moves the cursor to the key after it."""
    return editor.jump(forward=True)


@command("timeline/previous_key")
def _previous_key(editor: Editor) -> str:
    """Moves the cursor to the key before it."""
    return editor.jump(forward=False)


@command("timeline/seek")
def _seek(editor: Editor, arguments: verbs.Seek) -> str:
    """Pauses at one or the other."""
    return editor.seek(arguments.frame_at(editor.timeline.fps))


@command("timeline/select")
def _select(editor: Editor, arguments: verbs.Parts) -> str:
    """Selects these and no others."""
    editor.selected = _joints(editor, arguments)
    return f"Selected parts: {len(editor.selected)}"


@command("timeline/drag")
def _drag(editor: Editor, arguments: verbs.Drag) -> str:
    """Grabs it, moves and turns it by so much, and lets go. `alone` turns only that joint."""
    joint, control = editor.body.anatomy.find(arguments.part), ROTATE * arguments.alone
    editor.settle()
    place = vec(editor.body.placed(editor.posture())[joint])
    goal, turn = (
        add(place, (arguments.x, arguments.y, arguments.z)),
        from_euler((arguments.roll, arguments.pitch, arguments.yaw)),
    )
    editor.hear(Grab(0, "service", Event.DOWN, arguments.part, place, IDENTITY, None, control))
    editor.hear(Grab(0, "service", Event.UP, arguments.part, goal, turn, None, control))
    return f"Posed frame {editor.frame}"


@command("timeline/key")
def _key(editor: Editor, arguments: verbs.Parts) -> str:
    """Keys them at the cursor; with none, as `key_selected` says."""
    return editor.key(_joints(editor, arguments))


@command("timeline/pin")
def _pin(editor: Editor, arguments: verbs.Pin) -> str:
    """With none, the selection."""
    return editor.pin(_joints(editor, arguments), arguments.pinned)


@command("timeline/reset")
def _reset(editor: Editor, arguments: verbs.Parts) -> str:
    """To rest; with none, the selection, or else the whole body."""
    return editor.reset(_joints(editor, arguments))


@command("timeline/mirror")
def _mirror(editor: Editor, arguments: verbs.Parts) -> str:
    """With none, the whole pose."""
    return editor.mirror(_joints(editor, arguments))


@command("timeline/copy")
def _copy(editor: Editor) -> str:
    """The pose at the cursor."""
    return editor.copy()


@command("timeline/paste")
def _paste(editor: Editor, arguments: verbs.Paste) -> str:
    """With none, as `key_selected` says."""
    return editor.paste(_joints(editor, arguments), arguments.flipped)


@command("timeline/clear")
def _clear(editor: Editor) -> str:
    """Leaves the rest pose at 0."""
    first = Timeline.new(editor.body.rig).keys
    return editor.edit(
        "Cleared the timeline", lambda one: replace(one, keys=first, pins=frozenset(), begins=0.0)
    )


@command("timeline/delete_keys")
def _delete_keys(editor: Editor, arguments: verbs.Keys) -> str:
    """Never the one at 0."""
    return editor.edit("Deleted keys", lambda one: one.deleted(arguments.listed(editor.frame)))


@command("timeline/move_keys")
def _move_keys(editor: Editor, arguments: verbs.Move) -> str:
    """They replace any that they land on."""
    frames, done = (
        arguments.listed(editor.frame),
        "Duplicated keys" if arguments.copy else "Moved keys",
    )
    return editor.edit(done, lambda one: one.moved(frames, arguments.by, arguments.copy))


@command("timeline/interpolate")
def _interpolate(editor: Editor, arguments: verbs.Interpolate) -> str:
    """`stepped`, `linear` or `eased`, from each to the next. A clip's cubic keys are `fitted` until
    this is set."""
    frames = arguments.listed(editor.frame)
    return editor.edit(
        "Changed the interpolation", lambda one: one.interpolated(frames, arguments.kind)
    )


@command("timeline/length")
def _change_length(editor: Editor, arguments: verbs.Length) -> str:
    """Sets it; with `stretch`, the keys move in proportion."""
    return editor.edit(
        "Changed the length", lambda one: one.lasting(arguments.seconds, arguments.stretch)
    )


@command("timeline/rate")
def _change_rate(editor: Editor, arguments: verbs.Rate) -> str:
    """Keys go to the nearest whole frames."""
    seconds = editor.frame / editor.timeline.fps
    description = editor.edit(
        f"Changed to {arguments.fps:g} fps", lambda one: one.at_rate(arguments.fps)
    )
    editor.seek(round(seconds * arguments.fps))
    return description
