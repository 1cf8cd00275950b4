"""Commands for posing, and for editing the selected actor's keys."""

import re
from dataclasses import dataclass, replace

from hand_puppet_nodes.commands import Answer, command
from hand_puppet_nodes.editor.commands.arguments import (
    FAR,
    FORMATS,
    ROUND,
    Exporting,
    OnActor,
    Previewed,
    export_options,
)
from hand_puppet_nodes.editor.editor import Editor
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.quaternions import IDENTITY, from_euler
from hand_puppet_nodes.geometry.vectors import add, vec
from hand_puppet_nodes.posing.editor import KeyEditor
from hand_puppet_nodes.posing.grab import ROTATE, Event, Grab
from hand_puppet_nodes.posing.key import EASED, LINEAR, STEPPED
from hand_puppet_nodes.posing.timeline import LONGEST_SECONDS, Timeline
from hand_puppet_nodes.settings import setting
from hand_puppet_nodes.shot.edits import has_keys, with_actor

MOST_FRAMES = 1000 * LONGEST_SECONDS


@dataclass(frozen=True)
class Seek(OnActor):
    frame: int = setting(-1, "A frame, from 0.", within=(-1, MOST_FRAMES))
    seconds: float = setting(
        -1.0, "A time in seconds, instead of a frame.", within=(-1, LONGEST_SECONDS)
    )

    def frame_at(self, fps: float) -> int:
        if (self.frame < 0) == (self.seconds < 0):
            raise PuppetError("give either a frame or seconds")
        return self.frame if self.frame >= 0 else round(self.seconds * fps)


@dataclass(frozen=True)
class Parts(OnActor):
    parts: str = setting("", "Roles or joints' names, with commas between.", listed=True)


@dataclass(frozen=True)
class Drag(OnActor):
    part: str = setting("hips", "A role or a joint's name.")
    x: float = setting(0.0, "Metres forward.", within=FAR)
    y: float = setting(0.0, "Metres to the left.", within=FAR)
    z: float = setting(0.0, "Metres up.", within=FAR)
    roll: float = setting(0.0, "Radians about x.", within=ROUND)
    pitch: float = setting(0.0, "Radians about y.", within=ROUND)
    yaw: float = setting(0.0, "Radians about z.", within=ROUND)
    alone: bool = setting(False, "Turn only this joint, with no inverse kinematics.")


@dataclass(frozen=True)
class Pin(Parts):
    pinned: bool = setting(True, "Whether to pin the parts or to free them.")


@dataclass(frozen=True)
class Paste(Parts):
    flipped: bool = setting(False, "Paste the pose's mirror image.")


@dataclass(frozen=True)
class Fingers(OnActor):
    side: str = setting(
        "auto",
        "The character's hand; auto uses the selected one, or else each hand in view.",
        among=("auto", "left", "right", "both"),
    )
    delay: float = setting(0.0, "Seconds for which the shape is shown first.", within=(0, 60))
    cancel: bool = setting(False, "Cancel the delay, and key nothing.")


@dataclass(frozen=True)
class Keys(OnActor):
    frames: str = setting(
        "", "The keys' frames, with commas between; the playhead's if left out.", listed=True
    )

    def listed(self, playhead: int) -> list[int]:
        words = re.findall(r"[^\s,;\[\]]+", self.frames)
        if not all(re.fullmatch(r"[0-9]{1,9}", word) for word in words):
            raise PuppetError("parameter 'frames' must be whole numbers, such as 12,24")
        return [*map(int, words)] or [playhead]


@dataclass(frozen=True)
class Delete(Parts, Keys):
    pass


@dataclass(frozen=True)
class Tween(Previewed, Parts):
    amount: float = setting(0.0, "-1 is the key before, and 1 the key after.", within=(-1, 1))


@dataclass(frozen=True)
class Move(Keys):
    by: int = setting(
        0, "Frames to move by; negative for earlier.", within=(-MOST_FRAMES, MOST_FRAMES)
    )
    copy: bool = setting(False, "Copy the keys instead of moving them.")


@dataclass(frozen=True)
class Interpolate(Keys):
    kind: str = setting(
        EASED, "The interpolation from each key to the next.", among=(STEPPED, LINEAR, EASED)
    )


@dataclass(frozen=True)
class Length(OnActor):
    seconds: float = setting(5.0, "The timeline's length.", within=(0.001, LONGEST_SECONDS))
    stretch: bool = setting(False, "Move the keys in proportion.")


@dataclass(frozen=True)
class Rate(OnActor):
    fps: float = setting(24.0, "Frames a second.", within=(1, 1000))


@dataclass(frozen=True)
class Export(OnActor, Exporting):
    format: str = setting("glb", "The format to write if there is no path.", among=FORMATS)


@command("timeline/play")
def _play(editor: Editor) -> str:
    """Plays the keys from the playhead."""
    _keys(editor)
    editor.stage.playhead.go()
    return "Playing"


@command("timeline/pause")
def _pause(editor: Editor) -> str:
    """Pauses on the nearest frame."""
    return editor.posing.seek(_keys(editor).frame)


@command("timeline/next_key")
def _next_key(editor: Editor) -> str:
    """Moves the playhead to the next key."""
    return editor.posing.seek(_keys(editor).neighbour(forward=True))


@command("timeline/previous_key")
def _previous_key(editor: Editor) -> str:
    """Moves the playhead to the previous key."""
    return editor.posing.seek(_keys(editor).neighbour(forward=False))


@command("timeline/seek")
def _seek(editor: Editor, arguments: Seek) -> str:
    """Pauses at a `frame`, or at the frame nearest to `seconds`."""
    timeline = _keys(editor, arguments).timeline
    return editor.posing.seek(min(arguments.frame_at(timeline.fps), timeline.length))


@command("timeline/select")
def _select(editor: Editor, arguments: Parts) -> str:
    """Selects these parts, and no others."""
    keys = editor.posing.editor(arguments.actor, pause=False)
    keys.selected = joints_of(keys, arguments)
    return f"Selected parts: {len(keys.selected)}"


@command("timeline/select_keys")
def _select_keys(editor: Editor, arguments: Keys) -> str:
    """Selects the keys at these frames, and no others.

    While the playhead is among them, a drag, a paste or any other change of pose applies to each.
    """
    keys = editor.posing.editor(arguments.actor, pause=False)
    frames = arguments.listed(0) if arguments.frames.strip("[] ") else []
    keys.selected_keys = sorted(keys.timeline.by_frame.keys() & frames)
    return f"Selected keys: {len(keys.selected_keys)}"


@command("timeline/drag")
def _drag(editor: Editor, arguments: Drag) -> str:
    """Moves and turns a part by these amounts, as a grab would. `alone` turns only that joint."""
    keys = posed_keys(editor, OnActor(str(editor.selector.character(arguments.actor).id)))
    part, control = arguments.part, ROTATE * arguments.alone
    place = vec(keys.body.placed(keys.local_pose())[keys.body.anatomy.find(part)])
    goal = add(place, (arguments.x, arguments.y, arguments.z))
    rotation = from_euler((arguments.roll, arguments.pitch, arguments.yaw))
    keys.hear(Grab(0, "service", Event.DOWN, part, place, IDENTITY, None, control))
    keys.hear(Grab(0, "service", Event.UP, part, goal, rotation, None, control))
    return f"Posed frame {keys.frame}"


@command("timeline/key")
def _key(editor: Editor, arguments: Parts) -> str:
    """Keys parts at the playhead. With no `parts`, `key_selected` says what is keyed."""
    keys = posed_keys(editor, arguments)
    return keys.key(joints_of(keys, arguments))


@command("timeline/pin")
def _pin(editor: Editor, arguments: Pin) -> str:
    """Pins parts in place, or frees them. `parts` defaults to the selection."""
    keys = editor.posing.editor(arguments.actor, pause=False)
    return keys.pin(joints_of(keys, arguments), arguments.pinned)


@command("timeline/reset")
def _reset(editor: Editor, arguments: Parts) -> str:
    """Returns parts to the rest pose. `parts` defaults to the selection, or else the whole body."""
    keys = posed_keys(editor, arguments)
    return keys.reset(joints_of(keys, arguments))


@command("timeline/mirror")
def _mirror(editor: Editor, arguments: Parts) -> str:
    """Mirrors these parts, or else the whole pose."""
    keys = posed_keys(editor, arguments)
    return keys.mirror(joints_of(keys, arguments))


@command("timeline/copy")
def _copy(editor: Editor) -> str:
    """Copies the pose at the playhead."""
    return posed_keys(editor).copy()


@command("timeline/paste")
def _paste(editor: Editor, arguments: Paste) -> str:
    """Pastes the copied pose onto parts, and leaves the character where it stands.

    With no `parts`, `key_selected` says which.
    """
    keys = posed_keys(editor, arguments)
    return keys.paste(joints_of(keys, arguments), arguments.flipped)


@command("timeline/tween")
def _tween(editor: Editor, arguments: Tween) -> str:
    """Pulls these parts, or else the whole pose, towards the previous or the next key."""
    keys = posed_keys(editor, arguments)
    timeline = keys.tweened(joints_of(keys, arguments), arguments.amount)
    timeline = timeline if arguments.amount else keys.timeline
    return editor.posing.keep(f"Tweened frame {keys.frame}", timeline, arguments.preview)


@command("timeline/clear")
def _clear(editor: Editor) -> str:
    """Deletes every key and pin, and resets the key at frame 0."""
    first = Timeline.new((keys := editor.posing.editor(pause=False)).body.rig).keys
    return keys.edit("Cleared the timeline", lambda one: replace(one, keys=first, pins=frozenset()))


@command("timeline/delete_keys")
def _delete_keys(editor: Editor, arguments: Delete) -> str:
    """Deletes the keys of these parts, or else whole keys. The key at frame 0 always stays."""
    keys = editor.posing.editor(arguments.actor, pause=False)
    return keys.delete(arguments.listed(keys.frame), joints_of(keys, arguments))


@command("timeline/move_keys")
def _move_keys(editor: Editor, arguments: Move) -> str:
    """Moves or copies keys. They replace any keys of the same parts that they land on."""
    keys = editor.posing.editor(arguments.actor, pause=False)
    frames, done = (
        arguments.listed(keys.frame),
        "Duplicated keys" if arguments.copy else "Moved keys",
    )
    return keys.edit(done, lambda one: one.moved(frames, arguments.by, arguments.copy))


@command("timeline/interpolate")
def _interpolate(editor: Editor, arguments: Interpolate) -> str:
    """Makes the motion from each of these keys to the next `stepped`, `linear` or `eased`.

    A clip's cubic keys are `fitted` until this is set.
    """
    keys = editor.posing.editor(arguments.actor, pause=False)
    frames = arguments.listed(keys.frame)
    return keys.edit(
        "Changed the interpolation", lambda one: one.interpolated(frames, arguments.kind)
    )


@command("timeline/length")
def _change_length(editor: Editor, arguments: Length) -> Answer:
    """Sets the timeline's length.

    With `stretch`, the keys move in proportion, and are fitted again if two would share a frame.
    """
    keys, done = editor.posing.editor(arguments.actor, pause=False), "Changed the length"
    timeline = keys.timeline
    if arguments.stretch and timeline.is_crowded(
        max(round(arguments.seconds * timeline.fps), 1) / timeline.length
    ):
        return _refit(editor, done, timeline.fps, arguments.seconds)
    keys.edit(done, lambda one: one.lasting(arguments.seconds, arguments.stretch))
    if keys.frame > keys.timeline.length:
        editor.posing.seek(keys.timeline.length)
    return done


@command("timeline/rate")
def _change_rate(editor: Editor, arguments: Rate) -> Answer:
    """Sets the frame rate of the keys and the shot.

    Keys move to the nearest frames, and are fitted again if two would share one.
    """
    keys, done = _keys(editor, arguments), f"Changed to {arguments.fps:g} fps"
    if (timeline := keys.timeline).is_crowded(arguments.fps / timeline.fps):
        return _refit(editor, done, arguments.fps, timeline.length / timeline.fps)
    return keys.edit(done, lambda one: one.at_rate(arguments.fps))


@command("timeline/fingers")
def _key_fingers(editor: Editor, arguments: Fingers) -> str:
    """[Keys a tracked hand's shape](posing.md#keying-fingers) on the character's hand.

    `side` is `left`, `right`, `both` or `auto`. With a `delay`, the shape is first shown for that
    many seconds.
    """
    keys, hand_keys = posed_keys(editor, arguments), editor.posing.hand_keys
    if arguments.cancel:
        return hand_keys.cancel()
    if not editor.stage.is_posing:
        raise PuppetError("a take or a clip is being shown; stop it first")
    return hand_keys.begin(keys, arguments.side, arguments.delay)


@command("timeline/export")
def _export(editor: Editor, arguments: Export) -> str:
    """Starts a job that exports the keys, in `format` if there is no `path`."""
    selector, project = editor.at_rest(), editor.project
    shot, actor = selector.shot, selector.character(arguments.actor)
    target = editor.posing.target(shot, actor)
    others = [project.rig(rig).name for rig, tracks in actor.former if has_keys(tracks)]
    if target.is_new and others:
        name = project.rig(actor.rig).name
        raise PuppetError(f"{name} has no keys; pose it, or go back to {listing(others)} for those")
    output = editor.output(
        arguments.path, f"{project.store.path.stem} timeline", f".{arguments.format}"
    )
    project.keep_keys(editor.posing.timeline(target))
    shown = project.work, with_actor(shot, target.actor), actor.id, target.strip.id
    return editor.export(
        "the timeline", "timelines:export_keys", output, *shown, export_options(arguments)
    )


def _refit(editor: Editor, description: str, fps: float, seconds: float) -> Answer:
    keys = editor.posing.editor(pause=False)
    timeline, length = keys.timeline, max(round(seconds * fps), 1)

    def keep(fitted: Timeline) -> str:
        now = editor.posing.editor(pause=False)
        if now.timeline.keys != timeline.keys:
            raise PuppetError("the keys were changed meanwhile; try again")
        now.edit(description, lambda _: replace(fitted, fps=fps))
        editor.posing.seek(min(editor.posing.editor(pause=False).frame, length))
        return description

    shown = timeline, not keys.space.grounded, length
    return editor.answer_by_job("Fitting keys", "strip_cleaning:squeezed_keys", *shown, then=keep)


def _keys(editor: Editor, arguments: OnActor | None = None) -> KeyEditor:
    """The actor's key editor, paused on a whole frame. Any grab is released and keyed first."""
    keys = editor.posing.editor(arguments.actor if arguments else "")
    keys.settle()
    return editor.posing.editor()


def posed_keys(editor: Editor, arguments: OnActor | None = None) -> KeyEditor:
    """As `_keys`, for a change of pose, which cannot go into a face's keys."""
    editor.posing.choose_joints()
    return _keys(editor, arguments)


def joints_of(keys: KeyEditor, arguments: Parts) -> list[int]:
    return keys.body.anatomy.find_all(arguments.parts)
